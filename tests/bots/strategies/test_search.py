"""The searches against their definitions, written plainly, after guesses of any kind."""

import sys
from collections import Counter, defaultdict
from functools import cache
from itertools import product
from math import prod

import pytest
from hypothesis import given, strategies as st

from bots import bench, make_strategy
from bots.offline.bench import play_out
from contest import Board, Turn, new_game, score, verdict_matrix
from contest.solving import exact
from contest.solving.symmetry import swap_images
from tests.support.processes import output_of

DISLIKES = {
    "knuth": max,
    "most-parts": lambda sizes: -len(sizes),
    "expected-size": lambda sizes: sum(size**2 for size in sizes),
    "entropy": lambda sizes: prod(size**size for size in sizes),
}


def codes_of(board):
    return list(product(range(board.base), repeat=board.length))


@st.composite
def positions(draw, *sizes):
    """A board, an unfinished history on it, and the codes that fit."""
    board = Board(*draw(st.sampled_from(sizes)))
    codes = codes_of(board)
    hidden = draw(st.sampled_from(codes))
    guesses = draw(
        st.lists(st.sampled_from([code for code in codes if code != hidden]), max_size=3)
    )
    history = [Turn(guess, score(hidden, guess)) for guess in guesses]
    fitting = [code for code in codes if all(score(code, g) == verdict for g, verdict in history)]
    return board, history, fitting


@pytest.mark.parametrize("name", DISLIKES)
@given(positions((2, 7), (3, 4), (3, 5), (5, 3), (11, 2), (4, 1)))
def test_a_one_step_guess_is_the_best_then_a_candidate_then_the_lowest(name, position):
    board, history, candidates = position

    def rank(guess):
        sizes = Counter(score(code, guess) for code in candidates).values()
        return DISLIKES[name](sizes), guess not in candidates, guess

    assert make_strategy(name, board).new_player()(history) == min(codes_of(board), key=rank)


@cache
def verdicts_of(board):
    return [{code: score(code, guess) for code in codes_of(board)} for guess in codes_of(board)]


@cache
def least_total(board, candidates):
    totals = []
    for verdicts in verdicts_of(board):
        classes = defaultdict(tuple)
        for code in candidates:
            if verdicts[code].full < board.length:
                classes[verdicts[code]] += (code,)
        if candidates not in classes.values():
            totals.append(sum(least_total(board, members) for members in classes.values()))
    return len(candidates) + min(totals)


@given(positions((2, 4), (2, 5), (3, 3), (6, 2), (6, 1)))
def test_optimal_matches_an_exhaustive_search_from_any_position(position):
    board, history, candidates = position
    strategy = make_strategy("optimal", board)
    total = 0
    for code in candidates:
        game = new_game(board, code=code)
        for turn in history:
            game.guess(turn.guess)
        play_out(game, strategy.new_player())
        total += len(game.history) - len(history)
    assert total == least_total(board, tuple(candidates))


@pytest.mark.parametrize("board", [Board(5, 4), Board(8, 3), Board(2, 8)], ids=str)
def test_what_optimal_remembers_changes_none_of_its_guesses(board, monkeypatch):
    remembering, forgetting = [], []
    bench(make_strategy("optimal", board), board, on_game=remembering.append)
    monkeypatch.setattr(exact, "_MAX_FINDINGS", 2)
    bench(make_strategy("optimal", board), board, on_game=forgetting.append)
    assert forgetting == remembering


@pytest.mark.parametrize("board", [Board(1, 2), Board(4, 1), Board(3, 4), Board(2, 6)], ids=str)
def test_a_swap_changes_no_verdict(board):
    matrix = verdict_matrix(board)
    for images in swap_images(board):
        assert (matrix[images][:, images] == matrix).all()


def test_ctrl_c_does_not_wait_for_the_optimal_search():
    script = """
import os, signal, threading
from bots import make_strategy
from contest import Board
make_strategy("optimal", Board(3, 3)).new_player()([])
player = make_strategy("optimal", Board(13, 3)).new_player()
threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    player([])
except KeyboardInterrupt:
    print("still searching:", any(thread.daemon for thread in threading.enumerate()))
"""
    assert output_of(sys.executable, "-c", script) == "still searching: True\n"
