"""A form that is sent twice, by a double click or a reload, acts once and shows the same result.

Every form on a page carries the page's random `once`. The first request with the same `once`,
address and fields is carried out, and the others get its reply. That reply may hold a new token, so
it is stored encrypted, with a key that only the form itself gives.
"""

import asyncio
import hashlib
import zlib
from base64 import urlsafe_b64encode
from contextlib import suppress
from datetime import timedelta
from urllib.parse import parse_qsl

from aiohttp import web
from aiohttp.typedefs import Handler
from cryptography.fernet import Fernet
from markupsafe import Markup
from pydantic_core import from_json, to_json

from oracle_server.base.errors import Refusal
from oracle_server.base.tokens import new_id
from oracle_server.database.pool import DatabaseAway
from oracle_server.web.bodies import MAX_BODY_BYTES, keep_body
from oracle_server.web.declarations import Access
from oracle_server.web.forms import check_same_origin
from oracle_server.web.keys import DATABASE, STORAGE
from oracle_server.web.uploads import read_parts

ONCE = "once"
KEPT_FOR = timedelta(days=7)
LONGEST_ACT = timedelta(seconds=30)

_CLAIM = """
    INSERT INTO sent_forms (key_hash, expires_at) VALUES ($1, now() + $2::interval)
    ON CONFLICT DO NOTHING
    RETURNING true
"""
_FIRST = "SELECT reply, sent_at < now() - $2::interval FROM sent_forms WHERE key_hash = $1"
_KEEP = "UPDATE sent_forms SET reply = $2 WHERE key_hash = $1"
_FORGET = "DELETE FROM sent_forms WHERE key_hash = $1"

_under_way: set[asyncio.Task[web.StreamResponse]] = set()


def once_field() -> Markup:
    """A page's `once`, which its template puts into each form that is posted."""
    return Markup(f'<input type="hidden" name="{ONCE}" value="{new_id()}">')


def acting_once(handler: Handler, access: Access) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        # Anybody can send forms without end, so they must not take the last of the disk.
        if (key := await _key_of(request)) is None or request.app[STORAGE].is_nearly_full():
            return await handler(request)
        check_same_origin(request)
        # On a second click a browser drops its first request, which must still be seen through.
        task = asyncio.create_task(_answer(request, handler, access, key))
        _under_way.add(task)
        task.add_done_callback(_under_way.remove)
        return await asyncio.shield(task)

    return handle


async def _key_of(request: web.Request) -> bytes | None:
    """None unless the body is a form from one of our pages."""
    fields: dict[str, object] = {}
    if request.content_type == "multipart/form-data":
        with suppress(Refusal):  # the handler meets it again, and shows it on the form
            fields |= dict(await read_parts(request))
    elif 0 < (request.content_length or 0) <= MAX_BODY_BYTES:
        fields |= dict(parse_qsl((await keep_body(request)).decode(errors="replace")))
    if not fields.get(ONCE):
        return None
    return hashlib.sha256(ascii((request.raw_path, fields)).encode()).digest()


async def _answer(
    request: web.Request, handler: Handler, access: Access, key: bytes
) -> web.StreamResponse:
    database, cipher = request.app[DATABASE], Fernet(urlsafe_b64encode(key))
    key_hash = hashlib.sha256(key).digest()
    while not await database.fetchval(_CLAIM, key_hash, KEPT_FOR):
        reply, is_overdue = await database.fetchrow(_FIRST, key_hash, LONGEST_ACT) or (None, False)
        if reply:
            return await _again(request, access, _unpacked(cipher.decrypt(reply)))
        if is_overdue:
            raise _outcome_unknown()
        await asyncio.sleep(0.05)
    reply = None
    try:
        response = await handler(request)
        if isinstance(response, web.Response) and response.status < 400:
            reply = cipher.encrypt(_packed(response))
        return response
    finally:
        with suppress(DatabaseAway):  # a repeat then hears that the outcome is unknown
            if reply:
                await database.execute(_KEEP, key_hash, reply)
            else:  # a refused form has done nothing, and may be sent again
                await database.execute(_FORGET, key_hash)


async def _again(request: web.Request, access: Access, first: web.Response) -> web.StreamResponse:
    """A page is not shown to whoever has since signed out. A redirect may itself have done that."""
    if first.status != 303 and access.identify:
        caller = await access.identify(request)
        if isinstance(caller, web.StreamResponse):
            return caller
    return first


def _packed(response: web.Response) -> bytes:
    cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    headers = [*response.headers.items(), *cookies]
    return zlib.compress(to_json([response.status, headers, response.text or ""]))


def _unpacked(packed: bytes) -> web.Response:
    status, headers, text = from_json(zlib.decompress(packed))
    return web.Response(status=status, headers=list(map(tuple, headers)), body=text.encode())


def _outcome_unknown() -> Refusal:
    return Refusal(
        409,
        "outcome_unknown",
        "This form was sent before, and the server could not finish its answer. Open its page "
        "anew, and see whether it was carried out.",
    )
