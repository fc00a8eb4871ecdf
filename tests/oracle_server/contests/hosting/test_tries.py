"""A try plays a few games on each board, spends nothing, and holds nobody up."""

import asyncio
import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest
from aiohttp import web

from bots.client.errors import ContestError
from bots.submitting import Source, submit_source
from oracle_server.contests.core.entries import delete_idle_practice
from oracle_server.web.keys import STORAGE
from tests.support.forms import Browser
from tests.support.hosting import consistent_bot, host, token_of
from tests.support.organising import until
from tests.support.processes import BOT, run_command

BOARDS = [
    {"base": 4, "length": 3, "games": 2, "generator": "distinct"},
    {"base": 3, "length": 2, "games": 2, "oracle_type": "evil"},
]
GAME = {
    "board_number": 0,
    "attempts": 1,
    "solved": False,
    "cpu_seconds": 0.5,
    "guesses": [[0, 0, 1, 1]],
    "code": [1, 2, 3, 4],
}


async def test_a_try_shows_its_games_on_every_board_and_spends_nothing(api, sandbox, tmp_path):
    cup = await host(api, base=None, length=None, games=None, boards=BOARDS, ranked_entry="first")
    (tmp_path / "bot.py").write_text(consistent_bot("print('thinking', file=sys.stderr)"))
    team = ("--team", "Ants", "--team-token", token_of("Ants"), "--state-dir", tmp_path)
    async with cup.judging(sandbox):
        command = (*BOT, "submit", cup.uri, tmp_path / "bot.py", "--practice", *team)
        said = await asyncio.to_thread(run_command, *command)
    assert (said.returncode, "thinking" in said.stderr) == (0, True), said.stderr
    for words in ("guesses on 4x3: ", "guesses on 3x2: ", "10 of 10", "CPU time", "only a try"):
        assert words in said.stdout

    tried = await api.get(said.stdout.split()[-1])
    assert (tried["practice"], tried["outcome"], tried["rank"]) == (True, "played", None)
    games = tried["tried_games"]
    assert [game["board_number"] for game in games] == [1] * 5 + [0] * 5
    assert all(game["guesses"][-1] == game["code"] for game in games)
    assert all(len(set(game["code"])) == 3 for game in games[5:])
    assert "against the evil oracle" in await api.page(f"{tried['self']}/games/1")
    assert f"Solved in {games[9]['attempts']} guess" in await api.page(f"{tried['self']}/games/10")

    assert await api.database.fetchval("SELECT count(*) FROM entries") == 0
    assert (await cup.teams())["Ants"]["status"] == "practised"
    assert (await cup.get("/submissions"))["submissions"] == []
    await cup.hand_in()
    await cup.judge_all(sandbox)
    assert await cup.ranked() == [("Ants", "v1", 4)]


async def test_a_try_that_fails_names_the_cause_and_keeps_its_games(api, sandbox):
    cup = await host(api, base=None, length=None, games=None, boards=BOARDS)
    crashing = await cup.try_out("Ants", consistent_bot("assert turns < 1, 'no second guess'"))
    await cup.judge_all(sandbox)
    tried = await cup.read(crashing)
    assert (tried["outcome"], "no second guess" in tried["log"]) == ("crashed", True)
    assert [(each["attempts"], each["solved"]) for each in tried["tried_games"]] == [(1, False)] * 3
    assert "Not solved after 1 guess" in await api.page(f"{tried['self']}/games/1")


async def test_a_try_neither_starts_a_wait_nor_has_to_sit_one_out(api):
    cup = await host(api, entry_interval_seconds=600)
    first = await cup.try_out()
    assert (await cup.try_out())["self"] == first["self"]
    assert (await cup.hand_in())["software_version"] == "v1"
    await cup.hand_in("Ants", "# too soon", expect=429)
    assert (await cup.try_out("Ants", "# at any time"))["software_version"] == "try 2"


async def test_a_bot_waits_only_for_a_try_that_a_judge_has_begun(api):
    cup = await host(api)
    for team in ("Ants", "Ants", "Bees", "Cats"):
        await cup.try_out(team, f"# {await api.database.fetchval('SELECT random()')}")
    begun = await cup.claim()
    bots = [await cup.hand_in("Ants", "# one"), await cup.hand_in("Ants", "# two")]
    assert [bot["place"] for bot in bots] == [1, 2]
    await cup.report(begun, "played")
    order = []
    while lease := await cup.claim():
        order.append((lease["team_name"], lease["software_version"]))
        await cup.report(lease, "build_failed")
    assert order == [
        *[("Ants", "v1"), ("Ants", "v2")],
        *[("Bees", "try 1"), ("Cats", "try 1"), ("Ants", "try 2")],
    ]


async def test_a_queue_that_never_empties_lets_one_try_through_while_each_bot_waits(api):
    cup, order = await host(api), ""
    for team in ("Ants", "Bees", "Cats"):
        await cup.try_out(team)
    await cup.hand_in("Dogs")
    for turn in range(6):
        lease = await cup.claim()
        if not lease["practice"]:
            await cup.hand_in("Dogs", f"# {turn}")
        await cup.report(lease, "build_failed")
        order += lease["team_name"][0]
    assert order == "ADBDCD"


async def test_a_low_disk_takes_bots_and_no_tries(serve, tmp_path, monkeypatch):
    cup = await host(api := await serve(database_disk=tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**9))
    await api.app[STORAGE].catch_up()
    assert (await cup.try_out(expect=503))["error"] == "disk_low"
    await cup.hand_in()


async def test_nothing_is_sent_to_a_server_that_would_take_a_try_for_a_bot(aiohttp_server):
    replies = {
        "/contest/cup": {"entry": "cup/entry", "bots": "cup/bots", "base": 6, "length": 4},
        "/openapi.json": {"components": {"schemas": {"NewSubmission": {"properties": {}}}}},
    }

    async def answer(request):
        return web.json_response(replies[request.path])

    app = web.Application()
    app.add_routes(web.get(path, answer) for path in replies)
    uri = str((await aiohttp_server(app)).make_url("/contest/cup"))
    with pytest.raises(ContestError, match="too old for --practice"):
        await submit_source(uri, Source("bot.py", b""), team_token="a-token", practice=True)


async def test_a_try_is_no_part_of_a_final_and_does_not_hold_back_the_reveal(api):
    cup = await host(api, decided_by="final")
    await cup.hand_in()
    await cup.judge_next()
    await cup.try_out("Ants", "# played")
    await cup.report(await cup.claim(), "played")
    await cup.try_out("Ants", "# waiting")
    await cup.post("/close")
    await cup.try_out("Ants", "# after the end", expect=409)
    final = await cup.judge_next()
    assert (final["software_version"], final["practice"]) == ("v1", False)

    async def is_revealed():
        return await cup.state() == "revealed"

    await until(is_revealed)
    assert len((await cup.verified_record())["entries"]) == 2
    page = await Browser(api, f"team={token_of('Ants')}").open(f"{cup.uri}/team")
    assert (">final<" in page.html, ">replaced<" in page.html) == (True, False)


async def test_a_judge_reports_a_trys_games_once_and_gets_no_entry_for_it(api):
    cup = await host(api)
    tried = await cup.try_out()
    lease = await cup.claim()
    await api.post(f"{lease['self']}/entry", expect=409)
    for wrong in ({"board_number": 1}, {"code": [1]}, {"guesses": [[0, 0, 0, 99]]}):
        await cup.report(lease, game=GAME | wrong, expect=400)
    for number in (0, 0, 1):
        await cup.report(lease, game=GAME, game_number=number)
    assert (await cup.read(tried))["tried_games"] == [GAME, GAME]
    await cup.let_leases_lapse()
    await cup.claim()
    assert (await cup.read(tried))["tried_games"] == []


async def test_a_team_that_has_only_tried_does_not_expire_with_its_practice(api):
    cup = await host(api)
    tried = await cup.try_out()
    await cup.enter("Ants", practice=True, team_token=token_of("Ants"))
    assert await delete_idle_practice(api.database, timedelta()) == 1
    assert (await cup.read(tried))["state"] == "queued"


async def test_the_consoles_first_page_says_which_language_lacks_a_judge(api):
    cup = await host(api)
    await cup.hand_in("Ants", "class Bot {}", "Bot.java")
    for languages, is_told in [(["python"], True), (["java"], False)]:
        await cup.claim(languages)
        page = await Browser(api).open(f"{cup.uri}/console")
        assert ("Bots in Java wait, since no running judge has that" in page.html) == is_told
