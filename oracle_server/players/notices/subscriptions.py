"""What a player wants to be told, and where."""

import secrets
from collections.abc import Sequence
from datetime import timedelta
from typing import Literal, NamedTuple, TypeAlias

from oracle_server.base.errors import Fault, Refusal
from oracle_server.base.tokens import token_hash
from oracle_server.database.pool import Database, Queryable
from oracle_server.outbox.messages import Message, queue_for, queue_for_player
from oracle_server.players.accounts.credentials import Holder, hold_credential
from oracle_server.players.accounts.players import Player, lock_player

Channel: TypeAlias = Literal["browser", "email", "sms"]

Occasion: TypeAlias = Literal["match", "challenge", "turn"]

CODE_LIFE = timedelta(minutes=30)
CODE_TRIES = 5

MAX_BROWSERS = 20

SHORTEST_LIFE = timedelta(minutes=10)

_SEEN_FROM = "player_id = $1 AND (channel <> 'browser' OR session_id IS NOT DISTINCT FROM $2)"

_LIST = f"SELECT channel, id, address, occasions, confirmed FROM subscriptions WHERE {_SEEN_FROM}"

_DELETE = f"DELETE FROM subscriptions WHERE {_SEEN_FROM} AND channel = $3"

_SUBSCRIBE_BROWSER = """
    INSERT INTO subscriptions
        (player_id, session_id, channel, confirmed, occasions, address, push_key, push_secret)
    VALUES ($1, $2, 'browser', true, $3, $4, $5, $6)
    ON CONFLICT (player_id, channel, coalesce(session_id, '')) DO UPDATE
    SET occasions = $3, address = $4, push_key = $5, push_secret = $6
"""

_DROP_OLDEST_BROWSERS = """
    DELETE FROM subscriptions WHERE id IN (
        SELECT id FROM subscriptions WHERE player_id = $1 AND session_id IS NOT NULL
        ORDER BY id DESC OFFSET $2
    )
"""

_CHANGE_OCCASIONS = """
    UPDATE subscriptions SET occasions = $4
    WHERE player_id = $1 AND channel = $2 AND address = $3 AND confirmed
    RETURNING true
"""

_ADD_UNCONFIRMED = """
    INSERT INTO subscriptions
        (player_id, channel, address, occasions, confirmed, code_hash, code_expires_at)
    VALUES ($1, $2, $3, $4, false, $5, now() + $6::interval)
    RETURNING id
"""

_TRY_CODE = """
    UPDATE subscriptions SET confirmed = (code_hash = $3), code_tries = code_tries + 1
    WHERE player_id = $1 AND channel = $2
      AND NOT confirmed AND code_expires_at > now() AND code_tries < $4
    RETURNING confirmed
"""


class PushTarget(NamedTuple):
    """Where a browser's push service takes its notices, and what to encrypt them with."""

    endpoint: str
    key: bytes
    secret: bytes


class Subscription(NamedTuple):
    id: int
    address: str | None
    occasions: list[Occasion]
    confirmed: bool


class Subscriptions:
    """Those of one player. Of their browsers' subscriptions, each browser sees only its own."""

    def __init__(self, database: Database, holder: Holder) -> None:
        self._database = database
        self._holder = holder
        self._player = holder.player
        self._viewer = (holder.player.id, holder.credential_id if holder.is_session else None)

    async def by_channel(self) -> dict[Channel, Subscription]:
        rows = await self._database.fetch(_LIST, *self._viewer)
        return {channel: Subscription(*rest) for channel, *rest in rows}

    async def subscribe_browser(
        self, occasions: Sequence[Occasion], target: PushTarget | None
    ) -> None:
        """Without a `target`, its notices wait to be collected."""
        async with self._database.transaction() as transaction:
            await lock_player(transaction, self._player)
            await hold_credential(transaction, self._holder)
            await transaction.execute(
                _SUBSCRIBE_BROWSER, *self._viewer, occasions, *(target or [None] * 3)
            )
            await transaction.execute(_DROP_OLDEST_BROWSERS, self._player.id, MAX_BROWSERS)

    async def change(self, channel: Channel, address: str, occasions: Sequence[Occasion]) -> bool:
        """Whether the address was the confirmed one, which is all that this changes."""
        arguments = (self._player.id, channel, address, occasions)
        return bool(await self._database.fetchval(_CHANGE_OCCASIONS, *arguments))

    async def propose(self, channel: Channel, address: str, occasions: Sequence[Occasion]) -> None:
        """Send a code to the address. Notices that wait for an earlier one are dropped."""
        code = f"{secrets.randbelow(10**8):08}"
        key = (self._player.id, channel)
        async with self._database.transaction() as transaction:
            await lock_player(transaction, self._player)
            await transaction.execute(_DELETE, *self._viewer, channel)
            subscription_id = await transaction.fetchval(
                _ADD_UNCONFIRMED, *key, address, occasions, token_hash(code), CODE_LIFE
            )
            await queue_for(transaction, subscription_id, _message_with(code), CODE_LIFE)

    async def confirm(self, channel: Channel, code: str) -> None:
        is_right = await self._database.fetchval(
            _TRY_CODE, self._player.id, channel, token_hash(code), CODE_TRIES
        )
        if is_right is None:
            message = (
                "No code is waiting: it was used, expired or tried too often. Ask for another."
            )
            raise Refusal(409, "no_code", message)
        if not is_right:
            raise Refusal(400, "wrong_code", Fault("code", "{field} is not the one that was sent."))

    async def cancel(self, channel: Channel) -> None:
        await self._database.execute(_DELETE, *self._viewer, channel)


async def drop_dead(database: Queryable, subscription_id: int, endpoint: str) -> None:
    """Unless its browser has brought another endpoint meanwhile."""
    query = "DELETE FROM subscriptions WHERE id = $1 AND address = $2"
    await database.execute(query, subscription_id, endpoint)


async def delete_subscriptions(database: Queryable, player: Player) -> None:
    """Their messages in the outbox go with them."""
    await database.execute("DELETE FROM subscriptions WHERE player_id = $1", player.id)


async def notify(
    database: Queryable,
    player: Player,
    occasions: list[Occasion],
    message: Message,
    life: timedelta,
) -> None:
    """One notice wherever the player has asked for any of the `occasions`.

    It is dropped if it has not been delivered within its `life`.
    """
    await queue_for_player(database, player.id, occasions, message, max(life, SHORTEST_LIFE))


def _message_with(code: str) -> Message:
    """The only message to an unconfirmed address. It holds nothing that a player wrote."""
    body = f"Your code is {code}. If you did not ask for notices of duels, ignore this."
    return Message("Your Mastermind confirmation code", body, None)
