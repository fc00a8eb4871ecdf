"""The list of contests, and a contest's page with its live leaderboard."""

from collections.abc import Callable

from aiohttp import web
from markupsafe import Markup

from contest.competition.league import LEAGUE_RULE
from oracle_server.contests.core import starters
from oracle_server.contests.core.access import ORGANISER_UNTIL_REVEALED, OWN_CONTESTS
from oracle_server.contests.core.contests import (
    ContestInPath,
    contests_among,
    id_with_short_code,
    load_contest,
    page_of_contests,
)
from oracle_server.contests.core.factories import read_dossiers
from oracle_server.contests.core.queries import ContestsQuery
from oracle_server.contests.pages.hand_in import form_context
from oracle_server.contests.pages.progress_chart import draw_progress
from oracle_server.contests.pages.race_chart import draw_race
from oracle_server.contests.pages.table import RANKED_PER_PAGE, View, tables_for
from oracle_server.contests.standings.model import Standings, shared_by_viewers
from oracle_server.contests.standings.progress import courses_of
from oracle_server.contests.standings.scoreboard import reading_for
from oracle_server.web.declarations import ANYBODY
from oracle_server.web.forms import see_other
from oracle_server.web.keys import DATABASE
from oracle_server.web.links import Links, links_within
from oracle_server.web.pages import PAGE_HEADERS, Paging, nearest_page, page, paging_for, render
from oracle_server.web.replies import Document
from oracle_server.web.routes import Routes
from oracle_server.web.streams import STREAMS, event

routes = Routes()


@routes.page("GET /", ANYBODY)
async def show_home(request: web.Request, query: ContestsQuery) -> web.Response:
    contests, older = await page_of_contests(request.app[DATABASE], query.page)
    own = await contests_among(request.app[DATABASE], OWN_CONTESTS.read(request))
    return page(request, "home.html", contests=contests, older=older, own=own)


@routes.page("GET /c/{code}", ANYBODY)
async def follow_short_address(request: web.Request) -> web.Response:
    database = request.app[DATABASE]
    contest_id = await id_with_short_code(database, request.match_info["code"])
    return see_other(request, (await load_contest(database, contest_id or "")).route)


@routes.page(
    "GET /contest/{contest}",
    ANYBODY,
    also=["GET /contest/{contest}/entry", "GET /contest/{contest}/leaderboard"],
)
async def show_contest(request: web.Request, links: Links) -> web.Response:
    standings = (await reading_for(request)).public
    view = _view(request, standings, paging_for)
    if standings.contest.is_hosted:
        response = await _page_with_a_form(request, standings, links, view)
    else:
        response = _page(standings, links, view).reply_to(request)
    if view.has_lost_category and response.status == 200:
        response.set_status(404)
    return response


@routes.stream("GET /contest/{contest}/leaderboard/events", ANYBODY)
async def stream_leaderboard(request: web.Request) -> web.StreamResponse:
    async def poll() -> bytes:
        standings = (await reading_for(request)).public
        return _event(standings, links_within(request.app), _view(request, standings, nearest_page))

    wanted = request.query.get("category") or None, request.query.get("page", "1")
    topic = "leaderboard", request.match_info["contest"], wanted
    return await request.app[STREAMS].serve(request, topic, poll, compress=True)


@routes.page("GET /contest/{contest}/factories", ORGANISER_UNTIL_REVEALED)
async def show_factories(request: web.Request, contest: ContestInPath) -> web.Response:
    dossiers = await read_dossiers(request.app[DATABASE], contest)
    return page(request, "factories.html", contest=contest, factories=dossiers)


def render_standings(
    template: str, standings: Standings, links: Links, **context: object
) -> Markup:
    return Markup(
        render(template, links, standings=standings, contest=standings.contest, **context)
    )


def _view(
    request: web.Request, standings: Standings, paging: Callable[[web.Request, int, int], Paging]
) -> View:
    category = request.query.get("category") or None
    teams = len(standings.ranked)
    if category is not None:
        within = sum(row.entry.category == category for _, row in standings.ranked)
        if not within:
            return View(None, nearest_page(request, teams, RANKED_PER_PAGE), has_lost_category=True)
        teams = within
    return View(category, paging(request, teams, RANKED_PER_PAGE))


async def _page_with_a_form(
    request: web.Request, standings: Standings, links: Links, view: View
) -> web.Response:
    """The form is the viewer's own, so only the leaderboard is shared."""
    return page(
        request,
        "contest.html",
        status=200,
        contest=standings.contest,
        live=_live_part(standings, links._replace(origin=""), view),
        view=view,
        **await form_context(request, standings.contest),
    )


@shared_by_viewers
def _page(standings: Standings, links: Links, view: View) -> Document:
    live = _live_part(standings, links._replace(origin=""), view)
    html = render_standings(
        "contest.html", standings, links, live=live, view=view, starters=starters
    )
    return Document(html.encode(), PAGE_HEADERS)


@shared_by_viewers
def _event(standings: Standings, links: Links, view: View) -> bytes:
    return event("standings", str(_live_part(standings, links, view)))


@shared_by_viewers
def _live_part(standings: Standings, links: Links, view: View) -> Markup:
    return render_standings(
        "contest_live.html",
        standings,
        links,
        view=view,
        tables=tables_for(standings, view),
        race=None if view.category else draw_race(standings.race, standings.games),
        progress=None if view.category else draw_progress(courses_of(standings)),
        league_rule=LEAGUE_RULE,
        advice=standings.contest.advice,
    )
