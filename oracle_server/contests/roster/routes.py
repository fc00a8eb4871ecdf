"""The organiser's JSON routes for the roster, its tokens and their e-mail."""

from typing import Annotated

from aiohttp import web
from pydantic import Field
from typing_extensions import TypedDict

from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.model import Contest, Organiser
from oracle_server.contests.frame.access import ORGANISER, ORGANISER_READING
from oracle_server.contests.frame.paths import FIRST_TEAM, TEAMS
from oracle_server.contests.roster import importing, mailing, tokens
from oracle_server.contests.roster.importing import Reading
from oracle_server.contests.roster.members import Person, as_person
from oracle_server.contests.roster.tokens import Ticket
from oracle_server.contests.roster.upload import ListReader, RosterOptions, read_upload
from oracle_server.database.pool import Database
from oracle_server.outbox.letters import Delivery
from oracle_server.settings import Settings
from oracle_server.web.declarations import Reply
from oracle_server.web.fields import NullMeansDefault, Whole
from oracle_server.web.links import Links
from oracle_server.web.replies import private_reply, quality
from oracle_server.web.routes import Routes
from oracle_server.web.spreadsheet import csv_reply


class Mailing(NullMeansDefault):
    members: Annotated[list[Annotated[int, Whole(1)]], Field(max_length=10_000)] | None = None
    """Their ids. By default, all who have not been sent a token at their present address."""


class TicketsReply(Reading):
    teams: list[Ticket]
    """In a dry run none has a token, and a new one has the `id` 0."""


class MemberReply(Person):
    id: int | None
    team: int
    team_name: str
    mail: Delivery | None
    """The latest e-mail with a token, unless the team's tokens were replaced since."""


class MembersReply(TypedDict):
    members: list[MemberReply]


class MailingReply(MembersReply):
    queued: int


_TICKETS = Reply(
    200,
    "Each token is shown only this once. `Accept: text/csv` gets a spreadsheet.",
    TicketsReply,
    file="text/csv",
    links=[FIRST_TEAM],
)

routes = Routes(TEAMS)


@routes.api(
    "POST /contest/{contest}/roster",
    ORGANISER,
    _TICKETS,
    body=bytes,
    example="team_name,category\nBees,School\nWasps,Open",
    refusals={400: "invalid_roster", 409: "contest_full contest_revealed", 503: "roster_busy"},
)
async def import_roster(
    request: web.Request,
    caller: Organiser,
    query: RosterOptions,
    settings: Settings,
    reader: ListReader,
    acts: Acts,
) -> web.Response:
    """Import a roster.

    The body is CSV or .xlsx: a learning platform's class list, or rows with a `team_name` and
    optionally `external_id`, `email` and `category`. The content type's `charset` counts.
    """
    read = await reader.read(caller.contest.id, await read_upload(request), query)
    async with acts.begin(caller) as act:
        max_teams = settings.max_teams
        plan = await importing.plan_for(act, read, max_teams, remove_gone=query.remove_gone)
        importing.check_no_faults(read)
        tickets = (
            importing.tickets_to_be(plan) if query.dry_run else await importing.carry_out(act, plan)
        )
    response = _with_tickets(
        request, TicketsReply(teams=tickets, **importing.reading_of(read, plan))
    )
    response.headers["Roster-Warnings"] = str(len(read.warnings))  # a spreadsheet has no room
    return response


@routes.api("POST /contest/{contest}/tokens", ORGANISER, _TICKETS)
async def reissue_unused_tokens(
    request: web.Request, caller: Organiser, acts: Acts
) -> web.Response:
    """Replace all unused tokens."""
    async with acts.begin(caller) as act:
        tickets = await tokens.reissue_unused_tokens(act)
    return _with_tickets(request, TicketsReply(teams=tickets))


@routes.api("GET /contest/{contest}/members", ORGANISER_READING, Reply(200, "As imported."))
async def list_members(caller: Organiser, database: Database) -> MembersReply:
    """List the people on the roster, and what each was sent."""
    return MembersReply(members=await _members(database, caller.contest))


@routes.api(
    "POST /contest/{contest}/mailings",
    ORGANISER,
    Reply(202, "The e-mails are on their way."),
    is_body_optional=True,
    example={"members": None},
    refusals={
        403: "operator_only",
        404: "unknown_member",
        409: "no_gateway no_address",
        429: "rate_limited",
    },
)
async def mail_tokens(
    links: Links,
    caller: Organiser,
    body: Mailing,
    settings: Settings,
    database: Database,
    acts: Acts,
) -> MailingReply:
    """E-mail members their tokens.

    Each gets a token of their own, which admits their team. This takes the operator's token, or a
    contest in which the operator has set `may_mail`.
    """
    async with acts.begin(caller) as act:
        queued = await mailing.mail_tokens(act, body.members, links, settings)
    return MailingReply(queued=queued, members=await _members(database, caller.contest))


async def _members(database: Database, contest: Contest) -> list[MemberReply]:
    return [
        MemberReply(id=member.id, **as_person(member), team=team.id, team_name=team.name, mail=mail)
        for member, team, mail in await mailing.recipients_in(database, contest)
    ]


def _with_tickets(request: web.Request, reply: TicketsReply) -> web.Response:
    accept = request.headers.get("Accept", "")
    if quality(accept, "text/csv") > quality(accept, "application/json"):
        return csv_reply(tokens.tokens_csv(reply["teams"]), "tokens.csv")
    return private_reply(reply)
