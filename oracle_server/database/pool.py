"""Connections to PostgreSQL, and one error for all the ways in which it can be away."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeAlias
from weakref import WeakKeyDictionary

import asyncpg
from asyncpg import Record
from asyncpg.connect_utils import SessionAttribute
from pydantic_core import from_json, to_json

from oracle_server.database.migrate import APPLICATION_NAME, NewerSchema, check_not_newer
from oracle_server.database.url import CONNECT_SECONDS, connection_arguments
from oracle_server.settings import Settings

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.pool.PoolConnectionProxy[Record]
else:
    Connection = asyncpg.pool.PoolConnectionProxy

ACQUIRE_SECONDS = 10
SILENT_SECONDS = 1
WATCH_SECONDS = 0.5
PLAN_SECONDS = 10

_SIGNS_OF_ABSENCE = (
    OSError,  # TimeoutError is one
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.ReadOnlySQLTransactionError,  # a standby, in the middle of a failover
    asyncpg.TargetServerAttributeNotMatched,
)


class DatabaseAway(Exception):
    """PostgreSQL did not answer. A write that was under way may or may not have been committed."""


class Database:
    """A pool whose connections come back by themselves after PostgreSQL does."""

    def __init__(self, pool: "asyncpg.Pool[Record]") -> None:
        self._pool = pool
        self._silent_until = 0.0
        self._waits: set[asyncio.Timeout] = set()
        self._in_use: set[Connection] = set()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        if time.monotonic() < self._silent_until:
            raise DatabaseAway("it has just timed out")
        try:
            # asyncpg's own timeout starts a task, which waits for a whole turn of a busy loop.
            async with asyncio.timeout(ACQUIRE_SECONDS) as wait:
                self._waits.add(wait)
                try:
                    connection = await self._pool.acquire()
                finally:
                    self._waits.remove(wait)
        except (*_SIGNS_OF_ABSENCE, asyncpg.PostgresError, NewerSchema) as error:
            if isinstance(error, TimeoutError):  # or those in line would each wait as long again
                self._silent_until = time.monotonic() + SILENT_SECONDS
            raise DatabaseAway(repr(error)) from error
        try:
            self._in_use.add(connection)
            try:
                yield connection
            except (TimeoutError, asyncio.CancelledError):
                _drop(connection)  # a database that hangs would not answer a request to cancel
                raise
            except asyncpg.ReadOnlySQLTransactionError:
                await self._pool.expire_connections()  # the next ones look for the primary
                raise
            finally:
                self._in_use.remove(connection)
                await self._pool.release(connection, timeout=CONNECT_SECONDS)
        except _SIGNS_OF_ABSENCE as error:
            if isinstance(error, ValueError):  # asyncpg's word for a bad argument: our own bug
                raise
            raise DatabaseAway(repr(error)) from error

    async def watch(self, settings: Settings) -> None:
        """Tells a slow query from a database that hangs, and gives up on the latter at once."""
        while True:
            slow = set(self._in_use)
            await asyncio.sleep(WATCH_SECONDS)
            if slow & self._in_use and await _hangs(settings) and slow & self._in_use:
                self._silent_until = time.monotonic() + SILENT_SECONDS
                for connection in self._in_use:
                    _drop(connection)
                for wait in self._waits:
                    if not wait.expired():
                        wait.reschedule(0)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        async with self.connection() as connection, connection.transaction():
            yield connection

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Connection]:
        """A connection on which every query sees the database as of one moment."""
        async with (
            self.connection() as connection,
            connection.transaction(isolation="repeatable_read", readonly=True),
        ):
            yield connection

    async def fetch(self, query: str, *arguments: object) -> list[Record]:
        async with self.connection() as connection:
            return await connection.fetch(query, *arguments)

    async def fetchrow(self, query: str, *arguments: object) -> Record | None:
        async with self.connection() as connection:
            return await connection.fetchrow(query, *arguments)

    async def fetchval(self, query: str, *arguments: object) -> Any:
        async with self.connection() as connection:
            return await connection.fetchval(query, *arguments)

    async def execute(self, query: str, *arguments: object) -> None:
        async with self.connection() as connection:
            await connection.execute(query, *arguments)


Queryable: TypeAlias = Database | Connection
"""For queries that may run alone or as part of a transaction."""


async def connect(settings: Settings) -> "asyncpg.Connection[Record]":
    """One plain connection, for commands that run outside the server."""
    connection: asyncpg.Connection[Record] = await asyncpg.connect(**connection_arguments(settings))
    return connection


async def convert_json(connection: "asyncpg.Connection[Record]") -> None:
    """Has `jsonb` come and go as Python's values."""
    await connection.set_type_codec(
        "jsonb",
        schema="pg_catalog",
        encoder=lambda value: to_json(value).decode(),
        decoder=from_json,
    )


@asynccontextmanager
async def open_database(
    settings: Settings, *, size: int, query_seconds: float, set_up: str = ""
) -> AsyncIterator[Database]:
    """A pool of up to `size` connections, each of which first runs the SQL in `set_up`."""
    planned_at: WeakKeyDictionary[object, float] = WeakKeyDictionary()

    async def prepare(connection: "asyncpg.Connection[Record]") -> None:
        await connection.execute(
            f"""
            SET jit = off;  -- compiling a query takes longer than running any of ours
            SET enable_seqscan = off;  -- a table that is small when a plan is made may not stay so
            -- A database that is alive should give up first, or the statement would run on.
            SET statement_timeout = {int(query_seconds * 900)};
            {set_up}
            """
        )
        await check_not_newer(connection)  # it may have been migrated while we were cut off
        await convert_json(connection)

    async def forget_old_plans(connection: "asyncpg.Connection[Record]") -> None:
        """PostgreSQL would keep a plan until the next analysis, however its tables have grown.

        This replaces asyncpg's reset, which costs a query each time and would undo `prepare`.
        """
        now = time.monotonic()
        if now >= planned_at.setdefault(connection, now) + PLAN_SECONDS:
            planned_at[connection] = now
            await connection.execute("DISCARD PLANS")

    pool = await asyncpg.create_pool(
        **connection_arguments(settings),
        # Or a failover could leave us on a standby for good.
        target_session_attrs=SessionAttribute.read_write,
        server_settings={"application_name": APPLICATION_NAME},
        min_size=0,
        max_size=size,
        init=prepare,
        reset=forget_old_plans,
        command_timeout=query_seconds,
    )
    try:
        yield Database(pool)
    finally:
        pool.terminate()  # close() would wait for a database that hangs


async def _hangs(settings: Settings) -> bool:
    try:
        await (await connect(settings)).close(timeout=CONNECT_SECONDS)
    except (*_SIGNS_OF_ABSENCE, asyncpg.PostgresError) as error:
        return isinstance(error, TimeoutError)  # even a refusal is a sign of life
    return False


def _drop(connection: Connection) -> None:
    with suppress(asyncpg.InterfaceError):  # it may be closed already
        connection.terminate()
