"""One pass over the candidates of some games, for all that is measured on them.

Against a fair oracle every code that fits the verdicts so far is as likely as any other. A guess
splits those candidates into a class for each verdict, so the chance of each verdict is known.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from contest.competition.plan import BoardPlan
from contest.game.board import Board, Code
from contest.game.codes import Codes, score_all, select
from contest.game.notation import verdict_index
from contest.game.verdict import Turn
from contest.generators.recipe import Recipe
from contest.generators.sets import codes_of, even_size

MAX_CODES = 2**21
"""The pass lists a board's codes. 8x7 and 10x6 fit."""

MAX_TURNS = 100
"""Of each game. Later guesses are left out."""

History = Sequence[Turn]


class Split(NamedTuple):
    """A guess that some of the games made after the same turns."""

    turn: int
    """How many guesses came before it."""
    candidates: Codes
    verdicts: NDArray[np.uint16]
    """The index of the verdict that each candidate gives."""
    sizes: NDArray[np.intp]
    """Of the classes, by that index."""
    games: dict[int, list[int]]
    """For each verdict that came, the numbers of the games that got it."""


def codes_to_split(plan: BoardPlan) -> int | None:
    """How many codes these games are drawn from, if evenly and few enough to list.

    Luck that was measured within a secret recipe would tell of it.
    """
    recipe = plan.recipe
    size = even_size(recipe, plan.board) if plan.is_our_fair and not recipe.secret else None
    return size if size and size <= MAX_CODES else None


def can_be_split(plan: BoardPlan) -> bool:
    return codes_to_split(plan) is not None


def splits(board: Board, histories: Sequence[History], recipe: Recipe) -> Iterator[Split]:
    """Every guess that had two candidates or more. Games that begin alike share the work."""
    return _splits_from(codes_of(recipe, board), 0, histories, range(len(histories)))


def _splits_from(
    candidates: Codes, turn: int, histories: Sequence[History], numbers: Sequence[int]
) -> Iterator[Split]:
    if turn == MAX_TURNS:
        return
    branches: dict[Code, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number in numbers:
        if turn < len(histories[number]):
            guess, verdict = histories[number][turn]
            branches[guess][verdict_index(verdict, len(guess))].append(number)
    for guess, games in branches.items():
        verdicts = score_all(candidates, guess)
        sizes = np.bincount(verdicts)
        yield Split(turn, candidates, verdicts, sizes, games)
        for index, alike in games.items():
            if sizes[index] > 1:
                is_all = sizes[index] == len(candidates)  # a wasteful bot must not cost a copy
                left = candidates if is_all else select(candidates, verdicts == index)
                yield from _splits_from(left, turn + 1, histories, alike)
