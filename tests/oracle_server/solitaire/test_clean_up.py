import asyncio
from datetime import timedelta

from oracle_server.database.chores import do_if_due
from oracle_server.oracles import feature as oracles
from oracle_server.solitaire.feature import CLEAN_UP
from oracle_server.web.keys import SETTINGS
from tests.support.server import id_of
from tests.support.solitaire import guess, miss, new_game

JUST_UNDER = timedelta(days=14, minutes=-5)
JUST_OVER = timedelta(days=14, minutes=5)
LONG_AGO = timedelta(days=400)


async def aged_game(api, created, guessed=None):
    game = await new_game(api)
    if guessed:
        await guess(api, game, await miss(api, game))
    await api.database.execute(
        "UPDATE games SET created_at = created_at - $2::interval,"
        " last_guess_at = last_guess_at - $3::interval WHERE id = $1",
        game["id"],
        created,
        guessed,
    )
    return game["id"]


async def games_left(api):
    return {row["id"] for row in await api.database.fetch("SELECT id FROM games")}


async def wait_for_the_first_run(api):
    """The server's own, as it starts."""
    query = "SELECT due_at - clock_timestamp() FROM chores WHERE name = $1"
    while (due_in := await api.database.fetchval(query, CLEAN_UP.name)) is None:  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    return due_in


async def test_a_game_goes_fourteen_days_after_its_last_guess_or_else_its_creation(api):
    kept = {await aged_game(api, JUST_UNDER), await aged_game(api, LONG_AGO, JUST_UNDER)}
    await aged_game(api, JUST_OVER)
    await aged_game(api, LONG_AGO, JUST_OVER)
    await CLEAN_UP.do(api.database)
    assert await games_left(api) == kept


async def test_it_spares_other_games_and_their_expiry_spares_solitaire(api):
    game = await aged_game(api, JUST_UNDER)
    for chore in oracles.FEATURE.chores(api.app[SETTINGS]):
        await chore.do(api.database)
    duel = id_of(await api.new_oracle())
    await api.database.execute(
        "UPDATE games SET kind = 'duel', created_at = '2020-01-01' WHERE id = $1", duel
    )
    await CLEAN_UP.do(api.database)
    assert await games_left(api) == {game, duel}


async def test_a_server_does_it_as_it_starts_and_again_in_a_day(serve):
    api = await serve(with_chores=True)
    assert timedelta(hours=23) < await wait_for_the_first_run(api) <= timedelta(days=1)


async def test_it_runs_once_however_many_servers_there_are(serve):
    servers = [await serve() for _ in range(3)]  # whose own loops cannot take this test's turn
    api = servers[0]

    async def runs():
        return sum(await asyncio.gather(*(do_if_due(each.database, CLEAN_UP) for each in servers)))

    assert [await runs(), await runs()] == [1, 0]
    await aged_game(api, JUST_OVER)
    await api.database.execute("UPDATE chores SET due_at = now()")
    assert [await runs(), await runs()] == [1, 0]
    assert not await games_left(api)
