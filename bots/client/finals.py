"""A contest's final: telling the team about it, and waiting for it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from typing import TypeVar

from yarl import URL

from bots.client.connection import Connection, http_url
from bots.client.errors import ContestError, Refused
from bots.protocol.contests import ContestBasics, EntryBasics, FinalReply

POLL_SECONDS = 3

Entered = TypeVar("Entered")


class Final:
    def __init__(
        self, connection: Connection, contest: ContestBasics, at: URL, notify: Callable[[str], None]
    ) -> None:
        self._connection, self._notify = connection, notify
        is_ours_to_play = "final" in contest and "bots" not in contest
        self._url = http_url(contest["final"], at) if is_ours_to_play else None

    async def enter(
        self, ask: Callable[[bool], Awaitable[Entered]], *, is_wanted: bool, is_ranked: bool
    ) -> Entered:
        """`ask` gets the final entry or an ordinary one. During a final, a ranked run plays it."""
        final = await self._read()
        if is_wanted and not final:
            raise ContestError("this contest has no final for you to play. Leave out --final")
        if not (is_wanted or (is_ranked and final and final["state"] != "planned")):
            try:
                return await ask(False)
            except Refused:
                if final and final["state"] == "open":  # the refusal says what to run
                    self._notify(_news_of(final, says_what_to_run=False))
                raise
        has_waited = False
        while True:
            try:
                return await ask(True)  # before the wait, so that a wrong token shows at once
            except Refused as refusal:
                if refusal.error != "final_not_begun":
                    raise
                if not is_wanted:  # the team has more time
                    return await ask(False)
                if not has_waited:
                    self._notify(f"{refusal.reason} Waiting for it, with the bot as it is now.")
            has_waited = True
            await self._wait()

    @asynccontextmanager
    async def in_view(self, entry: EntryBasics) -> AsyncIterator[None]:
        """Around the play of an entry. The end may cut off one that is not the final's."""
        is_entered = entry["final"]
        if self._url and entry["self"]:  # the team may have more time than others
            self._url = http_url(entry["self"], self._url) / "final"
        if is_entered:
            await self._tell(is_entered=True)
        try:
            yield
        except Refused:
            await self._tell(is_entered=is_entered)
            raise
        if not is_entered:
            await self._tell(is_entered=False)

    async def _wait(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            if not (final := await self._read()) or final["state"] != "planned":
                return

    async def _tell(self, *, is_entered: bool) -> None:
        with suppress(ContestError):
            if (final := await self._read()) and final["state"] != "over":
                self._notify(_news_of(final, says_what_to_run=not is_entered))

    async def _read(self) -> FinalReply | None:
        """None unless a final decides."""
        final = await self._connection.fetch(FinalReply, self._url) if self._url else None
        return final if final and final["state"] else None


def _news_of(final: FinalReply, *, says_what_to_run: bool) -> str:
    seconds, turnout = final["seconds_left"], f"{final['played']:,} of {final['teams']:,} teams"
    clock = timedelta(seconds=seconds or 0)
    if final["state"] == "planned":
        when = f"in {clock}" if final["starts_at"] else "when the organiser closes the contest"
        return f"Ranks are provisional. A final decides, and begins {when}: play it with --final."
    what_to_run = " To play it, run your command with --final." if says_what_to_run else ""
    return f"The final is under way: {turnout} have played, with {clock} left.{what_to_run}"
