"""The page that changes a contest's title, times and admission."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from aiohttp import web

from oracle_server.base.errors import Fault, Refusal
from oracle_server.contests.core.acts import Act, Acts
from oracle_server.contests.core.editing import change_contest
from oracle_server.contests.core.model import Contest, Organiser
from oracle_server.contests.core.schedule import (
    TIMES,
    faults_in_rescheduling,
    keeps_its_length,
    moved_to_start_at,
)
from oracle_server.contests.core.teams import read_teams, shift_more_time
from oracle_server.contests.frame.console import console_page, done
from oracle_server.contests.frame.edits import (
    edits_in,
    faults_in_join_code,
    faults_in_the_past,
    is_typed,
)
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.setup.new_contest import Arrangements, ContestChange
from oracle_server.web.forms import parse_form, read_form
from oracle_server.web.routes import Routes

_EDITABLE = ["title", *(name for name in Arrangements.model_fields if name != "listed")]

routes = Routes()


@routes.page("GET /contest/{contest}/console/settings", CONSOLE)
async def show(request: web.Request, caller: Organiser) -> web.Response:
    contest = caller.contest
    return console_page(
        request,
        "settings",
        contest,
        freeze_can_follow=bool(_lead_of_freeze(contest)),
        keeps_its_length=keeps_its_length(contest),
    )


@routes.page("POST /contest/{contest}/console/settings", CONSOLE, refused_on=show)
async def save(request: web.Request, caller: Organiser, acts: Acts) -> web.Response:
    form = await read_form(request)
    async with acts.begin(caller) as act:
        if any(is_typed(form, name) for name in TIMES):
            act.check_not_revealed()
        await change_contest(act, await _change(form, act))
        will_reveal = (await act.contest_so_far()).reveals_at and not act.contest.reveals_at
        if await act.has_revealed():
            raise Refusal(
                409,
                "would_reveal",
                "These times would reveal the contest at once, and for good. If you mean that, "
                "use the buttons on the overview.",
            )
    return done(request, caller.contest, "save_to_reveal" if will_reveal else "save", "/settings")


async def _change(form: dict[str, str], act: Act) -> dict[str, Any]:
    contest = act.contest
    fields = edits_in(form, {name: getattr(contest, name) for name in _EDITABLE})
    if form.get("admission") != "join_code":
        fields.pop("join_code", None)
    if "unlist" in form:
        fields["listed"] = False
    is_in_play = any(team.was_seen for team in await read_teams(act.connection, contest.id))

    def rules(change: ContestChange) -> Iterator[Fault]:
        typed = change.model_dump(exclude_unset=True)
        faults = [*faults_in_the_past(act.now, typed, "freezes_at", "ends_at")]
        if is_in_play and change.starts_at and change.starts_at > act.now:
            faults.append(Fault("starts_at", "{field} has yet to come, but teams have entered."))
        yield from faults or faults_in_rescheduling(contest, _following(act, form, typed) | typed)

    change = parse_form(fields, ContestChange, faults_in_join_code(form), rules)
    typed = change.model_dump(exclude_unset=True)
    following = _following(act, form, typed)
    if end := following.get("ends_at"):
        await shift_more_time(act, end)
    return following | typed


def _following(
    act: Act, form: Mapping[str, str], typed: Mapping[str, Any]
) -> dict[str, datetime | None]:
    """The times that move with the one that was typed."""
    contest, lead = act.contest, _lead_of_freeze(act.contest)
    if typed.get("ends_at"):
        if lead and "freeze_follows" in form:  # not so far back that it takes back what was shown
            earliest = min(act.now, typed["ends_at"])
            start = typed.get("starts_at", contest.starts_at) or earliest
            return {"freezes_at": max(typed["ends_at"] - lead, earliest, start)}
    elif typed.get("starts_at") and "end_follows" in form and "ends_at" not in typed:
        return moved_to_start_at(contest, typed["starts_at"])
    return {}


def _lead_of_freeze(contest: Contest) -> timedelta | None:
    """How long before the end it lies. One at the end follows unasked, and one in force never."""
    if contest.frozen or not (contest.ends_at and contest.freezes_at):
        return None
    return contest.ends_at - contest.freezes_at
