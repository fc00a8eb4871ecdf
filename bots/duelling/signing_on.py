"""How a bot becomes a player of a server."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
from yarl import URL

from bots.client.connection import connect, http_url, json_body
from bots.client.entry_keys import KeyFile
from bots.client.errors import ContestError, Refused
from bots.duelling.client import DuelClient
from bots.protocol.duels import TokenReply

_TOKEN_LABEL = "oracle-bot"  # each start replaces the last one's token, so none pile up
_PATIENCE_SECONDS = 30
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10, sock_read=30)


def server_url(text: str) -> URL:
    """From the address of the server, or of its lobby."""
    url = http_url(text)
    return url.with_path(url.path.rstrip("/").removesuffix("/lobby"))


async def token_for(server: URL, name: str, state_dir: Path, notify: Callable[[str], None]) -> str:
    """Register the name, or sign in to it, with a random password that `state_dir` keeps."""
    password_file = KeyFile(state_dir, str(server), name, "player")
    password = await asyncio.to_thread(password_file.read_or_create)
    body = json_body(name=name, password=password, label=_TOKEN_LABEL)
    async with connect(_PATIENCE_SECONDS, notify) as connection:
        for route, try_the_next in (("players", 409), ("sign-in", 401)):
            try:
                return (await connection.fetch(TokenReply, server / route, body))["token"]
            except Refused as refusal:
                if refusal.status != try_the_next:
                    raise
    raise ContestError(f"the name {name!r} is taken: choose another, or give its --token")


@asynccontextmanager
async def sign_on(
    server: URL, token: str, patience: float, notify: Callable[[str], None]
) -> AsyncIterator[DuelClient]:
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise ContestError("the token has characters that no token has; copy it again")
    async with connect(patience, notify, token, _TIMEOUT) as connection:
        yield DuelClient(connection, server)
