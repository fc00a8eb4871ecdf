"""Brings a database up to date with the numbered files in migrations/."""

import asyncio
import time
from collections.abc import Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import asyncpg

from oracle_server.base.errors import OperatorError

if TYPE_CHECKING:
    PlainConnection: TypeAlias = asyncpg.Connection[asyncpg.Record]
else:
    PlainConnection = asyncpg.Connection

APPLICATION_NAME = "oracle-server"  # on the connections of every release's servers
LEAVING_SECONDS = 2  # the connections of a server that has just stopped may linger

_LOCK_KEY = int.from_bytes(b"migrate")

_SERVERS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = $1
"""


class Migration(NamedTuple):
    version: int
    sql: str


MIGRATIONS = tuple(
    sorted(
        Migration(int(file.name.partition("_")[0]), file.read_text(encoding="utf-8"))
        for file in files("oracle_server.database").joinpath("migrations").iterdir()
        if file.name.endswith(".sql")
    )
)


async def schema_version(connection: PlainConnection) -> int:
    """The last migration that the database has had, or 0."""
    if await connection.fetchval("SELECT to_regclass('schema_migrations') IS NULL"):
        return 0
    return int(await connection.fetchval("SELECT coalesce(max(version), 0) FROM schema_migrations"))


class NewerSchema(OperatorError):
    def __init__(self, found: int, known: int) -> None:
        super().__init__(
            f"The database is newer than this release: its schema is at version {found}, "
            f"and this release knows only {known}. Upgrade oracle-server."
        )


async def check_not_newer(connection: PlainConnection) -> int:
    """Waits for a migration that is under way. Returns the version, or raises `NewerSchema`."""
    await connection.execute(f"SELECT pg_advisory_xact_lock_shared({_LOCK_KEY})")
    found, known = await schema_version(connection), MIGRATIONS[-1].version
    if found > known:
        raise NewerSchema(found, known)
    return found


async def check_is_current(connection: PlainConnection) -> None:
    """For a command that changes data, and does not migrate."""
    if await check_not_newer(connection) < MIGRATIONS[-1].version:
        raise OperatorError(
            "The database is older than this release. Stop every server, and run "
            "`oracle-server migrate` first."
        )


async def is_served(connection: PlainConnection) -> bool:
    """Whether a server of any release is connected to the database."""
    give_up_at = time.monotonic() + LEAVING_SECONDS
    while await connection.fetchval(_SERVERS, APPLICATION_NAME):
        if time.monotonic() >= give_up_at:
            return True
        await asyncio.sleep(0.1)
        await connection.execute("SELECT pg_stat_clear_snapshot()")
    return False


async def migrate(
    connection: PlainConnection, migrations: Sequence[Migration] = MIGRATIONS
) -> None:
    """Applies all that is missing, or nothing. A database that is up to date is only read.

    Raises OperatorError if the database is newer than `migrations`, in use or unchangeable.
    """
    try:
        async with connection.transaction():
            await connection.execute("SELECT pg_advisory_xact_lock($1)", _LOCK_KEY)
            found, known = await schema_version(connection), migrations[-1].version
            if found > known:
                raise NewerSchema(found, known)
            if 0 < found < known and await is_served(connection):
                raise OperatorError(
                    "A server of an older release is using this database, and would go on by its "
                    "old rules. Stop every server, and try again. Nothing has been changed."
                )
            for version, sql in migrations:
                if version > found:
                    await connection.execute(sql)
                    await connection.execute(
                        "INSERT INTO schema_migrations (version) VALUES ($1)", version
                    )
    except asyncpg.InsufficientPrivilegeError as error:
        raise OperatorError(
            f"The database role may not read or update the schema ({error.message}). "
            "Have the database's owner run `oracle-server migrate`, or load schema.sql, "
            "and grant this role the use of the tables and sequences."
        ) from None
    except asyncpg.DuplicateTableError as error:
        raise OperatorError(
            f"The database holds another program's tables ({error.message}). "
            "Give oracle-server a database of its own."
        ) from None
