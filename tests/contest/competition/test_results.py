from random import Random

import pytest

from contest.competition.plan import BoardPlan
from contest.competition.results import UNITS, EntryResult, FinishedGame, SkillResult

SMALL, LARGE = BoardPlan(6, 4, "fair", 10, 5_000), BoardPlan(20, 10, "fair", 10, 5_000)


def result_of(kind, small, large, luck=None):
    games = [
        FinishedGame(0, guesses, True, luck and round(luck(guesses) * UNITS)) for guesses in small
    ]
    return kind.of_games(
        [SMALL, LARGE], games + [FinishedGame(1, guesses, True) for guesses in large]
    )


def test_the_difference_between_boards_is_not_taken_for_luck():
    strong = result_of(EntryResult, [4, 5, 4, 5, 4], [14, 15, 13, 16, 14])
    weak = result_of(EntryResult, [5, 6, 5, 6, 5], [58, 62, 60, 64, 58])
    assert (strong.total.guesses, weak.total.guesses) == (94, 329)
    assert not weak.is_too_close_to(strong)
    assert result_of(EntryResult, [4, 5, 4, 5, 5], [14, 15, 13, 16, 14]).is_too_close_to(strong)


def test_the_score_is_the_geometric_mean_of_adjusted_and_raw_boards():
    result = result_of(SkillResult, [3, 5, 7], [15, 17], luck=lambda guesses: 4 - guesses)
    assert [board.adjusted_mean for board in result.boards] == [4, None]
    assert (result.score, result.total.mean) == (pytest.approx(8), 47 / 5)
    assert result.boards[0].adjusted_deviation == 0
    assert not result.is_pending


def test_a_game_counts_as_it_is_until_it_is_adjusted():
    result = result_of(SkillResult, [3, 5], [16])
    assert (result.score, result.is_pending) == (pytest.approx(8), True)


def test_there_is_no_score_until_every_board_has_a_game_and_more_games_still_rank_first():
    one_board = result_of(SkillResult, [4, 4, 4], [])
    slow, quick, few = (
        result_of(SkillResult, *games) for games in [([9, 9], [90]), ([4, 4], [9]), ([1], [1])]
    )
    assert one_board.score is None
    assert quick.sort_key < slow.sort_key < one_board.sort_key < few.sort_key


@pytest.mark.parametrize(("kind", "truth"), [(EntryResult, (4.5 + 20) / 2), (SkillResult, 90**0.5)])
def test_nineteen_intervals_in_twenty_hold_the_true_figure(kind, truth):
    chance, held = Random(0), 0
    for _ in range(1_000):
        small, large = chance.choices(range(3, 7), k=10), chance.choices(range(14, 27), k=10)
        result = result_of(kind, small, large, luck=lambda guesses: (4.5 - guesses) / 2)
        held += abs(result.figure - truth) <= result.figure_margin
    assert 930 <= held <= 970
