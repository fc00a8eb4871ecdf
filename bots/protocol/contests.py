"""A contest and an entry, as far as clients read them. The server adds the rest."""

from datetime import datetime
from typing import Annotated, Literal, NotRequired, TypeAlias

from pydantic import NonNegativeInt
from typing_extensions import TypedDict

from bots.protocol.games import BoardSize, GameProgress, PastGuess
from bots.protocol.reading import otherwise
from contest.competition.entry_terms import RankedEntry
from contest.competition.plan import BoardPlan, CodeSharing, FactoryPlan
from contest.competition.results import Scoring
from contest.oracles.interface import OracleType

Admission: TypeAlias = Literal["open", "join_code", "roster"]
FinalState: TypeAlias = Literal["planned", "open", "over"]


class ContestBasics(BoardSize):
    self: Annotated[str, *otherwise("")]
    entry: str
    """Where a team posts to enter."""
    leaderboard: Annotated[str, *otherwise("")]
    batch: Annotated[str, *otherwise("")]
    """Where many guesses can be posted at once."""
    boards: Annotated[tuple[BoardPlan | FactoryPlan, ...], *otherwise(())]
    samples: Annotated[list[str], *otherwise([])]
    """For each of the boards, where 200 codes of its generator are."""
    codes: Annotated[CodeSharing, *otherwise("shared")]
    scoring: Annotated[Scoring, *otherwise("guesses")]
    ranked_entry: Annotated[RankedEntry, *otherwise("first")]
    admission: Annotated[Admission, *otherwise("open")]
    bots: NotRequired[str]
    """In a hosted contest, where a team posts its source."""
    final: NotRequired[str]
    """Where a final can be followed, if the contest can have one."""


class FinalReply(TypedDict):
    """At an entry the times are its team's. At a contest they are without any more time."""

    state: FinalState | None
    """Null if no final is planned."""
    starts_at: datetime | None
    ends_at: datetime | None
    """Of a hosted final, only once it is over."""
    awaits_more_time: bool
    """Whether it is over for all but teams with more time."""
    seconds_left: int | None
    """Until it begins, and then until it ends."""
    played: int
    """How many teams have finished theirs."""
    teams: int


class EntryGame(GameProgress):
    oracle_type: OracleType


class EntryBasics(TypedDict):
    self: Annotated[str, *otherwise("")]
    """Where a bot resumes."""
    contest: Annotated[str, *otherwise("")]
    team_name: Annotated[str, *otherwise("")]
    training: Annotated[bool, *otherwise(False)]
    """True unless the entry is ranked."""
    final: Annotated[bool, *otherwise(False)]
    """Whether it is the team's final entry."""
    lateness: Annotated[str | None, *otherwise(None)]
    """If it was made after the team's end, what that costs, in words. It then never ranks."""
    next_entry_seconds: Annotated[NonNegativeInt | None, *otherwise(None)]
    """How long until the team may make another ranked entry. Null if it never may."""
    oracle_URIs: list[str]
    """The games to play."""
    games: Annotated[list[EntryGame], *otherwise([])]
    """The board and the progress of each, in the same order."""
    open_games: Annotated[str, *otherwise("")]
    """Where a bot that resumes reads the guesses so far."""


class OpenGame(TypedDict):
    self: str
    guesses: list[PastGuess]


class OpenGamesReply(TypedDict):
    games: list[OpenGame]
    next: str | None
    """Where the rest are, if there are more."""
