"""What the oracle protocol adds to the server."""

from collections.abc import AsyncIterator
from functools import partial

from aiohttp import web

from oracle_server.database.chores import Chore
from oracle_server.games.lifecycle import delete_idle_games
from oracle_server.oracles.batches import LARGE_BATCHES, new_limit
from oracle_server.oracles.routes import routes
from oracle_server.settings import Settings
from oracle_server.web.routes import Feature


async def _large_batches(app: web.Application) -> AsyncIterator[None]:
    app[LARGE_BATCHES] = new_limit()
    yield


def _chores(settings: Settings) -> list[Chore]:
    delete = partial(delete_idle_games, kind="oracle", idle=settings.idle_time)
    return [Chore("delete idle oracles", settings.expiry_interval, delete)]


FEATURE = Feature(routes, [_large_batches], _chores)
