"""E-mail to the members of teams, who have subscribed to nothing, and what became of it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, cast

from typing_extensions import TypedDict

from oracle_server.database.pool import Connection, Queryable

LIFE = timedelta(hours=24)

_QUEUE = """
    WITH given AS (
        SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[])
            AS given (member_id, address, title, body)
    ), letter AS (
        INSERT INTO letters (member_id, address) SELECT member_id, address FROM given
        RETURNING id, member_id
    )
    INSERT INTO outbox (letter_id, title, body, expires_at)
    SELECT id, title, body, now() + $5::interval FROM letter JOIN given USING (member_id)
"""

_DELIVERIES = """
    SELECT member_id, address, coalesce(sent_at, queued_at) AS at,
           CASE WHEN sent_at IS NOT NULL THEN 'sent'
                WHEN expires_at IS NULL OR expires_at <= now() THEN 'failed'
                WHEN fault IS NOT NULL THEN 'retrying'
                ELSE 'queued' END AS state,
           CASE WHEN sent_at IS NULL THEN fault END AS fault
    FROM letters LEFT JOIN outbox ON letter_id = letters.id
    WHERE member_id = ANY($1)
"""


class Letter(NamedTuple):
    member_id: int | None
    address: str
    title: str
    body: str


class Delivery(TypedDict):
    address: str
    state: Literal["queued", "retrying", "sent", "failed"]
    """`sent` means that the gateway took it."""
    at: datetime
    """When it was sent, or else queued."""
    fault: str | None
    """Why its last try failed."""


async def queue_letters(transaction: Connection, letters: Sequence[Letter]) -> None:
    """Each takes the place of its member's earlier one, even if that is still on its way."""
    await forget_letters(transaction, [letter.member_id for letter in letters])
    await transaction.execute(_QUEUE, *zip(*letters, strict=True), LIFE)


async def forget_letters(transaction: Connection, member_ids: Sequence[int | None]) -> None:
    await transaction.execute("DELETE FROM letters WHERE member_id = ANY($1)", member_ids)


async def note_sent(database: Queryable, letter_id: int) -> None:
    await database.execute("UPDATE letters SET sent_at = now() WHERE id = $1", letter_id)


async def note_fault(database: Queryable, letter_id: int | None, fault: str) -> None:
    """Does nothing for a message that is no letter."""
    await database.execute("UPDATE letters SET fault = $2 WHERE id = $1", letter_id, fault)


async def deliveries_to(
    database: Queryable, member_ids: Sequence[int | None]
) -> dict[int | None, Delivery]:
    rows = map(dict, await database.fetch(_DELIVERIES, member_ids))
    return {row.pop("member_id"): cast(Delivery, row) for row in rows}
