"""The guess after which some codes need the fewest further guesses."""

from functools import lru_cache
from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

from contest.game.board import Board, Code
from contest.game.codes import Codes, code_in, score_all
from contest.sampling.climbing import SIZE_BITS, Costs, class_outlooks, shortlist

TRIES = 150
"""Guesses that are weighed, times the square root of the number of moves from a guess."""
FINALISTS = 24
"""The best of them, which are weighed again by looking one guess further ahead."""
LOOK_AHEAD_UP_TO = 2_000  # codes
TRIES_AHEAD = 400  # in each class

_WEIGHT_UNITS = 2**36
_GOLDEN_RATIO = (sqrt(5) - 1) / 2


class Position:
    """Distinct codes, of which one is hidden: all that fit, or a sample.

    `weights` are their relative chances, if those differ.
    """

    def __init__(
        self, board: Board, codes: Codes, weights: NDArray[np.float64] | None = None
    ) -> None:
        chances = np.ones(len(codes)) if weights is None else weights
        # Likely codes are tried first, and equal ones in an order that scatters a listing's.
        order = np.lexsort((np.arange(len(codes)) * _GOLDEN_RATIO % 1, -chances))
        self._codes = np.ascontiguousarray(codes[order])
        self._chances = chances[order] / chances.sum()
        loads = (np.ceil(self._chances * _WEIGHT_UNITS).astype(np.int64) << SIZE_BITS) + 1
        by_size = _outlooks(board, 1 << len(codes).bit_length())
        self._problem = self._codes, loads, by_size, board.base
        self._tries = TRIES * sqrt(board.length * (board.base + board.length))

    def best_guess(self, effort: float = 1, *, looks_ahead: bool = True) -> Code:
        """It need not be one of the codes. The time that it takes grows in step with `effort`."""
        return self._best(int(self._tries * effort), effort, looks_ahead)

    def best_code(self, effort: float = 1) -> Code:
        """The same among the codes, each of which could win."""
        return self._best(0, effort, True)

    def guesses_after(self, guess: Code) -> float:
        """An estimate of how many more are needed on average."""
        verdicts = score_all(self._codes, guess, compiled=True)
        return float(self._chances @ self._by_verdict(verdicts)[verdicts])

    def outlooks_after(self, guess: Code) -> Costs:
        """The same for each verdict that can come, by its index."""
        return self._by_verdict(score_all(self._codes, guess, compiled=True))

    def _best(self, moves: int, effort: float, looks_ahead: bool) -> Code:
        if len(self._codes) <= 2:
            return code_in(self._codes, 0)
        looks_ahead &= len(self._codes) <= LOOK_AHEAD_UP_TO
        places = max(1, round(FINALISTS * effort)) if looks_ahead else 1
        starts = 8 + int(self._tries * effort / 8)
        guesses, costs = shortlist(*self._problem, starts, moves, places)
        finalists = [code_in(guesses, int(row)) for row in np.flatnonzero(np.isfinite(costs))]
        return min(finalists, key=self.guesses_after) if finalists[1:] else finalists[0]

    def _by_verdict(self, verdicts: NDArray[np.uint16]) -> Costs:
        return class_outlooks(*self._problem, TRIES_AHEAD, verdicts)


@lru_cache(maxsize=64)
def _outlooks(board: Board, largest: int) -> Costs:
    """By a class's size, about how many guesses its codes need on average.

    One guess tells a few codes apart, and each further one divides their number. The constants
    are fitted to this search's own games.
    """
    side = min(board.base, board.length)
    few, divisor, sharpness = 1.3 * side, 3 * side + 1, 1.5
    sizes = np.maximum(np.arange(largest + 1), 1)
    beyond = np.log1p((np.maximum(sizes - 2, 0) / few) ** sharpness) / sharpness
    by_size: Costs = 2 - 1 / sizes + beyond / log(divisor)
    return by_size
