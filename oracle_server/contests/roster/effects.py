"""Whose points an import would change, and why."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.model import Team
from oracle_server.contests.roster.grouping import more_time_from
from oracle_server.contests.roster.members import Member, Person, as_person
from oracle_server.contests.roster.plan import Plan
from oracle_server.contests.roster.points import grade_of
from oracle_server.contests.standings.model import Standings
from oracle_server.contests.standings.points import Grader

_MORE_TIME = "Somebody brings more time to the team."


class PointsChange(Person):
    before: float | None
    """Null for somebody who is not on the roster."""
    after: float | None
    reason: str


def points_changes(plan: Plan, standings: Standings, act: Act) -> Iterator[PointsChange]:
    """By the true `standings`. Newcomers are among them only if they begin with points."""
    grader = Grader(standings, plan.before.values())
    later = grader if act.is_revealed else Grader(standings, _with_more_time(plan))

    def change(member: Member, team_id: int | None, what: str) -> Iterator[PointsChange]:
        grade = grade_of(member.moved_to(team_id, act.now), later)
        before = grade_of(member, grader).points if member.team_id else None
        after = grade.points if team_id else None
        if (before or 0) != (after or 0):
            reason = f"{what} {grade.reason}" if team_id else what
            yield PointsChange(**as_person(member), before=before, after=after, reason=reason)

    for team in plan.teams:
        team_id = team.stored.id if team.stored else -1  # a new one has no entries
        for member in team.members:
            origin = f" from {plan.team_of(member).name}" if member.team_id else ""
            what = _MORE_TIME if member.team_id == team_id else f"Joins {team.name}{origin}."
            yield from change(member, team_id, what)
    for member in plan.removed:
        yield from change(member, None, "Is removed from the roster.")
    seen = {each.id for each in chain(plan.removed, *(team.members for team in plan.teams))}
    for member in plan.people:
        if member.id not in seen:
            yield from change(member, member.team_id, _MORE_TIME)


def _with_more_time(plan: Plan) -> Iterator[Team]:
    """The stored teams, as the import leaves them. More time lowers a penalty for lateness."""
    places = ((each, team.stored.id) for team in plan.teams if team.stored for each in team.members)
    ends = more_time_from(places, plan.before)
    for team in plan.before.values():
        latest = max(filter(None, (team.ends_at, ends.get(team.id))), default=None)
        yield replace(team, ends_at=latest)
