"""A final: every team's last bot is played once more, on fresh codes, and that run counts."""

from collections import defaultdict
from collections.abc import Sequence

from oracle_server.base.errors import Refusal
from oracle_server.base.tokens import new_id
from oracle_server.contests.core import schedule
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.entries import entries_of_teams
from oracle_server.contests.core.new_entries import ranked_among
from oracle_server.contests.hosting.submissions import (
    Submission,
    check_is_hosted,
    submissions_of_contest,
)
from oracle_server.database.pool import Connection

_OF_THE_BOT = "software_version, language, file_name, main, source, sha256, likeness"
_COPY = f"""
    INSERT INTO submissions (team_id, {_OF_THE_BOT}, private_id, handed_in_at, is_final)
    SELECT team_id, {_OF_THE_BOT}, copy.private_id, $3, true
    FROM unnest($1::bigint[], $2::text[]) AS copy (id, private_id) JOIN submissions USING (id)
"""
_BEGAN_SINCE = """
    SELECT max(handed_in_at) FROM submissions
    WHERE team_id = ANY(ARRAY(SELECT id FROM teams WHERE contest_id = $1))
      AND is_final AND handed_in_at > $2
"""
_FOLLOW = f"""
    UPDATE submissions SET ({_OF_THE_BOT}) = (SELECT {_OF_THE_BOT} FROM submissions WHERE id = $2)
    WHERE team_id = $1 AND is_final AND outcome IS NULL AND id > $2
"""


async def hold_final(act: Act) -> None:
    """It closes the contest too. A team that was given more time keeps it."""
    check_is_hosted(act.contest)
    act.check_not_revealed()
    by_team = defaultdict(list)
    for submission in await submissions_of_contest(act.connection, act.contest.id):
        if submission.counts:
            by_team[submission.team_id].append(submission)
    if any(own[0].is_final and own[0].is_pending for own in by_team.values()):
        return  # it is under way
    disqualified = await _disqualified(act.connection, list(by_team))
    bots = [_last_bot(own).id for team_id, own in by_team.items() if team_id not in disqualified]
    if not bots:
        raise Refusal(409, "no_bots", "No team has a bot that a final could play.")
    await act.connection.execute(_COPY, bots, [new_id() for _ in bots], act.now)
    await act.log("final", f"Began a final. Teams in it: {len(bots):,}.")
    await schedule.close(act, keep_extensions=True)


async def join_final(
    transaction: Connection, new: Submission, earlier: Sequence[Submission]
) -> None:
    """For a bot that had arrived before a final began, and was stored only after that."""
    began_at = await transaction.fetchval(_BEGAN_SINCE, new.contest_id, new.handed_in_at)
    if began_at and not await _disqualified(transaction, [new.team_id]):
        last = _last_bot([new, *(each for each in earlier if each.counts)])
        await transaction.execute(_COPY, [last.id], [new_id()], began_at)


async def follow_in_final(transaction: Connection, played: Submission) -> None:
    """A bot that was still in the queue when the final began is its team's last, if it works."""
    await transaction.execute(_FOLLOW, played.team_id, played.id)


async def _disqualified(transaction: Connection, team_ids: Sequence[int]) -> set[int]:
    entries = await entries_of_teams(transaction, *team_ids)
    standing = {entry.team_id for entry in ranked_among(entries)}
    return {entry.team_id for entry in entries if entry.kind == "ranked"} - standing


def _last_bot(own: Sequence[Submission]) -> Submission:
    """`own` are newest first."""
    return next((each for each in own if each.was_played), own[0])
