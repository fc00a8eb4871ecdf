"""The operator's page, which says whose bots the server's own judges may run."""

from aiohttp import web

from oracle_server.base.errors import Fault, Refusal
from oracle_server.base.passes import is_valid_pass
from oracle_server.base.tokens import matches, token_hash
from oracle_server.contests.core.administration import allow_judging
from oracle_server.contests.core.contests import hosted_contests
from oracle_server.contests.frame import access
from oracle_server.contests.frame.paths import contest_in
from oracle_server.database.pool import Database
from oracle_server.web.declarations import ANYBODY, Access
from oracle_server.web.forms import Form, read_form
from oracle_server.web.keys import SETTINGS
from oracle_server.web.links import links_for
from oracle_server.web.pages import page
from oracle_server.web.rates import charge
from oracle_server.web.replies import see_other
from oracle_server.web.routes import Routes

routes = Routes()


async def _signed_in(request: web.Request) -> None:
    if not access.is_operators_browser(request):
        raise Refusal(
            401, "token_required", "This is for the operator. Sign in at /operator first."
        )


@routes.page("GET /operator", ANYBODY)
async def show(request: web.Request, database: Database) -> web.Response:
    token, link = request.app[SETTINGS].admin_token, request.query.get("pass")
    if token and link and is_valid_pass(link, token, "link"):
        return _signing_in(request, token)
    contests = await hosted_contests(database) if access.is_operators_browser(request) else None
    return page(request, "operator.html", contests=contests, is_stale=link is not None)


@routes.page("POST /operator", ANYBODY, refused_on=show)
async def sign_in(request: web.Request, form: Form) -> web.Response:
    charge(request, "contests")  # or the token could be guessed
    token = request.app[SETTINGS].admin_token
    if not (token and matches(form.get("token", "").strip(), token_hash(token))):
        raise Refusal(403, "wrong_token", Fault("token", "That is not this server's admin token."))
    return _signing_in(request, token)


@routes.page("POST /operator/sign-out", ANYBODY)
async def sign_out(request: web.Request) -> web.Response:
    await read_form(request)
    response = see_other(request, "/operator")
    response.del_cookie(access.OPERATOR_COOKIE, path=links_for(request).path("/"))
    return response


@routes.page("POST /contest/{contest}/permission", Access(_signed_in))
async def allow(request: web.Request, form: Form, database: Database) -> web.Response:
    contest = await contest_in(request)
    async with database.transaction() as transaction:
        await allow_judging(transaction, contest.id, allowed="allowed" in form)
    return see_other(request, "/operator")


def _signing_in(request: web.Request, admin_token: str) -> web.Response:
    response = see_other(request, "/operator")
    access.sign_operator_in(request, response, admin_token)
    return response
