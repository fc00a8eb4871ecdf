"""The oracle protocol's JSON."""

from collections.abc import Iterator
from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from bots.protocol.games import GameReply
from contest.game.board import UNIFORM, Board
from contest.oracles.interface import OracleType
from oracle_server.base.errors import Fault
from oracle_server.games.transcripts import Transcript
from oracle_server.games.wire import (
    Base,
    GeneratorField,
    Length,
    MaxGuesses,
    faults_in_generator,
    past_guess,
)
from oracle_server.web.fields import NullMeansDefault, Whole

MAX_BATCH = 10_000


class NewOracle(NullMeansDefault):
    base: Base
    """How many digits there are to choose from."""
    length: Length
    """How many digits a code has."""
    oracle_type: OracleType = "fair"
    """`fair` draws a code, `nice` lets any guess win, and `evil` tells as little as it can."""
    max_guesses: MaxGuesses | None = None
    generator: GeneratorField = UNIFORM
    """What draws a fair oracle's code: the name of a built-in generator, or a recipe."""

    def faults(self) -> Iterator[Fault]:
        return faults_in_generator(self.generator, Board(self.base, self.length), self.oracle_type)


# Guesses are typed dictionaries, which cost a third of what models do.
class NewGuess(TypedDict):
    # Whether it fits the board is checked last, as the protocol wants.
    submission: Annotated[list[Annotated[int, Whole()]], Field(max_length=1_000, fail_fast=True)]
    """`length` digits, each at least 0 and below `base`."""
    attempt: NotRequired[Annotated[int, Whole(1)] | None]
    """Send n with a game's nth guess, and a retry is never counted twice."""


class BatchGuess(NewGuess):
    oracle: str
    """The game's URI."""


class Batch(TypedDict):
    guesses: Annotated[list[BatchGuess], Field(max_length=MAX_BATCH, fail_fast=True)]


class UncheckedBatch(TypedDict):
    guesses: Annotated[list[object], Field(max_length=MAX_BATCH)]


class NewOracleReply(TypedDict):
    self: str
    """The game's URI. Whoever holds it may play."""


class OracleReply(GameReply):
    self: str
    oracle_type: OracleType
    type: OracleType
    """The same as `oracle_type`."""
    seconds_until_solved: NotRequired[float]
    """From the first guess to the last."""


def oracle_reply(uri: str, transcript: Transcript) -> OracleReply:
    game, setup = transcript.game, transcript.game.setup
    reply = OracleReply(
        self=uri,
        base=setup.board.base,
        length=setup.board.length,
        oracle_type=setup.oracle_type,
        type=setup.oracle_type,
        generator=transcript.generator,
        attempts=game.attempts,
        solved=game.solved,
        max_guesses=setup.max_guesses,
        guesses=[past_guess(turn) for turn in transcript.turns],
    )
    if game.solved:
        reply["seconds_until_solved"] = (transcript.times[-1] - transcript.times[0]).total_seconds()
    return reply
