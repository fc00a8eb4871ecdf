"""Creating a contest with a form."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from typing import Any

from aiohttp import web

from contest.generators.built_in import BUILT_IN
from oracle_server.base.errors import Fault, Refusal, invalid
from oracle_server.contests.core.editing import new_join_code
from oracle_server.contests.core.schedule import TIMES
from oracle_server.contests.frame import access
from oracle_server.contests.frame.console import done
from oracle_server.contests.frame.edits import as_shown, faults_in_join_code, is_typed
from oracle_server.contests.setup.board_fields import (
    BOARD_FIELDS,
    MAX_BOARDS_IN_THE_FORM,
    boards_from,
    boards_in,
    preview_of,
    suffix_of,
    with_boards,
)
from oracle_server.contests.setup.creating import create_for
from oracle_server.contests.setup.new_contest import NewBoard, NewContest
from oracle_server.contests.setup.presets import PRESETS, with_preset
from oracle_server.web.declarations import ANYBODY
from oracle_server.web.fields import SHOWN, as_number
from oracle_server.web.forms import Form, parse_form
from oracle_server.web.keys import SETTINGS
from oracle_server.web.pages import page
from oracle_server.web.rejected import Faults, rejected
from oracle_server.web.routes import Routes

# The form has applied its preset already, and asks for the others in ways of its own.
_NOT_AS_TYPED = {
    "preset",
    "listed",
    "join_code",
    "oraclefactories",
    "boards",
    *NewBoard.model_fields,
}
_AS_TYPED = NewContest.model_fields.keys() - _NOT_AS_TYPED
_ALSO_TYPED = ("join_code", "oraclefactories", "creation_token")
_CLASSIC = {"base": 6, "length": 4, "games": 300, "preset": "classic"} | {
    name: NewContest.model_fields[name].default
    for name in (
        "codes",
        "scoring",
        "ranked_entry",
        "decided_by",
        "final_seconds",
        "play",
        "admission",
        "guess_seconds",
        "run_seconds",
    )
}
"""The form's one choice that is no preset: the protocol's default contest."""

routes = Routes()


@routes.page("GET /newcontest", ANYBODY)
async def show_form(request: web.Request) -> web.Response:
    sent = rejected(request).sent
    return _form_page(request, sent or _preset_fields(request.query.get("preset", "jam")))


# Not /newcontest, since `curl -d` labels its JSON as a form.
@routes.page("POST /newcontest/form", ANYBODY, refused_on=show_form)
async def create_from_form(request: web.Request, form: Form) -> web.Response:
    if "choose_preset" in form:
        return _form_page(request, _with_other_preset(form, form["choose_preset"]))
    if "show_codes" in form:
        return _form_page(request, form)
    if "add_board" in form or "remove_board" in form:
        removed = as_number(form.get("remove_board", ""))
        boards = [each for n, each in enumerate(boards_in(form), start=1) if n != removed]
        boards += [{}] * ("add_board" in form)
        return _form_page(request, with_boards({**form, "has_own_boards": "yes"}, boards))
    creation_token = form.get("creation_token", "").strip() or None
    if access.is_operators_browser(request):
        creation_token = request.app[SETTINGS].admin_token
    try:
        wanted = _wanted(form)
    except Refusal as refusal:
        with refusal.adding_faults():
            if request.app[SETTINGS].creation_token:
                access.check_may_create(request, creation_token)
        raise
    contest, token = await create_for(request, wanted, creation_token)
    response = done(request, contest, "create")
    access.sign_in(request, response, contest, token)
    return response


def _form_page(request: web.Request, form: Form) -> web.Response:
    return page(
        request,
        "organiser_new.html",
        faults=Faults(map(_on_the_form, rejected(request).faults)),
        as_shown=as_shown,
        sent=form,
        board_suffixes=list(map(suffix_of, range(len(boards_in(form))))),
        previews=list(map(preview_of, boards_in(form))),
        generators={name: each.label for name, each in BUILT_IN.items()},
        max_boards=MAX_BOARDS_IN_THE_FORM,
        presets=PRESETS,
        needs_token=request.app[SETTINGS].creation_token is not None
        and not access.is_operators_browser(request),
    )


def _on_the_form(fault: Fault) -> Fault:
    match fault.path:
        case ("boards", int(number), str(name)):
            words = "On board {number}, " + fault.words
            fault = Fault(name, words, "", **fault.values, number=number + 1)
            fault.place = name + suffix_of(number)
        case ("oraclefactories", int(number)):
            fault.on_a_page = f"On line {number + 1}, {fault.on_a_page}"
        case ("games_per_orclefactory",):
            fault.place = "games"
    return fault


def _preset_fields(preset: str, **times: str) -> Form:
    if preset not in (names := [*PRESETS, "classic"]):
        raise invalid("preset", "{field} should be one of {names}.", names=", ".join(names))
    fields: dict[str, Any] = _CLASSIC | with_preset({"preset": preset, **times})
    boards = fields.pop("boards", None) or [{n: fields[n] for n in ("base", "length", "games")}]
    form = with_boards({name: str(value) for name, value in fields.items()}, boards)
    return {**form, **{SHOWN + name: text for name, text in form.items()}, "listed": "on"}


def _with_other_preset(form: Form, preset: str) -> Form:
    """Whatever was typed stays, and the rest is the new preset's."""
    typed = [name for name in (*_AS_TYPED, *_ALSO_TYPED) if is_typed(form, name)]
    times = {name: form[name] for name in typed if name in TIMES and name in form}
    fields = dict(_preset_fields(preset, **times))
    for name in ["listed", *typed, *(SHOWN + name for name in typed)]:
        fields.pop(name, None)
        fields |= {name: form[name]} if name in form else {}
    boards = boards_in(form)
    if "has_own_boards" in form or any(is_typed(b, n) for b in boards for n in BOARD_FIELDS):
        return with_boards(fields | {"has_own_boards": "yes"}, boards)
    return fields


def _times_that_follow(form: Form) -> dict[str, object]:
    """What organiser-times.js does as one types, for a browser that has not run it."""
    typed = {name: form[name] for name in TIMES if name in form and is_typed(form, name)}
    has_scripts = any(form.get(SHOWN + name) == "typed" for name in TIMES)
    if has_scripts or not typed.keys() & {"starts_at", "ends_at"}:
        return {}
    suggested = with_preset({"preset": form.get("preset"), **typed})
    return {name: suggested[name] for name in TIMES if name in suggested and name in form}


def _wanted(form: Form) -> NewContest:
    fields: dict[str, object] = {name: form[name] for name in _AS_TYPED if name in form}
    fields |= _times_that_follow(form)
    fields["listed"] = "listed" in form
    faults = list(faults_in_join_code(form))
    if form.get("admission") == "join_code":
        fields["join_code"] = form.get("join_code") or new_join_code()
    # What a preset suggested gives way to other choices. What was typed is for the model to refuse.
    for name in ("entry_interval_seconds", "decided_by"):
        if form.get("ranked_entry") != "latest" and not is_typed(form, name):
            fields.pop(name, None)
    needs_private_codes = form.get("play") == "hosted" or form.get("oraclefactories", "").strip()
    if needs_private_codes and not is_typed(form, "codes"):
        fields["codes"] = "private"
    boards = list(boards_from(form, faults))
    if (factories := form.get("oraclefactories", "").split()) and boards[1:]:
        faults.append(Fault("oraclefactories", "Factories play one board. Remove the others."))
    elif factories:
        fields["oraclefactories"] = factories
        fields["games_per_orclefactory"] = boards[0].pop("games", None)
    elif form.get("codes") == "all":
        for board in boards:
            if board.get("games") == board.get(SHOWN + "games"):
                board.pop("games", None)
    fields |= {"boards": boards} if boards[1:] else boards[0]
    return parse_form(fields, NewContest, faults, partial(_faults_in_form, form))


def _faults_in_form(form: Form, wanted: NewContest) -> Iterator[Fault]:
    """JSON gets warnings for these. A person can still put them right."""
    for idle in wanted.idle_fields():
        name = str(idle.place)
        if is_typed(form, name) and getattr(wanted, name) != NewContest.model_fields[name].default:
            yield idle
    if wanted.ends_at and wanted.ends_at <= datetime.now(UTC):
        yield Fault("ends_at", "{field} has passed already.")
