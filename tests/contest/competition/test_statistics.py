from collections import Counter
from random import Random
from statistics import stdev

import pytest

from contest.competition.standings import Score
from contest.competition.statistics import margin_of_error
from contest.competition.timeline import MAX_SLOTS, Timeline
from tests.support.results import result_of

KNUTH = {1: 1, 2: 6, 3: 62, 4: 533, 5: 694}


def score_of(lengths):
    return Score(Counter(lengths))


def too_close_to_call(*scores):
    one, other = (result_of(list(score.histogram.elements())) for score in scores)
    return one.is_too_close_to(other)


def drawn(random, games):
    return score_of(random.choices(list(KNUTH), list(KNUTH.values()), k=games))


@pytest.mark.parametrize(("games", "t"), [(5, 2.776), (10, 2.262), (31, 2.042), (121, 1.980)])
def test_the_margin_follows_the_table_of_students_t(games, t):
    lengths = [3 + game % 4 for game in range(games)]
    expected = t * stdev(lengths) / games**0.5
    assert margin_of_error(score_of(lengths)) == pytest.approx(expected, rel=0.001)


def test_a_few_games_have_no_interval():
    assert margin_of_error(score_of([3, 4, 5, 6])) is None


def test_nineteen_intervals_in_twenty_hold_the_true_mean():
    random = Random(1)
    samples = [drawn(random, 100) for _ in range(2_000)]
    held = sum(abs(s.mean - 5801 / 1296) <= margin_of_error(s) for s in samples)
    assert held / len(samples) == pytest.approx(0.95, abs=0.015)


def test_two_runs_of_one_bot_are_too_close_to_call_nineteen_times_in_twenty():
    random = Random(2)
    close = sum(too_close_to_call(drawn(random, 100), drawn(random, 100)) for _ in range(2_000))
    assert close / 2_000 == pytest.approx(0.95, abs=0.015)


def test_a_clear_lead_or_more_games_solved_is_no_close_call():
    leader = score_of([4, 5] * 20)
    assert not too_close_to_call(leader, score_of([5, 6] * 20))
    assert not too_close_to_call(leader, score_of([4, 5] * 19))
    assert not too_close_to_call(Score(), Score())


@pytest.mark.parametrize("span", [1, 40, 10_000, 10**7])
def test_a_timeline_is_small_and_the_same_however_its_games_arrive(span):
    random = Random(span)
    games = [(random.randint(1, 9), 1_800_000_000 + random.randrange(span)) for _ in range(500)]
    in_order, parts = Timeline(), [Timeline() for _ in range(7)]
    for guesses, second in sorted(games, key=lambda game: game[1]):
        in_order.count(guesses, [second])
    for guesses, second in games:
        random.choice(parts).count(guesses, [second])
    milestones = in_order.milestones()
    assert sum(parts, Timeline()).milestones() == milestones
    assert 1 <= len(milestones) <= MAX_SLOTS
    assert milestones[-1].solved == len(games)
    for moment, solved, guesses in milestones:
        until_then = [length for length, second in games if second <= moment]
        assert (solved, guesses) == (len(until_then), sum(until_then))
