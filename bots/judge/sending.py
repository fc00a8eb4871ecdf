"""Sends the games that a judge has played to the server, which scores them again."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import cast

from pydantic_core import to_json
from yarl import URL

from bots.client.connection import Connection
from bots.protocol.games import BatchReply, ErrorBody
from contest import Turn

_GUESSES_AT_ONCE = 4_000  # on the largest board, that is still within a body's limit


@asynccontextmanager
async def sending_games(
    connection: Connection, batch_url: URL
) -> AsyncIterator[Callable[[URL, Sequence[Turn]], None]]:
    """Play goes on while they are under way. The block ends once the server has them all."""
    waiting: deque[dict[str, object]] = deque()

    async def send_all() -> None:
        while waiting:
            guesses = [waiting.popleft() for _ in range(min(len(waiting), _GUESSES_AT_ONCE))]
            body = to_json({"guesses": guesses})
            await connection.persist(partial(_send, connection, batch_url, body))

    sender = asyncio.create_task(send_all())

    def send(game: URL, history: Sequence[Turn]) -> None:
        nonlocal sender
        waiting.extend(
            {"oracle": str(game), "submission": turn.guess, "attempt": attempt}
            for attempt, turn in enumerate(history, start=1)
        )
        if sender.done():
            sender.result()  # a refusal ends the run
            sender = asyncio.create_task(send_all())

    try:
        yield send
        await sender
    finally:
        sender.cancel()


async def _send(connection: Connection, batch_url: URL, body: bytes) -> None:
    """Each guess has its attempt, so all of them can be sent again."""
    results = (await connection.request(BatchReply, batch_url, body))["results"]
    for result in results:
        if "error" in result:
            raise connection.failure(cast(ErrorBody, result))
