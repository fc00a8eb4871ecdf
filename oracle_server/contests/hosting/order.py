"""The order in which bots are played, and how long that will take."""

from collections.abc import Container
from datetime import datetime, timedelta
from typing import NamedTuple

from bots.protocol.languages import LANGUAGES
from oracle_server.contests.hosting.judges import Judges, judges_of
from oracle_server.contests.hosting.submissions import MAX_CLAIMS
from oracle_server.database.pool import Queryable

# It has no join, since a new database's statistics would mislead the planner about one.
_QUEUE = f"""
    SELECT id, language, turn, lease_until > now() IS TRUE AS is_running,
           is_practice, is_final, handed_in_at
    FROM (
        SELECT id, language, outcome, lease_until, claims, is_practice, is_final, handed_in_at,
               count(*) FILTER (WHERE outcome IS NULL) OVER (own ORDER BY id) AS turn,
               max(claimed_at) FILTER (WHERE outcome IS NOT NULL) OVER own AS served_at
        FROM submissions
        WHERE team_id = ANY(ARRAY(
            SELECT id FROM teams
            WHERE id = ANY(ARRAY(SELECT team_id FROM submissions WHERE outcome IS NULL))
              AND (contest_id = $1
                   OR $1 IS NULL AND (SELECT allowed FROM contests WHERE id = contest_id))
        ))
        WINDOW own AS (PARTITION BY team_id, is_practice)
    ) AS of_waiting_teams
    WHERE outcome IS NULL AND (claims < {MAX_CLAIMS} OR lease_until > now())
    ORDER BY is_practice, turn, served_at NULLS FIRST, id
"""
_HAS_TRIED_SINCE = """
    SELECT EXISTS (
        SELECT FROM submissions
        WHERE team_id = ANY(ARRAY(SELECT id FROM teams WHERE contest_id = $1 OR $1 IS NULL))
          AND is_practice AND coalesce(judged_at, lease_until) > $2
    )
"""
_USUAL_TIME = """
    SELECT avg(judged_at - claimed_at) FROM (
        SELECT judged_at, claimed_at FROM submissions
        WHERE team_id = ANY(ARRAY(SELECT id FROM teams WHERE contest_id = $1))
          AND judged_at > claimed_at AND NOT is_practice
        ORDER BY judged_at DESC LIMIT 20
    ) AS latest
"""


class Pending(NamedTuple):
    id: int
    language: str
    turn: int
    """A team's bots are played one at a time, oldest first, and so are its tries. From 1."""
    is_running: bool
    is_practice: bool
    is_final: bool
    handed_in_at: datetime


class Line(NamedTuple):
    """One contest's queue."""

    places: dict[int, int]
    """From 1, by the ids of those that wait."""
    judges: Judges
    usual_time: timedelta | None
    """What a judge has lately needed for a bot."""
    unserved: list[str]
    """The names of the languages in which bots wait, and which no running judge has."""

    def seconds_for(self, bots: int) -> int | None:
        """Until so many are played. None without a judge, or a played bot to go by."""
        if not (self.usual_time and self.judges.running):
            return None
        return round(
            self.usual_time.total_seconds() * max(min(bots, 1), bots / self.judges.running)
        )


async def _pending_in(database: Queryable, contest_id: str | None) -> list[Pending]:
    """Of that contest, or of all allowed ones. The team served longest ago comes first."""
    return [Pending(*row) for row in await database.fetch(_QUEUE, contest_id)]


async def next_in(
    database: Queryable, contest_id: str | None, languages: Container[str]
) -> list[Pending]:
    """Each team's next bot and next try, in the order in which a judge is to take them.

    A try goes first unless a bot has waited through one. So no bot waits through two, and a queue
    that never empties does not shut tries out. A final waits for none.
    """
    pending = [it for it in await _pending_in(database, contest_id) if it.language in languages]
    bots = [each for each in pending if not (each.is_practice or each.is_running)]
    # One that waits behind a bot in another language is not this judge's to wait for.
    upcoming = [each for each in pending if each.turn == 1]
    if bots and pending[-1].is_practice and not any(each.is_final for each in bots):
        since = min(each.handed_in_at for each in bots)
        if not await database.fetchval(_HAS_TRIED_SINCE, contest_id, since):
            upcoming.sort(key=lambda each: not each.is_practice)
    return upcoming


async def line_of(database: Queryable, contest_id: str) -> Line:
    waiting = [each for each in await _pending_in(database, contest_id) if not each.is_running]
    judges = await judges_of(database, contest_id)
    unserved = {each.language for each in waiting} - set(judges.languages)
    return Line(
        {each.id: place for place, each in enumerate(waiting, start=1)},
        judges,
        await database.fetchval(_USUAL_TIME, contest_id),
        sorted(LANGUAGES[name].label for name in unserved),
    )
