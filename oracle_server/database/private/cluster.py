"""A PostgreSQL cluster in the data folder, which only that folder's owner can reach."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from oracle_server.base.data_folder import kept_secret, locked
from oracle_server.base.errors import OperatorError
from oracle_server.database.private.account import Account
from oracle_server.database.private.layout import Layout
from oracle_server.database.private.leftovers import remove_stale_folders, stop_orphans
from oracle_server.database.private.postmaster import Postmaster
from oracle_server.database.private.programs import (
    choose_programs,
    installed_folders,
    major_version,
)
from oracle_server.settings import Settings

ROLE = "oracle"
PORT = 5432  # only names the socket file
CONNECTIONS_PER_WORKER = 14
SPARE_CONNECTIONS = 40


@contextmanager
def private_cluster(settings: Settings) -> Iterator[str]:
    """Runs the data folder's cluster, making it first if need be, and yields its URL.

    Raises FolderInUse if another process runs it, and OperatorError if it cannot start.
    """
    layout = Layout(settings.data_dir.absolute())
    with locked(layout.data_dir), ExitStack() as stack:
        try:
            account = Account.for_cluster(layout.cluster)
            stop_orphans(layout, account)
            remove_stale_folders(layout, account)
            programs = choose_programs(
                _installed(settings, account),
                account,
                major=layout.major_version(),
                scratch=stack.enter_context(layout.temporary_folder()),
            )
            if not layout.cluster.exists():
                _create(programs, layout, account)
            account.take_over(layout.cluster)
            socket_folder = stack.enter_context(layout.temporary_folder())
            account.take_over(socket_folder)
            url = _url(layout, socket_folder)
            options = _options(layout, socket_folder, settings.workers)
            stack.enter_context(Postmaster(programs, layout, account, options).running())
        except OSError as error:
            raise OperatorError(f"Cannot run PostgreSQL in {layout.data_dir}: {error}.") from None
        yield url


def running_cluster_url(data_dir: Path) -> str:
    """The URL of the cluster that another process runs in this folder."""
    layout = Layout(data_dir)
    socket_folder = layout.socket_folder_if_ready()
    if socket_folder is None:
        raise OperatorError(f"PostgreSQL in {data_dir} is starting or stopping. Try again.")
    return _url(layout, socket_folder)


def _installed(settings: Settings, account: Account) -> list[Path]:
    if settings.postgres_bin is None:
        return installed_folders()
    if major_version(settings.postgres_bin.absolute(), account) is None:
        raise OperatorError(
            f"ORACLE_POSTGRES_BIN names {settings.postgres_bin}, which holds no `postgres` and "
            f"`initdb` that user {account.uid} can run."
        )
    return [settings.postgres_bin.absolute()]


def _create(programs: Path, layout: Layout, account: Account) -> None:
    """Builds the cluster under another name, so that an interrupted attempt counts for nothing."""
    draft = Path(tempfile.mkdtemp(prefix=layout.draft_prefix, dir=layout.data_dir))
    try:
        account.take_over(draft)
        with layout.temporary_folder() as handover:
            (handover / "password").write_text(kept_secret(layout.password_file))
            account.take_over(handover)
            command = [
                str(programs / "initdb"),
                f"--username={ROLE}",
                f"--pwfile={handover / 'password'}",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",  # indexes then outlive any upgrade of the system's collations
                # Every commit waits while a new file of the log is filled with zeros and synced.
                "--wal-segsize=2",
            ]
            with account.start(command, output=subprocess.PIPE, cluster=draft) as initdb:
                try:
                    words = initdb.communicate()[0].decode(errors="replace").strip()
                finally:
                    initdb.terminate()
                    initdb.wait()
        if initdb.returncode != 0:
            raise OperatorError(f"PostgreSQL could not make a database. It said:\n{words}")
        draft.rename(layout.cluster)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _options(layout: Layout, socket_folder: Path, workers: int) -> dict[str, object]:
    """These outrank the cluster's own files. Whatever is not here can be tuned there."""
    return {
        "cluster_name": layout.tag,
        "listen_addresses": "",
        "port": PORT,
        "unix_socket_directories": socket_folder,
        "fsync": "on",
        "synchronous_commit": "on",
        "max_connections": workers * CONNECTIONS_PER_WORKER + SPARE_CONNECTIONS,
        "shared_buffers": "256MB",
        # Guesses land all over their index, so each checkpoint is followed by many whole pages.
        "max_wal_size": "2GB",
        "wal_buffers": "16MB",  # by default no more than one file of the log
        "log_checkpoints": "off",
        # An error's details and statement can quote the id of a game, which is a secret.
        "log_error_verbosity": "terse",
        "log_min_error_statement": "panic",
    }


def _url(layout: Layout, socket_folder: Path) -> str:
    password = quote(layout.password_file.read_text().strip(), safe="")
    return f"postgresql://{ROLE}:{password}@/postgres?host={socket_folder}&port={PORT}"
