"""The routes by which a judge takes a submission, enters for it, and reports on it.

Their URIs are relative, since a judge may reach the server by a nearer way than its public one.
"""

import asyncio
from base64 import b64encode
from functools import partial
from typing import Any

from aiohttp import web

from bots.protocol.hosting import ClaimReply, Dealt, LeaseReply, ReportReply, RunReply
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.core.model import Contest
from oracle_server.contests.entering.replies import EntryReply, entry_reply
from oracle_server.contests.frame.access import JUDGE, OPERATOR
from oracle_server.contests.frame.reserve import admit_run
from oracle_server.contests.hosting.finals import Finals, finals_between_rounds
from oracle_server.contests.hosting.judges import Claim
from oracle_server.contests.hosting.queue import Lease, Queue, Report
from oracle_server.contests.hosting.routes import HOSTING
from oracle_server.contests.hosting.submissions import check_is_hosted, source_of
from oracle_server.web.declarations import HOLDER, Reply
from oracle_server.web.links import Links, links_within
from oracle_server.web.routes import Routes

_CLAIMED = Reply(200, "The next submission, if one waits.")
_CLAIM = {"judge": "A" * 22, "languages": {"python": "Python 3.11.2, without NumPy"}}

routes = Routes(HOSTING)


class DealtEntryReply(EntryReply, RunReply):
    """With the codes, which are this entry's alone."""


@routes.api(
    "POST /contest/{contest}/judging",
    JUDGE,
    _CLAIMED,
    example=_CLAIM,
    refusals={409: "not_hosted"},
)
async def claim(request: web.Request, caller: Contest, body: Claim, queue: Queue) -> ClaimReply:
    """Claim a submission, as a judge."""
    check_is_hosted(caller)
    return await _claim(queue, links_within(request.app), caller.id, body)


@routes.api("POST /judging", OPERATOR, _CLAIMED, example=_CLAIM)
async def claim_from_any(request: web.Request, body: Claim, queue: Queue) -> ClaimReply:
    """Claim a submission of any contest that the operator has made or allowed."""
    return await _claim(queue, links_within(request.app), None, body)


@routes.api(
    "POST /lease/{lease}/entry",
    HOLDER,
    Reply(200, "The same entry on every call."),
    refusals={409: "entry_voided only_a_try", 429: "rate_limited"},
)
async def enter_under_lease(request: web.Request, queue: Queue) -> DealtEntryReply:
    """Enter for a bot that has passed its rehearsal.

    Whatever was played under an earlier lease is discarded.
    """
    contest, entry = await queue.enter(request.match_info["lease"], partial(admit_run, request))
    games = await asyncio.to_thread(contest.games_of, entry)
    return DealtEntryReply(
        **await entry_reply(queue.database, contest, entry, links_within(request.app)),
        dealt=[Dealt(board_number=game.board_number, code=game.code) for game in games],
    )


@routes.api(
    "POST /lease/{lease}",
    HOLDER,
    Reply(200, "The submission's state."),
    example={"log": "It builds."},
    refusals={409: "not_entered"},
)
async def report(request: web.Request, body: Report, queue: Queue, finals: Finals) -> ReportReply:
    """Renew a lease, or end it."""
    submission = await queue.report(request.match_info["lease"], body)
    if not submission.is_pending:
        await finals.advance(submission.contest_id)
    return ReportReply(state=submission.state)


async def _claim(queue: Queue, links: Links, contest_id: str | None, wanted: Claim) -> ClaimReply:
    lease, unfinished = await queue.claim(contest_id, wanted)
    unfinished = unfinished or await finals_between_rounds(queue.database, contest_id)
    return ClaimReply(
        lease=lease and await _lease_reply(queue, links, lease), unfinished=unfinished
    )


async def _lease_reply(queue: Queue, links: Links, lease: Lease) -> LeaseReply:
    submission = lease.submission
    source = await source_of(queue.database, submission)
    contest = await load_contest(queue.database, submission.contest_id)
    boards: Any = [plan.as_json(with_secrets=False) for plan in contest.boards]
    samples = await asyncio.to_thread(list, map(contest.dealer.sample, range(len(boards))))
    return LeaseReply(
        self=links.path(f"/lease/{lease.id}"),
        seconds=queue.lease_time.total_seconds(),
        batch=links.path("/guesses"),
        team_name=submission.team_name,
        software_version=submission.software_version,
        language=submission.language,
        main=source.main,
        files={name: b64encode(content).decode() for name, content in source.files.items()},
        boards=boards,
        samples=samples,
        limits=contest.bot_limits._asdict(),
        is_rehearsed=submission.is_rehearsed,
        practice=submission.is_practice,
    )
