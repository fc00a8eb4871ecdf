"""The work of an exact search follows no formula, so `benchmarks.solvers reach` measures it."""

from collections.abc import Sequence
from itertools import starmap

from contest.game.board import Board

OPTIMAL_BOARDS = tuple(
    starmap(Board, [(255, 1), (56, 2), (13, 3), (8, 4), (5, 5), (4, 6), (3, 7), (2, 10)])
)
"""The largest boards that it searches in about 20 seconds. Its tables keep it to 4,096 codes."""
QUICK_OPTIMAL_BOARDS = tuple(
    starmap(Board, [(150, 1), (32, 2), (11, 3), (6, 4), (4, 5), (3, 7), (2, 9)])
)
"""The same for about a second."""
FEW = 200
"""So few candidates are searched in a moment."""


def is_within(board: Board, largest: Sequence[Board]) -> bool:
    return any(board.base <= each.base and board.length <= each.length for each in largest)
