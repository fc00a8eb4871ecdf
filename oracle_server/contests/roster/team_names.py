"""What the teams of an import are called in public."""

from collections import defaultdict

from pydantic import ValidationError

from contest.competition.look_alikes import first_look_alike, look_keys
from contest.competition.names import name_key
from oracle_server.base.errors import Fault
from oracle_server.contests.core.field_types import Name
from oracle_server.contests.core.model import Contest
from oracle_server.contests.roster.aliases import Telltales, draw_alias
from oracle_server.contests.roster.plan import Choices, Plan, PlannedTeam
from oracle_server.contests.roster.reader import ClassList, on_line
from oracle_server.web.validation import adapter_for, faults_in


class Namer:
    """A group may be named after its people, so its name is public only if that was chosen."""

    def __init__(self, read: ClassList, contest: Contest, choices: Choices) -> None:
        self._read, self._contest, self._is_of_teams = read, contest, read.is_of_teams
        self._is_public = self._is_of_teams or choices.public_groups
        self._taken_keys: set[str] = set()
        self._names_by_look: dict[str, list[str]] = defaultdict(list)

    def name(self, plan: Plan) -> None:
        listed = {team.group.group_key for team in plan.teams}
        wanted = {team: self._keep_what_stays(team, listed) for team in plan.teams}
        gone = {team.id for team in plan.deleted}
        freed = {team.stored.id for team in plan.teams if team.stored and not team.name}
        for stored in plan.before.values():  # so that two teams can swap names
            if stored.id not in gone:
                self._taken_keys.update(stored.name_keys[stored.id in freed :])
                if stored.id not in freed:
                    self._note_look(stored.name)
        objections = {team: self._take(team, name) for team, name in wanted.items() if name}
        for team in plan.teams:
            if not team.name:
                self._give_alias(team)
            self._tell(team, objections.get(team))

    def _keep_what_stays(self, team: PlannedTeam, listed: set[str]) -> str | None:
        """Returns the name that the list has for the team, if that is to be its new one."""
        stored, key = team.stored, team.group.group_key
        wanted = team.group.team_name if self._is_public else None
        team.group_key = None if self._is_of_teams else key or None
        if stored is None:
            return wanted
        is_named_so = key in stored.name_keys
        is_same = not key or is_named_so or key == stored.group_key
        if is_same or self._is_of_teams:
            is_anothers = stored.group_key != key and stored.group_key in listed
            team.group_key = None if is_anothers else stored.group_key
        if is_same and (is_named_so or self._is_of_teams or not stored.has_alias):
            wanted = None
        is_outdated = not is_same and stored.name_keys[0] == stored.group_key
        is_chosen = not (self._is_of_teams or stored.has_alias)
        is_telling = is_chosen and Telltales(team.members).are_in(stored.name)
        if not (wanted or is_outdated or is_telling):
            team.name, team.has_alias = stored.name, stored.has_alias
        return wanted

    def _take(self, team: PlannedTeam, name: str) -> Fault | None:
        """Returns why the name cannot be the team's. In a list of teams that may be a fault."""
        try:
            adapter_for(dict[str, Name]).validate_python({"team_name": name})
        except ValidationError as error:
            if not self._is_of_teams:
                return faults_in(error)[0]
            self._read.fault_at(team.group.number, faults_in(error)[0])
        if name_key(name) in self._taken_keys:
            return Fault("team_name", "another team has the name {name}.", name=name)
        if not self._is_of_teams and Telltales(team.members).are_in(name):
            return Fault("team_name", "{name} holds a member's name, id or address.", name=name)
        near = sorted(other for key in look_keys(name) for other in self._names_by_look[key])
        if other := first_look_alike(name, near):
            words = "{name} looks like the team {other}."
            alike = Fault("team_name", words, name=name, other=other)
            if not self._is_of_teams:  # students may have named their group
                return alike
            # An alias will not do, since the next import knows the team by nothing else.
            self._read.fault_at(team.group.number, alike)
        team.name = name
        self._taken_keys.add(name_key(name))
        self._note_look(name)
        return None

    def _note_look(self, name: str) -> None:
        for key in look_keys(name):
            self._names_by_look[key].append(name)

    def _give_alias(self, team: PlannedTeam) -> None:
        stored, line = team.stored, team.group
        if stored and stored.has_alias and stored.name_keys[0] not in self._taken_keys:
            team.name = stored.name
        else:
            seed = line.group_key or line.member.external_id or line.member.label
            team.name = draw_alias(self._contest, seed, self._taken_keys)
        team.has_alias = True
        self._taken_keys.add(name_key(team.name))

    def _tell(self, team: PlannedTeam, objection: Fault | None) -> None:
        if objection:
            words, values = objection.words + " The team is called {called}.", objection.values
            told = Fault(objection.path, words, "", **values, called=team.name)
            self._read.warnings.append(on_line(team.group.number, told))
        elif team.stored and team.stored.name != team.name:
            self._read.warnings.append(f"{team.stored.name} is now called {team.name}.")
