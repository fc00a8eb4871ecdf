"""What players send."""

from typing import Annotated, Literal

from pydantic import Field

from contest.duels.terms import MAX_ROUND_SECONDS, MIN_ROUND_SECONDS, Terms
from contest.game.board import MAX_BASE, MAX_GUESSES
from contest.game.pool import Pool
from oracle_server.base.errors import invalid
from oracle_server.base.tokens import ID_PATTERN
from oracle_server.games.wire import MAX_TEXT_LENGTH, PoolText, TextLength
from oracle_server.players.accounts.wire import MAX_NAME_LENGTH, Name
from oracle_server.players.duels.preferences import Wish
from oracle_server.web.fields import OneLine, RequestModel, Whole

Rating = Annotated[int, Whole(-100_000, 100_000)]
RoundSeconds = Annotated[int, Whole(MIN_ROUND_SECONDS, MAX_ROUND_SECONDS)]


class NewWish(RequestModel):
    """What is left out comes from the player's preferences. A null range is no range."""

    pool: PoolText | None = None
    """The characters that a code may have."""
    length: TextLength | None = None
    round_seconds: RoundSeconds | None = None
    """The time for making a code, and again for breaking it."""
    min_rating: Rating | None = None
    """Of the opponent, on this board."""
    max_rating: Rating | None = None

    def completed_from(self, saved: Wish | None) -> Wish:
        fields = saved._asdict() if saved else {}
        fields |= self.model_dump(include=set(Wish._fields), exclude_unset=True)
        for name in Terms._fields:
            if fields.get(name) is None:
                raise invalid(name, "{field} is required.")
        wish = Wish(**fields)
        lowest, highest = wish.min_rating, wish.max_rating
        if lowest is not None and highest is not None and lowest > highest:
            raise invalid("min_rating", "{field} should not be above {@max_rating}.")
        return wish


class NewChallenge(NewWish):
    opponent: Name


class ChosenWaiter(RequestModel):
    """A waiting player and their terms, as the lobby lists them."""

    opponent: Name
    pool: PoolText
    length: TextLength
    round_seconds: RoundSeconds

    @property
    def terms(self) -> Terms:
        return Terms(Pool(self.pool), self.length, self.round_seconds)


class NewCode(RequestModel):
    text: str | None = None
    """Without it, a code is drawn."""


class NewGuess(RequestModel):
    text: str
    attempt: Annotated[int, Whole(1, MAX_GUESSES)] | None = None
    """Send n with your nth guess, and a retry is never counted twice."""


class DuelsQuery(RequestModel):
    state: Literal["playing"] | None = None
    """Only those that are not over."""
    before: Annotated[str, Field(pattern=f"^{ID_PATTERN}$")] | None = None
    """Only those after this duel in the list."""


class PlayersQuery(RequestModel):
    search: Annotated[str, Field(max_length=MAX_NAME_LENGTH), OneLine] = ""
    """A part of the name."""
    page: int = Field(1, ge=1, le=999_999)
    """The house bots are on the first."""


class RankingsQuery(RequestModel):
    pool_size: int = Field(6, ge=1, le=MAX_BASE)
    """How many characters the board's pool has."""
    length: int = Field(4, ge=1, le=MAX_TEXT_LENGTH)
    """How many characters its codes have."""
    page: int = Field(1, ge=1, le=999_999)
    """The best players are on the first."""
