"""The oracle protocol's replies, as far as clients read them, and the body of a refusal."""

from typing import Annotated, Any, NotRequired

from pydantic import Field, NonNegativeInt, PositiveInt
from typing_extensions import TypedDict

from bots.protocol.reading import otherwise
from contest.game.board import MAX_BASE, MAX_GUESSES, MAX_LENGTH, UNIFORM, Board
from contest.game.verdict import Turn, Verdict


class BoardSize(TypedDict):
    base: Annotated[int, Field(ge=1, le=MAX_BASE)]
    length: Annotated[int, Field(ge=1, le=MAX_LENGTH)]


class VerdictReply(TypedDict):
    full_match_count: int
    """Digits that are right and in place."""
    partial_match_count: int
    """Digits that are right but out of place."""


class PastGuess(VerdictReply):
    submission: tuple[int, ...]


class GameProgress(BoardSize):
    attempts: NonNegativeInt
    """How many guesses have been counted."""
    solved: bool
    max_guesses: Annotated[PositiveInt, *otherwise(MAX_GUESSES)]
    generator: Annotated[str, *otherwise(UNIFORM)]
    """The name of what drew the code."""


class GameReply(GameProgress):
    guesses: Annotated[list[PastGuess], *otherwise([])]


class FieldFault(TypedDict):
    field: str
    """Like `team_name`, or `boards[1].games`."""
    message: str
    values: dict[str, Any]
    """The limits, names and times that the message gives."""


class ErrorBody(TypedDict):
    status: Annotated[int, *otherwise(500)]
    error: Annotated[str, *otherwise("")]
    message: Annotated[str, *otherwise("")]
    faults: NotRequired[list[FieldFault]]
    """If the refusal is about fields of the request."""
    retry_after: NotRequired[Annotated[float, Field(allow_inf_nan=False)]]


class BatchReply(TypedDict):
    results: list[Annotated[VerdictReply | ErrorBody, Field(union_mode="left_to_right")]]
    """In the order of the guesses."""


def board_of(size: BoardSize) -> Board:
    return Board(size["base"], size["length"])


def verdict_of(reply: VerdictReply) -> Verdict:
    return Verdict(reply["full_match_count"], reply["partial_match_count"])


def history_of(game: GameReply) -> list[Turn]:
    """Empty if the server keeps none."""
    return [Turn(past["submission"], verdict_of(past)) for past in game["guesses"]]
