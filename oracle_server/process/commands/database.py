"""The commands that back up, restore and migrate the database, and print its schema."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from oracle_server.process.commands.options import DatabaseUrl, DataDir, read_settings

_PACKAGE = Path(__file__).parents[2]


def backup(
    file: Annotated[Path, Argument(help="The zip file to write.")],
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing file.")] = False,
) -> None:
    """Save the whole database as of one moment, even during a contest."""
    from oracle_server.database.access import on_connection, reach_database
    from oracle_server.database.backup.archive import new_archive
    from oracle_server.database.backup.save import save

    with (
        new_archive(file, overwrite=overwrite) as archive,
        reach_database(read_settings(data_dir=data_dir, database_url=database_url)) as settings,
    ):
        manifest = on_connection(settings, lambda connection: save(connection, archive))
    print(f"Saved {manifest.rows:,} rows to {file}. It holds every secret code: keep it private.")


def restore(
    file: Annotated[Path, Argument(help="A file that `backup` wrote.")],
    data_dir: DataDir = None,
    database_url: DatabaseUrl = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Discard what the database holds now.")
    ] = False,
) -> None:
    """Load a backup into a database that no server is using."""
    from oracle_server.database.access import on_connection, own_database
    from oracle_server.database.backup.archive import open_archive
    from oracle_server.database.backup.load import load

    with (
        open_archive(file) as archive,
        own_database(read_settings(data_dir=data_dir, database_url=database_url)) as settings,
    ):
        left_out = on_connection(
            settings, lambda connection: load(connection, archive, overwrite=overwrite)
        )
    print(f"Restored the backup of {archive.manifest.made_at:%Y-%m-%d %H:%M:%S %Z}.")
    if left_out:
        print(f"Left out, since this database has no such tables: {', '.join(left_out)}.")


def migrate(data_dir: DataDir = None, database_url: DatabaseUrl = None) -> None:
    """Bring the schema up to date, and do not serve.

    The server does this when it starts, unless its database role may not create tables.
    """
    from oracle_server.database.access import reach_database
    from oracle_server.database.migrate import MIGRATIONS
    from oracle_server.database.upgrade import upgrade

    given = read_settings(data_dir=data_dir, database_url=database_url)
    with reach_database(given) as settings:
        upgrade(settings, is_private=given.database_url is None)
    print(f"The schema is at version {MIGRATIONS[-1].version}.")


def schema() -> None:
    """Print the whole schema, to load with psql."""
    in_a_wheel, in_a_checkout = _PACKAGE / "schema.sql", _PACKAGE.parent / "schema.sql"
    print((in_a_wheel if in_a_wheel.exists() else in_a_checkout).read_text("utf-8"), end="")
