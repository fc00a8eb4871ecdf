"""Takes submissions from a server's queue, one at a time, for as long as its own tools work."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from time import monotonic

from pydantic_core import to_json
from yarl import URL

from bots.client.addresses import contest_url
from bots.client.connection import Connection, connect
from bots.client.errors import ContestError
from bots.judge.lease import Lease
from bots.judge.machine import SandboxError
from bots.judge.proving import Offer, installed_in, offer_of
from bots.judge.sandbox import Sandbox
from bots.protocol.hosting import MAX_FAULT_LENGTH, ClaimReply, LeaseReply
from bots.protocol.languages import LANGUAGES
from bots.protocol.reading import Located
from bots.threads import in_thread

_IDLE_SECONDS = 0.5
_FAREWELL_SECONDS = 1
RECOVERY_SECONDS = 10


async def judge(
    url: str,
    token: str,
    sandbox: Sandbox,
    languages: Sequence[str] = (),
    *,
    once: bool = False,
    on_notice: Callable[[str], None] = lambda notice: None,
) -> None:
    """For the contest at `url` or, given the server's own address, for all of its contests.

    It takes the `languages`, which must all work, or else any that do. With `once` it returns as
    soon as the queue is empty. Raises `ContestError`.
    """
    async with connect(inf, on_notice, token) as connection:
        queue = await _queue_at(connection, contest_url(url))
        worker = _Worker(connection, queue, sandbox, on_notice)
        try:
            await worker.prove(languages or await in_thread(installed_in, sandbox))
            if worker.offer.faults and (languages or not worker.offer.languages):
                raise SandboxError("this judge takes no work")
            worker.names = list(worker.offer.languages)
            await worker.work(once=once)
        finally:
            await _say_in_leaving(connection, queue, worker.presence(leaving=True))


class _Worker:
    def __init__(
        self, connection: Connection, queue: URL, sandbox: Sandbox, notify: Callable[[str], None]
    ) -> None:
        self.offer = Offer({}, [])
        self.names: Sequence[str] = ()
        """The languages that worked at its start."""
        self._connection, self._queue, self._sandbox = connection, queue, sandbox
        self._notify = notify
        self._id, self._proved_at = secrets.token_urlsafe(16), monotonic()

    def presence(self, *, leaving: bool = False) -> dict[str, object]:
        fault = "\n".join(self.offer.faults)[:MAX_FAULT_LENGTH]
        languages = self.offer.languages
        return {"judge": self._id, "languages": languages, "fault": fault, "leaving": leaving}

    async def prove(self, names: Sequence[str]) -> None:
        before, self.offer = self.offer, await in_thread(offer_of, self._sandbox, names)
        self._proved_at = monotonic()
        if self.offer != before:
            for fault in self.offer.faults:
                self._notify(fault)
            if labels := [LANGUAGES[name].label for name in self.offer.languages]:
                self._notify(f"Judging bots in {', '.join(labels)}.")

    async def work(self, *, once: bool) -> None:
        while True:
            claim = await self._connection.fetch(ClaimReply, self._queue, to_json(self.presence()))
            is_broken = len(self.offer.languages) < len(self.names)
            if claim["lease"]:
                await self._take(claim["lease"])
            elif once and is_broken:
                raise SandboxError("this judge has stopped, and its bots wait for another")
            elif once and not claim["unfinished"]:
                return
            else:
                await asyncio.sleep(_IDLE_SECONDS)
            if is_broken and monotonic() > self._proved_at + RECOVERY_SECONDS:
                await self.prove(self.names)

    async def _take(self, given: LeaseReply) -> None:
        lease = Lease(self._connection, self._queue, given, self._sandbox)
        which = f"{given['team_name']}, {given['software_version']}"
        try:
            finding = await lease.carry_out()
        except (SandboxError, OSError) as fault:
            await _say_in_leaving(self._connection, lease.url, {"outcome": "judge_failed"})
            self._notify(f"{which}: back in the queue, since this judge has failed: {fault}")
            await self.prove(self.names)
        except ContestError as error:  # the lease is gone, or will lapse; other bots may do better
            self._notify(f"{which}: given up, since {error}")
        except BaseException:
            await _say_in_leaving(self._connection, lease.url, {"outcome": "released"})
            raise
        else:
            self._notify(f"{which}: {finding.replace('_', ' ')}")


async def _queue_at(connection: Connection, given: URL) -> URL:
    """On the host that was given, which may be nearer than the server's public one."""
    place = await connection.fetch(Located, given)
    return (given.with_path(URL(place["self"]).path) if place["self"] else given) / "judging"


async def _say_in_leaving(connection: Connection, url: URL, fields: object) -> None:
    """It only saves others a wait, so it is not worth one."""
    with suppress(ContestError, TimeoutError):
        async with asyncio.timeout(_FAREWELL_SECONDS):
            await connection.request(Located, url, to_json(fields))
