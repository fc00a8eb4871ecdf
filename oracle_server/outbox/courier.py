"""Takes messages out of the outbox, has them sent, and tries again while that fails."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from datetime import timedelta
from typing import NamedTuple, TypeAlias

from oracle_server.base.gateway import Undelivered
from oracle_server.database.chores import polling
from oracle_server.database.pool import Database
from oracle_server.outbox.letters import note_fault

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.5
_FIRST_PAUSE_SECONDS = 5
_LONGEST_PAUSE_SECONDS = 3_600

# Putting a notice off claims it. Should this server die, another one finds it due again.
_CLAIM = """
    WITH due AS (
        SELECT outbox.id, coalesce(subscriptions.address, letters.address) AS address,
               push_key, push_secret
        FROM outbox
        LEFT JOIN subscriptions ON subscriptions.id = subscription_id
        LEFT JOIN letters ON letters.id = letter_id
        WHERE coalesce(channel, 'email') = $1 AND due_at <= now() AND expires_at > now()
          AND coalesce(subscriptions.address, letters.address) IS NOT NULL  -- else it is collected
        ORDER BY letter_id IS NOT NULL, due_at  -- a whole class's letters hold up no duel's notice
        LIMIT $2
        FOR UPDATE OF outbox SKIP LOCKED
    )
    UPDATE outbox SET due_at = now() + interval '2 minutes', tries = tries + 1
    FROM due WHERE outbox.id = due.id
    RETURNING outbox.id, address, title, body, route, tries, expires_at - now(),
              letter_id, subscription_id, push_key, push_secret
"""

_PUT_OFF = "UPDATE outbox SET due_at = now() + $2::interval WHERE id = $1"


class Message(NamedTuple):
    """One that has been claimed, with where it goes."""

    id: int
    address: str
    title: str
    body: str
    route: str | None
    tries: int
    time_left: timedelta
    letter_id: int | None
    subscription_id: int | None
    push_key: bytes | None
    push_secret: bytes | None


Send: TypeAlias = Callable[[Message], Awaitable[None]]
"""Returns once the message is dealt with, or raises `Undelivered` to get it again later."""


class Courier:
    """One for each channel, so that a dead gateway delays no other."""

    def __init__(self, database: Database, channel: str, send: Send, at_once: int) -> None:
        self._database = database
        self._channel = channel
        self._send = send
        self._at_once = at_once

    def running(self) -> AbstractAsyncContextManager[None]:
        return polling(f"deliver {self._channel}", _POLL_SECONDS, self._deliver_some)

    async def _deliver_some(self) -> bool:
        """Returns whether there were any."""
        rows = await self._database.fetch(_CLAIM, self._channel, self._at_once)
        await asyncio.gather(*(self._deliver(Message(*row)) for row in rows))
        return bool(rows)

    async def _deliver(self, message: Message) -> None:
        try:
            await self._send(message)
        except Undelivered as cause:
            await self._put_off(message, cause)
        else:
            await self._database.execute("DELETE FROM outbox WHERE id = $1", message.id)

    async def _put_off(self, message: Message, cause: Undelivered) -> None:
        pause = min(_FIRST_PAUSE_SECONDS * 2 ** (message.tries - 1), _LONGEST_PAUSE_SECONDS)
        log.warning(
            "Delivery (%s) failed; the next try is in %d s: %s", self._channel, pause, cause
        )
        await self._database.execute(_PUT_OFF, message.id, timedelta(seconds=pause))
        await note_fault(self._database, message.letter_id, str(cause))
