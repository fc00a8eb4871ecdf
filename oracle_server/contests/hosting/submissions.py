"""Submissions as they are stored."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from aiohttp import web

from bots.protocol.hosting import BoardUse, Cause, Outcome, SubmissionState, TriedGame
from bots.protocol.languages import LANGUAGES, Source
from oracle_server.base.errors import Refusal
from oracle_server.base.tokens import is_id
from oracle_server.contests.core.model import Contest
from oracle_server.contests.hosting.unpacking import unpack
from oracle_server.database.pool import Queryable
from oracle_server.web.declarations import FromRequest
from oracle_server.web.keys import DATABASE

MAX_CLAIMS = 10
"""After so many judges have failed with it, a bot waits for the organiser: it may be the cause."""

_SUBMISSIONS = f"""
    SELECT submissions.id, contest_id, submissions.team_id, teams.name AS team_name, private_id,
           submissions.software_version, language, file_name, main, sha256, likeness, handed_in_at,
           submissions.is_final, in_final, entry_id, outcome, was_played, is_late, is_practice,
           jsonb_path_query_array(usage, '$[*].outcome ? (@ != "played")') AS causes,
           lease_until > now() IS TRUE AS is_leased,
           claims >= {MAX_CLAIMS} AS has_had_all_claims,
           voided_at IS NOT NULL AS voided,
           (kind = 'ranked' AND voided_at IS NULL) IS TRUE AS is_ranked,
           (kind = 'ranked' AND NOT in_final AND entry_id < (
               SELECT max(later.entry_id) FROM submissions AS later
               WHERE later.team_id = submissions.team_id AND later.was_played AND (
                   SELECT kind = 'ranked' AND voided_at IS NULL
                   FROM entries WHERE id = later.entry_id
               )
           )) IS TRUE AS replaced
    FROM submissions
    JOIN teams ON teams.id = submissions.team_id
    JOIN contests ON contests.id = contest_id
    CROSS JOIN LATERAL (
        SELECT submissions.is_final AND handed_in_at >= final_start(contests, teams.ends_at) IS TRUE
    ) AS final (in_final)
    LEFT JOIN entries ON entries.id = entry_id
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
    main: str | None
    sha256: str
    likeness: str
    handed_in_at: datetime
    is_final: bool
    in_final: bool
    """It is a final's copy, and that final has not been called off."""
    entry_id: int | None
    outcome: Outcome | None
    was_played: bool
    """This stays true while it is rejudged."""
    is_late: bool
    is_practice: bool
    """A try, which only its team sees. It plays its rehearsal, and gets no entry."""
    causes: list[Cause]
    """For each board on which it had faults."""
    is_leased: bool
    has_had_all_claims: bool
    voided: bool
    is_ranked: bool
    replaced: bool
    """A later bot of its team is ranked instead."""

    @property
    def state(self) -> SubmissionState:
        if self.outcome:
            return "done" if self.outcome == "played" else "failed"
        return "running" if self.is_leased else "queued"

    @property
    def is_set_aside(self) -> bool:
        return self.state == "queued" and self.has_had_all_claims

    @property
    def route(self) -> str:
        """Private to the team."""
        return f"/contest/{self.contest_id}/bots/{self.private_id}"

    @property
    def stamp(self) -> int:
        """Orders a team's submissions in a browser. Its id would tell how busy rivals are."""
        return int(self.handed_in_at.timestamp() * 1_000_000)

    @property
    def main_path(self) -> str:
        return self.main or LANGUAGES[self.language].starter_file

    @property
    def is_pending(self) -> bool:
        return self.outcome is None

    @property
    def counts(self) -> bool:
        """Whether it has spent an entry, or may yet."""
        return self.state != "failed" and not (self.voided or self.is_practice)

    @property
    def is_rehearsed(self) -> bool:
        """A final has no rehearsal to fail, or a bot could choose to stay away from it."""
        return self.is_final or self.entry_id is not None

    @property
    def can_be_withdrawn(self) -> bool:
        """Not once it has played, or a team could take back a run that began badly."""
        return self.state == "queued" and not (self.entry_id or self.is_final)


def shown_to_their_team(contest: Contest, own: list[Submission]) -> list[Submission]:
    """A freeze hides further rounds, which would tell a team that it is among close leaders."""
    further = sorted(each.id for each in own if each.in_final)[1:] if contest.frozen else []
    return [each for each in own if each.id not in further]


def last_among(own: Sequence[Submission]) -> Submission | None:
    """The newest that the team has sent itself."""
    return next((each for each in own if not each.is_final), None)


def newest_that_counts(own: Sequence[Submission]) -> Submission | None:
    return last_among([each for each in own if each.counts])


def check_is_hosted(contest: Contest) -> None:
    if not contest.is_hosted:
        message = "This contest is not hosted: its teams run their own bots, and hand in no source."
        raise Refusal(409, "not_hosted", message)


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
    query = f"{_SUBMISSIONS} WHERE contest_id = $1 AND submissions.id = $2 AND NOT is_practice"
    if (row := await database.fetchrow(query, contest_id, number)) is None:
        raise Refusal(404, "unknown_submission", "The contest has no such submission.")
    return Submission(**row)


async def submissions_of_team(
    database: Queryable, team_id: int, *, with_tries: bool = False
) -> list[Submission]:
    """Newest first."""
    query = f"{_SUBMISSIONS} WHERE submissions.team_id = $1 AND ($2 OR NOT is_practice)"
    rows = await database.fetch(f"{query} ORDER BY 1 DESC", team_id, with_tries)
    return [Submission(**row) for row in rows]


async def submissions_of_contest(database: Queryable, contest_id: str) -> list[Submission]:
    """Newest first, and without the tries."""
    query = f"{_SUBMISSIONS} WHERE contest_id = $1 AND NOT is_practice ORDER BY 1 DESC"
    return [Submission(**row) for row in await database.fetch(query, contest_id)]


async def finals_of_contest(database: Queryable, contest_id: str) -> list[Submission]:
    """Oldest first."""
    query = f"{_SUBMISSIONS} WHERE contest_id = $1 AND submissions.is_final ORDER BY 1"
    return [Submission(**row) for row in await database.fetch(query, contest_id)]


async def report_on(database: Queryable, submission: Submission) -> tuple[str, list[BoardUse]]:
    """Its log, and what it has used."""
    query = "SELECT log, usage FROM submissions WHERE id = $1"
    log, usage = await database.fetchrow(query, submission.id) or ("", [])
    return log, usage


async def games_of_try(database: Queryable, submission: Submission) -> list[TriedGame]:
    query = "SELECT tried_games FROM submissions WHERE id = $1"
    return await database.fetchval(query, submission.id) or []


async def upload_of(database: Queryable, submission: Submission) -> bytes:
    """As it was handed in."""
    query = "SELECT source FROM submissions WHERE id = $1"
    return await database.fetchval(query, submission.id) or b""


async def source_of(database: Queryable, submission: Submission) -> Source:
    upload = await upload_of(database, submission)
    return await asyncio.to_thread(unpack, submission.file_name, upload, submission.main_path)
