"""What an organiser tells everybody."""

from dataclasses import dataclass
from datetime import datetime

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.acts import Act
from oracle_server.database.pool import Queryable

MAX_ANNOUNCEMENTS = 100

_INSERT = """
    INSERT INTO announcements (contest_id, text)
    SELECT $1, $2 WHERE (SELECT count(*) FROM announcements WHERE contest_id = $1) < $3
    RETURNING id, text, made_at
"""
_DELETE = "DELETE FROM announcements WHERE contest_id = $1 AND id = $2 RETURNING text"


@dataclass(frozen=True)
class Announcement:
    id: int
    text: str
    made_at: datetime


async def announcements_of(database: Queryable, contest_id: str) -> list[Announcement]:
    """Newest first."""
    query = "SELECT id, text, made_at FROM announcements WHERE contest_id = $1 ORDER BY id DESC"
    return [Announcement(*row) for row in await database.fetch(query, contest_id)]


async def announce(act: Act, text: str) -> Announcement:
    row = await act.connection.fetchrow(_INSERT, act.contest.id, text, MAX_ANNOUNCEMENTS)
    if row is None:
        raise Refusal(
            409,
            "too_many_announcements",
            f"A contest may have {MAX_ANNOUNCEMENTS} announcements. Retract an old one first.",
        )
    await act.log("announce", f"Announced: {text}")
    return Announcement(*row)


async def retract(act: Act, announcement_id: int) -> None:
    text = await act.connection.fetchval(_DELETE, act.contest.id, announcement_id)
    if text is None:
        raise Refusal(404, "unknown_announcement", "The contest has no such announcement.")
    await act.log("retract", f"Retracted: {text}")
