"""Evil oracles think on a thread of their own, and owners share its time equally."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from cachetools import LRUCache

from contest.game.board import Code
from contest.oracles.evil import EvilOracle
from contest.oracles.interface import Answer
from oracle_server.base.metrics import EVIL_SECONDS
from oracle_server.games import refusals
from oracle_server.games.model import Owner
from oracle_server.games.run import Run


class _Job(NamedTuple):
    think: Callable[[], Answer]
    started: asyncio.Future[asyncio.Future[Answer]]


class EvilQueue:
    """The next answer goes to the waiting owner that has had the least time."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "evil-oracle")
        self._waiting: dict[Owner, deque[_Job]] = {}
        self._time_had: LRUCache[Owner, float] = LRUCache(10_000)
        self._least_time_had = 0.0
        self._worker: asyncio.Task[None] | None = None

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def answer(self, run: Run, guess: Code, owner: Owner, deadline: float) -> Answer:
        """Raises a `Refusal` if the oracle has not turned to the guess by `deadline`."""
        setup = run.game.setup
        assert setup.seed is not None
        think = partial(
            EvilOracle(setup.board, setup.seed).answer, guess, run.history, run.witnesses
        )
        if time.monotonic() >= deadline:
            raise refusals.oracle_busy()
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                thinking = await self._enqueue(owner, think)
        except TimeoutError:
            raise refusals.oracle_busy() from None
        return await asyncio.shield(thinking)

    def _enqueue(
        self, owner: Owner, think: Callable[[], Answer]
    ) -> asyncio.Future[asyncio.Future[Answer]]:
        job = _Job(think, asyncio.get_running_loop().create_future())
        self._waiting.setdefault(owner, deque()).append(job)
        # Time not asked for cannot be saved up.
        self._time_had[owner] = max(self._time_had.get(owner, 0), self._least_time_had)
        if self._worker is None:
            self._worker = asyncio.create_task(self._work())
        return job.started

    async def _work(self) -> None:
        try:
            while self._waiting:
                await self._serve(min(self._waiting, key=lambda o: self._time_had.get(o, 0)))
        finally:
            self._worker = None

    async def _serve(self, owner: Owner) -> None:
        jobs = self._waiting[owner]
        while jobs and jobs[0].started.cancelled():
            jobs.popleft()
        job = jobs.popleft() if jobs else None
        if not jobs:
            del self._waiting[owner]
        if job is None:
            return
        self._least_time_had = self._time_had.get(owner, self._least_time_had)
        began = time.monotonic()
        thinking = asyncio.get_running_loop().run_in_executor(self._thread, job.think)
        job.started.set_result(thinking)
        await asyncio.wait([thinking])
        seconds = time.monotonic() - began
        self._time_had[owner] = self._least_time_had + seconds
        EVIL_SECONDS.observe(seconds)
