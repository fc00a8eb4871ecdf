"""What the operator does to contests from the command line. Each function takes a transaction."""

import re
from collections.abc import Sequence

from asyncpg import Record

from oracle_server.base.errors import OperatorError
from oracle_server.base.tokens import ID_PATTERN, new_token, token_hash
from oracle_server.contests.core.acts import Act, lock_contest, log_act
from oracle_server.contests.core.contests import id_with_short_code, load_contest
from oracle_server.database.pool import Connection
from oracle_server.database.rows import update_row

_ALL_CONTESTS = """
    SELECT id, created_at, state, listed,
           (SELECT count(*) FROM teams WHERE teams.contest_id = contests.id), title
    FROM contests JOIN contest_states ON contest_id = id
    ORDER BY created_at DESC
"""

_id_in = re.compile(rf"(?:.*/contest/)?({ID_PATTERN})(?:[/?#].*)?").fullmatch
_short_code_in = re.compile(r".*/c/([^/?#]+)/?").fullmatch


async def all_contests(connection: Connection) -> Sequence[Record]:
    return await connection.fetch(_ALL_CONTESTS)


async def title_of(connection: Connection, address: str) -> str:
    _, title = await _find(connection, address)
    return title


async def begin_act(connection: Connection, address: str) -> Act:
    """For what changes no time, so that nothing has to follow it."""

    async def nothing(_: Act) -> None:
        pass

    contest = await load_contest(connection, (await _find(connection, address))[0])
    return Act(
        connection, contest, "operator", None, await lock_contest(connection, contest.id), nothing
    )


async def set_listed(connection: Connection, address: str, *, listed: bool) -> str:
    """Returns the title."""
    contest_id, title = await _find(connection, address)
    await update_row(connection, "contests", contest_id, listed=listed)
    detail = f"{'Listed' if listed else 'Unlisted'} the contest."
    await log_act(connection, contest_id, "operator", "list" if listed else "unlist", detail)
    return title


async def allow_mail(connection: Connection, address: str, *, allowed: bool) -> str:
    """Returns the title."""
    contest_id, title = await _find(connection, address)
    await update_row(connection, "contests", contest_id, may_mail=allowed)
    detail = f"{'Allowed' if allowed else 'Forbade'} e-mail to the members."
    await log_act(connection, contest_id, "operator", "edit", detail)
    return title


async def allow_judging(connection: Connection, address: str, *, allowed: bool) -> str:
    """Returns the title."""
    contest_id, title = await _find(connection, address)
    await update_row(connection, "contests", contest_id, allowed=allowed)
    detail = f"{'Allowed' if allowed else 'Forbade'} the use of the server's judges."
    await log_act(connection, contest_id, "operator", "edit", detail)
    return title


async def delete_contest(connection: Connection, address: str) -> str:
    """Returns the title."""
    contest_id, title = await _find(connection, address)
    await connection.execute("DELETE FROM contests WHERE id = $1", contest_id)
    return title


async def replace_organiser_token(connection: Connection, address: str) -> str:
    contest_id, _ = await _find(connection, address)
    token = new_token()
    await update_row(connection, "contests", contest_id, organiser_token_hash=token_hash(token))
    await log_act(connection, contest_id, "operator", "replace_token", "Replaced the token.")
    return token


async def _find(connection: Connection, address: str) -> tuple[str, str]:
    """The id and title of a contest, which is then locked."""
    contest_id = match[1] if (match := _id_in(address.strip())) else None
    if short := _short_code_in(address.strip()):
        contest_id = await id_with_short_code(connection, short[1])
    if contest_id:
        await lock_contest(connection, contest_id)
        title = await connection.fetchval("SELECT title FROM contests WHERE id = $1", contest_id)
        if title is not None:
            return contest_id, title
    raise OperatorError(f"There is no contest {address}. `oracle-server contests list` shows all.")
