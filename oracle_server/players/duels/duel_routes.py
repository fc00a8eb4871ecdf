"""Looking at one's duels, and moving in them."""

from typing import Annotated

from aiohttp import web

from bots.protocol.duels import DuelReply, DuelsReply, GuessReply
from oracle_server.database.pool import Database
from oracle_server.games.engine import Engine
from oracle_server.players.accounts.access import PLAYER, PLAYER_READING, player_page
from oracle_server.players.accounts.players import Player
from oracle_server.players.duels.banner import note_shown
from oracle_server.players.duels.live import DuelWatch, duel_context
from oracle_server.players.duels.model import Duel, duel_route
from oracle_server.players.duels.moves import make_code, make_guess
from oracle_server.players.duels.reading import read_duel, read_latest_duels, read_open_duels
from oracle_server.players.duels.requests import DuelsQuery, NewCode, NewGuess
from oracle_server.players.duels.rulings import up_to_date
from oracle_server.players.duels.wire import duel_reply
from oracle_server.web.clients import client_network
from oracle_server.web.declarations import FromRequest, Link, Parameter, Reply, Topic
from oracle_server.web.forms import form_field, read_input
from oracle_server.web.keys import DATABASE
from oracle_server.web.links import Links, links_for
from oracle_server.web.replies import (
    PRIVATE,
    json_reply,
    private_reply,
    reply_or_see,
    see_other,
    wants_page,
)
from oracle_server.web.routes import Routes
from oracle_server.web.streams import Streams

DUELS_PER_PAGE = 50
GUESSES_PER_PAGE = 10_000


DUELS = Topic(
    "Duels",
    "In two rounds, each player sets a code and breaks the other's. `your_move` says what is due.",
    {"duel": Parameter("The `id` of one of your duels.", "unknown_duel")},
)

_MOVES = "showDuel setCode guessInDuel"
_OUT_OF_TURN = "not_your_turn duel_over"
_DUEL = Reply(
    200,
    "The duel, as you may see it.",
    DuelReply,
    links=[Link(_MOVES, {"duel": "$response.body#/id"})],
)
NEW_DUEL = _DUEL._replace(
    status=201, description="A duel has begun.", headers={"Location": "Its URI."}
)

DuelId = Annotated[str, FromRequest(lambda request: request.match_info["duel"])]

routes = Routes(DUELS, read_body=read_input)


@routes.api(
    "GET /duels",
    PLAYER_READING,
    Reply(
        200,
        "A page of them.",
        DuelsReply,
        links=[Link(_MOVES, {"duel": "$response.body#/duels/0/id"})],
    ),
)
async def list_duels(
    request: web.Request, links: Links, caller: Player, query: DuelsQuery, database: Database
) -> web.Response:
    """List your duels."""
    if query.state:
        duels = await read_open_duels(database, caller)
        ids = [duel.id for duel in duels]
        duels = duels[ids.index(query.before) + 1 :] if query.before in ids else duels
    else:
        duels = await read_latest_duels(database, caller, DUELS_PER_PAGE + 1, query.before)

    def older(shown: int) -> str | None:
        state = f"&state={query.state}" if query.state else ""
        return f"/duels?before={duels[shown - 1].id}{state}" if duels[shown:] else None

    if wants_page(request):
        shown = duels[:DUELS_PER_PAGE]
        await note_shown(request, caller, shown)
        return await player_page(
            request, "duels.html", caller, duels=shown, older=older(len(shown))
        )
    replies = await _replies_that_fit(request, duels[:DUELS_PER_PAGE], caller)
    await note_shown(request, caller, duels[: len(replies)])
    route = older(len(replies))
    return private_reply(DuelsReply(duels=replies, next=route and links.uri(route)))


@routes.api("GET /duels/{duel}", PLAYER_READING, _DUEL)
async def show_duel(request: web.Request, caller: Player, duel_id: DuelId) -> web.Response:
    """Read a duel."""
    return await answer_with_duel(request, duel_id, caller)


@routes.page("GET /duels/{duel}", PLAYER_READING)
async def show_page(
    request: web.Request, links: Links, caller: Player, duel_id: DuelId, database: Database
) -> web.Response:
    duel = await read_duel(database, duel_id, caller)
    await note_shown(request, caller, [duel])
    context = await duel_context(database, duel, caller, links)
    return await player_page(request, "duel.html", caller, **context)


@routes.stream("GET /duels/{duel}/events", PLAYER_READING)
async def stream_duel(
    request: web.Request,
    links: Links,
    caller: Player,
    duel_id: DuelId,
    database: Database,
    streams: Streams,
) -> web.StreamResponse:
    watch = DuelWatch(database, duel_id, caller, links)
    return await streams.serve(request, ("duel", duel_id, caller, links), watch.poll)


@routes.api(
    "POST /duels/{duel}/code",
    PLAYER,
    _DUEL,
    is_body_optional=True,
    example={"text": "CAFE"},
    refusals={409: _OUT_OF_TURN},
    refused_on=show_page,
)
async def set_code(
    request: web.Request, caller: Player, duel_id: DuelId, body: NewCode, database: Database
) -> web.Response:
    """Set your code."""
    text = body.text
    if wants_page(request):  # only the button for it draws a code, never an empty field
        text = None if form_field(request, "random") else text or ""
    await make_code(database, duel_id, caller, text, is_typed=wants_page(request))
    return await answer_with_duel(request, duel_id, caller)


@routes.api(
    "POST /duels/{duel}/guesses",
    PLAYER,
    Reply(201, "The guess is committed.", GuessReply),
    example={"text": "AABB"},
    refusals={
        409: f"{_OUT_OF_TURN} out_of_time attempt_taken attempt_skipped",
        429: "too_many_requests rate_limited",
        503: "game_busy",
    },
    refused_on=show_page,
)
async def guess_in_duel(
    request: web.Request,
    caller: Player,
    duel_id: DuelId,
    body: NewGuess,
    database: Database,
    engine: Engine,
) -> web.Response:
    """Make a guess."""
    reply = await make_guess(
        database,
        engine,
        duel_id,
        caller,
        body.text,
        body.attempt,
        is_typed=wants_page(request),
        address=client_network(request),
    )
    return reply_or_see(request, duel_route(duel_id), reply, status=201)


async def answer_with_duel(
    request: web.Request, duel_id: str, me: Player, status: int = 200
) -> web.Response:
    """The duel for a program, and the way to its page for a browser."""
    if wants_page(request):
        return see_other(request, duel_route(duel_id))
    database = request.app[DATABASE]
    sheet = await up_to_date(database, await read_duel(database, duel_id, me))
    await note_shown(request, me, [sheet.duel])
    reply = duel_reply(sheet, me, links_for(request))
    location = {"Location": reply["self"]} if status == 201 else {}
    return json_reply(reply, status=status, headers=PRIVATE | location)


async def _replies_that_fit(request: web.Request, duels: list[Duel], me: Player) -> list[DuelReply]:
    replies, guesses = [], 0
    for duel in duels:
        sheet = await up_to_date(request.app[DATABASE], duel)
        replies.append(duel_reply(sheet, me, links_for(request)))
        guesses += sum(len(game.turns) for game in sheet.games if game)
        if guesses >= GUESSES_PER_PAGE:
            break
    return replies
