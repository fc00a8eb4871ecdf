"""Submissions as they are stored, and their order in the queue."""

import asyncio
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from aiohttp import web

from bots.protocol.hosting import SubmissionState
from oracle_server.base.errors import Refusal
from oracle_server.base.tokens import is_id
from oracle_server.contests.hosting.unpacking import Source, unpack
from oracle_server.database.pool import Queryable
from oracle_server.web.declarations import FromRequest
from oracle_server.web.keys import DATABASE

_SUBMISSIONS = """
    SELECT submissions.id, contest_id, submissions.team_id, teams.name AS team_name, private_id,
           submissions.software_version, language, file_name, sha256, likeness, handed_in_at,
           submissions.is_final, entry_id, voided_at IS NOT NULL AS voided,
           coalesce(outcome, CASE WHEN lease_until > now() THEN 'running' END, 'queued') AS state
    FROM submissions
    JOIN teams ON teams.id = submissions.team_id AND contest_id IS NOT NULL
    LEFT JOIN entries ON entries.id = entry_id
"""

QUEUE = """
    SELECT submissions.id, contest_id,
           row_number() OVER (PARTITION BY team_id ORDER BY submissions.id) AS turn,
           (SELECT claimed_at FROM submissions AS earlier
            WHERE earlier.team_id = submissions.team_id AND outcome IS NOT NULL
              AND claimed_at IS NOT NULL
            ORDER BY id DESC LIMIT 1) AS served_at
    FROM submissions JOIN teams ON teams.id = team_id
    WHERE outcome IS NULL AND contest_id IS NOT NULL
"""
"""A team's bots are played one at a time, oldest first. `turn` counts them from 1."""

FAIR_ORDER = "turn, served_at NULLS FIRST, id"
"""Teams take turns: the one that a judge served longest ago comes first."""

IS_UNCLAIMED = "outcome IS NULL AND (lease_until > now()) IS NOT TRUE"

_PLACES = f"""
    SELECT id, row_number() OVER (ORDER BY {FAIR_ORDER})
    FROM ({QUEUE} AND contest_id = $1) AS queue JOIN submissions USING (id)
    WHERE {IS_UNCLAIMED}
"""


@dataclass(frozen=True, slots=True)
class Submission:
    """Without its source and its log, which are large."""

    id: int
    contest_id: str
    team_id: int
    team_name: str
    private_id: str = field(repr=False)
    software_version: str
    language: str
    file_name: str
    sha256: str
    likeness: str
    handed_in_at: datetime
    is_final: bool
    entry_id: int | None
    voided: bool
    state: SubmissionState

    @property
    def route(self) -> str:
        """Private to the team."""
        return f"/contest/{self.contest_id}/bots/{self.private_id}"

    @property
    def is_pending(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def counts(self) -> bool:
        """Whether it has spent an entry, or may yet."""
        return self.state != "failed" and not self.voided

    @property
    def can_be_withdrawn(self) -> bool:
        """Not once it has played, or a team could take back a run that began badly."""
        return self.state == "queued" and not (self.entry_id or self.is_final)


async def submission_by(database: Queryable, contest_id: str, private_id: str) -> Submission:
    """Raises a 404 `Refusal` if there is none."""
    query = f"{_SUBMISSIONS} WHERE contest_id = $1 AND private_id = $2"
    is_possible = is_id(contest_id) and is_id(private_id)
    row = await database.fetchrow(query, contest_id, private_id) if is_possible else None
    if row is None:
        raise Refusal(404, "unknown_bot", "There is no bot at this URI.")
    return Submission(**row)


async def submission_in(request: web.Request) -> Submission:
    """The one that the path names by its secret."""
    names = request.match_info
    return await submission_by(request.app[DATABASE], names["contest"], names["bot"])


SubmissionInPath = Annotated[Submission, FromRequest(submission_in)]


async def submission_with_id(database: Queryable, contest_id: str, number: int) -> Submission:
    query = f"{_SUBMISSIONS} WHERE contest_id = $1 AND submissions.id = $2"
    if (row := await database.fetchrow(query, contest_id, number)) is None:
        raise Refusal(404, "unknown_submission", "The contest has no such submission.")
    return Submission(**row)


async def submissions_of_team(database: Queryable, team_id: int) -> list[Submission]:
    """Newest first."""
    query = f"{_SUBMISSIONS} WHERE submissions.team_id = $1 ORDER BY 1 DESC"
    return [Submission(**row) for row in await database.fetch(query, team_id)]


async def submissions_of_contest(database: Queryable, contest_id: str) -> list[Submission]:
    """Newest first."""
    query = f"{_SUBMISSIONS} WHERE contest_id = $1 ORDER BY 1 DESC"
    return [Submission(**row) for row in await database.fetch(query, contest_id)]


async def places_in_queue(database: Queryable, contest_id: str) -> dict[int, int]:
    """From 1, by the ids of those that wait."""
    return {row[0]: row[1] for row in await database.fetch(_PLACES, contest_id)}


async def is_rehearsed(database: Queryable, submission: Submission) -> bool:
    """A final has no rehearsal to fail, or a bot could refuse to play and keep a lucky score."""
    if submission.entry_id or not submission.is_final:
        return submission.entry_id is not None
    own = await submissions_of_team(database, submission.team_id)
    return any(each.state == "done" and each.sha256 == submission.sha256 for each in own)


async def log_of(database: Queryable, submission: Submission) -> str:
    return await database.fetchval("SELECT log FROM submissions WHERE id = $1", submission.id) or ""


async def upload_of(database: Queryable, submission: Submission) -> bytes:
    """As it was handed in."""
    query = "SELECT source FROM submissions WHERE id = $1"
    return await database.fetchval(query, submission.id) or b""


async def source_of(database: Queryable, submission: Submission) -> Source:
    upload = await upload_of(database, submission)
    return await asyncio.to_thread(unpack, submission.file_name, upload)
