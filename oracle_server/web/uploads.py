"""Multipart forms, which bring files."""

import asyncio
from typing import Annotated, NamedTuple

from aiohttp import web
from aiohttp.helpers import parse_mimetype
from aiohttp.http import HttpProcessingError
from pydantic import GetPydanticSchema, WithJsonSchema
from pydantic_core import core_schema

from oracle_server.base.errors import Refusal
from oracle_server.web.keys import SETTINGS

MAX_UPLOAD_BYTES = 2 * 2**20
"""Of a whole multipart form."""
_PARTS = web.RequestKey("parts", list)


class File(NamedTuple):
    name: str
    content: bytes
    charset: str | None


Upload = Annotated[
    File,
    GetPydanticSchema(lambda *_: core_schema.is_instance_schema(File)),
    WithJsonSchema({"type": "string", "format": "binary"}),
]
"""For a model's field that a multipart form fills."""


async def read_parts(request: web.Request) -> list[tuple[str, str | File]]:
    """Of a multipart form."""
    if _PARTS not in request:
        try:
            async with asyncio.timeout(request.app[SETTINGS].slow_request_seconds):
                form = await request.post()
        except web.HTTPRequestEntityTooLarge:
            limit = f"An upload may have at most {request.client_max_size:,} bytes."
            raise Refusal(413, "body_too_large", limit) from None
        except TimeoutError:
            raise Refusal(408, "slow_request", "The upload took too long to arrive.") from None
        except (
            ValueError,
            LookupError,
            RuntimeError,
            AssertionError,
            HttpProcessingError,
            OSError,
        ):
            fault = "The body is not the multipart form that its headers announce."
            raise Refusal(400, "invalid_form", fault) from None
        request[_PARTS] = [(name, _content_of(part)) for name, part in form.items()]
    parts: list[tuple[str, str | File]] = request[_PARTS]
    return parts


async def read_fields(request: web.Request) -> dict[str, str]:
    """The filled-in fields of a multipart form, without its files. Other bodies have none."""
    parts = await read_parts(request) if request.content_type == "multipart/form-data" else []
    return {name: part for name, part in parts if part and isinstance(part, str)}


def _content_of(part: str | bytes | bytearray | web.FileField) -> str | File:
    if isinstance(part, web.FileField):
        with part.file:
            charset = parse_mimetype(part.content_type).parameters.get("charset")
            return File(part.filename, part.file.read(), charset)
    return part if isinstance(part, str) else File("", bytes(part), None)
