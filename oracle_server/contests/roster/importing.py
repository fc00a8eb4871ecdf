"""Putting a class list on the roster: all of it, or nothing."""

import asyncio
from dataclasses import replace
from operator import itemgetter

from typing_extensions import TypedDict

from contest.competition.names import name_key
from oracle_server.base.errors import Fault, Refusal
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.removing import remove_team
from oracle_server.contests.core.teams import (
    ListedTeam,
    contest_full,
    read_teams,
    save_listed_teams,
)
from oracle_server.contests.roster.columns import Meaning
from oracle_server.contests.roster.matching import plan_import
from oracle_server.contests.roster.members import (
    Person,
    as_person,
    contact_of,
    delete_members,
    members_of,
    save_members,
)
from oracle_server.contests.roster.plan import Plan, PlannedTeam
from oracle_server.contests.roster.reader import ClassList, SkippedRow
from oracle_server.contests.roster.tokens import Ticket, issue_tokens, ticket_for

FAULTS_NAMED = 100


class ColumnReply(TypedDict):
    header: str
    meaning: Meaning


class GonePerson(Person):
    team_name: str


class Reading(TypedDict, total=False):
    """How a list was read. Only an import's reply has these."""

    encoding: str | None
    """Null for a workbook."""
    columns: list[ColumnReply]
    ignored_columns: list[str]
    skipped_rows: list[SkippedRow]
    gone: list[GonePerson]
    """People who were imported before, and are not in this list."""
    warnings: list[str]


async def plan_for(act: Act, read: ClassList, max_teams: int, *, remove_gone: bool) -> Plan:
    """Stores nothing. The list then has all of its faults."""
    teams = await read_teams(act.connection, act.contest.id)
    members = await members_of(act.connection, (team.id for team in teams))
    if not read.lines:
        return Plan()
    plan = await asyncio.to_thread(
        plan_import, read, act.contest, teams, members, remove_gone=remove_gone
    )
    if plan.teams[max_teams:]:
        line = plan.teams[max_teams].lines[0].number
        read.fault_at(
            line, Fault((), "the roster passes the limit of {most:,} teams.", most=max_teams)
        )
    added = sum(team.stored is None for team in plan.teams)
    if (added or plan.emptied) and not read.faults:
        act.check_not_revealed()
        if added and len(teams) + added - len(plan.emptied) > max_teams:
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


async def carry_out(act: Act, plan: Plan) -> list[Ticket]:
    """A team that is there already keeps its entries, and its token."""
    listed = list(map(_listed, plan.teams))
    await save_listed_teams(act, listed)
    stored = {team.name_keys[0]: team for team in await read_teams(act.connection, act.contest.id)}
    teams = [stored[team.name_key] for team in listed]
    await save_members(
        act.connection,
        [
            replace(member, team_id=team.id)
            for team, planned in zip(teams, plan.teams, strict=True)
            for member in planned.members
        ],
    )
    await delete_members(act.connection, removed := plan.removed)
    for team in plan.emptied:
        await remove_team(act, team.id)
    issued = await issue_tokens(act, [team for team in teams if not team.on_roster])
    tokens = {ticket["id"]: ticket["team_token"] for ticket in issued}
    added = sum(team.stored is None for team in plan.teams)
    detail = f"Imported a roster. Teams: {len(teams):,}; new: {added:,}."
    await act.log("import_roster", detail + f" People removed: {len(removed):,}." * bool(removed))
    return [
        ticket_for(team, planned.members, tokens.get(team.id))
        for team, planned in zip(teams, plan.teams, strict=True)
    ]


def tickets_to_be(plan: Plan) -> list[Ticket]:
    return [
        Ticket(
            id=team.stored.id if team.stored else 0,
            team_name=team.name,
            team_token=None,
            **contact_of(team.stored, team.members),
            category=team.category,
            already_entered=bool(team.stored and team.stored.was_seen),
            members=list(map(as_person, team.members)),
        )
        for team in plan.teams
    ]


def reading_of(read: ClassList, plan: Plan) -> Reading:
    return Reading(
        encoding=read.encoding,
        columns=[ColumnReply(header=each.header, meaning=each.meaning) for each in read.columns],
        ignored_columns=[c.header for c in read.columns if c.meaning == "ignore" and c.header],
        skipped_rows=read.skipped,
        gone=[GonePerson(**as_person(member), team_name=team.name) for member, team in plan.gone],
        warnings=list(map(str, read.warnings)),
    )


def _listed(team: PlannedTeam) -> ListedTeam:
    stored = team.stored
    key = stored.name_keys[0] if stored and stored.name == team.name else name_key(team.name)
    return ListedTeam(
        stored.id if stored else None, team.name, key, team.category, team.has_alias, team.group_key
    )
