import asyncio
from datetime import UTC, datetime, timedelta

import asyncpg
import pytest

from contest.oracles.fair import FairOracle
from oracle_server.games.engine import ENGINE
from oracle_server.games.model import Guess
from oracle_server.games.run import Run
from oracle_server.games.store import GameStore
from oracle_server.players.duels.rulings import advance, advance_stalled
from tests.support.duels import matched, players, run_out_the_clock, soon
from tests.support.server import id_of

CODE = (0, 1, 2, 3)


def stored(database, query):
    """Waits on the database itself, since a request for the duel would move it on."""
    return soon(lambda: database.fetchval(query))


@pytest.fixture
async def guessing(api):
    """A duel in which Bees has to break ABCD: the breaker, the duel's URI and the game's id."""
    ants, bees = await players(api)
    uri = await matched(ants, bees)
    await ants.code(uri)
    return bees, uri, await api.database.fetchval("SELECT id FROM games")


async def winning_run(api, game_id):
    run = Run(await api.app[ENGINE].find(game_id, ["duel"]), [Guess(game_id, CODE)])
    run.record(CODE, *FairOracle(CODE).answer(CODE))
    return run


async def test_with_nobody_connected_real_clocks_draw_the_code_and_void_the_duel(api):
    ants, bees = await players(api)
    uri = await matched(ants, bees, round_seconds=2)

    await stored(api.database, "SELECT state = 'void' FROM duels")

    duel = await bees.get(uri)
    assert (duel["winner"], duel["reason"]) == (None, "nobody_moved")
    assert (await api.get("/rankings"))["rankings"] == []


async def test_the_breakers_clock_starts_when_the_server_draws_the_code(api):
    ants, bees = await players(api)
    uri = await matched(ants, bees)
    await api.database.execute("UPDATE rounds SET deadline = now() - interval '1 day'")

    await ants.code(uri, expect=409)

    duel = await bees.get(uri)
    assert duel["your_move"] == "guess"
    assert "text" not in duel["rounds"][0]
    left = datetime.fromisoformat(duel["rounds"][0]["deadline"]) - datetime.now(UTC)
    assert timedelta(minutes=8) < left <= timedelta(minutes=10)


async def test_a_maker_is_told_that_the_server_drew_their_code(api):
    ants, bees = await players(api)
    asked_for, drawn = await matched(ants, bees), await matched(ants, bees, length=5)
    await ants.post("/notices/browser")

    await ants.post(f"{asked_for}/code")
    await run_out_the_clock(api.database, drawn)

    rounds = [(await ants.get(uri))["rounds"][0] for uri in (asked_for, drawn)]
    assert [each["code_drawn"] for each in rounds] == [False, True]
    [notice] = (await ants.post("/notices/browser/collect"))["notices"]
    assert "the server drew your code" in notice["body"]
    assert notice["link"] == drawn


async def test_a_deadline_that_passes_while_no_server_runs_is_judged_by_the_next(
    serve, database_url
):
    first = await serve()
    ants, bees = await players(first)
    uri = await matched(ants, bees)
    await ants.code(uri)
    await bees.get(uri)
    await first.app.cleanup()
    connection = await asyncpg.connect(database_url)
    await run_out_the_clock(connection, uri)
    await connection.close()

    second = await serve()

    await stored(second.database, "SELECT state = 'finished' FROM duels")
    duel = await bees.at(second).get(uri)
    assert (duel["winner"], duel["reason"]) == ("Ants", "abandoned")


@pytest.mark.parametrize("noticed_by", ["a player", "the chore", "the deadline"])
async def test_a_win_counts_if_the_server_died_before_the_next_step(api, guessing, noticed_by):
    bees, uri, game_id = guessing
    await api.app[ENGINE].play_one(Guess(game_id, CODE), ["duel"], lambda: "a server about to die")

    if noticed_by == "a player":
        await bees.get(uri)
    elif noticed_by == "the chore":
        await advance_stalled(api.database)
    else:
        await run_out_the_clock(api.database, uri)

    await stored(api.database, "SELECT ending = 'solved' FROM rounds WHERE number = 0")
    assert (await bees.get(uri))["your_move"] == "code"


async def test_the_referee_waits_for_a_guess_that_is_committing_at_the_deadline(api, guessing):
    bees, uri, game_id = guessing
    run = await winning_run(api, game_id)

    async with api.database.transaction() as committing:
        assert await GameStore(committing).append([run]) == [run]
        await api.database.execute("UPDATE rounds SET deadline = now()")
        judging = asyncio.create_task(advance(api.database, id_of(uri)))
        await stored(
            api.database,
            """SELECT count(*) FROM pg_stat_activity
               WHERE datname = current_database() AND wait_event_type = 'Lock'""",
        )
    await judging

    duel = await bees.get(uri)
    assert (duel["rounds"][0]["ending"], duel["your_move"]) == ("solved", "code")


async def test_a_guess_that_began_in_time_cannot_commit_after_the_ruling(api, guessing):
    bees, uri, game_id = guessing
    run = await winning_run(api, game_id)

    async with api.database.transaction() as stalled:  # its now() stays before the deadline
        await run_out_the_clock(api.database, uri)
        await advance(api.database, id_of(uri))
        assert await GameStore(stalled).append([run]) == []

    duel = await bees.get(uri)
    assert (duel["reason"], duel["rounds"][0]["guesses"]) == ("abandoned", [])
