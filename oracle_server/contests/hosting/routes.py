"""The routes of a hosted contest, for its teams and its organiser."""

import tempfile
from statistics import fmean

from aiohttp import web
from typing_extensions import TypedDict

from bots.protocol.hosting import REHEARSED_GAMES, SubmissionReply
from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.model import Contest, Organiser
from oracle_server.contests.entering.door import at_the_door
from oracle_server.contests.frame.access import ORGANISER, ORGANISER_READING
from oracle_server.contests.frame.paths import CONTEST, SAME_CONTEST, ContestInPath, SubmissionId
from oracle_server.contests.hosting import handing_in, listing
from oracle_server.contests.hosting.handing_in import Intake, NewSubmission
from oracle_server.contests.hosting.listing import ListedSubmission
from oracle_server.contests.hosting.order import line_of
from oracle_server.contests.hosting.queue import Queue, drop, drop_all
from oracle_server.contests.hosting.status import Status, StatusReader
from oracle_server.contests.hosting.submissions import (
    SubmissionInPath,
    submission_with_id,
    upload_of,
)
from oracle_server.contests.standings.model import figures_of
from oracle_server.database.pool import Database
from oracle_server.web.declarations import (
    ANYBODY,
    HOLDER,
    NUMBER,
    Link,
    Parameter,
    Reply,
    Topic,
    id_in,
)
from oracle_server.web.links import Links
from oracle_server.web.replies import download
from oracle_server.web.routes import Routes
from oracle_server.web.uploads import read_fields, receive_parts
from oracle_server.web.warnings import warn, warn_of_near_misses

HOSTING = Topic(
    "Hosting",
    "In a hosted contest a team hands in its source, and a judge builds and plays it.",
    {
        "contest": CONTEST,
        "bot": Parameter("The end of the submission's URI.", "unknown_bot"),
        "submission": Parameter("The submission's `id`.", "unknown_submission", NUMBER),
        "lease": Parameter("The end of the lease's URI.", "unknown_lease"),
    },
)


class SubmissionsReply(TypedDict):
    submissions: list[ListedSubmission]
    judges: int
    """How many are running."""
    languages: list[str]
    """Those that they have."""
    judge_faults: list[str]
    """Why judges have stopped, or have given up a language."""
    awaits_permission: bool
    """The server has judges, which serve this contest only once the operator has allowed it."""
    wait_seconds: int | None
    """An estimate, until the queue is empty."""


ALL_SUBMISSIONS = Reply(200, "All submissions, newest first.")
_SOURCE = Reply(200, "The file as it was handed in.", file="application/octet-stream")

routes = Routes(HOSTING)


@routes.api(
    "POST /contest/{contest}/bots",
    ANYBODY,
    Reply(
        202,
        "It is in the queue.",
        links=[
            Link("showBot downloadOwnSource withdrawBot", {**SAME_CONTEST, "bot": id_in("self")})
        ],
    ),
    body=NewSubmission,
    is_multipart=True,
    example={"source": "@bot.py", "team_name": "Ants", "team_token": "a-secret-of-our-own"},
    refusals={
        400: "invalid_source",
        403: "not_admitted",
        409: "not_hosted no_such_judge already_entered not_started contest_ended contest_full "
        "too_many_entries",
        413: "source_too_large",
        429: "rate_limited too_soon",
        503: "entrance_busy disk_low",
    },
    first=at_the_door(receive_parts),
)
async def hand_in(
    request: web.Request,
    links: Links,
    contest: ContestInPath,
    intake: Intake,
    status_reader: StatusReader,
) -> SubmissionReply:
    """Hand in a bot, or only try it.

    Sending the team's last source again returns that submission, so a request can be repeated.
    """
    upload, fields = await handing_in.read_source(request), await read_fields(request)
    warn_of_near_misses(request, fields, NewSubmission)
    submission, is_new = await intake.take(request, contest, fields, upload)
    if not is_new:
        warn(request, f"This is {submission.software_version} again, so nothing new was queued.")
    return _submission_reply(await status_reader.read(submission), links)


@routes.api("GET /contest/{contest}/bots/{bot}", HOLDER, Reply(200, "How it is getting on."))
async def show_bot(
    links: Links, bot: SubmissionInPath, status_reader: StatusReader
) -> SubmissionReply:
    """Follow a bot."""
    return _submission_reply(await status_reader.read(bot), links)


@routes.api("GET /contest/{contest}/bots/{bot}/source", HOLDER, _SOURCE)
async def download_own_source(bot: SubmissionInPath, database: Database) -> web.Response:
    """Download a bot's source."""
    return download(await upload_of(database, bot), bot.file_name, "application/octet-stream")


@routes.api(
    "DELETE /contest/{contest}/bots/{bot}",
    HOLDER,
    Reply(204, "It will not be played."),
    refusals={409: "already_judged"},
)
async def withdraw_bot(bot: SubmissionInPath, queue: Queue) -> None:
    """Withdraw a bot that still waits."""
    await queue.withdraw(bot)


@routes.api("GET /contest/{contest}/submissions", ORGANISER_READING, ALL_SUBMISSIONS)
async def list_submissions(caller: Organiser, database: Database) -> SubmissionsReply:
    """List what was handed in, and the judges."""
    return await submissions_reply(database, caller.contest)


@routes.api("GET /contest/{contest}/submissions/{submission}/source", ORGANISER_READING, _SOURCE)
async def download_source(
    caller: Organiser, number: SubmissionId, database: Database
) -> web.Response:
    """Download one source."""
    submission = await submission_with_id(database, caller.contest.id, number)
    upload = await upload_of(database, submission)
    return download(upload, submission.file_name, "application/octet-stream")


@routes.api(
    "GET /contest/{contest}/sources.zip",
    ORGANISER_READING,
    Reply(
        200,
        "A folder for each team, `index.csv`, and `last/` with each team's last source unpacked.",
        file="application/zip",
    ),
)
async def download_sources(caller: Organiser, database: Database) -> web.Response:
    """Download every source."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the reply closes it
    await listing.write_sources(database, caller.contest.id, file)
    file.seek(0)
    return download(file, "sources.zip", "application/zip")


@routes.api("DELETE /contest/{contest}/queue", ORGANISER, ALL_SUBMISSIONS)
async def drop_queue(caller: Organiser, database: Database, acts: Acts) -> SubmissionsReply:
    """Drop the bots that wait or are being played.

    That ends a final. If nothing else holds it back, it reveals the contest.
    """
    async with acts.begin(caller) as act:
        await drop_all(act)
    return await submissions_reply(database, caller.contest)


@routes.api(
    "POST /contest/{contest}/submissions/{submission}/drop",
    ORGANISER,
    ALL_SUBMISSIONS,
    refusals={409: "already_judged"},
)
async def drop_bot(
    caller: Organiser, number: SubmissionId, database: Database, acts: Acts
) -> SubmissionsReply:
    """Drop one bot that waits or is being played."""
    async with acts.begin(caller) as act:
        await drop(act, number)
    return await submissions_reply(database, caller.contest)


def _submission_reply(status: Status, links: Links) -> SubmissionReply:
    submission, contest, result = status.submission, status.standings.contest, status.ranked_by
    usage, total = status.usage, result.total
    reply = SubmissionReply(
        self=links.uri(submission.route),
        contest=links.uri(contest.route),
        team_name=submission.team_name,
        software_version=submission.software_version,
        language=submission.language,
        main=submission.main_path,
        sha256=submission.sha256,
        handed_in_at=submission.handed_in_at,
        state=submission.state,
        outcome=submission.outcome,
        practice=submission.is_practice,
        tried_games=status.tried_games,
        voided=submission.voided,
        replaced=submission.replaced and not status.final,
        final_rounds=[links.uri(each.route) for each in status.rounds],
        cpu_seconds=round(sum(each["cpu_seconds"] for each in usage), 2) if usage else None,
        peak_memory_mib=max((each["peak_memory_mib"] for each in usage), default=None),
        usage=usage,
        place=status.place,
        wait_seconds=status.wait_seconds,
        judge_running=not status.awaits_a_judge,
        log=status.log,
        training=status.entry is not None and status.entry.kind != "ranked",
        lateness=status.lateness,
        games=result.games,
        finished=total.solved + total.lost,
        solved=total.solved,
        mean=total.mean,
        rank=status.rank,
        **figures_of(result),
    )
    if submission.is_practice:
        solved = [game["attempts"] for game in status.tried_games if game["solved"]]
        reply["games"] = REHEARSED_GAMES * len(contest.boards)
        reply["finished"], reply["solved"] = len(status.tried_games), len(solved)
        reply["mean"] = fmean(solved) if solved else None
    return reply


async def submissions_reply(database: Database, contest: Contest) -> SubmissionsReply:
    line = await line_of(database, contest.id)
    submissions = await listing.list_submissions(database, contest.id, line)
    return SubmissionsReply(
        submissions=submissions,
        judges=line.judges.running,
        languages=line.judges.languages,
        judge_faults=line.judges.faults,
        awaits_permission=line.judges.await_permission,
        wait_seconds=line.seconds_for(sum(each["outcome"] is None for each in submissions)),
    )
