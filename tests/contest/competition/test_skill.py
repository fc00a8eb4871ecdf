"""Luck is zero on average, whatever a bot does, and taking it out leaves less noise."""

import re
from itertools import product
from random import Random
from statistics import fmean, pvariance

import pytest
from hypothesis import given, settings, strategies as st

from bots import make_strategy
from bots.offline.bench import play_out
from contest import Board, Turn, Verdict, new_game
from contest.competition.luck import Luck
from contest.competition.skill import luck_of_games, luck_of_guesses
from tests.support.games import fair_games, plain_candidates
from tests.support.processes import CHECKOUT

TINY_BOARDS = st.sampled_from([Board(*size) for size in [(4, 3), (2, 6), (9, 2), (12, 1), (3, 4)]])


def histories_of(board, new_player):
    games = [new_game(board, code=code) for code in product(range(board.base), repeat=board.length)]
    for game in games:
        play_out(game, new_player())
    return [game.history for game in games]


@settings(max_examples=25)
@given(TINY_BOARDS, st.integers(0, 10**6), st.sampled_from([0, 0.3, 0.7]))
def test_over_every_code_the_luck_of_any_deterministic_bot_is_zero(board, seed, waste):
    def arbitrary(history):
        chance = Random(f"{seed} {history}")
        if chance.random() < waste:  # a repeat, or a guess that may be ruled out
            return chance.choice([board.random_code(chance), *(turn.guess for turn in history)])
        return chance.choice(plain_candidates(board, history))

    assert sum(luck_of_games(board, histories_of(board, lambda: arbitrary))) == pytest.approx(
        0, abs=1e-9
    )


@pytest.mark.parametrize(
    ("name", "least_gain"),
    [
        ("most-parts", 25),
        ("expected-size", 25),
        ("entropy", 25),
        ("knuth", 25),
        ("first-consistent", 5),
    ],
)
def test_on_the_classic_board_the_mean_stays_and_the_noise_goes(name, least_gain):
    board = Board(6, 4)
    histories = histories_of(board, make_strategy(name, board).new_player)
    raw = list(map(len, histories))
    adjusted = [
        guesses + luck for guesses, luck in zip(raw, luck_of_games(board, histories), strict=True)
    ]
    assert fmean(adjusted) == pytest.approx(fmean(raw), abs=1e-12)
    assert pvariance(raw) > least_gain * pvariance(adjusted)


def test_a_bot_that_dawdles_past_the_last_turn_that_is_measured_gains_nothing():
    board = Board(3, 2)

    def dawdler(history):
        return (0, 1) if len(history) < 99 else plain_candidates(board, history)[0]

    histories = histories_of(board, lambda: dawdler)
    assert max(map(len, histories)) > 100
    assert sum(luck_of_games(board, histories)) == pytest.approx(0, abs=1e-9)


def test_a_lucky_win_counts_for_more_than_one_guess():
    [luck] = luck_of_guesses(Board(6, 4), [Turn((0, 0, 1, 1), Verdict(4, 0))])
    assert luck == pytest.approx(3.3, abs=0.1)


@settings(max_examples=25)
@given(fair_games(st.sampled_from([Board(6, 4), Board(2, 9), Board(20, 2), Board(1, 3)]), 4))
def test_the_method_in_the_manual_gives_the_same_luck(game):
    board, code, history = game
    history = [turn for turn in history if not turn.wins] + [Turn(code, Verdict(board.length, 0))]
    [source] = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/scoring.md").read_text(), re.S)
    manual = {}
    exec(source, manual)

    documented = manual["luck_of_game"](board.base, board.length, code, [t.guess for t in history])

    assert luck_of_games(board, [history]) == [pytest.approx(documented, abs=1e-9)]
    assert sum(luck_of_guesses(board, history)) == pytest.approx(documented, abs=1e-9)


def test_the_luck_test_finds_the_same_in_the_shared_pass_as_in_its_own():
    board = Board(4, 3)
    histories = histories_of(board, make_strategy("first-consistent", board).new_player)[:40]
    alone, shared, in_parts = Luck(), Luck(), Luck()

    alone.weigh(board, histories)
    luck_of_games(board, histories[:15], shared)
    in_parts.add_sums(shared.games, shared.sums)
    luck_of_games(board, histories[15:], in_parts)

    assert (in_parts.games, in_parts.sums) == (40, pytest.approx(alone.sums))
