"""Entries once they are made: reading, voiding, stopping and expiring them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from oracle_server.base.errors import Refusal
from oracle_server.base.pacing import Pace
from oracle_server.base.tokens import is_id
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.model import Contest, Entry, Team
from oracle_server.contests.core.teams import extend, final_window, note_new_revision, read_team
from oracle_server.database.pool import Connection, Database, Queryable
from oracle_server.database.rows import update_row
from oracle_server.games.progress import idle_among

_ROWS_AT_ONCE = 500

# Where a second thought has been undone, a team may have played twice. Its first final counts, and
# only a judge's further rounds of the same source belong to that.
IN_FINAL = """(
    entries.is_final AND entries.created_at >= final_start(contests, teams.ends_at) AND NOT EXISTS (
        SELECT FROM entries AS first
        WHERE first.team_id = entries.team_id AND first.id < entries.id AND first.is_final
          AND first.created_at >= final_start(contests, teams.ends_at)
          AND (first.voided_at <= entries.created_at) IS NOT TRUE
          AND (first.source_sha256 = entries.source_sha256) IS NOT TRUE
    )
)"""

_ENTRIES = f"""
    SELECT entries.id, contest_id, team_id, teams.name AS team_name, category, resume_id, kind,
           software_version, key_hash, fresh_codes, regranted, replaces, entries.created_at,
           voided_at IS NOT NULL AS voided, reference_bot, source_sha256, is_final,
           is_final AND {IN_FINAL} IS NOT TRUE AS is_annulled, is_replaced, with_token, salt
    FROM entries JOIN teams ON teams.id = team_id JOIN contests ON contests.id = contest_id
"""
_OF_TEAMS = f"{_ENTRIES} WHERE team_id = ANY($1) ORDER BY 1"

_ALLOWED = """
    SELECT entries.id, source_sha256 IS NOT NULL
    FROM entries JOIN teams ON teams.id = team_id JOIN contests ON contests.id = contest_id
    WHERE entries.id = ANY($1) AND allowed
"""

_WAIT = """
    SELECT greatest(0, $2 + ceil(date_part('epoch', (
        SELECT max(created_at) FROM entries
        WHERE team_id = $1 AND kind IN ('ranked', 'late') AND voided_at IS NULL
    ) - clock_timestamp()))::int)
    FROM teams WHERE id = $1 AND (on_roster OR claimed)
"""

_VOID = "UPDATE entries SET voided_at = $2 WHERE id = ANY($1)"

_SHUT = """
    SELECT coalesce(array_agg(entry_id), '{}') FROM entry_windows
    WHERE entry_id = ANY($1) AND closed IS NOT NULL
"""

_TAKE_BACK = """
    WITH gone AS (DELETE FROM entries WHERE id = $1 AND voided_at IS NULL RETURNING *)
    UPDATE teams SET regrant_waiting = regrant_waiting OR regranted
    FROM gone WHERE teams.id = team_id
"""

_STOP = """
    UPDATE entries SET out_of_guesses = true
    WHERE id = (
        SELECT id FROM entries WHERE id = $1
        FOR NO KEY UPDATE SKIP LOCKED  -- a group of guesses waits for this statement
    )
"""

# Under a freeze, a row that vanished or stayed would tell who has played since.
_OLD_PRACTICE_ENTRIES = """
    SELECT entries.id
    FROM entries JOIN teams ON teams.id = team_id JOIN contest_states USING (contest_id)
    WHERE kind = 'practice' AND entries.created_at <= now() - $1::interval AND NOT frozen
"""

_LOCK_TEAM_OF_ENTRY = """
    SELECT id FROM teams WHERE id = (SELECT team_id FROM entries WHERE id = $1) FOR UPDATE
"""

_DELETE_TEAM_IF_BLANK = """
    DELETE FROM teams
    WHERE id = $1 AND NOT on_roster AND ends_at IS NULL AND category IS NULL
      AND NOT (has_submissions OR has_tries) AND NOT EXISTS (SELECT FROM entries WHERE team_id = $1)
"""


async def load_entry(database: Queryable, resume_id: str) -> Entry:
    """Raises a 404 `Refusal` if there is none."""
    query = f"{_ENTRIES} WHERE resume_id = $1"
    row = await database.fetchrow(query, resume_id) if is_id(resume_id) else None
    if row is None:
        raise Refusal(404, "unknown_entry", "There is no entry at this URI, or it has expired.")
    return Entry(**row)


async def entry_with_id(database: Queryable, contest_id: str, entry_id: int) -> Entry:
    query = f"{_ENTRIES} WHERE contest_id = $1 AND entries.id = $2"
    if (row := await database.fetchrow(query, contest_id, entry_id)) is None:
        raise Refusal(404, "unknown_entry", "The contest has no such entry.")
    return Entry(**row)


async def entry_for_organiser(database: Queryable, contest: Contest, entry_id: int) -> Entry:
    """Raises a `Refusal` unless its games give away no code that another team has yet to find."""
    entry = await entry_with_id(database, contest.id, entry_id)
    if not (contest.codes == "private" or entry.fresh_codes or contest.state == "revealed"):
        message = "These codes are shared, so their games can be read only after the reveal."
        raise Refusal(403, "not_revealed", message)
    return entry


async def entries_of_teams(database: Queryable, *team_ids: int) -> list[Entry]:
    """Oldest first, voided ones included."""
    return [Entry(*row) for row in await database.fetch(_OF_TEAMS, team_ids)]


async def many_entries_of_teams(
    snapshot: Connection, team_ids: Sequence[int], pace: Pace
) -> list[Entry]:
    """The same, for so many that one reply would hold up the loop."""
    cursor = await snapshot.cursor(_OF_TEAMS, team_ids)
    entries: list[Entry] = []
    while True:
        async with pace.step():
            rows = await cursor.fetch(_ROWS_AT_ONCE)
            entries += (Entry(*row) for row in rows)
        if len(rows) < _ROWS_AT_ONCE:
            return entries


async def team_id_of(database: Queryable, entry_id: int) -> int | None:
    team_id: int | None = await database.fetchval(
        "SELECT team_id FROM entries WHERE id = $1", entry_id
    )
    return team_id


async def contest_id_of(database: Queryable, entry_id: int) -> str | None:
    query = "SELECT contest_id FROM entries JOIN teams ON teams.id = team_id WHERE entries.id = $1"
    contest_id: str | None = await database.fetchval(query, entry_id)
    return contest_id


async def allowed_among(database: Queryable, entry_ids: Sequence[int]) -> dict[int, bool]:
    """Those whose contest the operator has made or allowed, and whether a judge plays each."""
    return {row[0]: row[1] for row in await database.fetch(_ALLOWED, entry_ids)}


async def wait_for_next_entry(database: Queryable, contest: Contest, team_id: int) -> int | None:
    """The seconds until the team may replace its ranked entry. None if it never may."""
    if contest.ranked_entry != "latest":
        return None
    seconds: int | None = await database.fetchval(_WAIT, team_id, contest.entry_interval_seconds)
    return seconds


async def shut_among(database: Queryable, entry_ids: Sequence[int]) -> frozenset[int]:
    """Those that take no guess at this moment."""
    return frozenset(await database.fetchval(_SHUT, entry_ids) if entry_ids else ())


async def void_entry(act: Act, entry_id: int) -> int:
    """It takes no more guesses and leaves the leaderboard. Returns its team's id.

    A final's rounds go together, or an organiser would be choosing among them.
    """
    entry = await entry_with_id(act.connection, act.contest.id, entry_id)
    if not entry.voided:
        own = await entries_of_teams(act.connection, entry.team_id) if entry.in_final else []
        entry_ids = [each.id for each in own if each.in_final and not each.voided] or [entry.id]
        await act.connection.execute(_VOID, entry_ids, act.now)
        await note_new_revision(act.connection, entry.team_id)
        kind = "final" if entry.in_final else entry.kind
        detail = f"Voided the {kind} entry of {entry.team_name} ({entry.software_version})."
        await act.log("void", detail, entry.team_id, entry_ids)
    return entry.team_id


async def regrant(act: Act, team_id: int, ends_at: datetime | None) -> bool:
    """Void the team's ranked entry, and have its next one ranked, until `ends_at` if that is given.

    Returns whether the team has time to make it.
    """
    team = await read_team(act.connection, act.contest.id, team_id)
    act.check_not_revealed()
    if not team.regrant_waiting:
        await _grant(act, team)
    if ends_at and ends_at != team.ends_at:
        await extend(act, team, ends_at)
    team = replace(team, ends_at=ends_at or team.ends_at)
    final_ends_at = (await final_window(act.connection, act.contest, team)).ends_at
    has_final = not act.contest.is_hosted and final_ends_at is not None and act.now < final_ends_at
    return has_final or await act.closure(team) != "contest_ended"


async def _grant(act: Act, team: Team) -> None:
    ranked = [e for e in await entries_of_teams(act.connection, team.id) if e.kind == "ranked"]
    if not ranked:
        raise Refusal(409, "not_entered", f"{team.name} has yet to use its first ranked entry.")
    standing = [entry.id for entry in ranked if not entry.voided]
    await act.connection.execute(_VOID, standing, act.now)
    await update_row(act.connection, "teams", team.id, regrant_waiting=True)
    await act.log("regrant", f"Granted {team.name} a new ranked entry.", team.id, standing)


async def take_back_entry(transaction: Connection, entry_id: int) -> None:
    """For one that no judge will finish: the team is as if it had never been made."""
    await transaction.execute(_TAKE_BACK, entry_id)


async def stop_entry(database: Queryable, entry_id: int) -> None:
    """For one that has used all the guesses that the server allows."""
    await database.execute(_STOP, entry_id)


async def delete_idle_practice(database: Database, idle: timedelta) -> int:
    """Returns how many entries went. A team that had nothing else goes too, freeing its place.

    No other record of a contest ever expires.
    """
    old = [row["id"] for row in await database.fetch(_OLD_PRACTICE_ENTRIES, idle)]
    entry_ids = await idle_among(database, old, idle)
    for entry_id in entry_ids:
        async with database.transaction() as connection:
            # Locked first, so that an entry which the team is making just now is seen below.
            team_id = await connection.fetchval(_LOCK_TEAM_OF_ENTRY, entry_id)
            await connection.execute("DELETE FROM entries WHERE id = $1", entry_id)
            await note_new_revision(connection, team_id)
            await connection.execute(_DELETE_TEAM_IF_BLANK, team_id)
    return len(entry_ids)
