"""Keeps a bot in the lobby, and plays every duel that comes of it."""

import asyncio
import math
from collections.abc import Callable
from time import monotonic

from bots.client.errors import Refused
from bots.duelling.breaker import Breaker
from bots.duelling.client import DuelClient
from bots.protocol.duels import ChallengeReply, DuelReply, board_of_terms
from bots.strategies.interface import StrategyError
from bots.threads import in_thread
from contest.duels.terms import Terms

POLL_SECONDS = 0.3
RENEW_SECONDS = 60  # well within the time for which the lobby keeps a place


class Ladder:
    """Plays up to `limit` duels, several at once. It rests `pause` seconds after a lobby duel."""

    def __init__(
        self,
        client: DuelClient,
        breaker: Breaker,
        terms: Terms,
        *,
        limit: int | None = None,
        pause: float = 0,
        take_challenges: bool = True,
        on_result: Callable[[DuelReply], None] = lambda duel: None,
    ) -> None:
        self._client = client
        self._breaker = breaker
        self._terms = terms
        self._to_begin = math.inf if limit is None else limit
        self._pause = pause
        self._take_challenges = take_challenges
        self._on_result = on_result
        self._playing: dict[str, asyncio.Task[DuelReply]] = {}
        self._join_at = 0.0

    async def run(self) -> None:
        """Open duels of the player are resumed. Raises `ContestError` or `StrategyError`."""
        try:
            while self._to_begin > 0:
                await self._look_for_duels()
                await asyncio.sleep(POLL_SECONDS)
                self._report_finished()
            await self._client.leave_lobby()
            await self._take_up_open_duels()  # a match may have come just before we left
            while self._playing:
                await asyncio.wait(self._playing.values(), return_when=asyncio.FIRST_COMPLETED)
                self._report_finished()
        except BaseException:
            for task in self._playing.values():
                task.cancel()
            await self._client.leave_lobby()
            raise

    async def _look_for_duels(self) -> None:
        await self._take_up_open_duels()
        if self._to_begin > 0 and monotonic() >= self._join_at:
            self._join_at = monotonic() + RENEW_SECONDS
            if uri := await self._join():
                self._take_up(uri)
        if self._to_begin > 0 and self._take_challenges:
            for challenge in (await self._client.challenges())[:1]:
                await self._answer(challenge)

    async def _join(self) -> str | None:
        try:
            return await self._client.join_lobby(self._terms)
        except Refused as refusal:
            if refusal.status != 409:  # too many open duels, for now
                raise
            return None

    async def _answer(self, challenge: ChallengeReply) -> None:
        try:
            await in_thread(self._breaker.rehearse, board_of_terms(challenge))
        except StrategyError:
            await self._client.decline(challenge)
        else:
            await self._client.accept(challenge)

    async def _take_up_open_duels(self) -> None:
        for duel in await self._client.open_duels():
            self._take_up(duel["self"])

    def _take_up(self, uri: str) -> None:
        if uri not in self._playing:
            self._playing[uri] = asyncio.create_task(self._play(uri))
            self._to_begin -= 1

    def _report_finished(self) -> None:
        for uri in [uri for uri, task in self._playing.items() if task.done()]:
            duel = self._playing.pop(uri).result()
            if duel["rated"]:
                self._join_at = monotonic() + self._pause
            self._on_result(duel)

    async def _play(self, uri: str) -> DuelReply:
        while (duel := await self._client.look_at(uri))["state"] == "playing":
            try:
                if duel["your_move"] == "code":
                    await self._client.make_code(uri)
                elif duel["your_move"] == "guess":
                    await self._break_code(duel)
                else:
                    await asyncio.sleep(POLL_SECONDS)
            except Refused as refusal:
                if refusal.status != 409:  # the time ran out, or the move was made already
                    raise
        return duel

    async def _break_code(self, duel: DuelReply) -> None:
        guesser = await in_thread(self._breaker.begin, duel)
        while True:
            text = await in_thread(guesser.next_guess)
            scored = await self._client.guess(duel["self"], text, guesser.attempt)
            if scored["solution"]:
                return
            guesser.learn(scored)
