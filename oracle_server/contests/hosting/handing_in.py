"""A team hands in its source. All that could refuse its entry is decided here, not at the judge."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256
from itertools import count
from math import ceil
from pathlib import PureWindowsPath
from typing import Annotated, NamedTuple

from aiohttp import web
from pydantic import AfterValidator, Field, WithJsonSchema

from bots.protocol.languages import LANGUAGES, Source
from oracle_server.base.errors import Fault, Refusal
from oracle_server.base.tokens import new_id
from oracle_server.contests.core.field_types import Name
from oracle_server.contests.core.model import Contest, Team
from oracle_server.contests.core.teams import note_submission, note_try
from oracle_server.contests.entering.admission import Applicant, check_admission, lock_team
from oracle_server.contests.entering.door import ARRIVED_AT, Door, check_in_time, is_in_late_days
from oracle_server.contests.entering.entrance import too_soon
from oracle_server.contests.entering.refusal_log import RefusalLog
from oracle_server.contests.hosting.judges import judges_of
from oracle_server.contests.hosting.submissions import (
    Submission,
    check_is_hosted,
    last_among,
    submission_by,
    submissions_of_team,
)
from oracle_server.contests.hosting.unpacking import too_large, unpack
from oracle_server.database.pool import Connection, Queryable
from oracle_server.database.rows import insert_row
from oracle_server.settings import Settings
from oracle_server.web.fields import OneLine
from oracle_server.web.forms import Form, parse_form
from oracle_server.web.keys import STORAGE
from oracle_server.web.rates import charge
from oracle_server.web.uploads import File, Upload, read_parts

MAX_PENDING = 10


def _check_is_known(name: str) -> str:
    if name not in LANGUAGES:
        raise ValueError(f"should be one of {', '.join(LANGUAGES)}")
    return name


LanguageName = Annotated[
    str, AfterValidator(_check_is_known), WithJsonSchema({"type": "string", "enum": [*LANGUAGES]})
]


class NewSubmission(Applicant):
    source: Upload
    """One file, or a zip. The ending of its name, or the zip's main file, tells the language."""
    main: Annotated[str, Field(max_length=300), OneLine] | None = None
    """The main file's path in a zip, if several could be that and none is called `bot`."""
    software_version: Name | None = None
    """By default v1, v2 and so on, and for practice try 1, try 2 and so on."""
    practice: bool = False
    """Only try it, in a few games on each board. Nothing is ranked or spent."""
    language: LanguageName | None = None
    """Only for a source that is sent without a file's name."""


class Receipt(NamedTuple):
    submission: Submission
    is_new: bool
    """False if it is the team's last one, handed in again."""


@dataclass(frozen=True)
class Intake:
    _door: Door
    _settings: Settings
    _refusal_log: RefusalLog

    async def take(
        self, request: web.Request, contest: Contest, fields: Form, upload: File | None
    ) -> Receipt:
        """`fields` are a `NewSubmission`'s. A refusal changes nothing but the log of them."""
        check_is_hosted(contest)
        try:
            charge(request, "entries")  # refused tries too, or a join code could be guessed
            charge(request, "KiB of source", ceil(len(upload.content if upload else b"") / 1024))
            wanted, source = await asyncio.to_thread(_checked, contest, fields, upload)
            if wanted.practice:  # the disk's reserve is for what is ranked
                request.app[STORAGE].check_disk()
            async with self._door.turn(contest.id) as (connection, contest):
                return await self._store(connection, contest, wanted, source, request[ARRIVED_AT])
        except Refusal as refusal:
            self._refusal_log.note_entry(contest.id, fields, refusal)
            raise

    async def _store(
        self,
        connection: Connection,
        contest: Contest,
        wanted: NewSubmission,
        source: Source,
        now: datetime,
    ) -> Receipt:
        content = wanted.source.content
        team = await lock_team(connection, contest, wanted, self._settings.max_teams)
        check_admission(contest, team, wanted)
        own = await submissions_of_team(connection, team.id, with_tries=wanted.practice)
        earlier = [each for each in own if each.is_practice == wanted.practice]
        digest = sha256(content).hexdigest()
        again = _handed_in_before(team, earlier, digest, wanted.software_version)
        if again and again.main_path == source.main:
            return Receipt(again, is_new=False)
        await check_in_time(connection, contest, team, now)
        _check_interval(contest, earlier, now)
        await _check_language(connection, contest, source)
        _check_count(contest, earlier, self._settings)
        version = _version(contest, earlier, wanted)
        await (note_try if wanted.practice else note_submission)(connection, team)
        await insert_row(
            connection,
            "submissions",
            team_id=team.id,
            private_id=(private_id := new_id()),
            software_version=version,
            language=source.language,
            file_name=_file_name(wanted.source, wanted.language),
            main=source.main,
            source=content,
            sha256=digest,
            likeness=source.likeness,
            handed_in_at=now,
            is_late=not wanted.practice and await is_in_late_days(connection, contest, team, now),
            is_practice=wanted.practice,
        )
        return Receipt(await submission_by(connection, contest.id, private_id), is_new=True)


def _checked(contest: Contest, fields: Form, upload: File | None) -> tuple[NewSubmission, Source]:
    """Raises a `Refusal` with the faults of the fields and of the source together."""

    def unpacked(file: File) -> Source:
        return unpack(_file_name(file, fields.get("language")), file.content, fields.get("main"))

    given = {**fields, "source": upload or File("", b"", None)}
    try:
        wanted = parse_form(given, NewSubmission, _faults_in_form(contest, fields, upload))
    except Refusal as refusal:
        with refusal.adding_faults():
            if upload:
                unpacked(upload)
        raise
    return wanted, unpacked(wanted.source)


def _faults_in_form(contest: Contest, fields: Form, upload: File | None) -> Iterator[Fault]:
    if upload is None:
        words = "{field} is required: the bot's file, as `curl -F source=@bot.py` sends it."
        yield Fault("source", words, on_a_page="Choose a file to hand in.")
    if fields.get("team_token", "").strip():
        return
    if contest.takes_claims and not fields.get("team_name"):
        yield Fault("team_name", "{field} is required.", "Give a {field}, or your {@team_token}.")
    else:
        advice = "Choose a secret one." if contest.takes_claims else "It is on the roster."
        yield Fault("team_token", "{field} is required. " + advice)


async def read_source(request: web.Request) -> File | None:
    """None if the form has none. Text is taken as a file without a name."""
    if request.content_type != "multipart/form-data":
        message = "The body should be a multipart form, as `curl -F source=@bot.py` sends it."
        raise Refusal(400, "invalid_form", message)
    try:
        parts = await read_parts(request)
    except Refusal as refusal:
        raise too_large() if refusal.status == 413 else refusal from None
    uploads = [
        part if isinstance(part, File) else File("", part.encode(errors="replace"), None)
        for name, part in parts
        if name == "source"
    ]
    if uploads[1:]:
        raise Refusal(400, "invalid_source", "Send one file. Several go together in a zip.")
    return next((each for each in uploads if each.name or each.content), None)


def next_hand_in_at(
    contest: Contest, earlier: Sequence[Submission], now: datetime
) -> datetime | None:
    """None if the team need not wait. A bot that failed does not count."""
    interval = timedelta(seconds=contest.entry_interval_seconds)
    moments = (
        each.handed_in_at + interval for each in earlier if each.counts and not each.is_final
    )
    moment = max(moments, default=now)
    return moment if interval and moment > now else None


def plain_name(text: str) -> str:
    """Fit to be a file's name anywhere, and to stand in a header."""
    return re.sub(r"[^\w.-]+", "_", text, flags=re.ASCII).strip("._-")[-60:]


def _file_name(upload: File, language: str | None) -> str:
    if language in LANGUAGES:
        return LANGUAGES[language].starter_file
    given = PureWindowsPath(upload.name)
    return f"{plain_name(given.stem) or 'bot'}.{plain_name(given.suffix)}"


def _handed_in_before(
    team: Team, earlier: Sequence[Submission], digest: str, version: str | None
) -> Submission | None:
    last = last_among(earlier)
    if last is None or last.voided:
        return None
    if not last.is_pending and (team.regrant_waiting or not last.counts):
        return None
    return last if last.sha256 == digest and version in (None, last.software_version) else None


def _check_interval(contest: Contest, earlier: Sequence[Submission], now: datetime) -> None:
    if moment := next_hand_in_at(contest, earlier, now):
        seconds = ceil((moment - now).total_seconds())
        advice = "If its last bot fails, or is withdrawn from the queue, there is no wait."
        raise too_soon(now, seconds, advice if earlier[0].is_pending else "Nothing was handed in.")


async def _check_language(database: Queryable, contest: Contest, source: Source) -> None:
    judges = await judges_of(database, contest.id)
    if source.language not in judges.accepted:
        offered = ", ".join(LANGUAGES[name].label for name in judges.offered)
        raise Refusal(
            409,
            "no_such_judge",
            f"No judge of this contest has {LANGUAGES[source.language].label}, only {offered}.",
        )


def _check_count(contest: Contest, earlier: Sequence[Submission], settings: Settings) -> None:
    fault = None
    if sum(each.is_pending for each in earlier) >= MAX_PENDING:
        fault = f"{MAX_PENDING} bots in the queue. Wait for one, or withdraw one"
    elif sum(not each.is_final for each in earlier) >= settings.max_latest_entries:
        kind = "tries" if earlier[0].is_practice else "submissions"
        fault = f"{settings.max_latest_entries:,} {kind}"
    elif contest.ranked_entry == "first" and sum(e.counts for e in earlier) > settings.max_entries:
        fault = f"{settings.max_entries:,} training entries"
    if fault:
        raise Refusal(409, "too_many_entries", f"The team has its limit of {fault}.")


def _version(contest: Contest, earlier: Sequence[Submission], new: NewSubmission) -> str:
    if (wanted := new.software_version) is None:
        stem = "try " if new.practice else "v"
        used = {each.software_version for each in earlier}
        first = 1 + sum(not each.is_final for each in earlier)
        return next(name for number in count(first) if (name := f"{stem}{number}") not in used)
    is_taken = any(each.counts and each.software_version == wanted for each in earlier)
    if is_taken and contest.ranked_entry == "first":
        words = "The team has handed in this {field}. Choose another, or leave it out."
        raise Refusal(409, "already_entered", Fault("software_version", words))
    return wanted
