"""A team replaces its alias, on a page or by JSON."""

from aiohttp import web

from oracle_server.base.errors import Refusal, invalid
from oracle_server.contests.core.acts import Acts, lock_contest
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.core.field_types import Name, Secret
from oracle_server.contests.core.teams import replace_alias, unknown_token
from oracle_server.contests.frame.paths import CONTESTS, ContestInPath
from oracle_server.contests.roster.aliases import Telltales
from oracle_server.contests.roster.members import members_of
from oracle_server.contests.roster.tokens import team_with_token
from oracle_server.web.declarations import ANYBODY, Reply
from oracle_server.web.fields import RequestModel
from oracle_server.web.forms import Form, parse_form
from oracle_server.web.pages import page
from oracle_server.web.rates import charge
from oracle_server.web.replies import see_other
from oracle_server.web.routes import Routes

routes = Routes(CONTESTS)


class NewName(RequestModel):
    team_token: Secret
    team_name: Name


@routes.api(
    "POST /contest/{contest}/name",
    ANYBODY,
    Reply(204, "The team has its new name."),
    example={"team_token": "the-teams-own-token", "team_name": "Ants"},
    refusals={403: "not_admitted", 409: "name_taken name_is_set", 429: "rate_limited"},
)
async def choose_name(
    request: web.Request, contest: ContestInPath, body: NewName, acts: Acts
) -> None:
    """Replace a team's alias."""
    await _rename(request, acts, contest.id, body)


@routes.page("GET /contest/{contest}/name", ANYBODY)
async def show(request: web.Request, contest: ContestInPath) -> web.Response:
    return page(request, "naming.html", contest=contest, is_done="done" in request.query)


@routes.page("POST /contest/{contest}/name", ANYBODY, refused_on=show)
async def rename(
    request: web.Request, contest: ContestInPath, form: Form, acts: Acts
) -> web.Response:
    await _rename(request, acts, contest.id, parse_form(form, NewName))
    return see_other(request, f"{contest.route}/name?done")


async def _rename(request: web.Request, acts: Acts, contest_id: str, wanted: NewName) -> None:
    charge(request, "entries")
    async with acts.database.transaction() as transaction:
        now = await lock_contest(transaction, contest_id)
        contest = await load_contest(transaction, contest_id)
        team = await team_with_token(transaction, contest_id, wanted.team_token, lock=True)
        if team is None:
            raise unknown_token()
        if contest.is_revealed_at(now) or not team.has_alias:
            raise Refusal(409, "name_is_set", "Only the organiser can change this team's name now.")
        if Telltales((await members_of(transaction, [team.id]))[team.id]).are_in(wanted.team_name):
            words = "{field} should hold no member's name, id or address, since it is public."
            raise invalid("team_name", words)
        await replace_alias(transaction, contest_id, team, wanted.team_name)
    acts.on_change(contest_id)
