"""A form that was refused is shown again, with what was typed and with its faults in its own words.

templates/forms.html puts each beside its field.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from aiohttp import web
from aiohttp.typedefs import Handler
from markupsafe import Markup

from oracle_server.base.errors import Choice, Fault, FieldName, Part, Refusal, as_fault, in_utc
from oracle_server.web.forms import FORM, Form
from oracle_server.web.replies import wants_page

_TIME = Markup('<time datetime="{}">{}</time>')


class Faults(list[Fault]):
    """Those of one rendering of a page."""

    _has_focused = False

    def at(self, name: str | None) -> list[Fault]:
        return [fault for fault in self if fault.place == name and name]

    def marks(self, name: str | None) -> Markup:
        """Attributes for the control of that name. A browser goes to the first one at fault."""
        if not self.at(name):
            return Markup()
        focus, self._has_focused = "" if self._has_focused else " autofocus", True
        return Markup(f' aria-invalid="true"{focus}')


class Rejected(NamedTuple):
    faults: Sequence[Fault]
    sent: Form


_REJECTED = web.RequestKey("rejected", Rejected)


def showing_refusals(handler: Handler, show_page: Handler) -> Handler:
    """When the handler refuses a form, answer with that page."""

    async def handle(request: web.Request) -> web.StreamResponse:
        try:
            return await handler(request)
        except Refusal as refusal:
            if not wants_page(request) or refusal.error == "cross_site_request":
                raise  # what another site has sent earns no private page
            request[_REJECTED] = Rejected(refusal.faults, request.get(FORM, {}))
            response = await show_page(request)
            response.set_status(refusal.status)
            return response

    return handle


def rejected(request: web.Request) -> Rejected:
    """Empty unless the page is being shown in answer to a refused form."""
    form: Rejected = request.get(_REJECTED, Rejected((), {}))
    return form


def in_words(
    faults: Iterable[Fault | str],
    labels: Mapping[str, str],
    choices: Mapping[str, Mapping[str, str]],
) -> Markup:
    """`labels` are what the page calls its fields, and `choices` what it calls their values."""

    def written(part: Part) -> str:
        match part:
            case FieldName((str(name), *_)):
                return f"“{labels[name]}”" if name in labels else name.replace("_", " ")
            case Choice(name, value):
                return f"“{choices.get(name, {}).get(value, value)}”"
            case datetime():
                return _TIME.format(part.astimezone(UTC).isoformat(), in_utc(part))
        return str(part)

    parts = (fault.parts(fault.on_a_page) for fault in map(as_fault, faults))
    sentences = (Markup().join(map(written, each)) for each in parts)
    return Markup(" ").join(each[:1].upper() + each[1:] for each in sentences)
