"""Which stored team each group of a list is: by its people first, and by its name second."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from contest.competition.names import name_key
from oracle_server.contests.core.model import Team
from oracle_server.contests.roster.aliases import without_accents
from oracle_server.contests.roster.members import Member, by_team
from oracle_server.contests.roster.reader import Line
from oracle_server.contests.roster.recognising import as_saved

_LONGEST_COMPARED = 60
_SHORTEST_WITH_A_SLIP = 4  # "Team A" and "Team B" are meant to differ


class Grouping:
    def __init__(
        self,
        groups: Mapping[str, Sequence[Line]],
        known: Mapping[int, Member],
        teams: Mapping[int, Team],
        people: Sequence[Member],
    ) -> None:
        """`groups` are by their names' keys, and `known` people by the numbers of their lines."""
        self._groups, self._teams, self._members = groups, teams, by_team(people)
        self._people = {
            key: [known[line.number] for line in lines if line.number in known]
            for key, lines in groups.items()
        }
        grouped = {person.id for people in self._people.values() for person in people}
        self._with_stayers = {person.team_id for person in people if person.id not in grouped}
        self._once_peopled = {stay.team_id for person in people for stay in person.stays}

    def teams(self, *, is_of_teams: bool) -> dict[str, Team]:
        """By the group's key. A group that is missing is a new team."""
        holders = self._holders_of_names(is_of_teams)
        found = {key: team for key in self._groups if (team := self._team_of_most(key))}
        # A short list that moves one person into a group does not rename the team that they leave.
        while joining := self._joining(found, holders):
            found = {key: team for key, team in found.items() if key not in joining}
        taken = {team.id for team in found.values()}
        for key, team in holders.items():
            is_free = key not in found and team.id not in taken
            if is_free and (is_of_teams or not self._is_of_strangers(team, key)):
                found[key] = team
                taken.add(team.id)
        return found

    def _team_of_most(self, key: str) -> Team | None:
        """More than half of the team is in the group, and more than half of the group is from it.

        A group is never one person's own team, whose result would then be everybody's.
        """
        people = self._people[key]
        homes = Counter(team.id for person in people if (team := home_of(person, self._teams)))
        for team_id, count in homes.most_common(1):
            team, size = self._teams[team_id], len(self._members[team_id])
            is_alone = count == 1 and not team.group_key and len(self._groups[key]) > 1
            staying = sum(person.team_id == team_id for person in people)
            if 2 * count > homes.total() and 2 * staying > size and not is_alone:
                return team
        return None

    def _joining(self, found: Mapping[str, Team], holders: Mapping[str, Team]) -> set[str]:
        staying = self._with_stayers - {team.id for team in found.values()}
        return {key for key in found if key in holders and holders[key].id in staying}

    def _holders_of_names(self, is_of_teams: bool) -> dict[str, Team]:
        """A team that chose its own name cannot catch a group by that."""
        teams = self._teams.values()
        named = [team for team in teams if is_of_teams or not team.has_alias]
        by_key = {key: team for team in named for key in team.name_keys}
        by_key |= {team.group_key: team for team in teams if team.group_key}
        holders = {key: by_key[key] for key in self._groups if key in by_key}
        misread = {saved: team for team in named for saved in as_saved(team.name)}
        for key, lines in self._groups.items():
            for saved in as_saved(lines[0].team_name or ""):
                if saved in misread:
                    holders.setdefault(key, misread[saved])
        return holders

    def _is_of_strangers(self, team: Team, key: str) -> bool:
        """Whether its entries were made by people who have all gone to other groups."""
        has_none = all(stay.team_id != team.id for each in self._people[key] for stay in each.stays)
        is_left = team.id in self._once_peopled and team.id not in self._with_stayers
        return team.was_seen and is_left and has_none


def home_of(person: Member, teams: Mapping[int, Team]) -> Team | None:
    """Their team or, if they were removed, the one that they left."""
    return next((teams.get(stay.team_id) for stay in person.stays), None)


def more_time_from(
    places: Iterable[tuple[Member, int | None]], teams: Mapping[int, Team]
) -> dict[int, datetime]:
    """By the new team's id, the latest own end that people bring. Going back brings none."""
    ends: dict[int, datetime] = {}
    for member, team_id in places:
        home = home_of(member, teams)
        if team_id and home and home.ends_at and not member.was_in(team_id):
            ends[team_id] = max(home.ends_at, ends.get(team_id, home.ends_at))
    return ends


def near_matches(listed: Sequence[str], stored: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Names of groups that differ only by punctuation, accents, zeros or one slip in a word."""
    first_with: dict[str, str] = {}
    told: dict[str, set[str]] = defaultdict(set)
    listed_keys = set(map(name_key, listed))
    for name in (*(each for each in stored if each not in listed_keys), *listed):
        for shape in _shapes(name):
            other = first_with.setdefault(shape, name)
            if other != name and name_key(name) in listed_keys and other not in told[name]:
                told[name].add(other)
                yield other, name


def _shapes(name: str) -> list[str]:
    found = re.findall(r"\d+|[^\W\d_]+", without_accents(name))
    words = [f"<{word.lstrip('0')}>" if word.isdecimal() else word for word in found]
    whole, start = "".join(words), 0
    shapes: list[str] = []
    for word in words if len(whole) <= _LONGEST_COMPARED else ():
        if word.isalpha() and len(word) >= _SHORTEST_WITH_A_SLIP:
            shapes += (whole[:at] + whole[at + 1 :] for at in range(start + 1, start + len(word)))
        start += len(word)
    return [whole, *shapes] if whole else []
