"""Solitaire games on the one engine, for the protocol and the page alike."""

from dataclasses import replace
from datetime import timedelta

from aiohttp import web

from contest.game.board import InvalidCode
from contest.game.pool import Pool
from oracle_server.base.errors import Refusal, invalid
from oracle_server.games.engine import ENGINE
from oracle_server.games.lifecycle import create_game, draw_setup
from oracle_server.games.model import GameKind, Guess, Played
from oracle_server.games.transcripts import Transcript, read_transcript
from oracle_server.solitaire.wire import NewGame, pool_of
from oracle_server.web.clients import client_network
from oracle_server.web.keys import DATABASE
from oracle_server.web.rates import charge

KIND: GameKind = "solitaire"
KEPT_IDLE = timedelta(days=14)

_KINDS = (KIND,)


async def start_game(request: web.Request, wanted: NewGame) -> str:
    charge(request, "games")
    setup = draw_setup(Pool(wanted.pool).board(wanted.length), wanted.oracle_type or "fair")
    return await create_game(request.app[DATABASE], KIND, replace(setup, pool=wanted.pool))


async def read_game(request: web.Request, game_id: str) -> Transcript:
    return await read_transcript(request.app[DATABASE], game_id, _KINDS)


async def play_guess(
    request: web.Request,
    game_id: str,
    text: str,
    attempt: int | None = None,
    *,
    is_typed: bool = False,
) -> Played:
    engine = request.app[ENGINE]
    game = await engine.find(game_id, _KINDS)
    pool = pool_of(game)
    try:
        code = pool.code_of(pool.tidied(text) if is_typed else text, game.setup.board.length)
    except InvalidCode as fault:
        await check_takes_guesses(request, game_id)
        raise invalid("text", "{field} {reason}.", reason=str(fault)) from None
    return await engine.play_one(Guess(game_id, code, attempt), _KINDS, client_network(request))


async def check_takes_guesses(request: web.Request, game_id: str) -> None:
    """Refuse an unknown or finished game: that comes before any fault of the guess."""
    # An empty guess is never counted, and the engine checks that it fits last of all.
    try:
        await request.app[ENGINE].play_one(Guess(game_id, ()), _KINDS, client_network(request))
    except Refusal as refusal:
        if refusal.error != "invalid_submission":
            raise
