"""The route and the console's page that erase a contest's people."""

from aiohttp import web
from typing_extensions import TypedDict

from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.erasing import people
from oracle_server.contests.frame.access import ORGANISER
from oracle_server.contests.frame.console import console_page, done
from oracle_server.contests.frame.paths import ORGANISING
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.database.pool import Database
from oracle_server.web.declarations import Reply
from oracle_server.web.fields import RequestModel
from oracle_server.web.forms import Form
from oracle_server.web.routes import Routes

routes = Routes(ORGANISING)


class Erasing(RequestModel):
    sources: bool = False
    """Also delete every submission, with its source and its log."""
    team_names: bool = False
    """Give every team and version a made-up name, and not only those that hold a member's."""


class Erased(TypedDict):
    people: int


@routes.api(
    "POST /contest/{contest}/erase-people",
    ORGANISER,
    Reply(200, "They are gone, and so are their grades."),
    is_body_optional=True,
    example={"sources": True},
    refusals={409: "not_revealed"},
)
async def erase_people(caller: Organiser, body: Erasing, acts: Acts) -> Erased:
    """Erase every member, for good. The results and the audit record stay."""
    async with acts.begin(caller) as act:
        count = await people.erase_people(act, sources=body.sources, team_names=body.team_names)
    return Erased(people=count)


@routes.page("GET /contest/{contest}/console/erase", CONSOLE)
async def show(request: web.Request, caller: Organiser, database: Database) -> web.Response:
    traces = await people.traces_in(database, caller.contest)
    return console_page(request, "erase", caller.contest, traces=traces)


@routes.page("POST /contest/{contest}/console/erase", CONSOLE, refused_on=show)
async def take_form(
    request: web.Request, caller: Organiser, form: Form, acts: Acts
) -> web.Response:
    async with acts.begin(caller) as act:
        await people.erase_people(act, sources="sources" in form, team_names="team_names" in form)
    return done(request, caller.contest, "erase", "/erase")
