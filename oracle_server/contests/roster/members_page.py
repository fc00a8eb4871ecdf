"""The page of the people on the roster, from which they are e-mailed their tokens."""

from aiohttp import web

from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame.console import console_page, done, id_in_form
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.roster.mailing import (
    mail_tokens,
    obstacle_to_mail,
    recipients_in,
    wording,
)
from oracle_server.database.pool import Database
from oracle_server.settings import Settings
from oracle_server.web.forms import Form
from oracle_server.web.links import Links
from oracle_server.web.pages import nearest_page
from oracle_server.web.routes import Routes

MEMBERS_PER_PAGE = 250

routes = Routes()


@routes.page("GET /contest/{contest}/console/members", CONSOLE)
async def show(
    request: web.Request, links: Links, caller: Organiser, database: Database, settings: Settings
) -> web.Response:
    contest = caller.contest
    everybody = await recipients_in(database, contest)
    paging = nearest_page(request, len(everybody), MEMBERS_PER_PAGE)
    return console_page(
        request,
        "members",
        contest,
        paging=paging,
        people=everybody[paging.start : paging.stop],
        due=sum(each.is_due for each in everybody),
        unreachable=sum(not each.address for each in everybody),
        obstacle=obstacle_to_mail(contest, caller.actor, settings),
        sample=everybody and wording(contest, everybody[0].team, "TOKEN", links),
    )


@routes.page("POST /contest/{contest}/console/members", CONSOLE, refused_on=show)
async def send(
    request: web.Request,
    links: Links,
    caller: Organiser,
    form: Form,
    settings: Settings,
    acts: Acts,
) -> web.Response:
    chosen = [id_in_form(form, "member")] if "member" in form else None
    async with acts.begin(caller) as act:
        count = await mail_tokens(act, chosen, links, settings)
    return done(request, caller.contest, "mail" if count else "mail_nobody", "/members")
