"""Measures the luck of a game, so that it can be taken out of the score.

The *outlook* of some candidates estimates the further guesses that they need. A guess's luck is the
outlook that it could expect, less the one that it got. Whatever the outlooks are, and whatever a
bot does, luck is zero on average: guesses plus luck have the same mean as guesses, with less noise.

Stored scores and published audits depend on every constant here. A better method needs a new name.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from math import log

import numpy as np
from numpy.typing import NDArray

from contest.competition.luck import Luck
from contest.competition.splits import History, Split, splits
from contest.game.board import Board
from contest.generators.recipe import EVERY_CODE, Recipe

METHOD = "luck/1"

LOOK_AHEAD = 64
"""A class of up to so many candidates is judged by its best guess, and a larger one by its size."""


def luck_of_games(
    board: Board,
    histories: Sequence[History],
    test: Luck | None = None,
    recipe: Recipe = EVERY_CODE,
) -> list[float]:
    """In guesses, and above zero for a lucky game. The luck `test` is fed from the same pass."""
    luck = [0.0] * len(histories)
    if test:
        test.games += len(histories)
    for split in splits(board, histories, recipe):
        if test:
            test.weigh_split(split)
        for number, of_guess in _luck_in(board, split):
            luck[number] += of_guess
    return luck


def luck_of_guesses(board: Board, history: History, recipe: Recipe = EVERY_CODE) -> list[float]:
    luck = [0.0] * len(history)
    for split in splits(board, [history], recipe):
        [(_, luck[split.turn])] = _luck_in(board, split)
    return luck


def _luck_in(board: Board, split: Split) -> Iterator[tuple[int, float]]:
    """For each game that made this guess."""
    from contest.competition.outlook_kernel import look_ahead  # imports Numba

    outlooks = _outlooks_by_size(board, split.sizes)
    columns = np.ascontiguousarray(split.candidates.T)
    look_ahead(columns, split.verdicts, split.sizes, _small_outlooks(board), outlooks)
    outlooks[0] = 0  # the win
    expected = float(split.sizes @ outlooks) / len(split.candidates)
    for index, alike in split.games.items():
        luck = expected - float(outlooks[index])
        yield from ((number, luck) for number in alike)


def _outlooks_by_size(board: Board, sizes: NDArray[np.intp]) -> NDArray[np.float64]:
    """One guess tells a few candidates apart, and each further one divides their number."""
    side = min(board.base, board.length)
    few, divisor = side + 2, 3 * side + 1
    sizes = np.maximum(sizes, 1)
    outlooks: NDArray[np.float64] = (
        2 - 1 / sizes + np.maximum(0, np.log(sizes / few) / log(divisor))
    )
    return outlooks


@cache
def _small_outlooks(board: Board) -> NDArray[np.float64]:
    return _outlooks_by_size(board, np.arange(LOOK_AHEAD + 1))
