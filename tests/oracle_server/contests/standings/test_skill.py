"""Contests that are scored by skill."""

import asyncio
import re
from copy import deepcopy
from math import prod

import pytest

from bots.entering import play_contest
from contest.competition.audit.record import Fault
from contest.competition.luck import Luck
from oracle_server.contests.standings import adjuster, scoreboard
from oracle_server.contests.standings.adjuster import Adjuster
from oracle_server.contests.standings.luck_test import LuckTester
from oracle_server.database.pool import DatabaseAway
from oracle_server.web.keys import key_of
from tests.support.organising import organise, rows_of, until, verify
from tests.support.standings import entry_number

BOARDS = [
    {"base": 6, "length": 4, "games": 3},
    {"base": 20, "length": 10, "games": 2},
    {"base": 3, "length": 3, "games": 1, "oracle_type": "evil"},
]
TAKE_TURN = Adjuster.take_turn


@pytest.fixture
def held_up(monkeypatch):
    """Servers that start from now on adjust nothing. The test takes the turns."""

    async def do_nothing(self):
        return False

    monkeypatch.setattr(Adjuster, "take_turn", do_nothing)


async def adjust_all(api):
    own = Adjuster(api.database)
    while await TAKE_TURN(own):
        pass


async def test_sixty_games_put_three_close_bots_in_their_true_order(api):
    cup = await organise(api, scoring="skill", games=60)
    truths = {"most-parts": 5668 / 1296, "knuth": 5801 / 1296, "first-consistent": 7471 / 1296}
    for name in truths:
        await play_contest(cup.uri, name, name)

    rows = [await cup.scored(name) for name in truths]

    assert [(await cup.scored(name))["rank"] for name in truths] == [1, 2, 3]
    for row, truth in zip(rows, truths.values(), strict=True):
        assert row["score"] == pytest.approx(truth, abs=3 * row["score_margin"])
        assert row["score"] == row["boards"][0]["adjusted_mean"]
        assert row["score_margin"] < row["margin"]
    assert (cup.contest["codes"], cup.contest["score_method"]) == ("private", "luck/1")


async def test_each_board_has_its_figures_everywhere_and_verify_recomputes_the_score(api):
    cup = await organise(api, scoring="skill", boards=BOARDS)
    await play_contest(cup.uri, "Ants", "large", effort=0.02)
    row = await cup.scored()
    small, large, evil = row["boards"]

    assert [(each["base"], each["solved"]) for each in row["boards"]] == [(6, 3), (20, 2), (3, 1)]
    assert (large["adjusted_mean"], evil["adjusted_mean"]) == (None, None)
    assert row["score"] == pytest.approx(
        prod([small["adjusted_mean"], large["mean"], evil["mean"]]) ** (1 / 3)
    )
    [sheet] = rows_of(await cup.results_csv())
    assert float(sheet["score"]) == row["score"]
    assert float(sheet["6x4 adjusted_mean"]) == small["adjusted_mean"]
    assert float(sheet["3x3 evil mean"]) == evil["mean"]
    assert (await cup.get("/results.json"))["teams"][0]["boards"] == row["boards"]
    page = await api.page(cup.uri)
    assert f"<small>20x10</small> {large['mean']:.2f}" in page
    assert f"{row['mean']:.3f}" not in page
    assert "On 6x4 the luck of the draw is taken out" in page
    assert "On 20x10 and 3x3 evil luck is not measured" in page

    await cup.post("/reveal")
    record = await cup.verified_record()
    team_page = await api.page(f"{cup.uri}/standings/{record['entries'][0]['entry']}")
    assert f"{row['score']:.3f}" in team_page
    assert set(re.findall(r'class="board">(.*?)<', team_page)) == {"6x4", "20x10", "3x3 evil"}
    assert record["standings"][0]["score"] == row["score"]
    flattered, from_the_future = deepcopy(record), deepcopy(record)
    flattered["standings"][0]["score"] -= 0.0001
    from_the_future["rules"]["score_method"] = "luck/2"
    for forged, fault in [(flattered, "score is given as"), (from_the_future, "Upgrade")]:
        with pytest.raises(Fault, match=fault):
            verify(forged)


async def test_a_classic_contest_has_boards_but_no_score(api):
    cup = await organise(api)
    await cup.play("Ants", [4, 5])
    row = await cup.scored()
    board = {"base": 6, "length": 4, "games": 3, "solved": 2, "mean": 4.5, "adjusted_mean": None}
    board["generator"] = "uniform"
    assert (row["boards"], row["score"], row["score_margin"]) == ([board], None, None)
    assert not await api.database.fetchval("SELECT count(*) FROM games WHERE awaits_luck")


async def test_a_replay_shows_the_luck_that_was_stored(api):
    cup = await organise(api, scoring="skill", games=1)
    entry = await cup.enter()
    await api.play_out(entry["oracle_URIs"][0])
    row = await cup.scored()

    page = await api.page(f"{entry['self']}/games/1")

    lucks = [
        float(text.replace("\N{MINUS SIGN}", "-"))
        for text in re.findall(r'luck">Luck (.*?)<', page)
    ]
    assert f"counts as <strong>{row['score']:.2f}</strong>" in page
    assert row["guesses"] + sum(lucks) == pytest.approx(row["score"], abs=0.005 * len(lucks))


async def test_final_standings_wait_for_the_last_score(held_up, api, monkeypatch):
    cup = await organise(api, scoring="skill")
    await cup.play("Ants", [3, 3, 3])
    assert (await cup.get("/results.json"))["teams"][0]["score_pending"]
    await cup.post("/reveal")
    board = await api.get(cup.contest["leaderboard"])
    assert (board["final"], board["ranked"][0]["score_pending"]) == (False, True)
    assert "These results are final" not in await api.page(cup.uri)
    with monkeypatch.context() as impatient:
        impatient.setattr(scoreboard, "WAIT_FOR_SCORES_SECONDS", 0)
        for path in ("/audit", "/results.json", "/results.csv", "/projector/rows"):
            assert (await cup.get(path, expect=503))["error"] == "scores_pending"

    download = asyncio.create_task(cup.verified_record())
    await adjust_all(api)

    assert (await download)["standings"][0]["score"] != 3
    assert (await api.get(cup.contest["leaderboard"]))["final"]
    assert "These results are final" in await api.page(cup.uri)


async def test_under_a_freeze_earlier_games_are_adjusted_and_later_ones_never_show(held_up, api):
    cup = await organise(api, scoring="skill")
    entry = await cup.play("Ants", [3])
    await cup.post("/freeze")
    await adjust_all(api)
    frozen = await api.get(cup.contest["leaderboard"])
    assert frozen["ranked"][0]["score"] != 3

    await api.solve(entry["oracle_URIs"][1])
    assert await api.get(cup.contest["leaderboard"]) == frozen
    await adjust_all(api)
    assert await api.get(cup.contest["leaderboard"]) == frozen
    assert (await cup.get("/leaderboard"))["ranked"][0]["score"] != frozen["ranked"][0]["score"]


async def test_entries_take_turns_and_one_that_fails_holds_up_no_other(held_up, api, monkeypatch):
    monkeypatch.setattr(adjuster, "GAMES_PER_TURN", 2)
    cup = await organise(api, scoring="skill", games=6)
    for team in ("Broken", "Ants", "Bees"):
        await cup.play(team, [2] * 6)
    await api.database.execute(
        "UPDATE guesses SET full_count = 99 FROM games WHERE id = game_id AND entry_id = 1"
    )
    own = Adjuster(api.database)

    with pytest.raises(ValueError, match="99"):
        await TAKE_TURN(own)
    for _ in range(2):
        await TAKE_TURN(own)

    query = "SELECT count(luck) FROM games GROUP BY entry_id ORDER BY entry_id"
    assert [count for (count,) in await api.database.fetch(query)] == [0, 2, 2]


async def test_a_turn_that_dies_leaves_nothing_and_several_servers_adjust_each_game_once(
    held_up, api, monkeypatch
):
    monkeypatch.setattr(adjuster, "GAMES_PER_TURN", 3)
    cup = await organise(api, scoring="skill", games=20)
    for team in ("Ants", "Bees"):
        await play_contest(cup.uri, team, "random-consistent")
    store_luck = adjuster.store_luck

    async def store_and_die(transaction, luck):
        await store_luck(transaction, luck)
        transaction.terminate()

    with monkeypatch.context() as crashing:
        crashing.setattr(adjuster, "store_luck", store_and_die)
        with pytest.raises(DatabaseAway):
            await TAKE_TURN(Adjuster(api.database))
    assert await api.database.fetchval("SELECT count(luck) FROM games") == 0

    await asyncio.gather(*(adjust_all(api) for _ in range(4)))

    assert await api.database.fetchval("SELECT array_agg(games) FROM scorings") == [20, 20]
    await cup.post("/reveal")
    await cup.verified_record()


async def test_the_luck_test_uses_the_adjusters_pass_and_adds_only_the_open_games(api, monkeypatch):
    weighed, weigh = [], Luck.weigh
    monkeypatch.setattr(Luck, "weigh", lambda *given: weighed.extend(given[2]) or weigh(*given))
    cup = await organise(api, scoring="skill", games=12)
    entry = await cup.play("Cheat", [1] * 11)
    await cup.scored("Cheat")

    async def tested():
        [row] = (await cup.get("/leaderboard"))["ranked"]
        return row["luck_test"] == "tested" and row

    row = await until(tested)
    tester = api.app[key_of(LuckTester)]
    tester.ask_for([await entry_number(api, entry)])  # as a look during the test does
    await tester.test_next()
    assert (row["suspicious"], row["luck_games"], weighed) == (True, 12, [[]])
