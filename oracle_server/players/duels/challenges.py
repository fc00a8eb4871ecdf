"""One player asking another for a duel."""

from datetime import datetime, timedelta
from typing import NamedTuple

from asyncpg import Record

from contest.duels.terms import Terms
from oracle_server.base.errors import Refusal
from oracle_server.base.tokens import is_id, new_id
from oracle_server.database.pool import Connection, Database, Queryable
from oracle_server.outbox.messages import Message, withdraw
from oracle_server.players.accounts.credentials import Holder, hold_credential
from oracle_server.players.accounts.players import Player
from oracle_server.players.duels.expiry import SHOWN_UNTIL
from oracle_server.players.duels.lobby import SHORTEST_WAIT, check_room, lock_pairing
from oracle_server.players.duels.reading import columns_of, read_open_duels, terms_from
from oracle_server.players.duels.steps import begin_duel
from oracle_server.players.notices.subscriptions import notify

MAX_LISTED = 200
_DECLINE_NEWS_FOR = timedelta(days=1)

_IS_OPEN = "NOT declined AND expires_at > now()"

_COLUMNS = f"""
    challenges.*, {_IS_OPEN} AS is_open,
    (SELECT (id, name) FROM players WHERE id = challenger_id) AS challenger,
    (SELECT (id, name, is_house, is_deleted) FROM players WHERE id = opponent_id) AS opponent
"""

_CREATE = f"""
    INSERT INTO challenges
        (id, challenger_id, opponent_id, pool, length, round_seconds, credential_id, expires_at)
    VALUES ($1, $2, $3, $4, $5, $6, $7, least(now() + $8::interval, $9))
    ON CONFLICT (challenger_id, opponent_id) DO UPDATE
    SET id = $1, pool = $4, length = $5, round_seconds = $6, credential_id = $7,
        expires_at = excluded.expires_at, declined = false, expiry_told = false
    WHERE challenges.declined OR challenges.expires_at <= now()
    RETURNING {_COLUMNS}
"""

_TAKE_RETURNED = f"""
    DELETE FROM challenges
    WHERE (challenger_id, opponent_id, pool, length, round_seconds) = ($2, $1, $3, $4, $5)
      AND {_IS_OPEN}
    RETURNING {_COLUMNS}
"""

# One that has ended is still there for its challenger.
_SEEN = f"(challenger_id = $1 AND {SHOWN_UNTIL} > now() OR opponent_id = $1 AND {_IS_OPEN})"

_OF_PLAYER = f"""
    SELECT {_COLUMNS} FROM challenges
    WHERE {_SEEN} AND ($2::bigint IS NULL OR $2 IN (challenger_id, opponent_id))
    ORDER BY is_open DESC, expires_at
    LIMIT $3
"""

_LOCK = f"SELECT {_COLUMNS} FROM challenges WHERE {_SEEN} AND id = $2 FOR UPDATE"

_LOCK_RECEIVED = f"""
    SELECT {_COLUMNS} FROM challenges WHERE opponent_id = $1 AND {_IS_OPEN} FOR UPDATE
"""

_DELETE = "DELETE FROM challenges WHERE id = $1"

_DECLINE = "UPDATE challenges SET declined = true, expires_at = now() WHERE id = $1"


class Challenge(NamedTuple):
    id: str
    challenger: Player
    opponent: Player
    terms: Terms
    expires_at: datetime
    is_open: bool
    declined: bool

    @property
    def route(self) -> str:
        return f"/challenges/{self.id}"


async def challenge(
    database: Database, holder: Holder, opponent: Player, terms: Terms, max_open: int
) -> Challenge | str:
    """The challenge, or the id of a duel.

    A house bot accepts at once. So does a player who returns a challenge, as for a rematch.
    """
    challenger = holder.player
    async with database.transaction() as transaction:
        await lock_pairing(transaction)
        signed_in_until = await hold_credential(transaction, holder)
        check_room(challenger, await read_open_duels(transaction, challenger), max_open)
        if opponent.is_house:
            return await begin_duel(transaction, opponent, challenger, terms, rated=False)
        offer = (challenger.id, opponent.id, *columns_of(terms))
        if returned := await transaction.fetchrow(_TAKE_RETURNED, *offer):
            return await _begin(transaction, _challenge_from(returned), max_open)
        life = max(SHORTEST_WAIT, timedelta(seconds=terms.round_seconds))
        row = await transaction.fetchrow(
            _CREATE, new_id(), *offer, holder.credential_id, life, signed_in_until
        )
        if row is None:
            message = f"{opponent.name} has yet to answer your last challenge."
            raise Refusal(409, "already_challenged", message)
        made, body = _challenge_from(row), f"{challenger.name} challenges you to a duel."
        news = Message(
            "You are challenged to Mastermind", body, "/lobby", made.route, challenger.id
        )
        await notify(transaction, opponent, ["challenge"], news, life)
        return made


async def accept(database: Database, challenge_id: str, player: Player, max_open: int) -> str:
    """Returns the id of the duel."""
    async with database.transaction() as transaction:
        await lock_pairing(transaction)
        found = await _lock(transaction, challenge_id, player)
        if found.challenger == player:
            raise Refusal(403, "own_challenge", "Only the player you challenged can accept.")
        await transaction.execute(_DELETE, found.id)
        return await _begin(transaction, found, max_open)


async def take_down(database: Database, challenge_id: str, player: Player) -> None:
    """The opponent declines it, and its challenger is told. The challenger deletes it."""
    async with database.transaction() as transaction:
        found = await _lock(transaction, challenge_id, player)
        await withdraw(transaction, found.route)
        if found.challenger == player:
            await transaction.execute(_DELETE, found.id)
        else:
            await _decline(transaction, found)


async def decline_all(transaction: Connection, opponent: Player) -> None:
    for row in await transaction.fetch(_LOCK_RECEIVED, opponent.id):
        await _decline(transaction, _challenge_from(row))


async def read_challenges(
    database: Queryable, player: Player, other: Player | None = None
) -> list[Challenge]:
    """Those to and from the player, or only those with the `other`. The most urgent first."""
    rows = await database.fetch(_OF_PLAYER, player.id, other and other.id, MAX_LISTED)
    return list(map(_challenge_from, rows))


async def _lock(transaction: Connection, challenge_id: str, player: Player) -> Challenge:
    if is_id(challenge_id) and (row := await transaction.fetchrow(_LOCK, player.id, challenge_id)):
        return _challenge_from(row)
    message = "You have no such challenge. It may have been answered, or have expired."
    raise Refusal(404, "unknown_challenge", message)


async def _decline(transaction: Connection, found: Challenge) -> None:
    await transaction.execute(_DECLINE, found.id)
    title, other = "Your Mastermind challenge is declined", found.opponent
    news = Message(title, f"{other.name} declined your challenge.", "/lobby", found.route, other.id)
    await notify(transaction, found.challenger, ["challenge"], news, _DECLINE_NEWS_FOR)


async def _begin(transaction: Connection, taken: Challenge, max_open: int) -> str:
    for each in (taken.opponent, taken.challenger):
        check_room(each, await read_open_duels(transaction, each), max_open)
    await withdraw(transaction, taken.route)
    return await begin_duel(transaction, taken.opponent, taken.challenger, taken.terms, rated=False)


def _challenge_from(row: Record) -> Challenge:
    challenger, opponent = Player(*row["challenger"]), Player(*row["opponent"])
    state = (row["expires_at"], row["is_open"], row["declined"])
    return Challenge(row["id"], challenger, opponent, terms_from(row), *state)
