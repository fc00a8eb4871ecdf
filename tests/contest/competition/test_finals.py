from operator import attrgetter
from random import Random
from statistics import fmean, stdev

import pytest

from contest.competition.finals import MAX_ROUNDS, Run, run_that_counts, still_too_close
from tests.support.results import result_of

KEY = attrgetter("sort_key")
LUCKY, USUAL = [3, 4, 3, 4, 3, 4], [4, 5, 4, 5, 4, 5]


def counted(*runs):
    """Each run is whether it is in the final, and its result."""
    numbered = [Run(number, *run) for number, run in enumerate(runs)]
    return run_that_counts(numbered, final_has_begun=True).result


@pytest.mark.parametrize(
    ("entries", "counting"), [("a", "a"), ("ab", "b"), ("Ab", "A"), ("ABc", "B"), ("aBcD", "D")]
)
def test_before_a_final_the_newest_finished_entry_counts_or_else_the_newest(entries, counting):
    runs = [Run(n, False, result_of([1], open_games=it.islower())) for n, it in enumerate(entries)]
    assert entries[run_that_counts(runs, final_has_begun=False).entry_id] == counting


def test_only_a_finished_final_counts_however_lucky_the_entries_were():
    result = counted((False, result_of(LUCKY)), (True, result_of(USUAL)))
    assert (result.played_final, result.figure, result.score) == (True, 4.5, None)


@pytest.mark.parametrize("begun", [[], [(True, result_of([1], open_games=5))]])
def test_without_one_the_last_entry_gets_four_standard_errors(begun):
    result = counted((False, result_of(USUAL)), (False, result_of(LUCKY)), *begun)
    assert result.played_final is False
    assert result.score == pytest.approx(3.5 + 4 * stdev(LUCKY) / 6**0.5)
    assert result.sort_key > result_of([4] * 6).sort_key


def test_staying_away_does_not_pay_with_one_game_either():
    assert counted((False, result_of([2]))).score == 10


@pytest.mark.parametrize(("losing", "tries"), [(0.02, 90), (0.08, 13), (0.14, 90)])
def test_staying_away_does_not_pay_a_bot_that_loses_games(losing, tries):
    random = Random(0)

    def run():
        lengths = random.choices(
            [2, 3, 4, None], [1 - 7 * losing, 4 * losing, 2 * losing, losing], k=40
        )
        return result_of([*filter(None, lengths)], lost=lengths.count(None), max_guesses=4)

    def gain():
        luckiest, final = min((counted((False, run())) for _ in range(tries)), key=KEY), run()
        return luckiest.solved_per_round - final.total.solved

    assert fmean(gain() for _ in range(30)) < -1


def test_a_far_better_team_that_had_to_leave_loses_no_solved_game():
    absent = counted((False, result_of(LUCKY, max_guesses=9)))
    assert absent.sort_key < counted((True, result_of([8, 9] * 3, max_guesses=9))).sort_key


def test_rounds_are_pooled_and_compared_by_the_round():
    rounds = [
        (True, result_of(LUCKY)),
        (True, result_of(USUAL)),
        (True, result_of([4] * 5, lost=1)),
    ]
    pooled = counted((False, result_of([9] * 6)), *rounds)
    assert (pooled.rounds, pooled.games, pooled.total.solved, pooled.figure) == (3, 18, 17, 4)
    assert result_of(LUCKY).sort_key < pooled.sort_key < result_of(USUAL).sort_key
    faulty = counted(*[(True, result_of([1] * 5, lost=1))] * 3)
    assert faulty.sort_key > result_of(USUAL).sort_key


def test_further_rounds_are_for_close_leaders_that_have_played():
    close, far = counted((True, result_of(USUAL))), counted((True, result_of([9] * 6)))
    absent = counted((False, result_of([9] * 6)))
    assert still_too_close([close, close, far, absent]) == {0, 1}
    assert still_too_close([close] * 12) == set(range(10))
    assert still_too_close([counted(*[(True, result_of(USUAL))] * MAX_ROUNDS), close]) == {1}
