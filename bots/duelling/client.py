"""How a bot becomes a server's player, and that player's duel routes."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
from yarl import URL

from bots.client.connection import Connection, connect, http_url, json_body
from bots.client.entry_keys import KeyFile
from bots.client.errors import ContestError, Refused
from bots.protocol.duels import (
    ChallengeReply,
    ChallengesReply,
    DuelReply,
    DuelsReply,
    GuessReply,
    TokenReply,
)
from bots.protocol.reading import Located
from contest.duels.terms import Terms

_TOKEN_LABEL = "oracle-bot"  # each start replaces the last one's token, so none pile up
_PATIENCE_SECONDS = 30
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10, sock_read=30)


class DuelClient:
    """Every request here is safe to repeat. The connection has to carry the player's token."""

    def __init__(self, connection: Connection, server: URL) -> None:
        self._connection = connection
        self._server = server

    async def join_lobby(self, terms: Terms) -> str:
        """The URI of a duel, once there is one, and until then empty."""
        pool, length, round_seconds = terms
        body = json_body(pool=pool.characters, length=length, round_seconds=round_seconds)
        return (await self._connection.fetch(Located, self._server / "lobby", body))["self"]

    async def leave_lobby(self) -> None:
        """Tried once only, since the bot may be on its way out. The place expires anyway."""
        with suppress(ContestError):  # also raised for the empty body of a 204
            await self._connection.request(Located, self._server / "lobby/leave", b"")

    async def open_duels(self) -> list[DuelReply]:
        url = (self._server / "duels").with_query(state="playing")
        return (await self._connection.fetch(DuelsReply, url))["duels"]

    async def challenges(self) -> list[ChallengeReply]:
        return (await self._connection.fetch(ChallengesReply, self._server / "challenges"))[
            "received"
        ]

    async def accept(self, challenge: ChallengeReply) -> None:
        with suppress(Refused):  # it was withdrawn, or one of us has no room for it
            await self._connection.fetch(
                Located, self._at("challenges", challenge["self"], "accept"), b""
            )

    async def decline(self, challenge: ChallengeReply) -> None:
        with suppress(ContestError):
            await self._connection.fetch(
                Located, self._at("challenges", challenge["self"], "decline"), b""
            )

    async def look_at(self, uri: str) -> DuelReply:
        return await self._connection.fetch(DuelReply, self._at("duels", uri))

    async def make_code(self, uri: str) -> None:
        await self._connection.fetch(DuelReply, self._at("duels", uri, "code"), b"{}")

    async def guess(self, uri: str, text: str, attempt: int) -> GuessReply:
        body = json_body(text=text, attempt=attempt)
        return await self._connection.fetch(GuessReply, self._at("duels", uri, "guesses"), body)

    def _at(self, collection: str, uri: str, *action: str) -> URL:
        """Only the id is taken from a URI, so that the token goes to no other host."""
        return self._server.joinpath(collection, http_url(uri).name, *action)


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
