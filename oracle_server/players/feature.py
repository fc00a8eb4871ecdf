"""What players add to the server."""

from collections.abc import AsyncIterator
from contextlib import closing
from datetime import timedelta
from functools import partial

import aiohttp
from aiohttp import web

from oracle_server.database.chores import Chore, polling, sweep
from oracle_server.games.engine import ENGINE
from oracle_server.players.accounts import account_routes, oidc_routes, sign_in_routes
from oracle_server.players.accounts.access import BANNER
from oracle_server.players.accounts.oidc import Provider
from oracle_server.players.accounts.passwords import PASSWORDS, Passwords
from oracle_server.players.accounts.players import add_missing_look_keys
from oracle_server.players.deleting import routes as deleting_routes
from oracle_server.players.duels import challenge_routes, duel_routes, lobby_routes, player_routes
from oracle_server.players.duels.banner import render_banner
from oracle_server.players.duels.expiry import SHOWN_UNTIL, tell_of_expiries
from oracle_server.players.duels.house import House
from oracle_server.players.duels.rulings import advance_overdue, advance_stalled
from oracle_server.players.notices import routes as notice_routes
from oracle_server.players.notices.pushing import pushing
from oracle_server.settings import Settings
from oracle_server.web.keys import DATABASE, SETTINGS
from oracle_server.web.routes import Feature

_ACCOUNTS = (sign_in_routes, oidc_routes, account_routes, deleting_routes)
_DUELS = (lobby_routes, challenge_routes, duel_routes, player_routes)

_PROVIDER_TIMEOUT = aiohttp.ClientTimeout(total=10)
_POLL_SECONDS = 0.5


async def _accounts(app: web.Application) -> AsyncIterator[None]:
    app[BANNER] = render_banner
    await add_missing_look_keys(app[DATABASE])
    with closing(Passwords()) as app[PASSWORDS]:
        yield


async def _provider(app: web.Application) -> AsyncIterator[None]:
    if app[SETTINGS].oidc_issuer is None:
        yield
        return
    async with aiohttp.ClientSession(timeout=_PROVIDER_TIMEOUT) as session:
        app[oidc_routes.PROVIDER] = Provider(session, app[SETTINGS])
        yield


async def _clocks_and_house(app: web.Application) -> AsyncIterator[None]:
    """The house plays on even if it takes no challenges, since it may have duels to finish."""
    database = app[DATABASE]
    async with (
        polling("judge deadlines", _POLL_SECONDS, partial(advance_overdue, database)),
        polling("move for house bots", _POLL_SECONDS, House(database, app[ENGINE]).play_some),
    ):
        yield


def _chores(settings: Settings) -> list[Chore]:
    return [
        Chore("advance stalled duels", timedelta(minutes=1), advance_stalled),
        Chore("tell of expired places and challenges", timedelta(seconds=15), tell_of_expiries),
        sweep("credentials"),
        sweep("newcomers"),
        sweep("lobby", SHOWN_UNTIL),
        sweep("challenges", SHOWN_UNTIL),
    ]


FEATURE = Feature(
    [route for module in (*_ACCOUNTS, *_DUELS, notice_routes) for route in module.routes],
    [_accounts, _provider, _clocks_and_house, pushing],
    _chores,
)
