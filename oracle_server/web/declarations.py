"""The terms in which a route says who may call it, what it takes and what it answers."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from aiohttp import web
from pydantic import BaseModel

from bots.protocol.games import ErrorBody
from oracle_server.base.tokens import ID_PATTERN

Refusals: TypeAlias = Mapping[int, str]
"""For each status, its `error` codes with spaces between them."""

ID = {"type": "string", "pattern": f"^{ID_PATTERN}$"}
NUMBER = {"type": "integer", "minimum": 1}


class Credential(NamedTuple):
    """A bearer token, or else the `cookie` of that name."""

    name: str
    description: str
    cookie: str | None = None
    variable: str = "TOKEN"
    """Stands for it in the reference's curl commands."""


@dataclass(frozen=True)
class Access:
    """Who may call a route."""

    identify: Callable[[web.Request], Awaitable[object]] | None = None
    """Gives the handler's `caller`. Others get its `Refusal`, or the response that it returns."""
    credentials: Sequence[Credential] = ()
    """Any one of them will do."""
    refusals: Refusals = field(default_factory=dict)
    is_optional: bool = False
    headers: Mapping[str, str] = field(default_factory=dict)
    """Those that the request needs, each with its one right value."""


ANYBODY = Access()
HOLDER = Access()
"""Whoever holds the URI, which cannot be guessed."""


class FromRequest(NamedTuple):
    """Marks the type of a handler's argument, and says how to read it."""

    read: Callable[[web.Request], object]


class Parameter(NamedTuple):
    """A part of a path."""

    description: str
    unknown: str
    """The code of the 404 when it names nothing."""
    schema: Mapping[str, object] = ID


@dataclass(frozen=True)
class Topic:
    """A section of the API's reference."""

    title: str
    introduction: str
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    refusals: Refusals = field(default_factory=dict)
    """What any of its operations may answer."""
    error_body: object = ErrorBody


class Link(NamedTuple):
    """How a reply leads on to other operations."""

    operations: str
    """Their names, with spaces between them."""
    parameters: Mapping[str, str]
    """An OpenAPI runtime expression for each."""


class Reply(NamedTuple):
    status: int
    description: str
    json: object = None
    """The body's type. Not needed if the handler returns the content itself."""
    file: str | None = None
    """Its media type, if the body can be a file."""
    headers: Mapping[str, str] = {}
    links: Sequence[Link] = ()


class Operation(NamedTuple):
    """All that the OpenAPI description says of a route."""

    name: str
    topic: Topic
    summary: str
    description: str
    access: Access
    query: type[BaseModel] | None
    body: object
    """The type of a JSON body, or `bytes` for a CSV file."""
    is_multipart: bool
    """Whether that type's fields come as a form with files instead."""
    is_body_optional: bool
    example: object
    replies: Sequence[Reply]
    refusals: Refusals
    """Beyond those that follow from its path, access, query and body."""


def id_in(pointer: str) -> str:
    """For a `Link`: the id that ends a URI in the reply.

    OpenAPI cannot take a part of a value, so this uses the notation that Schemathesis adds.
    """
    return f"$response.body#/{pointer}#regex:([^/]+)$"
