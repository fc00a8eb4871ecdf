"""Whether another guess would have won the game sooner, on average."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import NamedTuple

from contest.game.board import Board, Code
from contest.game.codes import Codes
from contest.sampling.choosing import Position
from contest.solving.exact import Solver
from contest.solving.reach import FEW, OPTIMAL_BOARDS, QUICK_OPTIMAL_BOARDS, is_within

EFFORT = 0.25
WORTH_MENTIONING = 0.05  # guesses
CLEAR_MARGIN = 0.15
"""What an estimate must save. `benchmarks.coach` checks it against the exact search."""

_ROUNDING = 1e-9
_solver = lru_cache(maxsize=2)(Solver)  # up to 150 MB each, and its findings serve every game


class Advice(NamedTuple):
    guess: Code
    saving: float
    """In guesses, on average, if both games go on with the best play."""
    is_exact: bool


class Adviser:
    """For one position. It has found the best guess there, and one that could win."""

    def __init__(self, board: Board, codes: Codes, control: Codes | None = None) -> None:
        """If the codes are a sample, the `control` is another, on which guesses are compared.

        A guess looks better than it is on the sample for which it was chosen.
        """
        position = Position(board, codes)
        self.fitting = position.best_code(EFFORT)
        self._is_exact = control is None and can_search(board, len(codes))
        guesses_after: Callable[[Code], float]
        if self._is_exact:
            self._best = _solver(board).best_guess(codes)
            guesses_after = partial(_solver(board).guesses_after, codes)
        else:
            self._best = position.best_guess(EFFORT)
            guesses_after = (
                position if control is None else Position(board, control)
            ).guesses_after
        self._guesses_after = cache(guesses_after)
        if (codes == self._best).all(axis=1).any():
            self.fitting = self._best

    def better_than(self, guess: Code) -> Advice | None:
        saving = self._guesses_after(guess) - self._guesses_after(self._best)
        enough = WORTH_MENTIONING if self._is_exact else CLEAR_MARGIN
        return Advice(self._best, saving, self._is_exact) if saving > enough - _ROUNDING else None


def can_search(board: Board, candidates: int) -> bool:
    """Whether the exact search takes no more than about a second."""
    return is_within(board, OPTIMAL_BOARDS if candidates <= FEW else QUICK_OPTIMAL_BOARDS)
