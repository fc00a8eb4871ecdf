"""A contest's final: telling the team about it, and waiting for it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeVar

from yarl import URL

from bots.client.connection import Connection
from bots.client.errors import ContestError, Refused
from bots.protocol.contests import FinalReply

POLL_SECONDS = 3

Entered = TypeVar("Entered")


class Final(NamedTuple):
    connection: Connection
    url: URL | None
    """None if the contest cannot have one."""
    notify: Callable[[str], None]

    async def enter(
        self, ask: Callable[[bool], Awaitable[Entered]], *, is_wanted: bool, is_ranked: bool
    ) -> Entered:
        """`ask` gets the final entry or an ordinary one. During a final, a ranked run plays it."""
        final = await self._read()
        if is_wanted and not (final and final["state"]):
            raise ContestError("this contest has no final. Enter it without --final")
        if final and final["state"] == "open" and not is_ranked:
            self.notify(_news_of(final))
        if not (is_wanted or (is_ranked and final and final["state"] in ("open", "over"))):
            return await ask(False)
        has_waited = False
        while True:
            try:
                return await ask(True)  # first, so that a wrong token shows before the wait
            except Refused as refusal:
                if refusal.error != "final_not_begun":
                    raise
                if not is_wanted:  # the team has more time
                    return await ask(False)
                if not has_waited:
                    self.notify(f"{refusal.reason} Waiting for it, with the bot as it is now.")
            has_waited = True
            await asyncio.sleep(POLL_SECONDS)
            while (final := await self._read()) and final["state"] == "planned":
                await asyncio.sleep(min(POLL_SECONDS, final["seconds_left"] or POLL_SECONDS))

    async def tell(self, *, is_entered: bool = False) -> None:
        final = await self._read()
        if final and final["state"] in ("planned", "open"):
            self.notify(_news_of(final, is_entered=is_entered))

    async def _read(self) -> FinalReply | None:
        return await self.connection.fetch(FinalReply, self.url) if self.url else None


def _news_of(final: FinalReply, *, is_entered: bool = False) -> str:
    seconds, turnout = final["seconds_left"], f"{final['played']:,} of {final['teams']:,} teams"
    clock = f"{seconds // 60}:{seconds % 60:02} minutes" if seconds else ""
    if final["state"] == "planned":
        when = f"in {clock}" if clock else "when the organiser closes the contest"
        return f"Ranks are provisional. A final decides, and begins {when}: play it with --final."
    what_to_run = "" if is_entered else " To play it, run your command with --final."
    return f"The final is under way: {turnout} have played, and {clock} are left.{what_to_run}"
