"""Lets long work share an event loop, and a machine, with requests."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

REST_PER_WORK = 3
"""For work in a thread. Work on the loop itself stops every request, and so rests for longer."""

_REST_PER_STEP = 5
_SLICE_SECONDS = 0.015
_GLANCE_SECONDS = 0.005
_IDLE_SHARE = 0.1


async def give_way(seconds: float) -> None:
    """Rest, but only for as long as the loop has anything else to do."""
    began, used_before = time.monotonic(), time.thread_time()
    while True:
        await asyncio.sleep(_GLANCE_SECONDS)
        rested, used = time.monotonic() - began, time.thread_time() - used_before
        if rested >= seconds or used < _IDLE_SHARE * rested:
            return


class Pace:
    """For work in small steps. Their queries count too: the database may share the machine."""

    def __init__(self, head_start: float = 0) -> None:
        """The first rest comes only after `head_start` more seconds of work."""
        self._worked = -head_start

    @asynccontextmanager
    async def step(self) -> AsyncIterator[None]:
        """Gives way first, if a slice of work has been done since it last did."""
        if self._worked >= _SLICE_SECONDS:
            await give_way(_REST_PER_STEP * self._worked)
            self._worked = 0
        began = time.perf_counter()
        yield
        # Where a query took longer, it was mostly waiting for a busy loop to notice its answer.
        self._worked += min(time.perf_counter() - began, _SLICE_SECONDS)
