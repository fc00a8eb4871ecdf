"""After a restore or a snapshot, no entry gets codes that were dealt before."""

import asyncio
import shutil
from contextlib import ExitStack

import pytest
from yarl import URL

from oracle_server.database.migrate import migrate
from oracle_server.database.private.cluster import private_cluster
from oracle_server.settings import Settings
from tests.oracle_server.database.test_backup import back_up, restore
from tests.support.organising import Organised, organise
from tests.support.postgres import on_connection


@pytest.fixture
def restored(cluster, serve, tmp_path):
    """Gives the contest on a new server, whose new database is restored from the backup."""
    with ExitStack() as databases:

        async def anew(cup):
            url = await asyncio.to_thread(databases.enter_context, cluster.database("template0"))
            await asyncio.to_thread(restore, url, tmp_path / "backup.zip")
            return Organised(await serve(database_url=url), cup.contest)

        yield anew


async def codes_of(cup, **fields):
    return [await cup.api.peek(uri) for uri in (await cup.enter(**fields))["oracle_URIs"]]


async def test_no_codes_come_again_even_from_the_same_backup(api, database_url, restored, tmp_path):
    cup = await organise(api, base=100, length=10, codes="private")
    await asyncio.to_thread(back_up, database_url, tmp_path / "backup.zip")

    dealt = await codes_of(cup, practice=True)
    for _ in range(2):
        dealt += await codes_of(await restored(cup))

    assert len(set(dealt)) == 9


async def test_no_codes_come_again_from_a_copy_of_the_data_folder(serve, used_data_dir, tmp_path):
    async def on_folder(folder, act):
        with private_cluster(Settings(data_dir=folder)) as url:
            await asyncio.to_thread(on_connection, url, migrate)
            api = await serve(database_url=url)
            result = await act(api)
            await api.stop()
            return result

    async def create(api):
        return (await organise(api, base=100, length=10, codes="private")).contest

    async def enter(api):
        moved = {"self": api.url + URL(contest["self"]).path}
        cup = Organised(api, contest | moved | {"entry": api.url + URL(contest["entry"]).path})
        codes = await codes_of(cup)
        await cup.post("/reveal")
        [entry] = (await cup.verified_record())["entries"]
        return entry["entry"], set(codes)

    contest = await on_folder(used_data_dir, create)
    snapshot = shutil.copytree(used_data_dir, tmp_path / "snapshot")
    lost_id, lost_codes = await on_folder(used_data_dir, enter)
    new_id, new_codes = await on_folder(snapshot, enter)

    assert (new_id, len(new_codes)) == (lost_id, 3)
    assert not new_codes & lost_codes


async def test_a_record_is_sound_though_the_backup_lacks_the_newest_entry(
    api, database_url, restored, tmp_path
):
    cup = await organise(api)
    await cup.enter("Gone")
    [entry] = (await cup.teams())["Gone"]["entries"]
    await cup.post(f"/entries/{entry['id']}/void")
    await cup.send("DELETE", await cup.team_path("Gone"))
    await asyncio.to_thread(back_up, database_url, tmp_path / "backup.zip")

    cup = await restored(cup)
    await cup.play("New", [1, 2, 3])
    await cup.post("/reveal")

    [kept] = (await cup.verified_record())["entries"]
    assert (kept["entry"], kept["team"]) == (entry["id"] + 1, 2)
    assert "New" in await cup.api.page(f"{cup.uri}/standings/{kept['entry']}")
