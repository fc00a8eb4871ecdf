import pytest
from hypothesis import given, strategies as st

from contest import (
    Board,
    InvalidCode,
    InvalidVerdict,
    Verdict,
    format_code,
    format_verdict,
    parse_code,
    parse_verdict,
    score,
    verdict_at,
    verdict_count,
    verdict_index,
)
from tests.support.games import any_boards, codes_of, small_boards


@given(any_boards | small_boards, st.data())
def test_codes_and_verdicts_come_back_from_their_text(board, data):
    code, guess = data.draw(codes_of(board)), data.draw(codes_of(board))
    verdict = score(code, guess)
    assert parse_code(format_code(code, board), board) == code
    assert parse_verdict(format_verdict(verdict), board.length) == verdict


@pytest.mark.parametrize("text", ["0123", "0,1,2,3", " 0 1  2 3\n", "0, 1, 2, 3"])
def test_digits_may_be_run_together_or_set_apart(text):
    assert parse_code(text, Board(6, 4)) == (0, 1, 2, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs 4 digits, not 0"),
        ("012", "needs 4 digits, not 3"),
        ("0126", "has 6 at index 3"),
        ("01x3", "has 'x'"),
        ("0,1,,3", "has ''"),
        ("0,1,2,-3", "has '-3'"),
        ("012\N{SUPERSCRIPT THREE}", "digits run from 0 to 5"),
    ],
)
def test_text_that_is_no_code_is_refused_with_the_cause(text, cause):
    with pytest.raises(InvalidCode, match=cause):
        parse_code(text, Board(6, 4))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1", "two counts"),
        ("1,2,0", "two counts"),
        ("-1,2", "two counts"),
        ("3,2", "do not fit 4 positions"),
        ("3,1", "cannot be out of place"),
    ],
)
def test_text_that_is_no_verdict_is_refused_with_the_cause(text, cause):
    with pytest.raises(InvalidVerdict, match=cause):
        parse_verdict(text, 4)


@pytest.mark.parametrize("length", [1, 4, 40])
def test_verdicts_are_numbered_from_the_win_without_gaps(length):
    verdicts = [
        Verdict(full, partial)
        for full in range(length, -1, -1)
        for partial in range(length - full + 1)
    ]
    assert [verdict_at(index, length) for index in range(verdict_count(length))] == verdicts
    assert [verdict_index(verdict, length) for verdict in verdicts] == list(range(len(verdicts)))


@pytest.mark.parametrize("index", [-1, 15])
def test_an_index_of_no_verdict_is_refused(index):
    with pytest.raises(InvalidVerdict, match="from 0 to 14"):
        verdict_at(index, 4)
