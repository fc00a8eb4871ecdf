"""Routes, each declared once, on its handler. The router and the API's description follow.

A handler asks for what it needs by the names of its arguments:

    request   aiohttp's request
    links     this server's addresses, as the client must write them
    caller    whoever the route's `Access` has let in
    body      the request's body, as the model that the argument is annotated with
    query     the query string, likewise
    form      the fields of a form from one of our pages

Any other argument has a type that is marked `FromRequest`, or is one of the application's services,
named after its class, such as `database: Database`.
"""

import inspect
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias, cast, get_args

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic.alias_generators import to_camel

from oracle_server.database.chores import Chore
from oracle_server.settings import Settings
from oracle_server.web.bodies import read_json
from oracle_server.web.declarations import Access, FromRequest, Operation, Refusals, Reply, Topic
from oracle_server.web.forms import read_form, read_input
from oracle_server.web.keys import key_of
from oracle_server.web.links import links_for
from oracle_server.web.once import acting_once
from oracle_server.web.rejected import showing_refusals
from oracle_server.web.replies import private_reply
from oracle_server.web.streams import for_a_stream
from oracle_server.web.validation import validated

Declared: TypeAlias = Callable[..., Awaitable[object]]
Wrapper: TypeAlias = Callable[[Handler], Handler]
BodyReader: TypeAlias = Callable[[web.Request, Any], Awaitable[object]]

_PARAMETER_REGEX = re.compile(r":[^}]*}")


@dataclass(frozen=True, eq=False)
class Route:
    method: str
    path: str
    handler: Handler
    access: Access
    operation: Operation | None = None
    """Only a JSON route has one."""
    is_alias: bool = False
    is_stream: bool = False

    @property
    def pattern(self) -> str:
        """The path without regular expressions."""
        return _PARAMETER_REGEX.sub("}", self.path)


class Feature(NamedTuple):
    """What a feature adds to the application."""

    routes: Sequence[Route] = ()
    contexts: Sequence[Callable[[web.Application], AsyncIterator[None]]] = ()
    """Each sets something up, yields once and tidies up. The database and the engine are ready."""
    chores: Callable[[Settings], Sequence[Chore]] = lambda settings: ()


class Routes(list[Route]):
    """A module's routes. An address is written like `POST /oracle/{game}`.

    A JSON route and a page may have the same address. The `Accept` header then chooses.
    A route's `first` wraps all else that is done with its requests.
    """

    def __init__(
        self,
        topic: Topic | None = None,
        *,
        read_body: BodyReader | None = None,
        around: Wrapper = lambda handler: handler,
    ) -> None:
        """`read_body` is for bodies that are not plain JSON, and `around` wraps every handler."""
        self._topic = topic
        self._read_body = read_body
        self._around = around

    def api(
        self,
        address: str,
        access: Access,
        *replies: Reply,
        body: object = None,
        is_multipart: bool = False,
        is_body_optional: bool = False,
        example: object = None,
        refusals: Refusals | None = None,
        alias: str | None = None,
        refused_on: Handler | None = None,
        first: Wrapper = lambda handler: handler,
    ) -> Callable[[Declared], Handler]:
        """A JSON route. Its handler's name and docstring are the operation's, and so are public.

        Unless the handler returns a response, what it returns is sent as the first of the
        `replies`, and no cache keeps it. `body` is for a handler that reads the body itself.
        """

        def declare(function: Declared) -> Handler:
            assert self._topic, "a JSON route needs a topic"
            types = function.__annotations__
            summary, _, description = (inspect.getdoc(function) or "").partition("\n\n")
            usual, *others = replies
            if types["return"] not in (web.Response, web.StreamResponse):
                usual = usual._replace(json=types["return"])
            operation = Operation(
                name=to_camel(function.__name__),
                topic=self._topic,
                summary=summary.removesuffix("."),
                description=" ".join(description.split()),
                access=access,
                query=types.get("query"),
                body=types.get("body", body),
                is_multipart=is_multipart,
                is_body_optional=is_body_optional,
                example=example,
                replies=[usual, *others],
                refusals=refusals or {},
            )
            read_body = self._read_body or partial(read_json, is_optional=is_body_optional)
            handler = self._handler(function, access, refused_on, read_body, usual.status)
            if self._read_body is read_input:
                handler = acting_once(handler, access)
            for each in filter(None, (address, alias)):
                method, path = each.split()
                self.append(Route(method, path, first(handler), access, operation, each == alias))
            return handler

        return declare

    def page(
        self,
        address: str,
        access: Access,
        *,
        also: Sequence[str] = (),
        refused_on: Handler | None = None,
        first: Wrapper = lambda handler: handler,
    ) -> Callable[[Declared], Handler]:
        """A page, a form's target or a file. A refused form is shown again `refused_on` a page."""

        def declare(function: Declared) -> Handler:
            handler = self._handler(function, access, refused_on)
            if address.startswith("POST"):
                handler = acting_once(handler, access)
            for each in (address, *also):
                method, path = each.split()
                self.append(Route(method, path, first(handler), access))
            return handler

        return declare

    def stream(self, address: str, access: Access) -> Callable[[Declared], Handler]:
        """A stream of events. It ends with its caller's credential, and has no `HEAD`."""

        def declare(function: Declared) -> Handler:
            handler = self.page(address, for_a_stream(access))(function)
            self[-1] = replace(self[-1], access=access, is_stream=True)
            return handler

        return declare

    def _handler(
        self,
        function: Declared,
        access: Access,
        refused_on: Handler | None,
        read_body: BodyReader = read_input,
        status: int = 200,
    ) -> Handler:
        handler = _with_arguments(function, access, read_body, status)
        return self._around(showing_refusals(handler, refused_on) if refused_on else handler)


def _with_arguments(
    function: Declared, access: Access, read_body: BodyReader, status: int
) -> Handler:
    """Checks the Host header, then the caller, and then the other arguments in their order."""
    types = dict(function.__annotations__)
    returns = types.pop("return")
    if list(types) == ["request"] and returns is web.Response and not access.identify:
        return cast(Handler, function)  # a guess is spared the work below
    readers = {
        name: _reader(name, kind, read_body)
        for name, kind in types.items()
        if name not in ("request", "links", "caller")
    }

    async def handle(request: web.Request) -> web.StreamResponse:
        found: dict[str, object] = {"request": request}
        if "links" in types:
            found["links"] = links_for(request)
        if access.identify:
            caller = found["caller"] = await access.identify(request)
            if isinstance(caller, web.StreamResponse):
                return caller
        for name, read in readers.items():
            value = read(request)
            found[name] = await value if inspect.isawaitable(value) else value
        result = await function(**{name: found[name] for name in types})
        return result if isinstance(result, web.StreamResponse) else private_reply(result, status)

    return handle


def _reader(name: str, kind: Any, read_body: BodyReader) -> Callable[[web.Request], object]:
    match name, get_args(kind):
        case "body", _:
            return lambda request: read_body(request, kind)
        case "query", _:
            return lambda request: validated(kind, dict(request.query))
        case "form", _:
            return read_form
        case _, (_, FromRequest(read)):
            return read
    if name.replace("_", "") not in kind.__name__.lower():
        raise TypeError(f"nothing fills a handler's argument {name!r}")
    key = key_of(kind)
    return lambda request: request.app[key]
