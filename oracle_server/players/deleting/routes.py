"""Asks the player to confirm, and then deletes their account."""

from aiohttp import web

from contest.competition.names import name_key
from oracle_server.base.errors import Refusal, invalid
from oracle_server.database.pool import Database
from oracle_server.players.accounts.access import (
    HOME,
    PLAYER,
    PLAYER_READING,
    SESSION_COOKIE,
    holder_of,
    player_page,
)
from oracle_server.players.accounts.passwords import check_own_password
from oracle_server.players.accounts.players import DELETED_NAME, Player, read_password_hash
from oracle_server.players.accounts.sign_in_routes import ACCOUNTS, WHILE_HASHING
from oracle_server.players.accounts.wire import Name, Password
from oracle_server.players.deleting.deletion import delete_player
from oracle_server.players.duels.reading import read_open_duels
from oracle_server.web.declarations import Reply
from oracle_server.web.fields import RequestModel
from oracle_server.web.forms import read_input
from oracle_server.web.links import Links
from oracle_server.web.replies import reply_or_see
from oracle_server.web.routes import Routes

routes = Routes(ACCOUNTS, read_body=read_input)


class Deletion(RequestModel):
    name: Name
    """Your own, as a confirmation."""
    password: Password = ""
    """Unless you sign in only through a provider."""


@routes.page("GET /account/delete", PLAYER_READING)
async def show_page(request: web.Request, caller: Player, database: Database) -> web.Response:
    return await player_page(
        request,
        "delete_account.html",
        caller,
        deleted_name=DELETED_NAME,
        open_duels=len(await read_open_duels(database, caller)),
        has_password=await read_password_hash(database, caller) is not None,
    )


@routes.api(
    "POST /account/delete",
    PLAYER,
    Reply(204, "The account is gone for good."),
    example={"name": "Ants", "password": "the one you chose"},
    refusals={401: "wrong_password", 403: "session_required", **WHILE_HASHING},
    refused_on=show_page,
)
async def delete_account(
    request: web.Request, links: Links, caller: Player, body: Deletion, database: Database
) -> web.Response:
    """Delete your account.

    Opponents keep their duels and ratings. In an open duel, your moves run out of time at once.
    """
    if name_key(body.name) != name_key(caller.name):
        raise invalid("name", "{field} should be your own, {name}.", name=caller.name)
    if await read_password_hash(database, caller):
        await check_own_password(request, caller, body.password)
    elif not holder_of(request).is_session:  # or a leaked token would be enough
        message = "An account without a password can be deleted only from a signed-in browser."
        raise Refusal(403, "session_required", message)
    await delete_player(database, caller)
    response = reply_or_see(request, f"{HOME}?deleted")
    if holder_of(request).is_session:
        response.del_cookie(SESSION_COOKIE, path=links.path("/"))
    return response
