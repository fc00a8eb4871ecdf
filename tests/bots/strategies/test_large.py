from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

from benchmarks.count_then_bisect import count_then_bisect
from bots import bench
from bots.strategies import large
from bots.strategies.interface import Contradiction
from bots.strategies.large import Large
from contest import Board, InvalidCode, Turn, Verdict, new_game
from contest.sampling.sample import Sample
from tests.support.games import fair_games, plain_candidates, plain_score, small_boards

QUICK = 0.05


def play(game, player):
    while not game.solved and len(game.history) < 400:
        game.guess(player(game.history))
    return [turn.guess for turn in game.history]


@pytest.mark.parametrize("oracle_type", ["fair", "evil"])
@pytest.mark.parametrize("size", [(1, 1), (1, 40), (6, 4), (255, 1), (2, 24), (12, 8)], ids=str)
def test_it_solves_boards_of_every_shape_without_repeating_a_guess(size, oracle_type):
    board = Board(*size)
    game = new_game(board, oracle_type, seed=1)
    guesses = play(game, Large(board, seed=1, effort=QUICK).new_player())
    assert game.solved
    assert len(set(guesses)) == len(guesses)


def test_on_the_largest_board_it_needs_half_the_guesses_of_counting_and_bisecting():
    board = Board(100, 40)
    guesses = play(new_game(board, seed=0), Large(board, seed=0, effort=0.15).new_player())
    assert len(guesses) <= count_then_bisect(new_game(board, seed=0)) / 2


@settings(max_examples=30)
@given(fair_games(small_boards))
def test_on_a_small_board_it_takes_over_a_game_with_a_guess_that_wins_or_tells_something(game):
    board, _, history = game
    left = plain_candidates(board, history)
    guess = Large(board, seed=0, effort=QUICK).new_player()(history)
    assert guess in left or len({plain_score(code, guess) for code in left}) > 1


def test_on_10x6_a_fifth_of_its_effort_comes_close_to_the_published_record():
    board = Board(10, 6)
    tally = bench(Large(board, seed=0, effort=0.2), board, games=30, adjust=True)
    assert tally.adjusted_mean < 6.597 + 0.1


def test_with_many_colours_it_needs_far_fewer_guesses_than_colours_and_more_against_evil():
    board = Board(100, 4)
    strategy = Large(board, seed=0, effort=QUICK)
    fair, evil = (
        bench(strategy, board, games=5, oracle_type=kind).mean for kind in ("fair", "evil")
    )
    assert fair < 28 < evil


def test_it_profits_from_the_turns_of_a_large_game_that_it_takes_over():
    board, random = Board(30, 15), Random(0)
    game = new_game(board, seed=0)
    for _ in range(150):
        game.guess(board.random_code(random))
    assert len(play(game, Large(board, seed=0).new_player())) <= 150 + 5


def test_a_seed_repeats_each_game_however_the_games_are_interleaved():
    board = Board(12, 8)
    strategy = Large(board, seed=3, effort=QUICK)
    first, second = (play(new_game(board, seed=0), strategy.new_player()) for _ in range(2))
    strategy = Large(board, seed=3, effort=QUICK)
    players = strategy.new_player(), strategy.new_player()
    assert [play(new_game(board, seed=0), player) for player in players[::-1]] == [second, first]
    assert first != second


def test_it_opens_as_told():
    assert Large(Board(6, 4), opening=(0, 0, 1, 1)).new_player()([]) == (0, 0, 1, 1)


def test_an_opening_of_another_board_is_refused():
    with pytest.raises(InvalidCode, match="needs 4 digits"):
        Large(Board(6, 4), opening=(0, 0, 1))


@pytest.mark.parametrize("full", [0, 3])
def test_it_says_so_when_verdicts_contradict_each_other(full):
    history = [Turn((colour,) * 4, Verdict(full, 0)) for colour in range(2)]
    with pytest.raises(Contradiction):
        Large(Board(2, 4)).new_player()(history)


def test_when_its_best_fit_was_already_played_it_guesses_something_new(monkeypatch):
    nothing, played = np.empty((0, 3), np.uint8), np.zeros((1, 3), np.uint8)
    monkeypatch.setattr(large, "sample_fitting", lambda *_, **__: Sample(nothing, False, played))
    game = new_game(Board(2, 3), code=(1, 1, 1))
    for guess in list(product(range(2), repeat=3))[:-1]:
        game.guess(guess)
    assert Large(game.board, seed=0).new_player()(game.history) == (1, 1, 1)
