"""Server-sent events. All viewers of one thing share one poll of it."""

import asyncio
import socket
import time
import zlib
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

from aiohttp import web

from oracle_server.base.errors import Refusal
from oracle_server.base.metrics import OPEN_STREAMS
from oracle_server.database.pool import DatabaseAway
from oracle_server.web.declarations import Access
from oracle_server.web.keys import key_of

POLL_SECONDS = 0.7
HEARTBEAT_SECONDS = 5  # also how soon a viewer who has left is noticed
WRITE_SECONDS = 10
SOCKET_BUFFER_BYTES = 64 * 1024  # left to grow, it would hide a stalled viewer for megabytes

Poll: TypeAlias = Callable[[], Awaitable[bytes]]
"""Returns an `event` with the whole present state, so that a viewer can never miss a step."""

_HEADERS = {
    "Content-Type": "text/event-stream",
    "Cache-Control": "no-store",
    "X-Accel-Buffering": "no",  # or nginx would hold events back
}
_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"


_IDENTIFY: web.RequestKey[Callable[[web.Request], Awaitable[object]]] = web.RequestKey("identify")


def for_a_stream(access: Access) -> Access:
    """Whoever it lets in is asked for their credential again before each message."""
    if (identify := access.identify) is None:
        return access

    async def identify_and_remember(request: web.Request) -> object:
        if (caller := await identify(request)) is not None:
            request[_IDENTIFY] = identify
        return caller

    return replace(access, identify=identify_and_remember)


def event(name: str, data: str) -> bytes:
    lines = data.replace("\r", "\n").replace("\n", "\ndata: ")
    return f"event: {name}\ndata: {lines}\n\n".encode()


class _Message:
    def __init__(self, plain: bytes) -> None:
        self.plain = plain

    @cached_property
    def deflated(self) -> bytes:
        """Blocks that refer to nothing before them, and so fit into every viewer's gzip stream."""
        compressor = zlib.compressobj(wbits=-zlib.MAX_WBITS)
        return compressor.compress(self.plain) + compressor.flush(zlib.Z_SYNC_FLUSH)


_GREETING = _Message(b"retry: 1000\n\n")
_HEARTBEAT = _Message(b":\n\n")


class _Feed:
    def __init__(self, poll: Poll, first: bytes) -> None:
        self.latest = _Message(first)
        self.viewers = 0
        self.news = asyncio.Event()
        self.polling = asyncio.create_task(self._keep_polling(poll))
        self.polling.add_done_callback(lambda _: self.news.set())

    async def _keep_polling(self, poll: Poll) -> None:
        woken_at = time.monotonic()
        with suppress(Refusal):  # the thing is gone, and its streams end
            while True:
                await asyncio.sleep(POLL_SECONDS)
                before = self.latest
                with suppress(DatabaseAway):
                    if (polled := await poll()) != before.plain:
                        self.latest = _Message(polled)
                if self.latest is not before or time.monotonic() > woken_at + HEARTBEAT_SECONDS:
                    woken_at = time.monotonic()
                    self.news.set()
                    self.news = asyncio.Event()


class Streams:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._open: dict[int, web.Request] = {}  # by identity, since a request is a mapping
        self._feeds: dict[Hashable, _Feed] = {}

    async def serve(
        self, request: web.Request, topic: Hashable, poll: Poll, *, compress: bool = False
    ) -> web.StreamResponse:
        """Send what `poll` returns now and whenever it changes, until the viewer leaves.

        Do not `compress` secrets beside other people's text: sizes would give them away.
        """
        first = await poll()
        if len(self._open) >= self._limit:
            raise Refusal(
                503,
                "too_many_streams",
                f"The server has its limit of {self._limit:,} open streams. Poll instead.",
                retry_after=10,
            )
        feed = self._feeds.get(topic)
        if feed is None:
            feed = self._feeds[topic] = _Feed(poll, first)
        feed.viewers += 1
        self._open[id(request)] = request
        response = web.StreamResponse(headers=_HEADERS)
        try:
            with OPEN_STREAMS.track_inprogress():
                await _send(request, response, feed, gzip=compress and _takes_gzip(request))
        except (ConnectionError, TimeoutError):
            _drop(request)
        finally:
            del self._open[id(request)]
            feed.viewers -= 1
            if not feed.viewers:
                del self._feeds[topic]
                feed.polling.cancel()
        return response

    def close(self) -> None:
        """End every stream, or the server would wait for them as it shuts down."""
        self._limit = 0
        for feed in self._feeds.values():
            feed.polling.cancel()
        for request in self._open.values():
            if request.transport and request.transport.get_write_buffer_size():
                _drop(request)


STREAMS = key_of(Streams)


async def _send(
    request: web.Request, response: web.StreamResponse, feed: _Feed, *, gzip: bool
) -> None:
    if connection := request.get_extra_info("socket"):
        with suppress(OSError):  # it may be closed already
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SOCKET_BUFFER_BYTES)
    if gzip:
        response.headers["Content-Encoding"] = "gzip"
    await response.prepare(request)
    await response.write(_GZIP_HEADER + _GREETING.deflated if gzip else _GREETING.plain)
    sent = None
    while not feed.polling.done():
        news, latest = feed.news, feed.latest
        message = _HEARTBEAT if latest is sent else latest
        with suppress(DatabaseAway):  # nothing is sent unchecked
            if not await _is_still_let_in(request):
                return
            async with asyncio.timeout(WRITE_SECONDS):  # a viewer who stops reading is dropped
                await response.write(message.deflated if gzip else message.plain)
            sent = latest
        await news.wait()


async def _is_still_let_in(request: web.Request) -> bool:
    identify = request.get(_IDENTIFY)
    with suppress(Refusal, web.HTTPRedirection):
        return identify is None or await identify(request) is not None
    return False


def _takes_gzip(request: web.Request) -> bool:
    codings = request.headers.get("Accept-Encoding", "").lower().split(",")
    return "gzip" in map(str.strip, codings)


def _drop(request: web.Request) -> None:
    if request.transport:
        request.transport.abort()
