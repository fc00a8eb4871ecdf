"""Serves the starter bots."""

from aiohttp import web

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.contests import ContestInPath
from oracle_server.contests.core.starters import RUNNER, STARTERS, runner_text
from oracle_server.web.declarations import ANYBODY
from oracle_server.web.links import Links
from oracle_server.web.routes import Routes

routes = Routes()


@routes.page("GET /contest/{contest}/starters/{name}", ANYBODY)
async def send_starter(request: web.Request, links: Links, contest: ContestInPath) -> web.Response:
    name, names = request.match_info["name"], [RUNNER, *STARTERS]
    if name not in names:
        raise Refusal(404, "unknown_starter", f"The starters are {', '.join(names)}.")
    return web.Response(
        text=runner_text(contest, links) if name == RUNNER else STARTERS[name].text,
        # It is a program with the Host header in it: no cache may hand it to somebody else.
        headers={"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"},
    )
