"""Two releases never serve one database, and an upgrade leaves a way back."""

import asyncio

import asyncpg
import pytest

from oracle_server.base.errors import OperatorError
from oracle_server.database import migrate as migrations
from oracle_server.database.backup.archive import open_archive
from oracle_server.database.migrate import MIGRATIONS, migrate, schema_version
from oracle_server.database.private.cluster import private_cluster
from oracle_server.settings import Settings
from tests.support.organising import organise
from tests.support.postgres import execute, on_connection
from tests.support.processes import PATIENCE_SECONDS, SERVER, complaint_of, output_of
from tests.support.server import AS_ORGANISER

LATEST = MIGRATIONS[-1].version
RELEASED = MIGRATIONS[:10]
NEWER = f"INSERT INTO schema_migrations (version) VALUES ({LATEST + 1})"


async def test_nothing_is_migrated_under_a_released_server(blank_database_url, monkeypatch):
    monkeypatch.setattr(migrations, "LEAVING_SECONDS", 0.2)
    ours = await asyncpg.connect(blank_database_url)
    await migrate(ours, RELEASED)
    name = {"application_name": "oracle-server"}
    theirs = await asyncpg.connect(blank_database_url, server_settings=name)

    with pytest.raises(OperatorError, match="older release is using this database"):
        await migrate(ours)
    assert await schema_version(ours) == 10

    monkeypatch.setattr(migrations, "LEAVING_SECONDS", PATIENCE_SECONDS)
    asyncio.get_running_loop().call_later(0.2, theirs.terminate)
    await migrate(ours)
    assert await schema_version(ours) == LATEST
    await ours.close()


async def test_a_server_that_was_cut_off_answers_nothing_from_a_newer_schema(
    serve, blank_database_url
):
    other = await asyncpg.connect(blank_database_url)
    await migrate(other)
    api = await serve(database_url=blank_database_url)
    game = await api.new_oracle()

    async with other.transaction():
        await migrate(other)  # its lock keeps the server from coming back
        await other.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        await other.execute(NEWER)

    await api.guess(game, [0, 0, 0, 0], expect=503)
    await api.post("/neworacle", {"base": 6, "length": 4}, expect=503)
    assert await other.fetchval("SELECT count(*) FROM guesses") == 0
    await other.close()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_server_stops_once_the_schema_is_newer(start_server, blank_database_url, workers):
    server = start_server("--database-url", blank_database_url, "--workers", workers)

    execute(blank_database_url, NEWER)

    assert server.process.wait(PATIENCE_SECONDS) == 1
    assert "newer than this release" in server.log
    assert "Traceback" not in server.log
    listing = (*SERVER, "contests", "list", "--database-url", blank_database_url)
    assert "newer than this release" in complaint_of(*listing)


def test_the_private_database_is_saved_before_it_is_migrated(used_data_dir, start_server):
    with private_cluster(Settings(data_dir=used_data_dir)) as url:
        on_connection(url, lambda connection: migrate(connection, RELEASED))
        execute(url, "INSERT INTO players (name, name_key) VALUES ('Ants', 'ants')")
        listing = (*SERVER, "contests", "list", "--data-dir", used_data_dir)
        assert "older than this release" in complaint_of(*listing)

    server = start_server(data_dir=used_data_dir)
    output_of(*SERVER, "migrate", "--data-dir", used_data_dir)

    [file] = used_data_dir.glob("*.zip")
    assert str(file) in server.log
    with open_archive(file) as archive:
        assert (archive.manifest.schema_version, archive.manifest.rows) == (10, 1)


async def test_games_that_were_dealt_without_their_mark_are_scored(api):
    cup = await organise(api, scoring="skill")
    games = (await cup.enter("Ants"))["oracle_URIs"]
    await api.database.execute("UPDATE games SET awaits_luck = false")
    for game in games:
        await api.solve(game, 2)
    await cup.post("/reveal")

    assert (await api.request("GET", f"{cup.uri}/results.csv", headers=AS_ORGANISER)).status == 200
    assert await api.database.fetchval("SELECT count(luck) FROM games") == 3
