"""Takes submissions from a server's queue, one at a time, and plays them."""

import asyncio
import secrets
from base64 import b64decode
from collections.abc import Callable, Sequence
from contextlib import suppress
from http import HTTPStatus
from math import inf

from pydantic import TypeAdapter
from pydantic_core import to_json
from yarl import URL

from bots.client.addresses import contest_url
from bots.client.connection import Connection, connect, http_url
from bots.client.errors import ContestError, Refused
from bots.client.oracles import Oracles
from bots.judge.contestant import Contestant, Failed, contestant_from
from bots.judge.log import Log
from bots.judge.sandbox import Sandbox
from bots.protocol.contests import EntryBasics
from bots.protocol.hosting import ClaimReply, LeaseReply, Limits, Outcome
from bots.protocol.languages import LANGUAGES
from bots.protocol.reading import Located
from bots.rounds import play_rounds
from bots.threads import in_thread

_IDLE_SECONDS = 0.5
_REPORT_SECONDS = 1
_FAREWELL_SECONDS = 1
_GAMES_AT_ONCE = 50  # few, so that a bot that runs out of time has finished most of what it began


async def judge(
    url: str,
    token: str,
    sandbox: Sandbox,
    languages: Sequence[str],
    *,
    once: bool = False,
    on_notice: Callable[[str], None] = lambda notice: None,
) -> None:
    """For the contest at `url` or, given the server's own address, for all of its contests.

    With `once` it returns as soon as the queue is empty. Raises `ContestError`.
    """
    async with connect(inf, on_notice, token) as connection:
        queue = await _queue_at(connection, contest_url(url))
        presence = {"judge": secrets.token_urlsafe(16), "languages": list(languages)}
        try:
            while True:
                claim = await connection.fetch(ClaimReply, queue, to_json(presence))
                if claim["lease"]:
                    await _Run(connection, queue, claim["lease"], sandbox, on_notice).carry_out()
                elif once and not claim["unfinished"]:
                    return
                else:
                    await asyncio.sleep(_IDLE_SECONDS)
        finally:
            await _say_in_leaving(connection, queue, {**presence, "leaving": True})


async def _queue_at(connection: Connection, given: URL) -> URL:
    """On the host that was given, which may be nearer than the server's public one."""
    place = await connection.fetch(Located, given)
    return (given.with_path(URL(place["self"]).path) if place["self"] else given) / "judging"


async def _say_in_leaving(connection: Connection, url: URL, fields: object) -> None:
    """It only saves others a wait, so it is not worth one."""
    with suppress(ContestError, TimeoutError):
        async with asyncio.timeout(_FAREWELL_SECONDS):
            await connection.request(Located, url, to_json(fields))


class _Run:
    """The work on one submission, for as long as its lease holds."""

    def __init__(
        self,
        connection: Connection,
        queue: URL,
        lease: LeaseReply,
        sandbox: Sandbox,
        notify: Callable[[str], None],
    ) -> None:
        self._connection = connection
        self._url = http_url(lease["self"], queue)
        self._lease = lease
        self._limits = TypeAdapter(Limits).validate_python(lease["limits"])
        self._sandbox = sandbox
        self._notify = notify
        self._log = Log(self._limits.output_bytes)

    async def carry_out(self) -> None:
        try:
            ending: str = await self._work_and_report()
        except ContestError as error:  # the lease is gone, or will lapse; other bots may do better
            ending = f"given up, since {error}"
        except BaseException:
            await _say_in_leaving(self._connection, self._url, {"outcome": "released"})
            raise
        self._notify(f"{self._lease['team_name']}, {self._lease['software_version']}: {ending}")

    async def _work_and_report(self) -> Outcome:
        work = asyncio.create_task(self._work())
        pause = min(_REPORT_SECONDS, self._lease["seconds"] / 4)
        try:
            while not (await asyncio.wait([work], timeout=pause))[0]:
                await self._report()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)
        await self._report(work.result())
        return work.result()

    async def _report(self, outcome: Outcome | None = None) -> None:
        """This also renews the lease."""
        fields = {"log": self._log.text, "outcome": outcome}
        await self._connection.fetch(Located, self._url, to_json(fields))

    async def _work(self) -> Outcome:
        lease, log = self._lease, self._log
        language = LANGUAGES[lease["language"]]
        files = {name: b64decode(text) for name, text in lease["files"].items()}
        try:
            with contestant_from(files, language, self._sandbox, self._limits, log) as bot:
                await in_thread(bot.build)
                if not lease["is_rehearsed"]:
                    await in_thread(
                        bot.rehearse, {it.board: it.max_guesses for it in lease["boards"]}
                    )
                await self._play(bot)
        except Failed as failure:
            log.note(str(failure))
            return "failed"
        finally:
            await in_thread(log.wait_for_output)
        return "done"

    async def _play(self, bot: Contestant) -> None:
        """If another judge had begun, this goes on from where that one died."""
        entry = await self._connection.fetch(EntryBasics, self._url / "entry", b"{}")
        oracles = Oracles(self._connection, http_url(self._lease["batch"], self._url))
        games = await oracles.open_games(entry, self._url)
        strategies = {each.board: bot.strategy_for(each.board) for each in self._lease["boards"]}
        try:
            await play_rounds(oracles, games, strategies, at_once=_GAMES_AT_ONCE)
        except Refused as refusal:
            if refusal.status != HTTPStatus.CONFLICT:
                raise
            self._log.note(refusal.reason)  # the entry is voided, or spent
        bot.note_why_it_stopped()
