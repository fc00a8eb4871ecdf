"""The route that streams a contest's record."""

import asyncio
from collections.abc import AsyncIterator

from aiohttp import web

from contest.competition.audit.record import GameRecord, Summary
from oracle_server.base.errors import Refusal
from oracle_server.contests.audit.writing import MAX_DOWNLOADS, GamesGone, Recorder
from oracle_server.contests.frame.paths import CONTESTS
from oracle_server.database.pool import DatabaseAway
from oracle_server.web.declarations import ANYBODY, Reply
from oracle_server.web.replies import JSON_HEADERS, PRIVATE
from oracle_server.web.routes import Routes
from oracle_server.web.streams import WRITE_SECONDS

_HEADERS = {**JSON_HEADERS, **PRIVATE, "Content-Disposition": 'attachment; filename="audit.json"'}
_WRITE_BYTES = 64 * 1024

routes = Routes(CONTESTS)


class AuditRecord(Summary):
    games: list[GameRecord]


@routes.api(
    "GET /contest/{contest}/audit",
    ANYBODY,
    Reply(200, "Every game and guess, and the secret that dealt the codes.", AuditRecord),
    refusals={403: "not_revealed", 503: "too_many_downloads scores_pending"},
)
async def download_audit(request: web.Request, recorder: Recorder) -> web.StreamResponse:
    """Download the record.

    Public once the contest is revealed. `oracle-server verify` checks it.
    """
    if recorder.downloads.locked():
        raise Refusal(
            503,
            "too_many_downloads",
            f"The server is sending {MAX_DOWNLOADS} records already. Try again shortly.",
            retry_after=10,
        )
    async with recorder.downloads:
        head = await recorder.head(request.match_info["contest"])
        if request.method == "HEAD":
            return web.Response(headers=_HEADERS)
        response = web.StreamResponse(headers=_HEADERS)
        response.enable_compression()
        try:
            await response.prepare(request)
            await _send(response, recorder.pieces(head))
        except (ConnectionError, TimeoutError, DatabaseAway, GamesGone):
            if request.transport:  # too late for a status: the client must see it break off
                request.transport.abort()
        return response


async def _send(response: web.StreamResponse, pieces: AsyncIterator[bytes]) -> None:
    async for piece in pieces:
        for start in range(0, len(piece), _WRITE_BYTES):
            async with asyncio.timeout(3 * WRITE_SECONDS):  # a client who stops reading is dropped
                await response.write(piece[start : start + _WRITE_BYTES])
