"""What a client wants to be sent, replies in JSON, and replies that it may already have."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO

from aiohttp import web
from pydantic_core import to_json

from bots.protocol.games import ErrorBody
from oracle_server.base.errors import Refusal

JSON_HEADERS = {"Content-Type": "application/json"}
PRIVATE = {"Cache-Control": "no-store"}


def json_reply(
    content: object, *, status: int = 200, headers: Mapping[str, str] | None = None
) -> web.Response:
    return web.Response(
        body=to_json(content, by_alias=True),
        status=status,
        headers={**JSON_HEADERS, **(headers or {})},
    )


def error_body(refusal: Refusal) -> ErrorBody:
    body = ErrorBody(status=refusal.status, error=refusal.error, message=refusal.message)
    if refusal.retry_after is not None:
        body["retry_after"] = refusal.retry_after
    return body


def private_reply(content: object, status: int = 200) -> web.Response:
    """JSON that no cache keeps, or 204 if there is no content."""
    if content is None:
        return web.Response(status=204)
    return json_reply(content, status=status, headers=PRIVATE)


def download(body: bytes | IO[bytes], file_name: str, media_type: str) -> web.Response:
    """A file to save, which no cache keeps. Its name must need no quoting."""
    headers = {
        "Content-Type": media_type,
        "Content-Disposition": f'attachment; filename="{file_name}"',
        "X-Content-Type-Options": "nosniff",
    }
    return web.Response(body=body, headers=headers | PRIVATE)


@dataclass
class Document:
    """A body that is made once and sent many times."""

    body: bytes
    headers: Mapping[str, str]
    etag: str = field(init=False)

    def __post_init__(self) -> None:
        # From the body alone, so that all servers agree on it.
        self.etag = hashlib.sha256(self.body).hexdigest()[:24]

    def reply_to(self, request: web.Request) -> web.Response:
        headers = {
            "Cache-Control": "no-cache",
            "Vary": "Accept, Authorization",
            "ETag": f'"{self.etag}"',
            **self.headers,
        }
        if any(tag.value in (self.etag, "*") for tag in request.if_none_match or ()):
            return web.Response(status=304, headers=headers)
        return web.Response(body=self.body, headers=headers)


def wants_page(request: web.Request) -> bool:
    accept = request.headers.get("Accept", "")
    # Java's own HTTP client asks for HTML and pictures unless it is told otherwise.
    if accept.startswith("text/html, image/gif, image/jpeg"):
        return False
    return quality(accept, "text/html") > quality(accept, "application/json")


@lru_cache(256)
def quality(accept: str, media_type: str) -> float:
    """How welcome an Accept header makes a media type, from 0 to 1."""
    qualities = {}
    for item in (accept.strip() or "*/*").lower().split(","):
        pattern, *parameters = (part.strip() for part in item.split(";"))
        weight = next((part[2:] for part in parameters if part.startswith("q=")), "1")
        try:
            qualities[pattern] = float(weight)
        except ValueError:
            qualities[pattern] = 1.0
    patterns = (media_type, media_type.partition("/")[0] + "/*", "*/*")
    return next((qualities[pattern] for pattern in patterns if pattern in qualities), 0.0)
