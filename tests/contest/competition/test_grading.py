import pytest

from contest.competition.grading import Band, mark_of, suggest_bands
from contest.competition.plan import BoardPlan
from contest.competition.results import EntryResult, FinishedGame, SkillResult

BANDS = [Band(4.5, 10), Band(6, 5)]


def result_of(*guesses, games=None):
    plan = BoardPlan(6, 4, "fair", games or len(guesses), 20)
    return EntryResult.of_games([plan], [FinishedGame(0, count, True) for count in guesses])


def test_the_first_band_that_fits_counts_and_its_edge_is_in_it():
    results = [result_of(4, 5), result_of(5, 5), result_of(6, 7), result_of(games=2)]
    assert [mark_of(result, BANDS).points for result in results] == [10, 5, 0, 0]


def test_unsolved_games_count_as_long_ones_and_cost_their_share():
    mark = mark_of(result_of(*[4] * 117, 6, games=120), BANDS)
    assert (mark.figure, mark.points) == ((4 * 117 + 6 + 2 * 7) / 120, 9.83)
    assert mark_of(result_of(4, 5, games=3), BANDS).points == 3.33
    assert mark_of(result_of(4, 4), BANDS, penalty=25).points == 7.5


def test_each_board_has_its_own_longest_game_and_one_without_any_has_its_limit():
    plans = [BoardPlan(6, 4, "fair", 2, 20), BoardPlan(6, 4, "fair", 2, 9)]
    result = SkillResult.of_games(plans, [FinishedGame(0, 3, True, luck=10**6)])
    assert mark_of(result, [Band(20, 8)])[::3] == (pytest.approx((4 * 9) ** 0.5), 2)


def test_an_edge_is_too_close_only_within_the_margin():
    assert mark_of(result_of(*[4] * 52, *[5] * 48), BANDS).near_edge == 4.5
    assert mark_of(result_of(*[4] * 80, *[5] * 20), BANDS).near_edge is None


def test_suggested_edges_lie_between_bots_and_end_with_a_pass():
    assert suggest_bands([4.64, 4.37, 4.48, 4.65], 20) == [
        (4.43, 10),
        (4.56, 8),
        (4.73, 6),
        (20, 4),
    ]
    assert suggest_bands([], 20) == [(20, 10)]
