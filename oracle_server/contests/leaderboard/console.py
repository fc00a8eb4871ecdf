"""The console's page with the true leaderboard and the frozen one."""

from itertools import chain, islice, repeat

from aiohttp import web

from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame.console import console_page
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.standings.luck_test import LuckTester, findings_on, scope_note
from oracle_server.contests.standings.model import Standing, Standings
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.web.pages import Paging, nearest_page
from oracle_server.web.routes import Routes

ROWS_PER_PAGE = 250

routes = Routes()


@routes.page("GET /contest/{contest}/console/leaderboards", CONSOLE)
async def show(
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
        findings=await findings_on(tester, true.contest, [row.entry for _, row in rows]),
        luck_note=scope_note(contest),
    )


def _rows_on(paging: Paging, standings: Standings) -> list[tuple[int | None, Standing]]:
    rows = chain(standings.ranked, zip(repeat(None), standings.training))
    return list(islice(rows, paging.start, paging.stop))
