"""Request bodies, bounded in size and time, and read as JSON."""

import asyncio
import json
from typing import TypeVar

from aiohttp import web
from aiohttp.http import HttpProcessingError

from oracle_server.base.errors import Refusal
from oracle_server.web.keys import SETTINGS
from oracle_server.web.validation import validated
from oracle_server.web.warnings import warn_of_near_misses

Model = TypeVar("Model")

MAX_BODY_BYTES = 64 * 1024

BODY = web.RequestKey("body", bytes)


async def read_json(
    request: web.Request, model: type[Model], *, is_optional: bool = False
) -> Model:
    """The body as `model`, whatever its content type says."""
    body = await read_body(request)
    return checked(request, {} if is_optional and not body else parse_json(body), model)


def parse_json(body: bytes) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as fault:
        raise Refusal(400, "invalid_json", f"The body is not JSON: {fault}.") from None


def checked(request: web.Request, content: object, model: type[Model]) -> Model:
    warn_of_near_misses(request, content, model)
    return validated(model, content)


async def read_body(request: web.Request, limit: int = MAX_BODY_BYTES) -> bytes:
    """`limit` counts bytes as they are after decompression."""
    content = request.content
    try:
        if content.is_eof():  # a small body comes with its headers, and needs no timer
            body: bytes = content.read_nowait() or request.get(BODY, b"")
        else:
            async with asyncio.timeout(request.app[SETTINGS].slow_request_seconds):
                body = await _read_past_limit_at_most(request, limit)
    except TimeoutError:
        raise Refusal(408, "slow_request", "The body took too long to arrive.") from None
    except (web.RequestPayloadError, HttpProcessingError, ConnectionError):
        raise Refusal(
            400, "unreadable_body", "The body is cut short, or does not match its encoding headers."
        ) from None
    if len(body) > limit:
        raise too_large(limit)
    return body


async def keep_body(request: web.Request) -> bytes:
    """For whoever reads it before its handler does."""
    body = request[BODY] = await read_body(request)
    return body


async def _read_past_limit_at_most(request: web.Request, limit: int) -> bytes:
    if (request.content_length or 0) > limit:
        raise too_large(limit)
    body = bytearray()
    while len(body) <= limit and (chunk := await request.content.readany()):
        body += chunk
    return bytes(body)


def too_large(limit: int) -> Refusal:
    return Refusal(413, "body_too_large", f"The body may have at most {limit:,} bytes.")
