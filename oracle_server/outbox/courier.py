"""Takes messages out of the outbox, has them sent, and tries again while that fails."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import NamedTuple, TypeAlias

from oracle_server.base.gateway import Undelivered
from oracle_server.database.chores import polling
from oracle_server.database.pool import Database
from oracle_server.outbox.letters import note_fault
from oracle_server.outbox.messages import note_delivered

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
          AND coalesce(subscriptions.address, letters.address) <> ALL($2)
        -- Neither a whole class's letters nor failing addresses hold up a duel's notice.
        ORDER BY letter_id IS NOT NULL, tries, due_at
        LIMIT 1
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


class Undeliverable(Exception):
    """Another try would fail as well. The message is the cause, and is fit for the log."""


class Busy(Undelivered):
    """The service has said how long to wait."""

    def __init__(self, cause: str, seconds: int) -> None:
        super().__init__(cause)
        self.seconds = seconds


Send: TypeAlias = Callable[[Message], Awaitable[None]]
"""Returns once the message is delivered. Raises `Undelivered` or `Undeliverable`."""


class Courier:
    """One for each channel, so that a dead gateway delays no other.

    An address gets one message at a time, so one that hangs takes only one of the places.
    """

    def __init__(self, database: Database, channel: str, send: Send, at_once: int) -> None:
        self._database = database
        self._channel = channel
        self._send = send
        self._at_once = at_once
        self._under_way: dict[str, asyncio.Task[None]] = {}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with polling(f"deliver {self._channel}", _POLL_SECONDS, self._begin_another):
                yield
        finally:
            for task in self._under_way.values():
                task.cancel()
            await asyncio.gather(*self._under_way.values(), return_exceptions=True)

    async def _begin_another(self) -> bool:
        """Returns whether any is under way."""
        tasks = self._under_way
        for address in [address for address, task in tasks.items() if task.done()]:
            tasks.pop(address).result()
        has_room = len(tasks) < self._at_once
        if has_room and (row := await self._database.fetchrow(_CLAIM, self._channel, list(tasks))):
            tasks[row["address"]] = asyncio.create_task(self._deliver(Message(*row)))
        elif tasks:
            await asyncio.wait(
                tasks.values(), timeout=_POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
        return bool(tasks)

    async def _deliver(self, message: Message) -> None:
        try:
            await self._send(message)
        except Undelivered as cause:
            await self._put_off(message, cause)
        except Undeliverable as cause:
            log.warning("Delivery (%s) failed for good: %s", self._channel, cause)
            await note_fault(self._database, message.letter_id, str(cause))
            await self._database.execute("DELETE FROM outbox WHERE id = $1", message.id)
        else:
            await note_delivered(self._database, message.id)

    async def _put_off(self, message: Message, cause: Undelivered) -> None:
        asked = cause.seconds if isinstance(cause, Busy) else 0
        pause = max(asked, _FIRST_PAUSE_SECONDS * 2 ** (message.tries - 1))
        pause = min(pause, _LONGEST_PAUSE_SECONDS)
        log.warning(
            "Delivery (%s) failed; the next try is in %d s: %s", self._channel, pause, cause
        )
        await self._database.execute(_PUT_OFF, message.id, timedelta(seconds=pause))
        await note_fault(self._database, message.letter_id, str(cause))
