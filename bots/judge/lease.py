"""The work on one submission, for as long as its lease holds."""

import asyncio
from base64 import b64decode
from contextlib import closing
from dataclasses import replace
from functools import partial
from http import HTTPStatus

from pydantic import TypeAdapter
from pydantic_core import to_json
from yarl import URL

from bots.client.connection import Connection, http_url
from bots.client.errors import Refused
from bots.client.oracles import Oracles
from bots.judge.contestant import Contestant, Failed, play_out
from bots.judge.log import Log
from bots.judge.proving import prove
from bots.judge.sandbox import Sandbox
from bots.judge.sending import sending_games
from bots.protocol.hosting import Finding, LeaseReply, Limits, RunReply
from bots.protocol.languages import Source
from bots.protocol.reading import Located
from bots.rounds import play_rounds
from bots.threads import in_thread
from contest import new_game

_REPORT_SECONDS = 1


class Lease:
    def __init__(
        self, connection: Connection, queue: URL, lease: LeaseReply, sandbox: Sandbox
    ) -> None:
        self.url = http_url(lease["self"], queue)
        self._connection, self._lease, self._sandbox = connection, lease, sandbox
        limits = TypeAdapter(Limits).validate_python(lease["limits"])
        self._log = Log(limits.output_bytes)
        self._boards = [
            replace(plan.board, sample=sample)
            for plan, sample in zip(lease["boards"], lease["samples"], strict=True)
        ]
        files = {name: b64decode(text) for name, text in lease["files"].items()}
        source = Source(files, lease["main"])
        self._bot = Contestant(source, sandbox, limits, self._log)
        self._games_sent = 0

    async def carry_out(self) -> Finding:
        """Raises `SandboxError` or `OSError` for a fault of the judge's own."""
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

    async def _report(self, finding: Finding | None = None) -> None:
        """This also renews the lease."""
        for game in self._bot.rehearsed[self._games_sent :] if self._lease["practice"] else ():
            news = {"game": game, "game_number": self._games_sent}
            await self._connection.fetch(Located, self.url, to_json(news))
            self._games_sent += 1
        fields = {"log": self._log.text, "usage": self._bot.usage, "outcome": finding}
        await self._connection.fetch(Located, self.url, to_json(fields))

    async def _work(self) -> Finding:
        finding: Finding = "played"
        with closing(self._bot) as bot:
            try:
                await in_thread(bot.build)
                if not self._lease["is_rehearsed"]:
                    rehearse = partial(bot.rehearse, is_practice=self._lease["practice"])
                    await in_thread(rehearse, self._boards, self._lease["boards"])
                if not self._lease["practice"]:
                    await self._play()
            except Failed as failure:
                self._log.note(str(failure))
                finding = failure.finding
            except Refused as refusal:
                if refusal.status != HTTPStatus.CONFLICT:
                    raise
                self._log.note(refusal.reason)  # the entry is voided, or spent
        if finding == "build_failed" or bot.has_crashed:  # so would any bot, on a broken judge
            await in_thread(prove, self._sandbox, self._lease["language"])
        return finding

    async def _play(self) -> None:
        """Fair games are played here and sent on, so the way to the server costs no time."""
        entry = await self._connection.fetch(RunReply, self.url / "entry", b"{}")
        batch_url = http_url(self._lease["batch"], self.url)
        oracles = Oracles(self._connection, batch_url)
        games = list(zip(await oracles.open_games(entry, self.url), entry["dealt"], strict=True))
        async with sending_games(self._connection, batch_url) as send:
            for number, run in self._bot.runs(self._boards):
                for game, dealt in games:
                    if dealt["board_number"] != number:
                        continue
                    if dealt["code"] is None:
                        await play_rounds(oracles, [game], {game.board.key: run})
                        continue
                    here = new_game(game.board, code=dealt["code"])
                    await in_thread(play_out, run, here, game.max_guesses)
                    send(game.url, here.history)
