"""Registering, signing in and signing out. A program gets a token, and a browser a session."""

from datetime import timedelta

from aiohttp import web
from yarl import URL

from bots.protocol.duels import TokenReply
from oracle_server.database.pool import Database
from oracle_server.database.throttles import Throttle
from oracle_server.players.accounts.access import (
    HOME,
    PLAYER,
    SESSION_COOKIE,
    onward_route,
    player_page,
    start_session,
)
from oracle_server.players.accounts.credentials import create_token, revoke_secret
from oracle_server.players.accounts.passwords import Passwords, check_password, counted
from oracle_server.players.accounts.players import Player, create_player
from oracle_server.players.accounts.wire import Registration, SignIn
from oracle_server.web.clients import bearer_token, client_network
from oracle_server.web.declarations import ANYBODY, Link, Parameter, Reply, Topic
from oracle_server.web.forms import read_input
from oracle_server.web.keys import DATABASE, SETTINGS
from oracle_server.web.links import Links, links_for
from oracle_server.web.replies import private_reply, reply_or_see, wants_page
from oracle_server.web.routes import Routes

ACCOUNTS = Topic(
    "Accounts",
    "Only duels need an account. A bot signs in once and keeps its token.",
    {"token": Parameter("The `id` under which the account lists it.", "unknown_token")},
)
NEW_TOKEN = Reply(201, "A new token. It is shown only this once.", TokenReply)
WHILE_HASHING = {429: "rate_limited", 503: "sign_in_busy"}

_EXAMPLE = {"name": "Ants", "password": "choose your own"}

routes = Routes(ACCOUNTS, read_body=read_input)


@routes.page("GET /sign-in", ANYBODY)
async def show_sign_in(request: web.Request) -> web.Response:
    return await _entrance_page(request, registering=False)


@routes.page("GET /register", ANYBODY)
async def show_registration(request: web.Request) -> web.Response:
    return await _entrance_page(request, registering=True)


@routes.api(
    "POST /players",
    ANYBODY,
    NEW_TOKEN._replace(
        headers={"Location": "The player's profile."},
        links=[Link("showProfile", {"name": "$response.body#/name"})],
    ),
    example=_EXAMPLE,
    refusals={409: "name_taken", **WHILE_HASHING},
    refused_on=show_registration,
)
async def register(
    request: web.Request, links: Links, body: Registration, database: Database, passwords: Passwords
) -> web.Response:
    """Register."""
    async with counted(database, registration_throttles(request)):
        password_hash = await passwords.hash(body.password)
    async with database.transaction() as transaction:
        player = await create_player(transaction, body.name, password_hash=password_hash)
    response = await _let_in(request, player, body.label)
    response.headers.setdefault("Location", links.uri(player.route))
    return response


@routes.api(
    "POST /sign-in",
    ANYBODY,
    NEW_TOKEN,
    example={**_EXAMPLE, "label": "laptop"},
    refusals={401: "wrong_password", 409: "too_many_tokens", **WHILE_HASHING},
    refused_on=show_sign_in,
)
async def sign_in(request: web.Request, body: SignIn) -> web.Response:
    """Sign in."""
    player = await check_password(request, body.name, body.password)
    return await _let_in(request, player, body.label)


@routes.api(
    "POST /sign-out",
    PLAYER,
    Reply(204, "The token or session that the request came with is revoked."),
)
async def sign_out(request: web.Request, database: Database) -> web.Response:
    """Sign out."""
    response = reply_or_see(request, HOME)
    if not (secret := bearer_token(request)):
        secret = request.cookies[SESSION_COOKIE]
        response.del_cookie(SESSION_COOKIE, path=links_for(request).path("/"))
    await revoke_secret(database, secret)
    return response


def registration_throttles(request: web.Request) -> list[Throttle]:
    settings = request.app[SETTINGS]
    what, limit = "new players an hour from one address", settings.registrations_per_hour
    throttle = Throttle(what, client_network(request), limit, timedelta(hours=1))
    return [throttle] if settings.rate_limits else []


async def _let_in(request: web.Request, player: Player, label: str | None) -> web.Response:
    if wants_page(request):
        return await start_session(request, player, request.query.get("next"))
    async with request.app[DATABASE].transaction() as transaction:
        token = await create_token(transaction, player, label)
    return private_reply(TokenReply(name=player.name, token=token), 201)


async def _entrance_page(request: web.Request, *, registering: bool) -> web.Response:
    settings = request.app[SETTINGS]
    return await player_page(
        request,
        "sign_in.html",
        None,
        registering=registering,
        onward=onward_route(request.query.get("next")),
        provider=settings.oidc_issuer and (settings.oidc_label or URL(settings.oidc_issuer).host),
    )
