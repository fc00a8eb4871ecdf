"""The rule of the strategies that look one guess ahead."""

from collections.abc import Sequence

import numpy as np

from bots.strategies.search.measures import Measure
from bots.strategies.search.one_step_kernel import cheapest_guess
from contest import Board, Code, Codes, all_codes, code_in
from contest.solving.symmetry import Indices, distinct_guesses, indices_of

_ANY_COST = np.iinfo(np.int64).max
_FEW = 500  # so few candidates are scored sooner than they are sifted for symmetry


class OneStep:
    """Takes the guess that the measure likes best; on a tie a candidate, and then the lowest."""

    def __init__(self, board: Board, measure: Measure) -> None:
        self._board = board
        self._codes = np.ascontiguousarray(all_codes(board))
        in_order = indices_of(board, np.sort(self._codes, axis=1))
        self._multisets = np.unique(in_order, return_inverse=True)[1]
        self._class_costs = measure.class_costs(board.size)
        self._worst_class_only = measure.worst_class_only

    def __call__(self, candidates: Codes, played: Sequence[Code]) -> Code:
        possible = indices_of(self._board, candidates)
        could_win = possible
        if len(possible) > _FEW:
            could_win = np.intersect1d(
                possible, distinct_guesses(self._board, candidates, played), assume_unique=True
            )
        best, cost = self._cheapest(could_win, possible, _ANY_COST)
        if cost > 0:
            guesses = distinct_guesses(self._board, candidates, played)
            rival, rival_cost = self._cheapest(guesses, possible, cost)
            if rival_cost < cost:
                best = rival
        return code_in(self._codes, best)

    def _cheapest(self, guesses: Indices, candidates: Indices, to_beat: int) -> tuple[int, int]:
        return cheapest_guess(
            self._codes,
            self._multisets,
            guesses,
            candidates,
            self._board.base,
            self._class_costs,
            self._worst_class_only,
            to_beat,
        )
