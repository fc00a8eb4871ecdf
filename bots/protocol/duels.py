"""The replies about duels that a bot reads."""

from datetime import datetime
from typing import Annotated, Literal, NotRequired, TypeAlias

from pydantic import Field
from typing_extensions import TypedDict

from contest.duels.referee import Ending, Reason
from contest.game.board import MAX_BASE, MAX_LENGTH, Board
from contest.game.pool import Pool

State: TypeAlias = Literal["playing", "finished", "void"]
Move: TypeAlias = Literal["code", "guess"]


class GuessReply(TypedDict):
    id: str
    created: str
    text: str
    exactMatches: int
    """Characters that are right and in place."""
    nearMatches: int
    """Characters that are right but out of place."""
    solution: bool


class TermsReply(TypedDict):
    pool: Annotated[str, Field(min_length=1, max_length=MAX_BASE)]
    length: Annotated[int, Field(ge=1, le=MAX_LENGTH)]
    round_seconds: int


class ChallengeReply(TermsReply):
    self: str
    challenger: str
    opponent: str
    expires_at: datetime


class ChallengesReply(TypedDict):
    received: list[ChallengeReply]
    sent: list[ChallengeReply]
    declined: list[ChallengeReply]
    """Each is listed for a day, or until you delete it or challenge that player again."""


class RoundReply(TypedDict):
    maker: str
    breaker: str
    deadline: datetime
    """The maker's until the code is set, and then the breaker's."""
    code_set: bool
    code_drawn: bool
    """Whether the server drew the code, because the maker's time ran out."""
    ending: Ending | None
    guesses: list[GuessReply]
    text: NotRequired[str]
    """The code, for its maker or once the round is over."""
    seconds: NotRequired[int]
    """From the first guess to the last."""
    points: NotRequired[int]
    """What the last guess is worth, should neither player solve."""


class DuelReply(TermsReply):
    self: str
    id: str
    created_at: datetime
    opponent: str
    rated: bool
    state: State
    your_move: Move | None
    winner: str | None
    reason: Reason | None
    rounds: Annotated[list[RoundReply], Field(min_length=1)]


class DuelsReply(TypedDict):
    duels: list[DuelReply]
    next: str | None


class TokenReply(TypedDict):
    name: str
    token: str


def board_of_terms(terms: TermsReply) -> Board:
    return Pool(terms["pool"]).board(terms["length"])
