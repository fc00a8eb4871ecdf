"""Puts the OpenAPI document together from the routes' declarations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from http import HTTPStatus
from importlib.metadata import version

from bots.protocol.games import ErrorBody
from oracle_server.web.declarations import Credential, Operation, Parameter, Refusals, Reply
from oracle_server.web.openapi.schemas import Json, Use, schemas_of
from oracle_server.web.routes import Route

_INTRODUCTION = (
    "Play against oracles, enter and run contests, and fight duels. Replies are JSON unless "
    "`Accept` prefers HTML, as a browser's does. Unknown fields of a request are ignored. Any "
    "reply may carry `warnings`, a list of sentences. A refusal has a stable `error` code and a "
    "`message` that says what to change; after a 429 or a 503, wait for `Retry-After` seconds and "
    "try again."
)

_TEXT = {"type": "string"}

_OF_ANY_REQUEST = {400: "invalid_host", 503: "database_away disk_low"}
_OF_ANY_BODY = {400: "unreadable_body", 408: "slow_request", 413: "body_too_large"}
_RETRY_AFTER = {"description": "Seconds to wait.", "schema": {"type": "integer"}}


def describe(routes: tuple[Route, ...], server_uri: str) -> Json:
    info = {
        "title": "Mastermind Oracle",
        "version": version("mastermind-oracle"),
        "description": _INTRODUCTION,
    }
    return {"openapi": "3.1.0", "info": info, "servers": [{"url": server_uri}], **_contents(routes)}


@cache
def _contents(routes: tuple[Route, ...]) -> Json:
    operations = [route.operation for route in routes if route.operation]
    schemas, named = schemas_of(use for each in operations for use in _uses(each))
    paths: defaultdict[str, Json] = defaultdict(dict)
    for route in routes:
        if route.operation:
            paths[route.pattern][route.method.lower()] = _operation(route, route.operation, schemas)
    topics = {each.topic.title: each.topic.introduction for each in operations}
    credentials = {
        credential.name: _scheme(credential)
        for each in operations
        for credential in each.access.credentials
    }
    return {
        "tags": [{"name": title, "description": text} for title, text in topics.items()],
        "paths": dict(paths),
        "components": {"schemas": dict(sorted(named.items())), "securitySchemes": credentials},
    }


def _uses(operation: Operation) -> Iterator[Use]:
    yield operation.topic.error_body, "serialization"
    if operation.body not in (None, bytes):
        yield operation.body, "validation"
    yield from ((reply.json, "serialization") for reply in operation.replies if reply.json)


def _scheme(credential: Credential) -> Json:
    kind = {"type": "http", "scheme": "bearer"}
    if credential.cookie:
        kind = {"type": "apiKey", "in": "cookie", "name": credential.cookie}
    return {**kind, "description": credential.description}


def _operation(route: Route, operation: Operation, schemas: Mapping[Use, Json]) -> Json:
    access = operation.access
    in_path = {
        name: operation.topic.parameters[name] for name in re.findall(r"\{(\w+)\}", route.pattern)
    }
    described = {
        "operationId": operation.name + ("Alias" if route.is_alias else ""),
        "tags": [operation.topic.title],
        "summary": operation.summary,
        "description": operation.description,
        "parameters": list(_parameters(operation, in_path)),
        "requestBody": operation.body and _request_body(operation, schemas),
        "responses": _responses(operation, in_path, schemas),
    }
    security: list[Json] = [{each.name: []} for each in access.credentials]
    return {
        **{key: value for key, value in described.items() if value},
        "security": [*security, {}] if access.is_optional else security,
    }


def _parameters(operation: Operation, in_path: Mapping[str, Parameter]) -> Iterator[Json]:
    for name, (text, _, schema) in in_path.items():
        yield {"name": name, "in": "path", "required": True, "description": text, "schema": schema}
    for name, value in operation.access.headers.items():
        yield {"name": name, "in": "header", "required": True, "schema": {"const": value}}
    if operation.query:
        [model] = schemas_of([(operation.query, "validation")])[1].values()
        for name, field in model["properties"].items():
            text = field.pop("description")
            # A query has no null: a parameter is there or not.
            yield {"name": name, "in": "query", "description": text, "schema": _not_null(field)}


def _not_null(schema: Json) -> Json:
    [only] = [each for each in schema.get("anyOf", [schema]) if each != {"type": "null"}]
    return dict(only)


def _request_body(operation: Operation, schemas: Mapping[Use, Json]) -> Json:
    content: Json = {"text/csv": {"schema": _TEXT}}
    if operation.body is not bytes:
        kind = "multipart/form-data" if operation.is_multipart else "application/json"
        content = {kind: {"schema": schemas[operation.body, "validation"]}}
    return {
        "required": not operation.is_body_optional,
        "content": {kind: {**body, "example": operation.example} for kind, body in content.items()},
    }


def _responses(
    operation: Operation, in_path: Mapping[str, Parameter], schemas: Mapping[Use, Json]
) -> Json:
    responses = {reply.status: _success(reply, schemas) for reply in operation.replies}
    codes: defaultdict[int, list[str]] = defaultdict(list)
    for refusals in _refusals_of(operation, in_path):
        for status, words in refusals.items():
            codes[status] += [code for code in words.split() if code not in codes[status]]
    for status in sorted(codes):
        schema = schemas[operation.topic.error_body, "serialization"]
        if operation.topic.error_body is ErrorBody:  # the other protocol's errors have no codes
            schema = {**schema, "properties": {"error": {"enum": codes[status]}}}
        responses[status] = {
            "description": HTTPStatus(status).phrase,
            "content": {"application/json": {"schema": schema}},
        }
        if status in (429, 503):
            responses[status]["headers"] = {"Retry-After": _RETRY_AFTER}
    return {str(status): response for status, response in responses.items()}


def _refusals_of(operation: Operation, in_path: Mapping[str, Parameter]) -> Iterator[Refusals]:
    yield from (operation.refusals, operation.access.refusals, operation.topic.refusals)
    if in_path:
        yield from ({404: parameter.unknown} for parameter in in_path.values())
        yield {404: "not_found"}  # the router's, for text that no parameter can be
    if operation.query:
        yield {400: "invalid_field"}
    if operation.body not in (None, bytes):
        yield {400: f"{'invalid_form' if operation.is_multipart else 'invalid_json'} invalid_field"}
    if operation.body:
        yield _OF_ANY_BODY
    yield _OF_ANY_REQUEST


def _success(reply: Reply, schemas: Mapping[Use, Json]) -> Json:
    content: Json = {}
    if reply.json:
        content["application/json"] = {"schema": schemas[reply.json, "serialization"]}
    if reply.file:
        is_text = reply.file.startswith("text/")
        content[reply.file] = {"schema": _TEXT if is_text else {**_TEXT, "format": "binary"}}
    response = {
        "description": reply.description,
        "headers": {
            name: {"description": text, "schema": {"type": "string"}}
            for name, text in reply.headers.items()
        },
        "content": content,
        "links": {
            name: {"operationId": name, "parameters": link.parameters}
            for link in reply.links
            for name in link.operations.split()
        },
    }
    return {key: value for key, value in response.items() if value}
