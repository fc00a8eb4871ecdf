import numpy as np
import pytest
from hypothesis import given, strategies as st

from contest import Board, InvalidCode, score
from tests.support.games import any_boards, codes_of, plain_score


@pytest.mark.parametrize(
    ("base", "length", "cause"),
    [(0, 4, "base"), (256, 4, "base"), (6, 0, "length"), (6, 41, "length")],
)
def test_a_board_out_of_range_is_refused(base, length, cause):
    with pytest.raises(ValueError, match=f"{cause} must be from 1"):
        Board(base, length)


@pytest.mark.parametrize(
    ("digits", "cause"),
    [
        ([0, 1, 2], "needs 4 digits, not 3"),
        ([0, 1, 6, 2], "has 6 at index 2"),
        ([-1, 0, 0, 0], "has -1 at index 0"),
        ([0, 1, 2, 1.5], "needs 4 integers"),
        ("0123", "needs 4 integers, not '0123'"),
        (None, "needs 4 integers, not None"),
    ],
)
def test_digits_that_are_no_code_are_refused_with_the_cause(digits, cause):
    with pytest.raises(InvalidCode, match=cause):
        Board(6, 4).check(digits)


def test_a_code_is_numbered_by_reading_its_digits_in_the_base():
    assert Board(6, 4).index_of((0, 1, 2, 3)) == 51


def test_a_row_of_bytes_is_numbered_without_overflow():
    assert Board(6, 4).index_of(np.array([5, 5, 5, 5], np.uint8)) == 1295


@given(any_boards, st.data())
def test_a_code_comes_back_from_its_index(board, data):
    code = data.draw(codes_of(board))
    assert board.code_at(board.index_of(code)) == code


@pytest.mark.parametrize("index", [-1, 1296])
def test_an_index_off_the_board_is_refused(index):
    with pytest.raises(ValueError, match="from 0 to 1295"):
        Board(6, 4).code_at(index)


@pytest.mark.parametrize(
    ("code", "guess", "verdict"),
    [
        ((1, 0, 1, 3), (0, 5, 1, 1), (1, 2)),
        ((3, 2, 5, 1), (0, 0, 1, 2), (0, 2)),
        ((3, 2, 5, 1), (3, 4, 2, 1), (2, 1)),
        ((3, 2, 5, 1), (2, 4, 2, 0), (0, 1)),
    ],
)
def test_a_repeated_colour_counts_only_as_often_as_both_sides_hold_it(code, guess, verdict):
    assert score(code, guess) == verdict


@given(any_boards, st.data())
def test_scoring_follows_the_rule_in_either_direction(board, data):
    code, guess = data.draw(codes_of(board)), data.draw(codes_of(board))
    assert score(code, guess) == score(guess, code) == plain_score(code, guess)


def test_a_guess_of_another_length_cannot_be_scored():
    with pytest.raises(InvalidCode, match="needs 2 digits, not 3"):
        score((0, 1), (0, 1, 2))
