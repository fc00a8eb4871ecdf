"""Web Push (RFC 8030): hands a message to a browser's push service, which cannot read it."""

import hashlib
import time
from base64 import urlsafe_b64encode
from http import HTTPStatus

import aiohttp
from cachetools import TTLCache
from joserfc import jwt
from joserfc.jwk import ECKey
from pydantic_core import to_json
from yarl import URL

from oracle_server.base.gateway import Undelivered
from oracle_server.database.pool import Database
from oracle_server.outbox.courier import Busy, Message, Undeliverable
from oracle_server.outbox.push_encryption import encrypted, point_of

NO_CONTACT = "mailto:nobody@example.org"  # the domain exists, and is reserved for such use
_PRIVATE_ENDINGS = "localhost local localdomain internal lan home corp arpa test example invalid"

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

    def __init__(self, database: Database, contact: str) -> None:
        self._database = database
        self._contact = contact
        self._known_key: ECKey | None = None
        self._tokens: TTLCache[str, str] = TTLCache(1_000, _REUSE_SECONDS)

    async def public_key(self) -> str:
        """What a browser calls the `applicationServerKey`."""
        point = point_of((await self._key()).public_key)
        return urlsafe_b64encode(point).rstrip(b"=").decode()

    async def authorization_for(self, origin: str) -> str:
        if (token := self._tokens.get(origin)) is None:
            claims = {"aud": origin, "exp": int(time.time()) + _TOKEN_SECONDS, "sub": self._contact}
            token = self._tokens[origin] = jwt.encode({"alg": "ES256"}, claims, await self._key())
        return f"vapid t={token}, k={await self.public_key()}"

    async def _key(self) -> ECKey:
        if self._known_key is None:
            proposed = ECKey.generate_key("P-256").as_pem(private=True).decode()
            kept = await self._database.fetchval(_KEEP_FIRST_KEY, proposed)
            self._known_key = ECKey.import_key(kept)
        return self._known_key


class SubscriptionGone(Undeliverable):
    """The browser has given it up, and nothing will reach it again."""


def contact_for(public_url: str | None) -> str:
    """Apple's service refuses a sender whose contact is missing, or is not on the internet."""
    url = URL(public_url or "")
    name, _, ending = (url.raw_host or "").rstrip(".").rpartition(".")
    is_public = name and ending[:1].isalpha() and ending not in _PRIVATE_ENDINGS.split()
    return str(url) if is_public and url.scheme == "https" else NO_CONTACT


async def push(session: aiohttp.ClientSession, identity: PushIdentity, message: Message) -> None:
    """Raises `Undelivered` or `Undeliverable`. Neither tells the address, which is a secret."""
    url = URL(message.address, encoded=True)
    headers = {
        "Authorization": await identity.authorization_for(str(url.origin())),
        "Content-Encoding": "aes128gcm",
        "TTL": str(int(message.time_left.total_seconds())),
        # A phone that was off gets only the latest notice about each page.
        "Topic": hashlib.sha256((message.route or "").encode()).hexdigest()[:32],
        "Urgency": "high",  # a clock is running, and a dozing phone would put it off
    }
    body = _encrypted(message)
    try:
        async with session.post(
            url, data=body, headers=headers, allow_redirects=False, timeout=_TIMEOUT
        ) as reply:
            text = await reply.content.read(200)
    except aiohttp.ClientConnectorError as error:
        raise Undelivered(f"{url.host} is out of reach: {error.os_error}") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Undelivered(f"{url.host} did not answer: {type(error).__name__}") from None
    if not 200 <= reply.status < 300:
        raise _failure(reply, text)


def _failure(reply: aiohttp.ClientResponse, text: bytes) -> Exception:
    reason = reply.headers.get("X-WNS-Error-Description", text)[:200]  # Microsoft sends no body
    cause = f"{reply.url.host} answered {reply.status}, {reason!r}"
    if reply.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        return SubscriptionGone(cause)
    if 400 <= reply.status < 500 and reply.status != HTTPStatus.TOO_MANY_REQUESTS:
        return Undeliverable(cause)
    wait = reply.headers.get("Retry-After", "")
    return Busy(cause, int(wait[:9])) if wait.isdecimal() else Undelivered(cause)


def _encrypted(message: Message) -> bytes:
    assert message.push_key
    assert message.push_secret
    content = to_json({"title": message.title, "body": message.body, "route": message.route})
    return encrypted(content, message.push_key, message.push_secret)
