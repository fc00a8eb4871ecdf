"""The record's parts, spelt as in its JSON. docs/audit.md is their manual."""

from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from contest.competition.entry_terms import DecidedBy, EntryKind, Play, RankedEntry
from contest.competition.league import Ruling
from contest.competition.plan import CodeSharing
from contest.competition.results import Scoring
from contest.generators.spelling import RecipeJson
from contest.oracles.interface import OracleType

Format: TypeAlias = Literal["mastermind-audit/1", "mastermind-audit/2", "mastermind-audit/3"]
FORMAT: Format = "mastermind-audit/3"
"""The others are only read."""
FORMAT_WITHOUT_RULES: Format = "mastermind-audit/1"


class Fault(Exception):
    """The record is not sound. The message is a sentence that says where and why."""

    def __init__(self, message: str) -> None:
        # It quotes the record, whose values may be of any length.
        super().__init__(message if len(message) <= 500 else f"{message[:250]}...{message[-250:]}")


class GuessRecord(TypedDict):
    guess: list[int]
    full: int
    partial: int


class FactoryRecord(TypedDict):
    uri: str
    relayed: bool
    lie: list[GuessRecord] | None
    """A game that ends with a verdict which cannot be true."""
    ruling: Ruling | None


class BoardRecord(TypedDict):
    base: int
    length: int
    oracle_type: OracleType
    games: int
    max_guesses: int
    factory: NotRequired[FactoryRecord]
    generator: NotRequired[RecipeJson]
    """Unless it is uniform. A built-in one is spelt out too."""


class ActRecord(TypedDict):
    at: str
    actor: str
    kind: str
    team: int | None
    entries: list[int]


class EntryRecord(TypedDict):
    entry: int
    team: int
    team_name: str
    software_version: str
    kind: EntryKind
    fresh_codes: bool
    regranted: bool
    voided: bool
    salt: NotRequired[str]
    """In hexadecimal. Its games are dealt from this and the secret."""
    replaces: NotRequired[bool]
    """Ranked, although its team had entered before."""
    source_sha256: NotRequired[str]
    """Of the source that a judge played."""
    final: NotRequired[bool]
    """It was made for a final."""
    annulled: NotRequired[bool]
    """That final was called off, so it counts like any other entry."""


class StandingRecord(TypedDict):
    entry: int
    rank: int | None
    """Null unless it is the entry that counts for its team."""
    team_name: str
    solved: int
    lost: int
    guesses: int
    mean: float | None
    worst: int | None
    score: NotRequired[float | None]
    played_final: NotRequired[bool]
    """Of an entry with a rank, if a final decided. The figures then pool the final's rounds."""


class GameRecord(TypedDict):
    entry: int
    position: int
    board: int
    code: list[int] | None
    seed: str | None
    witness: list[int] | None
    solved: bool
    guesses: list[GuessRecord]
    forfeited: NotRequired[bool]
    """A judge's run ended without it, and so it is lost."""


class Totals(TypedDict):
    entries: int
    games: int
    guesses: int


class RulesRecord(TypedDict):
    scoring: Scoring
    score_method: str | None
    ranked_entry: RankedEntry
    play: NotRequired[Play]
    decided_by: NotRequired[DecidedBy]
    """`final` also if the organiser held one by hand."""


class Head(TypedDict):
    """What comes before the games."""

    format: Format
    rules: NotRequired[RulesRecord]
    """Missing only in the first format."""
    title: str
    commitment: str
    secret: str
    codes: CodeSharing
    boards: list[BoardRecord]
    acts: list[ActRecord]
    entries: list[EntryRecord]
    standings: list[StandingRecord]


class Summary(Head):
    """All but the games, which may be too many to hold at once."""

    totals: Totals


def rules_of(head: Head) -> RulesRecord:
    return head.get(
        "rules", RulesRecord(scoring="guesses", score_method=None, ranked_entry="first")
    )
