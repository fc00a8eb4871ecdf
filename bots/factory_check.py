"""Tests an oracle factory: does it keep to the protocol, does it lie, and how strong is it?"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import aiohttp
from yarl import URL

from bots.client.connection import proxy_for
from bots.client.factory import FactoryClient, FactoryFailure, FactoryRefusal
from bots.offline.bench import bench
from bots.offline.tally import Tally
from bots.strategies.interface import Contradiction, Strategy
from contest import Board, Code, Turn
from contest.game.board import MAX_GUESSES
from contest.oracles.interface import OracleType
from contest.oracles.scrutiny import find_lie


class Finding(NamedTuple):
    check: str
    fault: str | None
    """None if the check passed."""
    required: bool = True


class Lie(Exception):
    def __init__(self, reason: str, history: list[Turn]) -> None:
        super().__init__(reason)
        self.history = history


class Nonconformity(Exception):
    pass


@dataclass
class Report:
    tally: Tally
    findings: list[Finding] = field(default_factory=list)
    proof: list[Turn] = field(default_factory=list)
    """A game in which the oracle lied."""
    yardsticks: dict[OracleType, Tally] = field(default_factory=dict)
    """The same strategy against our own oracles."""

    @property
    def passed(self) -> bool:
        return not any(finding.fault and finding.required for finding in self.findings)


@dataclass
class FactoryCheck:
    factory: URL
    board: Board
    oracle_type: OracleType
    strategy: Strategy
    games: int
    seconds: float
    on_progress: Callable[[Tally], None] = lambda tally: None

    async def run(self) -> Report:
        self._report = report = Report(Tally(games=self.games))
        async with aiohttp.ClientSession(proxy=proxy_for(self.factory.origin())) as session:
            self._client = FactoryClient(session, self.seconds)
            if await self._check("makes a game and describes it", self._describes_a_new_game):
                await self._check("refuses guesses that do not fit", self._refuses_misfits)
                await self._check("takes no guess once solved", self._ends_a_solved_game)
                await self._check("answers a repeated guess alike", self._repeats_itself)
                await self._check("counts a retried attempt once", self._retries, required=False)
                await self._check(f"never lies in {self.games:,} games", self._plays_honestly)
        if report.passed:
            for ours in ("fair", "evil"):
                report.yardsticks[ours] = await asyncio.to_thread(
                    bench, self.strategy, self.board, games=self.games, oracle_type=ours
                )
        return report

    async def _check(
        self, name: str, test: Callable[[URL], Awaitable[None]], *, required: bool = True
    ) -> bool:
        fault = None
        try:
            await test(await self._new_game())
        except (FactoryFailure, Nonconformity) as failure:
            fault = str(failure)
        except Lie as lie:
            fault, self._report.proof = str(lie), lie.history
        self._report.findings.append(Finding(name, fault, required))
        return fault is None

    async def _describes_a_new_game(self, game: URL) -> None:
        state = await self._client.read(game)
        kind = (state["oracle_type"] or state["type"]).lower()
        found = (state["base"], state["length"], kind, state["attempts"])
        wanted = (self.board.base, self.board.length, self.oracle_type, 0)
        if found != wanted or state["solved"]:
            raise Nonconformity(f"base, length, type and attempts are {found}, not {wanted}")

    async def _refuses_misfits(self, game: URL) -> None:
        length = self.board.length
        await self._expect_400(game, (0,) * (length + 1), "a guess that is too long")
        await self._expect_400(game, (self.board.base,) * length, "a digit that is too large")
        await self._expect_attempts(game, 0)

    async def _ends_a_solved_game(self, game: URL) -> None:
        history = await self._play(game)
        if not (await self._client.read(game))["solved"]:
            raise Nonconformity("solved is false after a winning guess")
        await self._expect_400(game, history[-1].guess, "a guess after the winning one")
        await self._expect_attempts(game, len(history))

    async def _repeats_itself(self, game: URL) -> None:
        history: list[Turn] = []
        while len(history) < 3 and not (history and history[-1].wins):
            await self._guess(game, (0,) * self.board.length, history)

    async def _retries(self, game: URL) -> None:
        for _ in range(2):
            await self._client.guess(game, (0,) * self.board.length, attempt=1)
        await self._expect_attempts(game, 1)

    async def _plays_honestly(self, game: URL) -> None:
        tally = self._report.tally
        for number in range(self.games):
            history = await self._play(await self._new_game() if number else game)
            tally.count(len(history), solved=True)
            self.on_progress(tally)

    async def _new_game(self) -> URL:
        return await self._client.create(self.factory, self.board, self.oracle_type)

    async def _play(self, game: URL) -> list[Turn]:
        player = self.strategy.new_player()
        history: list[Turn] = []
        while not (history and history[-1].wins):
            if len(history) == MAX_GUESSES:
                raise Nonconformity(f"a game was not over after {MAX_GUESSES:,} guesses")
            try:
                guess = player(history)
            except Contradiction:
                raise Lie(f"no code fits verdicts 1 to {len(history)}", history) from None
            await self._guess(game, guess, history)
        return history

    async def _guess(self, game: URL, guess: Code, history: list[Turn]) -> None:
        history.append(Turn(guess, await self._client.guess(game, guess)))
        if reason := find_lie(self.board, history):
            raise Lie(reason, history)

    async def _expect_400(self, game: URL, digits: Code, what: str) -> None:
        try:
            await self._client.guess(game, digits)
        except FactoryRefusal as refusal:
            if refusal.status != 400:
                raise Nonconformity(f"{what} got status {refusal.status}, not 400") from None
        else:
            raise Nonconformity(f"{what} got a verdict, not status 400")

    async def _expect_attempts(self, game: URL, wanted: int) -> None:
        if (attempts := (await self._client.read(game))["attempts"]) != wanted:
            raise Nonconformity(f"attempts is {attempts}, not {wanted}")
