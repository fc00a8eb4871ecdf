"""The SQL of the write path. Each statement serves a whole group of requests."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from asyncpg import Record
from pydantic_core import to_json

from contest.game.board import Board, Code
from contest.game.verdict import Turn
from oracle_server.base.metrics import GUESSES_PER_COMMIT
from oracle_server.database.pool import Database
from oracle_server.games.model import Closure, Setup, StoredGame
from oracle_server.games.packs import turn_columns, turns_in
from oracle_server.games.run import Run

GAME_COLUMNS = """
    games.id, games.kind, games.entry_id, games.base, games.length, games.oracle_type,
    games.max_guesses, games.code, games.seed, games.pool,
    games.factory_id, games.witnesses, games.attempts, games.solved
"""

_board = cache(Board)  # one object for all the cached games of a board

READ_AHEAD = 100

# These statements only ever look rows up by key, and planning takes longer than running them.
CONNECTION_SET_UP = """
    SET plan_cache_mode = force_generic_plan;
    SET enable_bitmapscan = off;
    SET enable_hashjoin = off;
    SET enable_mergejoin = off;
"""

_LOAD_GAMES = f"""
    SELECT {GAME_COLUMNS},
           CASE WHEN now() >= deadline THEN 'out_of_time'
                ELSE (SELECT closed FROM entry_windows WHERE entry_id = games.entry_id)
           END AS closed
    FROM games
    WHERE id = ANY($1)
"""

# An entry's games follow each other in the index, in the order in which most bots play them.
_READ_AHEAD = f"""
    WITH wanted AS (SELECT {GAME_COLUMNS} FROM games WHERE id = ANY($1))
    SELECT * FROM wanted
    UNION ALL
    SELECT {GAME_COLUMNS}
    FROM (SELECT entry_id, max(id) AS id FROM wanted
          WHERE entry_id IS NOT NULL AND attempts = 0 GROUP BY entry_id) AS furthest,
         LATERAL (SELECT * FROM games WHERE id > furthest.id
                  ORDER BY id LIMIT {READ_AHEAD}) AS games
    WHERE games.entry_id = furthest.entry_id AND games.attempts = 0
"""

_LOAD_TURNS = f"""
    SELECT wanted.*, {turn_columns("wanted.id", "first", "last")}
    FROM unnest($1::text[], $2::int[], $3::int[], $4::int[]) AS wanted (id, length, first, last)
"""

# Stores a run only if its game is still at the attempt that it was played from, and still open.
# A game that another process has locked is skipped as stale: no statement waits for another, so
# none can deadlock. The runs come as JSON, which costs the server less than asyncpg's arrays do.
# A join on `=` lets the planner walk the whole index while the table is small. `= ANY` does not.
_APPEND = """
    WITH run AS (
        SELECT * FROM json_to_recordset($1) AS (
            id text, entry_id bigint, attempts_before int, attempts int, solved bool,
            witnesses text,  -- in hex, end to end
            turns text  -- the same, each as full, partial and the guess's digits
        )
    ), shut_entries AS (
        SELECT coalesce(array_agg(entry_id), '{}') AS ids
        FROM (SELECT DISTINCT entry_id FROM run OFFSET 0) AS entry
        WHERE (SELECT closed FROM entry_windows WHERE entry_id = entry.entry_id) IS NOT NULL
    ), current AS (
        SELECT run.id, attempts_before, run.attempts, run.solved,
               decode(run.witnesses, 'hex') AS witnesses, decode(turns, 'hex') AS turns
        FROM run JOIN games ON games.id = ANY(ARRAY[run.id])
        WHERE games.attempts = attempts_before
          AND (now() >= games.deadline) IS NOT TRUE
          AND (games.entry_id = ANY((SELECT ids FROM shut_entries)::bigint[])) IS NOT TRUE
        FOR NO KEY UPDATE OF games SKIP LOCKED
    ), moved_on AS (
        UPDATE games
        SET attempts = current.attempts,
            solved = current.solved,
            witnesses = current.witnesses,
            last_guess_at = now(),
            finished_xid = CASE WHEN current.solved OR current.attempts = games.max_guesses
                                THEN pg_current_xact_id() END
        FROM current
        WHERE games.id = ANY(ARRAY[current.id])
        RETURNING current.*, games.length
    ), added AS (
        INSERT INTO guesses (game_id, attempt, digits, full_count, partial_count)
        SELECT id, attempts_before + n + 1,
               substr(turns, at + 3, length), get_byte(turns, at), get_byte(turns, at + 1)
        FROM moved_on,
             generate_series(0, attempts - attempts_before - 1) AS n,
             LATERAL (SELECT n * (length + 2)) AS turn (at)
    )
    SELECT now(), coalesce(array_agg(id), '{}') FROM moved_on
"""

# All that storing a guess takes, with nothing left behind. A table can have room on a full disk
# for a while, so a temporary one, which is emptied at each commit, has to grow its file too.
_PROBE = """
    DO $$ DECLARE nobody text := 'probe ' || pg_backend_pid(); BEGIN
        UPDATE games SET attempts = attempts WHERE id = nobody;
        INSERT INTO guesses VALUES (nobody, 0, '', 0, 0);
        DELETE FROM guesses WHERE game_id = nobody;
        IF has_database_privilege(current_database(), 'TEMPORARY') THEN
            CREATE TEMPORARY TABLE IF NOT EXISTS room () ON COMMIT DELETE ROWS;
            INSERT INTO room DEFAULT VALUES;
        END IF;
    END $$
"""


def game_from(row: Record, closed: Closure | None = None) -> StoredGame:
    """From a row that begins with `GAME_COLUMNS`."""
    id_, kind, entry_id, base, length, oracle_type, max_guesses, code, seed = row[:9]
    pool, factory_id, witnesses, attempts, solved = row[9:14]
    setup = Setup(
        _board(base, length), oracle_type, max_guesses, code and tuple(code), seed, pool, factory_id
    )
    return StoredGame(
        id_,
        kind,
        entry_id,
        setup,
        attempts,
        solved,
        _split(witnesses, length) if witnesses else (),
        closed,
    )


def _split(codes: bytes, length: int) -> tuple[Code, ...]:
    return tuple(tuple(codes[start : start + length]) for start in range(0, len(codes), length))


class Attempts(NamedTuple):
    game_id: str
    length: int
    first: int
    last: int


class GameStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def load_games(self, game_ids: list[str]) -> dict[str, StoredGame]:
        rows = await self._database.fetch(_LOAD_GAMES, game_ids)
        return {row["id"]: game_from(row, row["closed"]) for row in rows}

    async def read_ahead(self, game_ids: list[str]) -> dict[str, StoredGame]:
        """These games and those that will be wanted next, without asking whether they are open."""
        return {
            row["id"]: game_from(row) for row in await self._database.fetch(_READ_AHEAD, game_ids)
        }

    async def load_turns(self, wanted: list[Attempts]) -> dict[str, dict[int, Turn]]:
        turns: dict[str, dict[int, Turn]] = defaultdict(dict)
        for row in await self._database.fetch(_LOAD_TURNS, *zip(*wanted, strict=True)):
            for stored in turns_in(row, row["first"], row["last"]):
                turns[row["id"]][stored.attempt] = stored.turn
        return turns

    async def probe(self) -> None:
        """Raises whatever storing a guess would."""
        await self._database.execute(_PROBE)

    async def append(self, runs: list[Run]) -> list[Run]:
        """Commit the runs that are not stale, set their `stored_at`, and return them."""
        # An UPDATE changes a row once, however often it is named: one run for each game.
        by_game = {run.game.id: run for run in runs}
        rows = to_json([_row_of(run) for run in by_game.values()])
        [(now, stored_ids)] = await self._database.fetch(_APPEND, rows.decode())
        stored = [by_game[game_id] for game_id in stored_ids]
        for run in stored:
            run.stored_at = now
        GUESSES_PER_COMMIT.observe(sum(len(run.turns) for run in stored))
        return stored


def _row_of(run: Run) -> dict[str, object]:
    game, turns = run.game, ""
    for guess, verdict in run.turns:
        turns += bytes(verdict + guess).hex()
    row: dict[str, object] = {
        "id": game.id,
        "entry_id": game.entry_id,
        "attempts_before": game.attempts,
        "attempts": run.attempts,
        "solved": run.solved,
        "turns": turns,
    }
    if run.witnesses:
        row["witnesses"] = b"".join(map(bytes, run.witnesses)).hex()
    return row
