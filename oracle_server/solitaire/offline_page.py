"""The page that plays without the server, and the service worker that keeps it in a browser."""

import hashlib
import json
from typing import Any

from aiohttp import web

from oracle_server.games.wire import MAX_TEXT_LENGTH
from oracle_server.solitaire.start_page import FIRST_CHOICES, POOLS
from oracle_server.web.assets import asset_route, assets_of
from oracle_server.web.declarations import ANYBODY
from oracle_server.web.links import Links
from oracle_server.web.pages import page
from oracle_server.web.routes import Routes

routes = Routes()


@routes.page("GET /play/offline", ANYBODY)
async def show_page(request: web.Request) -> web.Response:
    """It is the same for everybody, and so holds nothing private."""
    return _offline_page(request)


@routes.page("GET /play/worker.js", ANYBODY)
async def send_worker(request: web.Request, links: Links) -> web.Response:
    """Its text changes with the page or any of its files, which makes browsers fetch them anew."""
    linked: list[str] = []

    def noting(name: str) -> str:
        linked.append(name)
        return asset_route(name)

    html = _offline_page(request, static=noting).text
    files = assets_of(linked)
    version = hashlib.sha256(json.dumps([html, files]).encode()).hexdigest()[:10]
    kept = {"version": version, "files": list(map(links.path, files))}
    code = links.path(asset_route("solitaire-worker.js"))
    return web.Response(
        text=f"const KEPT = {json.dumps(kept)};\nimportScripts({json.dumps(code)});\n",
        content_type="text/javascript",
        # By default it could serve only what is below /play/, and not /play itself.
        headers={"Cache-Control": "no-cache", "Service-Worker-Allowed": links.path("/play")},
    )


def _offline_page(request: web.Request, **context: Any) -> web.Response:
    return page(
        request,
        "solitaire_offline.html",
        form=FIRST_CHOICES,
        pools=POOLS,
        max_length=MAX_TEXT_LENGTH,
        **context,
    )
