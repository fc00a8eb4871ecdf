"""The way in to a contest's console, and out of it."""

from contextlib import suppress

from aiohttp import web

from oracle_server.base.errors import Fault, Refusal
from oracle_server.contests.core.contests import contests_with_token, note_sign_out
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame import access
from oracle_server.contests.frame.console import console_route
from oracle_server.contests.frame.paths import contest_in
from oracle_server.database.pool import Database
from oracle_server.web.declarations import ANYBODY, Access
from oracle_server.web.forms import Form, read_form
from oracle_server.web.pages import page
from oracle_server.web.rates import charge
from oracle_server.web.rejected import Faults
from oracle_server.web.replies import see_other, wants_page
from oracle_server.web.routes import Routes

_WRONG = Fault("token", "That is not this contest's token, or it has been replaced or revoked.")

routes = Routes()


async def _organiser_or_sign_in_page(request: web.Request) -> Organiser | web.Response:
    try:
        return await access.organiser_of(request)
    except Refusal as refusal:
        if refusal.status not in (401, 403) or not wants_page(request):
            raise
        return await _sign_in_page(request, refusal)


CONSOLE = Access(_organiser_or_sign_in_page)
"""The organiser. A browser without the right token is asked for it."""


@routes.page("POST /contest/{contest}/console/sign-in", ANYBODY)
async def sign_in(request: web.Request, form: Form) -> web.Response:
    token = form.get("token", "").strip()
    try:
        contest = (await access.organiser_by_token(request, token)).contest
    except Refusal as refusal:
        return await _sign_in_page(request, refusal)
    response = see_other(request, console_route(contest))
    access.sign_in(request, response, contest, token)
    return response


@routes.page("POST /contest/{contest}/console/sign-out", ANYBODY)
async def sign_out(request: web.Request, database: Database) -> web.Response:
    await read_form(request)
    contest = await contest_in(request)
    with suppress(Refusal):  # a stranger has no streams to end
        await note_sign_out(database, (await access.organiser_of(request)).contest)
    response = see_other(request, contest.route)
    access.sign_out(request, response, contest)
    return response


@routes.page("GET /organiser", ANYBODY)
async def ask_for_token(request: web.Request) -> web.Response:
    return page(request, "organiser_find.html", contests=[])


@routes.page("POST /organiser", ANYBODY, refused_on=ask_for_token)
async def find_contests(request: web.Request, form: Form, database: Database) -> web.Response:
    charge(request, "entries")  # or tokens could be guessed
    token = form.get("token", "").strip()
    contests = await contests_with_token(database, token)
    if not contests:
        fault = Fault("token", "No contest on this server has that token.")
        raise Refusal(403, "wrong_token", fault)
    if contests[1:]:
        return page(request, "organiser_find.html", contests=contests, token=token)
    response = see_other(request, console_route(contests[0]))
    access.sign_in(request, response, contests[0], token)
    return response


async def _sign_in_page(request: web.Request, refusal: Refusal) -> web.Response:
    contest = await contest_in(request)
    response = page(
        request,
        "organiser_sign_in.html",
        status=refusal.status,
        contest=contest,
        faults=Faults([_WRONG] * (refusal.status == 403)),
        was_sent=request.method == "POST" and not request.path.endswith("/sign-in"),
    )
    response.headers["WWW-Authenticate"] = "Bearer"
    return response
