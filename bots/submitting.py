"""Hands a bot's source in to a hosted contest, and follows it to its result."""

import asyncio
import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from aiohttp import FormData
from yarl import URL

from bots.client.addresses import contest_url
from bots.client.applying import TokenKeeper
from bots.client.connection import Connection, connect, http_url
from bots.client.errors import ContestError, Refused
from bots.protocol.contests import ContestBasics
from bots.protocol.hosting import (
    LEFT_OUT,
    MAX_FILES,
    MAX_SOURCE_BYTES,
    MAX_UNPACKED_BYTES,
    Receipt,
    SubmissionReply,
)

_POLL_SECONDS = 0.5
_LONGEST_POLL_SECONDS = 15

_LEFT_OUT = (*LEFT_OUT, "node_modules", "*.key", "*.token")
_PROGRAM_SIGNATURES = (b"\x7fELF", b"\xcf\xfa\xed\xfe")  # Linux's, and a Mac's


class Source(NamedTuple):
    file_name: str
    content: bytes


def read_source(path: Path) -> Source:
    """A file as it is, or a folder as a zip. The same files always give the same zip."""
    try:
        if path.is_dir():
            source = Source("bot.zip", _zipped(path))
        else:
            with path.open("rb") as file:
                source = Source(path.name, file.read(MAX_SOURCE_BYTES + 1))
    except OSError as error:
        raise ContestError(f"cannot read {error.filename}: {error.strerror}") from None
    if len(source.content) > MAX_SOURCE_BYTES:
        raise ContestError(f"{path} is too large: a source may have {MAX_SOURCE_BYTES:,} bytes")
    return source


async def submit_source(
    url: str,
    source: Source,
    *,
    team: str | None = None,
    team_token: str | None = None,
    join_code: str | None = None,
    version: str | None = None,
    main: str | None = None,
    practice: bool = False,
    state_dir: Path | None = None,
    patience: float = 120.0,
    on_change: Callable[[SubmissionReply], None] = lambda submission: None,
    on_notice: Callable[[str], None] = lambda notice: None,
) -> SubmissionReply:
    """Returns once it is judged and scored. Raises `ContestError`."""
    given_url = contest_url(url)
    async with connect(patience, on_notice) as connection:
        contest = await connection.fetch(ContestBasics, given_url)
        if "bots" not in contest:
            raise ContestError("this contest takes no source. Play it with oracle-bot enter")
        bots_url = http_url(contest["bots"], given_url)
        if practice:
            await _check_knows_tries(connection, bots_url)
        keeper = TokenKeeper(contest, http_url(contest["entry"], given_url), team, state_dir)
        token = team_token or await keeper.token()
        fields = {
            "team_name": team,
            "team_token": token,
            "join_code": join_code,
            "software_version": version,
            "main": main,
            "practice": "true" if practice else None,
        }
        try:  # the same source again is the same submission, so this is safe to repeat
            receipt = await connection.persist(
                lambda: connection.request(Receipt, bots_url, _form(source, fields))
            )
        except Refused as refusal:
            raise keeper.explained(refusal) from None
        await keeper.keep(token, on_notice)
        for notice in (*receipt["warnings"], f"Follow it at {receipt['self']}"):
            on_notice(notice)
        submission: SubmissionReply = receipt
        while submission["state"] not in ("done", "failed") or submission["score_pending"]:
            on_change(submission)
            # Far back in the queue there is little news, and many others are asking.
            pause = _POLL_SECONDS * max(1, (submission["place"] or 0) / 5)
            await asyncio.sleep(min(pause, _LONGEST_POLL_SECONDS))
            submission = await connection.fetch(
                SubmissionReply, http_url(receipt["self"], bots_url)
            )
        return submission


async def _check_knows_tries(connection: Connection, bots_url: URL) -> None:
    """A server ignores a field that it does not know, and would hand the bot in."""
    described = await connection.fetch(dict[str, Any], http_url("../../openapi.json", bots_url))
    form = described.get("components", {}).get("schemas", {}).get("NewSubmission", {})
    if "practice" not in form.get("properties", {}):
        raise ContestError(
            "this server is too old for --practice, so nothing was sent. "
            "Try the bot on this machine with oracle-bot bench"
        )


def _form(source: Source, fields: dict[str, str | None]) -> FormData:
    given = {name: text for name, text in fields.items() if text is not None}
    form = FormData(given, quote_fields=False)
    form.add_field("source", source.content, filename=source.file_name)
    return form


def _zipped(folder: Path) -> bytes:
    packed, size = io.BytesIO(), 0
    with ZipFile(packed, "w") as archive:
        for count, file in enumerate(_files_in(folder), start=1):
            size += file.stat().st_size
            if count > MAX_FILES or size > MAX_UNPACKED_BYTES:
                raise ContestError(
                    f"with {file}, the folder has more than {MAX_FILES} files or "
                    f"{MAX_UNPACKED_BYTES:,} bytes. Give the bot a folder of its own"
                )
            name = file.relative_to(folder).as_posix()
            archive.writestr(ZipInfo(name), file.read_bytes(), ZIP_DEFLATED)
    return packed.getvalue()


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        is_target = path.name == "target" and any(
            (folder / name).exists() for name in ("pom.xml", "Cargo.toml")
        )
        if is_target or any(map(path.match, _LEFT_OUT)):
            continue
        if path.is_file():
            with path.open("rb") as file:
                is_built = file.read(4) in _PROGRAM_SIGNATURES
            yield from () if is_built else (path,)
        elif path.is_dir() and not path.is_symlink():
            yield from _files_in(path)
