"""The routes of the Codebreaker Solitaire protocol."""

from dataclasses import replace

from aiohttp import web

from bots.protocol.duels import GuessReply
from oracle_server.base.errors import Refusal
from oracle_server.games.lifecycle import delete_game
from oracle_server.games.wire import guess_reply
from oracle_server.solitaire import dialect, wire
from oracle_server.solitaire.playing import (
    KIND,
    check_takes_guesses,
    play_guess,
    read_game,
    start_game,
)
from oracle_server.web.declarations import ANYBODY, HOLDER, Link, Parameter, Reply, Topic
from oracle_server.web.keys import DATABASE
from oracle_server.web.links import Links, links_for
from oracle_server.web.replies import json_reply
from oracle_server.web.routes import Route, Routes

PREFIX = "/codebreaker-solitaire"


SOLITAIRE = Topic(
    "Solitaire",
    "The Codebreaker Solitaire protocol: a code is text, drawn from a `pool` of characters. Pages "
    "of any origin may call it, and its errors have a body of their own.",
    {
        "game": Parameter("The game's `id`. Whoever holds it may play.", "unknown_oracle"),
        "guess": Parameter("The guess's `id`.", "unknown_guess"),
    },
    refusals={406: "json_unwanted"},
    error_body=wire.ErrorReply,
)

_GAME = PREFIX + "/games/{game}"
_ON_A_GAME = "guessInSolitaire showSolitaireGame listSolitaireGuesses deleteSolitaireGame"
_ID = "$response.body#/id"

routes = Routes(SOLITAIRE, read_body=dialect.read_request, around=dialect.in_dialect)


@routes.api(
    f"POST {PREFIX}/games",
    ANYBODY,
    Reply(
        201,
        "The game is ready.",
        wire.GameReply,
        headers={"Location": "The game's URI."},
        links=[Link(_ON_A_GAME, {"game": _ID})],
    ),
    example={"pool": "ABCDEF", "length": 4},
    refusals={415: "not_json", 429: "rate_limited"},
)
async def create_solitaire_game(
    request: web.Request, links: Links, body: wire.NewGame
) -> web.Response:
    """Start a game."""
    game_id = await start_game(request, body)
    game = wire.game_reply(await read_game(request, game_id))
    return dialect.created(links.uri(f"{PREFIX}/games/{game_id}"), game)


@routes.api(f"GET {_GAME}", HOLDER, Reply(200, "The game.", wire.GameReply))
async def show_solitaire_game(request: web.Request) -> web.Response:
    """Read a game."""
    return json_reply(await _game(request), headers=dialect.HEADERS)


@routes.api(f"DELETE {_GAME}", HOLDER, Reply(204, "It is gone."))
async def delete_solitaire_game(request: web.Request) -> web.Response:
    """Delete a game."""
    await delete_game(request.app[DATABASE], request.match_info["game"], KIND)
    return web.Response(status=204, headers=dialect.CORS)


@routes.api(
    f"POST {_GAME}/guesses",
    HOLDER,
    Reply(
        201,
        "The guess is committed.",
        GuessReply,
        headers={"Location": "The guess's URI."},
        links=[Link("showSolitaireGuess", {"game": "$request.path.game", "guess": _ID})],
    ),
    body=wire.NewGuess,
    example={"text": "AABB"},
    refusals={409: "already_solved out_of_guesses", 415: "not_json", 429: "too_many_requests"},
)
async def guess_in_solitaire(request: web.Request) -> web.Response:
    """Make a guess.

    A game that is over answers 409.
    """
    links, game_id = links_for(request), request.match_info["game"]
    try:
        text = (await dialect.read_request(request, wire.NewGuess))["text"]
    except Refusal as refusal:
        if refusal.status == 400:
            await check_takes_guesses(request, game_id)
        raise
    played = await play_guess(request, game_id, text)
    assert played.made_at is not None  # only a guess that names its attempt can be a repeat
    reply = guess_reply(game_id, played.attempt, text, played.verdict, played.made_at)
    return dialect.created(links.uri(f"{PREFIX}/games/{game_id}/guesses/{reply['id']}"), reply)


@routes.api(f"GET {_GAME}/guesses", HOLDER, Reply(200, "Oldest first.", list[GuessReply]))
async def list_solitaire_guesses(request: web.Request) -> web.Response:
    """List the guesses."""
    return json_reply((await _game(request))["guesses"], headers=dialect.HEADERS)


@routes.api(f"GET {_GAME}/guesses/{{guess}}", HOLDER, Reply(200, "The guess.", GuessReply))
async def show_solitaire_guess(request: web.Request) -> web.Response:
    """Read a guess."""
    for reply in (await _game(request))["guesses"]:
        if reply["id"] == request.match_info["guess"]:
            return json_reply(reply, headers=dialect.HEADERS)
    raise Refusal(404, "unknown_guess", "This game has no guess with this id.")


aliases = [
    *(replace(route, path=f"{route.path}/", operation=None) for route in routes),
    Route("*", PREFIX + "{rest:(?s:/.*)?}", dialect.answer_the_rest, ANYBODY),
]
"""Each route again with a trailing slash, and all else under the prefix."""


async def _game(request: web.Request) -> wire.GameReply:
    return wire.game_reply(await read_game(request, request.match_info["game"]))
