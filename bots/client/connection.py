"""JSON over HTTP that waits when it is told to, and tries again while there is hope."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from functools import lru_cache
from ssl import SSLCertVerificationError
from time import monotonic, time
from typing import TypeAlias, TypeVar, cast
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
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10, sock_read=60)  # well within the usual patience
_PROMPT_SECONDS, _LONGEST_SECONDS = 2.0, 120.0
_UNKNOWN_ISSUER = frozenset({2, 18, 19, 20, 21})  # OpenSSL's codes
_ROOT_REMEDY = (
    "Python lacks its root certificate. On a Mac, run Install Certificates.command in Python's "
    "folder under Applications. Elsewhere, set SSL_CERT_FILE to a file that holds it"
)
_MAX_REASON = 500


class Connection:
    """`patience` is how many seconds of failure in a row it takes to give up.

    One that `is_prompt` soon takes a silent reply for lost, so a request may overlap its repeat.
    """

    def __init__(
        self,
        session: aiohttp.ClientSession,
        patience: float,
        notify: Callable[[str], None],
        *,
        is_prompt: bool,
    ) -> None:
        self._session = session
        self._patience = patience
        self._notify = notify
        self._slots = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._quiet_until = 0.0
        self._has_answered = False
        self._last_notice = ""
        self._is_prompt = is_prompt
        self._reply_seconds = _PROMPT_SECONDS  # or more, if recent replies were slow
        self._timeouts_in_a_row = 0

    async def fetch(self, reply: type[Reply], url: URL, body: bytes | None = None) -> Reply:
        """`request`, for one that is safe to repeat."""
        return await self.persist(lambda: self.request(reply, url, body))

    async def fetch_text(self, url: URL) -> str:
        return (await self.persist(lambda: self._content_of(url, None))).decode(errors="replace")

    async def request(
        self, reply: type[Reply], url: URL, body: Body | None = None, *, may_overlap: bool = True
    ) -> Reply:
        """One GET, or with a body one POST. Raises `Refused`, `Unavailable` or `ContestError`."""
        try:
            return read_reply(reply, await self._content_of(url, body, may_overlap))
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

    async def _content_of(self, url: URL, body: Body | None, may_overlap: bool = True) -> bytes:
        async with self._slots:
            while (quiet := self._quiet_until - monotonic()) > 0:  # noqa: ASYNC110 (it can move)
                await asyncio.sleep(quiet)
            began = monotonic()
            response, content = await self._exchange(url, body, self._timeouts(may_overlap))
            self._has_answered, self._timeouts_in_a_row = True, 0
            took = monotonic() - began
            self._reply_seconds = max(_PROMPT_SECONDS, 0.8 * self._reply_seconds, 4 * took)
            if not response.ok:
                raise self.failure(_refusal_in(response, content))
            return content

    def _timeouts(self, may_overlap: bool) -> aiohttp.ClientTimeout:
        if not (self._is_prompt and may_overlap):
            return self._session.timeout
        seconds = self._reply_seconds * 4 ** min(self._timeouts_in_a_row, 3)
        return aiohttp.ClientTimeout(sock_connect=10, sock_read=min(seconds, _LONGEST_SECONDS))

    async def _exchange(
        self, url: URL, body: Body | None, timeouts: aiohttp.ClientTimeout
    ) -> tuple[aiohttp.ClientResponse, bytes]:
        method = "GET" if body is None else "POST"
        headers = {"Content-Type": "application/json"} if isinstance(body, bytes) else {}
        # Messages name only the origin: the rest of a game's URI is the right to play it.
        try:
            async with self._session.request(
                method,
                url,
                data=body,
                headers=headers,
                proxy=proxy_for(url.origin()),
                timeout=timeouts,
            ) as response:
                return response, await response.read()
        except (aiohttp.ClientSSLError, aiohttp.InvalidURL) as error:
            raise ContestError(f"cannot use {url.origin()}: {cause_of(error)}") from None
        except aiohttp.ClientProxyConnectionError as error:
            fault = f"cannot reach the proxy {error.host}:{error.port}: {error.strerror}"
            raise _proxy_failure(fault, url) from None
        except aiohttp.ClientHttpProxyError as error:
            fault = f"the proxy answered {error.status}: {error.message[:_MAX_REASON]}"
            raise _proxy_failure(fault, url) from None
        except aiohttp.ClientConnectorError as error:
            raise Unavailable(f"cannot reach {url.origin()}: {error.strerror}") from None
        except (aiohttp.ClientError, TimeoutError) as error:
            self._timeouts_in_a_row += isinstance(error, TimeoutError)
            raise Unavailable(f"no reply from {url.origin()} ({type(error).__name__})") from None

    def _out_of_patience(self, state: RetryCallState) -> bool:
        waited = state.seconds_since_start or 0
        if state.outcome and isinstance(state.outcome.exception(), OracleAway):
            return waited >= min(self._patience, _ORACLE_AWAY_SECONDS)
        is_a_mistake = not self._has_answered and waited >= _FIRST_CONTACT_SECONDS
        return waited >= self._patience or (is_a_mistake and state.attempt_number > 1)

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
    *,
    is_prompt: bool = False,
) -> AsyncIterator[Connection]:
    headers = {"Accept": "application/json", "User-Agent": "oracle-bot"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    async with aiohttp.ClientSession(headers=headers, timeout=timeouts) as session:
        yield Connection(session, patience, notify, is_prompt=is_prompt)


@lru_cache(64)
def proxy_for(origin: URL) -> str | None:
    """By `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`.

    aiohttp's `trust_env` would also send the passwords in ~/.netrc.
    """
    proxy = getproxies().get(origin.scheme)
    if not proxy or proxy_bypass(origin.host_port_subcomponent or ""):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def cause_of(error: Exception) -> str:
    """With the remedy, if a root certificate is missing."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        fault = cast(SSLCertVerificationError, error.certificate_error)
        remedy = f". {_ROOT_REMEDY}" if fault.verify_code in _UNKNOWN_ISSUER else ""
        return f"its certificate is not trusted ({fault.verify_message}){remedy}"
    return str(error)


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
