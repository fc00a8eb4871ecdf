"""Games and guesses as the server handles them.

Every guess makes several of these, so they have slots and are not frozen: that halves their cost.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from contest.game.board import MAX_GUESSES, Board, Code
from contest.game.verdict import Verdict
from contest.oracles.interface import OracleType
from oracle_server.base.errors import Refusal

GameKind: TypeAlias = Literal["oracle", "contest", "solitaire", "duel"]

Closure: TypeAlias = Literal[
    "not_started", "contest_ended", "entry_voided", "entry_replaced", "entry_out_of_guesses",
    "out_of_time",
]  # fmt: skip
"""Why a game takes no guess at the moment, although it may be unfinished."""

Owner: TypeAlias = int | str
"""Whom work is charged to: an entry's id or, outside contests, the client's address."""


@dataclass(slots=True)
class Setup:
    """What never changes about a game."""

    board: Board
    oracle_type: OracleType
    max_guesses: int = MAX_GUESSES
    code: Code | None = None
    seed: bytes | None = None
    pool: str | None = None
    """The character for each digit, where people play in text."""
    factory_id: int | None = None
    """Set if the verdicts come from another server."""

    @property
    def is_slow(self) -> bool:
        """Whether a verdict takes time, and depends on the whole history."""
        return self.oracle_type == "evil" or self.factory_id is not None


@dataclass(slots=True)
class StoredGame:
    """A stored game at one moment. Another process may have moved it on since."""

    id: str
    kind: GameKind
    entry_id: int | None
    setup: Setup
    attempts: int
    solved: bool
    witnesses: Sequence[Code]
    closed: Closure | None

    @property
    def finished(self) -> bool:
        return self.solved or self.attempts >= self.setup.max_guesses


@dataclass(slots=True)
class Guess:
    game_id: str
    digits: Sequence[int]
    """Not yet checked against the board."""
    attempt: int | None = None
    """Counted from 1. With it, a guess can be sent again and is not counted twice."""


@dataclass(slots=True)
class Played:
    """A guess that is committed."""

    attempt: int
    verdict: Verdict
    made_at: datetime | None = None
    """Of a single guess, unless its attempt was stored before."""


class Malformed(NamedTuple):
    """A guess that could not be read, for this game."""

    game_id: str
    fault: Refusal


Outcome: TypeAlias = Played | Refusal
