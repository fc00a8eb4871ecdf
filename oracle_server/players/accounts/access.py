"""Which player a request comes from: a bot by its token, or a browser by its cookie."""

import re
from collections.abc import Awaitable, Callable
from datetime import timedelta
from urllib.parse import quote

from aiohttp import web

from oracle_server.base.errors import Refusal
from oracle_server.players.accounts.credentials import (
    Holder,
    create_session,
    find_holder,
    replace_session,
)
from oracle_server.players.accounts.players import Player
from oracle_server.web.clients import bearer_token
from oracle_server.web.cookies import set_secret_cookie
from oracle_server.web.declarations import Access, Credential
from oracle_server.web.forms import check_same_origin
from oracle_server.web.keys import DATABASE, SETTINGS
from oracle_server.web.links import links_for
from oracle_server.web.pages import page
from oracle_server.web.replies import see_other, wants_page

SESSION_COOKIE = "player_session"
HOME = "/lobby"

BANNER: web.AppKey[Callable[[web.Request, Player], Awaitable[str]]] = web.AppKey("banner")
"""Renders what stands above each of a player's pages. The duels provide it."""

_HOLDER = web.RequestKey("holder", Holder)
_SAFE_METHODS = ("GET", "HEAD")
_is_own_route = re.compile(r"(/[\w%.~-]+){1,4}", re.ASCII).fullmatch


async def visitor(request: web.Request) -> Player | None:
    """The player, if any. A token that is given has to be good."""
    if (holder := await _find_holder(request)) is None:
        return None
    request[_HOLDER] = holder
    return holder.player


def holder_of(request: web.Request) -> Holder:
    """The player whom the route has let in, with the session or token that they came by."""
    return request[_HOLDER]


async def _find_holder(request: web.Request) -> Holder | None:
    database = request.app[DATABASE]
    if token := bearer_token(request):
        if holder := await find_holder(database, token, "token"):
            return holder
        raise Refusal(401, "invalid_token", "This token is unknown, or has been revoked.")
    if secret := request.cookies.get(SESSION_COOKIE):
        if request.method not in _SAFE_METHODS:
            check_same_origin(request)
        return await find_holder(database, secret, "session")
    return None


async def _signed_in(request: web.Request) -> Player:
    """The player. Without one, a browser is sent to sign in, and anything else gets a 401."""
    links = links_for(request)  # it may refuse, and no handler has changed anything yet
    if player := await visitor(request):
        return player
    if wants_page(request):
        route = request.rel_url.raw_path.removeprefix(links.root)
        back = f"?next={quote(route)}" if request.method in _SAFE_METHODS else ""
        raise web.HTTPSeeOther(links.path("/sign-in" + back))
    raise Refusal(
        401, "sign_in_required", "Send a player's token in the header Authorization: Bearer TOKEN."
    )


async def _signed_in_with_a_session(request: web.Request) -> Player:
    player = await _signed_in(request)
    if bearer_token(request):  # or revoking a leaked token would not be the end of it
        message = "A token cannot make tokens. Use POST /sign-in, or the account page."
        raise Refusal(403, "session_required", message)
    return player


_BY_TOKEN = Credential(
    "playerToken", "From `POST /players` or `POST /sign-in`.", variable="PLAYER_TOKEN"
)
_BY_COOKIE = Credential(
    "playerCookie",
    "A browser's session. It changes things only from this server's pages.",
    SESSION_COOKIE,
    variable="SESSION",
)
_NOT_A_PLAYER = {401: "sign_in_required invalid_token"}

VISITOR = Access(visitor, refusals={401: "invalid_token"})
PLAYER_READING = Access(_signed_in, [_BY_TOKEN, _BY_COOKIE], _NOT_A_PLAYER)
PLAYER = Access(_signed_in, [_BY_TOKEN, _BY_COOKIE], {**_NOT_A_PLAYER, 403: "cross_site_request"})
PLAYER_IN_BROWSER = Access(
    _signed_in_with_a_session,
    [_BY_COOKIE],
    {**_NOT_A_PLAYER, 403: "session_required cross_site_request"},
    headers={"Sec-Fetch-Site": "same-origin"},
)


async def start_session(request: web.Request, player: Player, route: str | None) -> web.Response:
    """Sign the browser in and send it on to `route`, provided that this is one of ours."""
    response = see_other(request, onward_route(route))
    life = timedelta(days=request.app[SETTINGS].session_days)
    if old := request.cookies.get(SESSION_COOKIE):
        secret = await replace_session(request.app[DATABASE], old, player, life)
    else:
        secret = await create_session(request.app[DATABASE], player, life)
    seconds = int(life.total_seconds())
    set_secret_cookie(request, response, SESSION_COOKIE, secret, route="/", seconds=seconds)
    return response


def onward_route(route: str | None) -> str:
    return route if route and len(route) <= 500 and _is_own_route(route) else HOME


async def player_page(
    request: web.Request, template: str, me: Player | None, /, **context: object
) -> web.Response:
    """For templates that extend player_base.html."""
    banner = await request.app[BANNER](request, me) if me else ""
    return page(request, template, status=200, me=me, banner=banner, **context)
