"""Styles, scripts and pictures, from the `static` folder of each feature, and manifests."""

import hashlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from aiohttp import web

from oracle_server.web.declarations import ANYBODY
from oracle_server.web.links import Links
from oracle_server.web.replies import json_reply
from oracle_server.web.routes import Routes

_FILES = {path.name: path for path in Path(__file__).parents[1].glob("**/static/*.*")}
_IMPORTED = re.compile(r'^import .*"\./([\w.-]+)";$', re.MULTILINE)

routes = Routes()


def asset_route(name: str) -> str:
    return f"/static/{name}?v={_version(name)}"


def assets_of(linked: Sequence[str]) -> dict[str, str]:
    """The version of each file that a page with these loads, by the route that it asks at."""
    imported = [module for name in linked for module in _imports_of(name)]
    names = {asset_route(name): name for name in linked}
    names |= {f"/static/{name}": name for name in imported}
    return {route: _version(name) for route, name in names.items()}


@routes.page("GET /static/{name}", ANYBODY)
async def send_asset(request: web.Request) -> web.FileResponse:
    name = request.match_info["name"]
    if name not in _FILES:
        raise web.HTTPNotFound
    is_pinned = request.query.get("v") == _version(name)
    caching = "max-age=31536000, immutable" if is_pinned else "no-cache"
    return web.FileResponse(_FILES[name], headers={"Cache-Control": caching})


@cache
def _version(name: str) -> str:
    return hashlib.sha256(_FILES[name].read_bytes()).hexdigest()[:10]


@cache
def _imports_of(name: str) -> list[str]:
    """Also those by way of other modules."""
    direct = _IMPORTED.findall(_FILES[name].read_text("utf-8")) if name.endswith(".js") else []
    return [each for module in direct for each in (module, *_imports_of(module))]


def manifest_reply(links: Links, *, start: str, scope: str, **words: str) -> web.Response:
    """For a phone's home screen. `start` and `scope` are routes, and the `words` its names."""
    icons = [
        {
            "src": links.path(asset_route(f"app-{size}.png")),
            "sizes": f"{size}x{size}",
            "type": "image/png",
            "purpose": purpose,
        }
        for size in (192, 512)
        for purpose in ("any", "maskable")  # the pegs lie within the circle that no mask cuts
    ]
    manifest = {
        **words,
        "id": links.path(start),
        "start_url": links.path(start),
        "scope": links.path(scope),
        "display": "standalone",
        "background_color": "#191c27",
        "theme_color": "#191c27",
        "icons": icons,
    }
    return json_reply(manifest, headers={"Content-Type": "application/manifest+json"})
