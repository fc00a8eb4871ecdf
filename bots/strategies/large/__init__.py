"""The strategy for boards whose codes cannot be listed."""

from functools import partial

import numpy as np

from bots.strategies.interface import Player
from contest.game.board import Board, Code


class Large:
    """Plays any board. With a seed, the nth player made always plays the same way."""

    def __init__(
        self, board: Board, *, opening: Code | None = None, seed: int | None = None
    ) -> None:
        from bots.strategies.large.guessing import load_kernels, next_guess  # imports Numba

        opening = None if opening is None else board.check(opening)
        self._next_guess = partial(next_guess, board, opening)
        # NumPy takes no negative seed.
        self._random = np.random.default_rng(None if seed is None else seed % 2**128)
        load_kernels()  # now, so that no game's clock runs meanwhile

    def new_player(self) -> Player:
        return partial(self._next_guess, self._random.spawn(1)[0])
