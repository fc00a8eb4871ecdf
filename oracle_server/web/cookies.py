"""What a browser keeps for us: secrets, and lists of ids."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from aiohttp import web

from oracle_server.base.tokens import is_id
from oracle_server.web.links import links_for


def set_secret_cookie(
    request: web.Request, response: web.Response, name: str, value: str, *, route: str, seconds: int
) -> None:
    """A cookie that no script can read, sent back only to `route` and what lies below it."""
    links = links_for(request)
    response.set_cookie(
        name,
        value,
        path=links.path(route),
        max_age=seconds,
        httponly=True,
        samesite="Lax",
        secure=links.origin.startswith("https:"),
    )


class RememberedIds(NamedTuple):
    """Newest first."""

    cookie: str
    route: str
    most: int
    kept_for: timedelta

    def read(self, request: web.Request) -> list[str]:
        return list(filter(is_id, request.cookies.get(self.cookie, "").split(".")))[: self.most]

    def add(self, request: web.Request, response: web.Response, new_id: str) -> None:
        self._write(request, response, dict.fromkeys([new_id, *self.read(request)]))

    def remove(self, request: web.Request, response: web.Response, old_id: str) -> None:
        self._write(request, response, (each for each in self.read(request) if each != old_id))

    def _write(self, request: web.Request, response: web.Response, ids: Iterable[str]) -> None:
        text, seconds = ".".join(list(ids)[: self.most]), int(self.kept_for.total_seconds())
        set_secret_cookie(request, response, self.cookie, text, route=self.route, seconds=seconds)
