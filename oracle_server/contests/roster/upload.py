"""A roster in a request: the body itself, or a form's file or pasted text."""

import asyncio
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from aiohttp import web
from pydantic import BeforeValidator, Field, WithJsonSchema

from oracle_server.base.errors import Refusal
from oracle_server.base.limits import ConcurrencyLimit
from oracle_server.contests.roster.columns import Meaning
from oracle_server.contests.roster.importing import invalid_roster
from oracle_server.contests.roster.plan import Choices
from oracle_server.contests.roster.reader import MAX_ROSTER_BYTES, ClassList, read_class_list
from oracle_server.contests.roster.sheet import MAX_COLUMNS
from oracle_server.web.bodies import read_body, too_large
from oracle_server.web.fields import RequestModel
from oracle_server.web.once import ONCE
from oracle_server.web.uploads import File, read_parts


def _split(text: object) -> object:
    return [each.strip() or None for each in text.split(",")] if isinstance(text, str) else text


class RosterOptions(RequestModel):
    dry_run: bool = False
    """Store nothing, and say what would be stored."""
    remove_gone: bool = False
    """Remove the people who were imported before, and are not in this list."""
    public_groups: bool = False
    """Show the names of a class list's groups in public, instead of aliases."""
    columns: Annotated[
        list[Meaning | None],
        Field(max_length=MAX_COLUMNS),
        BeforeValidator(_split),
        WithJsonSchema({"type": "string"}),
    ] = Field(default_factory=list)
    """What the first columns mean, like `name,,ignore,email`. An empty place is guessed."""

    @property
    def choices(self) -> Choices:
        return Choices(self.remove_gone, self.public_groups)


class SavedList(NamedTuple):
    saved: bytes
    charset: str | None


async def read_upload(request: web.Request, other_fields: Sequence[str] = ()) -> SavedList:
    if request.content_type != "multipart/form-data":
        return SavedList(await read_body(request, MAX_ROSTER_BYTES), request.charset)
    try:
        form = await read_parts(request)
    except Refusal as refusal:
        raise invalid_roster(refusal.message) if refusal.status == 400 else refusal from None
    uploads = [
        SavedList(part.content, part.charset)
        if isinstance(part, File)
        else SavedList(part.encode(errors="replace"), "utf-8")
        for name, part in form
        if name not in (ONCE, *other_fields)
    ]
    match [upload for upload in uploads if upload.saved.strip()]:
        case [upload] if len(upload.saved) > MAX_ROSTER_BYTES:
            raise too_large(MAX_ROSTER_BYTES)
        case [upload]:
            return upload
    raise invalid_roster("Send one roster: either a file or pasted rows.")


class ListReader:
    def __init__(self) -> None:
        message = "Too many rosters are being read."
        self._limit = ConcurrencyLimit(for_each=1, in_all=2, error="roster_busy", message=message)

    async def read(self, contest_id: str, upload: SavedList, options: RosterOptions) -> ClassList:
        async with self._limit.turn(contest_id):
            return await asyncio.to_thread(read_class_list, *upload, options.columns)
