"""Tells what a person has typed into a form from what its page showed."""

import hashlib
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from oracle_server.base.errors import Choice, Fault, Refusal
from oracle_server.web.fields import SHOWN
from oracle_server.web.forms import Form

_LONGEST_AS_IT_IS = 200
_PICKERS_STEP = timedelta(minutes=1)


def as_shown(value: object) -> str:
    """A long text is known by its hash, or a form would carry it twice."""
    text = value.isoformat() if isinstance(value, datetime) else str(value or "")
    text = text.replace("\r\n", "\n")
    return text if len(text) <= _LONGEST_AS_IT_IS else hashlib.sha256(text.encode()).hexdigest()


def is_typed(form: Form, name: str) -> bool:
    return as_shown(form.get(name)) != as_shown(form.get(SHOWN + name))


def edits_in(form: dict[str, str], stored: Mapping[str, object]) -> dict[str, object]:
    """Only what was typed, so that an old page undoes nothing.

    Typing over what has changed since is refused once. The form is then fit to be sent again.
    """
    typed = [name for name in stored if is_typed(form, name)]
    overtaken = [
        name
        for name in typed
        if SHOWN + name in form
        and as_shown(stored[name]) not in map(as_shown, (form[SHOWN + name], form.get(name)))
    ]
    if overtaken:
        form |= {SHOWN + name: as_shown(stored[name]) for name in overtaken}
        raise Refusal(
            409, "changed_meanwhile", *(_overtaken(name, stored[name]) for name in overtaken)
        )
    return {name: form.get(name) for name in typed}


def faults_in_join_code(form: Form) -> Iterator[Fault]:
    """One that the page suggested goes with its admission. One that was typed is never dropped."""
    is_asked_for = form.get("admission") == "join_code"
    if form.get("join_code") and is_typed(form, "join_code") and not is_asked_for:
        yield Fault(
            "join_code",
            "{field} is typed, but nobody would be asked for it. Empty it, or choose {@admission} "
            "{@admission=join_code}.",
        )


def faults_in_the_past(now: datetime, typed: Mapping[str, Any], *names: str) -> Iterator[Fault]:
    """Such as 8 AM for 8 PM. To do a thing now, the console has a button."""
    for name in names:
        if typed.get(name) and typed[name] < now - _PICKERS_STEP:
            yield Fault(name, "{field} has passed already. Check the date, and AM and PM.")


def _overtaken(name: str, value: object) -> Fault:
    return Fault(
        name,
        "{field} was changed after this page was opened, and is now {now}. Save again to replace "
        "that with yours.",
        now=value
        if isinstance(value, datetime)
        else Choice(name, str(value))
        if value
        else "empty",
    )
