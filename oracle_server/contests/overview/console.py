"""The console's first page: the clock, the way in for teams, announcements and downloads."""

from collections import Counter
from datetime import UTC, datetime

from aiohttp import web

from oracle_server.contests.core import announcements, schedule
from oracle_server.contests.core.acts import Act, Acts
from oracle_server.contests.core.announcements import announcements_of
from oracle_server.contests.core.finals import teams_before_their_final
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame.access import cookie_token
from oracle_server.contests.frame.console import console_page, done, id_in_form, unknown_act
from oracle_server.contests.frame.paths import contest_in
from oracle_server.contests.frame.revealing import act_of_form, reveal_warning
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.hosting.order import line_of
from oracle_server.contests.setup.routes import NewAnnouncement
from oracle_server.contests.teams.statuses import Statuses
from oracle_server.web.forms import Form, parse_form
from oracle_server.web.routes import Routes

routes = Routes()


@routes.page("GET /contest/{contest}/console", CONSOLE)
async def show(request: web.Request, caller: Organiser, statuses: Statuses) -> web.Response:
    contest = caller.contest
    is_new = request.query.get("done") == "create" and caller.actor == "organiser"
    standings, in_order = await statuses.ranking(contest)
    database, teams = statuses.database, await statuses.of(standings, in_order)
    return console_page(
        request,
        "overview",
        contest,
        new_token=cookie_token(request) if is_new else None,
        teams=teams,
        counts=Counter(team["status"] for team in teams),
        announcements=await announcements_of(database, contest.id),
        warning=await reveal_warning(database, contest),
        finalists=await teams_before_their_final(database, contest),
        turnout=standings.turnout,
        keeps_its_length=schedule.keeps_its_length(contest),
        line=await line_of(database, contest.id) if contest.is_hosted else None,
        freeze_after_thaw=contest.freeze_after_thaw(datetime.now(UTC)),
    )


@routes.page("POST /contest/{contest}/console", CONSOLE, refused_on=show)
async def take_form(
    request: web.Request, caller: Organiser, form: Form, acts: Acts
) -> web.Response:
    async with act_of_form(request, acts, caller, form) as act:
        await _carry_out(act, form)
    is_held_back = form["act"] == "reveal" and (await contest_in(request)).awaits_judges
    return done(request, caller.contest, "reveal_later" if is_held_back else form["act"])


async def _carry_out(act: Act, form: Form) -> None:
    match form.get("act", ""):
        case "thaw" if not act.contest.frozen:
            pass  # from an old page, and not meant for a freeze that is still to come
        case step if step in schedule.STEPS:
            await schedule.STEPS[step](act)
        case "start":
            await schedule.start(act, keep_length="keep_length" in form)
        case "close":
            await schedule.close(act, keep_extensions="keep_extensions" in form)
        case "announce":
            await announcements.announce(act, parse_form(form, NewAnnouncement).text)
        case "retract":
            await announcements.retract(act, id_in_form(form, "announcement"))
        case _:
            raise unknown_act()
