"""The organiser's JSON routes that import a roster and replace its tokens."""

from aiohttp import web

from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame.access import ORGANISER
from oracle_server.contests.frame.paths import FIRST_TEAM, TEAMS
from oracle_server.contests.roster import importing, tokens
from oracle_server.contests.roster.importing import Reading
from oracle_server.contests.roster.tokens import Ticket
from oracle_server.contests.roster.upload import ListReader, RosterOptions, read_upload
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.settings import Settings
from oracle_server.web.declarations import Reply
from oracle_server.web.replies import private_reply, quality
from oracle_server.web.routes import Routes
from oracle_server.web.spreadsheet import csv_reply


class TicketsReply(Reading):
    teams: list[Ticket]
    """In a dry run none has a token, and a new one has the `id` 0."""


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
    scoreboards: Scoreboards,
) -> web.Response:
    """Import a roster.

    The body is CSV or .xlsx: a learning platform's class list, or rows with a `team_name` and
    optionally `external_id`, `email` and `category`. The content type's `charset` counts.
    """
    read = await reader.read(caller.contest.id, await read_upload(request), query)
    standings = (await scoreboards.fresh(caller.contest.id)).true
    async with acts.begin(caller) as act:
        plan = await importing.plan_for(act, read, settings.max_teams, query.choices)
        importing.check_no_faults(read)
        changes = await importing.changes_by(act, plan, standings)
        tickets = (
            importing.tickets_to_be(plan) if query.dry_run else await importing.carry_out(act, plan)
        )
    response = _with_tickets(
        request, TicketsReply(teams=tickets, **importing.reading_of(read, plan, changes))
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


def _with_tickets(request: web.Request, reply: TicketsReply) -> web.Response:
    accept = request.headers.get("Accept", "")
    if quality(accept, "text/csv") > quality(accept, "application/json"):
        return csv_reply(tokens.tokens_csv(reply["teams"]), "tokens.csv")
    return private_reply(reply)
