"""Messages on their way. Queueing one is a single insert, so no gateway can hold up play."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from oracle_server.database.pool import Queryable

_QUEUE_FOR_PLAYER = """
    INSERT INTO outbox (subscription_id, title, body, route, subject, mentioned_id, expires_at)
    SELECT id, $3, $4, $5, $6, $7, now() + $8::interval FROM subscriptions
    WHERE player_id = $1 AND confirmed AND occasions && $2
      AND NOT EXISTS (SELECT FROM credentials WHERE id = session_id AND expires_at <= now())
    FOR KEY SHARE SKIP LOCKED  -- one that is being deleted can neither fail nor hold up the move
"""

_QUEUE = """
    INSERT INTO outbox (subscription_id, title, body, route, subject, mentioned_id, expires_at)
    VALUES ($1, $2, $3, $4, $5, $6, now() + $7::interval)
"""

# One that is locked is being sent or deleted, and a move does not wait for that.
_WITHDRAW = """
    DELETE FROM outbox
    WHERE id = ANY(ARRAY(SELECT id FROM outbox WHERE subject = $1 FOR UPDATE SKIP LOCKED))
"""

_HAND_OUT = """
    WITH handed AS (
        DELETE FROM outbox WHERE {which} RETURNING *
    ), told AS (
        DELETE FROM untold USING handed JOIN subscriptions ON subscriptions.id = subscription_id
        WHERE (untold.subject, untold.player_id) = (handed.subject, subscriptions.player_id)
          AND expires_at > now()
    )
    SELECT title, body, route FROM handed WHERE expires_at > now() ORDER BY id
"""
_COLLECT = _HAND_OUT.format(which="subscription_id = $1")
_NOTE_DELIVERED = _HAND_OUT.format(which="id = $1")


class Message(NamedTuple):
    title: str
    body: str
    route: str | None
    """Of the page that it is about."""
    subject: str | None = None
    """Names what it tells of, so that it can be withdrawn when that is over."""
    mentioned_id: int | None = None
    """The other player whose name it holds."""


async def queue_for_player(
    database: Queryable, player_id: int, occasions: Sequence[str], message: Message, life: timedelta
) -> None:
    """Once for each of the player's confirmed subscriptions to any of the `occasions`."""
    await database.execute(_QUEUE_FOR_PLAYER, player_id, occasions, *message, life)


async def queue_for(
    database: Queryable, subscription_id: int, message: Message, life: timedelta
) -> None:
    await database.execute(_QUEUE, subscription_id, *message, life)


async def withdraw(database: Queryable, subject: str) -> None:
    """Drops the messages on the `subject` that have not gone out yet."""
    await database.execute(_WITHDRAW, subject)


async def withdraw_mentions(database: Queryable, player_id: int) -> None:
    await database.execute("DELETE FROM outbox WHERE mentioned_id = $1", player_id)


async def note_untold(database: Queryable, player_ids: list[int], subject: str) -> None:
    """That lasts until a message on the `subject` reaches a player, or until `forget_untold`."""
    query = "INSERT INTO untold (player_id, subject) SELECT unnest($1::bigint[]), $2"
    await database.execute(query, player_ids, subject)


async def forget_untold(database: Queryable, player_ids: list[int], subjects: list[str]) -> None:
    query = "DELETE FROM untold WHERE player_id = ANY($1) AND subject = ANY($2)"
    await database.execute(query, player_ids, subjects)


async def note_delivered(database: Queryable, message_id: int) -> None:
    await database.execute(_NOTE_DELIVERED, message_id)


async def collect(database: Queryable, subscription_id: int) -> list[Message]:
    """Each is handed out once, however many tabs ask."""
    return [Message(*row) for row in await database.fetch(_COLLECT, subscription_id)]
