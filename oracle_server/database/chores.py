"""Background work: loops in each server, and chores that run once among all of them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from oracle_server.database.pool import Database, DatabaseAway

log = logging.getLogger(__name__)

LONGEST_NAP = timedelta(minutes=1)

_CLAIM = """
    INSERT INTO chores (name, due_at) VALUES ($1, now() + $2::interval)
    ON CONFLICT (name) DO UPDATE SET due_at = excluded.due_at
    -- The second case is that of an operator who has shortened the interval.
    WHERE chores.due_at <= now() OR chores.due_at > clock_timestamp() + $2::interval
    RETURNING true
"""


@asynccontextmanager
async def polling(
    name: str, seconds: float, do: Callable[[], Awaitable[bool]], *, at_start: bool = False
) -> AsyncIterator[None]:
    """Call `do` every so many seconds, and again at once while it says that there may be more."""

    async def keep_polling() -> None:
        more = at_start
        while not task.cancelling():  # a library may turn a cancellation into another error
            await asyncio.sleep(0 if more else seconds)
            more = False
            try:
                more = await do()
            except DatabaseAway as absence:
                log.debug("%s: the database is not answering: %s", name, absence)
            except Exception:  # one failure must not end the work for good
                log.exception("%s failed", name)

    task = asyncio.create_task(keep_polling(), name=name)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


class Chore(NamedTuple):
    name: str
    every: timedelta
    do: Callable[[Database], Awaitable[int]]
    """Returns how many things it dealt with. What it leaves undone waits for the next time."""


async def do_if_due(database: Database, chore: Chore) -> bool:
    """Whether this caller was the one to do it."""
    if not await database.fetchval(_CLAIM, chore.name, chore.every):
        return False
    if count := await chore.do(database):
        log.info("%s: %d", chore.name, count)
    return True


@asynccontextmanager
async def doing(database: Database, chores: Sequence[Chore]) -> AsyncIterator[None]:
    """Looks in on each chore for as long as the context lasts."""
    async with AsyncExitStack() as stack:
        for chore in chores:
            nap = min(LONGEST_NAP, chore.every).total_seconds()
            await stack.enter_async_context(
                polling(chore.name, nap, partial(do_if_due, database, chore), at_start=True)
            )
        yield


def sweep(table: str, column: str = "expires_at") -> Chore:
    """Deletes rows whose time has passed. Whoever reads the table has to leave them out anyway."""
    query = f"""
        WITH deleted AS (DELETE FROM {table} WHERE {column} <= now() RETURNING 1)
        SELECT count(*) FROM deleted
    """

    async def delete(database: Database) -> int:
        return int(await database.fetchval(query))

    return Chore(f"delete expired rows of {table}", timedelta(hours=1), delete)
