import pytest
from hypothesis import given, strategies as st
from numpy.random import default_rng

from contest import Board, Turn, Verdict
from contest.game.evidence import Evidence
from contest.game.search import search
from tests.support.games import (
    any_boards,
    codes_of,
    fair_games,
    fits,
    plain_candidates,
    rows,
    small_boards,
)


@given(fair_games(any_boards | small_boards, max_turns=2), st.data())
def test_evidence_accepts_a_code_exactly_when_it_gives_every_verdict(game, data):
    board, code, history = game
    evidence = Evidence.of(board, history)
    for candidate in code, code[::-1], data.draw(codes_of(board)):
        assert evidence.fits(candidate) == fits(candidate, history)


@given(fair_games(small_boards))
def test_a_search_with_room_lists_each_code_that_fits_once(game):
    board, _, history = game
    codes, complete = search(Evidence.of(board, history), steps=10**6, limit=2000)
    assert complete
    assert sorted(rows(codes)) == plain_candidates(board, history)


@given(fair_games(small_boards), st.integers(0, 300), st.integers(1, 30))
def test_a_search_cut_short_never_claims_to_be_complete(game, steps, limit):
    board, _, history = game
    codes, complete = search(Evidence.of(board, history), steps, limit, default_rng(steps))
    expected = plain_candidates(board, history)
    assert set(rows(codes)) <= set(expected)
    assert len(codes) == len(expected) or not complete


@pytest.mark.parametrize("turns", [31, 32, 33, 253])
def test_every_turn_of_a_long_game_counts_and_no_other(turns):
    """Turns are checked in blocks, and the last block is filled up with blank ones."""
    history = [Turn((colour, colour), Verdict(0, 0)) for colour in range(turns - 1)]
    history.append(Turn((254, 0), Verdict(0, 1)))
    codes, complete = search(Evidence.of(Board(255, 2), history), steps=10**6, limit=2000)
    assert complete
    assert sorted(rows(codes)) == [(colour, 254) for colour in range(turns - 1, 254)]


def test_a_search_proves_that_no_code_fits():
    history = [Turn((0,) * 40, Verdict(30, 0)), Turn((1,) * 40, Verdict(11, 0))]
    codes, complete = search(Evidence.of(Board(100, 40), history), steps=10**4, limit=1)
    assert (len(codes), complete) == (0, True)


def test_a_search_cut_short_favours_no_colour_and_no_place():
    evidence = Evidence.of(Board(4, 4), [Turn((0, 0, 0, 0), Verdict(3, 0))])
    firsts = {rows(search(evidence, 1000, 1, default_rng(seed))[0])[0] for seed in range(100)}
    assert len(firsts) == 3 * 4
