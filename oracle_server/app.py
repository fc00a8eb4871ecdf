"""Puts the server together from its features."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import closing
from datetime import timedelta
from functools import partial

from aiohttp import web

from oracle_server.base.batcher import Batcher
from oracle_server.coaching import analyst as coaching
from oracle_server.contests import feature as contests
from oracle_server.contests.core.entries import allowed_among, stop_entry
from oracle_server.database.chores import Chore, doing, polling, sweep
from oracle_server.database.pool import open_database
from oracle_server.factories.relay import open_relay
from oracle_server.games.allowance import Allowance
from oracle_server.games.cached_store import CachedStore
from oracle_server.games.engine import ENGINE, Engine
from oracle_server.games.evil_queue import EvilQueue
from oracle_server.games.kernels import compiling
from oracle_server.games.packs import pack_guesses
from oracle_server.games.store import CONNECTION_SET_UP, GameStore
from oracle_server.oracles import feature as oracles
from oracle_server.outbox import feature as outbox
from oracle_server.players import feature as players
from oracle_server.settings import Settings
from oracle_server.solitaire import feature as solitaire
from oracle_server.web import assets, service
from oracle_server.web.keys import DATABASE, SETTINGS, STORAGE
from oracle_server.web.openapi import reference
from oracle_server.web.rates import BUCKETS, new_buckets
from oracle_server.web.router import add_routes
from oracle_server.web.routes import Feature
from oracle_server.web.storage import Storage
from oracle_server.web.streams import STREAMS, Streams
from oracle_server.web.uploads import MAX_UPLOAD_BYTES

# The API's reference lists the topics in this order.
FEATURES = [
    oracles.FEATURE,
    contests.FEATURE,
    solitaire.FEATURE,
    players.FEATURE,
    coaching.FEATURE,
    outbox.FEATURE,
    Feature(
        [*service.routes, *reference.routes, *assets.routes],
        chores=lambda settings: [sweep("throttles", "resets_at"), sweep("sent_forms")],
    ),
]
ROUTES = tuple(route for feature in FEATURES for route in feature.routes)


def create_app(settings: Settings) -> web.Application:
    """The settings must name a database whose schema is current."""
    app = web.Application(client_max_size=MAX_UPLOAD_BYTES)
    app[SETTINGS] = settings
    app[reference.ROUTES] = ROUTES
    app[BUCKETS] = new_buckets()
    app[STREAMS] = Streams(settings.max_streams)
    app.cleanup_ctx.extend([_database, _storage, _engine, _chores])
    app.cleanup_ctx.extend(context for feature in FEATURES for context in feature.contexts)
    app.on_shutdown.append(_end_streams)
    add_routes(app, ROUTES)
    return app


async def _engine(app: web.Application) -> AsyncIterator[None]:
    """Guesses have connections of their own, so that no page can keep them waiting."""
    settings = app[SETTINGS]
    compiling()
    async with (
        open_database(settings, size=4, query_seconds=5, set_up=CONNECTION_SET_UP) as pool,
        open_relay(settings, app[DATABASE]) as relay,
    ):
        with closing(EvilQueue()) as evil:
            allowance = Allowance(pool, settings.max_entry_guesses, stop_entry)
            store = GameStore(pool)
            games = CachedStore(store, allowance)
            app[service.WRITE_PROBE] = Batcher(lambda _: store.probe())
            app[ENGINE] = Engine(
                games,
                app[STORAGE],
                allowed_among=partial(allowed_among, pool),
                evil=evil,
                relay=relay,
                wait_seconds=settings.evil_wait_seconds,
            )
            yield


async def _database(app: web.Application) -> AsyncIterator[None]:
    settings = app[SETTINGS]
    async with open_database(settings, size=7, query_seconds=20) as database:
        app[DATABASE] = database
        watching = asyncio.create_task(database.watch(settings))
        yield
        watching.cancel()


async def _storage(app: web.Application) -> AsyncIterator[None]:
    app[STORAGE] = storage = Storage(app[DATABASE], app[SETTINGS])
    async with polling("count what is stored", 1, storage.catch_up, at_start=True):
        yield


async def _chores(app: web.Application) -> AsyncIterator[None]:
    settings = app[SETTINGS]
    chores = [chore for feature in FEATURES for chore in feature.chores(settings)]
    pack = partial(pack_guesses, must_stop=app[STORAGE].is_nearly_full)
    chores.append(Chore("pack guesses", timedelta(minutes=1), pack))
    async with (
        open_database(settings, size=1, query_seconds=600) as database,
        doing(database, chores),
    ):
        yield


async def _end_streams(app: web.Application) -> None:
    app[STREAMS].close()
