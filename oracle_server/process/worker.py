"""One process's share of the serving: the application on an event loop."""

import asyncio
import socket
from collections.abc import Callable

import uvloop
from aiohttp import web

from oracle_server.app import create_app
from oracle_server.process.garbage import collect_garbage_when_quiet
from oracle_server.process.listener import BACKLOG
from oracle_server.process.signals import on_stop_signal
from oracle_server.settings import Settings
from oracle_server.web.pages import compile_templates

# aiohttp waits this long for requests under way, and as long again after cancelling them.
GRACE_SECONDS = 1
# uvloop accepts one connection for each socket and turn of the loop, and under load a turn is
# long. With a single socket, a crowd of new viewers would wait seconds to get in.
ACCEPTS_AT_ONCE = 16


def serve(settings: Settings, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """Returns once a signal has asked it to stop, and the last replies have gone out."""
    uvloop.run(_serve(settings, listener, on_ready))


async def _serve(settings: Settings, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    on_stop_signal(lambda: loop.call_soon_threadsafe(stopping.set))
    runner = web.AppRunner(
        create_app(settings),
        access_log=None,  # it would write private URIs
        # One timer runs until a request's headers are complete: from the connection's start,
        # and again from each reply.
        keepalive_timeout=settings.slow_request_seconds,
        shutdown_timeout=GRACE_SECONDS,
    )
    await runner.setup()
    upkeep = list(map(asyncio.create_task, (collect_garbage_when_quiet(), compile_templates())))
    try:
        for copy in [listener, *(listener.dup() for _ in range(ACCEPTS_AT_ONCE - 1))]:
            await web.SockSite(runner, copy, backlog=BACKLOG).start()
        on_ready()
        await stopping.wait()
    finally:
        for task in upkeep:
            task.cancel()
        await runner.cleanup()
