"""The organiser has bots played again. Each keeps its time of handing in, and its codes."""

from collections import defaultdict
from collections.abc import Sequence

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.acts import Act, Acts
from oracle_server.contests.core.editing import set_bot_limits
from oracle_server.contests.core.field_types import GuessSeconds, RunSeconds
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame.access import ORGANISER
from oracle_server.contests.frame.paths import SubmissionId
from oracle_server.contests.hosting.routes import (
    ALL_SUBMISSIONS,
    HOSTING,
    SubmissionsReply,
    submissions_reply,
)
from oracle_server.contests.hosting.submissions import (
    Submission,
    check_is_hosted,
    submission_with_id,
    submissions_of_contest,
    submissions_of_team,
)
from oracle_server.database.pool import Database
from oracle_server.web.fields import NullMeansDefault
from oracle_server.web.routes import Routes

_AGAIN = """
    UPDATE submissions
    SET outcome = NULL, lease_id = NULL, lease_until = NULL, claims = 0, judged_at = NULL,
        log = CASE WHEN was_played THEN log ELSE '' END,
        usage = CASE WHEN was_played THEN usage ELSE '[]' END
    WHERE id = ANY($1)
"""


routes = Routes(HOSTING)


class NewLimits(NullMeansDefault):
    """They can change only here, so that all teams are ranked under the same ones."""

    guess_seconds: GuessSeconds | None = None
    run_seconds: RunSeconds | None = None


@routes.api(
    "POST /contest/{contest}/submissions/{submission}/rejudge",
    ORGANISER,
    ALL_SUBMISSIONS,
    refusals={409: "cannot_rejudge contest_revealed"},
)
async def rejudge_bot(
    caller: Organiser, number: SubmissionId, database: Database, acts: Acts
) -> SubmissionsReply:
    """Play one bot again.

    It keeps its time of handing in and its codes.
    """
    async with acts.begin(caller) as act:
        await rejudge(act, number)
    return await submissions_reply(database, caller.contest)


@routes.api(
    "POST /contest/{contest}/rejudge",
    ORGANISER,
    ALL_SUBMISSIONS,
    is_body_optional=True,
    example={"run_seconds": 300},
    refusals={409: "not_hosted contest_revealed"},
)
async def rejudge_every_team(
    caller: Organiser, body: NewLimits, database: Database, acts: Acts
) -> SubmissionsReply:
    """Play every team's last bot again.

    If a team is ranked by an earlier one, that is played again too.
    """
    async with acts.begin(caller) as act:
        await rejudge_all(act, body)
    return await submissions_reply(database, caller.contest)


async def rejudge(act: Act, submission_id: int) -> None:
    bot = await submission_with_id(act.connection, act.contest.id, submission_id)
    act.check_not_revealed()
    if reason := _obstacle(act, bot, await submissions_of_team(act.connection, bot.team_id)):
        raise Refusal(409, "cannot_rejudge", reason)
    await act.connection.execute(_AGAIN, [bot.id])
    detail = f"Had {bot.software_version} of {bot.team_name} played again."
    await act.log("rejudge", detail, bot.team_id, _entries_of([bot]))


async def rejudge_all(act: Act, limits: NewLimits) -> None:
    """Each team's last bot, and the one that it is ranked by if that is another."""
    check_is_hosted(act.contest)
    act.check_not_revealed()
    await set_bot_limits(act, limits.guess_seconds, limits.run_seconds)
    by_team = defaultdict(list)
    for each in await submissions_of_contest(act.connection, act.contest.id):
        if each.outcome not in ("withdrawn", "dropped"):
            by_team[each.team_id].append(each)
    bots = [
        each
        for own in by_team.values()
        for each in own
        if each is own[0] or each.state == "running" or (each.is_ranked and not each.replaced)
        if not _obstacle(act, each, own)
    ]
    await act.connection.execute(_AGAIN, [each.id for each in bots])
    await act.log("rejudge", f"Had bots played again: {len(bots):,}.", None, _entries_of(bots))


def _obstacle(act: Act, bot: Submission, own: Sequence[Submission]) -> str | None:
    if bot.outcome == "withdrawn":
        return "Its team has withdrawn this bot."
    if bot.voided:
        return "This bot's entry is voided."
    others = [each for each in own if each.counts and bot.state == "failed"]
    if any(each.id > bot.id for each in others):  # its entry would be taken for the newer one
        return "This bot was not played, and its team has since handed in one that counts."
    is_named_once = act.contest.ranked_entry == "first" and not bot.is_final
    if is_named_once and any(each.software_version == bot.software_version for each in others):
        return "Another bot of its team counts under the same version."
    return None


def _entries_of(bots: Sequence[Submission]) -> list[int]:
    return [each.entry_id for each in bots if each.entry_id]
