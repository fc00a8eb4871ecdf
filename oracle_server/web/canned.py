"""Replies that are the same bytes for everybody, and are put together only once a second.

A verdict is such a reply, and making its headers anew costs about as much as judging the guess.
"""

import time
from email.utils import formatdate
from functools import lru_cache

from aiohttp import HttpVersion11, web
from aiohttp.abc import AbstractStreamWriter

from oracle_server.web.replies import JSON_HEADERS


class _Canned(web.Response):
    """It is shared by many requests, so it keeps nothing of any."""

    def __init__(self, body: bytes, second: int) -> None:
        super().__init__(body=body, headers=JSON_HEADERS)
        headers = {
            **JSON_HEADERS,
            "Content-Length": len(body),
            "Date": formatdate(second, usegmt=True),
        }
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self._whole = f"HTTP/1.1 200 OK\r\n{lines}\r\n".encode() + body

    @property
    def keep_alive(self) -> bool:
        return True

    async def prepare(self, request: web.BaseRequest) -> AbstractStreamWriter:
        await request.writer.write_eof(self._whole)
        return request.writer

    async def write_eof(self, data: bytes = b"") -> None:
        """All has been written."""


_canned = lru_cache(256)(_Canned)


def canned_json(request: web.Request, body: bytes) -> web.Response:
    """For one of a few small bodies. A request with anything unusual gets an ordinary reply."""
    app, has_notes = request.app, len(request)  # such as warnings, which go into the body
    may_be_changed = has_notes or app.middlewares or app.on_response_prepare
    if request.version == HttpVersion11 and request.keep_alive and not may_be_changed:
        return _canned(body, int(time.time()))
    return web.Response(body=body, headers=JSON_HEADERS)
