"""Duels out of the database."""

from asyncpg import Record

from contest.duels.terms import Terms
from contest.game.pool import Pool
from oracle_server.base.errors import Refusal
from oracle_server.base.tokens import is_id
from oracle_server.database.pool import Queryable
from oracle_server.games.transcripts import read_transcript
from oracle_server.players.accounts.players import Player
from oracle_server.players.duels.model import Duel, Scoresheet, StoredRound

_DUELS = """
    SELECT duels.*, clock_timestamp() AS read_at,
           (SELECT (id, name, is_house, is_deleted) FROM players WHERE id = first_id) AS first,
           (SELECT (id, name, is_house, is_deleted) FROM players WHERE id = second_id) AS second,
           ARRAY(SELECT player_id FROM untold WHERE subject = '/duels/' || duels.id) AS untold_ids,
           ARRAY(SELECT (deadline, game_id, code_from, ending)
                 FROM rounds WHERE duel_id = duels.id ORDER BY number) AS rounds
    FROM duels
"""

_BY_ID = f"{_DUELS} WHERE id = $1"

# Here and below each seat is asked for apart, so that it gets its own index.
_OPEN = f"""
    {_DUELS} WHERE state = 'playing' AND first_id = $1
    UNION ALL
    {_DUELS} WHERE state = 'playing' AND second_id = $1
    ORDER BY created_at DESC
"""

_LATEST_AT = """
    SELECT id FROM duels
    WHERE {seat} = $1
      AND created_at < coalesce((SELECT created_at FROM duels WHERE id = $2), 'infinity')
    ORDER BY created_at DESC
    LIMIT $3
"""

_LATEST = f"""
    {_DUELS}
    WHERE id IN (
        ({_LATEST_AT.format(seat="first_id")}) UNION ALL ({_LATEST_AT.format(seat="second_id")})
    )
    ORDER BY created_at DESC
    LIMIT $3
"""


async def read_duel(database: Queryable, duel_id: str, player: Player | None = None) -> Duel:
    """Raises a 404 `Refusal` if there is none, or if a `player` is given who is not in it."""
    row = await database.fetchrow(_BY_ID, duel_id) if is_id(duel_id) else None
    if row is None or (player and player.id not in (row["first_id"], row["second_id"])):
        raise Refusal(404, "unknown_duel", "You have no duel at this address.")
    return _duel_from(row)


async def read_open_duels(database: Queryable, player: Player) -> list[Duel]:
    """Newest first."""
    return [_duel_from(row) for row in await database.fetch(_OPEN, player.id)]


async def read_latest_duels(
    database: Queryable, player: Player, count: int, before: str | None = None
) -> list[Duel]:
    """Newest first. `before` is the id of a duel."""
    return [_duel_from(row) for row in await database.fetch(_LATEST, player.id, before, count)]


async def read_known_duels(database: Queryable, player: Player) -> list[Duel]:
    """The open ones, for a stream. Its viewer may have left, so it must not break the news."""
    return [duel for duel in await read_open_duels(database, player) if duel.is_known_to(player)]


async def read_scoresheet(database: Queryable, duel: Duel) -> Scoresheet:
    games = [
        await read_transcript(database, stored.game_id, ["duel"]) if stored.game_id else None
        for stored in duel.rounds
    ]
    return Scoresheet(duel, games)


def terms_from(row: Record) -> Terms:
    return Terms(Pool(row["pool"]), row["length"], row["round_seconds"])


def columns_of(terms: Terms) -> tuple[str, int, int]:
    """pool, length and round_seconds."""
    return terms.pool.characters, terms.length, terms.round_seconds


def _duel_from(row: Record) -> Duel:
    seats = (Player(*row["first"]), Player(*row["second"]))
    return Duel(
        row["id"],
        seats,
        terms_from(row),
        row["rated"],
        row["state"],
        next((player for player in seats if player.id == row["winner_id"]), None),
        row["reason"],
        row["created_at"],
        [StoredRound(*stored) for stored in row["rounds"]],
        row["read_at"],
        row["untold_ids"],
    )
