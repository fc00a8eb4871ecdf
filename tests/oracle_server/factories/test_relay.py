import asyncio
from itertools import product

import pytest
from aiohttp import web
from playwright.async_api import expect

from bots.entering import play_contest
from contest import score
from tests.oracle_server.factories.stand_ins import deny_everything, lose_the_reply
from tests.support.server import AS_ORGANISER, counts

BOARD = {"base": 6, "length": 4}


@pytest.fixture
async def api(serve):
    return await serve(factory_allow="127.0.0.1")


async def contest_on(api, *uris, games=1, **fields):
    fields = {"oraclefactories": uris, "games_per_orclefactory": games, "games": None, **fields}
    return await api.new_contest(**fields)


async def one_game_on(api, factory, **fields):
    contest = await contest_on(api, factory.uri, **fields)
    return contest, (await api.enter(contest))["oracle_URIs"][0]


async def status_of(api, contest):
    return (await api.get(contest["leaderboard"]))["oracles"][0]["status"]


def miss(game, by=1):
    return [(game.code[0] + by) % game.board.base, *game.code[1:]]


@pytest.mark.parametrize("location", ["/oracle/{}", "oracle/{}", "absolute"])
async def test_a_remote_game_is_made_at_the_first_guess_and_recorded_here(api, factory, location):
    absolute = factory.uri.replace("neworacle", "oracle/{}")
    factory.location = absolute if location == "absolute" else location
    contest, uri = await one_game_on(api, factory)
    assert (contest["codes"], uri.startswith(api.url), factory.games) == ("private", True, [])
    assert "cannot be given the same" in contest["advice"]
    await api.guess(uri, [9] * 4, expect=400)
    assert await api.play_out(uri) == factory.games[0].code
    ours = await api.get(uri)
    assert [tuple(past["submission"]) for past in ours["guesses"]] == factory.games[0].guesses
    await api.guess(uri, ours["guesses"][0]["submission"], attempt=1)
    assert len(factory.games[0].guesses) == ours["attempts"]


async def test_a_lost_reply_is_not_counted(api, factory):
    contest, uri = await one_game_on(api, factory)
    factory.mishaps = [lose_the_reply]
    assert (await api.guess(uri, [0, 0, 1, 1], expect=502))["error"] == "factory_failed"
    assert await status_of(api, contest) == "unreachable"
    assert counts(await api.guess(uri, [0, 0, 1, 1])) == score(factory.games[0].code, [0, 0, 1, 1])
    assert ((await api.get(uri))["attempts"], await status_of(api, contest)) == (1, "ok")


@pytest.mark.parametrize("other_guesses", [0, 2])
async def test_a_lost_winning_reply_is_recovered_by_any_server(api, serve, factory, other_guesses):
    contest, uri = await one_game_on(api, factory)
    await api.guess(uri, [5, 5, 5, 5])
    [game] = factory.games
    factory.mishaps = [lose_the_reply]
    await api.guess(uri, game.code, expect=502)
    other = await serve(factory_allow="127.0.0.1")
    for by in range(1, other_guesses + 1):
        assert counts(await other.guess(uri, miss(game, by))) == (3, 0)
    assert counts(await other.guess(uri, game.code)) == (4, 0)
    assert (await api.get(uri))["attempts"] == 2 + other_guesses
    assert await status_of(api, contest) == "ok"


async def test_racing_guesses_on_two_servers_share_one_remote_game(api, serve, factory):
    contest, uri = await one_game_on(api, factory, base=30)
    servers = [api, await serve(factory_allow="127.0.0.1")]
    await asyncio.gather(*(servers[n % 2].guess(uri, [n] * 4) for n in range(10)))
    [played] = [game for game in factory.games if game.guesses]
    stored = (await api.get(uri))["guesses"]
    assert [counts(past) for past in stored] == [
        score(played.code, p["submission"]) for p in stored
    ]
    assert (len(stored), await status_of(api, contest)) == (10, "ok")


async def test_no_race_makes_an_honest_factory_look_like_a_liar(api, serve, factory):
    servers = [api, await serve(factory_allow="127.0.0.1"), await serve(factory_allow="127.0.0.1")]
    contest = await contest_on(api, factory.uri, games=12, base=3, length=2)
    uris = (await api.enter(contest))["oracle_URIs"]
    codes = list(product(range(3), repeat=2))
    await asyncio.gather(
        *(servers[n % 3].batch((uri, code)) for uri in uris for n, code in enumerate(codes))
    )
    assert await api.database.fetchval("SELECT caught_at FROM factories") is None
    for game in [await api.get(uri) for uri in uris]:
        if game["solved"]:
            code = game["guesses"][-1]["submission"]
            assert all(score(code, past["submission"]) == counts(past) for past in game["guesses"])
    assert await api.database.fetchval("SELECT count(*) FROM games WHERE solved")


async def test_a_location_that_cannot_be_used_spoils_no_batch(api, factory):
    factory.location = factory.uri.replace("//", "//a%3Ab:c@")
    _, uri = await one_game_on(api, factory)
    results = await api.batch((uri, [0] * 4), (await api.new_oracle(), [0] * 4))
    assert [result.get("status") for result in results] == [502, None]


async def test_a_liar_on_a_huge_board_costs_a_bot_none_of_its_other_games(api, start_factory):
    honest, liar = await start_factory(), await start_factory()
    liar.verdict = deny_everything
    contest = await contest_on(api, honest.uri, liar.uri, games=2, base=10, length=7)
    assert (await play_contest(contest["self"], "Ants", "large", effort=0.02)).tally.solved == 2
    oracles = (await api.get(contest["leaderboard"]))["oracles"]
    assert [oracle["status"] for oracle in oracles] == ["ok", "inconsistent"]


@pytest.mark.parametrize(
    "reply",
    [
        lambda: web.Response(status=500, text="secret stack trace"),
        lambda: web.Response(text="secret, and not JSON"),
        lambda: web.json_response({"full_match_count": "secret"}),
        lambda: web.Response(body=b" " * 100_000 + b'{"full_match_count": 0}'),
        lambda: web.Response(status=307, headers={"Location": "/oracle/0"}),
    ],
)
async def test_a_useless_reply_is_a_502_that_quotes_nothing(api, factory, reply):
    contest, uri = await one_game_on(api, factory)
    factory.mishaps = [lambda request: reply()]
    assert "secret" not in (await api.guess(uri, [0] * 4, expect=502))["message"]
    assert ((await api.get(uri))["attempts"], await status_of(api, contest)) == (0, "unreachable")


async def test_a_forgotten_game_is_replaced_before_its_first_verdict(api, factory):
    _, uri = await one_game_on(api, factory)
    factory.mishaps = [lose_the_reply]
    await api.guess(uri, [0] * 4, expect=502)
    factory.games.clear()
    await api.guess(uri, [0] * 4, expect=502)
    await api.guess(uri, [0] * 4)


async def test_a_remote_game_that_has_answered_is_never_replaced(api, factory):
    _, uri = await one_game_on(api, factory)
    await api.guess(uri, [0] * 4)
    # As another process sees it while that verdict waits for its commit.
    await api.database.execute("DELETE FROM guesses; UPDATE games SET attempts = 0")
    factory.games.clear()
    await api.guess(uri, [0] * 4)
    assert factory.games == []


@pytest.mark.parametrize("base", [6, 100])
async def test_a_game_that_is_forgotten_later_goes_on_here(api, factory, base):
    contest, uri = await one_game_on(api, factory, base=base)
    first = await api.guess(uri, [0, 0, 1, 1])
    factory.games.clear()
    assert await api.guess(uri, [0, 0, 1, 1]) == first
    code = await api.database.fetchval("SELECT witnesses FROM games")
    assert score(code, [0, 0, 1, 1]) == counts(first)
    assert counts(await api.guess(uri, code)) == (4, 0)
    assert await status_of(api, contest) == "ok"


async def test_an_impossible_verdict_is_refused_and_ends_its_game(api, factory):
    contest, uri = await one_game_on(api, factory)
    factory.verdict = lambda game, guess: (3, 1)
    assert (await api.guess(uri, [0, 1, 2, 3], expect=502))["error"] == "factory_inconsistent"
    assert (await api.guess(uri, [0, 1, 2, 3], expect=410))["error"] == "game_void"
    assert ((await api.get(uri))["attempts"], await status_of(api, contest)) == (0, "inconsistent")


async def test_a_contradiction_is_caught_at_once_and_its_proof_is_kept_private(api, factory):
    contest, uri = await one_game_on(api, factory)
    factory.verdict = deny_everything
    await api.guess(uri, [0, 1, 2, 3])
    await api.guess(uri, [4, 4, 5, 5], expect=502)
    await api.get(contest["self"] + "/factories", expect=401)
    [row] = (await api.get(contest["self"] + "/factories", headers=AS_ORGANISER))["factories"]
    assert [past["submission"] for past in row["proof"]["guesses"]] == [[0, 1, 2, 3], [4, 4, 5, 5]]
    await api.move_time(contest, "ends_at", 0)
    assert (await api.get(contest["self"] + "/factories"))["factories"] == [row]


async def test_a_phone_shows_each_oracles_results_and_why_a_liar_is_out(api, factory, open_window):
    contest, uri = await one_game_on(api, factory)
    factory.verdict = lambda game, guess: (3, 1)
    await api.guess(uri, [0, 1, 2, 3], expect=502)
    page = await open_window(viewport={"width": 360, "height": 740})

    await page.goto(contest["self"])

    await expect(page.locator("#oracle-1")).to_contain_text("It has lied")
    cells = [await cell.bounding_box() for cell in await page.locator("#oracle-1 td").all()]
    assert [0 <= box["x"] <= 360 - box["width"] for box in cells] == [True] * 5


async def test_a_lie_found_at_the_win_counts_for_nobody_unless_overruled(api, factory):
    contest, uri = await one_game_on(api, factory, base=100)
    factory.verdict = lambda game, guess: (4, 0) if len(game.guesses) > 1 else (0, 0)
    await api.guess(uri, [0, 1, 2, 3])
    await api.guess(uri, [0, 1, 2, 4])

    async def standing():
        board = await api.get(contest["leaderboard"])
        [team], [oracle] = board["ranked"], board["oracles"]
        return team["games"], team["solved"], oracle["status"], oracle["counts"]

    assert await standing() == (0, 0, "inconsistent", False)
    ruling = contest["self"] + "/factories/1"
    await api.call("PATCH", ruling, {"ruling": "count"}, expect=401)
    await api.call("PATCH", ruling, {"ruling": "count"}, headers=AS_ORGANISER)
    assert await standing() == (1, 1, "inconsistent", True)


async def test_a_freeze_hides_what_later_play_shows_of_a_factory(api, factory):
    contest, uri = await one_game_on(api, factory)
    await api.move_time(contest, "freezes_at", 0)
    before = await api.get(contest["leaderboard"]), await api.page(contest["self"])
    factory.verdict = lambda game, guess: (9, 9)
    await api.guess(uri, [0] * 4, expect=502)
    assert (await api.get(contest["leaderboard"]), await api.page(contest["self"])) == before


async def test_a_factory_that_hangs_holds_no_lock_and_no_other_game(serve, start_factory):
    api = await serve(factory_allow="127.0.0.1", factory_seconds=100)
    hanging, working = await start_factory(), await start_factory()
    hanging.awake.clear()
    uris = (await api.enter(await contest_on(api, hanging.uri, working.uri)))["oracle_URIs"]
    batch = asyncio.create_task(api.batch(*((uri, [0] * 4) for uri in uris)))
    while not (hanging.waiting and await api.database.fetchval("SELECT true FROM guesses")):  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    async with api.database.transaction() as other:
        await other.execute("LOCK games, relays, factories IN EXCLUSIVE MODE")
    assert not batch.done()
    hanging.awake.set()
    assert not [result for result in await batch if "error" in result]


async def test_a_factory_that_keeps_hanging_is_not_waited_for_until_it_is_back(serve, factory):
    api = await serve(factory_allow="127.0.0.1", factory_seconds=0.5)
    factory.awake.clear()
    uris = (await api.enter(await contest_on(api, factory.uri, games=3)))["oracle_URIs"]
    results = await api.batch(*((uri, [0] * 4) for uri in uris))
    assert [result["status"] for result in results] == [504] * 3
    assert "stopped answering" in (await api.guess(uris[0], [0] * 4, expect=504))["message"]
    factory.awake.set()
    while "error" in (await api.batch((uris[0], [0] * 4)))[0]:  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    assert (await api.get(uris[0]))["attempts"] == 1


async def test_a_dead_factory_can_be_dropped(api, factory):
    contest, uri = await one_game_on(api, factory)
    await factory.server.close()
    await api.guess(uri, [0] * 4, expect=502)
    rule = {"headers": AS_ORGANISER, "body": {"ruling": "drop"}}
    await api.call("PATCH", contest["self"] + "/factories/2", expect=404, **rule)
    await api.call("PATCH", contest["self"] + "/factories/1", **rule)
    assert (await api.guess(uri, [0] * 4, expect=410))["error"] == "factory_dropped"
    await api.move_time(contest, "ends_at", 0)
    await api.call("PATCH", contest["self"] + "/factories/1", expect=409, **rule)


async def test_only_this_server_is_allowed_by_default(serve, factory):
    api = await serve()
    body = {**BOARD, "oraclefactories": [factory.uri], "games_per_oraclefactory": 1}
    for headers in ({}, {"Host": f"127.0.0.1:{factory.server.port}"}):
        refusal = await api.post("/newcontest", body, headers=headers, expect=400)
        assert "ORACLE_FACTORY_ALLOW" in refusal["message"]
    contest = await contest_on(api, api.url + "/neworacle", oracle_type="evil")
    await api.play_out((await api.enter(contest))["oracle_URIs"][0])
    [oracle] = (await api.get(contest["leaderboard"]))["oracles"]
    assert (oracle["games"], oracle["mean"] >= 5, factory.waiting) == (1, True, 0)


async def test_a_location_outside_the_list_is_never_connected_to(serve, start_factory):
    factory, outsider = await start_factory(), await start_factory()
    api = await serve(factory_allow=f"127.0.0.1:{factory.server.port}")
    factory.location = outsider.uri
    _, uri = await one_game_on(api, factory)
    assert "may be connected to" in (await api.guess(uri, [0] * 4, expect=502))["message"]
    assert outsider.waiting == 0


async def test_a_factory_cannot_pass_off_a_contest_game_as_its_own(api, factory):
    rivals = (await api.enter(await api.new_contest(), "Rivals"))["oracle_URIs"][0]
    factory.location = rivals
    _, uri = await one_game_on(api, factory)
    await api.guess(uri, [0] * 4, expect=502)
    assert (await api.get(rivals))["attempts"] == 0
