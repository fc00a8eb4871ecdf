"""Games in and out of the database: grouped, and remembered in between."""

from collections import OrderedDict
from collections.abc import Awaitable, Collection, Sequence

from oracle_server.base.batcher import Batcher
from oracle_server.base.metrics import STALE_WRITES
from oracle_server.base.tokens import is_id
from oracle_server.games import refusals
from oracle_server.games.allowance import Allowance
from oracle_server.games.model import StoredGame
from oracle_server.games.run import Run
from oracle_server.games.store import Attempts, GameStore

CACHED_GAMES = 100_000
WORTH_A_COMMIT = 24  # so many requests do not wait for the disk to finish with the last group


class CachedStore:
    """A remembered game may be stale, so only a successful `commit` can vouch for it."""

    def __init__(self, store: GameStore, allowance: Allowance) -> None:
        self._store = store
        self._allowance = allowance
        self._games: OrderedDict[str, StoredGame] = OrderedDict()
        self.recall = self._games.get
        self._load_games = Batcher(self._load_and_remember)
        self._read_ahead = Batcher(self._read_ahead_and_remember)
        self._load_turns = Batcher(store.load_turns)
        self._append = Batcher(self._append_and_remember, overtake_at=WORTH_A_COMMIT)

    async def find(self, game_ids: Collection[str]) -> dict[str, StoredGame]:
        """The games that exist, as they were at some time."""
        found = {}
        missing = []
        for game_id in game_ids:
            if game := self._games.get(game_id):
                found[game_id] = game
            elif is_id(game_id):
                missing.append(game_id)
        if missing:
            loaded = await self._read_ahead.submit(missing)
            found |= {game_id: loaded[game_id] for game_id in missing if game_id in loaded}
        return found

    async def reload(self, runs: Sequence[Run]) -> list[Run]:
        """Start the runs over from the database. Returns those whose game still exists."""
        games = await self._load_games.submit([run.game.id for run in runs])
        wanted = [
            attempts
            for run in runs
            if run.game.id in games
            for attempts in _attempts_needed(run, games[run.game.id])
        ]
        turns = await self._load_turns.submit(wanted) if wanted else {}
        gone = {attempts.game_id for attempts in wanted} - turns.keys()  # between the two loads
        alive = []
        for run in runs:
            if run.game.id in games and run.game.id not in gone:
                run.start_from(games[run.game.id], turns.get(run.game.id, {}))
                alive.append(run)
            else:
                self._games.pop(run.game.id, None)
                run.refuse_all(refusals.unknown_game())
        return alive

    def commit(self, runs: Sequence[Run]) -> Awaitable[None]:
        """Store the runs' turns. A run that was stale is left without a `stored_at`."""
        return self._append.submit(runs)

    async def _load_and_remember(self, game_ids: list[str]) -> dict[str, StoredGame]:
        games = await self._store.load_games(game_ids)
        for game in games.values():
            self._remember(game)
        return games

    async def _read_ahead_and_remember(self, game_ids: list[str]) -> dict[str, StoredGame]:
        games = await self._store.read_ahead(game_ids)
        for game in games.values():
            if game.id not in self._games:  # what is there may be newer
                self._remember(game)
        return games

    async def _append_and_remember(self, runs: list[Run]) -> None:
        stored = await self._store.append(runs)
        STALE_WRITES.inc(len(runs) - len(stored))
        for run in stored:
            self._remember(run.game_afterwards)
        for entry_id in self._allowance.charge(stored):
            await self._allowance.recount(entry_id)

    def _remember(self, game: StoredGame) -> None:
        if game.solved:
            self._games.pop(game.id, None)
        else:
            self._games[game.id] = game
            if len(self._games) > CACHED_GAMES:
                self._games.popitem(last=False)


def _attempts_needed(run: Run, game: StoredGame) -> list[Attempts]:
    length = game.setup.board.length
    if game.setup.is_slow and game.attempts:
        return [Attempts(game.id, length, 1, game.attempts)]
    return [Attempts(game.id, length, each, each) for each in run.repeated_attempts(game)]
