"""The SQL that tells how far games and entries have got, without reading a guess."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from oracle_server.database.pool import Connection, Database, Queryable
from oracle_server.games.model import GameKind, StoredGame
from oracle_server.games.store import GAME_COLUMNS, game_from

_ENTRY_PROGRESS = """
    SELECT id, board_number, attempts, solved, luck, deadline IS NOT NULL
    FROM games WHERE entry_id = $1 ORDER BY position
"""

_GUESSES_MADE = """
    SELECT id, (SELECT coalesce(sum(attempts), 0) FROM games WHERE entry_id = entry.id)
    FROM unnest($1::bigint[]) AS entry (id)
"""

# OFFSET 0 keeps a subquery a lookup for each entry, where a join could read all games.
_FINISHED_ENTRIES = """
    SELECT id FROM unnest($1::bigint[]) AS entry (id)
    WHERE NOT EXISTS (
        SELECT FROM games WHERE entry_id = entry.id AND finished_xid IS NULL OFFSET 0
    )
"""
_IDLE_ENTRIES = """
    SELECT id FROM unnest($1::bigint[]) AS entry (id)
    WHERE NOT EXISTS (
        SELECT FROM games WHERE entry_id = entry.id AND last_guess_at > now() - $2::interval
        OFFSET 0
    )
"""
_FINISHED_GAMES = "SELECT id FROM games WHERE id = ANY($1) AND finished_xid IS NOT NULL"

_ATTEMPTS = "SELECT attempts FROM games WHERE id = $1"
_LIST_GAMES = f"""
    SELECT {GAME_COLUMNS}, coalesce(last_guess_at, created_at) AS played_at
    FROM games
    WHERE id = ANY($1) AND kind = $2
    ORDER BY solved, played_at DESC
"""

# Every transaction below a snapshot's xmin has ended, so no game can still finish below it.
_HORIZON = "SELECT pg_snapshot_xmin(pg_current_snapshot())"

# Two indexes have both columns. A comparison of rows fits only the one that has them in its order.
_MOVED_ENTRIES = """
    SELECT coalesce(array_agg(DISTINCT entry_id), '{}') FROM (
        SELECT entry_id FROM games
        WHERE (finished_xid, entry_id) >= ($1, 0) AND finished_xid IS NOT NULL
          AND entry_id IS NOT NULL
        ORDER BY finished_xid
    ) AS moved
"""
_FINISHES = """
    SELECT entry.id, counted.*
    FROM unnest($1::bigint[], $2::xid8[], $3::bool[]) AS entry (id, horizon, is_timed), LATERAL (
        SELECT board_number, attempts, solved, coalesce(last_guess_at >= $5, false) AS after_freeze,
               finished_xid < $4 AS settled, count(*), max(last_guess_at),
               array_agg(floor(date_part('epoch', last_guess_at))::bigint)
                   FILTER (WHERE entry.is_timed AND solved AND last_guess_at IS NOT NULL)
        FROM games
        WHERE entry_id = entry.id AND (entry_id, finished_xid) >= (entry.id, entry.horizon)
        GROUP BY 1, 2, 3, 4, 5
    ) AS counted
"""


class Progress(NamedTuple):
    game_id: str
    board_number: int
    attempts: int
    solved: bool
    luck: int | None
    """In `UNITS`, once the game is adjusted."""
    forfeited: bool = False


class ListedGame(NamedTuple):
    game: StoredGame
    played_at: datetime


class Finishes(NamedTuple):
    """A number of an entry's games that ended alike."""

    entry_id: int
    board_number: int
    attempts: int
    solved: bool
    after_freeze: bool
    settled: bool
    """They lie below the new horizon, and a read from there will not return them again."""
    games: int
    last_at: datetime | None
    seconds: list[int] | None
    """When each was solved, since 1970, if the entry is timed."""


async def read_progress(database: Queryable, entry_id: int) -> list[Progress]:
    """An entry's games, in its own order."""
    return [Progress(*row) for row in await database.fetch(_ENTRY_PROGRESS, entry_id)]


async def guesses_made(database: Queryable, entry_ids: Sequence[int]) -> dict[int, int]:
    return {row[0]: row[1] for row in await database.fetch(_GUESSES_MADE, entry_ids)}


async def finished_entries(database: Queryable, entry_ids: Sequence[int]) -> list[int]:
    """Those of the entries that have no open game."""
    return [row["id"] for row in await database.fetch(_FINISHED_ENTRIES, entry_ids)]


async def idle_among(database: Database, entry_ids: list[int], idle: timedelta) -> list[int]:
    """Those of the entries that have had no guess for `idle`."""
    return [row["id"] for row in await database.fetch(_IDLE_ENTRIES, entry_ids, idle)]


async def finished_games(database: Queryable, game_ids: Sequence[str]) -> list[str]:
    """Those that are solved or out of guesses."""
    return [row["id"] for row in await database.fetch(_FINISHED_GAMES, game_ids)]


async def count_attempts(database: Queryable, game_id: str) -> int:
    return int(await database.fetchval(_ATTEMPTS, game_id))


async def list_games(database: Queryable, ids: Sequence[str], kind: GameKind) -> list[ListedGame]:
    """Those that exist: the unsolved first, and then the last played first."""
    rows = await database.fetch(_LIST_GAMES, ids, kind)
    return [ListedGame(game_from(row), row["played_at"]) for row in rows]


async def read_horizon(snapshot: Connection) -> int:
    return int(await snapshot.fetchval(_HORIZON))


async def entries_with_finishes(snapshot: Connection, horizon: int) -> list[int]:
    """Those of any contest in which a game has finished at or above `horizon`."""
    return list(await snapshot.fetchval(_MOVED_ENTRIES, horizon))


async def read_finishes(
    snapshot: Connection,
    entries: Sequence[tuple[int, int, bool]],
    next_horizon: int,
    freezes_at: datetime | None,
) -> list[Finishes]:
    """Each entry is its id, the horizon to read from (at first 0), and whether it is timed."""
    rows = await snapshot.fetch(_FINISHES, *zip(*entries, strict=True), next_horizon, freezes_at)
    return [Finishes(*row) for row in rows]
