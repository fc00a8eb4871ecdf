"""Multipart forms, which bring files."""

import asyncio
from typing import Annotated, NamedTuple, TypeAlias, cast

from aiohttp import web
from aiohttp.helpers import parse_mimetype
from aiohttp.http import HttpProcessingError
from pydantic import GetPydanticSchema, WithJsonSchema
from pydantic_core import core_schema

from oracle_server.base.errors import Refusal
from oracle_server.web.keys import SETTINGS

MAX_UPLOAD_BYTES = 2 * 2**20
"""Of a whole multipart form."""
_PARTS = web.RequestKey("parts", object)


class File(NamedTuple):
    name: str
    content: bytes
    charset: str | None


Parts: TypeAlias = list[tuple[str, str | File]]

Upload = Annotated[
    File,
    GetPydanticSchema(lambda *_: core_schema.is_instance_schema(File)),
    WithJsonSchema({"type": "string", "format": "binary"}),
]
"""For a model's field that a multipart form fills."""


async def read_parts(request: web.Request) -> Parts:
    """Of a multipart form. A second call gives the same, or raises the same."""
    await receive_parts(request)
    if isinstance(parts := request[_PARTS], Refusal):
        raise parts
    return cast(Parts, parts)


async def receive_parts(request: web.Request) -> None:
    """Waits for the whole form, and leaves any refusal to `read_parts`."""
    if _PARTS in request:
        return
    request[_PARTS] = []
    if request.content_type != "multipart/form-data":
        return
    try:
        async with asyncio.timeout(request.app[SETTINGS].slow_request_seconds):
            form = await request.post()
        request[_PARTS] = [(name, _content_of(part)) for name, part in form.items()]
    except web.HTTPRequestEntityTooLarge:
        limit = f"An upload may have at most {request.client_max_size:,} bytes."
        request[_PARTS] = Refusal(413, "body_too_large", limit)
    except TimeoutError:
        request[_PARTS] = Refusal(408, "slow_request", "The upload took too long to arrive.")
    except (ValueError, LookupError, RuntimeError, AssertionError, HttpProcessingError, OSError):
        fault = "The body is not the multipart form that its headers announce."
        request[_PARTS] = Refusal(400, "invalid_form", fault)


async def read_fields(request: web.Request) -> dict[str, str]:
    """The filled-in fields of a multipart form, without its files. Other bodies have none."""
    parts = await read_parts(request)
    return {name: part for name, part in parts if part and isinstance(part, str)}


def _content_of(part: str | bytes | bytearray | web.FileField) -> str | File:
    if isinstance(part, web.FileField):
        with part.file:
            charset = parse_mimetype(part.content_type).parameters.get("charset")
            return File(part.filename, part.file.read(), charset)
    return part if isinstance(part, str) else File("", bytes(part), None)
