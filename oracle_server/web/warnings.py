"""Sentences that any JSON reply may carry as `warnings`, such as for a misspelt field."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from itertools import islice

from aiohttp import web
from pydantic import BaseModel
from pydantic_core import to_json

from oracle_server.web.validation import adapter_for

WARNINGS = web.RequestKey("warnings", list)

_NAMES_CHECKED = 60
_LONGEST_NAME = 40
_LIKENESS = 0.75


def warn(request: web.Request, sentence: str) -> None:
    request.setdefault(WARNINGS, []).append(sentence)


def warn_of_near_misses(request: web.Request, content: object, model: type) -> None:
    """Unknown fields are ignored, so a slip of the keyboard would otherwise go unseen."""
    if isinstance(content, dict) and content.keys() <= _plain_fields_of(model):
        return
    fields = _fields_of(model)
    with suppress(RecursionError):
        for name in dict.fromkeys(islice(_names_in(content), _NAMES_CHECKED)):
            is_fit = len(name) <= _LONGEST_NAME and name.isprintable()
            if is_fit and name not in fields.values() and (hint := _hint_for(name, fields)):
                warn(request, f"{name} is no field, and was ignored.{hint}")


def warn_of_every_unknown(
    request: web.Request, content: object, model: type[BaseModel], at: str = ""
) -> None:
    """For a request whose effect lasts. It looks only at the model's own fields."""
    fields = {_plain(name): name for name in model.model_fields}
    for name in content if isinstance(content, dict) else ():
        if name not in model.model_fields and len(request.get(WARNINGS, ())) < _NAMES_CHECKED:
            shown = name[:_LONGEST_NAME] if name.isprintable() else ascii(name[:_LONGEST_NAME])
            warn(request, f"{at}{shown} is no field, and was ignored.{_hint_for(shown, fields)}")


def _hint_for(name: str, fields: dict[str, str]) -> str:
    close = get_close_matches(_plain(name), fields, 1, _LIKENESS)
    return f" Did you mean {fields[close[0]]}?" if close else ""


def add_warnings(response: web.StreamResponse, warnings: list[str]) -> None:
    if isinstance(response, web.Response) and response.content_type == "application/json":
        body = response.body
        if isinstance(body, bytes) and body.startswith(b'{"'):
            response.body = b'{"warnings":%b,%b' % (to_json(warnings), body[1:])


def _names_in(value: object) -> Iterator[str]:
    """The outer ones first."""
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value[:_NAMES_CHECKED]:
            yield from _names_in(item)


@cache
def _fields_of(model: type) -> dict[str, str]:
    """Those of its parts too, each under its plain spelling."""
    schema = adapter_for(model).json_schema()
    parts = [schema, *schema.get("$defs", {}).values()]
    return {_plain(name): name for part in parts for name in part.get("properties", ())}


@cache
def _plain_fields_of(model: type) -> set[str]:
    """Those that hold no further fields."""
    fields = adapter_for(model).json_schema()["properties"]
    return {name for name, schema in fields.items() if "$ref" not in str(schema)}


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()
