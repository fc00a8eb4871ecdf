from statistics import fmean, stdev, variance

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from bots import make_strategy
from bots.offline.bench import play_out
from contest import Board, Turn, new_game, score
from contest.sampling.luck import luck_by_walking
from tests.support.games import codes_of, plain_candidates


@pytest.mark.parametrize("stops", [2, 5])
@settings(max_examples=3)
@given(st.sampled_from([Board(3, 3), Board(2, 5), Board(5, 2)]), st.data())
def test_luck_is_zero_on_average_even_for_a_walk_of_a_few_steps(stops, board, data):
    guesses = data.draw(st.lists(codes_of(board), min_size=2, max_size=2))
    random, lucks = np.random.default_rng(0), []
    for code in plain_candidates(board) * 16:
        history = [Turn(guess, score(code, guess)) for guess in guesses]
        lucks.append(
            sum(luck_by_walking(board, code, history, random, stops=stops, may_list=False))
        )
    assert abs(fmean(lucks)) <= 3.5 * stdev(lucks) / len(lucks) ** 0.5


def test_it_is_zero_on_average_where_a_walk_that_starts_at_the_code_would_not_be():
    """Walks here seldom move, and a path's first stop is likelier than most to stand alone."""
    board, random, lucks = Board(2, 2), np.random.default_rng(0), []
    for code in plain_candidates(board) * 500:
        history = [Turn((0, 1), score(code, (0, 1)))]
        lucks += luck_by_walking(board, code, history, random, stops=3, may_list=False)
    assert stdev(lucks) > 0.2
    assert abs(fmean(lucks)) <= 3.5 * stdev(lucks) / len(lucks) ** 0.5


def test_where_the_codes_can_be_listed_luck_cancels_exactly():
    board, total = Board(3, 3), 0
    for code in plain_candidates(board):
        history = [Turn(guess, score(code, guess)) for guess in [(0, 0, 1), (1, 2, 2), (2, 1, 0)]]
        total += sum(luck_by_walking(board, code, history, np.random.default_rng(0)))
    assert total == pytest.approx(0, abs=1e-9)


def test_on_12x8_the_adjusted_mean_needs_a_fifth_of_the_games():
    board, random, raw, adjusted = Board(12, 8), np.random.default_rng(0), [], []
    strategy = make_strategy("large", board, seed=0, effort=0.1)
    for seed in range(20):
        play_out(game := new_game(board, seed=seed), strategy.new_player())
        raw.append(len(game.history))
        adjusted.append(
            raw[-1] + sum(luck_by_walking(board, game.oracle.code, game.history, random))
        )
    assert variance(raw) > 5 * variance(adjusted)
