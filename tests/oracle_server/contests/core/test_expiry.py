import asyncio
from datetime import timedelta

import pytest

from oracle_server.contests.core.entries import delete_idle_practice
from oracle_server.games.lifecycle import delete_idle_games
from tests.support.server import id_of

WEEK = timedelta(days=7)


async def age_everything(api, days):
    for table, column in [
        ("entries", "created_at"),
        ("games", "created_at"),
        ("games", "last_guess_at"),
    ]:
        query = f"UPDATE {table} SET {column} = {column} - $1::interval"
        await api.database.execute(query, timedelta(days=days))


async def test_only_idle_oracles_and_practice_entries_expire(api):
    contest = await api.new_contest()
    idle_oracle, busy_oracle = await api.new_oracle(), await api.new_oracle()
    idle = await api.enter(contest, "Idle", practice=True)
    busy = await api.enter(contest, "Busy", practice=True)
    ranked, training = await api.enter(contest), await api.enter(contest, version="2")
    await api.batch((idle_oracle, [0] * 4), (idle["oracle_URIs"][0], [0] * 4))
    await age_everything(api, 6)
    await api.batch((busy_oracle, [0] * 4), (busy["oracle_URIs"][0], [0] * 4))
    await age_everything(api, 2)
    assert await delete_idle_games(api.database, "oracle", WEEK) == 1
    assert await delete_idle_practice(api.database, WEEK) == 1
    assert await api.database.fetchval("SELECT count(*) FROM guesses") == 2
    for uri in (idle_oracle, idle["self"], idle["oracle_URIs"][0]):
        await api.get(uri, expect=404)
    for uri in (busy_oracle, *(entry["oracle_URIs"][1] for entry in (busy, ranked, training))):
        await api.get(uri)
    assert await api.database.fetch("SELECT name FROM teams ORDER BY 1") == [("Ants",), ("Busy",)]


async def test_practice_does_not_expire_under_a_freeze(api):
    contest = await api.new_contest()
    await api.enter(contest, practice=True)
    await age_everything(api, 8)
    await api.move_time(contest, "freezes_at", 0)
    assert await delete_idle_practice(api.database, WEEK) == 0


@pytest.mark.timeout(60)
async def test_a_running_server_expires_by_itself(serve):
    api = await serve(idle_days=0.2 / 86_400, with_chores=True)
    uri = await api.new_oracle()
    while await api.database.fetchval("SELECT true FROM games WHERE id = $1", id_of(uri)):  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    await api.get(uri, expect=404)
