"""Bots play, and their guesses are packed, while the servers and PostgreSQL are killed."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from datetime import timedelta
from functools import partial
from random import Random

import aiohttp
import psutil

from contest import score
from oracle_server.database.pool import DatabaseAway, open_database
from oracle_server.database.private.cluster import private_cluster
from oracle_server.games.packs import pack_guesses, turn_columns, turns_in
from oracle_server.settings import Settings
from tests.oracle_server.process.fault_bots import LISTABLE, Bots, all_codes
from tests.support.postgres import fetch, fetch_value, on_connection, run
from tests.support.processes import (
    PATIENCE_SECONDS,
    call,
    eventually,
    postgres_processes,
    postmaster,
)

BOARDS = [
    {"base": 5, "length": 4, "games": 6},
    {"base": 5, "length": 4, "games": 2, "max_guesses": 3},  # most of these are lost
    {"base": 4, "length": 4, "games": 4, "oracle_type": "evil"},
]
# Its oracle must compile its kernels first, which is too slow for the short form.
SAMPLED_BOARD = {"base": 12, "length": 8, "games": 1, "oracle_type": "evil", "max_guesses": 6}


def kill_and_restart(server):
    server.kill()
    server.start()


def kill_postgresql(data_dir, random):
    """Its main process, one of the others, or all of them."""
    main, everyone = postmaster(data_dir), postgres_processes(data_dir)
    for victim in random.choice([[main], [random.choice(everyone)], everyone]):
        with suppress(psutil.NoSuchProcess):
            victim.kill()


def plan_kills(count, servers, data_dir, random):
    """Each gets its turn. PostgreSQL also goes last, to leave the servers with stale caches."""
    postgresql = partial(kill_postgresql, data_dir, random)
    choices = [postgresql, *(partial(kill_and_restart, server) for server in servers)]
    kills = [choices[turn % len(choices)] for turn in range(count - 1)]
    random.shuffle(kills)
    return [*kills, postgresql]


async def keep_packing(url, bots):
    """Games at play too, and so often that kills strike in the middle. So do the servers."""
    async with open_database(Settings(database_url=url), size=1, query_seconds=20) as database:
        while not bots.winding_up:
            with suppress(DatabaseAway):
                await database.execute("UPDATE chores SET due_at = now()")
                await pack_guesses(database, timedelta(seconds=0.05))
            await asyncio.sleep(0.02)


async def play_under_fire(url, contest, servers, kills, random):
    async def let_the_bots_play():
        target = bots.guesses + random.randint(200, 400)
        async with asyncio.timeout(PATIENCE_SECONDS):
            while bots.guesses < target:  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    async with aiohttp.ClientSession() as session, asyncio.TaskGroup() as tasks:
        bots = Bots(session, servers, random)
        tasks.create_task(bots.watch(contest))
        tasks.create_task(keep_packing(url, bots))
        for number in range(6):
            tasks.create_task(bots.keep_entering(contest, f"bot{number}", in_batches=number < 2))
        for kill in kills:
            await let_the_bots_play()
            await asyncio.to_thread(kill)
        await let_the_bots_play()
        bots.winding_up = True
    return bots


def stored_turns(url):
    turns = defaultdict(list)
    query = f"SELECT id, length, {turn_columns('games.id', '0', '32767')} FROM games"
    for game in on_connection(url, lambda connection: connection.fetch(query)):
        for attempt, turn, _ in turns_in(game, 0, 32767):
            turns[game["id"]].append(turn)
            assert attempt == len(turns[game["id"]])
    return turns


def assert_every_game_is_sound(url, turns):
    """Its counters agree with its guesses, and some code explains all of its verdicts."""
    query = "SELECT id, base, length, code, witnesses, attempts, solved FROM games"
    for game, base, length, code, witnesses, attempts, solved in fetch(url, query):
        assert (attempts, solved) == (len(turns[game]), turns[game][-1][1][0] == length)
        if code:
            suspects = [code]
        elif base**length <= LISTABLE:
            suspects = all_codes(base, length)
        else:
            suspects = [witnesses[:length]]
        assert any(
            all(score(suspect, guess) == verdict for guess, verdict in turns[game])
            for suspect in suspects
        )


def recount(bots):
    totals = {}
    for team, games in bots.games_of_team.items():
        endings = [(len(bots.told[game]), *bots.told[game][-1]) for game in games]
        wins = [count for count, guess, (full, _) in endings if full == len(guess)]
        totals[team] = (len(wins), sum(wins), max(wins))
    return totals


def standings_on(server, contest_path):
    board = call(f"{server.url}{contest_path}/leaderboard")
    assert not board["training"]
    return {
        row["team_name"]: (row["solved"], row["guesses"], row["worst"]) for row in board["ranked"]
    }


def test_nothing_acknowledged_is_lost_doubled_or_changed_by_sigkill(
    launch_server, used_data_dir, pytestconfig
):
    count, random = pytestconfig.getoption("kills"), Random(4)
    with private_cluster(Settings(data_dir=used_data_dir, workers=2)) as url:
        unlimited = {"ORACLE_RATE_LIMITS": "off", "ORACLE_MAX_TEAMS": 1_000_000}
        options = {"data_dir": used_data_dir.with_name("servers"), **unlimited}
        servers = [launch_server("--database-url", url, **options) for _ in range(2)]
        for server in servers:
            server.wait_until_serving()
        boards = [*BOARDS, SAMPLED_BOARD] if count > 10 else BOARDS
        contest = call(f"{servers[0].url}/newcontest", {"boards": boards})
        contest_path = contest["self"].removeprefix(servers[0].url)

        kills = plan_kills(count, servers, used_data_dir, random)
        bots = run(play_under_fire(url, contest, servers, kills, random))

        packs = fetch_value(url, "SELECT count(*) FROM packs")
        print(f"{count} kills, {bots.guesses:,} guesses, {packs:,} packs, {bots.retries:,} retries")
        assert bots.retries > 0
        assert packs > 0
        turns = stored_turns(url)
        assert turns == bots.told
        assert_every_game_is_sound(url, turns)
        # A stale reading may be a second old, but a miscount would stay.
        expected = recount(bots)
        eventually(lambda: all(standings_on(each, contest_path) == expected for each in servers))
