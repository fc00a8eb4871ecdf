"""What importing a class list would do, and what its organiser should know of that."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from oracle_server.contests.core.model import Team
from oracle_server.contests.roster.members import Member
from oracle_server.contests.roster.reader import Line

_LARGEST_USUAL_TEAM = 10


@dataclass(eq=False)
class PlannedTeam:
    """A team that the list has lines for, as it will be."""

    stored: Team | None
    lines: list[Line]
    name: str = ""
    has_alias: bool = False
    group_key: str | None = None
    category: str | None = None
    members: list[Member] = field(default_factory=list)


@dataclass
class Plan:
    teams: Sequence[PlannedTeam] = ()
    gone: Sequence[tuple[Member, Team]] = ()
    """People who were imported before, and are not in the list."""
    removed: Sequence[Member] = ()
    left: Sequence[tuple[Team, list[Member]]] = ()
    """Other teams that lose a member, each with those who stay."""

    @property
    def emptied(self) -> list[Team]:
        """They go, since they have neither members nor entries."""
        return [team for team, staying in self.left if not (staying or team.was_seen)]


def warnings_about(
    plan: Plan, before: Mapping[int | None, Team], is_of_teams: bool
) -> Iterator[str]:
    if plan.gone:
        fate = "They are removed" if plan.removed else "They stay, unless you remove them"
        yield f"People who are no longer in the list: {len(plan.gone):,}. {fate}."
    for team in plan.teams:
        for member in team.members:
            if member.team_id and member.team_id != (team.stored and team.stored.id):
                yield f"{member.label} moves from {before[member.team_id].name} to {team.name}."
    for stored, staying in plan.left:
        if not staying and stored.was_seen:
            yield f"{stored.name} has no members left. Its entries stay, and earn nobody points."
    if is_of_teams and (joined := next((team for team in plan.teams if team.lines[1:]), None)):
        yield (
            f"Lines {joined.lines[0].number} and {joined.lines[1].number} are one team, "
            f"{joined.name}. If that column holds people's names, say so."
        )
    yield from _warnings_about_groups(plan.teams)


def _warnings_about_groups(teams: Sequence[PlannedTeam]) -> Iterator[str]:
    largest = max(teams, key=lambda team: len(team.members))
    if len(largest.members) > _LARGEST_USUAL_TEAM:
        yield (
            f"{largest.name} has {len(largest.members):,} members. If that column holds classes "
            "and not teams, ignore it."
        )
    groups = {team.group_key for team in teams}
    for team in teams:  # Moodle lists all of a person's groups in one cell
        if ", " in (key := team.group_key or "") and groups.intersection(key.split(", ")):
            yield f"Line {team.lines[0].number} names several groups, and so is a team apart."
