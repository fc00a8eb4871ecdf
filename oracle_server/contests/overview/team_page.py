"""A team's own page, which its token opens: its standing, its deadline, and all that it entered."""

from datetime import UTC, datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

from aiohttp import web
from cachetools import TTLCache
from markupsafe import Markup

from contest.competition.entry_terms import GRADED
from contest.competition.results import EntryResult
from oracle_server.base.errors import Refusal
from oracle_server.contests.core.contests import late_end_for
from oracle_server.contests.core.entries import shut_among
from oracle_server.contests.core.model import Contest, Entry, Team
from oracle_server.contests.core.teams import final_window_of
from oracle_server.contests.entering import team_cookie
from oracle_server.contests.frame.paths import ContestInPath, contest_in, reading_for
from oracle_server.contests.hosting.hand_in_form import form_context
from oracle_server.contests.hosting.handing_in import next_hand_in_at
from oracle_server.contests.hosting.submissions import (
    Submission,
    last_among,
    newest_that_counts,
    shown_to_their_team,
    submissions_of_team,
)
from oracle_server.contests.overview.console_stream import REFRESH_SECONDS
from oracle_server.contests.standings.model import TeamRecord
from oracle_server.database.pool import Database
from oracle_server.web.declarations import ANYBODY, Access
from oracle_server.web.forms import Form
from oracle_server.web.keys import DATABASE
from oracle_server.web.links import Links, links_within
from oracle_server.web.pages import nearest_page, page, render
from oracle_server.web.routes import Routes
from oracle_server.web.streams import Streams, event

RUNS_PER_PAGE = 20

routes = Routes()


class Run(NamedTuple):
    """A submission, or an entry that the team plays itself."""

    route: str
    version: str
    made_at: datetime
    bot: Submission | None
    entry: Entry | None
    result: EntryResult | None


async def _team(request: web.Request) -> Team:
    contest = (await reading_for(request)).public.contest  # which all open pages share
    if team := await team_cookie.remembered_team(request, contest):
        return team
    raise Refusal(401, "token_required", "Open the team's page with its token first.")


async def _team_or_sign_in_page(request: web.Request) -> Team | web.Response:
    team = await team_cookie.remembered_team(request, await contest_in(request))
    return team or await _sign_in_page(request)


async def _sign_in_page(request: web.Request) -> web.Response:
    is_outdated = request.method != "POST" and bool(team_cookie.remembered_token(request))
    contest = await contest_in(request)
    response = page(
        request, "team_sign_in.html", status=401, contest=contest, is_outdated=is_outdated
    )
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


@routes.page("GET /contest/{contest}/team", Access(_team_or_sign_in_page))
async def show(
    request: web.Request, links: Links, caller: Team, contest: ContestInPath, database: Database
) -> web.Response:
    context: dict[str, object] = {"team": caller, "token": team_cookie.remembered_token(request)}
    if contest.is_hosted:
        context |= await form_context(request, database, contest)
    return page(
        request,
        "team_page.html",
        status=200,
        contest=contest,
        live=await _live_part(request, links, caller),
        page_number=request.query.get("page", "1"),
        **context,
    )


@routes.stream("GET /contest/{contest}/team/events", Access(_team))
async def stream(request: web.Request, caller: Team, streams: Streams) -> web.StreamResponse:
    recent: TTLCache[int, bytes] = TTLCache(1, REFRESH_SECONDS)

    async def poll() -> bytes:
        if (latest := recent.get(caller.id)) is None:
            team = await _team(request)  # a member's own token follows them into another team
            live = await _live_part(request, links_within(request.app), team)
            latest = recent[caller.id] = event("update", str(live))
        return latest

    topic = ("team", caller.id, team_cookie.remembered_token(request), request.query.get("page"))
    return await streams.serve(request, topic, poll)


@routes.page("POST /contest/{contest}/team", ANYBODY, refused_on=_sign_in_page)
async def take_form(request: web.Request, form: Form, contest: ContestInPath) -> web.Response:
    if "forget" in form:
        return team_cookie.forget_team(request, contest)
    return await team_cookie.open_team_page(request, contest, form.get("team_token", "").strip())


async def _live_part(request: web.Request, links: Links, team: Team) -> Markup:
    """A team always sees its own results, but its rank only as the public does."""
    database, (public, true, _) = request.app[DATABASE], await reading_for(request)
    contest, record = public.contest, true.team(team.id)
    bots = (
        await submissions_of_team(database, team.id, with_tries=True) if contest.is_hosted else []
    )
    runs = _runs(record, shown_to_their_team(contest, bots))
    paging = nearest_page(request, len(runs), RUNS_PER_PAGE)
    runs, now = runs[paging.start : paging.stop], datetime.now(UTC)
    ends_at = contest.ends_at and max(contest.ends_at, team.ends_at or contest.ends_at)
    html = render(
        "team_live.html",
        links,
        contest=contest,
        standings=public,
        team=team,
        counting=public.team(team.id).counting,
        now=now,
        ends_at=ends_at,
        late_ends_at=contest.late_days and await late_end_for(database, contest, team),
        own_final=await final_window_of(database, contest, team.id),
        has_played_final=bool(record.counting and record.counting.result.played_final),
        next_at=(
            next_hand_in_at(contest, bots, now)
            if contest.is_hosted
            else _next_entry_at(contest, record)
        ),
        last=last_among(bots),
        newest=newest_that_counts(bots),
        finalists={each.sha256 for each in bots if each.in_final},
        runs=runs,
        shut=await shut_among(
            database, [run.entry.id for run in runs if run.entry and not run.bot]
        ),
        paging=paging,
    )
    return Markup(html)


def _runs(record: TeamRecord, bots: list[Submission]) -> list[Run]:
    """Newest first. The address of an entry that a judge plays is the judge's, and stays secret."""
    entries = {entry.id: entry for entry in record.entries}
    results = {row.entry.id: row.result for row in record.standings}
    runs = [
        Run(it.route, it.software_version, it.created_at, None, it, results.get(it.id))
        for it in record.entries
        if not it.source_sha256
    ]
    for bot in bots:
        entry, result = entries.get(bot.entry_id or 0), results.get(bot.entry_id or 0)
        runs.append(Run(bot.route, bot.software_version, bot.handed_in_at, bot, entry, result))
    return sorted(runs, key=attrgetter("made_at"), reverse=True)


def _next_entry_at(contest: Contest, record: TeamRecord) -> datetime | None:
    made = [each.created_at for each in record.entries if each.kind in GRADED and not each.voided]
    if not (made and contest.ranked_entry == "latest"):
        return None
    return max(made) + timedelta(seconds=contest.entry_interval_seconds)
