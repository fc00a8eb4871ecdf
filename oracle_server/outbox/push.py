"""Web Push (RFC 8030): hands a message to a browser's push service, which cannot read it."""

import asyncio
import hashlib
from http import HTTPStatus

import aiohttp
from cryptography.hazmat.primitives.asymmetric.ec import SECP256R1, EllipticCurvePublicKey
from pydantic_core import to_json
from yarl import URL

from oracle_server.base.gateway import Undelivered
from oracle_server.outbox.courier import Message
from oracle_server.outbox.push_identity import PushIdentity

_TIMEOUT = aiohttp.ClientTimeout(total=10)


class SubscriptionGone(Exception):
    """The browser has given it up, and nothing will reach it again."""


def browser_key(point: bytes) -> EllipticCurvePublicKey:
    """Raises `ValueError` unless it is a key."""
    return EllipticCurvePublicKey.from_encoded_point(SECP256R1(), point)


async def push(session: aiohttp.ClientSession, identity: PushIdentity, message: Message) -> None:
    """Raises `SubscriptionGone` or `Undelivered`. Neither tells the address, which is a secret."""
    url = URL(message.address, encoded=True)
    headers = {
        "Authorization": await identity.authorization_for(str(url.origin())),
        "Content-Encoding": "aes128gcm",
        "TTL": str(int(message.time_left.total_seconds())),
        # A phone that was off gets only the latest notice about each page.
        "Topic": hashlib.sha256((message.route or "").encode()).hexdigest()[:32],
        "Urgency": "high",  # a clock is running, and a dozing phone would put it off
    }
    body = await asyncio.to_thread(_encrypted, message)
    try:
        async with session.post(
            url, data=body, headers=headers, allow_redirects=False, timeout=_TIMEOUT
        ) as reply:
            status, reason = reply.status, await reply.content.read(200)
    except aiohttp.ClientConnectorError as error:
        raise Undelivered(f"{url.host} is out of reach: {error.os_error}") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Undelivered(f"{url.host} did not answer: {type(error).__name__}") from None
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise SubscriptionGone
    if not 200 <= status < 300:
        raise Undelivered(f"{url.host} answered {status}, {reason!r}")


def _encrypted(message: Message) -> bytes:
    """As in RFC 8291. Apprise is imported late, being slow to load."""
    from apprise.utils.pem import ApprisePEMController

    assert message.push_key
    assert message.push_secret
    content = to_json({"title": message.title, "body": message.body, "route": message.route})
    key = browser_key(message.push_key)
    return ApprisePEMController(path="").encrypt_webpush(content, key, message.push_secret)
