"""The generators that have a name. Stored contests deal by these, so none can ever change."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from contest.game.board import UNIFORM, Board
from contest.generators.recipe import ANY, Part, Recipe

Generator: TypeAlias = str | Recipe
"""The name of a built-in one, or a recipe."""


class BuiltIn(NamedTuple):
    label: str
    parts_on: Callable[[Board], Sequence[Part]]


def _first_and_last(board: Board) -> list[Part]:
    return [Part(pattern=f"a{ANY * (board.length - 2)}a"[: board.length])]


def _usually_few(board: Board) -> list[Part]:
    return [Part(9, colours=2), Part(9, colours=min(3, board.base)), Part(2)]


def _prefer_few(board: Board) -> list[Part]:
    most = min(board.base, 6)
    return [Part(2 ** (most - colours), colours=colours) for colours in range(1, most + 1)]


BUILT_IN = {
    UNIFORM: BuiltIn("Any code, evenly", lambda board: [Part()]),
    "distinct": BuiltIn("No colour twice", lambda board: [Part(distinct=True)]),
    "two-colours": BuiltIn("Two random colours", lambda board: [Part(colours=2)]),
    "two-fixed": BuiltIn("Only the colours 0 and 1", lambda board: [Part(palette=(0, 1))]),
    "alternating": BuiltIn(
        "Two colours in turn", lambda board: [Part(pattern="ab"[: board.length])]
    ),
    "first-and-last": BuiltIn("First and last alike", _first_and_last),
    "usually-few": BuiltIn("Usually two or three colours", _usually_few),
    "prefer-few": BuiltIn("The fewer colours, the likelier", _prefer_few),
}


@lru_cache(1_024)
def recipe_of(generator: Generator, board: Board) -> Recipe:
    if isinstance(generator, Recipe):
        return generator
    return Recipe(generator, tuple(BUILT_IN[generator].parts_on(board)))


def name_of(generator: Generator) -> str:
    return generator if isinstance(generator, str) else generator.name
