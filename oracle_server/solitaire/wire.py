"""The Codebreaker Solitaire protocol's JSON."""

from typing import NotRequired

from typing_extensions import TypedDict

from bots.protocol.duels import GuessReply
from contest.game.pool import Pool
from contest.oracles.interface import OracleType
from oracle_server.games.model import StoredGame
from oracle_server.games.transcripts import Transcript
from oracle_server.games.wire import PoolText, TextLength, format_time, guess_replies
from oracle_server.web.fields import RequestModel


class NewGame(RequestModel):
    pool: PoolText
    """The characters that a code may have. Repeats are dropped."""
    length: TextLength
    oracle_type: OracleType | None = None


class NewGuess(TypedDict):
    text: str
    """`length` characters of the pool."""


class GameReply(TypedDict):
    id: str
    created: str
    pool: str
    length: int
    solved: bool
    guesses: list[GuessReply]
    text: NotRequired[str]
    """The code, once it is solved."""


class ErrorReply(TypedDict):
    timestamp: str
    status: int
    error: str
    """The status's reason phrase."""
    message: str
    path: str
    details: NotRequired[dict[str, str]]
    """What is wrong with each field at fault."""


def pool_of(game: StoredGame) -> Pool:
    assert game.setup.pool is not None
    return Pool(game.setup.pool)


def game_reply(transcript: Transcript) -> GameReply:
    game, pool = transcript.game, pool_of(transcript.game)
    guesses = guess_replies(game.id, pool, transcript.turns, transcript.times)
    reply = GameReply(
        id=game.id,
        created=format_time(transcript.created_at),
        pool=pool.characters,
        length=game.setup.board.length,
        solved=game.solved,
        guesses=guesses,
    )
    if game.solved:
        reply["text"] = guesses[-1]["text"]  # nice and evil oracles have no other code
    return reply
