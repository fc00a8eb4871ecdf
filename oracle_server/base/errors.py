"""The two errors that are told to people: a refused request, and a mistake of the operator."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from string import Formatter
from typing import NamedTuple, TypeAlias

FAULTS_TOLD = 5

FieldPath: TypeAlias = tuple[str | int, ...]


class FieldName(NamedTuple):
    path: FieldPath

    def __str__(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return "".join(steps).removeprefix(".")


class Choice(NamedTuple):
    """A value of a field, for which a form may have words of its own."""

    field: str
    value: str

    def __str__(self) -> str:
        return f'"{self.value}"'


Part: TypeAlias = str | FieldName | Choice | datetime
"""Of a sentence. JSON and a page each have their own way of writing all but plain text."""


class Fault:
    """One thing that is wrong with a request: the field that it is about, if any, and its values.

    `words` is a literal template, and whatever a user has sent goes among the `values`. In it,
    `{field}` is this field, `{@codes}` is another, and `{@codes=all}` is a value of that one.
    `on_a_page` replaces words whose advice suits only a program.
    """

    def __init__(
        self, field: str | FieldPath, words: str, /, on_a_page: str = "", **values: object
    ) -> None:
        self.path: FieldPath = (field,) if isinstance(field, str) else field
        self.words, self.on_a_page, self.values = words, on_a_page or words, values
        self.place = self.path[0] if self.path else None
        """The name of a form's control for it."""

    def __str__(self) -> str:
        return in_plain_words(self.parts(self.words))

    def parts(self, words: str) -> Iterator[Part]:
        for text, name, form, _ in Formatter().parse(words):
            yield text
            if name == "field":
                yield FieldName(self.path)
            elif name and name.startswith("@"):
                field, _, value = name[1:].partition("=")
                yield Choice(field, value) if value else FieldName((field,))
            elif name:
                given = self.values[name]
                yield given if isinstance(given, Choice | datetime) else format(given, form or "")


class Refusal(Exception):
    """Carries an HTTP status, a stable code for programs, and what was wrong."""

    def __init__(
        self,
        status: int,
        error: str,
        *faults: Fault | str,
        retry_after: int | None = None,
    ) -> None:
        """A fault that is plain text is about no one field."""
        self.status, self.error, self.retry_after = status, error, retry_after
        self.faults = [as_fault(fault) for fault in faults]

    def __str__(self) -> str:
        return self.message

    @property
    def message(self) -> str:
        """For programs, which are told the first few faults."""
        return " ".join(map(str, self.faults[:FAULTS_TOLD]))

    @contextmanager
    def adding_faults(self) -> Iterator[None]:
        """Takes on those of any refusal in the block, so that a form can tell all at once."""
        try:
            yield
        except Refusal as other:
            self.faults += other.faults


def as_fault(fault: Fault | str) -> Fault:
    return Fault((), "{text}", text=fault) if isinstance(fault, str) else fault


def invalid(field: str, words: str, /, **values: object) -> Refusal:
    return Refusal(400, "invalid_field", Fault(field, words, "", **values))


def refuse_if_any(faults: Iterable[Fault]) -> None:
    if found := list(faults):
        raise Refusal(400, "invalid_field", *found)


def in_plain_words(parts: Iterable[Part]) -> str:
    return "".join(in_utc(part) if isinstance(part, datetime) else str(part) for part in parts)


def in_utc(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def database_away() -> Refusal:
    words = (
        "The database is not answering. Try again shortly; a guess that carries its attempt "
        "number is never counted twice."
    )
    fault = Fault((), words, on_a_page="The database is not answering. Try again shortly.")
    return Refusal(503, "database_away", fault, retry_after=1)


class OperatorError(Exception):
    """A command prints it instead of a traceback. It says what to do, and holds no secret."""
