"""What is stored of a final. Its times follow from that, by `final_start` and `final_end`."""

from datetime import datetime

from oracle_server.contests.core.model import Contest, Team
from oracle_server.contests.core.teams import TEAMS_OF_CONTEST
from oracle_server.database.pool import Connection, Queryable
from oracle_server.database.rows import update_row
from oracle_server.games.progress import finished_entries

_WITH_TIME_LEFT = """
    SELECT team_id, entries.id,
           is_final AND entries.created_at >= final_start(contests, teams.ends_at)
    FROM entries JOIN teams ON teams.id = team_id JOIN contests ON contests.id = contest_id
    WHERE contest_id = $1 AND kind = 'ranked' AND voided_at IS NULL
      AND (now() >= final_end(contests, teams.ends_at)) IS NOT TRUE
"""


async def teams_before_their_final(database: Queryable, contest: Contest) -> list[Team]:
    """Those with a rank that have not finished their final, and whose time for it is not over."""
    if contest.final_state is None:
        return []
    entries = await database.fetch(_WITH_TIME_LEFT, contest.id)
    finals = {entry_id: team_id for team_id, entry_id, in_final in entries if in_final}
    finished = {finals[entry_id] for entry_id in await finished_entries(database, list(finals))}
    query = f"{TEAMS_OF_CONTEST} AND id = ANY($2) ORDER BY name_key"
    waiting = list({row["team_id"] for row in entries} - finished)
    return [Team(*row) for row in await database.fetch(query, contest.id, waiting)]


async def close_final(transaction: Connection, contest: Contest, now: datetime) -> bool:
    """Returns whether one was open for the last team. The caller holds the contest's lock."""
    starts_at, ends_at = contest.last_final_starts_at, contest.last_final_ends_at
    is_open = starts_at is not None and starts_at <= now and (ends_at is None or now < ends_at)
    if is_open:
        await update_row(transaction, "contests", contest.id, final_closed_at=now)
    return is_open
