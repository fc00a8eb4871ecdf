"""Limits that hold across servers, because they are counted in the database."""

import math
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from oracle_server.base.errors import Refusal
from oracle_server.base.tokens import token_hash
from oracle_server.database.pool import Database, Queryable

_COUNT = """
    INSERT INTO throttles AS old (key_hash, count, resets_at) VALUES ($1, $3, now() + $2::interval)
    ON CONFLICT (key_hash) DO UPDATE
    SET count = CASE WHEN old.resets_at > now() THEN old.count + $3 ELSE $3 END,
        resets_at = CASE WHEN old.resets_at > now() THEN old.resets_at ELSE excluded.resets_at END
    RETURNING count, resets_at - now()
"""

_REFUND = "UPDATE throttles SET count = count - 1 WHERE key_hash = $1 AND count > 0"


class Throttle(NamedTuple):
    """At most `limit` in a `window` that begins with the first of them."""

    what: str
    """In the plural, for a message: "wrong passwords for this name"."""
    whose: str
    limit: int
    window: timedelta

    @property
    def key_hash(self) -> bytes:
        return token_hash(f"{self.what}\n{self.whose}")


async def spend(database: Database, throttles: Sequence[Throttle]) -> None:
    """Count one against each, or against none and raise a 429 `Refusal`."""
    async with database.transaction() as transaction:
        for throttle in throttles:
            await spend_within(transaction, throttle, 1)


async def spend_within(transaction: Queryable, throttle: Throttle, amount: int) -> None:
    """Raises a 429 `Refusal`, which is to undo the transaction, if there is one."""
    [(count, wait)] = await transaction.fetch(_COUNT, throttle.key_hash, throttle.window, amount)
    if count > throttle.limit:
        raise _too_many(throttle, math.ceil(wait.total_seconds()))


async def refund(database: Database, throttles: Sequence[Throttle]) -> None:
    for throttle in throttles:
        await database.execute(_REFUND, throttle.key_hash)


def _too_many(throttle: Throttle, seconds: int) -> Refusal:
    return Refusal(
        429,
        "rate_limited",
        f"The limit of {throttle.limit:,} {throttle.what} is reached. "
        f"Try again in {math.ceil(seconds / 60):,} min.",
        retry_after=seconds,
    )
