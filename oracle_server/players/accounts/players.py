"""Players and their names."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from contest.competition.look_alikes import first_look_alike, look_keys
from contest.competition.names import name_key
from oracle_server.base.errors import Fault, Refusal
from oracle_server.database.pool import Connection, Queryable

HOUSE_MARK = "(house)"
"""Ends the names of the server's own bots, and stands in no other."""

DELETED_NAME = "(deleted player)"

_is_storable = re.compile(r"[^\0\ud800-\udfff]*").fullmatch  # as PostgreSQL's text

# One new name at a time, on all servers: no constraint can keep two look-alikes apart.
_LOCK_NAMES = f"SELECT pg_advisory_xact_lock({int.from_bytes(b'names')})"

_SET_LOOK_KEYS = """
    UPDATE players SET look_keys = given.look_keys
    FROM jsonb_populate_recordset(NULL::players, $1) AS given WHERE players.id = given.id
"""

_NAMES_NEAR = "SELECT ARRAY(SELECT name FROM players WHERE look_keys && $1)"

_CREATE = """
    INSERT INTO players
        (name, name_key, look_keys, password_hash, oidc_issuer, oidc_subject, is_house)
    VALUES ($1, $2, $3, $4, $5, $6, $7)
    ON CONFLICT DO NOTHING
    RETURNING id
"""

_SEARCH = """
    SELECT id, name, is_house FROM players
    WHERE strpos(name_key, $1) > 0 AND NOT is_house
    ORDER BY strpos(name_key, $1), name_key
    OFFSET $2 LIMIT $3
"""

_ANONYMISE = """
    UPDATE players
    SET is_deleted = true, name = $2, name_key = NULL, look_keys = '{}', password_hash = NULL,
        oidc_issuer = NULL, oidc_subject = NULL
    WHERE id = $1
"""


@dataclass(frozen=True, slots=True)
class Player:
    """Compared by id alone, since the account may be deleted while a request is under way."""

    id: int
    name: str = field(compare=False)
    is_house: bool = field(default=False, compare=False)
    is_deleted: bool = field(default=False, compare=False)

    @property
    def route(self) -> str:
        return profile_route(self.name)


class Identity(NamedTuple):
    """A person, as an OpenID provider knows them."""

    issuer: str
    subject: str


def profile_route(name: str) -> str:
    return "/players/" + quote(name, safe="")


async def create_player(
    transaction: Connection,
    name: str,
    *,
    password_hash: str | None = None,
    identity: Identity | None = None,
    is_house: bool = False,
) -> Player:
    """Raises a 409 `Refusal` if the name, or one that looks like it, is taken."""
    issuer, subject = identity or (None, None)
    await transaction.execute(_LOCK_NAMES)
    looks = sorted(look_keys(name))
    if not is_house and first_look_alike(name, await transaction.fetchval(_NAMES_NEAR, looks)):
        raise _name_taken()
    player_id = await transaction.fetchval(
        _CREATE, name, name_key(name), looks, password_hash, issuer, subject, is_house
    )
    if player_id is None:
        raise _name_taken()
    return Player(player_id, name, is_house)


async def add_missing_look_keys(database: Queryable) -> None:
    """The step of a migration that SQL cannot take. A server takes it as it starts."""
    rows = await database.fetch("SELECT id, name FROM players WHERE look_keys IS NULL")
    keys = [{"id": player_id, "look_keys": sorted(look_keys(name))} for player_id, name in rows]
    if keys:
        await database.execute(_SET_LOOK_KEYS, keys)


async def lock_player(transaction: Connection, player: Player) -> None:
    """Makes changes to what belongs to the player take turns, and none follow a deletion."""
    query = "SELECT is_deleted FROM players WHERE id = $1 FOR NO KEY UPDATE"
    if await transaction.fetchval(query, player.id):
        raise Refusal(401, "invalid_token", "This account has just been deleted.")


async def anonymise(transaction: Connection, player: Player) -> None:
    """Nothing then finds the player, and their name and its look-alikes are free."""
    await transaction.execute(_ANONYMISE, player.id, DELETED_NAME)


async def find_player(database: Queryable, name: str) -> Player | None:
    query = "SELECT id, name, is_house FROM players WHERE name_key = $1"
    key = name_key(name)
    row = await database.fetchrow(query, key) if _is_storable(key) else None
    return Player(*row) if row else None


async def find_by_identity(database: Queryable, identity: Identity) -> Player | None:
    query = "SELECT id, name FROM players WHERE oidc_issuer = $1 AND oidc_subject = $2"
    row = await database.fetchrow(query, *identity)
    return Player(*row) if row else None


async def players_named_like(database: Queryable, part: str, skip: int, count: int) -> list[Player]:
    """Those with `part` in their name, the earlier in it the better. House bots are left out."""
    return [Player(*row) for row in await database.fetch(_SEARCH, name_key(part), skip, count)]


async def read_password_hash(database: Queryable, player: Player) -> str | None:
    query = "SELECT password_hash FROM players WHERE id = $1"
    stored: str | None = await database.fetchval(query, player.id)
    return stored


def _name_taken() -> Refusal:
    fault = Fault("name", "That name, or one that looks like it, is taken.")
    return Refusal(409, "name_taken", fault)
