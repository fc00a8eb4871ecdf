"""Loads an archive in one transaction: all of it, or nothing."""

import secrets
import tempfile
from collections.abc import AsyncIterator, Sequence
from zipfile import ZipFile

from oracle_server.base.errors import OperatorError
from oracle_server.database.backup.archive import Archive, SavedTable
from oracle_server.database.backup.catalogue import columns_by_table, foreign_keys, quoted
from oracle_server.database.backup.save import COPY_SETTINGS, save_tables
from oracle_server.database.migrate import (
    MIGRATIONS,
    Migration,
    PlainConnection,
    is_served,
    migrate,
    schema_version,
)

# Any server that has started has written here, and nobody would miss it.
_HOUSEKEEPING = {"chores"}

# The one reference that no foreign key checks.
_A_GUESS_HAS_NO_GAME = """
    SELECT EXISTS (SELECT FROM guesses WHERE NOT EXISTS (SELECT FROM games WHERE id = game_id))
"""

_MOVE_SEQUENCE = "SELECT setval($1::text, max({})) FROM {}"

# The log names teams and entries that are gone, and must not seem to name new ones.
_SKIP_LOGGED_IDS = """
    SELECT setval(pg_get_serial_sequence('teams', 'id'), max(id))
    FROM (SELECT id FROM teams UNION ALL SELECT team_id FROM acts) AS known;
    SELECT setval(pg_get_serial_sequence('entries', 'id'), max(id))
    FROM (SELECT id FROM entries UNION ALL SELECT unnest(entry_ids) FROM acts) AS known
"""


async def load(
    connection: PlainConnection,
    archive: Archive,
    *,
    overwrite: bool,
    migrations: Sequence[Migration] = MIGRATIONS,
) -> list[str]:
    """Returns the names of any saved tables that are no part of the schema, and were left out."""
    saved_version, known = archive.manifest.schema_version, migrations[-1].version
    if saved_version > known:
        raise OperatorError("A newer release made this backup. Upgrade oracle-server to load it.")
    # Their caches would go on answering from the data that we replace.
    if await is_served(connection):
        raise OperatorError("A server is using this database. Stop every server first.")
    async with connection.transaction():
        await connection.execute(COPY_SETTINGS)
        if not overwrite and await _holds_data(connection):
            raise OperatorError(
                "The database already holds data. Restore into an empty one, "
                "or add --overwrite to discard that data."
            )
        await migrate(connection, migrations)
        if saved_version == known:
            left_out = await _replace_tables(connection, archive)
        else:
            with tempfile.TemporaryFile() as file, ZipFile(file, "w") as files:
                upgraded, left_out = await _upgrade(connection, archive, migrations, files)
                await _replace_tables(connection, upgraded)
        await connection.execute(_SKIP_LOGGED_IDS)
        return left_out


async def _holds_data(connection: PlainConnection) -> bool:
    if await schema_version(connection) == 0:
        return False
    for table in (await columns_by_table(connection)).keys() - _HOUSEKEEPING:
        if await connection.fetchval(f"SELECT EXISTS (TABLE {quoted(table)})"):
            return True
    return False


async def _upgrade(
    connection: PlainConnection, old: Archive, migrations: Sequence[Migration], files: ZipFile
) -> tuple[Archive, list[str]]:
    """Writes an old archive anew for today's schema, by migrating it in a throwaway schema."""
    workshop = f"upgrade_{secrets.token_hex(8)}"
    await connection.execute(
        f"SAVEPOINT upgrade; CREATE SCHEMA {workshop}; SET LOCAL search_path = {workshop}"
    )
    await migrate(connection, migrations[: old.manifest.schema_version])
    left_out = await _replace_tables(connection, old)
    await migrate(connection, migrations)
    manifest = await save_tables(connection, files)
    await connection.execute("ROLLBACK TO upgrade")
    return Archive(files, manifest), left_out


async def _replace_tables(connection: PlainConnection, archive: Archive) -> list[str]:
    columns = await columns_by_table(connection)
    tables = [table for table in archive.manifest.tables if table.name in columns]
    if not tables:
        raise OperatorError("The backup has none of our tables. Nothing has been changed.")
    names = ", ".join(quoted(table.name) for table in tables)
    # Without foreign keys the tables load in any order, and checking them afterwards is faster.
    keys = await foreign_keys(connection)
    for key in keys:
        await connection.execute(
            f"ALTER TABLE {quoted(key.table)} DROP CONSTRAINT {quoted(key.name)}"
        )
    # Restarting a sequence also makes the setval below part of the transaction.
    await connection.execute(f"TRUNCATE {names} RESTART IDENTITY")
    for table in tables:
        await _copy_in(connection, archive, table)
        for column in columns[table.name]:
            if column.sequence:
                move = _MOVE_SEQUENCE.format(quoted(column.name), quoted(table.name))
                await connection.execute(move, column.sequence)
    await connection.execute(f"ANALYZE {names}")
    for key in keys:
        await connection.execute(
            f"ALTER TABLE {quoted(key.table)} ADD CONSTRAINT {quoted(key.name)} {key.definition}"
        )
    if await connection.fetchval(_A_GUESS_HAS_NO_GAME):
        raise OperatorError("The backup is damaged: a guess has no game. Nothing has been changed.")
    return [table.name for table in archive.manifest.tables if table.name not in columns]


async def _copy_in(connection: PlainConnection, archive: Archive, table: SavedTable) -> None:
    async def chunks() -> AsyncIterator[bytes]:
        with archive.open(table) as member:
            while chunk := member.read(1 << 20):
                yield chunk

    status = await connection.copy_to_table(table.name, source=chunks(), columns=table.columns)
    if status != f"COPY {table.rows}":
        raise OperatorError(
            f"The backup is damaged: its table {table.name} should have {table.rows} rows. "
            "Nothing has been changed."
        )
