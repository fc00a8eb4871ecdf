from random import Random

import pytest
from hypothesis import given, strategies as st

from contest import Board, Turn, Verdict, score
from contest.oracles.scrutiny import find_lie

SMALL, HUGE = Board(3, 3), Board(100, 4)


def game(*turns):
    return [Turn(tuple(map(int, guess)), Verdict(*verdict)) for guess, verdict in turns]


@given(st.sampled_from([SMALL, HUGE]), st.integers())
def test_an_honest_oracle_is_never_accused(board, seed):
    code, *guesses = (board.random_code(Random(f"{seed}/{n}")) for n in range(5))
    history = []
    for guess in [*guesses, guesses[0], code]:
        history.append(Turn(guess, score(code, guess)))
        assert find_lie(board, history) is None


@pytest.mark.parametrize(
    ("guess", "verdict"),
    [("0123", (-1, 0)), ("0123", (0, -1)), ("0123", (3, 2)), ("0123", (3, 1)), ("0000", (0, 1))],
)
def test_an_impossible_verdict_is_caught_on_any_board(guess, verdict):
    assert "no code gives guess 1" in find_lie(HUGE, game((guess, verdict)))


def test_a_contradiction_is_caught_at_once_where_codes_can_be_listed():
    history = game(("000", (2, 0)), ("111", (2, 0)))
    assert find_lie(SMALL, history) == "no code fits verdicts 1 to 2"


def test_on_a_huge_board_a_short_search_catches_what_it_can():
    history = game(("0000", (3, 0)), ("1111", (3, 0)))
    assert find_lie(HUGE, history) == "no code fits verdicts 1 to 2"


def test_a_repeat_or_the_winning_guess_names_the_verdict_that_was_false():
    history = game(("0000", (3, 0)))
    assert "repeats guess 1" in find_lie(HUGE, history + game(("0000", (2, 0))))
    assert "guess 1 the verdict 2,0, not 3,0" in find_lie(HUGE, history + game(("0011", (4, 0))))
