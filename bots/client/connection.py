"""JSON over HTTP that waits when it is told to, and tries again while there is hope."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import lru_cache
from time import monotonic, time
from typing import TypeAlias, TypeVar
from urllib.request import getproxies, proxy_bypass

import aiohttp
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential_jitter
from yarl import URL

from bots.client.errors import ContestError, OracleAway, Refused, Unavailable
from bots.protocol.games import ErrorBody
from bots.protocol.reading import UnexpectedReply, read_reply

T = TypeVar("T")
Reply = TypeVar("Reply")
Body: TypeAlias = bytes | aiohttp.FormData
"""Bytes are JSON."""

_PASSING_STATUSES = frozenset({429, 502, 503, 504})
_REQUESTS_AT_ONCE = 16
_FIRST_CONTACT_SECONDS = 3.0  # a server that has never answered is most likely a typing mistake
_ORACLE_AWAY_SECONDS = 15.0  # by then every other game is over
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10, sock_read=120)
_MAX_REASON = 500


class Connection:
    """`patience` is how many seconds of failure in a row it takes to give up."""

    def __init__(
        self, session: aiohttp.ClientSession, patience: float, notify: Callable[[str], None]
    ) -> None:
        self._session = session
        self._patience = patience
        self._notify = notify
        self._slots = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._quiet_until = 0.0
        self._has_answered = False
        self._last_notice = ""

    async def fetch(self, reply: type[Reply], url: URL, body: bytes | None = None) -> Reply:
        """`request`, for one that is safe to repeat."""
        return await self.persist(lambda: self.request(reply, url, body))

    async def fetch_text(self, url: URL) -> str:
        return (await self.persist(lambda: self._content_of(url, None))).decode(errors="replace")

    async def request(self, reply: type[Reply], url: URL, body: Body | None = None) -> Reply:
        """One GET, or with a body one POST. Raises `Refused`, `Unavailable` or `ContestError`."""
        try:
            return read_reply(reply, await self._content_of(url, body))
        except UnexpectedReply as fault:
            field = ".".join(map(str, fault.path)) or "the body"
            raise ContestError(
                f"the reply from {url.origin()} is not what a contest server sends "
                f"({field}: {fault.reason}); check the address"
            ) from None

    def failure(self, refusal: ErrorBody) -> ContestError:
        """If the server asked for a pause, all requests observe it."""
        if refusal["status"] not in _PASSING_STATUSES:
            return Refused(refusal)
        answer = f"the server answered {refusal['status']}: {refusal['message']}"
        if (retry_after := refusal.get("retry_after")) is not None:
            if retry_after > self._patience:
                return ContestError(f"{answer} (it asks to wait {retry_after:.0f} s)")
            self._quiet_until = max(self._quiet_until, monotonic() + retry_after)
        return Unavailable(answer)

    async def persist(self, action: Callable[[], Awaitable[T]]) -> T:
        """Repeat the action, ever less often, for as long as it raises `Unavailable`."""
        async for attempt in AsyncRetrying(
            retry=retry_if_exception_type(Unavailable),
            wait=wait_exponential_jitter(multiplier=0.1, max=5, jitter=0.1),
            stop=self._out_of_patience,
            before_sleep=self._announce_retry,
            reraise=True,
        ):
            with attempt:
                result = await action()
        return result

    async def _content_of(self, url: URL, body: Body | None) -> bytes:
        async with self._slots:
            while (quiet := self._quiet_until - monotonic()) > 0:  # noqa: ASYNC110 (it can move)
                await asyncio.sleep(quiet)
            response, content = await self._exchange(url, body)
            self._has_answered = True
            if not response.ok:
                raise self.failure(_refusal_in(response, content))
            return content

    async def _exchange(self, url: URL, body: Body | None) -> tuple[aiohttp.ClientResponse, bytes]:
        method = "GET" if body is None else "POST"
        headers = {"Content-Type": "application/json"} if isinstance(body, bytes) else {}
        # Messages name only the origin: the rest of a game's URI is the right to play it.
        try:
            async with self._session.request(
                method, url, data=body, headers=headers, proxy=proxy_for(url.origin())
            ) as response:
                return response, await response.read()
        except (aiohttp.ClientSSLError, aiohttp.InvalidURL) as error:
            raise ContestError(f"cannot use {url.origin()}: {error}") from None
        except aiohttp.ClientProxyConnectionError as error:
            fault = f"cannot reach the proxy {error.host}:{error.port}: {error.strerror}"
            raise _proxy_failure(fault, url) from None
        except aiohttp.ClientHttpProxyError as error:
            fault = f"the proxy answered {error.status}: {error.message[:_MAX_REASON]}"
            raise _proxy_failure(fault, url) from None
        except aiohttp.ClientConnectorError as error:
            raise Unavailable(f"cannot reach {url.origin()}: {error.strerror}") from None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unavailable(f"no reply from {url.origin()} ({type(error).__name__})") from None

    def _out_of_patience(self, state: RetryCallState) -> bool:
        waited = state.seconds_since_start or 0
        if state.outcome and isinstance(state.outcome.exception(), OracleAway):
            return waited >= min(self._patience, _ORACLE_AWAY_SECONDS)
        return waited >= self._patience or (
            not self._has_answered and waited >= _FIRST_CONTACT_SECONDS
        )

    def _announce_retry(self, state: RetryCallState) -> None:
        notice = f"Trying again: {state.outcome and state.outcome.exception()}"
        if notice != self._last_notice:
            self._notify(notice)
            self._last_notice = notice


@asynccontextmanager
async def connect(
    patience: float,
    notify: Callable[[str], None],
    token: str | None = None,
    timeouts: aiohttp.ClientTimeout = _TIMEOUT,
) -> AsyncIterator[Connection]:
    headers = {"Accept": "application/json", "User-Agent": "oracle-bot"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    async with aiohttp.ClientSession(headers=headers, timeout=timeouts) as session:
        yield Connection(session, patience, notify)


@lru_cache(64)
def proxy_for(origin: URL) -> str | None:
    """By `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`.

    aiohttp's `trust_env` would also send the passwords in ~/.netrc.
    """
    proxy = getproxies().get(origin.scheme)
    if not proxy or proxy_bypass(origin.host_port_subcomponent or ""):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def json_body(**fields: object) -> bytes:
    return json.dumps({name: value for name, value in fields.items() if value is not None}).encode()


def http_url(text: str, base: URL | None = None) -> URL:
    """An address from the user, or from a reply that came from `base`."""
    with suppress(ValueError):
        url = (base or URL()).join(URL(text.strip()))
        if url.scheme in ("http", "https") and url.host:
            return url
    raise ContestError(f"{text!r} is not an address like http://localhost:9000/contest/ID")


def _proxy_failure(fault: str, url: URL) -> Unavailable:
    return Unavailable(f"{fault}. To go around it, add {url.host} to NO_PROXY")


def _refusal_in(response: aiohttp.ClientResponse, content: bytes) -> ErrorBody:
    text = content.decode(errors="replace").strip() if response.content_type == "text/plain" else ""
    refusal = ErrorBody(status=response.status, error="", message=text)
    with suppress(UnexpectedReply):
        refusal = read_reply(ErrorBody, content)
    refusal["status"] = response.status
    refusal["message"] = refusal["message"][:_MAX_REASON] or response.reason or "no reason given"
    if (seconds := _seconds_in(response.headers.get("Retry-After", ""))) is not None:
        refusal["retry_after"] = seconds
    return refusal


def _seconds_in(retry_after: str) -> float | None:
    """The header holds a number of seconds or a date."""
    with suppress(ValueError):
        return float(retry_after)
    with suppress(ValueError):
        return parsedate_to_datetime(retry_after).timestamp() - time()
    return None
