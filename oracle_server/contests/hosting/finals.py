"""A hosted final: each team's last bot is played on fresh codes, and close calls again."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from contest.competition.finals import still_too_close
from oracle_server.base.tokens import new_id
from oracle_server.contests.core.acts import Act, lock_contest
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.core.finals import close_final
from oracle_server.contests.core.model import Contest
from oracle_server.contests.hosting.queue import take_out
from oracle_server.contests.hosting.submissions import Submission, finals_of_contest
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.database.pool import Connection, Database, Queryable

_OF_THE_BOT = "team_id, software_version, language, file_name, main, source, sha256, likeness"
_COPY = f"""
    INSERT INTO submissions ({_OF_THE_BOT}, private_id, handed_in_at, is_final)
    SELECT {_OF_THE_BOT}, copy.private_id, $3, true
    FROM unnest($1::bigint[], $2::text[]) AS copy (id, private_id) JOIN submissions USING (id)
"""
# A team's final waits for its bots in the queue, since only one that works is its last.
_LAST_BOTS = """
    SELECT last.id FROM teams JOIN contests ON contests.id = contest_id, LATERAL (
        SELECT submissions.id, outcome, in_final
        FROM submissions LEFT JOIN entries ON entries.id = entry_id, LATERAL (
            SELECT submissions.is_final AND handed_in_at >= final_start(contests, teams.ends_at)
        ) AS final (in_final)
        WHERE submissions.team_id = teams.id AND NOT is_practice
          AND (in_final OR outcome IS NULL OR outcome = 'played' AND voided_at IS NULL)
        ORDER BY in_final DESC, submissions.id DESC LIMIT 1
    ) AS last
    WHERE contest_id = $1 AND outcome = 'played' AND NOT in_final
      AND final_start(contests, teams.ends_at) <= $2 AND final_end(contests, teams.ends_at) IS NULL
      AND EXISTS (
          SELECT FROM entries WHERE team_id = teams.id AND kind = 'ranked' AND voided_at IS NULL
      )
    ORDER BY last.id
"""
_IS_ARRIVING = """
    SELECT EXISTS (
        SELECT FROM arrivals WHERE contest_id = $1 AND arrived_at < $2 AND expires_at > now()
    )
"""
_PENDING = """
    SELECT FROM submissions JOIN teams ON teams.id = team_id
    WHERE outcome IS NULL AND NOT is_practice AND teams.contest_id = contests.id
"""
_HAS_OTHER_BOTS = f"SELECT EXISTS ({_PENDING} AND NOT is_final) FROM contests WHERE id = $1"
_UNDER_WAY = """
    SELECT id FROM contests JOIN contest_states ON contest_id = id
    WHERE play = 'hosted' AND final_starts_at <= now() AND last_final_ends_at IS NULL
      AND id = coalesce($1, id)
"""
_BETWEEN_ROUNDS = f"""
    {_UNDER_WAY} AND (allowed OR id = $1)
    AND last_final_starts_at <= now() AND NOT EXISTS ({_PENDING})
"""


class Finals(NamedTuple):
    """Takes each final on as time passes and judges finish. Any number of servers may do so."""

    database: Database
    scoreboards: Scoreboards

    async def advance(self, contest_id: str | None = None) -> bool:
        """That contest's final, or all. There is never more to do at once."""
        for [each] in await self.database.fetch(_UNDER_WAY, contest_id):
            async with self.database.transaction() as transaction:
                now = await lock_contest(transaction, each)
                contest = await load_contest(transaction, each)
                if await _play_first_round(transaction, contest, now):
                    await self._play_further_round(transaction, contest, now)
            self.scoreboards.expire(each)
        return False

    async def _play_further_round(
        self, transaction: Connection, contest: Contest, now: datetime
    ) -> None:
        by_team = _rounds_by_team(await finals_of_contest(transaction, contest.id))
        further = [each for own in by_team.values() for each in own[1:]]
        since = contest.last_final_starts_at or now
        began_at = min((it.handed_in_at for it in further if it.handed_in_at >= since), default=now)
        again: list[int] = []
        if now < began_at + timedelta(seconds=contest.final_seconds):
            if any(each.is_pending for each in further):
                return
            standings = (await self.scoreboards.fresh(contest.id)).true
            if standings.awaits_scores or not standings.contest.final_has_begun:
                return
            rows = [row for _, row in standings.ranked]
            for place in sorted(still_too_close([row.result for row in rows])):
                own = by_team[rows[place].entry.team_id]
                again += [own[0].id] if all(each.counts for each in own) else []
        if again:
            await _copy(transaction, again, now)
            return
        # A run that has begun is played out, or a bot could be rid of a bad one by dawdling.
        waiting = [each for each in further if each.state == "queued"]
        await _call_off(transaction, waiting, "The time for further rounds was over.")
        if not any(each.state == "running" for each in further):
            await close_final(transaction, contest, now)


async def keep_final_in_step(act: Act) -> None:
    """An act may begin a final, end it, or call it off."""
    if not act.contest.is_hosted:
        return
    contest = await act.contest_so_far()
    if not (contest.final_state or act.contest.final_state):
        return
    finals = await finals_of_contest(act.connection, contest.id)
    voided = {each.team_id for each in finals if each.in_final and each.voided}
    is_ended = contest.last_final_ends_at == act.now
    stale = [each for each in finals if is_ended or not each.in_final or each.team_id in voided]
    await _call_off(act.connection, stale, "The organiser ended this final, or called it off.")
    # Should that be undone, no trace of these may keep their teams from being played.
    unplayed = [it.id for it in stale if it.is_pending and not (it.in_final or it.was_played)]
    await act.connection.execute("DELETE FROM submissions WHERE id = ANY($1)", unplayed)
    await _play_first_round(act.connection, contest, act.now)


async def finals_between_rounds(database: Queryable, contest_id: str | None) -> int:
    """Of that contest, or of all allowed ones. A judge that stopped now would miss a round."""
    return len(await database.fetch(_BETWEEN_ROUNDS, contest_id))


async def _play_first_round(transaction: Connection, contest: Contest, now: datetime) -> bool:
    """Returns whether further rounds are due. A final that was held by hand has none."""
    last_start = contest.last_final_starts_at
    if last_start is None or contest.last_final_ends_at:
        return False
    if await transaction.fetchval(_IS_ARRIVING, contest.id, last_start):
        return False
    bots = [row["id"] for row in await transaction.fetch(_LAST_BOTS, contest.id, now)]
    await _copy(transaction, bots, now)
    if now < last_start or await transaction.fetchval(_HAS_OTHER_BOTS, contest.id):
        return False
    rounds = _rounds_by_team(await finals_of_contest(transaction, contest.id)).values()
    if any(own[0].is_pending for own in rounds):
        return False
    if contest.decided_by != "final":
        await close_final(transaction, contest, now)
    return contest.decided_by == "final"


def _rounds_by_team(finals: Sequence[Submission]) -> dict[int, list[Submission]]:
    by_team = defaultdict(list)
    for each in finals:
        if each.in_final:
            by_team[each.team_id].append(each)
    return by_team


async def _copy(transaction: Connection, bot_ids: Sequence[int], now: datetime) -> None:
    await transaction.execute(_COPY, bot_ids, [new_id() for _ in bot_ids], now)


async def _call_off(transaction: Connection, finals: Sequence[Submission], reason: str) -> None:
    """One that is being rejudged has a result to wait for."""
    for each in finals:
        if each.is_pending and not each.was_played:
            await take_out(transaction, each, "dropped", reason)
