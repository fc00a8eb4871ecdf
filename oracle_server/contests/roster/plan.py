"""What importing a class list would do, and what its organiser should know of that."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from contest.competition.names import name_key
from oracle_server.contests.core.model import Contest, Team
from oracle_server.contests.roster.grouping import near_matches
from oracle_server.contests.roster.members import Member
from oracle_server.contests.roster.reader import Line

_LARGEST_USUAL_TEAM = 10


class Choices(NamedTuple):
    remove_gone: bool
    public_groups: bool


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
    """Each still has the `team_id` that they had."""

    @property
    def group(self) -> Line:
        """The first line that names its group, or else its first."""
        return next((line for line in self.lines if line.team_name), self.lines[0])

    @property
    def arrivals(self) -> list[Member]:
        """The stored people who come from another team, or come back."""
        own_id = self.stored.id if self.stored else 0
        return [member for member in self.members if member.id and member.team_id != own_id]


@dataclass
class Plan:
    before: Mapping[int, Team] = field(default_factory=dict)
    """All stored teams."""
    people: Sequence[Member] = ()
    """All stored people, as they are stored."""
    teams: Sequence[PlannedTeam] = ()
    gone: Sequence[Member] = ()
    """People who were imported before, and are not in the list."""
    removed: Sequence[Member] = ()
    emptied: Sequence[Team] = ()

    @property
    def deleted(self) -> list[Team]:
        """They have neither members nor entries."""
        return [team for team in self.emptied if not team.was_seen]

    def team_of(self, member: Member) -> Team:
        """The one that they are in before the import."""
        return self.before[member.team_id or 0]


def warnings_about(plan: Plan, contest: Contest, is_of_teams: bool) -> Iterator[str]:
    yield from _warnings_about_people(plan)
    for team in plan.emptied:
        if team.was_seen:
            yield f"{team.name} has no members left. Its entries stay, for those who made them."
    movers = (each for team in plan.teams for each in team.arrivals if each.team_id)
    if contest.codes != "private" and any(plan.team_of(each).has_entries for each in movers):
        yield "All teams play the same codes, and people who have seen those are changing teams."
    if is_of_teams and (joined := next((team for team in plan.teams if team.lines[1:]), None)):
        yield (
            f"Lines {joined.lines[0].number} and {joined.lines[1].number} are one team, "
            f"{joined.name}. If that column holds people's names, say so."
        )
    yield from _warnings_about_groups(plan)


def _warnings_about_people(plan: Plan) -> Iterator[str]:
    if plan.gone:
        fate = "They are removed" if plan.removed else "They stay, unless you remove them"
        yield f"People who are no longer in the list: {len(plan.gone):,}. {fate}."
    gone_names = {name_key(member.name) for member in plan.gone if member.name}
    for team in plan.teams:
        for member in team.arrivals:
            how = f"moves from {plan.team_of(member).name}" if member.team_id else "comes back"
            yield f"{member.label} {how} to {team.name}."
        for member in team.members:
            if not member.id and name_key(member.name or "") in gone_names:
                yield (
                    f"{member.name} is taken for a second person of that name. If they are one, "
                    "correct the first one's id or address under Members, and then import."
                )


def _warnings_about_groups(plan: Plan) -> Iterator[str]:
    largest = max(plan.teams, key=lambda team: len(team.members))
    if len(largest.members) > _LARGEST_USUAL_TEAM:
        yield (
            f"{largest.name} has {len(largest.members):,} members. If that column holds classes "
            "and not teams, ignore it."
        )
    groups = {team.group_key for team in plan.teams}
    for team in plan.teams:  # Moodle lists all of a person's groups in one cell
        if ", " in (key := team.group_key or "") and groups.intersection(key.split(", ")):
            yield f"Line {team.lines[0].number} names several groups, and so is a team apart."
    passing = {team.id for team in (*plan.emptied, *(each.stored for each in plan.teams)) if team}
    others = [t.group_key for t in plan.before.values() if t.group_key and t.id not in passing]
    listed = [team.group.team_name for team in plan.teams if team.group.team_name]
    for first, second in near_matches(listed, others):
        yield f"“{first}” and “{second}” are two teams. If they are one, spell them alike."
