"""The standings as HTML: the live part of a contest's page, its stream, and the console's page."""

from collections.abc import Callable
from itertools import chain, islice, repeat

from aiohttp import web
from markupsafe import Markup

from contest.competition.league import LEAGUE_RULE
from contest.generators.spelling import in_words
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame.console import console_page
from oracle_server.contests.frame.paths import reading_for
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.leaderboard.progress_chart import draw_progress
from oracle_server.contests.leaderboard.race_chart import draw_race
from oracle_server.contests.leaderboard.table import RANKED_PER_PAGE, View, tables_for
from oracle_server.contests.standings.luck_test import LuckTester, findings_on_rows, scope_note
from oracle_server.contests.standings.model import Standing, Standings, shared_by_viewers
from oracle_server.contests.standings.progress import courses_of
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.web.declarations import ANYBODY
from oracle_server.web.links import Links, links_within
from oracle_server.web.pages import Paging, nearest_page, render
from oracle_server.web.routes import Routes
from oracle_server.web.streams import Streams, event

ROWS_PER_PAGE = 250

routes = Routes()


@routes.stream("GET /contest/{contest}/leaderboard/events", ANYBODY)
async def stream_leaderboard(request: web.Request, streams: Streams) -> web.StreamResponse:
    async def poll() -> bytes:
        standings = (await reading_for(request)).public
        return _event(
            standings, links_within(request.app), view_for(request, standings, nearest_page)
        )

    wanted = request.query.get("category") or None, request.query.get("page", "1")
    topic = "leaderboard", request.match_info["contest"], wanted
    return await streams.serve(request, topic, poll, compress=True)


def render_standings(
    template: str, standings: Standings, links: Links, **context: object
) -> Markup:
    return Markup(
        render(template, links, standings=standings, contest=standings.contest, **context)
    )


def view_for(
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


@shared_by_viewers
def live_part(standings: Standings, links: Links, view: View) -> Markup:
    return render_standings(
        "contest_live.html",
        standings,
        links,
        view=view,
        tables=tables_for(standings, view),
        race=None if view.category else draw_race(standings.race, standings.games),
        progress=None if view.category else draw_progress(courses_of(standings)),
        recipe_in_words=in_words,
        league_rule=LEAGUE_RULE,
        advice=standings.contest.advice,
    )


@shared_by_viewers
def _event(standings: Standings, links: Links, view: View) -> bytes:
    return event("standings", str(live_part(standings, links, view)))


@routes.page("GET /contest/{contest}/console/leaderboards", CONSOLE)
async def show_in_console(
    request: web.Request, caller: Organiser, scoreboards: Scoreboards, tester: LuckTester
) -> web.Response:
    contest = caller.contest
    public, true, _ = await scoreboards.current(contest.id)
    paging = nearest_page(request, len(true.ranked) + len(true.training), ROWS_PER_PAGE)
    rows = _rows_on(paging, true)
    return console_page(
        request,
        "leaderboards",
        contest,
        paging=paging,
        truth=rows,
        frozen=_rows_on(paging, public) if public.frozen and contest.freezes_at else None,
        findings=await findings_on_rows(tester, true, [row for _, row in rows]),
        luck_note=scope_note(contest),
    )


def _rows_on(paging: Paging, standings: Standings) -> list[tuple[int | None, Standing]]:
    rows = chain(standings.ranked, zip(repeat(None), standings.training))
    return list(islice(rows, paging.start, paging.stop))
