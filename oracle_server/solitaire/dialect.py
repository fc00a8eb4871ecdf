"""How this protocol speaks HTTP: JSON only, to any origin, with an error body of its own."""

from datetime import UTC, datetime
from http import HTTPStatus
from string import punctuation
from typing import TypeVar
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic_core import to_json

from contest.game.board import MAX_GUESSES
from oracle_server.base.errors import Refusal
from oracle_server.games.wire import format_time
from oracle_server.solitaire import wire
from oracle_server.web.bodies import read_json
from oracle_server.web.replies import JSON_HEADERS, PRIVATE, json_reply, quality
from oracle_server.web.router import ERROR_FORMAT, refuse_unrouted

# The engine words its refusals for the oracle protocol.
_REWORDED = {
    "unknown_oracle": (404, "There is no game with this id, or it has expired."),
    "already_solved": (409, "This game is solved and takes no more guesses."),
    "out_of_guesses": (409, f"This game has had its {MAX_GUESSES:,} guesses and takes no more."),
    "attempt_taken": (409, "This game has moved on in another window. The guess was not counted."),
    "database_away": (503, "The database is not answering. Try again shortly."),
}
Model = TypeVar("Model")

CORS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Expose-Headers": "Location, Retry-After",
}
HEADERS = CORS | PRIVATE

_CREATED_HEADERS = CORS | JSON_HEADERS


def in_dialect(handler: Handler) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        request[ERROR_FORMAT] = error_reply
        accept = request.headers.get("Accept")
        if accept and not quality(accept, "application/json"):
            raise Refusal(406, "json_unwanted", "The Accept header should allow application/json.")
        return await handler(request)

    return handle


async def read_request(request: web.Request, model: type[Model]) -> Model:
    media_type = request.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if media_type not in ("application/json", "") and not media_type.endswith("+json"):
        raise Refusal(415, "not_json", "The Content-Type header should be application/json.")
    return await read_json(request, model)


def created(uri: str, content: object) -> web.Response:
    headers = {**_CREATED_HEADERS, "Location": uri}
    return web.Response(body=to_json(content), status=201, headers=headers)


def error_reply(request: web.Request, refusal: Refusal) -> web.Response:
    refusal = reworded(refusal)
    body = wire.ErrorReply(
        timestamp=format_time(datetime.now(UTC)),
        status=refusal.status,
        error=HTTPStatus(refusal.status).phrase,
        message=refusal.message,
        # aiohttp's pure-Python parser lets bytes through that JSON cannot hold.
        path=quote(request.rel_url.raw_path, safe=punctuation, errors="surrogateescape"),
    )
    if details := {str(fault.path[0]): str(fault) for fault in refusal.faults if fault.path}:
        body["details"] = details
    return json_reply(body, status=refusal.status, headers=HEADERS)


async def answer_the_rest(request: web.Request) -> web.Response:
    """Whatever no route of the protocol takes: a preflight, a wrong method or an unknown path."""
    request[ERROR_FORMAT] = error_reply
    if request.method == "OPTIONS":  # on any path, so that a page may go on to read its 404
        return _preflight_reply()
    return await refuse_unrouted(request)


def _preflight_reply() -> web.Response:
    headers = {
        **CORS,
        "Access-Control-Allow-Methods": "GET, HEAD, POST, DELETE",
        # The wildcard leaves out Authorization, which clients of other services add by habit.
        "Access-Control-Allow-Headers": "Content-Type, Authorization, *",
        "Access-Control-Max-Age": "86400",
    }
    return web.Response(status=204, headers=headers)


def reworded(refusal: Refusal) -> Refusal:
    if refusal.error not in _REWORDED:
        return refusal
    status, message = _REWORDED[refusal.error]
    return Refusal(status, refusal.error, message, retry_after=refusal.retry_after)
