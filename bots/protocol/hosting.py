"""What a bot may use in a hosted contest, and what its team and its judge are told."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple, NotRequired, TypeAlias

from pydantic import Field
from typing_extensions import TypedDict

from bots.protocol.contests import EntryBasics
from bots.protocol.leaderboard import Figures
from bots.protocol.reading import otherwise
from bots.protocol.timing import GUESS_SECONDS, START_SECONDS
from contest.competition.plan import BoardPlan
from contest.game.board import MAX_GUESSES

MIB = 2**20
MAX_SOURCE_BYTES = 256 * 1024
MAX_UNPACKED_BYTES = 2 * MIB
MAX_FILES = 100
MAX_FAULT_LENGTH = 2_000
REHEARSED_GAMES = 5
"""On each board."""
REHEARSED_GAME_SECONDS = 5
"""After that, a rehearsed game is left unsolved, which is no fault."""
KEPT_GUESSES = 200
"""Of each game of a try, for its replay."""

SubmissionState: TypeAlias = Literal["queued", "running", "done", "failed"]
Cause: TypeAlias = Literal["too_slow", "crashed", "out_of_memory", "bad_answer"]
"""Why a bot lost a game without playing it out."""
Finding: TypeAlias = Literal["played", "build_failed", Cause]
"""What a judge can make of a bot."""
Outcome: TypeAlias = Literal[Finding, "withdrawn", "dropped"]

LEFT_OUT = (
    ".*", "__MACOSX", "__pycache__", "venv", "cmake-build-*", "CMakeFiles",
    "*.class", "*.o", "*.exe",
)  # fmt: skip
"""Files and folders that tools leave in a project. No bot gets them."""


class Limits(NamedTuple):
    """All seconds but `wait_seconds` are of CPU time."""

    build_seconds: float = 60
    guess_seconds: float = GUESS_SECONDS
    start_seconds: float = START_SECONDS
    run_seconds: float = 600
    wait_seconds: float = 10
    """For how long a bot that owes a guess may do nothing at all."""
    long_game: int = 2_000
    """A game that takes so many guesses more than base times length is a fault."""
    faults: int = 20
    """A board is given up once so many of its games are lost to faults, such as crashes."""
    memory_mib: int = 1024
    processes: int = 64
    """Threads count too."""
    scratch_mib: int = 64
    open_files: int = 256
    output_bytes: int = 12_000
    """How much of its error output is kept."""


LIMITS = Limits()

_Amount = Annotated[float, Field(ge=0, le=10**9)]


class BoardUse(TypedDict):
    base: int
    length: int
    generator: NotRequired[Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,30}$")]]
    """Unless it is uniform."""
    outcome: Literal["played", Cause]
    """The most common cause of its faults, if it had any."""
    cpu_seconds: _Amount
    peak_memory_mib: _Amount


class TriedGame(TypedDict):
    board_number: Annotated[int, Field(ge=0)]
    """Its place among the contest's `boards`, from 0."""
    attempts: Annotated[int, Field(ge=0, le=MAX_GUESSES)]
    solved: bool
    cpu_seconds: _Amount
    guesses: Annotated[list[tuple[int, ...]], Field(max_length=KEPT_GUESSES)]
    """Its first 200."""
    code: tuple[int, ...]
    """The hidden one. Against an oracle that hides none, one that fits every verdict."""


class SubmissionReply(Figures):
    self: str
    """Keep it private: its page shows the source."""
    contest: str
    team_name: str
    software_version: str
    language: str
    main: str
    """The path of the file that is run."""
    sha256: str
    """Of the file as it was handed in."""
    handed_in_at: datetime
    state: SubmissionState
    """One that has `failed` was not played, and has spent nothing."""
    outcome: Outcome | None
    """Null while it is pending. One that was `played` may still have lost games: see `usage`."""
    practice: bool
    """It is only a try: it has no entry, and spends nothing."""
    tried_games: list[TriedGame]
    """A try's, in the order of play."""
    voided: bool
    replaced: bool
    """A later bot of its team counts instead."""
    final_rounds: list[str]
    """Its runs in a final, each a bot with a log. Once they rank it, the figures here pool them."""
    cpu_seconds: float | None
    peak_memory_mib: float | None
    usage: list[BoardUse]
    """For each board, in the order of play. A bot that has failed has that of its rehearsal."""
    place: int | None
    """In the queue, from 1."""
    wait_seconds: int | None
    """An estimate of the time until it is played, while it is in the queue."""
    judge_running: bool
    """False while it waits and no running judge has its language."""
    log: str
    """The judge's notes, the compiler's messages and the bot's own error output."""
    training: bool
    """True if it was played, but is not ranked."""
    lateness: Annotated[str | None, *otherwise(None)]
    """If it was handed in after the team's end, what that costs, in words."""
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
    main: str
    files: dict[str, str]
    """The unpacked source, in Base64 by path."""
    boards: tuple[BoardPlan, ...]
    samples: list[tuple[tuple[int, ...], ...]]
    """For each of the boards, the codes of its public sample."""
    limits: dict[str, int | float]
    is_rehearsed: bool
    """It has passed a rehearsal before."""
    practice: bool
    """It is a try: report the games of its rehearsal, and make no entry."""


class Dealt(TypedDict):
    board_number: int
    code: tuple[int, ...] | None
    """A fair game's."""


class RunReply(EntryBasics):
    dealt: list[Dealt]
    """For each of the games."""


class ClaimReply(TypedDict):
    lease: LeaseReply | None
    unfinished: int
    """Above 0 while a bot in these languages is next or being played, or a round is to come."""


class ReportReply(TypedDict):
    state: SubmissionState


class Receipt(SubmissionReply):
    """As a client reads it: the server adds `warnings` to any reply that has some."""

    warnings: Annotated[list[str], *otherwise([])]
