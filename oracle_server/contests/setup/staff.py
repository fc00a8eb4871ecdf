"""Giving tokens to assistants and judges, and revoking them."""

from aiohttp import web
from typing_extensions import TypedDict

from oracle_server.contests.core import staff
from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.field_types import Label
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.core.staff import Role, Staff, StaffWithToken
from oracle_server.contests.frame.access import ORGANISER, ORGANISER_READING
from oracle_server.contests.frame.console import console_page, done, id_in_form
from oracle_server.contests.frame.paths import ORGANISING, SAME_CONTEST, StaffId
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.database.pool import Database
from oracle_server.web.declarations import Link, Reply
from oracle_server.web.fields import RequestModel
from oracle_server.web.forms import Form, parse_form
from oracle_server.web.routes import Routes

routes = Routes(ORGANISING)


class NewStaff(RequestModel):
    name: Label
    """For the log. It is never public."""
    role: Role
    """An `assistant` reads everything and helps teams. A `judge` can only judge."""


class StaffReply(TypedDict):
    staff: list[Staff]


@routes.api("GET /contest/{contest}/staff", ORGANISER_READING, Reply(200, "Oldest first."))
async def list_staff(caller: Organiser, database: Database) -> StaffReply:
    """List the assistants and judges."""
    return StaffReply(staff=await staff.staff_of(database, caller.contest.id))


@routes.api(
    "POST /contest/{contest}/staff",
    ORGANISER,
    Reply(
        201,
        "The token works at once.",
        links=[Link("revokeStaff", {**SAME_CONTEST, "staff": "$response.body#/id"})],
    ),
    example={"name": "Monday's tutor", "role": "assistant"},
    refusals={409: "too_many_staff"},
)
async def add_staff(caller: Organiser, body: NewStaff, acts: Acts) -> StaffWithToken:
    """Give an assistant or a judge a token."""
    async with acts.begin(caller) as act:
        return await staff.add_staff(act, body.name, body.role)


@routes.api(
    "DELETE /contest/{contest}/staff/{staff}", ORGANISER, Reply(204, "It has stopped working.")
)
async def revoke_staff(caller: Organiser, staff_id: StaffId, acts: Acts) -> None:
    """Revoke such a token."""
    async with acts.begin(caller) as act:
        await staff.revoke_staff(act, staff_id)


@routes.page("GET /contest/{contest}/console/staff", CONSOLE)
async def show(request: web.Request, caller: Organiser, database: Database) -> web.Response:
    return await _page(request, caller, database, None)


@routes.page("POST /contest/{contest}/console/staff", CONSOLE, refused_on=show)
async def take_form(
    request: web.Request, caller: Organiser, form: Form, acts: Acts
) -> web.Response:
    async with acts.begin(caller) as act:
        if "revoke" in form:
            await staff.revoke_staff(act, id_in_form(form, "revoke"))
            return done(request, caller.contest, "revoke", "/staff")
        wanted = parse_form(form, NewStaff)
        added = await staff.add_staff(act, wanted.name, wanted.role)
    return await _page(request, caller, acts.database, added)


async def _page(
    request: web.Request, caller: Organiser, database: Database, added: StaffWithToken | None
) -> web.Response:
    everybody = await staff.staff_of(database, caller.contest.id)
    return console_page(request, "staff", caller.contest, staff=everybody, added=added)
