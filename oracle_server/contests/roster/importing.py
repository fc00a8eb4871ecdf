"""Putting a class list on the roster: all of it, or nothing."""

import asyncio
from operator import itemgetter

from typing_extensions import TypedDict

from contest.competition.names import name_key
from oracle_server.base.errors import Fault, Refusal
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.model import Team
from oracle_server.contests.core.removing import remove_team
from oracle_server.contests.core.teams import (
    ListedTeam,
    contest_full,
    read_teams,
    save_listed_teams,
)
from oracle_server.contests.roster.columns import Meaning
from oracle_server.contests.roster.effects import PointsChange, points_changes
from oracle_server.contests.roster.matching import plan_import
from oracle_server.contests.roster.members import Person, as_person, contact_of, people_in
from oracle_server.contests.roster.moving import put_in_teams
from oracle_server.contests.roster.plan import Choices, Plan, PlannedTeam
from oracle_server.contests.roster.reader import ClassList, SkippedRow
from oracle_server.contests.roster.tokens import (
    PersonWithToken,
    Ticket,
    issue_missing_tokens,
    pass_on_lone_tokens,
)
from oracle_server.contests.standings.model import Standings

FAULTS_NAMED = 100


class ColumnReply(TypedDict):
    header: str
    meaning: Meaning


class GonePerson(Person):
    team_name: str


class Reading(TypedDict, total=False):
    """How a list was read. Only an import's reply has these."""

    points_changes: list[PointsChange]
    """By the suggested bands, until the contest has its own."""
    platform: str | None
    """Whose list it was taken for. Null if its columns were guessed."""
    encoding: str | None
    """Null for a workbook."""
    columns: list[ColumnReply]
    ignored_columns: list[str]
    skipped_rows: list[SkippedRow]
    gone: list[GonePerson]
    """People who were imported before, and are not in this list."""
    warnings: list[str]


async def plan_for(act: Act, read: ClassList, max_teams: int, choices: Choices) -> Plan:
    """Stores nothing. The list then has all of its faults."""
    if not read.lines:
        return Plan()
    teams = await read_teams(act.connection, act.contest.id)
    people = await people_in(act.connection, act.contest.id)
    plan = await asyncio.to_thread(plan_import, read, act.contest, teams, people, choices)
    if plan.teams[max_teams:]:
        line = plan.teams[max_teams].lines[0].number
        read.fault_at(
            line, Fault((), "the roster passes the limit of {most:,} teams.", most=max_teams)
        )
    added = sum(team.stored is None for team in plan.teams)
    if (added or plan.deleted) and not read.faults:
        act.check_not_revealed()
        if added and len(teams) + added - len(plan.deleted) > max_teams:
            raise contest_full(max_teams)
    return plan


def check_no_faults(read: ClassList) -> None:
    if faults := faults_of(read):
        raise invalid_roster(" ".join(map(str, faults)))


def faults_of(read: ClassList) -> list[Fault]:
    faults = [fault for _, fault in sorted(read.faults, key=itemgetter(0))]
    if more := len(faults[FAULTS_NAMED:]):
        faults[FAULTS_NAMED:] = [Fault((), "There are {more:,} more faults.", more=more)]
    return faults


def invalid_roster(reason: str) -> Refusal:
    fault = Fault("roster", "{reason} Nothing was imported.", reason=reason)
    return Refusal(400, "invalid_roster", fault)


async def changes_by(act: Act, plan: Plan, standings: Standings) -> list[PointsChange]:
    """The `standings` are the true ones."""
    return await asyncio.to_thread(list, points_changes(plan, standings, act))


async def carry_out(act: Act, plan: Plan) -> list[Ticket]:
    """A team that is there already keeps its entries, and each person their tokens."""
    added, removed = sum(team.stored is None for team in plan.teams), len(plan.removed)
    detail = f"Imported a roster. Teams: {len(plan.teams):,}; new: {added:,}."
    await act.log("import_roster", detail + f" People removed: {removed:,}." * bool(removed))
    await pass_on_lone_tokens(act)
    for team in plan.deleted:
        await remove_team(act, team.id)
    listed = list(map(_listed, plan.teams))
    await save_listed_teams(act, [*listed, *map(_without_group, _outdated(plan))])
    ids = {team.name_keys[0]: team.id for team in await read_teams(act.connection, act.contest.id)}
    team_ids = [ids[team.name_key] for team in listed]
    places = [
        (member, team_id)
        for team_id, team in zip(team_ids, plan.teams, strict=True)
        for member in team.members
    ]
    await put_in_teams(act, [*places, *((member, None) for member in plan.removed)], plan.before)
    return await issue_missing_tokens(act, team_ids)


def _outdated(plan: Plan) -> list[Team]:
    """Teams outside the list whose group's name is now another team's."""
    keys = {team.group_key for team in plan.teams} - {None}
    listed = {team.stored.id for team in plan.teams if team.stored}
    return [t for t in plan.before.values() if t.group_key in keys and t.id not in listed]


def tickets_to_be(plan: Plan) -> list[Ticket]:
    return [
        Ticket(
            id=team.stored.id if team.stored else 0,
            team_name=team.name,
            team_token=None,
            **contact_of(team.stored, team.members),
            category=team.category,
            already_entered=bool(team.stored and team.stored.was_seen),
            members=[PersonWithToken(**as_person(member), token=None) for member in team.members],
        )
        for team in plan.teams
    ]


def reading_of(read: ClassList, plan: Plan, changes: list[PointsChange]) -> Reading:
    return Reading(
        points_changes=changes,
        platform=read.platform.label or None,
        encoding=read.encoding,
        columns=[ColumnReply(header=each.header, meaning=each.meaning) for each in read.columns],
        ignored_columns=[c.header for c in read.columns if c.meaning == "ignore" and c.header],
        skipped_rows=read.skipped,
        gone=[
            GonePerson(**as_person(member), team_name=plan.team_of(member).name)
            for member in plan.gone
        ],
        warnings=list(map(str, read.warnings)),
    )


def _listed(team: PlannedTeam) -> ListedTeam:
    stored = team.stored
    key = stored.name_keys[0] if stored and stored.name == team.name else name_key(team.name)
    return ListedTeam(
        stored.id if stored else None, team.name, key, team.category, team.has_alias, team.group_key
    )


def _without_group(team: Team) -> ListedTeam:
    return ListedTeam(team.id, team.name, team.name_keys[0], team.category, team.has_alias, None)
