"""A player's own account: API tokens and the password."""

from aiohttp import web

from bots.protocol.duels import TokenReply
from oracle_server.database.pool import Database
from oracle_server.players.accounts import credentials
from oracle_server.players.accounts.access import (
    PLAYER,
    PLAYER_IN_BROWSER,
    PLAYER_READING,
    holder_of,
    player_page,
    start_session,
)
from oracle_server.players.accounts.passwords import Passwords, check_own_password
from oracle_server.players.accounts.players import Player, read_password_hash
from oracle_server.players.accounts.sign_in_routes import ACCOUNTS, NEW_TOKEN, WHILE_HASHING
from oracle_server.players.accounts.wire import AccountReply, NewToken, PasswordChange
from oracle_server.web.declarations import Link, Reply
from oracle_server.web.forms import read_input
from oracle_server.web.keys import DATABASE
from oracle_server.web.links import Links
from oracle_server.web.replies import private_reply, reply_or_see, wants_page
from oracle_server.web.routes import Routes

routes = Routes(ACCOUNTS, read_body=read_input)


@routes.page("GET /account", PLAYER_READING)
async def show_page(request: web.Request, caller: Player) -> web.Response:
    return await _account_page(request, caller)


@routes.api(
    "GET /account",
    PLAYER_READING,
    Reply(
        200, "The account.", links=[Link("revokeToken", {"token": "$response.body#/tokens/0/id"})]
    ),
)
async def show_account(links: Links, caller: Player, database: Database) -> AccountReply:
    """Read your account."""
    tokens = await credentials.list_tokens(database, caller)
    return AccountReply(
        name=caller.name,
        profile=links.uri(caller.route),
        tokens=[{"id": id_, "label": label, "created_at": at} for id_, label, at in tokens],
    )


@routes.api(
    "POST /account/tokens",
    PLAYER_IN_BROWSER,
    NEW_TOKEN,
    is_body_optional=True,
    example={"label": "laptop"},
    refusals={409: "too_many_tokens"},
    refused_on=show_page,
)
async def create_token(
    request: web.Request, caller: Player, body: NewToken, database: Database
) -> web.Response:
    """Make a token from a browser.

    A token cannot make tokens, so a program uses `POST /sign-in` instead.
    """
    async with database.transaction() as transaction:
        token = await credentials.create_token(transaction, caller, body.label)
    if wants_page(request):
        return await _account_page(request, caller, new_token=token)
    return private_reply(TokenReply(name=caller.name, token=token), 201)


@routes.api(
    "DELETE /account/tokens/{token}",
    PLAYER,
    Reply(204, "It has stopped working."),
    alias="POST /account/tokens/{token}/revoke",
    refused_on=show_page,
)
async def revoke_token(request: web.Request, caller: Player, database: Database) -> web.Response:
    """Revoke a token."""
    await credentials.revoke_token(database, caller, request.match_info["token"])
    return reply_or_see(request, "/account")


@routes.api(
    "POST /account/password",
    PLAYER,
    Reply(204, "Every browser is signed out. Tokens go on working."),
    example={"password": "choose your own", "new_password": "and then another"},
    refusals={401: "wrong_password", **WHILE_HASHING},
    refused_on=show_page,
)
async def change_password(
    request: web.Request,
    caller: Player,
    body: PasswordChange,
    database: Database,
    passwords: Passwords,
) -> web.Response:
    """Change your password."""
    await check_own_password(request, caller, body.password)
    password_hash = await passwords.hash(body.new_password)
    # This browser keeps its session, and so its notices and its place, under a new secret.
    spared_id = holder_of(request).credential_id if wants_page(request) else None
    async with database.transaction() as transaction:
        await credentials.replace_password(transaction, caller, password_hash, spared_id)
    if not wants_page(request):
        return web.Response(status=204)
    response = await start_session(request, caller, "/account")
    response.headers["Location"] += "?changed=password"
    return response


async def _account_page(
    request: web.Request, me: Player, new_token: str | None = None
) -> web.Response:
    database = request.app[DATABASE]
    return await player_page(
        request,
        "account.html",
        me,
        tokens=await credentials.list_tokens(database, me),
        new_token=new_token,
        has_password=await read_password_hash(database, me) is not None,
        password_changed="changed" in request.query,
    )
