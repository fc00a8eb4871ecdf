"""Entries and hand-ins wait here for their turn. Each is judged by the time at which it arrived.

An arrival is put on record before its request waits for anything. While that record stands, no
server takes the contest for revealed.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta
from time import monotonic

from aiohttp import web
from aiohttp.typedefs import Handler

from oracle_server.base.errors import Fault, Refusal
from oracle_server.base.limits import WAIT_SECONDS, ConcurrencyLimit
from oracle_server.base.tokens import is_id
from oracle_server.contests.core.acts import hold_off_acts
from oracle_server.contests.core.contests import (
    closure_at,
    late_end_for,
    load_contest,
    unknown_contest,
)
from oracle_server.contests.core.finals import no_final
from oracle_server.contests.core.model import Contest, Team
from oracle_server.contests.core.teams import final_window
from oracle_server.database.pool import Connection, Database, DatabaseAway
from oracle_server.games import refusals
from oracle_server.web.keys import key_of

ARRIVED_AT = web.RequestKey("arrived_at", datetime)
"""By the database's clock."""

_LONGEST_STAY = timedelta(seconds=WAIT_SECONDS + 45)  # only a killed server leaves a record behind

# What is revealed stays so, even if a request had come an instant before.
_ARRIVE = """
    INSERT INTO arrivals (contest_id, arrived_at, expires_at)
    SELECT contest_id, now() - CASE state WHEN 'revealed' THEN '0' ELSE $2::interval END, now() + $3
    FROM contest_states WHERE contest_id = $1
    RETURNING id, arrived_at
"""


class Door:
    def __init__(self, database: Database, register: Database) -> None:
        """The `register` is a connection for arrivals alone, so nothing else keeps them waiting."""
        self._database, self._register = database, register
        # The rush at a start or a deadline must leave connections for everything else.
        message = "Too many teams are entering at once. Nothing was taken; try again."
        self._limit = ConcurrencyLimit(for_each=2, in_all=3, error="entrance_busy", message=message)

    @asynccontextmanager
    async def arrival(self, contest_id: str) -> AsyncIterator[datetime]:
        began, row = monotonic(), None
        if is_id(contest_id):
            async with self._register.connection() as connection:
                ago = timedelta(seconds=monotonic() - began)
                row = await connection.fetchrow(_ARRIVE, contest_id, ago, _LONGEST_STAY)
        if row is None:
            raise unknown_contest()
        try:
            yield row["arrived_at"]
        finally:
            await asyncio.shield(self._leave(contest_id, row["id"]))

    @asynccontextmanager
    async def turn(self, contest_id: str) -> AsyncIterator[tuple[Connection, Contest]]:
        """A transaction during which no act changes the contest."""
        async with self._limit.turn(contest_id), self._database.transaction() as transaction:
            await hold_off_acts(transaction, contest_id)
            yield transaction, await load_contest(transaction, contest_id)

    async def _leave(self, contest_id: str, arrival_id: int) -> None:
        with suppress(DatabaseAway):
            async with self._database.transaction() as transaction:
                await hold_off_acts(transaction, contest_id)  # this may reveal the contest
                await transaction.execute("DELETE FROM arrivals WHERE id = $1", arrival_id)


def at_the_door(read: Callable[[web.Request], Awaitable[object]]) -> Callable[[Handler], Handler]:
    """Wraps a route, and sets `ARRIVED_AT` as soon as `read` has the whole body."""

    def wrap(handler: Handler) -> Handler:
        async def handle(request: web.Request) -> web.StreamResponse:
            await read(request)
            async with request.app[key_of(Door)].arrival(request.match_info["contest"]) as moment:
                request[ARRIVED_AT] = moment
                return await handler(request)

        return handle

    return wrap


async def is_in_late_days(
    transaction: Connection, contest: Contest, team: Team, arrived_at: datetime
) -> bool:
    if not (contest.late_days and contest.days_late(arrived_at, team.ends_at)):
        return False
    end = await late_end_for(transaction, contest, team)
    return end is not None and arrived_at < end and contest.state != "revealed"


async def check_in_time(
    transaction: Connection, contest: Contest, team: Team, arrived_at: datetime
) -> None:
    if await is_in_late_days(transaction, contest, team, arrived_at):
        return
    closure = await closure_at(transaction, arrived_at, contest, team)
    if closure == "contest_ended" and not contest.is_hosted:
        ends_at = (await final_window(transaction, contest, team)).ends_at
        if ends_at and arrived_at < ends_at:
            words = (
                "The contest has ended, and the team's final is open until {end}. To play it, give "
                'your command --final, or send "final": true from a client of your own.'
            )
            raise Refusal(409, closure, Fault((), words, end=ends_at))
    if closure or contest.state == "revealed":
        raise refusals.closed(closure or "contest_ended")


async def check_final_is_open(
    transaction: Connection, contest: Contest, team: Team, arrived_at: datetime
) -> None:
    if contest.final_state is None:
        raise no_final()
    _, starts_at, ends_at = await final_window(transaction, contest, team)
    if starts_at is None or arrived_at < starts_at:
        when = starts_at or "the contest's close"
        fault = Fault((), "The team's final begins at {when}.", when=when)
        raise Refusal(409, "final_not_begun", fault)
    if (ends_at and arrived_at >= ends_at) or contest.state == "revealed":
        raise Refusal(409, "contest_ended", "The contest has ended, and so has the team's final.")
