"""Works out what a class list would change, without storing anything."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic import ValidationError

from contest.competition.names import name_key
from oracle_server.base.errors import Fault
from oracle_server.contests.core.field_types import Name
from oracle_server.contests.core.model import Contest, Team
from oracle_server.contests.roster.aliases import draw_alias, gives_away
from oracle_server.contests.roster.columns import is_a_gradebook
from oracle_server.contests.roster.members import Member
from oracle_server.contests.roster.plan import Plan, PlannedTeam, warnings_about
from oracle_server.contests.roster.reader import ClassList, Line, on_line
from oracle_server.contests.roster.sheet import CODE_PAGES
from oracle_server.web.validation import adapter_for, faults_in


def plan_import(
    read: ClassList,
    contest: Contest,
    teams: Sequence[Team],
    members: Mapping[int, Sequence[Member]],
    *,
    remove_gone: bool,
) -> Plan:
    """Adds what it finds to the list's faults and warnings."""
    return _Planner(read, contest, teams, members).plan(remove_gone)


class _Planner:
    def __init__(
        self,
        read: ClassList,
        contest: Contest,
        teams: Sequence[Team],
        members: Mapping[int, Sequence[Member]],
    ) -> None:
        self._read, self._contest, self._is_of_teams = read, contest, read.is_of_teams
        self._teams: dict[int | None, Team] = {team.id: team for team in teams}
        self._members = {team.id: members[team.id] for team in teams}
        self._unmatched = {each.id: each for team in teams for each in members[team.id]}
        self._known: dict[int, Member] = {}
        """By the number of the person's line."""
        self._planned: dict[object, PlannedTeam] = {}
        """By the team's id, or if it is new, by its group or line."""
        self._taken_keys = {key for team in teams for key in team.name_keys}

    def plan(self, remove_gone: bool) -> Plan:
        groups: dict[str, list[Line]] = defaultdict(list)
        for line in self._read.lines:
            if line.team_name:
                groups[name_key(line.team_name)].append(line)
        others = self._place_known_groups(groups)
        if not self._is_of_teams:
            self._recognise(self._read.lines, self._unmatched.values(), _ANYWHERE)
        self._place_other_groups(others)
        if self._is_of_teams:
            self._recognise_within_teams()
        for line in self._read.lines:
            if not line.team_name:  # an empty cell takes nobody out of their team
                known = self._known.get(line.number)
                self._place([line], self._teams[known.team_id] if known else None, str(line.number))

        planned = sorted(self._planned.values(), key=lambda team: team.lines[0].number)
        gone = self._gone()
        removed = [member for member, _ in gone if remove_gone]
        leaving = {member.id for member in (*self._known.values(), *removed)}
        for team in planned:
            self._describe(team, leaving)
        for team in sorted(planned, key=lambda team: not team.lines[0].team_name):
            self._name(team)
        left = [
            (team, [member for member in members if member.id not in leaving])
            for team_id, members in self._members.items()
            if team_id not in self._planned and any(member.id in leaving for member in members)
            for team in [self._teams[team_id]]
        ]
        plan = Plan(planned, gone, removed, left)
        self._read.warnings += warnings_about(plan, self._teams, self._is_of_teams)
        return plan

    def _place(self, lines: list[Line], stored: Team | None, key_if_new: object) -> None:
        team = self._planned.setdefault(
            stored.id if stored else key_if_new, PlannedTeam(stored, [])
        )
        team.lines += lines

    def _place_known_groups(self, groups: Mapping[str, list[Line]]) -> list[list[Line]]:
        """Returns the others. A team that chose its own name cannot catch a group by that."""
        teams = self._teams.values()
        by_key = {
            key: team
            for team in teams
            for key in team.name_keys
            if self._is_of_teams or not team.has_alias
        }
        by_key |= {team.group_key: team for team in teams if team.group_key}
        for key, lines in groups.items():
            if key in by_key:
                self._place(lines, by_key[key], None)
        return [lines for key, lines in groups.items() if key not in by_key]

    def _place_other_groups(self, groups: Sequence[list[Line]]) -> None:
        """One may be a known team under a name that is mended, or has changed."""
        unplaced = (team for team in self._teams.values() if team.id not in self._planned)
        misread = {saved: team for team in unplaced for saved in _as_saved(team.name)}
        listed = {member.id for member in self._known.values()}
        for lines in groups:
            name = lines[0].team_name or ""
            known = {each.id: each for line in lines if (each := self._known.get(line.number))}
            candidates = [misread[saved] for saved in _as_saved(name) if saved in misread]
            if len(team_ids := {member.team_id for member in known.values()}) == 1:
                team = self._teams[team_ids.pop()]
                if listed.intersection(each.id for each in self._members[team.id]) == known.keys():
                    candidates.insert(0, team)
            free = (team for team in candidates if team.id not in self._planned)
            self._place(lines, next(free, None), (name_key(name),))

    def _recognise(
        self, lines: Iterable[Line], among: Iterable[Member], ways: Sequence["_Way"]
    ) -> None:
        lines, among = list(lines), sorted(among, key=lambda member: member.id or 0)
        for way in ways:
            waiting = defaultdict(list)
            for member in among:
                for key in way(member) if member.id in self._unmatched else ():
                    waiting[key].append(member)
            for line in lines if waiting else ():
                found = (each for key in way(line.member) for each in waiting[key])
                for member in found if line.number not in self._known else ():
                    if member.id in self._unmatched and _may_be_one(line.member, member, way):
                        self._known[line.number] = self._unmatched.pop(member.id)
                        break

    def _recognise_within_teams(self) -> None:
        """In a list of teams, a team's only line describes its only member."""
        for team in self._planned.values():
            members = self._members[team.stored.id] if team.stored else []
            if len(members) == len(team.lines) == 1:
                self._known[team.lines[0].number] = self._unmatched.pop(members[0].id)
            self._recognise(team.lines, members, [_by_id, _by_email])
        self._recognise(self._read.lines, self._unmatched.values(), [_by_id])
        self._check_ids_stay_apart()

    def _check_ids_stay_apart(self) -> None:
        """A name that was corrected in the file would otherwise make a second team of a student."""
        lines = {line.number: line for line in self._read.lines}
        renumbered = {each.id for n, each in self._known.items() if lines[n].member.external_id}
        holders = {
            member.external_id: member
            for members in self._members.values()
            for member in members
            if member.id not in renumbered or member.team_id not in self._planned
        }
        for line in self._read.lines:
            holder = holders.get(line.member.external_id) if line.member.external_id else None
            if holder:
                words = (
                    "{field} is already that of {team}. If this is the same team, rename it first."
                )
                team = self._teams[holder.team_id].name
                self._read.fault_at(line.number, Fault("external_id", words, team=team))

    def _gone(self) -> list[tuple[Member, Team]]:
        unsaid = {
            key
            for key, team in self._planned.items()
            if not any(line.member.label for line in team.lines)
        }
        gone = (each for each in self._unmatched.values() if each.team_id not in unsaid)
        return [(member, self._teams[member.team_id]) for member in gone]

    def _describe(self, team: PlannedTeam, leaving: set[int | None]) -> None:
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
        listed = (_updated(self._known.get(line.number), line.member) for line in team.lines)
        team.members = [member for member in listed if member.label]
        if stored:
            team.members += [each for each in self._members[stored.id] if each.id not in leaving]

    def _name(self, team: PlannedTeam) -> None:
        stored, line = team.stored, next((x for x in team.lines if x.team_name), team.lines[0])
        wanted, key = line.team_name, name_key(line.team_name or "")
        if stored:
            team.name, team.has_alias = stored.name, stored.has_alias
            team.group_key = stored.group_key
            if key in (*stored.name_keys, stored.group_key):
                wanted = None
        if key and not (
            self._is_of_teams or (stored and stored.has_alias and key in stored.name_keys)
        ):
            team.group_key = key
        objection = self._objection_to(wanted, line, team) if wanted else None
        if wanted and not objection:
            team.name, team.has_alias = wanted, False
        elif team.name and not self._is_of_teams and gives_away(team.name, team.members):
            team.name, objection = "", _too_telling(team.name)
        if not team.name:
            seed = key or line.member.external_id or line.member.label
            team.name, team.has_alias = draw_alias(self._contest, seed, self._taken_keys), True
        self._taken_keys.add(name_key(team.name))
        if objection:
            words, values = objection.words + " The team is called {called}.", objection.values
            told = Fault(objection.path, words, "", **values, called=team.name)
            self._read.warnings.append(on_line(line.number, told))
        elif stored and stored.name != team.name:
            self._read.warnings.append(f"{stored.name} is now called {team.name}.")

    def _objection_to(self, name: str, line: Line, team: PlannedTeam) -> Fault | None:
        """Why a group's name cannot be its team's. In a list of teams that is a fault."""
        try:
            adapter_for(dict[str, Name]).validate_python({"team_name": name})
        except ValidationError as error:
            fault = faults_in(error)[0]
            if self._is_of_teams:
                self._read.fault_at(line.number, fault)
                return None
            return fault
        if name_key(name) in self._taken_keys:
            return Fault("team_name", "another team has the name {name}.", name=name)
        if not self._is_of_teams and gives_away(name, team.members):
            return _too_telling(name)
        return None


def _too_telling(name: str) -> Fault:
    return Fault("team_name", "{name} holds a member's name, id or address.", name=name)


_Way = Callable[[Member], Iterable[object]]
"""Gives the keys by which a person is known again."""


def _by_id(member: Member) -> list[str]:
    return [member.external_id] if member.external_id else []


def _by_email(member: Member) -> list[str]:
    return [member.email.casefold()] if member.email else []


def _by_name(member: Member) -> list[str]:
    return [name_key(member.name)] if member.name else []


def _by_misread_name(member: Member) -> Iterator[bytes]:
    return _as_saved(member.name or "")


_ANYWHERE = (_by_id, _by_email, _by_name, _by_misread_name)


def _may_be_one(listed: Member, stored: Member, way: _Way) -> bool:
    """A name counts only where neither an id nor an address can tell two people apart."""
    has_better = (listed.external_id and stored.external_id) or (listed.email and stored.email)
    return way in (_by_id, _by_email) or not has_better


def _as_saved(name: str) -> Iterator[bytes]:
    """Its bytes in each encoding. A name that was misread shares some with the right one."""
    for encoding in () if name.isascii() else CODE_PAGES:
        with suppress(UnicodeError):
            yield name.encode(encoding)


def _updated(stored: Member | None, listed: Member) -> Member:
    """A typed list that adds addresses does not cost the columns that a gradebook needs."""
    if stored is None:
        return listed
    keeps_cells = _is_for_a_gradebook(stored) and not _is_for_a_gradebook(listed)
    return replace(
        stored,
        name=listed.name or stored.name,
        external_id=listed.external_id or stored.external_id,
        email=listed.email or stored.email,
        cells=stored.cells if keeps_cells or not listed.label else listed.cells,
    )


def _is_for_a_gradebook(member: Member) -> bool:
    return is_a_gradebook(tuple(cell.header for cell in member.cells))
