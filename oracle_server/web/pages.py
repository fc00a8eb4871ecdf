"""Pages, rendered from the `templates` folder of each feature, and long lists on them."""

import asyncio
import shlex
from datetime import UTC, datetime
from math import ceil
from pathlib import Path
from typing import NamedTuple

from aiohttp import web
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from oracle_server.base.errors import invalid
from oracle_server.base.words import counted
from oracle_server.web.assets import asset_route
from oracle_server.web.links import Links, links_for
from oracle_server.web.once import once_field
from oracle_server.web.rejected import Faults, in_words, rejected

PAGE_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # a page's own address may be a secret
    "X-Content-Type-Options": "nosniff",
}


def _in_utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%-d %b %Y, %H:%M} UTC"


def _span(seconds: int) -> str:
    """As in "1 hour" and "90 seconds"."""
    units = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))
    unit, length = next(each for each in units if seconds % each[1] == 0)
    return counted(seconds // length, unit)


_TEMPLATES = Environment(
    loader=FileSystemLoader(sorted(Path(__file__).parents[1].glob("**/templates"))),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"static": asset_route, "labels": {}, "choices": {}}
_TEMPLATES.globals |= {"faults": Faults(), "sent": {}, "once": ""}  # for a page's live parts
_TEMPLATES.filters["shell"] = shlex.quote
_TEMPLATES.filters["number"] = "{:,}".format
_TEMPLATES.filters["counted"] = counted
_TEMPLATES.filters["span"] = _span
_TEMPLATES.filters["in_utc"] = _in_utc
_TEMPLATES.filters["in_words"] = in_words


async def compile_templates() -> None:
    """One by one, or the first viewer of a page would hold up every guess while it is done."""
    for name in _TEMPLATES.list_templates():
        await asyncio.sleep(0.05)
        _TEMPLATES.get_template(name)


def render(template: str, links: Links, /, **context: object) -> str:
    return _TEMPLATES.get_template(template).render(links=links, **context)


def page(
    request: web.Request, template: str, /, *, status: int = 200, **context: object
) -> web.Response:
    """A page that no cache keeps. In answer to a refused form, it has `faults` and `sent`."""
    faults, sent = rejected(request)
    context = {"faults": Faults(faults), "sent": sent, "once": once_field(), **context}
    return web.Response(
        body=render(template, links_for(request), status=status, **context).encode(),
        status=status,
        headers={**PAGE_HEADERS, "Cache-Control": "no-store"},
    )


class Paging(NamedTuple):
    number: int
    last: int
    size: int

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def stop(self) -> int:
        return self.number * self.size


def paging_for(request: web.Request, items: int, size: int) -> Paging:
    """The page that the query string asks for."""
    last = max(1, ceil(items / size))
    text = request.query.get("page", "1")
    if text not in map(str, range(1, last + 1)):
        raise invalid("page", "{field} should be a whole number from 1 to {last}.", last=last)
    return Paging(int(text), last, size)


def nearest_page(request: web.Request, items: int, size: int) -> Paging:
    """For a live list, which may shrink under its viewer."""
    last = max(1, ceil(items / size))
    text = request.query.get("page", "1")
    return Paging(int(text) if text in map(str, range(1, last)) else last, last, size)
