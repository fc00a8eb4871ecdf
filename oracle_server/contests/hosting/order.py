"""The order in which bots are played, and how long that will take."""

from datetime import timedelta
from typing import NamedTuple

from oracle_server.contests.hosting.judges import Judges, judges_of
from oracle_server.contests.hosting.submissions import MAX_CLAIMS
from oracle_server.database.pool import Queryable

# It has no join, since a new database's statistics would mislead the planner about one.
_QUEUE = f"""
    SELECT id, language, turn, lease_until > now() IS TRUE AS is_running
    FROM (
        SELECT id, language, outcome, lease_until, claims,
               count(*) FILTER (WHERE outcome IS NULL) OVER (own ORDER BY id) AS turn,
               max(claimed_at) FILTER (WHERE outcome IS NOT NULL) OVER own AS served_at
        FROM submissions
        WHERE team_id = ANY(ARRAY(
            SELECT id FROM teams
            WHERE id = ANY(ARRAY(SELECT team_id FROM submissions WHERE outcome IS NULL))
              AND (contest_id = $1
                   OR $1 IS NULL AND (SELECT allowed FROM contests WHERE id = contest_id))
        ))
        WINDOW own AS (PARTITION BY team_id)
    ) AS of_waiting_teams
    WHERE outcome IS NULL AND (claims < {MAX_CLAIMS} OR lease_until > now())
    ORDER BY turn, served_at NULLS FIRST, id
"""
_USUAL_TIME = """
    SELECT avg(judged_at - claimed_at) FROM (
        SELECT judged_at, claimed_at FROM submissions
        WHERE team_id = ANY(ARRAY(SELECT id FROM teams WHERE contest_id = $1))
          AND judged_at > claimed_at
        ORDER BY judged_at DESC LIMIT 20
    ) AS latest
"""


class Pending(NamedTuple):
    id: int
    language: str
    turn: int
    """A team's bots are played one at a time, oldest first. This counts them from 1."""
    is_running: bool


class Line(NamedTuple):
    """One contest's queue."""

    places: dict[int, int]
    """From 1, by the ids of those that wait."""
    judges: Judges
    usual_time: timedelta | None
    """What a judge has lately needed for a bot."""

    def seconds_for(self, bots: int) -> int | None:
        """Until so many are played. None without a judge, or a played bot to go by."""
        if not (self.usual_time and self.judges.running):
            return None
        return round(
            self.usual_time.total_seconds() * max(min(bots, 1), bots / self.judges.running)
        )


async def pending_in(database: Queryable, contest_id: str | None) -> list[Pending]:
    """Of that contest, or of all allowed ones. The team served longest ago comes first."""
    return [Pending(*row) for row in await database.fetch(_QUEUE, contest_id)]


async def line_of(database: Queryable, contest_id: str) -> Line:
    waiting = [each.id for each in await pending_in(database, contest_id) if not each.is_running]
    return Line(
        {number: place for place, number in enumerate(waiting, start=1)},
        await judges_of(database, contest_id),
        await database.fetchval(_USUAL_TIME, contest_id),
    )
