"""Tells what a person has typed into a form from what its page showed."""

import hashlib
from collections.abc import Mapping
from datetime import datetime

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.schedule import in_utc
from oracle_server.web.fields import SHOWN
from oracle_server.web.forms import Form

_LONGEST_AS_IT_IS = 200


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
        changes = " ".join(
            f"{name} was changed after this page was opened, and is now {_in_words(stored[name])}."
            for name in overtaken
        )
        raise Refusal(409, "changed_meanwhile", f"{changes} Save again to replace that with yours.")
    return {name: form.get(name) for name in typed}


def join_code_in(form: Form) -> str | None:
    """One that the page suggested goes with its admission. One that was typed is never dropped."""
    if form.get("admission") == "join_code":
        return form.get("join_code")
    if form.get("join_code") and is_typed(form, "join_code"):
        raise Refusal(
            400,
            "invalid_field",
            "join_code is typed, but nobody would be asked for it. Empty it, or choose admission "
            '"join_code".',
        )
    return None


def _in_words(value: object) -> str:
    return in_utc(value) if isinstance(value, datetime) else f"“{value}”" if value else "empty"
