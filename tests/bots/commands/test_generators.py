import asyncio
import json
import re
import shlex

import pytest

from tests.support.processes import BOT, run_command

ALTERNATING = ["--base", 5, "--length", 4, "--generator", "alternating"]
MYSTERY = {"name": "mystery", "secret": True, "parts": [{"palette": [1, 2]}, {"colours": 1}]}


def test_bench_plays_each_code_of_an_even_set_once(oracle_bot, tmp_path):
    options = ["--strategy", "knuth", "--json", "--games-file", games := tmp_path / "games"]
    result = json.loads(oracle_bot("bench", *ALTERNATING, *options).out)
    codes = [tuple(json.loads(line)["code"]) for line in games.read_text().splitlines()]
    assert sorted(codes) == [(a, b, a, b) for a in range(5) for b in range(5) if a != b]
    assert result["generator"] == "alternating"
    assert result["adjusted_mean"] == pytest.approx(result["guesses"] / 20)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_recipes_file_draws_the_codes_and_a_worst_game_can_be_watched(
    oracle_bot, tmp_path, encoding
):
    (file := tmp_path / "mystery.json").write_text(json.dumps(MYSTERY), encoding)
    run = oracle_bot("bench", "--generator", file, "--strategy", "knuth")
    assert "100 games" in run.out
    command, guesses = re.search(r"oracle-bot (solve .*)  # (\d+ guesses)", run.out).groups()
    watched = oracle_bot(*shlex.split(command)).out
    assert "6x4 mystery: at most 22 codes" in watched
    assert f"Solved in {guesses}" in watched


def test_compare_gives_each_bot_the_sample(oracle_bot):
    result = json.loads(oracle_bot("compare", "learner", "knuth", *ALTERNATING, "--json").out)
    assert (result["a"]["games"], result["verdict"]) == (20, "A is better: it needs fewer guesses.")


def test_play_counts_within_the_recipe(oracle_bot):
    run = oracle_bot("play", *ALTERNATING[:-1], "two-fixed", typed="4444\nq\n")
    assert "has 16 codes" in run.out
    assert "drawn evenly from the colours 0, 1" in run.out
    assert "16 codes left" in run.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bench", "--generator", "two-colors"], "should be one of uniform"),
        (["bench", "--generator", "{"], "is not JSON"),
        (["bench", "--generator", "distinct", "--base", 3], "can give no code on 3x4"),
        (["bench", "--generator", "distinct", "--preset", "jam"], "--preset sets the games"),
        (["play", "--generator", "distinct", "--oracle", "evil"], "evil oracle draws no code"),
        (["solve", "--generator", "distinct", "--code", "1123"], "never draws that code"),
    ],
)
def test_a_generator_that_cannot_work_is_refused(oracle_bot, arguments, cause):
    run = oracle_bot(*arguments)
    assert run.status == 2
    assert cause in " ".join(run.err.replace("│", " ").split())


async def test_a_contests_generators_are_benched_but_for_the_secret_ones(api):
    boards = [{"base": 4, "length": 3, "games": 9, "generator": g} for g in ("distinct", MYSTERY)]
    contest = await api.new_contest(boards=boards)
    command = [*BOT, "bench", "--contest", contest["self"], "--strategy", "knuth", "--json"]
    run = await asyncio.to_thread(run_command, *command)
    assert [board["generator"] for board in json.loads(run.stdout)["boards"]] == ["distinct"]
    assert "4x3 mystery cannot be drawn offline" in " ".join(run.stderr.split())
