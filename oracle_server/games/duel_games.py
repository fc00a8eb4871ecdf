"""The games that are rounds of duels."""

from collections.abc import Sequence

from oracle_server.database.pool import Connection, Queryable

# The write path compares the deadline with the time at which its statement began. A guess that
# began in time can therefore still be on its way, unless the deadline is put before all times.
_SEAL = "UPDATE games SET deadline = '-infinity' WHERE id = $1"

_FINISHED = "SELECT id FROM games WHERE id = ANY($1) AND finished_xid IS NOT NULL"

_ATTEMPTS = "SELECT attempts FROM games WHERE id = $1"


async def seal_game(transaction: Connection, game_id: str) -> None:
    """Wait for a guess that is being committed, and let no other follow."""
    await transaction.execute(_SEAL, game_id)


async def finished_games(database: Queryable, game_ids: Sequence[str]) -> list[str]:
    """Those that are solved or out of guesses."""
    return [row["id"] for row in await database.fetch(_FINISHED, game_ids)]


async def count_attempts(database: Queryable, game_id: str) -> int:
    return int(await database.fetchval(_ATTEMPTS, game_id))
