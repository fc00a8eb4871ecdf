"""Players who wait for an opponent."""

from datetime import datetime, timedelta
from typing import NamedTuple

from asyncpg import Record

from contest.duels.matching import Seeker, find_match
from contest.duels.rating import FIRST_RATING
from contest.duels.terms import Terms
from oracle_server.base.errors import Refusal
from oracle_server.database.pool import Connection, Database, Queryable
from oracle_server.players.accounts.credentials import Holder, hold_credential
from oracle_server.players.accounts.players import Player, lock_player
from oracle_server.players.duels.expiry import SHOWN_UNTIL
from oracle_server.players.duels.model import Duel
from oracle_server.players.duels.preferences import Wish
from oracle_server.players.duels.reading import read_open_duels
from oracle_server.players.duels.records import read_rating
from oracle_server.players.duels.steps import begin_duel

SHORTEST_WAIT = timedelta(minutes=10)

_LOCK = f"SELECT pg_advisory_xact_lock({int.from_bytes(b'lobby')})"

_PLACES = f"""
    SELECT players.id, name, pool, lobby.length, round_seconds, min_rating, max_rating,
           coalesce(rating, {FIRST_RATING}) AS rating, expires_at
    FROM lobby
    JOIN players ON players.id = lobby.player_id
    LEFT JOIN records ON (records.player_id, pool_size, records.length)
                       = (lobby.player_id, char_length(pool), lobby.length)
"""

_WAITING = f"{_PLACES} WHERE expires_at > now()"

_EXPIRED = f"{_PLACES} WHERE players.id = $1 AND now() BETWEEN expires_at AND {SHOWN_UNTIL}"

_AT_DIFFICULTY = f"{_WAITING} AND char_length(pool) = $1 AND lobby.length = $2 ORDER BY joined_at"

_PLACE_OF = f"{_WAITING} AND players.id = $1"

_LONGEST_WAITING = f"{_WAITING} ORDER BY players.id = $1 DESC, joined_at LIMIT $2"

_WAIT = """
    INSERT INTO lobby
        (player_id, pool, length, round_seconds, min_rating, max_rating, credential_id, expires_at)
    VALUES ($1, $2, $3, $4, $5, $6, $7, least(now() + $8::interval, $9))
    ON CONFLICT (player_id) DO UPDATE
    SET pool = $2, length = $3, round_seconds = $4, min_rating = $5, max_rating = $6,
        credential_id = $7, expiry_told = false,
        joined_at = CASE WHEN lobby.expires_at > now() THEN lobby.joined_at ELSE now() END,
        expires_at = excluded.expires_at
    RETURNING expires_at
"""

_LEAVE = "DELETE FROM lobby WHERE player_id = ANY($1)"


class Waiter(NamedTuple):
    player: Player
    wish: Wish
    rating: int
    expires_at: datetime


async def lock_pairing(transaction: Connection) -> None:
    """One arrival or challenge at a time, on all servers.

    Two at once could miss each other, or take the same player.
    """
    await transaction.execute(_LOCK)


async def join(database: Database, holder: Holder, wish: Wish, max_open: int) -> str | Waiter:
    """The id of a duel, or else the player's place in the lobby.

    A player who is still in the duel that this wish led to gets that again: asking is always safe.
    """
    player, terms = holder.player, wish.terms
    async with database.transaction() as transaction:
        await lock_pairing(transaction)
        signed_in_until = await hold_credential(transaction, holder)
        playing = await read_open_duels(transaction, player)
        for duel in playing:
            if duel.rated and duel.terms.agree_with(terms) == duel.terms:
                return duel.id
        check_room(player, playing, max_open)
        rating = await read_rating(transaction, player, terms.board)
        if duel_id := await _match(transaction, player, wish, rating):
            return duel_id
        patience = max(SHORTEST_WAIT, timedelta(seconds=wish.round_seconds))
        expires_at = await transaction.fetchval(
            _WAIT, player.id, *wish, holder.credential_id, patience, signed_in_until
        )
        return Waiter(player, wish, rating, expires_at)


async def play(
    database: Database, player: Player, opponent: Player, terms: Terms, max_open: int
) -> str:
    """The id of a new duel against this waiting player, or a `Refusal` that says why not."""
    async with database.transaction() as transaction:
        await lock_pairing(transaction)
        await lock_player(transaction, player)
        if (waiter := await read_place(transaction, opponent)) is None:
            raise Refusal(
                409, "not_waiting", f"The player {opponent.name} is not waiting any more."
            )
        if waiter.wish.terms != terms:
            raise Refusal(
                409, "other_terms", f"The player {opponent.name} now waits on other terms."
            )
        me = Seeker(player.id, terms, await read_rating(transaction, player, terms.board))
        if not _seeker(opponent, waiter.wish, waiter.rating).would_meet(me):
            message = f"Your rating, {me.rating}, is outside the range that {opponent.name} wants."
            raise Refusal(409, "outside_range", message)
        for each in (player, opponent):
            check_room(each, await read_open_duels(transaction, each), max_open)
        return await _pair(transaction, player, opponent, terms)


async def leave(database: Database, player: Player) -> None:
    async with database.transaction() as transaction:
        await lock_pairing(transaction)
        await transaction.execute(_LEAVE, [player.id])


async def read_waiting(database: Queryable, viewer: Player | None, count: int) -> list[Waiter]:
    """The viewer, if waiting, and then those who have waited longest."""
    rows = await database.fetch(_LONGEST_WAITING, viewer and viewer.id, count)
    return [_waiter_from(row) for row in rows]


async def read_place(database: Queryable, player: Player) -> Waiter | None:
    row = await database.fetchrow(_PLACE_OF, player.id)
    return _waiter_from(row) if row else None


async def read_expired_place(database: Queryable, player: Player) -> Waiter | None:
    row = await database.fetchrow(_EXPIRED, player.id)
    return _waiter_from(row) if row else None


def check_room(player: Player, playing: list[Duel], max_open: int) -> None:
    if len(playing) >= max_open:
        message = f"{player.name} has the limit of {max_open:,} unfinished duels."
        raise Refusal(409, "too_many_duels", message)


async def _match(transaction: Connection, player: Player, wish: Wish, rating: int) -> str | None:
    rows = await transaction.fetch(_AT_DIFFICULTY, len(wish.pool), wish.length)
    waiting = {row["id"]: _waiter_from(row) for row in rows}
    others = [_seeker(each.player, each.wish, each.rating) for each in waiting.values()]
    match = find_match(_seeker(player, wish, rating), others)
    if match is None:
        return None
    return await _pair(transaction, player, waiting[match.opponent.player_id].player, match.terms)


async def _pair(transaction: Connection, later: Player, earlier: Player, terms: Terms) -> str:
    await transaction.execute(_LEAVE, [later.id, earlier.id])
    return await begin_duel(transaction, later, earlier, terms, rated=True)


def _seeker(player: Player, wish: Wish, rating: int) -> Seeker:
    return Seeker(player.id, wish.terms, rating, wish.min_rating, wish.max_rating)


def _waiter_from(row: Record) -> Waiter:
    return Waiter(Player(*row[:2]), Wish(*row[2:7]), row["rating"], row["expires_at"])
