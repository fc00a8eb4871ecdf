"""The routes about the server itself: its health, its clock and its metrics."""

import asyncio
import os
from datetime import datetime
from typing import Literal

from aiohttp import web
from asyncpg import PostgresError
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from typing_extensions import TypedDict

from oracle_server.base.batcher import Batcher
from oracle_server.database.pool import Database, DatabaseAway
from oracle_server.web.declarations import ANYBODY, Reply, Topic
from oracle_server.web.routes import Routes

HEALTH_SECONDS = 2

WRITE_PROBE: web.AppKey[Batcher[None, None]] = web.AppKey("write_probe")
"""Tries what a guess does, on the guesses' own connections. All who ask at once share one try."""

SERVER = Topic("Server", "For load balancers, countdowns and code generators.")

routes = Routes(SERVER)


class HealthReply(TypedDict):
    status: Literal["ok"]


class ClockReply(TypedDict):
    now: datetime


@routes.api("GET /healthz", ANYBODY, Reply(200, "Guesses can be stored."))
async def check_health(request: web.Request, database: Database) -> HealthReply:
    """Check its health."""
    try:
        async with asyncio.timeout(HEALTH_SECONDS):
            await request.app[WRITE_PROBE].submit(())
            await database.execute("SELECT 1")
    except (TimeoutError, PostgresError) as error:
        raise DatabaseAway(repr(error)) from error
    return HealthReply(status="ok")


@routes.api("GET /clock", ANYBODY, Reply(200, "The time by which every deadline is judged."))
async def show_time(database: Database) -> ClockReply:
    """Read its clock."""
    return ClockReply(now=await database.fetchval("SELECT now()"))


@routes.page("GET /metrics", ANYBODY)
async def report_metrics() -> web.Response:
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:  # the sum over all workers
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return web.Response(
        body=generate_latest(registry), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
    )
