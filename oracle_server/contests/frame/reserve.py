"""Keeps a stranger's contest from taking the last of the disk."""

from dataclasses import replace

from aiohttp import web

from oracle_server.contests.core.model import Contest
from oracle_server.contests.frame.access import is_operator
from oracle_server.contests.frame.paths import contest_in
from oracle_server.web.keys import STORAGE
from oracle_server.web.rates import charge
from oracle_server.web.routes import Route
from oracle_server.web.storage import disk_low


def keeping_the_reserve(route: Route) -> Route:
    """Guards a route if it may write to the contest that its path names."""
    if route.method == "GET" or "{contest}" not in route.pattern:
        return route

    async def handle(request: web.Request) -> web.StreamResponse:
        if request.app[STORAGE].is_nearly_full() and not (
            is_operator(request) or (await contest_in(request)).allowed
        ):
            raise disk_low()
        return await route.handler(request)

    return replace(route, handler=handle)


def admit_run(request: web.Request, contest: Contest) -> None:
    """For a judge's entry, whose path names no contest. Any organiser can be a judge."""
    if contest.allowed:
        return
    if request.app[STORAGE].is_nearly_full():
        raise disk_low()
    charge(request, "games in entries", contest.games, has_rate=False)
