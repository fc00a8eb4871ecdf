"""The JSON routes that follow a final, hold one by hand, and cut one short."""

from datetime import datetime
from math import ceil
from typing import NotRequired, cast

from aiohttp import web

from bots.protocol.contests import FinalReply
from oracle_server.contests.core import schedule
from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.finals import teams_before_their_final
from oracle_server.contests.core.model import FinalWindow, Organiser
from oracle_server.contests.core.teams import final_window_of
from oracle_server.contests.frame.access import ORGANISER, PERHAPS_ORGANISER
from oracle_server.contests.frame.paths import CONTEST, ENTRY, EntryInPath, reading_for
from oracle_server.contests.hosting.routes import (
    ALL_SUBMISSIONS,
    SubmissionsReply,
    submissions_reply,
)
from oracle_server.contests.standings.model import Standings
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.database.pool import Database
from oracle_server.web.declarations import HOLDER, Reply, Topic
from oracle_server.web.routes import Routes

FINALS = Topic(
    "Finals",
    "After the end, each team's last bot plays fresh codes, and only that result ranks it.",
    {"contest": CONTEST, "entry": ENTRY},
)

routes = Routes(FINALS)


class FinalWithNames(FinalReply):
    yet_to_finish: NotRequired[list[str]]
    """For the organiser: the ranked teams that would have no final if it were cut short now."""


@routes.api("GET /contest/{contest}/final", PERHAPS_ORGANISER, Reply(200, "How far it has got."))
async def show_final(
    request: web.Request, caller: Organiser | None, database: Database
) -> FinalWithNames:
    """Follow the final."""
    reading = await reading_for(request)
    standings = reading.true if caller else reading.public
    reply = cast(FinalWithNames, await _reply(database, standings, standings.contest.final_window))
    if caller:
        teams = await teams_before_their_final(database, caller.contest)
        reply["yet_to_finish"] = [team.name for team in teams]
    return reply


@routes.api("GET /entry/{entry}/final", HOLDER, Reply(200, "With the times of the entry's team."))
async def show_own_final(
    entry: EntryInPath, database: Database, scoreboards: Scoreboards
) -> FinalReply:
    """Follow a team's own final, which is later if it has more time."""
    standings = (await scoreboards.current(entry.contest_id)).public
    window = standings.contest.final_window
    if not standings.contest.is_hosted:
        window = await final_window_of(database, standings.contest, entry.team_id)
    return await _reply(database, standings, window)


@routes.api(
    "POST /contest/{contest}/final",
    ORGANISER,
    ALL_SUBMISSIONS,
    refusals={409: "not_hosted has_late_days no_bots contest_revealed"},
)
async def hold_final(caller: Organiser, database: Database, acts: Acts) -> SubmissionsReply:
    """Close the contest, and begin a final.

    It replaces any that is over. Unless a freeze is set, the contest is revealed when it ends.
    """
    async with acts.begin(caller) as act:
        await schedule.hold_final(act)
    return await submissions_reply(database, caller.contest)


@routes.api(
    "DELETE /contest/{contest}/final",
    ORGANISER,
    Reply(204, "Nobody can play any more."),
    refusals={409: "no_final final_not_begun"},
)
async def end_final(caller: Organiser, acts: Acts) -> None:
    """Cut the final short, for teams with more time too.

    Unless a freeze is set, that also reveals the contest.
    """
    async with acts.begin(caller) as act:
        await schedule.stop_play(act)


async def _reply(database: Database, standings: Standings, final: FinalWindow) -> FinalReply:
    seconds = None
    if moment := final.starts_at if final.state == "planned" else final.ends_at:
        now: datetime = await database.fetchval("SELECT now()")
        seconds = max(0, ceil((moment - now).total_seconds()))
    return FinalReply(
        state=final.state,
        starts_at=final.starts_at,
        ends_at=final.ends_at,
        awaits_more_time=standings.contest.final_awaits_more_time,
        seconds_left=seconds,
        played=standings.turnout.played,
        teams=standings.turnout.teams,
    )
