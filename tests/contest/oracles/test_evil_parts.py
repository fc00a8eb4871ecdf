import subprocess
import sys
import tracemalloc
from random import Random

import pytest
from hypothesis import given

from contest import Board, Turn, Verdict, consistent
from contest.oracles.evil import candidates, seconds_per_game
from contest.oracles.evil.candidates import CandidateCache
from tests.support.games import (
    fair_games,
    plain_candidates,
    plain_score,
    rows,
    small_boards,
)


@given(fair_games(small_boards))
def test_the_size_of_the_cache_changes_no_list(game):
    board, _, history = game
    for cache in CandidateCache(1), CandidateCache(3000), CandidateCache(10**6):
        for turns in len(history) // 2, len(history), len(history), 0:
            listed = cache.candidates(board, history[:turns])
            assert rows(listed) == plain_candidates(board, history[:turns])


@pytest.mark.parametrize("turns", [1, 4], ids=["long lists", "short lists"])
def test_the_cache_holds_no_more_memory_than_its_bound(turns):
    board, random, cache = Board(6, 4), Random(0), CandidateCache(100_000)
    histories = [
        [Turn(guess, plain_score((0, 1, 2, 3), guess)) for guess in guesses]
        for guesses in ([board.random_code(random) for _ in range(turns)] for _ in range(400))
    ]
    tracemalloc.start()
    for history in histories:
        cache.candidates(board, history)
    held = tracemalloc.get_traced_memory()[0]
    del cache
    held -= tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 50_000 < held <= 100_000


def test_no_turn_is_replayed_that_is_cached_or_can_tell_nothing(monkeypatch):
    replayed = []

    def spy(codes, turns):
        replayed.extend(turns)
        return consistent(codes, turns)

    monkeypatch.setattr(candidates, "consistent", spy)
    first, second = Turn((0, 1, 2), Verdict(0, 0)), Turn((3, 3, 4), Verdict(1, 0))
    cache = CandidateCache(10**6)
    cache.candidates(Board(6, 3), [first])
    cache.candidates(Board(6, 3), [first, Turn((2, 2, 0), Verdict(0, 0)), second, second])
    assert replayed == [first, second]


def test_the_estimate_grows_with_the_board_and_with_the_guesses_allowed():
    boards = [Board(1, 1), Board(6, 4), Board(9, 7), Board(20, 20), Board(255, 40)]
    estimates = [seconds_per_game(board, 5000) for board in boards]
    assert 0 < estimates[0] < estimates[1] < estimates[2] < estimates[3] < estimates[4]
    assert seconds_per_game(boards[-1], 10) < estimates[-1] / 10


def test_after_warming_up_no_answer_waits_for_the_compiler():
    script = """
from numba.core.event import install_recorder
from contest import Board, new_game
from contest.oracles.evil import warm_up
warm_up()
with install_recorder("numba:compiler_lock") as recorder:
    for board in Board(10, 5), Board(255, 3), Board(3, 40):
        game = new_game(board, "evil", seed=0)
        game.guess(board.code_at(5))
        while len(game.history) < 40 and not game.solved:
            game.guess(game.witnesses[0])
print(len(recorder.buffer))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "0"
