"""The list of contests and each contest's own address, as pages and in JSON."""

from aiohttp import web

from oracle_server.contests.core.contests import (
    contests_among,
    id_with_short_code,
    load_contest,
    page_of_contests,
)
from oracle_server.contests.core.field_types import PageNumber
from oracle_server.contests.frame.access import OWN_CONTESTS
from oracle_server.contests.frame.paths import CONTESTS, ContestInPath, reading_for
from oracle_server.contests.hosting.hand_in_form import form_context
from oracle_server.contests.leaderboard.live import live_part, render_standings, view_for
from oracle_server.contests.leaderboard.table import View
from oracle_server.contests.setup.replies import ContestReply, ContestsReply, contest_reply
from oracle_server.contests.standings.model import Standings, shared_by_viewers
from oracle_server.contests.starters import commands as starters
from oracle_server.database.pool import Database
from oracle_server.web.declarations import ANYBODY, Reply
from oracle_server.web.fields import RequestModel
from oracle_server.web.links import Links
from oracle_server.web.pages import PAGE_HEADERS, page, paging_for
from oracle_server.web.replies import Document, json_reply, see_other
from oracle_server.web.routes import Routes

_VARIES = {"Vary": "Accept"}

routes = Routes(CONTESTS)


class ContestsQuery(RequestModel):
    page: PageNumber = 1
    """The newest contests are on the first."""


@routes.api("GET /", ANYBODY, Reply(200, "A page of the listed contests.", ContestsReply))
async def list_contests(links: Links, query: ContestsQuery, database: Database) -> web.Response:
    """List the contests."""
    contests, older = await page_of_contests(database, query.page)
    listed = [contest_reply(contest, links) for contest in contests]
    reply = ContestsReply(contests=listed, next=older and links.uri(older))
    return json_reply(reply, headers=_VARIES)


@routes.api(
    "GET /contest/{contest}",
    ANYBODY,
    Reply(200, "The contest.", ContestReply),
    alias="GET /contest/{contest}/entry",
)
async def show_contest(links: Links, contest: ContestInPath) -> web.Response:
    """Read a contest."""
    return json_reply(contest_reply(contest, links), headers=_VARIES)


@routes.page("GET /", ANYBODY)
async def show_home(request: web.Request, query: ContestsQuery, database: Database) -> web.Response:
    contests, older = await page_of_contests(database, query.page)
    own = await contests_among(database, OWN_CONTESTS.read(request))
    return page(request, "home.html", contests=contests, older=older, own=own)


@routes.page("GET /c/{code}", ANYBODY)
async def follow_short_address(request: web.Request, database: Database) -> web.Response:
    contest_id = await id_with_short_code(database, request.match_info["code"])
    return see_other(request, (await load_contest(database, contest_id or "")).route)


@routes.page(
    "GET /contest/{contest}",
    ANYBODY,
    also=["GET /contest/{contest}/entry", "GET /contest/{contest}/leaderboard"],
)
async def show_page(request: web.Request, links: Links, database: Database) -> web.Response:
    standings = (await reading_for(request)).public
    view = view_for(request, standings, paging_for)
    if standings.contest.is_hosted:
        response = await _page_with_a_form(request, database, standings, links, view)
    else:
        response = _page(standings, links, view).reply_to(request)
    if view.has_lost_category and response.status == 200:
        response.set_status(404)
    return response


async def _page_with_a_form(
    request: web.Request, database: Database, standings: Standings, links: Links, view: View
) -> web.Response:
    """The form is the viewer's own, so only the leaderboard is shared."""
    return page(
        request,
        "contest.html",
        status=200,
        contest=standings.contest,
        live=live_part(standings, links._replace(origin=""), view),
        view=view,
        **await form_context(request, database, standings.contest),
    )


@shared_by_viewers
def _page(standings: Standings, links: Links, view: View) -> Document:
    live = live_part(standings, links._replace(origin=""), view)
    html = render_standings(
        "contest.html", standings, links, live=live, view=view, starters=starters
    )
    return Document(html.encode(), PAGE_HEADERS)
