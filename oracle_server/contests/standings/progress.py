"""How the teams' results have moved over an event in which the latest entry counts."""

from datetime import datetime
from math import ceil
from typing import NamedTuple

from oracle_server.contests.core.model import Entry
from oracle_server.contests.standings.model import (
    Standing,
    Standings,
    TeamRecord,
    shared_by_viewers,
)

TEAMS_SHOWN = 30
STEPS_SHOWN = 48


class Step(NamedTuple):
    """An entry that became the one that counts."""

    at: datetime
    figure: float
    standing: Standing


class Course(NamedTuple):
    rank: int
    entry: Entry
    steps: list[Step]


@shared_by_viewers
def courses_of(standings: Standings) -> list[Course]:
    """Of the leading teams that have finished an entry."""
    if standings.contest.ranked_entry != "latest":
        return []
    courses = (
        Course(rank, row.entry, _steps(standings.team(row.entry.team_id)))
        for rank, row in standings.ranked[:TEAMS_SHOWN]
    )
    return [course for course in courses if course.steps]


def _steps(team: TeamRecord) -> list[Step]:
    steps: list[Step] = []
    rows = [row for row in team.standings if not row.entry.in_final]
    if team.counting and team.counting.result.played_final:
        rows.append(team.counting)  # all of its rounds together
    for row in reversed(rows):
        at, figure = row.last_finish, row.result.figure
        is_finished = row.entry.kind == "ranked" and row.result.is_over
        # One that finished after a newer one never counted.
        if is_finished and at and figure and (not steps or at < steps[-1].at):
            steps.append(Step(at, figure, row))
    return steps[:: ceil(len(steps) / STEPS_SHOWN) or 1][::-1]
