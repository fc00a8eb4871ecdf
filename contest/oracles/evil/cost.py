"""What a server needs to know to schedule the evil oracle's work."""

from math import log2

import numpy as np

from contest.game.board import Board
from contest.game.codes import KERNEL_THRESHOLD, score_all
from contest.game.evidence import Evidence
from contest.oracles.evil.oracle import MAX_EXACT


def needs_kernels(board: Board) -> bool:
    """Whether answers on this board would wait for `warm_up`."""
    return board.size > KERNEL_THRESHOLD


def warm_up() -> None:
    """Compile every kernel, or load it from the cache. Other threads may answer meanwhile."""
    from contest.sampling.sample import sample_fitting  # imports Numba

    codes = np.zeros((KERNEL_THRESHOLD + 1, 2), np.uint8)
    score_all(codes, (0, 0))
    sample_fitting(Evidence.of(Board(2, 8), ()), 8, 0, np.random.default_rng(0))


def seconds_per_game(board: Board, max_guesses: int) -> float:
    """Roughly how much CPU time the oracle spends on one competently played game.

    The constants are fitted to `python -m benchmarks.evil estimate`.
    """
    base, length = board.base, board.length
    # A bot must meet each colour, and then gets about two and a half bits from a verdict.
    guesses = min(max_guesses, 1 + base / length + log2(board.size) / 2.5)
    if board.size > MAX_EXACT:
        return guesses * (0.004 + 0.00008 * length)
    # The list shrinks slowly when a guess can hold only a few of the colours.
    passes = min(guesses, 1 + base / (length * (length + 1)))
    return guesses * 0.0002 + passes * board.size * (length + 4) * 1e-9
