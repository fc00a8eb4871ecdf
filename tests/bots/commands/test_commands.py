import json
import subprocess
import sys

import pytest


def test_help_imports_neither_numba_nor_the_http_client_nor_its_models():
    command = [sys.executable, "-X", "importtime", "-m", "bots.cli", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "aiohttp", "pydantic"}


def test_bench_prints_one_json_object(oracle_bot):
    run = oracle_bot("bench", "--base", 6, "--length", 4, "--strategy", "knuth", "--json")
    result = json.loads(run.out)
    assert [result[key] for key in ("games", "solved", "guesses", "worst")] == [1296, 1296, 5801, 5]
    assert result["seconds"] > 0


def test_bench_draws_a_histogram(oracle_bot):
    lines = oracle_bot("bench", "--strategy", "knuth").out.splitlines()
    assert lines[-2].split() == ["5", "694", "█" * 40]
    assert "in 5,801 guesses: mean 4.476, worst 5" in lines[-1]


def test_bench_adjusts_fair_games_on_any_board(oracle_bot):
    def figures(*options):
        return json.loads(oracle_bot("bench", "--games", 40, "--json", *options).out)

    drawn = figures("--strategy", "knuth")
    assert drawn["adjusted_mean"] == pytest.approx(5801 / 1296, abs=0.04)
    assert 0 < drawn["adjusted_sd"] < 0.125
    walked = figures("--base", 12, "--length", 6, "--effort", 0.05)
    assert 0 < walked["adjusted_sd"] < 0.4
    assert (
        "luck taken out: mean 4.4" in oracle_bot("bench", "--games", 40, "--strategy", "knuth").out
    )
    for unadjusted in (["--oracle", "nice"], ["--raw"]):
        found = figures("--strategy", "knuth", *unadjusted)
        assert (found["adjusted_mean"], found["adjusted_sd"]) == (None, None)


def test_bench_repeats_its_drawn_games_unless_the_seed_changes(oracle_bot):
    def histogram(*seed):
        command = ["bench", "--strategy", "random-consistent", "--games", 60, "--json", *seed]
        return json.loads(oracle_bot(*command).out)["histogram"]

    assert histogram() == histogram() != histogram("--seed", 1)


def test_a_bot_that_prints_and_never_wins_still_gives_clean_json(oracle_bot, bot_file):
    name = bot_file("print('loading')\ndef guess(b, h):\n print('hm')\n return [0, 0, 0, 0]")
    run = oracle_bot("bench", "--strategy", name, "--oracle", "evil", "--max-guesses", 2, "--json")
    result = json.loads(run.out)
    assert (result["games"], result["solved"], result["worst"]) == (100, 0, None)
    assert result["attempts"] == 200
    assert run.err.split()[:2] == ["loading", "hm"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("bench --base 100 --length 40 --strategy knuth", "use large"),
        ("bench --base 100 --length 40", "too many codes"),
        ("bench --opening 0,0,1,9", "has 9 at index 3"),
        ("bench --base 1", "--base"),
        ("solve --code 12", "needs 4 digits"),
        ("solve --code 1234 --in-mind", "leave it out"),
        ("play --strategy psychic", "no strategy 'psychic'"),
        ("enter localhost/contest/1 --team a", "is not an address"),
    ],
)
def test_a_mistake_gets_a_message_that_names_it(oracle_bot, command, cause):
    run = oracle_bot(*command.split())
    assert run.status != 0
    assert cause in " ".join(run.err.replace("│", "").split())
    assert run.out == ""


def test_solve_shows_each_verdict_and_the_codes_left(oracle_bot):
    lines = oracle_bot("solve", "--strategy", "knuth", "--code", "4514").out.splitlines()
    assert [" ".join(line.split()) for line in lines[1:]] == [
        "1. 0 0 1 1 ●··· 1 full, 0 partial 256 codes left",
        "2. 0 2 3 3 ···· 0 full, 0 partial 16 codes left",
        "3. 4 4 1 4 ●●●· 3 full, 0 partial 3 codes left",
        "4. 0 4 0 5 ○○·· 0 full, 2 partial 1 code left",
        "5. 4 5 1 4 ●●●● 4 full, 0 partial",
        "Solved in 5 guesses.",
    ]


def test_on_a_huge_board_solve_counts_the_codes_once_they_are_few(oracle_bot):
    run = oracle_bot("solve", "--base", 20, "--length", 12, "--seed", 1, "--effort", 0.1)
    _, first, *_, last_but_one, last, _ = run.out.splitlines()
    assert first.endswith("partial")
    assert last_but_one.endswith("left")
    assert last.endswith("12 full, 0 partial")


def test_solve_finds_a_code_in_mind_and_asks_again_after_an_impossible_answer(oracle_bot):
    typed = "1 0\nnone\n3 1\n0,0\n3 0\n0 2\n4 0\n"
    run = oracle_bot("solve", "--strategy", "knuth", "--in-mind", typed=typed)
    assert run.out.count("Try again") == 2
    assert "Solved in 5 guesses" in run.out


def test_solve_points_to_the_answer_that_was_wrong(oracle_bot):
    typed = "0 0\n0 0\n0 0\n5551\n"
    run = oracle_bot("solve", "--strategy", "knuth", "--in-mind", typed=typed)
    assert run.status == 1
    assert "contradict each other" in run.out
    assert "Guess 1 deserved 1 full, 0 partial, not 0 full, 0 partial" in run.out
    assert "Guess 2 deserved" not in run.out


def test_solve_doubts_a_win_that_earlier_answers_rule_out(oracle_bot, bot_file):
    name = bot_file("def guess(board, history): return [0] * 12")
    command = ["solve", "--base", 20, "--length", 12, "--strategy", name, "--in-mind"]
    run = oracle_bot(*command, typed="0 0\n12 0\n")
    assert run.status == 1
    assert "Guess 1 deserved 12 full" in run.out


def test_play_gives_a_hint_that_follows_the_persons_own_guesses(oracle_bot):
    run = oracle_bot("play", "--base", 2, "--length", 1, "--oracle", "evil", typed="0\nh\n1\n")
    assert "Hint: try  1" in run.out
    assert "Solved in 2 guesses, with 1 hint." in run.out


def test_play_does_not_count_a_mistyped_guess(oracle_bot):
    run = oracle_bot("play", "--oracle", "nice", typed="012\n0129\n\n0 1 2 3\n")
    assert run.out.count("Try again") == 3
    assert "Solved in 1 guess." in run.out


def test_play_remarks_on_a_guess_that_was_ruled_out(oracle_bot):
    run = oracle_bot("play", "--oracle", "evil", typed="0011\n0011\n")
    assert run.out.count("Verdict 1 had already ruled that code out") == 1


def test_giving_up_reveals_the_code(oracle_bot):
    code = oracle_bot("play", "--seed", 5, typed="q\n").out.partition("The code was")[2]
    assert "Solved in 1 guess." in oracle_bot("play", "--seed", 5, typed=code).out
