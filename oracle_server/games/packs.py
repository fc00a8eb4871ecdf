"""Packs the guesses of games that are over, and reads a game's turns wherever they lie.

A row for each guess is quick to add, but takes many times the room of what it holds.
"""

import asyncio
import struct
import zlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from asyncpg import Record

from contest.game.verdict import Turn, Verdict
from oracle_server.database.pool import Database

IDLE = timedelta(hours=1)
"""After so long without a guess, an unfinished game is packed too. It can still go on."""

_TURNS_IN_A_PACK = 128  # all of which are read for a guess that is sent again
_GAMES_AT_ONCE = 50

_TURNS = """string_agg(
    int2send(attempt) || int2send(full_count) || int2send(partial_count)
    || timestamptz_send(made_at) || digits, '' ORDER BY attempt
)"""
_LAYOUT = ">hhhq{length}s"
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)  # PostgreSQL counts microseconds from here

# One step in the index for each game, however many guesses it has.
_NEXT_GAMES = """
    WITH RECURSIVE loose (id) AS (
        SELECT $1::text COLLATE "C"
        UNION ALL
        SELECT (SELECT game_id FROM guesses WHERE game_id > id ORDER BY game_id LIMIT 1)
        FROM loose WHERE id IS NOT NULL
    )
    SELECT ARRAY(SELECT id FROM loose WHERE id IS NOT NULL OFFSET 1 LIMIT $2)
"""

# The lock holds up no guess. Without it, we could deadlock with whoever deletes the game.
_TAKE_GUESSES = f"""
    WITH taken AS (
        DELETE FROM guesses WHERE game_id = ANY(ARRAY(
            SELECT id FROM games
            WHERE id = ANY($1)
              AND (finished_xid IS NULL AND last_guess_at > now() - $2::interval) IS NOT TRUE
            FOR KEY SHARE SKIP LOCKED
        ))
        RETURNING *
    )
    SELECT game_id, min(attempt), max(attempt), {_TURNS}
    FROM taken GROUP BY game_id, (attempt - 1) / {_TURNS_IN_A_PACK}
"""
_ADD_PACK = "INSERT INTO packs VALUES ($1, $2, $3, $4)"


class StoredTurn(NamedTuple):
    attempt: int
    turn: Turn
    microseconds: int

    @property
    def made_at(self) -> datetime:
        return _EPOCH + timedelta(microseconds=self.microseconds)


def turn_columns(game_id: str, first: str, last: str) -> str:
    """SQL for `turns_in`, from SQL for a game and the attempts that are wanted."""
    return f"""
        ARRAY(SELECT turns FROM packs
              WHERE game_id = {game_id} AND first_attempt <= {last} AND last_attempt >= {first}
              ORDER BY first_attempt) AS packs,
        (SELECT coalesce({_TURNS}, '') FROM guesses
         WHERE game_id = {game_id} AND attempt BETWEEN {first} AND {last}) AS loose
    """


def turns_in(row: Record, first: int, last: int) -> Iterator[StoredTurn]:
    """In their order. The row has the game's `length`, and `turn_columns`."""
    turns = b"".join([*map(zlib.decompress, row["packs"]), row["loose"]])
    layout = _LAYOUT.format(length=row["length"])
    for attempt, full, partial, microseconds, digits in struct.iter_unpack(layout, turns):
        if first <= attempt <= last:
            yield StoredTurn(attempt, Turn(tuple(digits), Verdict(full, partial)), microseconds)


async def pack_guesses(
    database: Database, idle: timedelta = IDLE, must_stop: Callable[[], bool] = lambda: False
) -> int:
    """Returns how many packs it made. A crash leaves each guess in its row or in its pack.

    The rows' room is kept for later guesses, so at first packing takes more of the disk.
    """
    made, after = 0, ""
    while not must_stop() and (
        game_ids := await database.fetchval(_NEXT_GAMES, after, _GAMES_AT_ONCE)
    ):
        async with database.transaction() as transaction:
            taken = await transaction.fetch(_TAKE_GUESSES, game_ids, idle)
            packs = await asyncio.to_thread(_compressed, taken)
            await transaction.executemany(_ADD_PACK, packs)
        made, after = made + len(packs), game_ids[-1]
    return made


def _compressed(taken: list[Record]) -> list[tuple[object, ...]]:
    return [(*place, zlib.compress(turns)) for *place, turns in taken]
