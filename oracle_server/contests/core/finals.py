"""What is stored of a final. Its times follow from that, by `final_start` and `final_end`."""

from datetime import datetime, timedelta

from oracle_server.base.errors import Fault, Refusal
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.entries import IN_FINAL
from oracle_server.contests.core.model import Contest, Team
from oracle_server.contests.core.teams import TEAMS_OF_CONTEST
from oracle_server.database.pool import Connection, Queryable
from oracle_server.database.rows import update_row
from oracle_server.games.progress import finished_entries

_LEAST_NOTICE = timedelta(minutes=1)

_RANKED = """
    FROM entries JOIN teams ON teams.id = team_id JOIN contests ON contests.id = contest_id
    WHERE contest_id = $1 AND kind = 'ranked' AND voided_at IS NULL
"""
_WITH_TIME_LEFT = f"""
    SELECT team_id, entries.id, {IN_FINAL} {_RANKED}
      AND (now() + $2::interval >= final_end(contests, teams.ends_at)) IS NOT TRUE
"""
_WAS_ENTERED = f"SELECT EXISTS (SELECT {_RANKED} AND {IN_FINAL})"


async def teams_before_their_final(
    database: Queryable, contest: Contest, time_left: timedelta = timedelta()
) -> list[Team]:
    """Those with a rank that have not finished their final, and have over `time_left` for it."""
    if contest.final_state is None:
        return []
    entries = await database.fetch(_WITH_TIME_LEFT, contest.id, time_left)
    finals = {entry_id: team_id for team_id, entry_id, in_final in entries if in_final}
    finished = {finals[entry_id] for entry_id in await finished_entries(database, list(finals))}
    query = f"{TEAMS_OF_CONTEST} AND id = ANY($2) ORDER BY name_key"
    waiting = list({row["team_id"] for row in entries} - finished)
    return [Team(*row) for row in await database.fetch(query, contest.id, waiting)]


async def check_final_is_not_cut(act: Act, field: str, finalists: list[Team]) -> None:
    """For an act that has shortened `field`. The `finalists` had time left before it."""
    before, database = act.contest, act.connection
    if before.is_hosted and before.final_state == "open" and field == "final_seconds":
        words = "{field} cannot be lowered while the judges play. To stop them, end the final."
        raise Refusal(409, "would_end_final", Fault(field, words))
    if not before.final_has_begun and await database.fetchval(_WAS_ENTERED, before.id):
        return  # an old end has brought its final back
    notice = _LEAST_NOTICE if before.final_has_begun else timedelta()
    left = {team.id for team in await teams_before_their_final(database, before, notice)}
    if names := ", ".join(team.name for team in finalists if team.id not in left):
        words = (
            "This {field} would leave these teams no time for their final: {names}. If you mean "
            "that, end the final."
        )
        raise Refusal(409, "would_end_final", Fault(field, words, names=names))


def no_final() -> Refusal:
    return Refusal(409, "no_final", "No final is planned: the teams' entries decide.")


async def close_final(transaction: Connection, contest: Contest, now: datetime) -> bool:
    """Returns whether one was open for the last team. The caller holds the contest's lock."""
    starts_at, ends_at = contest.last_final_starts_at, contest.last_final_ends_at
    is_open = starts_at is not None and starts_at <= now and (ends_at is None or now < ends_at)
    if is_open:
        await update_row(transaction, "contests", contest.id, final_closed_at=now)
    return is_open
