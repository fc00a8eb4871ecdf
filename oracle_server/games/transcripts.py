"""The SQL that reads games with their guesses: one game, or a whole entry."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from contest.game.board import MAX_GUESSES, UNIFORM
from contest.game.verdict import Turn
from oracle_server.base.tokens import is_id
from oracle_server.database.pool import Database, Queryable
from oracle_server.games import refusals
from oracle_server.games.model import GameKind, StoredGame
from oracle_server.games.packs import turn_columns, turns_in
from oracle_server.games.progress import Progress
from oracle_server.games.store import GAME_COLUMNS, game_from

ROWS_AT_ONCE = 1_000  # games and guesses

_TRANSCRIPT = f"""
    SELECT {GAME_COLUMNS}, created_at, generator,
           {turn_columns("games.id", "1", "attempts")}
    FROM games
    WHERE id = $1 AND kind = ANY($2)
"""

_PLAYED_GAMES = f"""
    SELECT {GAME_COLUMNS}, position, board_number, deadline IS NOT NULL AS forfeited,
           {turn_columns("games.id", "1", "$2")}
    FROM games
    WHERE id = ANY($1)
    ORDER BY position
"""


_WRITERS = """
    SELECT coalesce(array_agg(virtualtransaction), '{}') FROM pg_locks
    WHERE relation = 'guesses'::regclass AND mode = 'RowExclusiveLock'
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


class Transcript(NamedTuple):
    game: StoredGame
    created_at: datetime
    turns: list[Turn]
    times: list[datetime]
    """When each turn was played."""
    generator: str


class PlayedGame(NamedTuple):
    game: StoredGame
    position: int
    board_number: int
    turns: list[Turn]
    forfeited: bool


async def read_transcript(
    database: Queryable, game_id: str, kinds: Collection[GameKind]
) -> Transcript:
    """Raises a 404 `Refusal` unless there is such a game of one of the `kinds`."""
    row = await database.fetchrow(_TRANSCRIPT, game_id, list(kinds)) if is_id(game_id) else None
    if row is None:
        raise refusals.unknown_game()
    stored = list(turns_in(row, 1, row["attempts"]))
    turns, times = [each.turn for each in stored], [each.made_at for each in stored]
    return Transcript(game_from(row), row["created_at"], turns, times, row["generator"] or UNIFORM)


async def read_played_games(
    database: Queryable, games: Sequence[Progress], max_turns: int = MAX_GUESSES
) -> AsyncIterator[list[PlayedGame]]:
    """The games of one entry, each with its first `max_turns` turns.

    They come in parts, so that neither memory nor a connection is held for long.
    """
    game_ids: list[str] = []
    size = 0
    for count, game in enumerate(games, start=1):
        game_ids.append(game.game_id)
        size += 1 + min(game.attempts, max_turns)
        if size >= ROWS_AT_ONCE or count == len(games):
            rows = await database.fetch(_PLAYED_GAMES, game_ids, max_turns)
            yield [
                PlayedGame(
                    game_from(row),
                    row["position"],
                    row["board_number"],
                    [stored.turn for stored in turns_in(row, 1, max_turns)],
                    row["forfeited"],
                )
                for row in rows
            ]
            game_ids, size = [], 0


async def wait_for_guesses_under_way(database: Database) -> None:
    """A guess that met its deadline may commit just after it. This waits without locking."""
    writers = set(await database.fetchval(_WRITERS))
    while writers:
        await asyncio.sleep(0.02)
        writers &= set(await database.fetchval(_WRITERS))
