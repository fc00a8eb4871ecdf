"""Submissions on their way through the queue. A judge holds one under a lease, which it renews.

If the judge dies the lease runs out, and the next judge plays the same codes from the start.
"""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from bots.protocol.hosting import REHEARSED_GAMES, BoardUse, Finding, Outcome, TriedGame
from contest.game.board import InvalidCode
from oracle_server.base.errors import Refusal, invalid
from oracle_server.base.tokens import is_id, new_id
from oracle_server.contests.core.acts import Act, hold_off_acts
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.core.entries import (
    entries_of_teams,
    entry_with_id,
    take_back_entry,
    void_entry,
)
from oracle_server.contests.core.field_types import MAX_BOARDS
from oracle_server.contests.core.model import Contest, Entry
from oracle_server.contests.core.new_entries import deal_again, store_entry, terms_for
from oracle_server.contests.core.schedule import end_final
from oracle_server.contests.core.teams import note_new_revision, read_team
from oracle_server.contests.hosting.judges import (
    WITHOUT_NULS,
    Claim,
    note_judge,
    note_judge_at_work,
)
from oracle_server.contests.hosting.order import Pending, next_in
from oracle_server.contests.hosting.submissions import (
    Submission,
    submission_by,
    submission_with_id,
    submissions_of_contest,
)
from oracle_server.contests.standings.adjuster import hold_off_adjusters
from oracle_server.database.pool import Connection, Database
from oracle_server.database.rows import update_row
from oracle_server.games import refusals
from oracle_server.games.lifecycle import forfeit_open_games
from oracle_server.games.progress import finished_entries
from oracle_server.web.fields import NullMeansDefault, Whole

_DROPPED = "The organiser dropped it from the queue."

_CLAIM = """
    UPDATE submissions
    SET lease_id = $2, lease_until = now() + $3::interval, claims = claims + 1, claimed_at = now(),
        tried_games = '[]'
    WHERE id = $1 AND outcome IS NULL AND (lease_until > now()) IS NOT TRUE
    RETURNING (SELECT contest_id FROM teams WHERE id = team_id), private_id
"""
_LEASED = """
    SELECT contest_id, private_id FROM submissions JOIN teams ON teams.id = team_id
    WHERE lease_id = $1 AND contest_id IS NOT NULL
"""
_LOCK = "SELECT lease_id FROM submissions WHERE private_id = $1 FOR NO KEY UPDATE"
_RENEW = "UPDATE submissions SET lease_until = now() + $2::interval WHERE id = $1"
_RELEASE = """
    UPDATE submissions SET lease_id = NULL, lease_until = NULL, claims = claims - $2, log = ''
    WHERE id = $1
"""
_NOTE_NEWS = """
    UPDATE submissions SET log = coalesce($2, log), usage = coalesce($3, usage) WHERE id = $1
"""
_NOTE_GAME = """
    UPDATE submissions SET tried_games = jsonb_set(tried_games, ARRAY[$2], $3)
    WHERE id = $1 AND is_practice
"""
_NOTE_JUDGED = "UPDATE submissions SET judged_at = now() WHERE id = $1"


MAX_LOG_LENGTH = 20_000


class Report(NullMeansDefault):
    log: Annotated[str, Field(max_length=MAX_LOG_LENGTH), WITHOUT_NULS] | None = None
    """All that the team is to see so far."""
    usage: Annotated[list[BoardUse], Field(max_length=MAX_BOARDS)] | None = None
    game: TriedGame | None = None
    """One that a try has played."""
    game_number: Annotated[int, Whole(0, MAX_BOARDS * REHEARSED_GAMES - 1)] = 0
    """Its place among the try's games, from 0."""
    outcome: Literal[Finding, "released", "judge_failed"] | None = None
    """Ends the lease. `played` forfeits any open games. The last two put it back in the queue."""


class Lease(NamedTuple):
    id: str
    submission: Submission


class Queue(NamedTuple):
    database: Database
    lease_time: timedelta
    on_change: Callable[[str], None]
    """Is told the contest's id once a bot is finished."""

    async def claim(self, contest_id: str | None, wanted: Claim) -> tuple[Lease | None, int]:
        """The next submission of that contest or of any allowed one, and how many teams wait."""
        pending = await next_in(self.database, contest_id, wanted.languages)
        lease = None if wanted.leaving else await self._lease_one_of(pending)
        await note_judge(self.database, contest_id, wanted, lease and lease.id, self.lease_time)
        return lease, len(pending)

    async def enter(self, lease_id: str, admit: Callable[[Contest], None]) -> tuple[Contest, Entry]:
        """The entry of the leased submission. The first call of a lease begins it afresh."""
        async with self._holding(lease_id) as (transaction, submission):
            if not submission.is_pending:
                raise _lease_lost()
            if submission.is_practice:
                raise Refusal(409, "only_a_try", "A try gets no entry.")
            if submission.voided:
                raise refusals.closed("entry_voided")
            contest = await load_contest(transaction, submission.contest_id)
            admit(contest)
            if submission.entry_id is None:
                entry = await _enter(transaction, contest, submission, lease_id)
            else:
                entry = await entry_with_id(transaction, contest.id, submission.entry_id)
            if entry.resume_id != lease_id:  # an entry's secret is that of the lease that dealt it
                await hold_off_adjusters(transaction, entry.id)
                entry = await deal_again(transaction, contest, entry, lease_id)
            await update_row(transaction, "submissions", submission.id, entry_id=entry.id)
            return contest, entry

    async def report(self, lease_id: str, news: Report) -> Submission:
        """Renews the lease, or ends it. A report that is sent again changes nothing."""
        async with self._holding(lease_id) as (transaction, submission):
            if not submission.is_pending:
                return submission
            await transaction.execute(_NOTE_NEWS, submission.id, news.log, news.usage or None)
            if news.game:
                await _note_game(transaction, submission, news.game_number, news.game)
            await note_judge_at_work(transaction, lease_id, self.lease_time)
            match news.outcome:
                case None:
                    await transaction.execute(_RENEW, submission.id, self.lease_time)
                case "released" | "judge_failed":
                    given_back = int(news.outcome == "released")
                    await transaction.execute(_RELEASE, submission.id, given_back)
                case finding:
                    await _finish(transaction, submission, finding)
            submission = await submission_by(
                transaction, submission.contest_id, submission.private_id
            )
        if news.outcome:
            self.on_change(submission.contest_id)
        return submission

    async def withdraw(self, submission: Submission) -> None:
        contest_id, private_id = submission.contest_id, submission.private_id
        async with self._locking(contest_id, private_id) as (transaction, locked, _):
            if locked.can_be_withdrawn:
                await take_out(transaction, locked, "withdrawn", "The team withdrew it.")
            elif locked.state != "failed":
                raise Refusal(
                    409,
                    "already_judged",
                    "A bot cannot be withdrawn once a judge has begun it, or from a final.",
                )

    async def _lease_one_of(self, pending: list[Pending]) -> Lease | None:
        """Another judge may be quicker, and then it is the next."""
        lease_id = new_id()
        for each in (each for each in pending if not each.is_running):
            if row := await self.database.fetchrow(_CLAIM, each.id, lease_id, self.lease_time):
                return Lease(lease_id, await submission_by(self.database, *row))
        return None

    @asynccontextmanager
    async def _locking(
        self, contest_id: str, private_id: str
    ) -> AsyncIterator[tuple[Connection, Submission, str | None]]:
        """With its lease's id. It waits for acts: the last bot's end may reveal the contest."""
        async with self.database.transaction() as transaction:
            await hold_off_acts(transaction, contest_id)
            lease_id = await transaction.fetchval(_LOCK, private_id)
            yield transaction, await submission_by(transaction, contest_id, private_id), lease_id

    @asynccontextmanager
    async def _holding(self, lease_id: str) -> AsyncIterator[tuple[Connection, Submission]]:
        """A lease that has run out still holds, until another judge claims the submission."""
        row = await self.database.fetchrow(_LEASED, lease_id) if is_id(lease_id) else None
        if row is None:
            raise _lease_lost()
        async with self._locking(*row) as (transaction, submission, present_lease):
            if present_lease != lease_id:
                raise _lease_lost()
            yield transaction, submission


async def drop_all(act: Act) -> None:
    """Those that are being played go too. Each team stands as before, and a final ends."""
    everything = await submissions_of_contest(act.connection, act.contest.id)
    pending = [each for each in everything if each.is_pending]
    for submission in pending:
        await _drop(act, submission)
    if pending:
        await act.log("drop_queue", f"Dropped bots from the queue: {len(pending):,}.")
    await end_final(act)


async def drop(act: Act, submission_id: int) -> None:
    """For one bot that holds up the others."""
    submission = await submission_with_id(act.connection, act.contest.id, submission_id)
    if submission.is_pending:
        await _drop(act, submission)
        which = f"{submission.software_version} of {submission.team_name}"
        await act.log("drop_queue", f"Dropped {which} from the queue.", submission.team_id)
    elif submission.state == "done":
        raise Refusal(409, "already_judged", "This bot has been played. You can void its entry.")


async def _drop(act: Act, submission: Submission) -> None:
    connection, entry_id = act.connection, submission.entry_id
    if not (submission.was_played and entry_id):
        await take_out(connection, submission, "dropped", _DROPPED)
    elif await finished_entries(connection, [entry_id]):  # only its rejudging is called off
        await update_row(connection, "submissions", submission.id, outcome="played", lease_id=None)
    else:  # later entries follow on this one, so it stays in the record
        await void_entry(act, entry_id)
        await take_out(connection, submission, "dropped", _DROPPED)


async def _enter(
    transaction: Connection, contest: Contest, submission: Submission, resume_id: str
) -> Entry:
    """The team was admitted, timed and held to its limits as it handed the source in."""
    await note_new_revision(transaction, submission.team_id)  # which locks the team
    team = await read_team(transaction, contest.id, submission.team_id)
    earlier = await entries_of_teams(transaction, team.id)
    may_replace = contest.ranked_entry == "latest" or submission.is_final
    return await store_entry(
        transaction,
        contest,
        team,
        await terms_for(
            transaction, contest, team, earlier, may_replace=may_replace, is_late=submission.is_late
        ),
        resume_id,
        software_version=submission.software_version,
        source_sha256=submission.sha256,
        created_at=submission.handed_in_at,
        is_final=submission.is_final,
    )


async def _note_game(
    transaction: Connection, submission: Submission, number: int, game: TriedGame
) -> None:
    plans = (await load_contest(transaction, submission.contest_id)).boards
    try:
        for code in (game["code"], *game["guesses"]):
            plans[game["board_number"]].board.check(code)
    except (IndexError, InvalidCode):
        raise invalid("game", "{field} is not on one of the contest's boards.") from None
    await transaction.execute(_NOTE_GAME, submission.id, str(number), game)


async def _finish(transaction: Connection, submission: Submission, finding: Finding) -> None:
    """A rejudged bot that does not build keeps its entry, and so its earlier run."""
    await transaction.execute(_NOTE_JUDGED, submission.id)
    if submission.is_practice or (finding != "played" and not submission.was_played):
        await _end_without_entry(transaction, submission, finding)
        return
    if submission.entry_id is None:
        raise Refusal(409, "not_entered", "A bot cannot be played before its entry is made.")
    await forfeit_open_games(transaction, submission.entry_id)
    await update_row(transaction, "submissions", submission.id, outcome="played", was_played=True)


async def _end_without_entry(
    transaction: Connection, submission: Submission, outcome: Outcome
) -> None:
    if submission.entry_id:
        await take_back_entry(transaction, submission.entry_id)
    await update_row(transaction, "submissions", submission.id, outcome=outcome)


async def take_out(
    transaction: Connection, submission: Submission, outcome: Outcome, reason: str
) -> None:
    await update_row(transaction, "submissions", submission.id, log=reason, lease_id=None)
    await _end_without_entry(transaction, submission, outcome)


def _lease_lost() -> Refusal:
    return Refusal(
        404, "unknown_lease", "This lease is over: the bot was dropped, or another judge has it."
    )
