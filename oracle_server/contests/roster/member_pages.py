"""The console's page of all members, and that of one."""

from collections import Counter

from aiohttp import web

from oracle_server.contests.core.acts import Act, Acts
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.core.teams import read_teams
from oracle_server.contests.frame.console import console_page, done, id_in_form, unknown_act
from oracle_server.contests.frame.edits import edits_in
from oracle_server.contests.frame.paths import MemberId
from oracle_server.contests.frame.revealing import act_of_form
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.roster.console import tokens_page
from oracle_server.contests.roster.mailing import (
    mail_tokens,
    obstacle_to_mail,
    recipients_in,
    wording,
)
from oracle_server.contests.roster.members import read_member
from oracle_server.contests.roster.moving import MemberChange, change_member, remove_member
from oracle_server.contests.roster.points import grade_of
from oracle_server.contests.roster.tokens import reissue_member_token
from oracle_server.contests.standings.points import Grader
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.database.pool import Database
from oracle_server.settings import Settings
from oracle_server.web.forms import Form, parse_form, read_form
from oracle_server.web.links import Links
from oracle_server.web.pages import nearest_page
from oracle_server.web.routes import Routes

MEMBERS_PER_PAGE = 250

routes = Routes()


@routes.page("GET /contest/{contest}/console/members", CONSOLE)
async def show_all(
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
        states=Counter(each.delivery["state"] for each in everybody if each.delivery),
        unreachable=sum(not each.address for each in everybody),
        locked_out=sum(not each.has_token for each in everybody),
        obstacle=obstacle_to_mail(contest, caller.actor, settings),
        sample=everybody and wording(contest, everybody[0].team, "TOKEN", links),
    )


@routes.page("POST /contest/{contest}/console/members", CONSOLE, refused_on=show_all)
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


@routes.page("GET /contest/{contest}/console/members/{member}", CONSOLE)
async def show(
    request: web.Request,
    caller: Organiser,
    member_id: MemberId,
    database: Database,
    scoreboards: Scoreboards,
) -> web.Response:
    contest = caller.contest
    member = await read_member(database, contest.id, member_id)
    teams = await read_teams(database, contest.id)
    grade = grade_of(member, Grader((await scoreboards.fresh(contest.id)).true, teams))
    by_id = {team.id: team for team in teams}
    return console_page(request, "member", contest, member=member, grade=grade, teams=by_id)


@routes.page("POST /contest/{contest}/console/members/{member}", CONSOLE, refused_on=show)
async def take_form(
    request: web.Request, caller: Organiser, member_id: MemberId, acts: Acts, settings: Settings
) -> web.Response:
    form = await read_form(request)
    async with act_of_form(request, acts, caller, form) as act:
        match form.get("act"):
            case "save":
                change = await _change_in(form, act, member_id)
                await change_member(act, member_id, change, settings.max_teams)
                return done(request, caller.contest, "save", f"/members/{member_id}")
            case "token":
                ticket = await reissue_member_token(act, member_id)
                return tokens_page(request, caller.contest, [ticket])
            case "remove":
                await remove_member(act, member_id)
                return done(request, caller.contest, "remove_member", "/members")
        raise unknown_act()


async def _change_in(form: dict[str, str], act: Act, member_id: int) -> MemberChange:
    member = await read_member(act.connection, act.contest.id, member_id)
    stored = {name: getattr(member, name) for name in ("name", "external_id", "email", "note")}
    points = None if member.points is None else f"{member.points:g}"
    edits = edits_in(form, {**stored, "team": member.team_id, "points": points})
    if edits.keys() & {"points", "note"}:  # they go together, and emptied points end both
        edits["points"] = typed = form.get("points", "").replace(",", ".") or None
        edits["note"] = form.get("note") if typed or "note" in edits else None
    return parse_form(edits, MemberChange)
