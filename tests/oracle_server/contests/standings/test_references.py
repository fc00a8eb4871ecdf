import json

import pytest

from benchmarks.references import matches, play
from contest import Board
from contest.competition.plan import BoardPlan
from oracle_server.contests.standings.references import RECORDS, record_key, references_for

RECORDED = json.loads(RECORDS.read_bytes())


def means_on(*plans):
    return {reference.name: reference.mean for reference in references_for(plans)}


def test_every_match_is_on_record():
    assert list(RECORDED) == [record_key(*match) for match in matches()]


@pytest.mark.parametrize(
    "match",
    [
        (Board(6, 4), "fair", "knuth"),
        (Board(5, 4), "fair", "most-parts"),
        (Board(4, 3), "fair", "random-consistent"),
        (Board(6, 4), "evil", "most-parts"),
        (Board(9, 5), "evil", "large"),
    ],
    ids=lambda match: record_key(*match),
)
def test_playing_again_gives_the_record(match):
    assert play(*match) == RECORDED[record_key(*match)], "run python -m benchmarks.references"


def test_no_row_needs_fewer_guesses_against_the_evil_oracle_than_against_a_fair_one():
    for board in {board for board, _, _ in matches()}:
        fair, evil = (
            means_on(BoardPlan(board.base, board.length, kind, 1, 5_000))
            for kind in ("fair", "evil")
        )
        assert evil
        assert all(mean >= fair[name] for name, mean in evil.items()), board


def test_the_classic_board_has_the_published_means():
    means = means_on(BoardPlan(6, 4, "fair", 100, 5_000))
    assert list(means) == ["optimum", "most-parts", "knuth", "random-consistent"]
    assert [round(mean * 1296) for mean in means.values()][:3] == [5625, 5668, 5801]


def test_several_boards_weigh_by_their_games():
    small, large = BoardPlan(4, 3, "fair", 10, 5_000), BoardPlan(8, 5, "fair", 30, 5_000)
    both = means_on(small, large)
    assert "optimum" not in both
    assert both["knuth"] == pytest.approx(
        (means_on(small)["knuth"] + 3 * means_on(large)["knuth"]) / 4
    )


def test_a_row_is_left_out_where_its_record_does_not_apply():
    assert list(means_on(BoardPlan(6, 4, "fair", 10, 5))) == ["knuth"]
    assert "optimum" not in means_on(BoardPlan(6, 4, "evil", 10, 5_000))
    assert not means_on(BoardPlan(97, 13, "fair", 10, 5_000))
