"""What erasing takes away, and doing it."""

import secrets
from typing import NamedTuple

from contest.competition.names import name_key
from oracle_server.base.errors import Refusal
from oracle_server.contests.core import announcements
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.announcements import Announcement, announcements_of
from oracle_server.contests.core.entries import entries_of_teams
from oracle_server.contests.core.erasing import erase_details, erase_lines, rename_versions
from oracle_server.contests.core.model import Contest, Team
from oracle_server.contests.core.teams import ListedTeam, read_teams, save_listed_teams
from oracle_server.contests.entering.refusal_log import forget_refusals
from oracle_server.contests.hosting.erasing import (
    delete_submissions,
    rename_submissions,
    submitted_versions,
)
from oracle_server.contests.roster.aliases import Telltales, draw_alias
from oracle_server.contests.roster.members import delete_people, people_in
from oracle_server.database.pool import Queryable


class Traces(NamedTuple):
    """The people, and the public texts that hold one's name, id or address."""

    people: int
    teams: list[Team]
    categories: list[str]
    versions: list[str]
    lines: list[str]
    """Of the contest's title and description."""
    announcements: list[Announcement]


async def traces_in(database: Queryable, contest: Contest, *, team_names: bool = False) -> Traces:
    """With `team_names`, every name of a team or a version counts as one."""
    people, teams = await people_in(database, contest.id), await read_teams(database, contest.id)
    telltales = Telltales(people)
    entries = await entries_of_teams(database, *(team.id for team in teams))
    versions = {entry.software_version for entry in entries}
    versions |= await submitted_versions(database, contest.id)
    said = await announcements_of(database, contest.id)
    return Traces(
        len(people),
        [team for team in teams if team_names or telltales.are_in(team.name)],
        sorted(filter(telltales.are_in, {team.category for team in teams if team.category})),
        sorted(version for version in versions if team_names or telltales.are_in(version)),
        list(filter(telltales.are_in, [contest.title, *contest.description.split("\n")])),
        [each for each in said if telltales.are_in(each.text)],
    )


async def erase_people(act: Act, *, sources: bool, team_names: bool) -> int:
    """Returns how many they were. The last two take all sources, and all names that teams chose."""
    connection, contest = act.connection, act.contest
    if not act.is_revealed:
        message = "People can be erased only after the reveal, since their tokens go with them."
        raise Refusal(409, "not_revealed", message)
    traces = await traces_in(connection, contest, team_names=team_names)
    await act.log("erase_people", f"Erased people: {traces.people:,}." + " Sources too." * sources)
    await delete_people(act)
    await _give_aliases(act, traces.teams)
    new_names = {old: f"erased-{secrets.token_hex(4)}" for old in traces.versions}
    await rename_versions(act, new_names)
    await (delete_submissions(act) if sources else rename_submissions(act, new_names))
    for announcement in traces.announcements:
        await announcements.retract(act, announcement.id)
    await forget_refusals(connection, contest.id)
    await erase_details(act, traces.categories)
    await erase_lines(act, traces.lines)
    return traces.people


async def _give_aliases(act: Act, teams: list[Team]) -> None:
    everybody = await read_teams(act.connection, act.contest.id)
    taken = {key for team in everybody for key in team.name_keys}
    renamed = []
    for team in teams:
        alias = draw_alias(act.contest, f"erased {team.id}", taken)
        renamed.append(ListedTeam(team.id, alias, name_key(alias), team.category, True, None))
        taken.add(name_key(alias))
    await save_listed_teams(act, renamed)
