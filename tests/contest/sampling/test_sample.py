from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

from contest import Board, Turn, Verdict, all_codes, consistent, score_all
from contest.game.evidence import Evidence
from contest.sampling.sample import QUICK, THOROUGH, sample_fitting
from contest.sampling.walk import FULL_WEIGHT, Terrain
from tests.support.games import (
    any_boards,
    fair_games,
    fits,
    plain_candidates,
    plain_score,
    rows,
    small_boards,
)


def seeded():
    return np.random.default_rng(0)


def random_game(board, turns):
    random = Random(0)
    code, *guesses = (board.random_code(random) for _ in range(turns + 1))
    return code, [Turn(guess, plain_score(code, guess)) for guess in guesses]


def plain_misfit(code, history):
    errors = [(plain_score(code, guess), verdict) for guess, verdict in history]
    return sum(FULL_WEIGHT * (a.full - b.full) ** 2 + (sum(a) - sum(b)) ** 2 for a, b in errors)


@settings(max_examples=30)
@given(fair_games(any_boards | small_boards))
def test_a_walk_knows_the_misfit_of_each_code_that_it_stops_at(game):
    board, code, history = game
    trail = Terrain(Evidence.of(board, history)).walk(np.array(code, np.uint8), 20, 0.5, seeded())
    expected = [plain_misfit(board.check(each), set(history)) for each in rows(trail.codes)]
    assert trail.misfits.tolist() == expected


def test_it_knows_them_in_a_game_of_several_blocks_of_turns():
    board = Board(12, 9)
    code, history = random_game(board, 100)
    trail = Terrain(Evidence.of(board, history)).walk(np.array(code, np.uint8), 30, 0.03, seeded())
    assert trail.misfits.tolist() == [plain_misfit(each, history) for each in rows(trail.codes)]
    assert len(set(trail.misfits.tolist())) > 5


@pytest.mark.parametrize("coldness", [0.8, 2])
def test_a_walk_visits_the_codes_that_fit_about_equally_often(coldness):
    board, history = Board(4, 4), [Turn((0, 0, 1, 2), Verdict(1, 1))]
    expected = plain_candidates(board, history)
    start = np.array(expected[0], np.uint8)
    trail = Terrain(Evidence.of(board, history)).walk(start, 40_000, coldness, seeded())
    visits = Counter(rows(trail.fitting))
    assert sorted(visits) == expected
    assert max(visits.values()) < 1.7 * min(visits.values())


@settings(max_examples=30)
@given(fair_games(any_boards))
def test_on_any_board_a_sample_holds_distinct_codes_that_fit(game):
    board, code, history = game
    leads = np.array([(0,) * board.length, code], np.uint8)
    found = rows(sample_fitting(Evidence.of(board, history), 20, 20_000, seeded(), leads).codes)
    assert len(set(found)) == len(found) > 0
    assert all(fits(board.check(each), history) for each in found[::5])


@settings(max_examples=20)
@given(fair_games(small_boards))
def test_few_codes_are_listed_whole(game):
    board, _, history = game
    sample = sample_fitting(Evidence.of(board, history), 2_000, 0, seeded())
    assert sample.is_complete
    assert sorted(rows(sample.codes)) == plain_candidates(board, history)


def test_walks_alone_find_all_of_a_few_codes_that_lie_far_apart():
    board = Board(9, 6)
    _, history = random_game(board, 6)
    expected = rows(consistent(all_codes(board), history))
    sample = sample_fitting(Evidence.of(board, history), 5_000, 10**6, seeded(), may_list=False)
    assert 10 < len(expected) < 1_000
    assert sorted(rows(sample.codes)) == expected


@pytest.mark.parametrize("care", [QUICK, THOROUGH])
def test_a_sample_gives_each_verdict_as_often_as_all_codes_that_fit_do(care):
    board, guess = Board(10, 6), (0, 0, 1, 2, 3, 4)
    _, history = random_game(board, 2)
    everything = consistent(all_codes(board), history)
    sample = sample_fitting(Evidence.of(board, history), 2_000, 10**7, seeded(), care=care).codes
    assert 2_000 <= len(sample) < len(everything) / 3
    true, seen = (
        np.bincount(score_all(c, guess), minlength=28) / len(c) for c in (everything, sample)
    )
    assert np.abs(true - seen).max() < 0.03


def test_where_no_code_can_be_found_it_gives_near_misses_with_the_closest_last():
    board = Board(100, 40)
    _, history = random_game(board, 80)
    sample = sample_fitting(Evidence.of(board, history), 100, 100_000, seeded())
    misfits = [plain_misfit(each, history) for each in rows(sample.near_misses)]
    assert (len(sample.codes), sample.is_complete) == (0, False)
    assert len(misfits) > 10
    assert misfits == sorted(misfits, reverse=True)
    assert misfits[0] < plain_misfit(board.random_code(Random(1)), history) / 3
