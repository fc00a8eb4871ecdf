"""What a client wants to be sent, replies in JSON, and replies that it may already have."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO

import mimeparse
from aiohttp import web
from pydantic_core import to_json

from bots.protocol.games import ErrorBody
from oracle_server.base.errors import FAULTS_TOLD, FieldName, Refusal
from oracle_server.web.links import links_for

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
    if about_fields := [each for each in refusal.faults[:FAULTS_TOLD] if each.path]:
        body["faults"] = [
            {"field": str(FieldName(each.path)), "message": str(each), "values": each.values}
            for each in about_fields
        ]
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
    try:
        return float(mimeparse.quality(media_type, accept.lower()))
    except ValueError:  # empty or malformed, and so the same as none
        return 1


def see_other(request: web.Request, route: str) -> web.Response:
    return web.Response(status=303, headers={"Location": links_for(request).path(route)})


def reply_or_see(
    request: web.Request, route: str, content: object = None, *, status: int = 200
) -> web.Response:
    """Send a browser on to `route`. A program gets `content`, or 204 if there is none."""
    return see_other(request, route) if wants_page(request) else private_reply(content, status)
