"""Web Push (RFC 8030): hands a message to a browser's push service, which cannot read it."""

import asyncio
import hashlib
import time
from base64 import urlsafe_b64encode
from http import HTTPStatus

import aiohttp
from cachetools import TTLCache
from cryptography.hazmat.primitives.asymmetric.ec import SECP256R1, EllipticCurvePublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from joserfc import jwt
from joserfc.jwk import ECKey
from pydantic_core import to_json
from yarl import URL

from oracle_server.base.gateway import Undelivered
from oracle_server.database.pool import Database
from oracle_server.outbox.courier import Message

_TOKEN_SECONDS = 12 * 3_600
_REUSE_SECONDS = 2 * 3_600  # Apple asks for no more than one new token an hour

# The update changes nothing, and makes it return the key of whichever server came first.
_KEEP_FIRST_KEY = """
    INSERT INTO push_identity (private_key) VALUES ($1)
    ON CONFLICT (is_the_one) DO UPDATE SET is_the_one = true
    RETURNING private_key
"""
_TIMEOUT = aiohttp.ClientTimeout(total=10)


class PushIdentity:
    """How this server proves to push services that a browser subscribed to it (VAPID, RFC 8292).

    Its key is made when it is first needed, so that a new database stays empty.
    """

    def __init__(self, database: Database, contact: str | None) -> None:
        self._database = database
        self._contact = {"sub": contact} if contact else {}
        self._known_key: ECKey | None = None
        self._tokens: TTLCache[str, str] = TTLCache(1_000, _REUSE_SECONDS)

    async def public_key(self) -> str:
        """What a browser calls the `applicationServerKey`."""
        key = (await self._key()).public_key
        point = key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        return urlsafe_b64encode(point).rstrip(b"=").decode()

    async def authorization_for(self, origin: str) -> str:
        if (token := self._tokens.get(origin)) is None:
            claims = {"aud": origin, "exp": int(time.time()) + _TOKEN_SECONDS, **self._contact}
            token = self._tokens[origin] = jwt.encode({"alg": "ES256"}, claims, await self._key())
        return f"vapid t={token}, k={await self.public_key()}"

    async def _key(self) -> ECKey:
        if self._known_key is None:
            proposed = ECKey.generate_key("P-256").as_pem(private=True).decode()
            kept = await self._database.fetchval(_KEEP_FIRST_KEY, proposed)
            self._known_key = ECKey.import_key(kept)
        return self._known_key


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
