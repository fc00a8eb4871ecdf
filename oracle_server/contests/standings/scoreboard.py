"""Keeps standings fresh at a cost that does not grow with the audience."""

import asyncio
import time
from typing import NamedTuple

from cachetools import LRUCache

from oracle_server.base.batcher import Batcher
from oracle_server.base.errors import Refusal
from oracle_server.base.limits import TokenBucket
from oracle_server.base.metrics import STANDINGS_REFRESHES
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.standings.follower import Follower
from oracle_server.contests.standings.model import Standings
from oracle_server.contests.standings.reference_player import ReferencePlayer
from oracle_server.database.pool import Database
from oracle_server.games.luck import queue_missed_games

MAX_AGE_SECONDS = 0.9
KEPT_CONTESTS = 200
WAIT_FOR_SCORES_SECONDS = 20


class Reading(NamedTuple):
    public: Standings
    true: Standings
    """The same as `public`, unless a freeze is in force."""
    taken_at: float


class Scoreboard:
    """One contest's. A few viewers each get a new reading; a crowd shares two a second."""

    def __init__(self, database: Database, follower: Follower) -> None:
        self._database = database
        self._follower = follower
        self._new_readings = TokenBucket(burst=20, per_second=2)
        self._searches = TokenBucket(burst=1, per_second=0.2)
        self._refresh: Batcher[None, Reading] = Batcher(self._read)
        self._reading: Reading | None = None

    async def current(self) -> Reading:
        reading = self._reading
        is_recent = reading and time.monotonic() < reading.taken_at + MAX_AGE_SECONDS
        if self._new_readings.take() or not (reading and is_recent):
            return await self._refresh.submit(())
        return reading

    def expire(self) -> None:
        """Have the next viewer on this process see a change that was just committed."""
        self._reading = None

    async def _read(self, _: list[None]) -> Reading:
        taken_at = time.monotonic()
        async with self._database.snapshot() as snapshot:
            public, true = await self._follower.read(snapshot)
        STANDINGS_REFRESHES.inc()
        if true.awaits_scores and self._searches.take():  # nothing may be awaited for ever
            unscored = self._follower.unscored_entries
            await queue_missed_games(self._database, unscored, true.contest.adjusted_boards)
        self._reading = Reading(public, true, taken_at)
        return self._reading


class Scoreboards:
    def __init__(self, database: Database, player: ReferencePlayer) -> None:
        self.database = database
        self._player = player
        self._boards: LRUCache[str, Scoreboard] = LRUCache(KEPT_CONTESTS)

    async def current(self, contest_id: str) -> Reading:
        """At most a second old. Raises a 404 `Refusal` if there is no such contest."""
        if contest_id not in self._boards:
            await load_contest(self.database, contest_id)  # a made-up id evicts nothing
            board = Scoreboard(self.database, Follower(contest_id, self._player))
            self._boards.setdefault(contest_id, board)
        try:
            return await self._boards[contest_id].current()
        except Refusal:
            self._boards.pop(contest_id, None)
            raise

    async def fresh(self, contest_id: str) -> Reading:
        """With all that any process has committed."""
        self.expire(contest_id)
        return await self.current(contest_id)

    async def settled(self, contest_id: str) -> Reading:
        """Once the contest has ended, this waits for its last scores, or raises a 503 `Refusal`."""
        give_up_at = time.monotonic() + WAIT_FOR_SCORES_SECONDS
        reading = await self.fresh(contest_id)
        while reading.true.awaits_scores and reading.true.contest.state in ("ended", "revealed"):
            if time.monotonic() >= give_up_at:
                raise scores_pending()
            await asyncio.sleep(0.25)
            reading = await self.current(contest_id)
        return reading

    def expire(self, contest_id: str) -> None:
        if board := self._boards.get(contest_id):
            board.expire()


def scores_pending() -> Refusal:
    return Refusal(
        503,
        "scores_pending",
        "The last games' luck is still being measured, and the final standings wait for it. "
        "Try again shortly.",
        retry_after=5,
    )
