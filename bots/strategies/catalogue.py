"""Every strategy by its name, with the boards that it can play.

Searching strategies are imported as they are built, since importing their kernels is slow.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from bots.strategies.consistent import RandomConsistent, first_candidate
from bots.strategies.interface import Strategy, StrategyError
from bots.strategies.own import OwnStrategy, is_reference
from bots.strategies.program.process import ProgramLimits
from bots.strategies.program.strategy import ProgramPool, ProgramStrategy, is_program
from bots.strategies.search.measures import MEASURES, Measure
from bots.strategies.tree import DecisionTree
from contest import Board, Code, InvalidCode, all_codes
from contest.game.codes import MAX_LISTED
from contest.solving.reach import OPTIMAL_BOARDS, QUICK_OPTIMAL_BOARDS, is_within


class OutOfReach(StrategyError):
    """The board is too large for the strategy. The message names one that fits."""


class _Reach(NamedTuple):
    description: str
    covers: Callable[[Board], bool]


class _Options(NamedTuple):
    opening: Code | None
    seed: int | None
    effort: float


class _Listing(NamedTuple):
    reach: _Reach
    build: Callable[[Board, _Options], Strategy]


def _up_to(codes: int, example: str) -> _Reach:
    return _Reach(f"up to {codes:,} codes, such as {example}", lambda board: board.size <= codes)


def _within(largest: Sequence[Board]) -> _Reach:
    return _Reach(
        f"up to {', '.join(map(str, largest))}, as larger ones take too long to search",
        lambda board: is_within(board, largest),
    )


def _one_step(measure: Measure, board: Board, options: _Options) -> Strategy:
    from bots.strategies.search.one_step import OneStep

    return DecisionTree(all_codes(board), OneStep(board, measure), options.opening)


def _optimal(board: Board, options: _Options) -> Strategy:
    from bots.strategies.search.optimal import Optimal

    return DecisionTree(all_codes(board), Optimal(board), options.opening)


def _first_consistent(board: Board, options: _Options) -> Strategy:
    return DecisionTree(all_codes(board), first_candidate, options.opening)


def _random_consistent(board: Board, options: _Options) -> Strategy:
    return RandomConsistent(board, opening=options.opening, seed=options.seed)


def _large(board: Board, options: _Options) -> Strategy:
    from bots.strategies.large import Large

    return Large(board, opening=options.opening, seed=options.seed, effort=options.effort)


def _learner(board: Board, options: _Options) -> Strategy:
    from bots.strategies.learner.playing import Learner

    usual = _CATALOGUE[resolve("auto", board)].build(board, options)
    return Learner(board, usual, **options._asdict())


_CATALOGUE = {
    **{
        name: _Listing(_up_to(8**6, "8x6"), partial(_one_step, measure))
        for name, measure in MEASURES.items()
    },
    "first-consistent": _Listing(_up_to(MAX_LISTED, "8x8"), _first_consistent),
    "random-consistent": _Listing(_up_to(MAX_LISTED, "8x8"), _random_consistent),
    "optimal": _Listing(_within(OPTIMAL_BOARDS), _optimal),
    "large": _Listing(_Reach("any size", lambda board: True), _large),
    "learner": _Listing(_Reach("any size", lambda board: True), _learner),
}

MIN_EFFORT, MAX_EFFORT = 0.001, 10
STRATEGY_NAMES = ("auto", *_CATALOGUE)
_BEST_FIRST = {
    "optimal": _within(QUICK_OPTIMAL_BOARDS),
    "entropy": _CATALOGUE["entropy"].reach,
    "large": _CATALOGUE["large"].reach,
}


def make_strategy(
    name: str,
    board: Board,
    *,
    opening: Sequence[int] | None = None,
    seed: int | None = None,
    effort: float = 1,
) -> Strategy:
    """One of `STRATEGY_NAMES`, or a team's own as `path/to/file.py:name` or `run:COMMAND`.

    `opening` replaces the first guess, and `seed` makes a random strategy repeatable. `effort`
    is how hard `large` thinks: at 0.1 it takes roughly a tenth of the time.
    Raises `StrategyError`, which for a board that is too large is an `OutOfReach`.
    """
    try:
        first_guess = None if opening is None else board.check(opening)
    except InvalidCode as fault:
        raise StrategyError(f"the opening {fault}") from None
    if not MIN_EFFORT <= effort <= MAX_EFFORT:
        raise StrategyError(f"the effort must be from {MIN_EFFORT} to {MAX_EFFORT}, not {effort}")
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
    return build(board, _Options(first_guess, seed, effort))


def resolve(name: str, board: Board) -> str:
    """What `auto` stands for on the board: the best that is quick. Other names stay."""
    if name != "auto":
        return name
    return next(best for best, reach in _BEST_FIRST.items() if reach.covers(board))
