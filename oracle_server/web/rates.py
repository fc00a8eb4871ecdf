"""How fast one address may create things."""

import math
from typing import Literal, TypeAlias

from aiohttp import web
from cachetools import LRUCache

from oracle_server.base.errors import Refusal
from oracle_server.base.limits import TokenBucket
from oracle_server.web.clients import client_network
from oracle_server.web.keys import SETTINGS, STORAGE
from oracle_server.web.storage import GAME_BYTES

Things: TypeAlias = Literal["games", "entries", "games in entries", "KiB of source", "contests"]
Buckets: TypeAlias = LRUCache[tuple[str, str], TokenBucket]

BUCKETS: web.AppKey[Buckets] = web.AppKey("buckets")


def new_buckets() -> Buckets:
    return LRUCache(50_000)


def charge(request: web.Request, things: Things, count: int = 1, has_rate: bool = True) -> None:
    """Count creations against the client's allowance and any rate, or raise a `Refusal`."""
    settings, storage = request.app[SETTINGS], request.app[STORAGE]
    if things == "games":
        storage.check_disk()
    if not settings.rate_limits:
        return
    per_minute, minutes_at_once, bytes_each = {
        "games": (settings.oracles_per_minute, 1, GAME_BYTES),
        "entries": (settings.entries_per_minute, 1, 0),
        # A whole room enters together.
        "games in entries": (settings.entry_games_per_minute, 6, GAME_BYTES),
        "KiB of source": (settings.source_kib_per_minute, 1, 1024),
        "contests": (settings.contests_per_minute, 1, 0),
    }[things]
    address = client_network(request)
    if bytes_each:
        storage.check_allowance(address)
    burst = per_minute * minutes_at_once
    bucket = request.app[BUCKETS].setdefault(
        (things, address), TokenBucket(burst=burst, per_second=per_minute / 60)
    )
    taken = min(count, burst)  # or a large contest could never be entered
    if has_rate and not bucket.take(taken):
        raise Refusal(
            429,
            "rate_limited",
            f"One address may create {per_minute:,} {things} a minute. Wait, and try again.",
            retry_after=max(1, math.ceil(bucket.seconds_until(taken))),
        )
    storage.note(address, count * bytes_each)
