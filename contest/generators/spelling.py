"""Generators in JSON and in words, and what is wrong with one."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, NotRequired, cast

from typing_extensions import TypedDict

from contest.game.board import MAX_BASE, MAX_LENGTH, Board
from contest.generators.built_in import BUILT_IN, Generator
from contest.generators.recipe import ANY, Part, Recipe

MAX_PARTS = 20
MAX_WEIGHT = 1_000_000
UNNAMED = "custom"

_is_name = re.compile(r"[A-Za-z0-9][\w.-]{0,29}", re.ASCII).fullmatch
_is_pattern = re.compile(rf"[A-Za-z.]{{1,{MAX_LENGTH}}}").fullmatch


class InvalidRecipe(ValueError):
    """The message goes on from the name of whatever held the recipe, and says what to change."""


class PartJson(TypedDict, total=False):
    weight: int | None
    """Its share of the codes, against the other parts' weights. By default 1."""
    palette: list[int] | None
    """The digits that may be used. By default all."""
    colours: int | None
    """First draw so many of the palette, and use only those."""
    pattern: str | None
    """Equal letters get one colour, different letters different ones, and `.` is any."""
    distinct: bool | None
    """No digit is repeated."""


class RecipeJson(TypedDict):
    name: NotRequired[str | None]
    secret: NotRequired[bool | None]
    """Then only its name is shown until the reveal."""
    parts: NotRequired[list[PartJson]]


def parse_recipe(text: str | bytes) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as fault:
        raise InvalidRecipe(f"is not JSON: {fault}") from None


def generator_from(given: object) -> Generator:
    """From parsed JSON, in which null counts as left out. Raises `InvalidRecipe`."""
    if isinstance(given, str) and given in BUILT_IN:
        return given
    if not isinstance(given, dict):
        raise InvalidRecipe(f"should be a recipe, or one of {', '.join(BUILT_IN)}")
    recipe = recipe_from(given)
    if recipe.name in BUILT_IN:
        raise InvalidRecipe(f"needs a name of its own, since {recipe.name} is a built-in one")
    return recipe


def recipe_from(given: object) -> Recipe:
    fields = _fields_in(given, RecipeJson, "a recipe")
    name, parts, secret = (
        fields.get("name", UNNAMED),
        fields.get("parts"),
        fields.get("secret", False),
    )
    if not (isinstance(name, str) and _is_name(name)):
        raise InvalidRecipe("should have a name of up to 30 letters, digits, dots and dashes")
    if not isinstance(secret, bool):
        raise InvalidRecipe("should have true or false as secret")
    if not (isinstance(parts, list) and 1 <= len(parts) <= MAX_PARTS):
        raise InvalidRecipe(f"should have a list of 1 to {MAX_PARTS} parts")
    return Recipe(name, tuple(_part_from(part, n) for n, part in enumerate(parts, 1)), secret)


def as_json(generator: Generator, *, with_secrets: bool) -> str | RecipeJson:
    return generator if isinstance(generator, str) else recipe_as_json(generator, with_secrets)


def recipe_as_json(recipe: Recipe, with_secrets: bool = True) -> RecipeJson:
    written = (
        RecipeJson(name=recipe.name, secret=True) if recipe.secret else RecipeJson(name=recipe.name)
    )
    if with_secrets or not recipe.secret:
        written["parts"] = list(map(_part_as_json, recipe.parts))
    return written


def check_on_board(recipe: Recipe, board: Board) -> None:
    """Raises `InvalidRecipe` unless every part gives codes there."""
    for number, part in enumerate(recipe.parts, start=1):
        if fault := next(_faults_of(part, board), None):
            which = f" in part {number}" if recipe.parts[1:] else ""
            raise InvalidRecipe(f"can give no code on {board}{which}: {fault}")


def in_words(recipe: Recipe, board: Board) -> list[str]:
    """A sentence for each part."""
    total = sum(part.weight for part in recipe.parts)
    if len(recipe.parts) == 1:
        return [f"Each code {_words_of(recipe.parts[0], board)}."]
    return [
        f"With a chance of {100 * part.weight / total:.3g}%, a code {_words_of(part, board)}."
        for part in recipe.parts
    ]


def _fields_in(given: object, shape: type, what: str) -> dict[str, Any]:
    """A misspelt field would change the codes unseen, so it is refused."""
    known = ", ".join(shape.__annotations__)
    if not isinstance(given, dict):
        raise InvalidRecipe(f"should have as {what} a JSON object, with any of {known}")
    if unknown := [name for name in given if name not in shape.__annotations__]:
        raise InvalidRecipe(f"has {unknown[0][:30]!a}, but {what} has only {known}")
    return {name: value for name, value in given.items() if value is not None}


def _part_from(given: object, number: int) -> Part:
    fields = _fields_in(given, PartJson, "a part")

    def refuse(name: str, wanted: str) -> InvalidRecipe:
        return InvalidRecipe(f"should have {wanted} as the {name} of part {number}")

    for name, most in (("weight", MAX_WEIGHT), ("colours", MAX_BASE)):
        if name in fields and not _is_whole(fields[name], 1, most):
            raise refuse(name, f"a whole number from 1 to {most:,}")
        fields |= {name: int(fields[name])} if name in fields else {}
    if (palette := fields.get("palette")) is not None:
        is_list = isinstance(palette, list) and 1 <= len(palette) <= MAX_BASE
        if not (is_list and all(_is_whole(digit, 0, MAX_BASE) for digit in palette)):
            raise refuse("palette", "a list of digits, counted from 0,")
        if len(set(palette)) < len(palette):
            raise refuse("palette", "a list without repeats")
        fields["palette"] = tuple(sorted(map(int, palette)))
    if not (isinstance(pattern := fields.get("pattern", ANY), str) and _is_pattern(pattern)):
        raise refuse("pattern", f"1 to {MAX_LENGTH} letters and dots")
    if not isinstance(fields.get("distinct", False), bool):
        raise refuse("distinct", "true or false")
    return Part(**fields)


def _is_whole(value: Any, least: int, most: int) -> bool:
    return type(value) in (int, float) and least <= value <= most and not value % 1


def _part_as_json(part: Part) -> PartJson:
    usual = asdict(Part())
    fields = {name: value for name, value in asdict(part).items() if value != usual[name]}
    return cast(PartJson, fields | ({"palette": list(part.palette)} if part.palette else {}))


def _faults_of(part: Part, board: Board) -> Iterator[str]:
    palette, colours = part.palette_on(board), part.colours_on(board)
    slots, different = part.slots_on(board)
    if palette[-1] >= board.base:
        yield f"its palette has {palette[-1]}. Use the digits from 0 to {board.base - 1}"
    if colours > len(palette):
        yield f"it draws {colours} colours from {len(palette)}. Lower its colours"
    if len(part.pattern) > board.length:
        yield f"its pattern has {len(part.pattern)} places. Shorten it to {board.length}"
    if part.distinct and different < len(slots):
        yield "its pattern repeats a colour, which distinct forbids. Leave one of them out"
    if different > colours:
        remedy = "fewer positions" if part.distinct else "fewer letters"
        yield f"it needs {different} different colours, and has {colours}. Use more, or {remedy}"


def _words_of(part: Part, board: Board) -> str:
    palette = f"the colours {', '.join(map(str, part.palette))}" if part.palette else "all colours"
    words = [f"is drawn evenly from {palette}"]
    if part.colours:
        words = [f"uses only {part.colours} of {palette}, picked anew for each code"]
    if part.pattern.strip(ANY):
        shown = (part.pattern * board.length)[: board.length]
        dots = ", and a dot is any" if ANY in shown else ""
        words.append(f"has the pattern {shown}, in which each letter is a colour of its own{dots}")
    return ", and ".join([*words, *(["has no colour twice"] if part.distinct else [])])
