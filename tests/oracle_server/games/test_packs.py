"""Packing changes where guesses lie, and nothing that anybody is told."""

import asyncio
import threading
import zlib
from datetime import timedelta
from types import SimpleNamespace

import asyncpg

from oracle_server.games import packs
from oracle_server.games.packs import pack_guesses
from tests.support import solitaire
from tests.support.organising import organise, until
from tests.support.server import counts, id_of

AT_ONCE = timedelta()


async def loose_games(api):
    return {row[0] for row in await api.database.fetch("SELECT game_id FROM guesses")}


async def test_games_that_are_over_or_idle_are_packed_and_those_at_play_are_not(api, monkeypatch):
    monkeypatch.setattr(packs, "_GAMES_AT_ONCE", 2)
    won, idle, at_play = [await api.new_oracle() for _ in range(3)]
    lost = await api.new_oracle(max_guesses=1)
    await api.solve(won, 3)
    for uri in (lost, idle, at_play):
        await api.guess(uri, await api.miss(uri))
    earlier = "UPDATE games SET last_guess_at = now() - interval '61 minutes' WHERE id = $1"
    await api.database.execute(earlier, id_of(idle))

    assert [await pack_guesses(api.database) for _ in range(2)] == [3, 0]
    assert await loose_games(api) == {id_of(at_play)}


async def test_a_server_packs_by_itself(serve):
    api = await serve()
    await api.solve(await api.new_oracle(), 2)
    await serve(with_chores=True)
    await until(lambda: api.database.fetchval("SELECT count(*) FROM packs"))
    assert await loose_games(api) == set()


async def test_compressing_leaves_the_event_loop_free(api, monkeypatch):
    await api.solve(await api.new_oracle(), 2)
    threads = []

    def compress(turns):
        threads.append(threading.current_thread())
        return zlib.compress(turns)

    monkeypatch.setattr(packs, "zlib", SimpleNamespace(compress=compress))
    assert await pack_guesses(api.database) == len(threads) == 1
    assert threading.current_thread() not in threads


async def test_every_reader_gets_what_it_got_before(api):
    cup = await organise(api, scoring="skill", codes="private")
    entry = await cup.play("Ants", [1, 2, 300])
    await cup.scored()
    await cup.post("/reveal")
    wide = await api.new_oracle(base=100, length=40)
    await api.batch(*[(wide, [digit] * 40) for digit in range(100)] * 3)
    game = await solitaire.new_game(api)
    await solitaire.guess(api, game, await solitaire.miss(api, game))

    async def read_all():
        uris = [*entry["oracle_URIs"], wide, f"{solitaire.GAMES}/{game['id']}", f"{cup.uri}/audit"]
        return [await api.get(uri) for uri in uris]

    before = await read_all()
    await pack_guesses(api.database, AT_ONCE)
    assert await loose_games(api) == set()
    assert await read_all() == before
    assert [len(each["guesses"]) for each in before[:5]] == [1, 2, 300, 300, 1]


async def test_a_packed_guess_can_be_sent_again_but_not_changed(api):
    uri = await api.new_oracle(base=100, length=3)
    guesses = [(uri, [n // 100, n % 100, 0], n + 1) for n in range(300)]
    await api.database.execute(r"UPDATE games SET code = '\x010203'")
    first = await api.batch(*guesses[:200])
    await pack_guesses(api.database, AT_ONCE)
    first += await api.batch(*guesses[200:])

    assert await api.batch(*guesses) == first
    assert (await api.guess(uri, [9, 9, 9], attempt=129, expect=409))["error"] == "attempt_taken"


async def test_an_evil_game_goes_on_from_its_packs_as_it_would_have(serve):
    api = await serve()
    packed, twin = [await api.new_oracle(oracle_type="evil") for _ in range(2)]
    await api.database.execute("UPDATE games SET seed = (SELECT seed FROM games LIMIT 1)")
    guesses = [[0, 0, 1, 1], [2, 2, 3, 3], [4, 0, 2, 5], [1, 3, 4, 5]]
    expected = [counts(await api.guess(twin, guess)) for guess in guesses]

    verdicts = []
    for guess in guesses:
        verdicts.append(counts(await api.guess(packed, guess)))
        await pack_guesses(api.database, AT_ONCE)
    assert verdicts == expected
    assert [counts(each) for each in (await api.get(packed))["guesses"]] == expected


async def test_a_game_that_is_being_deleted_is_passed_over_and_takes_its_packs_along(
    api, database_url
):
    uri = await api.new_oracle()
    await api.guess(uri, await api.miss(uri))
    await pack_guesses(api.database, AT_ONCE)
    await api.solve(uri)

    other = await asyncpg.connect(database_url)
    async with other.transaction():
        await other.execute("SELECT FROM games FOR UPDATE")
        assert await pack_guesses(api.database) == 0
        await other.execute("DELETE FROM games")
    await other.close()
    assert await api.database.fetchval("SELECT count(*) FROM packs") == 0


async def test_two_servers_that_pack_during_play_lose_and_double_nothing(api):
    uris = [await api.new_oracle(base=100, length=10) for _ in range(8)]

    async def play():
        for digit in range(25):
            await api.batch(*[(uri, [digit] * 10) for uri in uris])

    async def pack():
        while not playing.done():
            await pack_guesses(api.database, AT_ONCE)

    playing = asyncio.create_task(play())
    await asyncio.gather(playing, pack(), pack())
    for uri in uris:
        assert [each["submission"][0] for each in (await api.get(uri))["guesses"]] == [*range(25)]
