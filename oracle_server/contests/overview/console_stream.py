"""The stream that keeps each of the console's pages up to date."""

from typing import cast

from aiohttp import web
from cachetools import TTLCache

from oracle_server.base.errors import Refusal, invalid
from oracle_server.contests.core.model import Contest, Organiser
from oracle_server.contests.frame.access import ORGANISER_READING
from oracle_server.contests.frame.console import IS_UPDATE
from oracle_server.contests.frame.paths import contest_in
from oracle_server.contests.grades import routes as grades
from oracle_server.contests.hosting import console as hosting
from oracle_server.contests.leaderboard import live
from oracle_server.contests.overview import console as overview
from oracle_server.contests.roster import member_pages
from oracle_server.contests.setup import factories, settings
from oracle_server.contests.setup.routes import show_log_page
from oracle_server.contests.teams import console as teams
from oracle_server.web.clients import bearer_token
from oracle_server.web.routes import Routes
from oracle_server.web.streams import Streams, event

REFRESH_SECONDS = 2

_VIEWS = {
    "overview": overview.show,
    "teams": teams.show_all,
    "team": teams.show,
    "members": member_pages.show_all,
    "bots": hosting.show,
    "grades": grades.show,
    "leaderboards": live.show_in_console,
    "oracles": factories.show,
    "settings": settings.show,
    "log": show_log_page,
}

routes = Routes()


@routes.stream("GET /contest/{contest}/console/events", ORGANISER_READING)
async def stream_page(
    request: web.Request, caller: Organiser, streams: Streams
) -> web.StreamResponse:
    view = request.query.get("view", "teams")
    if view not in _VIEWS:
        raise invalid("view", "{field} should be one of {names}.", names=", ".join(_VIEWS))
    recent: TTLCache[Contest, bytes] = TTLCache(1, REFRESH_SECONDS)
    request[IS_UPDATE] = True

    async def poll() -> bytes:
        contest = await contest_in(request)  # a change of its state or times shows at once
        if contest.sign_outs != caller.contest.sign_outs and not bearer_token(request):
            # This request keeps its cookie. A browser that still has one connects again.
            raise Refusal(401, "token_required", "A browser has signed out of the console.")
        if (latest := recent.get(contest)) is None:
            update = cast(web.Response, await _VIEWS[view](request))
            latest = recent[contest] = event("update", update.text or "")
        return latest

    return await streams.serve(request, ("console", id(request)), poll)
