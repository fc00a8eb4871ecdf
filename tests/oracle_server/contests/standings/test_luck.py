from random import Random

import numpy as np
import pytest

from bots.entering import play_contest
from bots.offline.bench import play_out
from bots.strategies.catalogue import STRATEGY_NAMES, make_strategy
from contest import Board, Turn, all_codes, code_in, consistent, new_game, score
from contest.competition.luck import Luck
from oracle_server.contests.standings.luck_test import LuckTester
from oracle_server.web.keys import key_of
from tests.support.organising import organise, rows_of, until

BOARD = Board(6, 4)


def luck_of(histories, board=BOARD):
    luck = Luck()
    luck.weigh(board, histories)
    return luck


def honest_games(name, count, board=BOARD):
    strategy = make_strategy(name, board, seed=1, effort=0.05)
    games = [new_game(board, seed=seed) for seed in range(count)]
    for game in games:
        play_out(game, strategy.new_player())
    return [game.history for game in games]


def patient_cheat(code, random):
    """Never wins by luck: it picks the most telling of three probes, until one code is left."""
    candidates, history = all_codes(BOARD), []
    while len(candidates) > 1:
        probes = {BOARD.random_code(random) for _ in range(3)} - {code}
        turns = [Turn(probe, score(code, probe)) for probe in sorted(probes)]
        history.append(min(turns, key=lambda turn: len(consistent(candidates, [turn]))))
        candidates = consistent(candidates, history[-1:])
    return [*history, Turn(code_in(candidates, 0), score(code, code))]


@pytest.mark.parametrize("name", [name for name in STRATEGY_NAMES if name != "auto"])
def test_none_of_our_strategies_is_flagged_at_any_point_of_its_play(name):
    board = Board(5, 4)
    games = honest_games(name, 200, board)
    for turns in (1, 3, 100):
        luck = luck_of([history[:turns] for history in games], board)
        assert not luck.suspicious
        assert abs(luck.sigmas) < 3.5


def test_a_cheat_that_wins_only_when_one_candidate_is_left_is_flagged():
    random = Random(1)
    luck = luck_of([patient_cheat(BOARD.random_code(random), random) for _ in range(50)])
    assert luck.suspicious
    assert luck.sigmas > 6


def test_one_first_guess_win_is_far_out_but_not_flagged():
    luck = luck_of([[Turn((0, 1, 2, 3), score((0, 1, 2, 3), (0, 1, 2, 3)))]])
    assert luck.sigmas > 4
    assert not luck.suspicious


def test_sigmas_have_mean_zero_and_variance_one_over_all_codes():
    board, guess = Board(4, 3), (0, 0, 1)
    codes = map(board.code_at, range(board.size))
    sigmas = [luck_of([[Turn(guess, score(code, guess))]], board).sigmas for code in codes]
    assert (np.mean(sigmas), np.var(sigmas)) == pytest.approx((0, 1))


async def settled_rows(cup):
    async def look():
        rows = (await cup.get("/leaderboard"))["ranked"]
        return all(row["luck_test"] != "pending" for row in rows) and rows

    return {row["team_name"]: row for row in await until(look)}


async def test_a_bot_that_learnt_the_shared_codes_under_another_name_is_flagged_yet_ranked(api):
    cup = await organise(api, games=40)
    scout = await cup.enter("Scout", entry_key="key")
    await play_contest(cup.uri, "Scout", "knuth", version="1", entry_key="key")
    learnt = [(await api.get(uri))["guesses"][-1]["submission"] for uri in scout["oracle_URIs"]]
    uris = (await cup.enter("Cheat"))["oracle_URIs"]
    assert not (await settled_rows(cup))["Cheat"]["suspicious"]
    for uri in uris:
        candidates = learnt
        while True:
            guess = candidates[0]
            verdict = tuple((await api.guess(uri, guess)).values())
            if verdict[0] == 4:
                break
            candidates = [code for code in candidates if score(code, guess) == verdict]
        learnt.remove(guess)  # without this, one deal in fifty is not lucky enough
    rows = await settled_rows(cup)
    assert [(name, row["suspicious"]) for name, row in rows.items()] == [
        ("Cheat", True),
        ("Scout", False),
    ]
    assert [row["suspicious"] for row in rows_of(await cup.results_csv())] == ["true", "false"]
    assert "suspicious" not in str(await api.get(cup.contest["leaderboard"]))


async def test_a_finished_entry_is_tested_though_nobody_looks(api):
    cup = await organise(api)
    await cup.play("Ants", [3, 3, 3])
    await api.app[key_of(LuckTester)].ask_for_finished()
    assert (
        await until(lambda: api.database.fetchval("SELECT games FROM luck_tests WHERE final")) == 3
    )


@pytest.mark.parametrize(
    ("board", "status", "note"),
    [
        ({"base": 100, "length": 40}, "board_too_large", "too large for the luck test on 100x40"),
        ({"oracle_type": "evil"}, "not_applicable", "fair oracles"),
    ],
)
async def test_the_luck_test_says_where_it_cannot_be_used(api, board, status, note):
    cup = await organise(api, **board)
    await cup.enter()
    reply = await cup.get("/leaderboard")
    assert [(row["luck_test"], row["suspicious"]) for row in reply["ranked"]] == [(status, None)]
    assert note in reply["luck_note"]


async def test_on_a_large_board_a_sample_of_the_games_is_tested(api):
    cup = await organise(api, base=8, length=7, games=200)
    await cup.enter("Ants")
    assert (await settled_rows(cup))["Ants"]["luck_games"] == 128
