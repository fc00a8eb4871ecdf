"""The SQL that creates games, seals them and deletes them."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from contest.competition.dealing import SEED_BYTES, DealtGame
from contest.competition.plan import BoardPlan
from contest.game.board import MAX_GUESSES, UNIFORM, Board
from contest.generators.recipe import EVERY_CODE, Recipe
from contest.oracles.interface import OracleType
from oracle_server.base.tokens import is_id, new_id, new_neighbouring_ids
from oracle_server.database.pool import Connection, Database, Queryable
from oracle_server.games import refusals
from oracle_server.games.model import GameKind, Setup

_INSERT_GAME = f"""
    INSERT INTO games (id, kind, base, length, oracle_type, max_guesses, code, seed, pool, deadline,
                       generator)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, nullif($11, '{UNIFORM}'))
"""

_INSERT_ENTRY_GAMES = f"""
    INSERT INTO games (id, kind, entry_id, position, board_number,
                       base, length, oracle_type, max_guesses, code, seed, factory_id, awaits_luck,
                       generator)
    SELECT id, 'contest', $1, number - 1, board_number,
           ($2::int[])[board_number + 1], ($3::int[])[board_number + 1],
           ($4::text[])[board_number + 1], ($5::int[])[board_number + 1], code, seed,
           ($10::bigint[])[board_number + 1], board_number = ANY($11::int[]),
           nullif(($12::text[])[board_number + 1], '{UNIFORM}')
    FROM unnest($6::text[], $7::int[], $8::bytea[], $9::bytea[])
         WITH ORDINALITY AS dealt (id, board_number, code, seed, number)
"""

# The write path compares the deadline with the time at which its statement began. A guess that
# began in time can therefore still be on its way, unless the deadline is put before all times.
_SEAL = "UPDATE games SET deadline = '-infinity' WHERE id = $1"

_FORFEIT = """
    UPDATE games
    SET deadline = '-infinity', finished_xid = pg_current_xact_id(), last_guess_at = now()
    WHERE entry_id = $1 AND finished_xid IS NULL
"""

_DELETE_GAME = "DELETE FROM games WHERE id = $1 AND kind = $2 RETURNING true"

_GAMES_AT_ONCE = 200

# Our own transaction holds the horizon, so no reader can have passed a game that this changes.
_RESTAMP = """
    WITH restamped AS (
        UPDATE games SET finished_xid = pg_current_xact_id() WHERE id = ANY(ARRAY(
            SELECT id FROM games WHERE finished_xid > pg_current_xact_id() AND entry_id IS NOT NULL
            ORDER BY finished_xid DESC LIMIT 5000 FOR NO KEY UPDATE SKIP LOCKED
        ))
        RETURNING 1
    )
    SELECT count(*) FROM restamped
"""

_DELETE_ENTRY_GAMES = """
    WITH deleted AS (
        DELETE FROM games WHERE id = ANY(ARRAY(
            SELECT id FROM games WHERE entry_id = ANY($1) LIMIT $2 FOR UPDATE SKIP LOCKED
        ))
        RETURNING 1
    )
    SELECT count(*) FROM deleted
"""

_DELETE_IDLE_GAMES = """
    WITH deleted AS (
        DELETE FROM games WHERE id IN (
            SELECT id FROM games
            WHERE entry_id IS NULL AND kind = $1
              AND created_at <= now() - $2::interval
              AND coalesce(last_guess_at, created_at) <= now() - $2::interval
            LIMIT $3
            FOR UPDATE SKIP LOCKED
        )
        RETURNING 1
    )
    SELECT count(*) FROM deleted
"""


def draw_setup(
    board: Board,
    oracle_type: OracleType,
    max_guesses: int = MAX_GUESSES,
    recipe: Recipe = EVERY_CODE,
) -> Setup:
    """A setup with a random code or seed, whichever its oracle needs."""
    code = recipe.draw(board, secrets.SystemRandom()) if oracle_type == "fair" else None
    seed = secrets.token_bytes(SEED_BYTES) if oracle_type == "evil" else None
    return Setup(replace(board, generator=recipe.name), oracle_type, max_guesses, code, seed)


async def create_game(
    database: Queryable, kind: GameKind, setup: Setup, deadline: datetime | None = None
) -> str:
    game_id = new_id()
    await database.execute(
        _INSERT_GAME,
        game_id,
        kind,
        setup.board.base,
        setup.board.length,
        setup.oracle_type,
        setup.max_guesses,
        setup.code and bytes(setup.code),
        setup.seed,
        setup.pool,
        deadline,
        setup.board.generator,
    )
    return game_id


async def create_entry_games(
    connection: Connection,
    entry_id: int,
    boards: Sequence[BoardPlan],
    games: Sequence[DealtGame],
    factory_ids: Sequence[int | None],
    adjusted_boards: Sequence[int],
) -> None:
    """`factory_ids` goes with `boards`, and names the factory of each board that is relayed."""
    await connection.execute(
        _INSERT_ENTRY_GAMES,
        entry_id,
        [plan.base for plan in boards],
        [plan.length for plan in boards],
        [plan.oracle_type for plan in boards],
        [plan.max_guesses for plan in boards],
        sorted(new_neighbouring_ids(len(games))),  # so that they are played in the index's order
        [game.board_number for game in games],
        [game.code and bytes(game.code) for game in games],
        [game.seed for game in games],
        factory_ids,
        adjusted_boards,
        [plan.board.generator for plan in boards],
    )


async def seal_game(transaction: Connection, game_id: str) -> None:
    """Wait for a guess that is being committed, and let no other follow."""
    await transaction.execute(_SEAL, game_id)


async def move_deadline(transaction: Connection, game_id: str, deadline: datetime) -> None:
    await transaction.execute("UPDATE games SET deadline = $2 WHERE id = $1", game_id, deadline)


async def forfeit_open_games(transaction: Connection, entry_id: int) -> None:
    """They are sealed, and count as lost."""
    await transaction.execute(_FORFEIT, entry_id)


async def restamp_foreign_games(database: Queryable) -> int:
    """Those that another cluster has finished, in transactions that lie in this one's future."""
    total = 0
    while restamped := await database.fetchval(_RESTAMP):
        total += restamped
    return total


async def delete_game(database: Queryable, game_id: str, kind: GameKind) -> None:
    """Its guesses go too. Raises a 404 `Refusal` unless there is such a game of that kind.

    A process that still remembers the game finds it gone when it tries to store a guess.
    """
    if not (is_id(game_id) and await database.fetchval(_DELETE_GAME, game_id, kind)):
        raise refusals.unknown_game()


async def delete_some_games_of(database: Database, entry_ids: Sequence[int]) -> int:
    """As many as one short statement can. Returns how many that was."""
    return int(await database.fetchval(_DELETE_ENTRY_GAMES, entry_ids, _GAMES_AT_ONCE))


async def delete_idle_games(database: Database, kind: GameKind, idle: timedelta) -> int:
    """Delete games outside contests that have had no guess for `idle`. Returns how many."""
    total = 0
    while deleted := await database.fetchval(_DELETE_IDLE_GAMES, kind, idle, _GAMES_AT_ONCE):
        total += deleted
    return total
