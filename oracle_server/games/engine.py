"""The one write path: play these guesses, one or thousands, at games of any kind."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from itertools import repeat

from oracle_server.base.batcher import Batcher
from oracle_server.base.errors import Refusal, database_away
from oracle_server.database.pool import DatabaseAway
from oracle_server.games import refusals
from oracle_server.games.cached_store import CachedStore
from oracle_server.games.kernels import wait_for_kernels
from oracle_server.games.model import GameKind, Guess, Malformed, Outcome, Owner, Played, StoredGame
from oracle_server.games.referee import Referee, SlowOracle
from oracle_server.games.run import Run
from oracle_server.games.sharing import Shares
from oracle_server.web.keys import key_of
from oracle_server.web.storage import GUESS_BYTES, Storage, disk_low

SLOW_PART = 100  # each game of a part has its whole history in memory


class Engine:
    """Sorts guesses into a run for each game, and hands the runs to the referee in fair parts."""

    def __init__(
        self,
        games: CachedStore,
        storage: Storage,
        *,
        allowed_among: Callable[[list[int]], Awaitable[dict[int, bool]]],
        evil: SlowOracle,
        relay: SlowOracle,
        wait_seconds: float,
    ) -> None:
        self.on_refusal: list[Callable[[int, Refusal], None]] = []
        """Told the entry's id when a guess at a contest game is refused. They must be quick."""
        self._games = games
        self._storage = storage
        self._allowed_among = Batcher(allowed_among)
        self._shares = Shares()
        self._referee = Referee(games, self._shares)
        self._evil = evil
        self._relay = relay
        self._wait_seconds = wait_seconds

    async def find(self, game_id: str, kinds: Collection[GameKind]) -> StoredGame:
        """The game, of which only the setup is sure to be current. Raises a 404 `Refusal`."""
        game = self._games.recall(game_id) or (await self._games.find([game_id])).get(game_id)
        if game is None or game.kind not in kinds:
            raise refusals.unknown_game()
        return game

    async def play_one(
        self, guess: Guess, kinds: Collection[GameKind], client: str, owner: str = ""
    ) -> Played:
        """A batch of one, which raises its `Refusal`. It may have an `owner` of its own."""
        game = self._games.recall(guess.game_id)
        if game is None or game.kind not in kinds:  # most guesses are spared the coroutine
            game = await self.find(guess.game_id, kinds)
        run = Run(game, [guess])
        allowed = await self._allowed_in([run]) if self._storage.is_short_for(client) else {}
        if self._has_room(run, client, allowed):
            if game.setup.is_slow:
                await wait_for_kernels(game.setup)
            await self._play_part([run], 1, game.entry_id or owner or client, time.monotonic())
            self._charge(run, client)
        [outcome] = run.outcomes
        if isinstance(outcome, Refusal):
            self._report(run.game, outcome)
            raise outcome
        outcome.made_at = run.stored_at
        return outcome

    async def play(
        self, guesses: Sequence[Guess], kinds: Collection[GameKind], client: str
    ) -> list[Outcome]:
        """An outcome for each guess, as if they had come one by one from the address `client`.

        Games that are not of one of the `kinds` count as unknown.
        """
        by_game: dict[str, list[Guess]] = {}
        for guess in guesses:
            by_game.setdefault(guess.game_id, []).append(guess)
        runs = [
            Run(game, by_game[game.id])
            for game in (await self._games.find(by_game)).values()
            if game.kind in kinds
        ]
        allowed = await self._allowed_in(runs) if self._storage.is_short_for(client) else {}
        await self._play_runs([run for run in runs if self._has_room(run, client, allowed)], client)
        for run in runs:
            self._charge(run, client)
            if len(run.turns) < len(run.guesses) and (refusal := run.last_refusal):
                self._report(run.game, refusal)
        outcomes: dict[str, Iterator[Outcome]] = {run.game.id: iter(run.outcomes) for run in runs}
        if len(outcomes) < len(by_game):
            outcomes = dict.fromkeys(by_game, repeat(refusals.unknown_game())) | outcomes
        return [next(outcomes[guess.game_id]) for guess in guesses]

    async def refuse(
        self, guesses: Sequence[Malformed], kinds: Collection[GameKind]
    ) -> list[Refusal]:
        """Each one's fault, unless its game is unknown: that comes first."""
        found = await self._games.find({guess.game_id for guess in guesses})
        faults = []
        for game_id, fault in guesses:
            if (game := found.get(game_id)) and game.kind in kinds:
                self._report(game, fault)
                faults.append(fault)
            else:
                faults.append(refusals.unknown_game())
        return faults

    def _allowed_in(self, runs: list[Run]) -> Awaitable[dict[int, bool]]:
        return self._allowed_among.submit(list(filter(None, {run.game.entry_id for run in runs})))

    def _has_room(self, run: Run, client: str, allowed: dict[int, bool]) -> bool:
        """If not, the run is refused. `allowed` matters only while room is short."""
        storage, entry_id = self._storage, run.game.entry_id
        try:
            # The operator's judges play every team's bot from one address.
            if not (entry_id and allowed.get(entry_id)):
                storage.check_allowance(client)
            if entry_id is None:
                storage.check_disk(has_begun=True)
            elif storage.is_nearly_full() and entry_id not in allowed:
                raise disk_low()
        except Refusal as refusal:
            run.refuse_all(refusal)
            return False
        return True

    def _charge(self, run: Run, client: str) -> None:
        self._storage.note(client, len(run.turns) * (GUESS_BYTES + run.game.setup.board.length))

    def _report(self, game: StoredGame, refusal: Refusal) -> None:
        if game.entry_id is not None:
            for listener in self.on_refusal:
                listener(game.entry_id, refusal)

    async def _play_runs(self, runs: list[Run], client: str) -> None:
        # Each source of verdicts goes at its own pace, so that a slow one holds up no other.
        by_source: dict[tuple[int | None, bool], list[Run]] = {}
        for run in runs:
            setup = run.game.setup
            by_source.setdefault((setup.factory_id, setup.is_slow), []).append(run)
        failures = await asyncio.gather(
            *(self._play_in_parts(group, client) for group in by_source.values())
        )
        # Once anything is committed, its sender must get the results that say so.
        if (failure := next(filter(None, failures), None)) and not any(r.stored_at for r in runs):
            raise failure

    async def _play_in_parts(self, runs: list[Run], client: str) -> Exception | None:
        """Returns what stopped it, if anything did. The runs from there on are refused."""
        for run in runs if runs[0].game.setup.is_slow else ():
            await wait_for_kernels(run.game.setup)
        arrived = time.monotonic()
        done = 0
        while done < len(runs):
            limit = SLOW_PART if runs[0].game.setup.is_slow else self._shares.part_size
            part, size = _next_part(runs, done, limit)
            try:
                await self._play_part(part, size, part[0].game.entry_id or client, arrived)
            except (DatabaseAway, Refusal) as failure:
                refusal = failure if isinstance(failure, Refusal) else database_away()
                for run in runs[done:]:
                    if run.stored_at is None:
                        run.refuse_all(refusal)
                return failure
            done += len(part)
        return None

    def _play_part(
        self, runs: list[Run], size: int, owner: Owner, arrived: float
    ) -> Awaitable[None]:
        setup = runs[0].game.setup
        if setup.is_slow:  # these oracles have queues of their own
            oracle = self._evil if setup.factory_id is None else self._relay
            return self._referee.play_slow(runs, oracle, owner, arrived + self._wait_seconds)
        return self._referee.play_quick(runs, owner, size)


ENGINE = key_of(Engine)


def _next_part(runs: list[Run], start: int, limit: int) -> tuple[list[Run], int]:
    """The runs from `start` until they hold `limit` guesses, and how many they hold."""
    end, size = start, 0
    while end < len(runs) and size < limit:
        size += len(runs[end].guesses)
        end += 1
    return runs[start:end], size
