"""Forms that people post from our own pages, some of them to routes that also take JSON."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, TypeAlias, TypeVar
from urllib.parse import parse_qsl

from aiohttp import web
from pydantic import TypeAdapter, ValidationError

from oracle_server.base.errors import Fault, FieldPath, Refusal, refuse_if_any
from oracle_server.web.bodies import read_body, read_json
from oracle_server.web.fields import SHOWN, RequestModel, as_number
from oracle_server.web.links import links_for
from oracle_server.web.replies import wants_page
from oracle_server.web.validation import adapter_for, faults_in

Model = TypeVar("Model")

Form: TypeAlias = Mapping[str, str]

FORM = web.RequestKey("form", dict)
"""The fields that were posted, kept in case the form has to be shown again."""


def check_same_origin(request: web.Request) -> None:
    """Refuse a request unless a browser says that one of our pages sent it.

    Whatever a cookie authorises needs this: browsers add cookies to other sites' requests too.
    """
    # Browsers send Sec-Fetch-Site only to HTTPS and loopback, but Origin with every POST.
    if site := request.headers.get("Sec-Fetch-Site"):
        is_ours = site == "same-origin"
    else:
        is_ours = request.headers.get("Origin", "").lower() == links_for(request).origin.lower()
    if not is_ours:
        raise Refusal(403, "cross_site_request", "This can only be sent from this server's pages.")


async def read_form(request: web.Request) -> dict[str, str]:
    """The filled-in fields of a form from one of our pages."""
    check_same_origin(request)
    body = await read_body(request)
    try:
        fields = parse_qsl(
            body.decode(), keep_blank_values=True, errors="strict", max_num_fields=1_000
        )
    except ValueError:
        raise Refusal(400, "invalid_form", "The body is not a form in UTF-8.") from None
    request[FORM] = form = {name: text for name, text in fields if text or name.startswith(SHOWN)}
    return form


def parse_form(
    form: Mapping[str, object],
    model: type[Model],
    known: Iterable[Fault] = (),
    rules: Callable[[Model], Iterable[Fault]] = lambda parsed: (),
) -> Model:
    """The fields as the `model` of a JSON route, or else all faults at once.

    Those include any that are `known` already, and those against the form's own `rules`.
    """
    adapter, faults = adapter_for(model), list(known)
    fields = {**form} | {
        name: read(text)
        for name, read in _number_readers(adapter).items()
        if isinstance(text := form.get(name), str)
    }
    try:
        parsed: Model = adapter.validate_python(fields, context=form)
    except ValidationError as error:
        faults += (found := faults_in(error))
        # The rules can still judge the other fields. A faulty item takes its list with it.
        gone = {it.path[:-1] if isinstance(it.path[-1], int) else it.path for it in found}
        try:
            parsed = adapter.validate_python(_without(fields, gone), context=form)
        except ValidationError:
            raise Refusal(400, "invalid_field", *faults) from None
    named = {fault.path[: end + 1] for fault in faults for end in range(len(fault.path))}
    broken = [*(parsed.faults() if isinstance(parsed, RequestModel) else ()), *rules(parsed)]
    refuse_if_any([*faults, *(fault for fault in broken if fault.path not in named)])
    return parsed


def _without(content: object, gone: set[FieldPath], at: FieldPath = ()) -> object:
    if isinstance(content, list):
        return [_without(item, gone, (*at, place)) for place, item in enumerate(content)]
    if isinstance(content, dict):
        kept = (name for name in content if (*at, name) not in gone)
        return {name: _without(content[name], gone, (*at, name)) for name in kept}
    return content


async def read_input(request: web.Request, model: type[Model]) -> Model:
    """A browser's form, or a program's JSON, in which no body counts as an empty one."""
    if wants_page(request):
        return parse_form(await read_form(request), model)
    return await read_json(request, model, is_optional=True)


def form_field(request: web.Request, name: str) -> str | None:
    """A field of the form that `read_input` has read."""
    text: str | None = request.get(FORM, {}).get(name)
    return text


@cache
def _number_readers(model: TypeAdapter[Any]) -> dict[str, Callable[[str], object]]:
    readers = {"integer": as_number, "number": _as_fraction}
    return {
        name: readers[each["type"]]
        for name, field in model.json_schema()["properties"].items()
        for each in field.get("anyOf", [field])
        if each.get("type") in readers
    }


def _as_fraction(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
