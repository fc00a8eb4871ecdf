from random import Random

import numpy as np
import pytest

from contest import Board, Turn, all_codes, class_sizes, consistent, score
from contest.sampling.choosing import Position
from contest.solving.exact import Solver
from tests.support.games import rows


def test_its_guesses_are_all_but_as_good_as_those_of_the_exact_search():
    board, random = Board(6, 4), Random(0)
    solver, regrets = Solver(board), []
    for _ in range(40):
        code, *guesses = (board.random_code(random) for _ in range(3))
        left = consistent(all_codes(board), [Turn(each, score(code, each)) for each in guesses])
        chosen, best = Position(board, left).best_guess(), solver.best_guess(left)
        regrets.append(solver.guesses_after(left, chosen) - solver.guesses_after(left, best))
    assert min(regrets) == 0
    assert np.mean(regrets) < 0.005


def test_it_probes_with_a_code_that_cannot_win_unless_asked_for_one_that_can():
    codes = np.array([(9, 9, 9, 9, colour) for colour in range(6)], np.uint8)
    position = Position(Board(10, 5), codes)
    assert sorted(class_sizes(codes, position.best_guess()).values()) == [1, 2, 3]
    assert position.best_code() in rows(codes)


def test_a_code_that_is_likely_enough_is_tried_before_any_probe():
    codes = np.array([(9, 9, 9, 9, colour) for colour in range(6)], np.uint8)
    position = Position(Board(10, 5), codes, np.array([1, 1, 1, 95, 1, 1.0]))
    assert position.best_guess() == (9, 9, 9, 9, 3)
    assert position.guesses_after((9, 9, 9, 9, 3)) < 0.15


def test_among_a_few_codes_its_estimate_is_exact():
    position = Position(Board(3, 1), np.array([[0], [1], [2]], np.uint8))
    assert position.guesses_after((0,)) == pytest.approx((0 + 1 + 2) / 3)
