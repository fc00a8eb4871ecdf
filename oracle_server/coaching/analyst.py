"""Analysis runs on one thread and on a ration of time, so that it never crowds out play."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from aiohttp import web

from oracle_server.base.errors import Refusal
from oracle_server.web.routes import Feature

Result = TypeVar("Result")

MAX_WAITING = 16
SHARE_OF_TIME = 0.2
SAVED_SECONDS = 5.0
"""How much analysis can be had at once, after a quiet spell."""


class Analyst:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "analyst")
        self._waiting = 0
        self._rested_at = 0.0  # when the work so far will have been paid for with idle time

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def run(self, job: Callable[[], Result]) -> Result:
        """Raises a 503 `Refusal` if too many jobs wait, or the ration is spent."""
        if self._waiting >= MAX_WAITING:
            raise _busy()
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._thread.submit(self._on_the_ration, job))
        finally:
            self._waiting -= 1

    def _on_the_ration(self, job: Callable[[], Result]) -> Result:
        now, began = time.monotonic(), time.thread_time()
        if (self._rested_at - now) * SHARE_OF_TIME > SAVED_SECONDS:
            raise _busy()
        try:
            return job()
        finally:
            # Capped, or compiling a kernel at its first use would shut everybody out for a while.
            seconds = min(time.thread_time() - began, SAVED_SECONDS / 2)
            self._rested_at = max(self._rested_at, now) + seconds / SHARE_OF_TIME


ANALYST = web.AppKey("analyst", Analyst)


def _busy() -> Refusal:
    return Refusal(503, "coach_busy", "The coach is busy. Try again in a moment.", retry_after=5)


async def _analyst(app: web.Application) -> AsyncIterator[None]:
    with closing(Analyst()) as app[ANALYST]:
        yield


FEATURE = Feature(contexts=[_analyst])
