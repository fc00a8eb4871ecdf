"""Reads a batch without letting its size hold up other requests."""

from contextlib import AbstractAsyncContextManager, nullcontext

from aiohttp import web

from oracle_server.base.errors import Refusal, invalid
from oracle_server.base.limits import ConcurrencyLimit
from oracle_server.games.model import Guess, Malformed
from oracle_server.games.wire import oracle_route
from oracle_server.oracles import wire
from oracle_server.web.bodies import parse_json, read_body
from oracle_server.web.clients import client_network
from oracle_server.web.validation import validated
from oracle_server.web.warnings import warn_of_near_misses

MAX_BATCH_BYTES = 4 * 1024 * 1024
LARGE_BATCH_BYTES = 128 * 1024
_MAX_CONTAINERS = 5 * wire.MAX_BATCH  # a guess needs two

LARGE_BATCHES = web.AppKey("large_batches", ConcurrencyLimit)


def new_limit() -> ConcurrencyLimit:
    return ConcurrencyLimit(
        for_each=16,
        in_all=48,
        error="too_many_batches",
        message="Too many large batches are waiting. Nothing was counted; send fewer at once.",
    )


def turn_for(request: web.Request) -> AbstractAsyncContextManager[None]:
    """A batch that may be large waits before it is read, since it is far larger once parsed."""
    size = request.content.total_bytes if request.content.is_eof() else request.content_length
    is_inflating = "Content-Encoding" in request.headers and not request.content.is_eof()
    if size is not None and not is_inflating and not LARGE_BATCH_BYTES < size <= MAX_BATCH_BYTES:
        return nullcontext()
    return request.app[LARGE_BATCHES].turn(client_network(request))


async def read_batch(request: web.Request) -> list[Guess | Malformed | Refusal]:
    """An item that does not even name a game is a `Refusal`."""
    body = await read_body(request, MAX_BATCH_BYTES)
    if body.count(b"[") + body.count(b"{") > _MAX_CONTAINERS:  # each is slow to parse
        words = "{field} should have at most {most:,} items, and the JSON little else."
        raise invalid("guesses", words, most=wire.MAX_BATCH)
    warn_of_near_misses(request, content := parse_json(body), wire.Batch)
    return list(map(_as_guess, validated(wire.UncheckedBatch, content)["guesses"]))


def _as_guess(item: object) -> Guess | Malformed | Refusal:
    """Each is checked by itself, since a malformed guess must not fail the others."""
    if not isinstance(item, dict):
        return invalid("guesses", "Each of the {field} should be a JSON object.")
    try:
        sent = validated(wire.BatchGuess, item)
    except Refusal as fault:
        uri = item.get("oracle")
        return Malformed(_id_in(uri), fault) if isinstance(uri, str) else fault
    return Guess(_id_in(sent["oracle"]), sent["submission"], sent.get("attempt"))


def _id_in(uri: str) -> str:
    """Only the id counts: one server may be known by several names."""
    return uri.rpartition(oracle_route(""))[2]
