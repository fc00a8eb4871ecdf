"""Keeps strangers from filling the disk: an allowance for each address, and a reserve."""

import logging
import math
import shutil
import time
from datetime import timedelta

from cachetools import LRUCache

from oracle_server.base.errors import Refusal
from oracle_server.database.pool import Database
from oracle_server.database.throttles import Throttle, spend_within
from oracle_server.settings import Settings

MB = 10**6
# With their indexes, as measured on PostgreSQL 15.
GAME_BYTES = 500
GUESS_BYTES = 110  # and one for each digit

log = logging.getLogger(__name__)


def disk_low(kept_for: str = "the contests that its operator has made or allowed") -> Refusal:
    words = f"The server's disk is nearly full, and the rest is kept for {kept_for}."
    return Refusal(503, "disk_low", f"{words} Tell the operator.", retry_after=600)


class Storage:
    """Requests only touch memory. `catch_up` adds their sums to a count that all servers share."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings
        self._uncounted: LRUCache[str, int] = LRUCache(50_000)
        self._recent: dict[str, int] = {}
        self._refused_until: dict[str, float] = {}
        self._free_mb = math.inf

    def note(self, address: str, size: int) -> None:
        self._recent[address] = self._recent.get(address, 0) + size

    def is_short_for(self, address: str) -> bool:
        """Whether even a contest's guess from there may be refused."""
        return address in self._refused_until or self.is_nearly_full()

    def check_allowance(self, address: str) -> None:
        if address in self._refused_until:
            seconds = max(1, math.ceil(self._refused_until[address] - time.monotonic()))
            raise Refusal(
                429,
                "rate_limited",
                f"One address may store {self._settings.stored_mb_per_day:,} MB a day here, and "
                f"yours has. Try again in {math.ceil(seconds / 60):,} min, or tell the operator.",
                retry_after=seconds,
            )

    def check_disk(self, *, has_begun: bool = False) -> None:
        """For what is no part of a contest. A game that `has_begun` may use half of the reserve."""
        if self._free_mb < self._settings.disk_reserve_mb / (2 if has_begun else 1):
            raise disk_low("the contests that it has")

    def is_nearly_full(self) -> bool:
        """The reserve's last quarter is for allowed contests, since anybody can make another."""
        return self._free_mb < self._settings.disk_reserve_mb / 4

    async def catch_up(self) -> bool:
        """There is never more to do at once."""
        self._measure_disk()
        now, recent, self._recent = time.monotonic(), self._recent, {}
        self._refused_until = {who: end for who, end in self._refused_until.items() if end > now}
        for address, size in recent.items() if self._settings.rate_limits else ():
            whole, self._uncounted[address] = divmod(self._uncounted.get(address, 0) + size, MB)
            if whole:
                await self._count(address, whole)
        return False

    async def _count(self, address: str, megabytes: int) -> None:
        allowance = Throttle("MB", address, self._settings.stored_mb_per_day, timedelta(days=1))
        try:
            await spend_within(self._database, allowance, megabytes)
        except Refusal as refusal:
            self._refused_until[address] = time.monotonic() + (refusal.retry_after or 0)

    def _measure_disk(self) -> None:
        if folder := self._settings.database_disk:
            before, self._free_mb = self._free_mb, shutil.disk_usage(folder).free / MB
            if self._free_mb < self._settings.disk_reserve_mb <= before:
                log.warning(
                    "Only %d MB are free in %s, so anonymous games and contests are refused.",
                    self._free_mb,
                    folder,
                )
