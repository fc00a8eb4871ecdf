"""What happens next in a duel, and who wins it.

The players sit at seats 0 and 1. Seat 0 makes the code of the first round, seat 1 of the second.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import Literal, NamedTuple, TypeAlias

from contest.game.board import MAX_GUESSES
from contest.game.verdict import Turn

Ending: TypeAlias = Literal["solved", "out_of_time", "out_of_guesses"]

Reason: TypeAlias = Literal[
    "nobody_moved", "abandoned", "only_solver", "guesses", "seconds", "points"
]
"""The rule that decided a duel or, in a tie, the last one that was tried."""


class Round(NamedTuple):
    deadline: datetime
    """The maker's until the code is set, and then the breaker's."""
    code_from: Literal["maker", "server"] | None = None
    turns: Sequence[Turn] = ()
    times: Sequence[datetime] = ()
    """When each turn was played."""

    @property
    def solved(self) -> bool:
        return bool(self.turns) and self.turns[-1].wins

    @property
    def seconds(self) -> int:
        """Whole seconds from the first guess to the last."""
        return (self.times[-1] - self.times[0]) // timedelta(seconds=1)

    @property
    def points(self) -> int:
        """What the last guess is worth, should neither player solve."""
        guess, verdict = self.turns[-1]
        return len(guess) * verdict.full + verdict.partial

    def ending(self, now: datetime) -> Ending | None:
        """Why the breaker can guess no more, if that is so."""
        if self.solved:
            return "solved"
        if len(self.turns) >= MAX_GUESSES:
            return "out_of_guesses"
        if self.code_from and now >= self.deadline:
            return "out_of_time"
        return None


class Step(Enum):
    WAIT = auto()
    DRAW_CODE = auto()
    SWAP_ROLES = auto()


class Result(NamedTuple):
    winner: int | None
    """A seat. None for a tie, and for a duel that is void."""
    reason: Reason

    @property
    def is_void(self) -> bool:
        return self.winner is None and self.reason in ("nobody_moved", "abandoned")


def rule_on(rounds: Sequence[Round], now: datetime, *, is_unseen: bool = False) -> Step | Result:
    """The ruling on a duel whose latest round is the last of `rounds`.

    It `is_unseen` while nothing has told the player whose move it is that it has begun.
    """
    current = rounds[-1]
    if now < current.deadline and current.ending(now) is None:
        return Step.WAIT
    if current.turns:
        return Step.SWAP_ROLES if len(rounds) == 1 else _compare(rounds[1], rounds[0])
    if len(rounds) == 1:  # later, the duel counts whatever happens: it has had a guess
        if current.code_from == "server":
            return Result(None, "nobody_moved")
        if is_unseen:
            return Result(None, "abandoned")
    return Result(len(rounds) - 1, "abandoned") if current.code_from else Step.DRAW_CODE


def _compare(first: Round, second: Round) -> Result:
    """The rounds in which seat 0 and seat 1 were the breaker."""
    if first.solved != second.solved:
        return _higher(first.solved, second.solved, "only_solver")
    if not first.solved:
        return _higher(first.points, second.points, "points")
    if len(first.turns) != len(second.turns):
        return _higher(-len(first.turns), -len(second.turns), "guesses")
    return _higher(-first.seconds, -second.seconds, "seconds")


def _higher(first: int, second: int, reason: Reason) -> Result:
    return Result(None if first == second else int(second > first), reason)
