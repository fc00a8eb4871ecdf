"""The boards in the creation form: their numbered fields, and a preview of each one's codes."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

from contest.game.board import UNIFORM, Code
from contest.generators.built_in import recipe_of
from contest.generators.spelling import (
    InvalidRecipe,
    check_on_board,
    generator_from,
    in_words,
    parse_recipe,
)
from oracle_server.base.errors import Fault, Refusal
from oracle_server.contests.setup.new_contest import NewBoard
from oracle_server.web.fields import SHOWN, as_number
from oracle_server.web.forms import Form
from oracle_server.web.validation import validated

MAX_BOARDS_IN_THE_FORM = 40
_CODES_SHOWN = 8
BOARD_FIELDS = (*NewBoard.model_fields, "recipe")
_OF_A_BOARD = [prefix + name for name in BOARD_FIELDS for prefix in ("", SHOWN)]


class Preview(NamedTuple):
    sentences: list[str]
    codes: list[Code]
    """Empty if the sentence is a fault."""


def suffix_of(board_number: int) -> str:
    """A form names the boards' fields `base`, `base_2`, `base_3` and so on."""
    return f"_{board_number + 1}" if board_number else ""


def boards_in(form: Form) -> list[dict[str, str]]:
    # A board's oracle is chosen from a list, and so is sent even if all else is blank.
    suffixes = map(suffix_of, range(1, MAX_BOARDS_IN_THE_FORM))
    return [
        {name: form[name + suffix] for name in _OF_A_BOARD if name + suffix in form}
        for suffix in ("", *(each for each in suffixes if f"oracle_type{each}" in form))
    ]


def with_boards(form: Form, boards: Sequence[Mapping[str, object]]) -> Form:
    others = {
        name: text for name, text in form.items() if name.rstrip("_0123456789") not in _OF_A_BOARD
    }
    return others | {
        name + suffix_of(number): str(value)
        for number, board in enumerate(boards)
        for name, value in {"oracle_type": "fair", "generator": UNIFORM, **board}.items()
    }


def _board_from(typed: Mapping[str, str]) -> dict[str, object]:
    """A recipe takes the place of the chosen generator. Raises `InvalidRecipe` if it is no JSON."""
    board: dict[str, object] = {name: as_number(text) for name, text in typed.items()}
    if recipe := typed.get("recipe", "").strip():
        board["generator"] = parse_recipe(recipe)
    return board


def boards_from(form: Form, faults: list[Fault]) -> Iterator[dict[str, object]]:
    for number, typed in enumerate(boards_in(form)):
        try:
            yield _board_from(typed)
        except InvalidRecipe as fault:
            path = ("boards", number, "generator")
            faults.append(Fault(path, "{field} {reason}.", reason=str(fault)))
            yield _board_from({**typed, "recipe": ""})


def preview_of(typed: Mapping[str, str]) -> Preview | None:
    """None for a uniform generator, or while the board's own numbers are amiss."""
    try:
        size = validated(NewBoard, {name: as_number(typed[name]) for name in ("base", "length")})
    except (KeyError, Refusal):
        return None
    board = size.as_plan("private").board
    try:
        recipe = recipe_of(generator_from(_board_from(typed).get("generator", UNIFORM)), board)
        check_on_board(recipe, board)
    except InvalidRecipe as fault:
        return Preview([f"The generator {fault}."], [])
    if recipe.is_uniform:
        return None
    codes = [recipe.draw(board, Random()) for _ in range(_CODES_SHOWN)]
    return Preview(in_words(recipe, board), codes)
