"""Sessions for browsers, and API tokens for bots. Both are stored only as hashes."""

import secrets
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from contest.competition.names import name_key
from oracle_server.base.errors import OperatorError, Refusal
from oracle_server.base.tokens import is_id, new_id, new_token, token_hash
from oracle_server.database.migrate import PlainConnection
from oracle_server.database.pool import Connection, Queryable
from oracle_server.players.accounts.passwords import hash_password
from oracle_server.players.accounts.players import Player, lock_player

MAX_TOKENS = 50

_HOLDER = """
    SELECT credentials.id, players.id, players.name
    FROM credentials JOIN players ON players.id = player_id
    WHERE token_hash = $1 AND kind = $2 AND (expires_at <= now()) IS NOT TRUE AND NOT is_deleted
"""

_CREATE = """
    INSERT INTO credentials (id, player_id, kind, token_hash, label, expires_at)
    VALUES ($1, $2, $3, $4, $5, now() + $6::interval)
"""

_RENEW_SESSION = """
    UPDATE credentials SET token_hash = $3, expires_at = now() + $4::interval
    WHERE player_id = $1 AND token_hash = $2 AND kind = 'session'
    RETURNING true
"""

_END_OTHER_SESSIONS = """
    DELETE FROM credentials WHERE player_id = $1 AND kind = 'session' AND id IS DISTINCT FROM $2
"""

_TOKENS = """
    SELECT id, label, created_at FROM credentials
    WHERE player_id = $1 AND kind = 'token'
    ORDER BY created_at, id
"""

_REVOKE_TOKEN = """
    DELETE FROM credentials WHERE player_id = $1 AND id = $2 AND kind = 'token' RETURNING true
"""

_RESET = """
    WITH reset AS (
        UPDATE players SET password_hash = $2 WHERE name_key = $1 AND NOT is_house RETURNING id
    ), revoked AS (
        DELETE FROM credentials WHERE player_id IN (TABLE reset)
    )
    SELECT EXISTS (TABLE reset)
"""


class Holder(NamedTuple):
    """A player, as known by one of their sessions or tokens."""

    player: Player
    credential_id: str
    is_session: bool


class Token(NamedTuple):
    id: str
    label: str | None
    created_at: datetime


async def find_holder(
    database: Queryable, secret: str, kind: Literal["session", "token"]
) -> Holder | None:
    row = await database.fetchrow(_HOLDER, token_hash(secret), kind)
    return Holder(Player(*row[1:]), row[0], kind == "session") if row else None


async def hold_credential(transaction: Connection, holder: Holder) -> datetime | None:
    """Keeps it from being revoked while something is bound to it. Returns when it expires."""
    query = "SELECT expires_at FROM credentials WHERE id = $1 FOR KEY SHARE"
    if (row := await transaction.fetchrow(query, holder.credential_id)) is None:
        raise Refusal(401, "invalid_token", "This token or session has just been revoked.")
    expires_at: datetime | None = row["expires_at"]
    return expires_at


async def create_session(database: Queryable, player: Player, life: timedelta) -> str:
    secret = new_token()
    await database.execute(_CREATE, new_id(), player.id, "session", token_hash(secret), None, life)
    return secret


async def replace_session(database: Queryable, old: str, player: Player, life: timedelta) -> str:
    """For a browser that signs in again. Its notices and places stay if the player is the same."""
    secret = new_token()
    if await database.fetchval(
        _RENEW_SESSION, player.id, token_hash(old), token_hash(secret), life
    ):
        return secret
    await revoke_secret(database, old)
    return await create_session(database, player, life)


async def create_token(transaction: Connection, player: Player, label: str | None) -> str:
    """It replaces the player's token of the same label."""
    await lock_player(transaction, player)
    await transaction.execute(
        "DELETE FROM credentials WHERE player_id = $1 AND label = $2", player.id, label
    )
    if len(await list_tokens(transaction, player)) >= MAX_TOKENS:
        message = f"A player may have {MAX_TOKENS} API tokens. Revoke one first."
        raise Refusal(409, "too_many_tokens", message)
    secret = new_token()
    await transaction.execute(
        _CREATE, new_id(), player.id, "token", token_hash(secret), label, None
    )
    return secret


async def list_tokens(database: Queryable, player: Player) -> list[Token]:
    return [Token(*row) for row in await database.fetch(_TOKENS, player.id)]


async def revoke_token(database: Queryable, player: Player, token_id: str) -> None:
    if not (is_id(token_id) and await database.fetchval(_REVOKE_TOKEN, player.id, token_id)):
        raise Refusal(404, "unknown_token", "You have no such token.")


async def revoke_secret(database: Queryable, secret: str) -> None:
    await database.execute("DELETE FROM credentials WHERE token_hash = $1", token_hash(secret))


async def revoke_all(database: Queryable, player: Player) -> None:
    await database.execute("DELETE FROM credentials WHERE player_id = $1", player.id)


async def replace_password(
    transaction: Connection, player: Player, password_hash: str, spared_id: str | None
) -> None:
    """Ends all the player's sessions but the spared one."""
    await lock_player(transaction, player)
    await transaction.execute(
        "UPDATE players SET password_hash = $2 WHERE id = $1", player.id, password_hash
    )
    await transaction.execute(_END_OTHER_SESSIONS, player.id, spared_id)


async def reset_password(connection: PlainConnection, name: str) -> str:
    """For the operator. Returns a new password, and revokes every session and token."""
    password = "-".join(secrets.token_hex(3) for _ in range(4))
    if not await connection.fetchval(_RESET, name_key(name), hash_password(password)):
        raise OperatorError(f"There is no player named {name!r}.")
    return password
