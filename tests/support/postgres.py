"""Real PostgreSQL for tests: one private cluster per test process, and no data between tests."""

import asyncio
import itertools
import shutil
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from unittest.mock import patch

import asyncpg
import pytest

from oracle_server.database.migrate import migrate
from oracle_server.database.private import cluster as launcher
from oracle_server.database.private.layout import Layout
from oracle_server.database.private.programs import wheel_folder
from oracle_server.settings import Settings
from tests.support.pools import SparePools

# The tests that crash PostgreSQL start their own, with the product's options.
_FOR_SPEED = {"fsync": "off", "autovacuum": "off"}
# Most tests connect five times, and checking a password takes longer than their queries.
_ACCESS = "local reused all trust\nlocal all all scram-sha-256\n"
_OWN_POOLS = {"database", "process"}  # folders whose tests count connections, or break them
_FIRST_USER_OID = 16_384

# Ten times as quick as making a database and dropping it.
_WIPE = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()
      AND (application_name = 'oracle-server' AND state = 'idle') IS NOT TRUE;  -- the spare pools'
    SET session_replication_role = replica;  -- so that tables may go in any order
    DO $$ DECLARE name regclass; BEGIN
        FOR name IN SELECT relid FROM pg_statio_user_tables
                    WHERE schemaname = 'public' AND relname <> 'schema_migrations'
        LOOP EXECUTE format('LOCK %1$s; DELETE FROM %1$s', name); END LOOP;
    END $$;
    SELECT setval(seqrelid, seqstart, false) FROM pg_sequence
"""


def run(coroutine):
    """Like asyncio.run, but it leaves the event loop of an asynchronous test in place."""
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(coroutine)


def on_connection(url, action):
    async def connected():
        connection = await asyncpg.connect(url)
        try:
            return await action(connection)
        finally:
            await connection.close()

    return run(connected())


def execute(url, sql, *arguments):
    on_connection(url, lambda connection: connection.execute(sql, *arguments))


def fetch(url, sql, *arguments):
    rows = on_connection(url, lambda connection: connection.fetch(sql, *arguments))
    return [tuple(row) for row in rows]


def fetch_value(url, sql, *arguments):
    return on_connection(url, lambda connection: connection.fetchval(sql, *arguments))


def client_program(name):
    """The wheel's programs are the newest, and so can talk to any server that the tests start."""
    return wheel_folder() / name


def dump(url):
    """The schema and every row, as pg_dump sees them, but for migrations' times and next ids."""
    command = [client_program("pg_dump"), "--restrict-key=0", "--dbname", url]
    command += ["--exclude-table-data=schema_migrations"]
    versions = fetch(url, "SELECT version FROM schema_migrations ORDER BY 1")
    lines = subprocess.check_output(command, text=True).splitlines()
    return [*(line for line in lines if "pg_catalog.setval" not in line), versions]


class Cluster:
    def __init__(self, url):
        self.url = url
        self.wiper = None
        self.pools = SparePools()
        self._numbers = itertools.count(1)
        execute(url, "CREATE DATABASE migrated")
        on_connection(self.url_of("migrated"), migrate)
        execute(url, "CREATE DATABASE reused TEMPLATE migrated")

    def url_of(self, database):
        return self.url.replace("@/postgres?", f"@/{database}?")

    async def wiped_database(self):
        """Keeps its connection: a new one would take five times as long as the wiping."""
        if self.wiper:
            with suppress(asyncpg.InterfaceError, asyncpg.PostgresConnectionError):
                await self.wiper.execute(_WIPE)
                return self.url_of("reused")
        # The last test may have staged an outage.
        await asyncio.to_thread(execute, self.url, "ALTER DATABASE reused ALLOW_CONNECTIONS true")
        self.wiper = await asyncpg.connect(self.url_of("reused"))
        await self.wiper.execute(_WIPE)
        return self.url_of("reused")

    @contextmanager
    def database(self, template="migrated"):
        name = f"test_{next(self._numbers)}"
        execute(self.url, f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
        try:
            yield self.url_of(name)
        finally:
            execute(self.url, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session", autouse=True)
def _known_array_types():
    """Each new connection would ask what `bigint[]` is, which takes a third of a short test."""
    ask, answers = asyncpg.Connection._introspect_types, {}

    async def ask_once(connection, oids, timeout):  # noqa: ASYNC109 - asyncpg's signature
        if (key := frozenset(oids)) not in answers or max(oids) >= _FIRST_USER_OID:
            answers[key] = await ask(connection, oids, timeout)
        return answers[key]

    with patch.object(asyncpg.Connection, "_introspect_types", ask_once):
        yield


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    settings, usual = (
        Settings(data_dir=tmp_path_factory.mktemp("cluster"), workers=8),
        launcher._options,
    )
    with ExitStack() as stack:
        with patch.object(launcher, "_options", lambda *given: usual(*given) | _FOR_SPEED):
            url = stack.enter_context(launcher.private_cluster(settings))
        (Layout(settings.data_dir).cluster / "pg_hba.conf").write_text(_ACCESS)
        execute(url, "SELECT pg_reload_conf()")
        yield Cluster(url)


@pytest.fixture(scope="session")
def stopped_data_dir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stopped")
    with launcher.private_cluster(Settings(data_dir=folder)):
        return folder


@pytest.fixture
def used_data_dir(stopped_data_dir, tmp_path):
    """Puts a cluster in the test's data folder. A copy takes a tenth of the time of initdb."""
    return shutil.copytree(stopped_data_dir, tmp_path / "data")


@pytest.fixture
async def database_url(cluster, request):
    """A database with today's schema and no data. The test must leave the schema as it is."""
    shares_pools = "serve" in request.fixturenames and not _OWN_POOLS & set(request.path.parts[-3:])
    if not shares_pools:
        cluster.pools.close()
    yield await cluster.wiped_database()
    if not shares_pools:
        cluster.pools.close()


@pytest.fixture
def new_database_url(cluster):
    """Like `database_url`, but its tables have never had a row or statistics."""
    with cluster.database() as url:
        yield url


@pytest.fixture
def blank_database_url(cluster):
    """A database with no tables."""
    with cluster.database(template="template0") as url:
        yield url
