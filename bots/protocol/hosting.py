"""What a bot may use in a hosted contest, and what its team and its judge are told."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple, TypeAlias

from typing_extensions import TypedDict

from bots.protocol.leaderboard import Figures
from bots.protocol.reading import otherwise
from contest.competition.plan import BoardPlan

MIB = 2**20
MAX_SOURCE_BYTES = 256 * 1024
MAX_UNPACKED_BYTES = 2 * MIB
MAX_FILES = 100

SubmissionState: TypeAlias = Literal["queued", "running", "done", "failed"]
Outcome: TypeAlias = Literal["done", "failed", "released"]


class Limits(NamedTuple):
    build_seconds: float = 60
    guess_seconds: float = 5
    start_seconds: float = 10
    run_seconds: float = 600
    """All of its thinking, without the time that the server takes."""
    long_game: int = 2_000
    """A game that takes so many guesses more than base times length is a fault."""
    faults: int = 20
    """The run ends once so many games are lost to faults, such as crashes and time-outs."""
    memory_mib: int = 1024
    processes: int = 64
    """Threads count too."""
    scratch_mib: int = 64
    open_files: int = 256
    output_bytes: int = 12_000
    """How much of its error output is kept."""


LIMITS = Limits()


class SubmissionReply(Figures):
    self: str
    """Keep it private: its page shows the source."""
    contest: str
    team_name: str
    software_version: str
    language: str
    sha256: str
    """Of the file as it was handed in."""
    handed_in_at: datetime
    state: SubmissionState
    """One that has `failed` was not played, and has spent nothing."""
    place: int | None
    """In the queue, from 1."""
    judge_running: bool
    """False while it waits and no running judge has its language."""
    log: str
    """The judge's notes, the compiler's messages and the bot's own error output."""
    training: bool
    """True if it was played, but is not ranked."""
    games: int
    finished: int
    solved: int
    mean: float | None
    rank: int | None
    """On the public leaderboard, if the team stands on this bot."""


class LeaseReply(TypedDict):
    self: str
    """Post a report here every few seconds, or another judge takes over."""
    seconds: float
    """How long each report renews it for."""
    batch: str
    team_name: str
    software_version: str
    language: str
    files: dict[str, str]
    """The unpacked source, in Base64 by path."""
    boards: tuple[BoardPlan, ...]
    limits: dict[str, int | float]
    is_rehearsed: bool
    """An earlier judge has begun its games, or it is in a final and has been played before."""


class ClaimReply(TypedDict):
    lease: LeaseReply | None
    unfinished: int
    """How many teams have a bot in these languages that is next, or is being played."""


class ReportReply(TypedDict):
    state: SubmissionState


class Receipt(SubmissionReply):
    """As a client reads it: the server adds `warnings` to any reply that has some."""

    warnings: Annotated[list[str], *otherwise([])]
