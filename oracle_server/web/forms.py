"""Forms that people post from our own pages, some of them to routes that also take JSON."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple, TypeAlias, TypeVar
from urllib.parse import parse_qsl

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import TypeAdapter, ValidationError

from oracle_server.base.errors import Refusal
from oracle_server.web.bodies import adapter_for, read_body, read_json, refusal_for
from oracle_server.web.fields import SHOWN, as_number
from oracle_server.web.links import links_for
from oracle_server.web.replies import private_reply, wants_page

Model = TypeVar("Model")

Form: TypeAlias = Mapping[str, str]

FORM = web.RequestKey("form", dict)
"""The fields that were posted, kept in case the form has to be shown again."""


class Rejected(NamedTuple):
    """A form that was refused, to be shown again with what was typed into it."""

    message: str
    fields: Mapping[str, str]


_REJECTED = web.RequestKey("rejected", Rejected)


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


def parse_form(form: Mapping[str, object], model: type[Model]) -> Model:
    """The fields as the `model` of a JSON route."""
    numbers = {
        name: as_number(text)
        for name in _whole_numbers(adapter_for(model))
        if isinstance(text := form.get(name), str)
    }
    try:
        return adapter_for(model).validate_python({**form, **numbers}, context=form)
    except ValidationError as error:
        raise refusal_for(error, "The form") from None


def see_other(request: web.Request, route: str) -> web.Response:
    return web.Response(status=303, headers={"Location": links_for(request).path(route)})


async def read_input(request: web.Request, model: type[Model]) -> Model:
    """A browser's form, or a program's JSON, in which no body counts as an empty one."""
    if wants_page(request):
        return parse_form(await read_form(request), model)
    return await read_json(request, model, is_optional=True)


def form_field(request: web.Request, name: str) -> str | None:
    """A field of the form that `read_input` has read."""
    text: str | None = request.get(FORM, {}).get(name)
    return text


def reply_or_see(
    request: web.Request, route: str, content: object = None, *, status: int = 200
) -> web.Response:
    """Send a browser on to `route`. A program gets `content`, or 204 if there is none."""
    return see_other(request, route) if wants_page(request) else private_reply(content, status)


def showing_refusals(handler: Handler, show_page: Handler) -> Handler:
    """When the handler refuses a form, answer with that page, which can ask `rejected` why."""

    async def handle(request: web.Request) -> web.StreamResponse:
        try:
            return await handler(request)
        except Refusal as refusal:
            if not wants_page(request) or refusal.error == "cross_site_request":
                raise  # what another site has sent earns no private page
            request[_REJECTED] = Rejected(refusal.on_a_page, request.get(FORM, {}))
            response = await show_page(request)
            response.set_status(refusal.status)
            return response

    return handle


def rejected(request: web.Request) -> Rejected:
    """Empty unless the page is being shown in answer to a refused form."""
    form: Rejected = request.get(_REJECTED, Rejected("", {}))
    return form


@cache
def _whole_numbers(model: TypeAdapter[Any]) -> list[str]:
    return [
        name
        for name, field in model.json_schema()["properties"].items()
        if any(each.get("type") == "integer" for each in field.get("anyOf", [field]))
    ]
