"""Works out what a class list would change, without storing anything."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from oracle_server.base.errors import Fault
from oracle_server.contests.core.model import Contest, Team
from oracle_server.contests.roster.grouping import Grouping, home_of
from oracle_server.contests.roster.members import Member, by_team
from oracle_server.contests.roster.plan import Choices, Plan, PlannedTeam, warnings_about
from oracle_server.contests.roster.reader import ClassList, Line
from oracle_server.contests.roster.recognising import recognise, updated
from oracle_server.contests.roster.team_names import Namer


def plan_import(
    read: ClassList,
    contest: Contest,
    teams: Sequence[Team],
    people: Sequence[Member],
    choices: Choices,
) -> Plan:
    """Adds what it finds to the list's faults and warnings."""
    plan = _Planner(read, teams, people).plan(choices)
    Namer(read, contest, choices).name(plan)
    read.warnings += warnings_about(plan, contest, read.is_of_teams)
    return plan


class _Planner:
    def __init__(self, read: ClassList, teams: Sequence[Team], people: Sequence[Member]) -> None:
        self._read, self._people, self._members = read, people, by_team(people)
        self._teams = {team.id: team for team in teams}
        self._group_keys: dict[int | None, str | None] = {t.id: t.group_key for t in teams}
        self._known: dict[int, Member] = {}
        """By the number of the person's line."""
        self._planned: dict[object, PlannedTeam] = {}
        """By the team's id, or if it is new, by its group or line."""

    def plan(self, choices: Choices) -> Plan:
        read, groups = self._read, defaultdict(list)
        for line in read.lines:
            if line.group_key:
                groups[line.group_key].append(line)
        is_of_people = not read.is_of_teams or _tells_people_apart(groups)
        if is_of_people:
            self._known = recognise(read.lines, self._people, self._group_keys)
        grouping = Grouping(groups, self._known, self._teams, self._people)
        found = grouping.teams(is_of_teams=not is_of_people)
        for key, lines in groups.items():
            self._place(lines, found.get(key), key)
        if not is_of_people:
            self._recognise_within_teams()
        for line in read.lines:
            if not line.group_key:  # an empty cell takes nobody out of their team
                known = self._known.get(line.number)
                self._place([line], home_of(known, self._teams) if known else None, (line.number,))

        planned = sorted(self._planned.values(), key=lambda team: min(team.lines).number)
        gone = self._gone()
        removed = gone if choices.remove_gone else []
        leaving = {member.id for member in (*self._known.values(), *removed)}
        for team in planned:
            self._describe(team, leaving)
        emptied = [
            self._teams[team_id]
            for team_id, members in self._members.items()
            if team_id not in self._planned and members and {m.id for m in members} <= leaving
        ]
        return Plan(self._teams, self._people, planned, gone, removed, emptied)

    def _place(self, lines: list[Line], stored: Team | None, key_if_new: object) -> None:
        team = self._planned.setdefault(
            stored.id if stored else key_if_new, PlannedTeam(stored, [])
        )
        team.lines += lines

    def _recognise_within_teams(self) -> None:
        """In a list of teams, a team's only line describes its only member."""
        for team in self._planned.values():
            members = self._members[team.stored.id] if team.stored else []
            if len(members) == len(team.lines) == 1:
                self._known[team.lines[0].number] = members[0]
            else:
                self._known |= recognise(team.lines, members, self._group_keys)
        holders = {person.external_id: person for person in self._unlisted() if person.external_id}
        for line in self._read.lines:
            if line.number not in self._known and line.member.external_id in holders:
                self._known[line.number] = holders.pop(line.member.external_id)
        self._check_ids_stay_apart()

    def _check_ids_stay_apart(self) -> None:
        """A name that was corrected in the file would otherwise make a second team of a student."""
        lines = {line.number: line for line in self._read.lines}
        renumbered = {each.id for n, each in self._known.items() if lines[n].member.external_id}
        holders = {
            member.external_id: self._teams[team_id]
            for team_id, members in self._members.items()
            for member in members
            if member.id not in renumbered or team_id not in self._planned
        }
        words = "{field} is already that of {team}. If this is the same team, rename it first."
        for line in self._read.lines:
            if line.member.external_id and (team := holders.get(line.member.external_id)):
                self._read.fault_at(line.number, Fault("external_id", words, team=team.name))

    def _unlisted(self) -> list[Member]:
        listed = {person.id for person in self._known.values()}
        return [person for person in self._people if person.id not in listed]

    def _gone(self) -> list[Member]:
        unsaid = {
            key
            for key, team in self._planned.items()
            if not any(line.member.label for line in team.lines)
        }
        return [each for each in self._unlisted() if each.team_id and each.team_id not in unsaid]

    def _describe(self, team: PlannedTeam, leaving: set[int]) -> None:
        """An empty cell erases nothing: the file may be older than what the console was told."""
        team.lines.sort()
        stored, given = team.stored, [line for line in team.lines if line.category]
        team.category = given[0].category if given else stored.category if stored else None
        for line in given:
            if line.category != team.category:
                words = (
                    "{field} stands for the same team as on line {first}, but the category differs."
                )
                self._read.fault_at(line.number, Fault("team_name", words, first=given[0].number))
        listed = (updated(self._known.get(line.number), line.member) for line in team.lines)
        team.members = [member for member in listed if member.label or member.id]
        if stored:
            team.members += [each for each in self._members[stored.id] if each.id not in leaving]


def _tells_people_apart(groups: Mapping[str, Sequence[Line]]) -> bool:
    """Whether a list without people's names has a line for each person, and not for each team."""
    labels = [line.member.label for lines in groups.values() for line in lines]
    return len(groups) < len(labels) == len(set(filter(None, labels)))
