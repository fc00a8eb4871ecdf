"""Reads a record of any size, from a file, a pipe or a server, however it was laid out."""

import asyncio
import codecs
import gzip
import json
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar, get_args

import ijson
from pydantic import TypeAdapter, ValidationError

from bots.client.errors import ContestError
from bots.client.records import download_record
from contest.competition.audit.auditor import audit
from contest.competition.audit.record import (
    FORMAT,
    Fault,
    Format,
    GameRecord,
    Summary,
)
from oracle_server.base.errors import OperatorError

_GZIP_SIGNATURE = b"\x1f\x8b"
Part = TypeVar("Part")

_MAX_DEPTH = 16  # a record has 6 levels
_SUMMARY = TypeAdapter(Summary)
_GAME = TypeAdapter(GameRecord)
_NO_TEXT = "The file is not text in UTF-8 or UTF-16. Download the record again."


@contextmanager
def opened(source: str) -> Iterator[IO[bytes]]:
    """A file that can be read more than once. `-` is the standard input."""
    with ExitStack() as stack:

        def copy_of(original: IO[bytes] | gzip.GzipFile) -> IO[bytes]:
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(original, copy)
            return copy

        file: IO[bytes]
        try:
            if source.lower().startswith(("http://", "https://")):
                file = stack.enter_context(tempfile.TemporaryFile())
                asyncio.run(download_record(source, file))
            else:
                file = sys.stdin.buffer if source == "-" else Path(source).open("rb")  # noqa: SIM115
                stack.enter_context(file)
                file = file if file.seekable() else copy_of(file)
            file.seek(0)
            if file.read(2) == _GZIP_SIGNATURE:
                file.seek(0)
                file = copy_of(gzip.GzipFile(fileobj=file, mode="rb"))
        except ContestError as error:
            raise OperatorError(str(error)) from None
        except (OSError, EOFError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise OperatorError(f"Cannot read {source}: {reason}.") from None
        yield file


def verify_file(file: IO[bytes], commitment: str | None = None) -> Summary:
    """Raises the first `Fault`. The games get a pass of their own: keys may be in any order."""
    _check_beginning(file)
    summary = _read_summary(file)
    audit(summary, _read_games(file), commitment)
    return summary


def _pieces(file: IO[bytes]) -> Iterator[str]:
    """The text that `json.loads` would see, which may be too large for it."""
    file.seek(0)
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    return codecs.iterdecode(iter(partial(file.read, 2**16), b""), encoding)


def _stream(file: IO[bytes]) -> object:
    return ijson.from_iter(map(str.encode, _pieces(file)))


def _check_beginning(file: IO[bytes]) -> None:
    """A saved web page, a code fence or a failed download is plain at a glance."""
    with _explaining_damage():
        beginning = next(_pieces(file), "")
    if not beginning:
        raise Fault("The file is empty.")
    if (shown := beginning.strip()[:16]) and not shown.startswith("{"):
        raise Fault(f"This is not an audit record: it begins with {shown!r}, not with a brace.")


def _read_summary(file: IO[bytes]) -> Summary:
    with _explaining_damage():
        fields = _without_games(ijson.basic_parse(_stream(file), use_float=True))
    if isinstance(fields, dict) and "error" in fields and "message" in fields:
        raise Fault(f"This is a server's refusal, not a record: {fields['message']!r}")
    if not isinstance(fields, dict) or fields.get("format") not in get_args(Format):
        raise Fault(f'This is not an audit record: it lacks "format": "{FORMAT}".')
    if fields.get("games") != []:
        raise Fault("The record is damaged: it has no list of games.")
    if stray := [key for key in fields if key.startswith("games.")]:  # ijson takes it for a path
        raise Fault(f"The record is damaged: it has the key {stray[0]!r}.")
    return _validated(_SUMMARY, fields, "")


def _read_games(file: IO[bytes]) -> Iterator[GameRecord]:
    with _explaining_damage():
        for number, game in enumerate(ijson.items(_stream(file), "games.item", use_float=True)):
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
    try:
        return model.validate_python(value, strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        path += ".".join(map(str, fault["loc"]))
        raise Fault(f"The record is damaged at {path.rstrip('.')}: {fault['msg']}.") from None


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise Fault(_NO_TEXT) from None
    except ijson.JSONError as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise Fault(f"The file is cut short, or is not JSON ({reason!r}).") from None
