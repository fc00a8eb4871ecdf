from types import SimpleNamespace

import pytest

from oracle_server.base import pacing


@pytest.fixture
def rests_among(monkeypatch):
    """Takes steps of so many milliseconds by a made-up clock, and returns the rests' lengths."""
    now, rests = 0, []

    async def give_way(seconds):
        rests.append(round(seconds * 1000))

    async def take(steps, **options):
        nonlocal now
        pace = pacing.Pace(**options)
        for milliseconds in steps:
            async with pace.step():
                now += milliseconds
        return rests

    monkeypatch.setattr(pacing, "give_way", give_way)
    monkeypatch.setattr(pacing, "time", SimpleNamespace(perf_counter=lambda: now / 1000))
    return take


async def test_long_work_rests_five_times_as_long_as_it_has_worked(rests_among):
    assert await rests_among([4] * 10) == [80, 80]


async def test_nobody_waits_for_a_rest_after_the_last_step(rests_among):
    assert await rests_among([10, 10]) == []


async def test_a_query_that_a_busy_loop_held_up_earns_no_longer_a_rest(rests_among):
    assert await rests_among([400, 400, 400]) == [75, 75]


async def test_a_head_start_is_given_once(rests_among):
    assert await rests_among([4] * 25, head_start=0.06) == [80, 80]
