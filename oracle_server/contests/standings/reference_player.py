"""Plays the reference games that are not on record, in a process that yields to all others.

Whoever reads a contest's standings says what is wanted, and the results are stored. So a restart
loses one match at most, and a claim keeps several servers from playing the same.
"""

import json
import logging
from collections import Counter
from datetime import timedelta
from signal import SIGTERM
from time import monotonic

from cachetools import LRUCache

from oracle_server.base.apart import run_apart
from oracle_server.contests.core.model import Contest
from oracle_server.contests.standings.references import (
    Match,
    Record,
    References,
    matches_for,
    record_from,
    records,
    references_for,
)
from oracle_server.database.pool import Database, Queryable

log = logging.getLogger(__name__)

_LEAST_SHARES = 10  # no match takes more than one in so many of a contest's seconds
_CLAIMED_FOR = timedelta(minutes=5)
_WAITING_CONTESTS = 200

_PLAYED = "SELECT key, histogram FROM reference_games WHERE key = ANY($1) AND histogram IS NOT NULL"
_CLAIM = """
    INSERT INTO reference_games AS old (key, claimed_until) VALUES ($1, now() + $2)
    ON CONFLICT (key) DO UPDATE SET claimed_until = excluded.claimed_until
    WHERE old.histogram IS NULL AND old.claimed_until <= now()
    RETURNING true
"""
_END_CLAIM = """
    UPDATE reference_games SET claimed_until = now(), histogram = coalesce(histogram, $2)
    WHERE key = $1
"""


class ReferencePlayer:
    """A contest's matches share `seconds` of CPU time, but each plays a few games in any case.

    That can take minutes on a huge board, so the contest that has had the least time goes next.
    """

    def __init__(self, database: Database, seconds: float) -> None:
        self._database = database
        self._seconds = seconds
        self._played: LRUCache[str, Record | None] = LRUCache(20_000)
        self._complete: LRUCache[object, References] = LRUCache(_WAITING_CONTESTS)
        self._waiting: dict[str, tuple[list[Match], float]] = {}
        self._time_had: dict[str, float] = {}

    async def references_of(self, database: Queryable, contest: Contest) -> References:
        which = contest.boards, contest.secret
        if which in self._complete:
            return self._complete[which]
        every = (match for row in matches_for(*which).values() for match in row)
        needed = {match.key: match for match in every if match.key not in records()}
        if unknown := [key for key in needed if key not in self._played]:
            for key, histogram in await database.fetch(_PLAYED, unknown):
                self._played[key] = record_from(histogram)
        missing = [match for key, match in needed.items() if key not in self._played]
        if not (missing and self._seconds):
            self._complete[which] = References(references_for(*which, self._played))
            return self._complete[which]
        if contest.id in self._waiting or len(self._waiting) < _WAITING_CONTESTS:
            self._waiting[contest.id] = missing, self._seconds / max(len(needed), _LEAST_SHARES)
        return References(are_pending=True)

    async def play_next(self) -> bool:
        """Returns whether there may be more to do at once."""
        if not self._waiting:
            return False
        self._time_had = {each: self._time_had.get(each, 0) for each in self._waiting}
        contest_id = min(self._time_had, key=self._time_had.__getitem__)
        (match, *rest), seconds = self._waiting.pop(contest_id)
        if rest:
            self._waiting[contest_id] = rest, seconds
        if await self._database.fetchval(_CLAIM, match.key, _CLAIMED_FOR):
            histogram, began = None, monotonic()
            try:
                histogram = await _play(match, seconds)
            finally:  # a server that is stopped leaves the match to the next
                await self._database.execute(_END_CLAIM, match.key, histogram or None)
            if histogram == {}:  # it has failed, and is tried again only after a restart
                self._played[match.key] = None
            self._time_had[contest_id] += monotonic() - began
        return True


async def _play(match: Match, seconds: float) -> dict[str, int] | None:
    """Of the games that were finished in time, or None if the machine is shutting down."""
    order = match._asdict() | {"plan": match.plan.as_json(with_secrets=True), "seconds": seconds}
    module = "oracle_server.contests.standings.yardstick"
    status, output = await run_apart(module, json.dumps(order).encode())
    if status:
        log.warning("the reference games %s ended with %s", match.key, status)
    return None if status == -SIGTERM else Counter(output.decode().split())
