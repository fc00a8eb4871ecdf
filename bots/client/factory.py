"""Talks to somebody else's oracles, and expects as little of them as the protocol allows."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, NamedTuple, TypeVar

import aiohttp
from yarl import URL

from bots.client.connection import cause_of
from bots.client.errors import ContestError
from bots.protocol.games import GameReply, VerdictReply, verdict_of
from bots.protocol.reading import UnexpectedReply, otherwise, read_reply
from contest import Board, Verdict
from contest.oracles.interface import OracleType

Model = TypeVar("Model")

MAX_REPLY_BYTES = 64 * 1024
MAX_STATE_BYTES = 2 * 1024 * 1024  # it may list 5,000 guesses
_MAX_LOCATION = 2_000
_MADE = (201, 302, 303)


class FactoryFailure(ContestError):
    """No usable reply came. The message quotes nothing that the other server sent."""


class FactoryTimeout(FactoryFailure):
    pass


class FactoryRefusal(FactoryFailure):
    def __init__(self, status: int) -> None:
        super().__init__(f"it answered with status {status}")
        self.status = status


class RemoteState(GameReply):
    oracle_type: Annotated[str, *otherwise("")]
    type: Annotated[str, *otherwise("")]


class _Reply(NamedTuple):
    status: int
    location: str | None
    body: bytes


class FactoryClient:
    """Follows no redirect, inflates no body, and gives each exchange `seconds` in all."""

    def __init__(self, session: aiohttp.ClientSession, seconds: float) -> None:
        self._session = session
        self._seconds = seconds

    async def create(self, factory: URL, board: Board, oracle_type: OracleType) -> URL:
        """The new game's URI."""
        wanted = {"base": board.base, "length": board.length}
        wanted_type = {"oracle_type": oracle_type, "type": oracle_type}
        reply = await self._exchange(factory, wanted | wanted_type, MAX_REPLY_BYTES)
        if reply.status not in _MADE:
            raise FactoryRefusal(reply.status)
        return _resolve(factory, reply.location)

    async def guess(self, game: URL, digits: Sequence[int], **more: object) -> Verdict:
        reply = await self._exchange(game, {"submission": digits, **more}, MAX_REPLY_BYTES)
        verdict = verdict_of(_parse(reply, VerdictReply))
        if max(map(abs, verdict)) > 10**6:  # whether it is possible is judged later
            raise FactoryFailure("its reply has no valid counts")
        return verdict

    async def read(self, game: URL) -> RemoteState:
        return _parse(await self._exchange(game, None, MAX_STATE_BYTES), RemoteState)

    async def _exchange(self, url: URL, body: object, limit: int) -> _Reply:
        try:
            async with (
                asyncio.timeout(self._seconds),
                self._session.request(
                    "GET" if body is None else "POST",
                    url,
                    json=body,
                    headers={"Accept": "application/json", "Accept-Encoding": "identity"},
                    allow_redirects=False,
                    auto_decompress=False,
                ) as response,
            ):
                content = bytearray()
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > limit:
                        raise FactoryFailure(f"its reply is longer than {limit:,} bytes")
                return _Reply(response.status, response.headers.get("Location"), bytes(content))
        except TimeoutError:
            raise FactoryTimeout(f"it did not answer within {self._seconds:g} s") from None
        except aiohttp.ClientConnectorCertificateError as error:
            raise FactoryFailure(cause_of(error)) from None
        except aiohttp.ClientConnectorError as error:
            if isinstance(error.os_error, PermissionError):
                raise FactoryFailure("its address is not one that may be connected to") from None
            raise FactoryFailure("it cannot be reached") from None
        except (aiohttp.ClientError, ValueError):
            raise FactoryFailure("its reply was cut off, or is not HTTP") from None


def _resolve(factory: URL, location: str | None) -> URL:
    if location and location.isascii() and location.isprintable() and not location[_MAX_LOCATION:]:
        with suppress(ValueError):
            game = factory.join(URL(location))
            if game.scheme in ("http", "https") and game.raw_host and "@" not in game.raw_authority:
                return game
    raise FactoryFailure("its reply has no Location with a plain http or https address")


def _parse(reply: _Reply, model: type[Model]) -> Model:
    if reply.status not in (200, 201):
        raise FactoryRefusal(reply.status)
    try:
        return read_reply(model, reply.body)
    except UnexpectedReply as error:
        fault = f"has no valid {error.path[0]}" if error.path else "is not a JSON object"
        raise FactoryFailure(f"its reply {fault}") from None
