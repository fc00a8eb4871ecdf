"""Hands the declared routes to aiohttp, turns their failures into replies, and times them."""

import logging
import re
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from oracle_server.base.errors import Fault, Refusal, database_away
from oracle_server.base.limits import TokenBucket
from oracle_server.base.metrics import RouteTimer
from oracle_server.database.pool import DatabaseAway
from oracle_server.settings import Settings
from oracle_server.web.clients import forwarded
from oracle_server.web.declarations import ANYBODY
from oracle_server.web.keys import SETTINGS
from oracle_server.web.pages import page
from oracle_server.web.replies import PRIVATE, error_body, json_reply, wants_page
from oracle_server.web.routes import Route
from oracle_server.web.warnings import WARNINGS, add_warnings

log = logging.getLogger(__name__)

ERROR_FORMAT: web.RequestKey[Callable[[web.Request, Refusal], web.Response]] = web.RequestKey(
    "error_format"
)
"""Set by the handlers of a protocol that has an error body of its own."""

_in_a_sentence = re.compile(r"((?:/[\w-]+)*/contest(?:/[\w-]+)+)/?[.,;:)]+").fullmatch
_absence_reports = TokenBucket(burst=1, per_second=0.1)  # an outage fails thousands of requests


def add_routes(app: web.Application, routes: Sequence[Route]) -> None:
    settings = app[SETTINGS]
    by_path: dict[str, dict[str, list[Route]]] = defaultdict(lambda: defaultdict(list))
    for route in routes:
        by_path[route.path][route.method].append(route)

    def add(path: str, methods: Mapping[str, list[Route]]) -> None:
        resource = app.router.add_resource(path)
        for method, alike in methods.items():
            handler = _answering(_as_one(alike), alike[0], settings)
            resource.add_route(method, handler)
            if method == "GET" and not alike[0].is_stream:
                resource.add_route("HEAD", handler)

    for prefix in {"", settings.path_prefix}:  # a proxy may strip the public URL's path or not
        for path, methods in by_path.items():
            add(prefix + path, methods)
    if settings.path_prefix:
        add(settings.path_prefix, by_path["/"])
    unrouted = Route("*", r"/{unknown:[\s\S]*}", _forgive_slashes, ANYBODY)
    add(unrouted.path, {"*": [unrouted]})


async def refuse_unrouted(request: web.Request) -> web.Response:
    """For a route that catches what no other takes: 405 if the path is known, else 404."""
    allowed = await _methods_at(request)
    raise web.HTTPMethodNotAllowed(request.method, allowed) if allowed else web.HTTPNotFound


async def _forgive_slashes(request: web.Request) -> web.Response:
    tidy = re.sub("/+", "/", request.rel_url.raw_path).rstrip("/")
    meant = URL.build(path=tidy, query_string=request.rel_url.raw_query_string, encoded=True)
    if tidy not in ("", request.rel_url.raw_path) and await _methods_at(
        request.clone(rel_url=meant)
    ):
        raise web.HTTPPermanentRedirect(_on_this_server(request, str(meant)))
    return await refuse_unrouted(request)


def _on_this_server(request: web.Request, path: str) -> str:
    root = request.app[SETTINGS].path_prefix  # a proxy may have stripped it
    return path if path.startswith(f"{root}/") else root + path


async def _methods_at(request: web.Request) -> set[str]:
    allowed: set[str] = set()
    for resource in request.app.router.resources():
        allowed |= (await resource.resolve(request))[1] - {"*"}
    return allowed


def _as_one(alike: list[Route]) -> Handler:
    """One address has one route, or a JSON route and a page."""
    if len(alike) == 1:
        return alike[0].handler
    [for_programs] = [route.handler for route in alike if route.operation]
    [for_browsers] = [route.handler for route in alike if not route.operation]

    async def choose(request: web.Request) -> web.StreamResponse:
        return await (for_browsers if wants_page(request) else for_programs)(request)

    return choose


def _answering(handler: Handler, route: Route, settings: Settings) -> Handler:
    """Wraps a handler. That costs a guess less than aiohttp's own chain of middlewares would.

    Only the route's pattern is ever recorded: the path itself may be a secret.
    """
    method, pattern = route.method, route.pattern
    timer, access_log = RouteTimer(method, pattern), settings.access_log
    is_https = (settings.public_url or "").startswith("https:")
    asks_the_proxy = bool(settings.trusted_proxies) and not settings.public_url

    async def answer(request: web.Request) -> web.StreamResponse:
        began = time.perf_counter()
        try:
            response = await handler(request)
        except web.HTTPRedirection as redirect:
            response = web.Response(status=redirect.status, headers=redirect.headers)
        except Exception as failure:  # noqa: BLE001 - the last stop: every failure gets its reply
            response = _error_reply(request, _as_refusal(f"{method} {pattern}", failure))
            if isinstance(failure, web.HTTPMethodNotAllowed):
                response.headers["Allow"] = failure.headers["Allow"]
        if len(request) and (warnings := request.get(WARNINGS)):  # a miss costs an exception
            add_warnings(response, warnings)
        if is_https or (asks_the_proxy and forwarded(request, "X-Forwarded-Proto") == "https"):
            response.headers["Strict-Transport-Security"] = "max-age=31536000"
        seconds = time.perf_counter() - began
        timer.note(response.status, seconds)
        if access_log:
            log.info("%s %s %d %.1f ms", method, pattern, response.status, seconds * 1000)
        return response

    return answer


def _as_refusal(where: str, failure: Exception) -> Refusal:
    match failure:
        case Refusal():
            return failure
        case DatabaseAway():
            if _absence_reports.take():
                log.warning("The database is not answering: %s", failure)
            return database_away()
        case web.HTTPNotFound():
            return Refusal(404, "not_found", "There is nothing at this address.")
        case web.HTTPMethodNotAllowed():
            allowed = " or ".join(sorted(failure.allowed_methods))
            on_a_page = "There is no page here. If you sent a form, go back to its page."
            fault = Fault((), "This address takes only {allowed}.", on_a_page, allowed=allowed)
            return Refusal(405, "method_not_allowed", fault)
        case web.HTTPClientError():
            status = HTTPStatus(failure.status)
            return Refusal(status, status.name.lower(), f"{status.description}.")
    log.error("%s failed", where, exc_info=failure)
    return Refusal(500, "internal_error", "The server failed. Its log has the details.")


def _error_reply(request: web.Request, refusal: Refusal) -> web.Response:
    pasted = request.rel_url.raw_path
    if refusal.status == 404 and (meant := _in_a_sentence(pasted)):
        return web.Response(status=308, headers={"Location": _on_this_server(request, meant[1])})
    response: web.Response = request.get(ERROR_FORMAT, _as_page_or_json)(request, refusal)
    if refusal.retry_after is not None:
        response.headers["Retry-After"] = str(refusal.retry_after)
    if refusal.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _as_page_or_json(request: web.Request, refusal: Refusal) -> web.Response:
    if wants_page(request):
        with suppress(Refusal):  # a page needs links, and the Host header may be the fault
            title = HTTPStatus(refusal.status).phrase
            return page(
                request, "error.html", status=refusal.status, title=title, causes=refusal.faults
            )
    # A cache would keep a stranger's 404, and hand it to the owner.
    return json_reply(error_body(refusal), status=refusal.status, headers=PRIVATE)
