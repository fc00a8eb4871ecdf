"""A hosted contest's judges and queue, and the source of each bot."""

from aiohttp import web

from bots.protocol.languages import LANGUAGES
from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame.console import console_page, done, id_in_form, unknown_act
from oracle_server.contests.frame.paths import SubmissionId
from oracle_server.contests.frame.revealing import act_of_form, reveal_warning
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.hosting.listing import list_submissions
from oracle_server.contests.hosting.order import line_of
from oracle_server.contests.hosting.queue import drop, drop_all
from oracle_server.contests.hosting.rejudging import NewLimits, rejudge, rejudge_all
from oracle_server.contests.hosting.source_view import linked_log, paths_of, shown_files
from oracle_server.contests.hosting.submissions import report_on, source_of, submission_with_id
from oracle_server.database.pool import Database
from oracle_server.web.forms import Form, parse_form
from oracle_server.web.pages import nearest_page
from oracle_server.web.routes import Routes

BOTS_PER_PAGE = 100

routes = Routes()


@routes.page("GET /contest/{contest}/console/bots", CONSOLE)
async def show(request: web.Request, caller: Organiser, database: Database) -> web.Response:
    contest = caller.contest
    line = await line_of(database, contest.id)
    bots, judges = await list_submissions(database, contest.id, line), line.judges
    paging = nearest_page(request, len(bots), BOTS_PER_PAGE)
    pending = [each for each in bots if each["outcome"] is None]
    return console_page(
        request,
        "bots",
        contest,
        bots=bots[paging.start : paging.stop],
        paging=paging,
        pending=len(pending),
        wait_seconds=line.seconds_for(len(pending)),
        set_aside=[each for each in pending if each["set_aside"]],
        judges=judges,
        unserved=line.unserved,
        copiers=len({each["team"] for each in bots if each["identical_to"]}),
        languages=LANGUAGES,
        warning=await reveal_warning(database, contest),
    )


@routes.page("POST /contest/{contest}/console/bots", CONSOLE, refused_on=show)
async def take_form(
    request: web.Request, caller: Organiser, form: Form, acts: Acts
) -> web.Response:
    async with act_of_form(request, acts, caller, form) as act:
        match form.get("act"):
            case "drop_queue":
                await drop_all(act)
            case "drop":
                await drop(act, id_in_form(form, "submission"))
            case "rejudge":
                await rejudge(act, id_in_form(form, "submission"))
            case "rejudge_all":
                await rejudge_all(act, parse_form(form, NewLimits))
            case _:
                raise unknown_act()
    return done(request, caller.contest, form["act"], "/bots")


@routes.page("GET /contest/{contest}/console/bots/{submission}", CONSOLE)
async def show_source(
    request: web.Request, caller: Organiser, number: SubmissionId, database: Database
) -> web.Response:
    bot = await submission_with_id(database, caller.contest.id, number)
    source = await source_of(database, bot)
    log, usage = await report_on(database, bot)
    return console_page(
        request,
        "source",
        caller.contest,
        bot=bot,
        log=linked_log(log, paths_of(source)),
        usage=usage,
        files=await shown_files(source, bot.team_id),
    )
