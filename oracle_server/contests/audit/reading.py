"""Reads a record of any size, however it was indented, ordered or encoded when it was saved."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from typing import IO, Any, TypeVar

import ijson
from pydantic import TypeAdapter, ValidationError

from contest.competition.audit.auditor import audit
from contest.competition.audit.record import (
    FORMAT,
    FORMAT_WITHOUT_RULES,
    Fault,
    GameRecord,
    Summary,
)
from oracle_server.base.text import encoding_of

Part = TypeVar("Part")

_MAX_DEPTH = 16  # a record has 6 levels
_SUMMARY = TypeAdapter(Summary)
_GAME = TypeAdapter(GameRecord)
_NO_TEXT = "The file is not text in UTF-8 or UTF-16. Download the record again."


def verify_file(file: IO[bytes], commitment: str | None = None) -> Summary:
    """Raises the first `Fault`. The games get a pass of their own: keys may be in any order."""
    encoding = _encoding_of(file)
    _check_beginning(_AsUtf8(file, encoding))
    summary = _read_summary(_AsUtf8(file, encoding))
    audit(summary, _read_games(_AsUtf8(file, encoding)), commitment)
    return summary


def _encoding_of(file: IO[bytes]) -> str:
    """A record may be larger than the memory, so the first part that is not ASCII speaks for it."""
    file.seek(0)
    parts = iter(partial(file.read, 2**16), b"")
    first = next(parts, b"")
    telling = next((part for part in chain([first], parts) if not part.isascii()), first)
    if encoding := encoding_of(telling):
        return encoding
    raise Fault(_NO_TEXT)


class _AsUtf8:
    """A file from its start."""

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        file.seek(0)
        self._file = file
        self._decoder = codecs.getincrementaldecoder(encoding)()

    def read(self, size: int) -> bytes:
        while True:
            chunk = self._file.read(size)
            if (text := self._decoder.decode(chunk, final=not chunk)) or not chunk:
                return text.encode()


def _check_beginning(text: _AsUtf8) -> None:
    """A saved web page, a code fence or a failed download is plain at a glance."""
    with _explaining_damage():
        beginning = text.read(256).decode()
    if not beginning:
        raise Fault("The file is empty.")
    if (shown := beginning.strip()[:16]) and not shown.startswith("{"):
        raise Fault(f"This is not an audit record: it begins with {shown!r}, not with a brace.")


def _read_summary(text: _AsUtf8) -> Summary:
    with _explaining_damage():
        fields = _without_games(ijson.basic_parse(text, use_float=True))
    if isinstance(fields, dict) and "error" in fields and "message" in fields:
        raise Fault(f"This is a server's refusal, not a record: {fields['message']!r}")
    if not isinstance(fields, dict) or fields.get("format") not in (FORMAT, FORMAT_WITHOUT_RULES):
        raise Fault(f'This is not an audit record: it lacks "format": "{FORMAT}".')
    if fields.get("games") != []:
        raise Fault("The record is damaged: it has no list of games.")
    if stray := [key for key in fields if key.startswith("games.")]:  # ijson takes it for a path
        raise Fault(f"The record is damaged: it has the key {stray[0]!r}.")
    return _validated(_SUMMARY, fields, "")


def _read_games(text: _AsUtf8) -> Iterator[GameRecord]:
    with _explaining_damage():
        for number, game in enumerate(ijson.items(text, "games.item", use_float=True)):
            yield _validated(_GAME, game, f"games.{number}.")


def _without_games(events: Iterator[tuple[str, Any]]) -> object:
    builder = ijson.ObjectBuilder()
    keys: list[set[str]] = []  # of each object or list that is open
    in_games = False
    for event, value in events:
        depth = len(keys)
        if event in ("start_map", "start_array"):
            keys.append(set())
            if depth == _MAX_DEPTH:
                raise Fault("The record is damaged: it is nested too deeply.")
        elif event in ("end_map", "end_array"):
            keys.pop()
            depth -= 1
        elif event == "map_key":
            if value in keys[-1]:  # programs differ on which of the two counts
                raise Fault(f"The record is damaged: an object has the key {value!r} twice.")
            keys[-1].add(value)
            if depth == 1:
                in_games = value == "games"
        if not (in_games and depth > 1):
            builder.event(event, value)
    return builder.value


def _validated(model: TypeAdapter[Part], value: object, path: str) -> Part:
    with suppress(ValidationError):
        return model.validate_python(value, strict=True)
    try:
        return model.validate_python(_with_integers(value), strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        path += ".".join(map(str, fault["loc"]))
        raise Fault(f"The record is damaged at {path.rstrip('.')}: {fault['msg']}.") from None


def _with_integers(value: object) -> object:
    """Some programs write 4 as 4.0."""
    match value:
        case float() if value.is_integer():
            return int(value)
        case list():
            return list(map(_with_integers, value))
        case dict():
            return {key: _with_integers(item) for key, item in value.items()}
    return value


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise Fault(_NO_TEXT) from None
    except ijson.JSONError as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise Fault(f"The file is cut short, or is not JSON ({reason!r}).") from None
