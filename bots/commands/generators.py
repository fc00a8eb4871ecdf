"""The option `--generator`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from contest import Board
from contest.competition.plan import BoardPlan
from contest.game.board import MAX_GUESSES
from contest.generators.built_in import BUILT_IN, Generator
from contest.generators.spelling import (
    InvalidRecipe,
    as_json,
    check_on_board,
    generator_from,
    parse_recipe,
)
from contest.oracles.interface import OracleType

_LARGEST_FILE = 1_000_000  # bytes

GeneratorName = Annotated[
    str,
    typer.Option(
        metavar="NAME_OR_FILE",
        help=f"What draws the codes: {', '.join(BUILT_IN)}, or a file with a recipe.",
    ),
]


def plan_option(
    board: Board, generator: str, oracle: OracleType = "fair", max_guesses: int = MAX_GUESSES
) -> BoardPlan:
    """With no number of games."""
    try:
        drawing = _generator_in(generator)
        plan = BoardPlan(board.base, board.length, oracle, 0, max_guesses, generator=drawing)
        check_on_board(plan.recipe, board)
    except InvalidRecipe as fault:
        raise typer.BadParameter(f"it {fault}", param_hint="--generator") from None
    if oracle != "fair" and not plan.recipe.is_uniform:
        raise typer.BadParameter(f"the {oracle} oracle draws no code", param_hint="--generator")
    return plan


def as_option(generator: Generator) -> str:
    spelt = as_json(generator, with_secrets=True)
    return spelt if isinstance(spelt, str) else json.dumps(spelt)


def board_for_bots(plan: BoardPlan) -> Board:
    return plan.board if plan.recipe.is_uniform else plan.recipe.for_bots(plan.board)


def _generator_in(text: str) -> Generator:
    """A recipe may also stand in the place of its file."""
    if text in BUILT_IN:
        return text
    generator = generator_from(parse_recipe(text if text.startswith("{") else _content_of(text)))
    return generator if isinstance(generator, str) else replace(generator, secret=False)


def _content_of(name: str) -> bytes:
    try:
        with Path(name).open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        names = ", ".join(BUILT_IN)
        raise InvalidRecipe(f"should be one of {names}, or a file: {error.strerror}") from None
    if len(content) > _LARGEST_FILE:
        raise InvalidRecipe(f"has more than {_LARGEST_FILE:,} bytes")
    return content
