"""What the outbox adds to the server."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack

from aiohttp import web

from oracle_server.database.chores import sweep
from oracle_server.outbox.courier import Courier
from oracle_server.outbox.gateways import GatewaySender
from oracle_server.web.keys import DATABASE, SETTINGS
from oracle_server.web.routes import Feature

AT_ONCE = 4


async def _couriers(app: web.Application) -> AsyncIterator[None]:
    database, settings = app[DATABASE], app[SETTINGS]
    async with AsyncExitStack() as stack:
        for channel in settings.gateway_urls:
            send = GatewaySender(database, settings, channel).send
            await stack.enter_async_context(Courier(database, channel, send, AT_ONCE).running())
        yield


FEATURE = Feature(contexts=[_couriers], chores=lambda settings: [sweep("outbox")])
