"""Stores and reads contests, and asks the database about their time windows."""

import re
from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime

from asyncpg import Record

from contest.competition.grading import Band
from contest.competition.plan import plan_from
from oracle_server.base.errors import Refusal
from oracle_server.base.tokens import is_id, new_id, token_hash
from oracle_server.contests.core.model import Contest, Team
from oracle_server.database.pool import Connection, Queryable
from oracle_server.database.rows import insert_row
from oracle_server.games.model import Closure

CONTESTS_PER_PAGE = 50

COLUMNS = [field.name for field in fields(Contest)]

_CONTESTS = f"SELECT {', '.join(COLUMNS)} FROM contests JOIN contest_states ON contest_id = id"
_BY_SHORT_CODE = """
    SELECT id FROM contests WHERE left(encode(sha256(id::bytea), 'hex'), 8) = $1
    ORDER BY created_at
    LIMIT 1
"""
_WITH_TOKEN = f"""
    {_CONTESTS}
    WHERE id IN (
        SELECT id FROM contests WHERE organiser_token_hash = $1
        UNION SELECT contest_id FROM staff WHERE token_hash = $1 AND role = 'assistant'
    )
    ORDER BY created_at DESC LIMIT $2
"""
_CLOSURE = "SELECT window_closure($1, window_end($2, $3), $4)"


async def store_contest(transaction: Connection, **columns: object) -> Contest:
    await insert_row(transaction, "contests", id=(contest_id := new_id()), **columns)
    return await load_contest(transaction, contest_id)


async def load_contest(database: Queryable, contest_id: str) -> Contest:
    """Raises a 404 `Refusal` if there is none."""
    query = f"{_CONTESTS} WHERE id = $1"
    row = await database.fetchrow(query, contest_id) if is_id(contest_id) else None
    if row is None:
        raise unknown_contest()
    return _contest_from(row)


async def id_with_short_code(database: Queryable, typed: str) -> str | None:
    """Case, spaces and dashes do not count, and the letters that look like 0 and 1 are those."""
    code = re.sub("[^0-9a-z]", "", typed.lower()).translate(str.maketrans("oil", "011"))
    contest_id: str | None = await database.fetchval(_BY_SHORT_CODE, code)
    return contest_id


def unknown_contest() -> Refusal:
    return Refusal(404, "unknown_contest", "There is no contest at this address.")


async def page_of_contests(database: Queryable, number: int) -> tuple[list[Contest], str | None]:
    """Listed contests, newest first, and the route of the next page if there is one."""
    query = f"{_CONTESTS} WHERE listed ORDER BY created_at DESC OFFSET $1 LIMIT $2"
    rows = await database.fetch(query, (number - 1) * CONTESTS_PER_PAGE, CONTESTS_PER_PAGE + 1)
    older = f"/?page={number + 1}" if rows[CONTESTS_PER_PAGE:] else None
    return [_contest_from(row) for row in rows[:CONTESTS_PER_PAGE]], older


async def contests_among(database: Queryable, contest_ids: Sequence[str]) -> list[Contest]:
    """Newest first, listed or not."""
    query = f"{_CONTESTS} WHERE id = ANY($1) ORDER BY created_at DESC"
    return list(map(_contest_from, await database.fetch(query, contest_ids)))


async def hosted_contests(database: Queryable) -> list[Contest]:
    """The newest, listed or not."""
    query = f"{_CONTESTS} WHERE play = 'hosted' ORDER BY created_at DESC LIMIT $1"
    return list(map(_contest_from, await database.fetch(query, CONTESTS_PER_PAGE)))


async def contests_with_token(database: Queryable, token: str) -> list[Contest]:
    """Newest first, listed or not. An organiser may have chosen one token for several."""
    rows = await database.fetch(_WITH_TOKEN, token_hash(token), CONTESTS_PER_PAGE)
    return list(map(_contest_from, rows))


async def note_sign_out(database: Queryable, contest: Contest) -> None:
    query = "UPDATE contests SET sign_outs = sign_outs + 1 WHERE id = $1"
    await database.execute(query, contest.id)


async def closure_at(
    database: Queryable, moment: datetime, contest: Contest, team: Team | None = None
) -> Closure | None:
    """Why the contest is shut at that moment, to this team or else to most. None if it is open."""
    times = contest.starts_at, contest.ends_at, team and team.ends_at
    closure: Closure | None = await database.fetchval(_CLOSURE, *times, moment)
    return closure


async def late_end_for(database: Queryable, contest: Contest, team: Team) -> datetime | None:
    query = "SELECT late_end(contests, $2) FROM contests WHERE id = $1"
    end: datetime | None = await database.fetchval(query, contest.id, team.ends_at)
    return end


def _contest_from(row: Record) -> Contest:
    columns = dict(row)
    columns["boards"] = tuple(map(plan_from, row["boards"]))
    columns["grade_bands"] = tuple(Band(**band) for band in row["grade_bands"])
    return Contest(**columns)
