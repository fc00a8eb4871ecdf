"""All of a contest's source, for its organiser: which is alike, and all of it in one zip."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from functools import cache
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from typing_extensions import TypedDict

from bots.protocol.hosting import Cause, Outcome, SubmissionState
from bots.protocol.languages import LANGUAGES
from oracle_server.contests.hosting.handing_in import plain_name
from oracle_server.contests.hosting.order import Line
from oracle_server.contests.hosting.submissions import (
    Submission,
    source_of,
    submissions_of_contest,
    upload_of,
)
from oracle_server.contests.hosting.unpacking import unpack
from oracle_server.database.pool import Database
from oracle_server.web.spreadsheet import write_csv

_TWINS_NAMED = 10
_INDEX_COLUMNS = ("id", "team_name", "software_version", "handed_in_at", "state", "sha256")


class ListedSubmission(TypedDict):
    id: int
    team: int
    team_name: str
    software_version: str
    language: str
    file_name: str
    sha256: str
    handed_in_at: datetime
    final: bool
    """It is the copy that a final plays."""
    late: bool
    state: SubmissionState
    outcome: Outcome | None
    causes: list[Cause]
    """For each board on which it had faults, the most common one."""
    voided: bool
    replaced: bool
    set_aside: bool
    """Ten judges have failed with it. It waits until it is rejudged or dropped."""
    place: int | None
    """In the queue."""
    entry: int | None
    identical_to: list[str]
    """The first few other teams that handed in the same, white space and file names aside."""
    is_starter: bool
    """It is one of the starters, unchanged. Those are not marked as identical."""


async def list_submissions(
    database: Database, contest_id: str, line: Line
) -> list[ListedSubmission]:
    """Newest first."""
    submissions = await submissions_of_contest(database, contest_id)
    teams_with: dict[str, dict[str, None]] = defaultdict(dict)
    for each in reversed(submissions):
        if (
            each.likeness not in starter_likenesses()
            and len(teams_with[each.likeness]) <= _TWINS_NAMED
        ):
            teams_with[each.likeness][each.team_name] = None
    return [
        ListedSubmission(
            id=each.id,
            team=each.team_id,
            team_name=each.team_name,
            software_version=each.software_version,
            language=each.language,
            file_name=each.file_name,
            sha256=each.sha256,
            handed_in_at=each.handed_in_at,
            final=each.is_final,
            late=each.is_late,
            state=each.state,
            outcome=each.outcome,
            causes=each.causes,
            voided=each.voided,
            replaced=each.replaced,
            set_aside=each.is_set_aside,
            place=line.places.get(each.id),
            entry=each.entry_id,
            identical_to=[name for name in teams_with[each.likeness] if name != each.team_name],
            is_starter=each.likeness in starter_likenesses(),
        )
        for each in submissions
    ]


async def write_sources(database: Database, contest_id: str, file: IO[bytes]) -> None:
    """Each as it was handed in, so that its hash can be checked, with an index.

    Other checkers of similarity want a folder of files for each team, which `last/` has.
    """
    submissions = [
        each for each in await submissions_of_contest(database, contest_id) if not each.is_final
    ]
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("index.csv", _index(submissions))
        for each in submissions:
            await asyncio.to_thread(archive.writestr, _path(each), await upload_of(database, each))
        last = {each.team_id: each for each in reversed(submissions) if each.outcome != "withdrawn"}
        for each in last.values():
            for name, content in (await source_of(database, each)).files.items():
                await asyncio.to_thread(archive.writestr, f"last/{_folder(each)}/{name}", content)


def _folder(submission: Submission) -> str:
    return plain_name(f"{submission.team_name}-{submission.team_id}")


def _path(submission: Submission) -> str:
    version = plain_name(f"{submission.id}-{submission.software_version}")
    return f"{_folder(submission)}/{version}/{submission.file_name}"


def _index(submissions: Sequence[Submission]) -> bytes:
    rows = (asdict(each) | {"path": _path(each), "state": each.state} for each in submissions)
    return write_csv(["path", *_INDEX_COLUMNS], rows)


@cache
def starter_likenesses() -> frozenset[str]:
    return frozenset(
        unpack(each.starter_file, each.starter.encode()).likeness for each in LANGUAGES.values()
    )
