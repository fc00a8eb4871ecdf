"""Signing in through the OpenID provider. On a first visit the player then chooses a name."""

from datetime import timedelta

from aiohttp import web

from oracle_server.base.errors import Refusal
from oracle_server.base.tokens import matches, new_token, token_hash
from oracle_server.database.pool import Database
from oracle_server.database.throttles import spend
from oracle_server.players.accounts.access import onward_route, player_page, start_session
from oracle_server.players.accounts.oidc import Flow, Provider, log_error, stale_sign_in
from oracle_server.players.accounts.players import Identity, create_player, find_by_identity
from oracle_server.players.accounts.sign_in_routes import registration_throttles, show_sign_in
from oracle_server.players.accounts.wire import ChosenName
from oracle_server.web.cookies import set_secret_cookie
from oracle_server.web.declarations import ANYBODY
from oracle_server.web.forms import check_same_origin, read_input
from oracle_server.web.links import links_for
from oracle_server.web.replies import PRIVATE, see_other
from oracle_server.web.routes import Routes

PROVIDER = web.AppKey("provider", Provider)

_ROUTE = "/sign-in/oidc"
_COOKIE = "sign_in_flow"  # the flow's secret, a colon, and the route to go on to
_PATIENCE = timedelta(minutes=30)

_ADD_NEWCOMER = """
    INSERT INTO newcomers (token_hash, oidc_issuer, oidc_subject, expires_at)
    VALUES ($1, $2, $3, now() + $4::interval)
"""

_TAKE_NEWCOMER = """
    DELETE FROM newcomers WHERE token_hash = $1 AND expires_at > now()
    RETURNING oidc_issuer, oidc_subject
"""

routes = Routes()


@routes.page("GET /sign-in/oidc", ANYBODY, refused_on=show_sign_in)
async def go_to_provider(request: web.Request) -> web.Response:
    secret = new_token()
    url = await _provider(request).authorization_url(_flow(request, secret))
    response = web.Response(status=303, headers={"Location": str(url), **PRIVATE})
    _remember(request, response, secret, onward_route(request.query.get("next")))
    return response


@routes.page("GET /sign-in/oidc/callback", ANYBODY, refused_on=show_sign_in)
async def return_from_provider(request: web.Request, database: Database) -> web.Response:
    provider = _provider(request)
    secret, onward = _recall(request)
    flow = _flow(request, secret)
    if "error" in request.query:  # first, since some providers send an error without the state
        log_error(request.query["error"], request.query.get("error_description"))
    if not matches(request.query.get("state", ""), token_hash(flow.derive("state"))):
        raise stale_sign_in()
    if "code" not in request.query:
        raise Refusal(403, "sign_in_declined", "The provider did not sign you in.")
    identity = await provider.identify(flow, request.query["code"])
    if player := await find_by_identity(database, identity):
        return _forget(request, await start_session(request, player, onward))
    secret = new_token()
    await database.execute(_ADD_NEWCOMER, token_hash(secret), *identity, _PATIENCE)
    response = see_other(request, f"{_ROUTE}/name")
    _remember(request, response, secret, onward)
    return response


@routes.page("GET /sign-in/oidc/name", ANYBODY)
async def ask_for_name(request: web.Request) -> web.Response:
    _provider(request)
    return await player_page(request, "choose_name.html", None)


@routes.page("POST /sign-in/oidc/name", ANYBODY, refused_on=ask_for_name)
async def take_name(request: web.Request, database: Database) -> web.Response:
    check_same_origin(request)
    secret, onward = _recall(request)
    chosen = await read_input(request, ChosenName)
    await spend(database, registration_throttles(request))
    async with database.transaction() as transaction:
        row = await transaction.fetchrow(_TAKE_NEWCOMER, token_hash(secret))
        if row is None:
            raise stale_sign_in()
        identity = Identity(*row)
        player = await find_by_identity(transaction, identity)  # named in another browser since
        player = player or await create_player(transaction, chosen.name, identity=identity)
    return _forget(request, await start_session(request, player, onward))


def _provider(request: web.Request) -> Provider:
    if PROVIDER not in request.app:
        raise Refusal(404, "no_provider", "This server has no OpenID Connect provider.")
    return request.app[PROVIDER]


def _flow(request: web.Request, secret: str) -> Flow:
    return Flow(secret, links_for(request).uri(f"{_ROUTE}/callback"))


def _remember(request: web.Request, response: web.Response, secret: str, onward: str) -> None:
    value, seconds = f"{secret}:{onward}", _PATIENCE.seconds
    set_secret_cookie(request, response, _COOKIE, value, route=_ROUTE, seconds=seconds)


def _recall(request: web.Request) -> tuple[str, str]:
    secret, _, onward = request.cookies.get(_COOKIE, "").partition(":")
    if not secret:
        raise stale_sign_in()
    return secret, onward


def _forget(request: web.Request, response: web.Response) -> web.Response:
    response.del_cookie(_COOKIE, path=links_for(request).path(_ROUTE))
    return response
