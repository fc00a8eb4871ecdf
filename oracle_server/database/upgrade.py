"""Migrating as an operator needs it: with a way back, and with no old server left running."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from oracle_server.base.errors import OperatorError
from oracle_server.database.access import on_connection
from oracle_server.database.backup.archive import new_archive
from oracle_server.database.backup.save import save
from oracle_server.database.migrate import (
    MIGRATIONS,
    NewerSchema,
    check_not_newer,
    migrate,
    schema_version,
)
from oracle_server.settings import Settings

LOOK_SECONDS = 3


def upgrade(settings: Settings, *, is_private: bool) -> None:
    """A private database has no administrator of its own, so it is backed up first."""
    found = on_connection(settings, schema_version) if is_private else 0
    if 0 < found < MIGRATIONS[-1].version:
        file = settings.data_dir / f"before-upgrade-from-schema-{found}.zip"
        print(f"Saving the database to {file} before it is upgraded.", flush=True)
        with new_archive(file, overwrite=True) as archive:
            on_connection(settings, lambda connection: save(connection, archive))
    on_connection(settings, migrate)


@contextmanager
def until_outdated(settings: Settings, stop: Callable[[], None]) -> Iterator[None]:
    """Calls `stop` from a thread once the schema is newer, and then ends with `NewerSchema`."""
    done = threading.Event()
    found: list[NewerSchema] = []

    def watch() -> None:
        while not (found or done.wait(LOOK_SECONDS)):
            with suppress(OperatorError, OSError):  # the database is away
                try:
                    on_connection(settings, check_not_newer)
                except NewerSchema as newer:
                    found.append(newer)
                    stop()

    threading.Thread(target=watch, name="schema-watch", daemon=True).start()
    try:
        yield
    finally:
        done.set()
        if found:
            raise found[0]
