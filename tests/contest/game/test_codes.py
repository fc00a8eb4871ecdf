from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from contest import (
    Board,
    BoardTooLarge,
    InvalidCode,
    Turn,
    Verdict,
    all_codes,
    class_sizes,
    consistent,
    partition,
    score_all,
    verdict_at,
    verdict_matrix,
)
from contest.game.codes import KERNEL_THRESHOLD, score_pairs
from tests.support.games import (
    any_boards,
    codes_of,
    fair_games,
    plain_candidates,
    plain_score,
    rows,
    small_boards,
)


@given(small_boards)
def test_a_board_is_listed_in_the_order_of_its_indices(board):
    assert rows(all_codes(board)) == [board.code_at(index) for index in range(board.size)]


@pytest.mark.parametrize("repeats", [1, KERNEL_THRESHOLD // 7 + 1], ids=["numpy", "compiled"])
@settings(max_examples=30)
@given(board=any_boards | small_boards, data=st.data())
def test_scoring_many_codes_agrees_with_the_plain_rule(repeats, board, data):
    guess = data.draw(codes_of(board))
    codes = [guess, guess[::-1], *(data.draw(codes_of(board)) for _ in range(5))]
    indices = score_all(np.tile(np.array(codes, np.uint8), (repeats, 1)), guess).reshape(repeats, 7)
    assert (indices == indices[0]).all()
    assert [verdict_at(index, board.length) for index in indices[0].tolist()] == [
        plain_score(code, guess) for code in codes
    ]


@given(fair_games(small_boards))
def test_filtering_keeps_exactly_the_codes_that_fit(game):
    board, _, history = game
    assert rows(consistent(all_codes(board), history)) == plain_candidates(board, history)


@given(any_boards, st.data())
def test_pairs_are_scored_by_the_rule(board, data):
    pairs = data.draw(st.lists(st.tuples(codes_of(board), codes_of(board)), min_size=1, max_size=4))
    indices = score_pairs(*np.array(pairs, np.uint8).transpose(1, 2, 0)).tolist()
    assert [verdict_at(index, board.length) for index in indices] == [
        plain_score(*pair) for pair in pairs
    ]


def test_contradictory_verdicts_leave_no_code():
    history = [
        Turn((0, 0), Verdict(0, 0)),
        Turn((0, 1), Verdict(2, 0)),
        Turn((1, 1), Verdict(1, 0)),
    ]
    none = consistent(all_codes(Board(3, 2)), history)
    assert none.shape == (0, 2)
    assert partition(none, (0, 0)) == class_sizes(none, (0, 0)) == {}


@given(small_boards, st.data())
def test_a_partition_puts_each_code_under_its_verdict(board, data):
    guess, codes = data.draw(codes_of(board)), all_codes(board)
    verdicts = {code: plain_score(code, guess) for code in rows(codes)}
    classes = partition(codes, guess)
    assert {code: verdict for verdict in classes for code in rows(classes[verdict])} == verdicts
    assert class_sizes(codes, guess) == Counter(verdicts.values())


@pytest.mark.parametrize("board", [Board(6, 4), Board(3, 8), Board(1, 40)], ids=str)
def test_the_verdict_matrix_is_symmetric_and_follows_the_rule(board):
    matrix, code = verdict_matrix(board), board.code_at(board.size // 7)
    assert (matrix == matrix.T).all()
    assert [verdict_at(index, board.length) for index in matrix[board.size // 7].tolist()] == [
        plain_score(code, guess) for guess in plain_candidates(board)
    ]


def test_what_would_not_fit_in_memory_is_refused_with_the_limit():
    with pytest.raises(BoardTooLarge, match=r"100x40 .* 16,777,216"):
        all_codes(Board(100, 40))
    with pytest.raises(BoardTooLarge, match=r"9x5 .* 32,768"):
        verdict_matrix(Board(9, 5))


def test_a_guess_that_does_not_match_the_codes_is_refused():
    codes = all_codes(Board(6, 4))
    with pytest.raises(ValueError, match=r"shape \(n, 3\)"):
        score_all(codes, (0, 1, 2))
    with pytest.raises(ValueError, match="not int64"):
        score_all(codes.astype(np.int64), (0, 1, 2, 3))
    with pytest.raises(InvalidCode, match="has -1 at index 0"):
        score_all(codes, (-1, 1, 2, 3))
