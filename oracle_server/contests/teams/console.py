"""The console's page of all teams, and that of one."""

from functools import partial

from aiohttp import web

from oracle_server.base.errors import Fault, Refusal
from oracle_server.contests.core.acts import Act, Acts
from oracle_server.contests.core.entries import entries_of_teams, regrant, void_entry
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.core.removing import WAIT_SECONDS, delete_removed_teams, remove_team
from oracle_server.contests.core.teams import faults_in_extension, name_faults, read_teams
from oracle_server.contests.frame.console import console_page, done, id_in_form, unknown_act
from oracle_server.contests.frame.edits import edits_in, faults_in_the_past
from oracle_server.contests.frame.paths import TeamId
from oracle_server.contests.frame.revealing import act_of_form
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.roster.console import take_roster, tokens_page
from oracle_server.contests.roster.tokens import Ticket, reissue_token
from oracle_server.contests.teams.changes import Grant, TeamChange, change_team, editable_fields
from oracle_server.contests.teams.statuses import Statuses
from oracle_server.web.forms import Form, parse_form, read_form
from oracle_server.web.pages import nearest_page
from oracle_server.web.routes import Routes

TEAMS_PER_PAGE = 250

routes = Routes()


@routes.page("GET /contest/{contest}/console/teams", CONSOLE)
async def show_all(request: web.Request, caller: Organiser, statuses: Statuses) -> web.Response:
    standings, teams = await statuses.ranking(caller.contest)
    paging = nearest_page(request, len(teams), TEAMS_PER_PAGE)
    shown = await statuses.of(standings, teams[paging.start : paging.stop])
    strangers = await statuses.refusal_log.turned_away(caller.contest.id)
    return console_page(
        request, "teams", caller.contest, paging=paging, teams=shown, strangers=strangers
    )


routes.page("POST /contest/{contest}/console/teams", CONSOLE, refused_on=show_all)(take_roster)


@routes.page("POST /contest/{contest}/console/removals", CONSOLE, refused_on=show_all)
async def remove_chosen(
    request: web.Request, caller: Organiser, form: Form, acts: Acts
) -> web.Response:
    async with act_of_form(request, acts, caller, form) as act:
        teams = await read_teams(act.connection, act.contest.id)
        if not (chosen := [team for team in teams if f"team_{team.id}" in form]):
            raise Refusal(400, "invalid_form", "Tick the teams to remove first.")
        for team in chosen:
            await remove_team(act, team.id)
    await delete_removed_teams(acts.database, WAIT_SECONDS)
    return done(request, caller.contest, "remove_all" if chosen[1:] else "remove", "/teams")


@routes.page("GET /contest/{contest}/console/teams/{team}", CONSOLE)
async def show(
    request: web.Request, caller: Organiser, team_id: TeamId, statuses: Statuses
) -> web.Response:
    team = await statuses.of_team(caller.contest, team_id)
    return console_page(request, "team", caller.contest, team=team)


@routes.page("POST /contest/{contest}/console/teams/{team}", CONSOLE, refused_on=show)
async def take_form(
    request: web.Request, caller: Organiser, team_id: TeamId, acts: Acts
) -> web.Response:
    form = await read_form(request)
    async with act_of_form(request, acts, caller, form) as act:
        tickets = await _carry_out(act, team_id, form)
    if tickets:
        return tokens_page(request, caller.contest, tickets)
    if form["act"] == "remove":
        await delete_removed_teams(acts.database, WAIT_SECONDS)
        return done(request, caller.contest, "remove", "/teams")
    return done(request, caller.contest, form["act"], f"/teams/{team_id}")


async def _carry_out(act: Act, team_id: int, form: dict[str, str]) -> list[Ticket]:
    """Returns the tokens that the act issued."""
    match form.get("act"):
        case "save":
            edits = edits_in(form, await editable_fields(act, team_id))
            name = str(edits.get("team_name", "")).replace("\0", "")
            taken = await name_faults(act.connection, act.contest.id, team_id, name)
            change = parse_form(edits, TeamChange, taken, partial(_faults_in_time, act))
            await change_team(act, team_id, change)
        case "void":
            await void_entry(act, id_in_form(form, "entry"))
        case "regrant":
            await _check_no_newer_entry(act, team_id, form)
            if not await regrant(
                act, team_id, parse_form(form, Grant, (), partial(_faults_in_time, act)).ends_at
            ):
                words = (
                    "Nothing was granted: the team's time is over, so it could not make a new "
                    "entry. Give it more time with the grant."
                )
                raise Refusal(409, "no_time_left", Fault("ends_at", words))
        case "remove":
            await remove_team(act, team_id)
        case "token":
            return await reissue_token(act, team_id)
        case _:
            raise unknown_act()
    return []


def _faults_in_time(act: Act, typed: TeamChange | Grant) -> list[Fault]:
    too_early = faults_in_extension(act.contest, typed.ends_at)
    return [*too_early] or [*faults_in_the_past(act.now, dict(typed), "ends_at")]


async def _check_no_newer_entry(act: Act, team_id: int, form: Form) -> None:
    entries = await entries_of_teams(act.connection, team_id)
    newest = max((entry.id for entry in entries if entry.kind == "ranked"), default=0)
    if form.get("newest_entry", str(newest)) != str(newest):
        raise Refusal(
            409,
            "changed_meanwhile",
            "Nothing was granted: the team has made a ranked entry since this page was opened. "
            "Grant again if you mean to void that one too.",
        )
