"""The boards of the usual events, with the games on each. All are scored by skill."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from contest.game.board import Board

PresetName: TypeAlias = Literal["jam", "assignment", "ladder"]

# The games on the largest board count raw, so it takes the most of them to be as precise.
_THREE_BOARDS = {Board(6, 4): 80, Board(10, 6): 80, Board(20, 10): 240}

PRESET_GAMES: dict[PresetName, Mapping[Board, int]] = {
    "jam": _THREE_BOARDS,
    "assignment": {Board(6, 4): 500},
    "ladder": _THREE_BOARDS,
}
