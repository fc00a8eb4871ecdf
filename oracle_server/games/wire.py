"""Boards, guesses and verdicts in JSON, as far as several features spell them alike.

Oracles, contests and factories play in digits. Solitaire and duels play in text.
"""

import hashlib
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated

from pydantic import BeforeValidator, Field, PlainValidator, ValidationInfo

from bots.protocol.duels import GuessReply
from bots.protocol.games import PastGuess
from contest.game.board import MAX_BASE, MAX_GUESSES, MAX_LENGTH, Board
from contest.game.pool import Pool
from contest.game.verdict import Turn, Verdict
from contest.generators.built_in import Generator, recipe_of
from contest.generators.spelling import InvalidRecipe, RecipeJson, check_on_board, generator_from
from contest.oracles.interface import OracleType
from oracle_server.base.errors import Fault, FieldPath
from oracle_server.web.fields import SHOWN, Whole

MAX_TEXT_LENGTH = 20


def _parse_pool(text: object, info: ValidationInfo) -> object:
    """A form is its own context. A pool in it was typed, unless the page only passes one on."""
    if not isinstance(text, str):
        return text
    is_typed = info.context is not None and info.context.get(f"{SHOWN}pool") != text
    return (Pool.from_typing if is_typed else Pool.parse)(text).characters


Base = Annotated[int, Whole(2, 100)]
Length = Annotated[int, Whole(1, MAX_LENGTH)]
MaxGuesses = Annotated[int, Whole(1, MAX_GUESSES)]
PoolText = Annotated[str, Field(min_length=1, max_length=MAX_BASE), BeforeValidator(_parse_pool)]
"""Checked and without repeats, so that it can be given to `Pool` as it is."""
TextLength = Annotated[int, Whole(1, MAX_TEXT_LENGTH)]
GeneratorField = Annotated[
    Generator, PlainValidator(generator_from, json_schema_input_type=str | RecipeJson)
]


def faults_in_generator(
    generator: Generator, board: Board, oracle_type: OracleType, at: FieldPath = ()
) -> Iterator[Fault]:
    recipe, field = recipe_of(generator, board), (*at, "generator")
    if oracle_type != "fair" and not recipe.is_uniform:
        words = "{field} needs {@oracle_type} {@oracle_type=fair}, since no other draws a code."
        yield Fault(field, words)
    try:
        check_on_board(recipe, board)
    except InvalidRecipe as fault:
        yield Fault(field, "{field} {reason}.", reason=str(fault))


def oracle_route(game_id: str) -> str:
    return f"/oracle/{game_id}"


def past_guess(turn: Turn) -> PastGuess:
    full, partial = turn.verdict
    return PastGuess(submission=turn.guess, full_match_count=full, partial_match_count=partial)


@lru_cache(16)  # guesses that are committed together have one time
def format_time(time: datetime) -> str:
    """Like 2024-01-26T01:49:11.623+00:00, the only form that all clients read correctly."""
    return time.astimezone(UTC).isoformat(timespec="milliseconds")


def guess_id(game_id: str, attempt: int) -> str:
    """Sixteen bytes, as some clients decode them. Being derived, they need not be stored."""
    digest = hashlib.blake2s(f"{game_id}/{attempt}".encode(), digest_size=16).digest()
    return urlsafe_b64encode(digest)[:22].decode()


def guess_reply(
    game_id: str, attempt: int, text: str, verdict: Verdict, made_at: datetime
) -> GuessReply:
    return {
        "id": guess_id(game_id, attempt),
        "created": format_time(made_at),
        "text": text,
        "exactMatches": verdict.full,
        "nearMatches": verdict.partial,
        "solution": verdict.full == len(text),
    }


def guess_replies(
    game_id: str, pool: Pool, turns: list[Turn], times: list[datetime]
) -> list[GuessReply]:
    """A game's guesses, oldest first."""
    return [
        guess_reply(game_id, attempt, pool.text_of(turn.guess), turn.verdict, made_at)
        for attempt, (turn, made_at) in enumerate(zip(turns, times, strict=True), start=1)
    ]
