"""The SQL on games' luck: the queue of games to adjust, and what has been measured."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from contest.competition.results import Adjustment
from oracle_server.database.pool import Connection, Queryable
from oracle_server.games.progress import Progress

_NEXT_ENTRY = """
    SELECT entry_id FROM games WHERE awaits_luck AND solved AND entry_id > $1
    ORDER BY entry_id LIMIT 1
"""
_AWAITING = """
    SELECT id, board_number, attempts, solved, luck FROM games
    WHERE entry_id = $1 AND awaits_luck AND solved
    ORDER BY board_number, position
    LIMIT $2
"""
_STORE = """
    UPDATE games SET awaits_luck = false, luck = measured.luck
    FROM unnest($1::text[], $2::int[]) AS measured (id, luck)
    WHERE games.id = ANY(ARRAY[measured.id])
"""
# An entry that has games in the queue is left alone, so that one at play costs a single lookup.
_QUEUE_MISSED = """
    UPDATE games SET awaits_luck = true WHERE id = ANY(ARRAY(
        SELECT missed.id FROM unnest($1::bigint[]) AS entry (id), LATERAL (
            SELECT id FROM games
            WHERE entry_id = entry.id AND board_number = ANY($2::int[])
              AND luck IS NULL AND NOT awaits_luck
              AND NOT EXISTS (
                  SELECT FROM games WHERE entry_id = entry.id AND awaits_luck AND solved
              )
            FOR NO KEY UPDATE SKIP LOCKED
        ) AS missed
    ))
"""
_SUMS = """
    SELECT entry.id, summed.*
    FROM unnest($1::bigint[]) AS entry (id), LATERAL (
        SELECT board_number, coalesce(last_guess_at >= $2, false),
               count(*), sum(luck), sum(attempts * luck::bigint), sum(luck * luck::bigint)
        FROM games
        WHERE entry_id = entry.id AND luck IS NOT NULL
        GROUP BY 1, 2
    ) AS summed
"""


class AdjustedGames(NamedTuple):
    entry_id: int
    board_number: int
    after_freeze: bool
    sums: Adjustment


async def next_entry_awaiting_luck(database: Queryable, after_id: int) -> int | None:
    entry_id: int | None = await database.fetchval(_NEXT_ENTRY, after_id)
    return entry_id


async def games_awaiting_luck(database: Queryable, entry_id: int, most: int) -> list[Progress]:
    return [Progress(*row) for row in await database.fetch(_AWAITING, entry_id, most)]


async def store_luck(transaction: Connection, by_game_id: Mapping[str, int]) -> None:
    await transaction.execute(_STORE, list(by_game_id), list(by_game_id.values()))


async def queue_missed_games(
    database: Queryable, entry_ids: Sequence[int], board_numbers: Sequence[int]
) -> None:
    """Those of the boards that were dealt without their mark, as a release before `skill` does."""
    await database.execute(_QUEUE_MISSED, entry_ids, board_numbers)


async def read_adjusted(
    snapshot: Connection, entry_ids: Sequence[int], freezes_at: datetime | None
) -> list[AdjustedGames]:
    rows = await snapshot.fetch(_SUMS, entry_ids, freezes_at)
    return [AdjustedGames(row[0], row[1], row[2], Adjustment(*map(int, row[3:]))) for row in rows]
