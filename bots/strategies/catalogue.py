"""Every strategy by its name, with the boards that it can play.

Searching strategies are imported as they are built, since importing their kernels is slow.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap
from typing import NamedTuple

from bots.strategies.consistent import RandomConsistent, first_candidate
from bots.strategies.interface import Strategy, StrategyError
from bots.strategies.large import Large
from bots.strategies.own import OwnStrategy, is_reference
from bots.strategies.program.process import ProgramLimits
from bots.strategies.program.strategy import ProgramPool, ProgramStrategy, is_program
from bots.strategies.search.measures import MEASURES, Measure
from bots.strategies.tree import DecisionTree
from contest import Board, Code, InvalidCode, all_codes
from contest.game.codes import MAX_LISTED

# The work of `optimal` follows no formula, so these are measured, by `benchmarks.solvers reach`.
OPTIMAL_BOARDS = tuple(
    starmap(Board, [(255, 1), (56, 2), (13, 3), (8, 4), (5, 5), (4, 6), (3, 7), (2, 10)])
)
"""The largest boards that it searches in about 20 seconds. Its tables keep it to 4,096 codes."""
QUICK_OPTIMAL_BOARDS = tuple(
    starmap(Board, [(150, 1), (32, 2), (11, 3), (6, 4), (4, 5), (3, 7), (2, 9)])
)
"""The same for about a second."""


class OutOfReach(StrategyError):
    """The board is too large for the strategy. The message names one that fits."""


class _Reach(NamedTuple):
    description: str
    covers: Callable[[Board], bool]


class _Listing(NamedTuple):
    reach: _Reach
    build: Callable[[Board, Code | None, int | None], Strategy]


def _up_to(codes: int, example: str) -> _Reach:
    return _Reach(f"up to {codes:,} codes, such as {example}", lambda board: board.size <= codes)


def _within(largest: Sequence[Board]) -> _Reach:
    return _Reach(
        f"up to {', '.join(map(str, largest))}, as larger ones take too long to search",
        lambda board: any(board.base <= b.base and board.length <= b.length for b in largest),
    )


def _one_step(measure: Measure, board: Board, opening: Code | None, seed: int | None) -> Strategy:
    from bots.strategies.search.one_step import OneStep

    return DecisionTree(all_codes(board), OneStep(board, measure), opening)


def _optimal(board: Board, opening: Code | None, seed: int | None) -> Strategy:
    from bots.strategies.search.optimal import Optimal

    return DecisionTree(all_codes(board), Optimal(board), opening)


def _first_consistent(board: Board, opening: Code | None, seed: int | None) -> Strategy:
    return DecisionTree(all_codes(board), first_candidate, opening)


def _random_consistent(board: Board, opening: Code | None, seed: int | None) -> Strategy:
    return RandomConsistent(board, opening=opening, seed=seed)


def _large(board: Board, opening: Code | None, seed: int | None) -> Strategy:
    return Large(board, opening=opening, seed=seed)


_CATALOGUE = {
    **{
        name: _Listing(_up_to(8**6, "8x6"), partial(_one_step, measure))
        for name, measure in MEASURES.items()
    },
    "first-consistent": _Listing(_up_to(MAX_LISTED, "8x8"), _first_consistent),
    "random-consistent": _Listing(_up_to(MAX_LISTED, "8x8"), _random_consistent),
    "optimal": _Listing(_within(OPTIMAL_BOARDS), _optimal),
    "large": _Listing(_Reach("any size", lambda board: True), _large),
}

STRATEGY_NAMES = ("auto", *_CATALOGUE)
_BEST_FIRST = {
    "optimal": _within(QUICK_OPTIMAL_BOARDS),
    "entropy": _CATALOGUE["entropy"].reach,
    "large": _CATALOGUE["large"].reach,
}


def make_strategy(
    name: str, board: Board, *, opening: Sequence[int] | None = None, seed: int | None = None
) -> Strategy:
    """One of `STRATEGY_NAMES`, or a team's own as `path/to/file.py:name` or `run:COMMAND`.

    `opening` replaces the first guess, and `seed` makes a random strategy repeatable.
    Raises `StrategyError`, which for a board that is too large is an `OutOfReach`.
    """
    try:
        first_guess = None if opening is None else board.check(opening)
    except InvalidCode as fault:
        raise StrategyError(f"the opening {fault}") from None
    if is_program(name):
        return ProgramStrategy(ProgramPool(name, ProgramLimits()), board, first_guess)
    if is_reference(name):
        return OwnStrategy(name, board, first_guess)
    if name not in STRATEGY_NAMES:
        raise StrategyError(
            f"there is no strategy {name!r}: choose from {', '.join(STRATEGY_NAMES)}, "
            "or name your own as path/to/file.py:name or run:COMMAND"
        )
    reach, build = _CATALOGUE[resolve(name, board)]
    if not reach.covers(board):
        raise OutOfReach(
            f"{name} cannot play {board}: it plays boards of {reach.description}; "
            f"use {resolve('auto', board)}"
        )
    return build(board, first_guess, seed)


def resolve(name: str, board: Board) -> str:
    """What `auto` stands for on the board: the best that is quick. Other names stay."""
    if name != "auto":
        return name
    return next(best for best, reach in _BEST_FIRST.items() if reach.covers(board))
