"""The lobby, and the preferences with which a player joins it."""

from functools import partial

from aiohttp import web

from oracle_server.base.errors import Refusal
from oracle_server.database.pool import Database
from oracle_server.players.accounts.access import (
    PLAYER,
    PLAYER_READING,
    VISITOR,
    holder_of,
    player_page,
)
from oracle_server.players.accounts.players import Player
from oracle_server.players.duels import lobby
from oracle_server.players.duels.banner import render_banner
from oracle_server.players.duels.duel_routes import NEW_DUEL, answer_with_duel
from oracle_server.players.duels.house import HOUSE_BOTS
from oracle_server.players.duels.live import lobby_context, poll_lobby
from oracle_server.players.duels.player_routes import named_opponent
from oracle_server.players.duels.preferences import (
    CLASSIC,
    Wish,
    read_preferences,
    store_preferences,
)
from oracle_server.players.duels.requests import ChosenWaiter, NewWish
from oracle_server.players.duels.wire import (
    LobbyReply,
    WaiterReply,
    WishReply,
    waiter_reply,
    wish_reply,
)
from oracle_server.settings import Settings
from oracle_server.web.assets import manifest_reply
from oracle_server.web.declarations import ANYBODY, Parameter, Reply, Topic
from oracle_server.web.forms import read_input
from oracle_server.web.keys import DATABASE
from oracle_server.web.links import Links
from oracle_server.web.pages import PAGE_HEADERS
from oracle_server.web.replies import PRIVATE, reply_or_see, wants_page
from oracle_server.web.routes import Routes
from oracle_server.web.streams import Streams

WAITERS_LISTED = 1_000


LOBBY = Topic(
    "Lobby",
    "Wait for anybody who wants the same terms, or challenge a player or a house bot by name.",
    {"challenge": Parameter("The end of the challenge's URI.", "unknown_challenge")},
)
EXAMPLE_TERMS = {"pool": "ABCDEF", "length": 4, "round_seconds": 300}

_PREFERENCES = Reply(200, "Your preferences.", WishReply)

routes = Routes(LOBBY, read_body=read_input)


@routes.api("GET /lobby", VISITOR, Reply(200, "The lobby."))
async def show_lobby(database: Database) -> LobbyReply:
    """See who is waiting."""
    waiting = await lobby.read_waiting(database, None, WAITERS_LISTED)
    return LobbyReply(waiting=list(map(waiter_reply, waiting)))


@routes.page("GET /lobby", VISITOR)
async def show_lobby_page(
    request: web.Request, caller: Player | None, database: Database, settings: Settings
) -> web.Response:
    return await player_page(
        request,
        "lobby.html",
        caller,
        wish=(caller and await read_preferences(database, caller)) or CLASSIC,
        saved="saved" in request.query,
        deleted="deleted" in request.query and not caller,
        house_bots=HOUSE_BOTS.values() if settings.house_bots else [],
        **await lobby_context(database, caller),
    )


@routes.stream("GET /lobby/events", VISITOR)
async def stream_lobby(
    request: web.Request, links: Links, caller: Player | None, database: Database, streams: Streams
) -> web.StreamResponse:
    poll = partial(poll_lobby, database, caller, links)
    return await streams.serve(request, ("lobby", caller, links), poll)


@routes.api(
    "POST /lobby",
    PLAYER,
    NEW_DUEL,
    Reply(202, "You are waiting. `GET /duels` shows when you are matched.", WaiterReply),
    is_body_optional=True,
    example=EXAMPLE_TERMS,
    refusals={409: "too_many_duels"},
    refused_on=show_lobby_page,
)
async def join_lobby(
    request: web.Request, caller: Player, body: NewWish, database: Database, settings: Settings
) -> web.Response:
    """Ask for a duel."""
    wish, max_open = await _completed(request, caller, body), settings.max_open_duels
    outcome = await lobby.join(database, holder_of(request), wish, max_open)
    if isinstance(outcome, str):
        return await answer_with_duel(request, outcome, caller, 201)
    return reply_or_see(request, "/lobby", waiter_reply(outcome), status=202)


@routes.api(
    "POST /lobby/play",
    PLAYER,
    NEW_DUEL,
    example={"opponent": "Bees", **EXAMPLE_TERMS},
    refusals={404: "unknown_player", 409: "not_waiting other_terms outside_range too_many_duels"},
    refused_on=show_lobby_page,
)
async def play_waiter(
    request: web.Request, caller: Player, body: ChosenWaiter, database: Database, settings: Settings
) -> web.Response:
    """Play a waiting player.

    The duel is rated. It is against that player on those terms, or there is none.
    """
    opponent = await named_opponent(request, caller, body.opponent)
    max_open = settings.max_open_duels
    duel_id = await lobby.play(database, caller, opponent, body.terms, max_open)
    return await answer_with_duel(request, duel_id, caller, 201)


@routes.page("GET /lobby/banner", PLAYER_READING)
async def send_banner(request: web.Request, caller: Player) -> web.Response:
    html = await render_banner(request, caller)
    return web.Response(body=html.encode(), headers=PAGE_HEADERS | PRIVATE)


@routes.page("GET /lobby/manifest.json", ANYBODY)
async def send_manifest(links: Links) -> web.Response:
    """An iPhone takes pushed notices only for a site on its home screen."""
    return manifest_reply(
        links,
        name="Mastermind Duels",
        short_name="Duels",
        description="Make a code, and break your opponent's.",
        start="/lobby",
        scope="/",
    )


@routes.api(
    "DELETE /lobby", PLAYER, Reply(204, "You are not in the lobby."), alias="POST /lobby/leave"
)
async def leave_lobby(request: web.Request, caller: Player, database: Database) -> web.Response:
    """Stop waiting."""
    await lobby.leave(database, caller)
    return reply_or_see(request, "/lobby")


@routes.api("GET /preferences", PLAYER_READING, _PREFERENCES, refusals={404: "no_preferences"})
async def show_preferences(
    request: web.Request, caller: Player, database: Database
) -> web.Response:
    """Read your usual terms."""
    wish = await read_preferences(database, caller)
    if wish is None:
        raise Refusal(404, "no_preferences", "You have saved no preferences.")
    return reply_or_see(request, "/lobby", wish_reply(wish))


@routes.api(
    "POST /preferences",
    PLAYER,
    _PREFERENCES,
    is_body_optional=True,
    example=EXAMPLE_TERMS,
    refused_on=show_lobby_page,
)
async def save_preferences(
    request: web.Request, caller: Player, body: NewWish, database: Database
) -> web.Response:
    """Save your usual terms."""
    wish = await _completed(request, caller, body)
    await store_preferences(database, caller, wish)
    return reply_or_see(request, "/lobby?saved", wish_reply(wish))


async def _completed(request: web.Request, me: Player, wanted: NewWish) -> Wish:
    # The form shows the preferences already, so a field that is empty there was emptied.
    saved = None if wants_page(request) else await read_preferences(request.app[DATABASE], me)
    return wanted.completed_from(saved)
