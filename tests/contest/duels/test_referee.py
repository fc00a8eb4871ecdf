from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, strategies as st

from contest import Turn, Verdict
from contest.duels.referee import Result, Round, Step, rule_on
from contest.game.board import MAX_GUESSES

START = datetime(2030, 1, 1, tzinfo=UTC)
DEADLINE = START + timedelta(minutes=5)
JUST_BEFORE = DEADLINE - timedelta(microseconds=1)
WIN, MISS = (4, 0), (0, 0)


def played(*verdicts, seconds=0, code_from="maker"):
    turns = [Turn((0, 0, 0, 0), Verdict(*verdict)) for verdict in verdicts]
    times = [START + timedelta(seconds=seconds if place else 0) for place in range(len(turns))]
    return Round(DEADLINE, code_from, turns, times)


def result(*, by_seat_0, by_seat_1):
    return rule_on([by_seat_1, by_seat_0], DEADLINE)


@pytest.mark.parametrize("earlier", [[], [played(WIN)]])
def test_the_server_draws_the_code_only_once_the_maker_has_let_the_time_pass(earlier):
    assert rule_on([*earlier, Round(DEADLINE)], JUST_BEFORE) is Step.WAIT
    assert rule_on([*earlier, Round(DEADLINE)], DEADLINE) is Step.DRAW_CODE


@pytest.mark.parametrize("so_far", [played(), played(MISS, (3, 0))])
def test_a_breaker_may_guess_until_the_deadline(so_far):
    assert rule_on([so_far], JUST_BEFORE) is Step.WAIT
    assert rule_on([played(WIN), so_far], JUST_BEFORE) is Step.WAIT


@pytest.mark.parametrize(
    ("first", "now", "ending"),
    [
        (played(MISS, WIN), START, "solved"),
        (played(MISS, WIN), DEADLINE, "solved"),
        (played(MISS), DEADLINE, "out_of_time"),
        (played(MISS, code_from="server"), DEADLINE, "out_of_time"),
        (played(*[MISS] * MAX_GUESSES), START, "out_of_guesses"),
    ],
)
def test_the_roles_swap_when_the_first_round_ends_with_a_guess_made(first, now, ending):
    assert first.ending(now) == ending
    assert rule_on([first], now) is Step.SWAP_ROLES


def test_a_duel_is_void_if_its_first_maker_or_breaker_never_saw_it_but_not_after_a_guess():
    assert rule_on([Round(DEADLINE)], DEADLINE, is_unseen=True).is_void
    assert rule_on([played()], DEADLINE, is_unseen=True).is_void
    assert rule_on([played(MISS), played()], DEADLINE, is_unseen=True) == Result(1, "abandoned")


def test_a_breaker_who_never_guesses_loses_at_once():
    assert rule_on([played()], DEADLINE) == Result(0, "abandoned")


@pytest.mark.parametrize("code_from", ["maker", "server"])
def test_abandoning_the_second_round_loses_to_a_maker_who_guessed_in_the_first(code_from):
    assert rule_on([played(MISS), played(code_from=code_from)], DEADLINE) == Result(1, "abandoned")


def test_a_duel_in_which_nobody_moved_is_void():
    ruling = rule_on([played(code_from="server")], DEADLINE)

    assert ruling.is_void
    assert ruling.winner is None


@pytest.mark.parametrize(
    ("better", "worse", "reason"),
    [
        (played(*[MISS] * 20, WIN), played((3, 0)), "only_solver"),
        (played(MISS, WIN, seconds=200), played(MISS, MISS, WIN, seconds=1), "guesses"),
        (played(MISS, WIN, seconds=4.99), played(MISS, WIN, seconds=5), "seconds"),
        (played((1, 0)), played((0, 3)), "points"),
        (played((2, 1)), played((2, 0)), "points"),
        (played(MISS, (0, 1)), played((3, 0), MISS), "points"),
    ],
)
def test_the_better_round_wins_from_either_seat(better, worse, reason):
    assert result(by_seat_0=better, by_seat_1=worse) == Result(0, reason)
    assert result(by_seat_0=worse, by_seat_1=better) == Result(1, reason)


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        (played(MISS, WIN, seconds=5.01), played(MISS, WIN, seconds=5.99), "seconds"),
        (played(WIN), played(WIN), "seconds"),
        (played((1, 0)), played(MISS, (0, 4)), "points"),
    ],
)
def test_level_rounds_tie(one, other, reason):
    ruling = result(by_seat_0=one, by_seat_1=other)

    assert ruling == Result(None, reason)
    assert not ruling.is_void


rounds = st.builds(
    lambda misses, last, seconds: played(*[MISS] * misses, last, seconds=seconds),
    st.integers(0, 2),
    st.sampled_from([WIN, MISS, (1, 0), (0, 4), (2, 2)]),
    st.floats(0, 3),
)


@given(rounds, rounds)
def test_no_seat_has_an_advantage(one, other):
    this_way = result(by_seat_0=one, by_seat_1=other)
    that_way = result(by_seat_0=other, by_seat_1=one)

    assert that_way.winner == {0: 1, 1: 0, None: None}[this_way.winner]
