"""The client against the real server, on real PostgreSQL."""

import asyncio
import json
import signal

import pytest

from bots.client.errors import ContestError
from bots.entering import play_contest
from tests.support.organising import organise
from tests.support.processes import BOT, run_command

KNUTH_THAT_CAN_DIE = """
import itertools, os, signal
from bots import make_strategy
from contest import Board

knuth = make_strategy("knuth", Board(6, 4))
calls = itertools.count()

def guess(board, history):
    if str(next(calls)) == os.environ["DIE_AT_CALL"]:
        os.kill(os.getpid(), signal.SIGKILL)
    return knuth.new_player()(history)
"""


async def test_a_bot_killed_in_mid_contest_resumes_without_a_wasted_guess(api, bot_file, tmp_path):
    contest = await api.new_contest(codes="all", games=1296)
    command = [*BOT, "enter", contest["self"], "--team", "Ants", "--json"]
    command += ["--strategy", bot_file(KNUTH_THAT_CAN_DIE), "--state-dir", tmp_path]

    killed = await asyncio.to_thread(run_command, *command, DIE_AT_CALL=3200)
    assert killed.returncode == -signal.SIGKILL
    resumed = await asyncio.to_thread(run_command, *command, DIE_AT_CALL="none")
    assert "Resuming the ranked entry" in resumed.stderr

    result = json.loads(resumed.stdout)
    leaderboard = await api.get(contest["leaderboard"])
    assert leaderboard["training"] == []
    for row in (result, *leaderboard["ranked"]):
        assert (row["solved"], row["guesses"], row["worst"]) == (1296, 5801, 5)


async def test_a_rosters_token_alone_is_enough_to_enter(api, tmp_path):
    cup = await organise(api, games=2, admission="roster")
    [ticket] = await cup.roster("Name,Student number\nZoë Alpha,007")
    command = [*BOT, "enter", cup.uri, "--team-token", ticket["team_token"]]
    entered = await asyncio.to_thread(run_command, *command, "--state-dir", tmp_path)
    assert entered.returncode == 0, entered.stderr
    [row] = (await cup.get("/leaderboard"))["ranked"]
    assert (row["team_name"], row["solved"]) == (ticket["team_name"], 2)


async def test_several_boards_and_oracles_are_played_from_the_entry_uri(api):
    boards = [
        {"base": 4, "length": 3, "games": 5, "oracle_type": "evil"},
        {"base": 20, "length": 8, "games": 2},
        {"base": 3, "length": 9, "games": 1, "oracle_type": "nice"},
        {"base": 9, "length": 7, "games": 1, "max_guesses": 1},
    ]
    contest = await api.new_contest(boards=boards)
    outcome = await play_contest(contest["entry"], "Ants")
    [row] = (await api.get(contest["leaderboard"]))["ranked"]
    assert (outcome.tally.solved, outcome.tally.lost) == (8, 1)
    assert (row["solved"], row["guesses"]) == (8, outcome.tally.guesses)
    assert outcome.watch_url == contest["self"]


async def test_practice_keeps_the_ranked_entry_and_a_new_version_trains(api, tmp_path):
    contest = await api.new_contest()
    runs = [{"practice": True}, {"practice": True}, {}, {}, {"version": "2"}]
    outcomes = [
        await play_contest(contest["self"], "Ants", "knuth", state_dir=tmp_path, **run)
        for run in runs
    ]
    leaderboard = await api.get(contest["leaderboard"])
    assert [outcome.training for outcome in outcomes] == [True, True, False, False, True]
    assert (len(leaderboard["ranked"]), len(leaderboard["training"])) == (1, 3)


async def test_a_join_code_is_passed_on_and_its_absence_explained(api):
    contest = await api.new_contest(admission="join_code", join_code="open sesame")
    with pytest.raises(ContestError, match=r"403.*join_code"):
        await play_contest(contest["self"], "Ants", "knuth")
    outcome = await play_contest(contest["self"], "Ants", "knuth", join_code="open sesame")
    assert outcome.tally.solved == 3


async def test_two_bots_racing_on_one_entry_agree_with_the_server(api):
    contest = await api.new_contest(games=40)
    outcomes = await asyncio.gather(
        *(
            play_contest(
                contest["self"], "Ants", "random-consistent", entry_key="k" * 20, seed=seed
            )
            for seed in (1, 2)
        )
    )
    [row] = (await api.get(contest["leaderboard"]))["ranked"]
    assert row["solved"] == 40
    assert [outcome.tally.guesses for outcome in outcomes] == [row["guesses"]] * 2


async def test_the_http_bot_in_the_manual_plays_a_contest(api, manual_example, tmp_path):
    contest = await api.new_contest(base=20, length=10)
    (tmp_path / "walk.py").write_text(manual_example("def misfit"))
    (tmp_path / "http_bot.py").write_text(manual_example("def call"))
    run = await asyncio.to_thread(run_command, BOT[0], tmp_path / "http_bot.py", contest["self"])
    assert run.returncode == 0, run.stderr
    [row] = (await api.get(contest["leaderboard"]))["training"]
    assert row["solved"] == 3
