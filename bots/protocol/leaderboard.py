"""The leaderboard's JSON."""

from datetime import datetime
from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

ContestState: TypeAlias = Literal["scheduled", "running", "frozen", "ended", "revealed"]
FactoryStatus: TypeAlias = Literal["ok", "inconsistent", "unreachable"]


class BoardFigures(TypedDict):
    base: int
    length: int
    generator: str
    games: int
    solved: int
    mean: float | None
    adjusted_mean: float | None
    """With the luck taken out. Null where games are not adjusted."""


class Figures(TypedDict):
    boards: list[BoardFigures]
    score: float | None
    """Under `skill`, once a game is solved on every board, or after a missed final. Lower wins."""
    score_margin: float | None
    """Half its 95% interval."""
    score_pending: bool
    """True while solved games still wait to be adjusted. Until then they count as they are."""
    played_final: bool | None
    """Null unless a final ranks the team. If false, `score` includes four standard errors."""


class Row(Figures):
    team_name: str
    software_version: str
    category: str | None
    reference_bot: str | None
    """The name of the built-in strategy, if `oracle-bot` played one."""
    games: int
    solved: int
    lost: int
    """Games that reached `max_guesses` unsolved."""
    guesses: int
    mean: float | None
    margin: float | None
    worst: int | None
    histogram: dict[int, int]
    """For each number of guesses, the games that were solved in so many."""


class ScoreOnOracle(TypedDict):
    solved: int
    mean: float | None


class PreviousEntry(TypedDict):
    software_version: str
    rank: int
    """The one that it would have today."""
    mean: float | None
    score: float | None


class RunningEntry(TypedDict):
    software_version: str
    games: int
    finished: int


class PlaceOfRow(TypedDict):
    rank: int
    too_close_to_call: bool
    regranted: bool
    rounds: int
    """How many rounds of a hosted final the figures pool."""
    solved_handicap: int
    """So many of `solved` do not count for the rank, after a missed final."""
    cut_off: RunningEntry | None
    """The team's newest entry, if it has open games that can no longer be played."""
    by_oracle: NotRequired[list[ScoreOnOracle]]
    previous: NotRequired[PreviousEntry | None]
    """Under `latest`, the entry on which the team stood before."""
    running: NotRequired[RunningEntry | None]
    """Under `latest`, a newer entry that will count once its games are over."""


class RankedRow(PlaceOfRow, Row):
    pass


class OracleRow(TypedDict):
    factory: str
    rank: int | None
    teams: int
    games: int
    mean: float | None
    status: FactoryStatus
    counts: bool


class TrainingRow(Row):
    practice: bool


class ReferenceRow(TypedDict):
    name: str
    mean: float
    worst: int | None


class RacePoint(TypedDict):
    at: datetime
    solved: int
    guesses: int


class RaceLine(TypedDict):
    team_name: str
    points: list[RacePoint]


class ProgressPoint(TypedDict):
    at: datetime
    software_version: str
    mean: float | None
    score: float | None


class ProgressLine(TypedDict):
    team_name: str
    points: list[ProgressPoint]


class AnnouncementRow(TypedDict):
    text: str
    made_at: datetime


class LeaderboardFrame(TypedDict):
    state: ContestState
    frozen: bool
    final: bool
    """True once the contest is revealed and no score is pending."""
    references: list[ReferenceRow]
    """What known strategies achieve on this board."""
    race: list[RaceLine]
    progress: NotRequired[list[ProgressLine]]
    """Under `latest`, instead of a race: the entries on which the leaders have stood."""
    announcements: list[AnnouncementRow]
    oracles: NotRequired[list[OracleRow]]
    ranked_total: int
    """How many rows there are on all pages."""
    training_total: int
    next: str | None
    """The URI of the next page."""


class LeaderboardReply(LeaderboardFrame):
    ranked: list[RankedRow]
    training: list[TrainingRow]
