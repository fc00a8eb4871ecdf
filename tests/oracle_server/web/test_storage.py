"""No address fills the disk, and the last of it is for contests."""

import shutil
from collections import defaultdict
from functools import partial
from types import SimpleNamespace

import pytest

from oracle_server import app
from oracle_server.database.access import own_database
from oracle_server.games.packs import pack_guesses
from oracle_server.settings import Settings
from oracle_server.web import rates
from oracle_server.web.keys import STORAGE
from oracle_server.web.storage import GAME_BYTES, GUESS_BYTES, MB
from tests.support.duels import FROM_OUR_PAGE
from tests.support.hosting import host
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


async def test_the_entries_of_a_roster_and_of_a_judge_count_too(serve, monkeypatch):
    monkeypatch.setattr(rates, "GAME_BYTES", MB)
    for_roster, for_judge = await serve(stored_mb_per_day=1), await serve(stored_mb_per_day=4)
    hosted = await host(for_judge)
    await hosted.hand_in()
    cup = await organise(for_roster, admission="roster")
    [ants] = await cup.roster("team_name\nAnts\n")

    await cup.enter(team_token=ants["team_token"])
    await for_roster.app[STORAGE].catch_up()
    await cup.enter(team_token=ants["team_token"], practice=True, expect=429)
    await hosted.begin(await hosted.claim())
    await for_judge.app[STORAGE].catch_up()
    await for_judge.post("/neworacle", BOARD, expect=429)


async def test_bots_cannot_use_up_the_judges_of_an_allowed_contest(serve):
    api = await serve(stored_mb_per_day=1)
    cup = await host(api)
    await cup.call("PATCH", "", {"allowed": True}, headers=AS_OPERATOR)
    practice, *_ = (await cup.enter("Bees", practice=True))["oracle_URIs"]
    await cup.hand_in()
    api.app[STORAGE].note("127.0.0.1", 2 * MB)
    await api.app[STORAGE].catch_up()

    await cup.judge_next()
    await api.guess(practice, [0, 0, 0, 0], expect=429)


@pytest.fixture
async def watched(serve, tmp_path, monkeypatch):
    """A server, and a way to say how many MB of its disk are free."""
    api = await serve(database_disk=tmp_path)

    async def leave_free(megabytes):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=megabytes * MB))
        await api.app[STORAGE].catch_up()

    await leave_free(2_000)
    return api, leave_free


async def test_a_low_disk_is_kept_for_running_contests(watched, caplog):
    api, leave_free = watched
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


async def test_the_last_of_a_disk_is_for_allowed_contests(watched):
    api, leave_free = watched
    ours, theirs = await organise(api), await organise(api)
    await ours.call("PATCH", "", {"allowed": True}, headers=AS_OPERATOR)
    games = [(await cup.enter())["oracle_URIs"][0] for cup in (ours, theirs)]
    hosted = await host(api)
    await hosted.hand_in()
    lease = await hosted.claim()
    guesses = [(game, await api.miss(game)) for game in games]

    await leave_free(499)
    assert [each.get("error") for each in await api.batch(*guesses)] == [None, "disk_low"]
    assert "made or allowed" in (await api.guess(*guesses[1], expect=503))["message"]
    await api.post(f"{lease['self']}/entry", expect=503)
    for route in app.ROUTES:
        if route.method != "GET" and "{contest}" in route.pattern:
            path = route.pattern.format_map(defaultdict(int, contest=theirs.id))
            assert (await api.request(route.method, path)).status == 503, route.pattern
    sent = await api.request(
        "POST", "/operator/sign-out", data={"once": "1"}, headers=FROM_OUR_PAGE
    )
    assert sent.ok
    assert await api.database.fetchval("SELECT count(*) FROM sent_forms") == 0
    await ours.play("Bees", [1])
    await theirs.get("/results.json")

    await theirs.call("PATCH", "", {"allowed": True}, headers=AS_OPERATOR)
    await api.guess(*guesses[1])


async def test_packing_waits_while_the_disk_is_nearly_full(watched):
    api, leave_free = watched
    await api.solve(await api.new_oracle(), 2)
    pack = partial(pack_guesses, api.database, must_stop=api.app[STORAGE].is_nearly_full)
    await leave_free(499)
    assert await pack() == 0
    await leave_free(500)
    assert await pack() == 1


def test_the_private_databases_disk_is_watched(used_data_dir):
    with own_database(Settings(data_dir=used_data_dir)) as settings:
        assert settings.database_disk == used_data_dir / "postgres"
