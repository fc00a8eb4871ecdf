"""Whose points an import would change, and why."""

from collections.abc import Iterator
from datetime import datetime

from oracle_server.contests.roster.members import Member, Person, as_person
from oracle_server.contests.roster.plan import Plan
from oracle_server.contests.roster.points import grade_of
from oracle_server.contests.standings.points import Grader


class PointsChange(Person):
    before: float | None
    """Null for somebody who is not on the roster."""
    after: float | None
    reason: str


def points_changes(plan: Plan, grader: Grader, now: datetime) -> Iterator[PointsChange]:
    """Newcomers are among them only if they begin with points."""

    def change(member: Member, team_id: int | None, what: str) -> Iterator[PointsChange]:
        grade = grade_of(member.moved_to(team_id, now), grader)
        before = grade_of(member, grader).points if member.team_id else None
        after = grade.points if team_id else None
        if (before or 0) != (after or 0):
            reason = f"{what} {grade.reason}" if team_id else what
            yield PointsChange(**as_person(member), before=before, after=after, reason=reason)

    for team in plan.teams:
        team_id = team.stored.id if team.stored else -1  # a new one has no entries
        for member in team.members:
            origin = f" from {plan.team_of(member).name}" if member.team_id else ""
            yield from change(member, team_id, f"Joins {team.name}{origin}.")
    for member in plan.removed:
        yield from change(member, None, "Is removed from the roster.")
