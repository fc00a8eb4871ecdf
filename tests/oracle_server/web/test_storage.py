"""No address fills the disk, and the last of it is for contests."""

import shutil
from types import SimpleNamespace

import pytest

from oracle_server.database.access import own_database
from oracle_server.settings import Settings
from oracle_server.web.keys import STORAGE
from oracle_server.web.storage import GAME_BYTES, GUESS_BYTES, MB
from tests.support.organising import organise
from tests.support.server import AS_OPERATOR

BOARD = {"base": 100, "length": 40}
SOLITAIRE = "/codebreaker-solitaire/games", {"pool": "AB", "length": 4}
ELSEWHERE = {"X-Forwarded-For": "192.0.2.1"}


async def store_a_megabyte(api, games):
    for game in games:
        results = await api.batch(*[(game, await api.miss(game))] * 3_400)
        assert "error" not in results[-1]
    await api.app[STORAGE].catch_up()


async def test_an_address_has_one_allowance_for_all_games_on_all_servers(serve):
    one, two = [await serve(stored_mb_per_day=1, trusted_proxies="127.0.0.1") for _ in range(2)]
    cup = await organise(one, **BOARD)
    in_contest, oracle = (await cup.enter())["oracle_URIs"], await one.new_oracle(**BOARD)
    await store_a_megabyte(one, [oracle, await one.new_oracle(**BOARD)])
    await store_a_megabyte(two, in_contest[:2])

    refusal = await two.guess(oracle, [0] * 40, expect=429)
    assert ("1 MB a day" in refusal["message"], refusal["retry_after"] > 86_000) == (True, True)
    assert (await two.batch((in_contest[2], [0] * 40)))[0]["error"] == "rate_limited"
    await two.post("/neworacle", BOARD, expect=429)
    await two.enter(cup.contest, "Bees", expect=429)
    assert await two.database.fetchval("SELECT count(*) FROM guesses") == 4 * 3_400
    await two.post(oracle, {"submission": [0] * 40}, headers=ELSEWHERE)


async def test_the_estimates_are_near_what_is_stored(new_database_url, serve):
    api = await serve(database_url=new_database_url)
    games = (await (await organise(api, **BOARD, games=1_000)).enter())["oracle_URIs"]
    await api.batch(*[(game, [0] * 40) for game in games for _ in range(10)])

    sizes = "SELECT pg_total_relation_size('games'), pg_total_relation_size('guesses')"
    expected = 1_000 * GAME_BYTES, 10_000 * (GUESS_BYTES + 40)
    assert tuple(await api.database.fetchrow(sizes)) == pytest.approx(expected, rel=0.3)


async def test_a_low_disk_is_kept_for_running_contests(serve, tmp_path, monkeypatch, caplog):
    api = await serve(database_disk=tmp_path)

    async def leave_free(megabytes):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=megabytes * MB))
        await api.app[STORAGE].catch_up()

    await leave_free(2_000)
    cup, oracle = await organise(api), await api.new_oracle(**BOARD)
    contest = {**BOARD, "games": 1}

    await leave_free(1_999)
    for route, body in (("/neworacle", BOARD), ("/newcontest", contest), SOLITAIRE):
        await api.post(route, body, expect=503)
    await api.post("/newcontest", contest, headers=AS_OPERATOR, expect=303)
    await api.guess(oracle, [0] * 40)

    await leave_free(999)
    assert (await api.guess(oracle, [0] * 40, expect=503))["error"] == "disk_low"
    game = (await cup.enter())["oracle_URIs"][0]
    results = await api.batch((oracle, [0] * 40), (game, [0] * 4))
    assert [each.get("error") for each in results] == ["disk_low", None]
    assert caplog.text.count("Only 1999 MB are free") == 1

    await leave_free(2_000)
    await api.new_oracle()


def test_the_private_databases_disk_is_watched(used_data_dir):
    with own_database(Settings(data_dir=used_data_dir)) as settings:
        assert settings.database_disk == used_data_dir / "postgres"
