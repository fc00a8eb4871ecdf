"""`bench` and `compare` on the boards of a contest."""

import asyncio
import json
from math import prod

import pytest

QUICK = ["--games", 6, "--effort", 0.02]
TWO_BOARDS = [{"base": 4, "length": 3, "games": 10}, {"base": 5, "length": 3, "games": 30}]


@pytest.fixture
def contest_with(api):
    async def create(**fields):
        return (await api.post("/newcontest", fields, expect=303))["self"]

    return create


def test_a_presets_score_is_the_geometric_mean_of_its_boards(oracle_bot):
    result = json.loads(oracle_bot("bench", "--preset", "jam", *QUICK, "--json").out)
    boards = result["boards"]
    assert [(each["base"], each["length"], each["strategy"]) for each in boards] == [
        (6, 4, "optimal"),
        (10, 6, "large"),
        (20, 10, "large"),
    ]
    means = [each["adjusted_mean"] for each in boards]
    assert result["score"] == pytest.approx(prod(means) ** (1 / 3))
    assert 0 < result["score_margin"] < 0.5
    assert sum(each["share"] for each in boards) == pytest.approx(1)
    assert boards[0]["weight"] == pytest.approx(result["score"] / means[0] / 3)


def test_without_games_a_preset_plays_as_many_as_an_entry(oracle_bot):
    lines = oracle_bot("bench", "--preset", "assignment", "--strategy", "knuth").out.splitlines()
    assert lines[1].split()[:4] == ["6x4", "500", "of", "500"]
    assert lines[2].startswith("Score: 4.4")


async def test_a_contest_that_counts_guesses_weighs_its_boards_by_their_games(
    oracle_bot, contest_with
):
    url = await contest_with(boards=TWO_BOARDS)
    command = ["bench", "--contest", f"{url}/leaderboard", "--games", 20, "--raw", "--json"]
    result = json.loads((await asyncio.to_thread(oracle_bot, *command)).out)
    small, large = result["boards"]
    assert (result["scoring"], small["games"], small["adjusted_mean"]) == ("guesses", 20, None)
    assert result["score"] == pytest.approx((small["mean"] + 3 * large["mean"]) / 4)


async def test_a_contest_of_every_code_gives_a_fixed_strategy_its_exact_score(
    oracle_bot, contest_with
):
    url = await contest_with(base=4, length=3, codes="all")
    run = await asyncio.to_thread(oracle_bot, "bench", "--contest", url, "--json")
    result = json.loads(run.out)
    assert (result["score"], result["score_margin"]) == (pytest.approx(206 / 64), 0)


async def test_compare_says_what_each_board_adds_to_the_difference(oracle_bot, contest_with):
    url = await contest_with(boards=TWO_BOARDS, scoring="skill")
    command = ["compare", "first-consistent", "optimal", "--contest", url, "--games", 60]
    result = json.loads((await asyncio.to_thread(oracle_bot, *command, "--json")).out)
    assert result["difference"] == pytest.approx(result["a"]["score"] - result["b"]["score"])
    assert result["difference"] == pytest.approx(sum(b["difference"] for b in result["boards"]))
    assert result["verdict"].startswith("B is better")
    assert "Scores: A " in (await asyncio.to_thread(oracle_bot, *command)).out


def test_a_bot_that_solves_nothing_has_no_score(oracle_bot, bot_file):
    name = bot_file("def guess(board, history): return [0] * board.length")
    run = oracle_bot("bench", "--preset", "assignment", "--games", 1, "--strategy", name)
    assert "no score" in run.out
    assert "lost 1 of the games" in run.out


def test_compare_says_how_many_games_would_decide_and_can_play_them(oracle_bot):
    command = ["compare", "entropy", "expected-size", "--games", 50, "--seed", 2, "--json"]
    first = json.loads(oracle_bot(*command).out)
    assert "too close" in first["verdict"]
    assert first["games_needed"] > 50
    last = json.loads(oracle_bot(*command, "--until-clear").out)
    assert (last["verdict"][:11], last["games_needed"]) == ("B is better", None)
    assert last["a"]["games"] in (100, 200, 400, 800, 1600)
    assert abs(last["difference"] - (5722 - 5696) / 1296) < last["margin"]


def test_playing_on_ends_once_two_bots_are_known_to_be_alike(oracle_bot):
    run = oracle_bot("compare", "knuth", "knuth", "--games", 5, "--until-clear")
    assert run.out.startswith("50 games of 6x4")
    assert "no difference" in run.out


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("bench --preset jam --base 6", "--base: leave it out: --preset sets the games"),
        ("compare a b --preset jam --contest x", "--contest: leave it out"),
        ("bench --preset jam --strategy knuth", "knuth cannot play 10x6"),
        ("bench --preset exam", "'exam' is not one of"),
        ("bench --contest nowhere", "is not an address"),
        ("bench --effort 0", "--effort"),
        ("bench --effort nan", "effort"),
    ],
)
def test_a_mistake_is_refused_before_any_game(oracle_bot, command, cause):
    run = oracle_bot(*command.split())
    assert run.status != 0
    assert cause in " ".join(run.err.replace("│", "").split())
