"""The page that changes a contest's title, times and admission."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from aiohttp import web

from oracle_server.base.errors import Fault, Refusal
from oracle_server.contests.core.acts import LONG_AGO, Acts
from oracle_server.contests.core.editing import change_contest
from oracle_server.contests.core.model import Contest, Organiser
from oracle_server.contests.core.schedule import TIMES, faults_in_rescheduling
from oracle_server.contests.frame.console import console_page, done
from oracle_server.contests.frame.edits import edits_in, faults_in_join_code, is_typed
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.setup.new_contest import Arrangements, ContestChange
from oracle_server.web.forms import parse_form, read_form
from oracle_server.web.routes import Routes

_EDITABLE = ["title", *(name for name in Arrangements.model_fields if name != "listed")]

routes = Routes()


@routes.page("GET /contest/{contest}/console/settings", CONSOLE)
async def show(request: web.Request, caller: Organiser) -> web.Response:
    can_follow = bool(_lead_of_freeze(caller.contest))
    return console_page(request, "settings", caller.contest, freeze_can_follow=can_follow)


@routes.page("POST /contest/{contest}/console/settings", CONSOLE, refused_on=show)
async def save(request: web.Request, caller: Organiser, acts: Acts) -> web.Response:
    form = await read_form(request)
    async with acts.begin(caller) as act:
        if any(is_typed(form, name) for name in TIMES):
            act.check_not_revealed()
        change = _change(form, act.contest)
        if change.get("ends_at") and change["ends_at"] < act.now - LONG_AGO:
            fault = Fault("ends_at", "{field} is more than a day in the past. Check the date.")
            raise Refusal(409, "would_reveal", fault)
        await change_contest(act, change)
        will_reveal = (await act.contest_so_far()).reveals_at and not act.contest.reveals_at
        if await act.has_revealed():
            raise Refusal(
                409,
                "would_reveal",
                "These times would reveal the contest at once, and for good. If you mean that, "
                "use the buttons on the overview.",
            )
    return done(request, caller.contest, "save_to_reveal" if will_reveal else "save", "/settings")


def _change(form: dict[str, str], contest: Contest) -> dict[str, Any]:
    fields = edits_in(form, {name: getattr(contest, name) for name in _EDITABLE})
    if form.get("admission") != "join_code":
        fields.pop("join_code", None)
    if "unlist" in form:
        fields["listed"] = False

    def as_wanted(change: ContestChange) -> dict[str, Any]:
        wanted, lead = change.model_dump(exclude_unset=True), _lead_of_freeze(contest)
        if lead and change.ends_at and "freeze_follows" in form:
            wanted.setdefault("freezes_at", change.ends_at - lead)
        return wanted

    def rules(change: ContestChange) -> Iterator[Fault]:
        return faults_in_rescheduling(contest, as_wanted(change))

    return as_wanted(parse_form(fields, ContestChange, faults_in_join_code(form), rules))


def _lead_of_freeze(contest: Contest) -> timedelta | None:
    """How long before the end it lies. One exactly at the end follows it without being asked."""
    return contest.ends_at - contest.freezes_at if contest.ends_at and contest.freezes_at else None
