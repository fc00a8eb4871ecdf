"""Downloads a revealed contest's audit record."""

import re
from contextlib import suppress
from typing import IO

import aiohttp
from yarl import URL

from bots.client.addresses import contest_url
from bots.client.connection import cause_of, proxy_for
from bots.client.errors import ContestError

_TIMEOUT = aiohttp.ClientTimeout(sock_connect=15, sock_read=120)


async def download_record(source: str, file: IO[bytes]) -> None:
    try:
        async with (
            aiohttp.ClientSession(
                timeout=_TIMEOUT, proxy=proxy_for(contest_url(source).origin())
            ) as session,
            session.get(await _record_at(session, source)) as reply,
        ):
            if reply.status != 200:
                raise ContestError(f"The server answered {reply.status}: {await _reason(reply)!r}")
            async for chunk in reply.content.iter_any():
                file.write(chunk)
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        reason = cause_of(error) or "the server did not answer in time"
        raise ContestError(f"Cannot download {source}: {reason}.") from None


async def _record_at(session: aiohttp.ClientSession, source: str) -> URL:
    """Any address of the contest will do."""
    url = contest_url(source)
    if re.search(r"/c/[^/]+/?$", url.path):
        async with session.head(url, allow_redirects=True) as reply:
            url = reply.url
    return url / "audit" if re.search(r"/contest/[^/]+$", url.path) else url


async def _reason(reply: aiohttp.ClientResponse) -> object:
    with suppress(aiohttp.ClientError, ValueError, LookupError, TypeError):
        return (await reply.json())["message"]
    return reply.reason
