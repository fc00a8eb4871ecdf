"""Each team at a glance, for its organiser: its result, its entries and its last refusal."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from typing_extensions import TypedDict

from bots.protocol.leaderboard import Figures
from contest.competition.entry_terms import EntryKind
from oracle_server.base.pacing import Pace
from oracle_server.contests.core.model import Contest, Entry, Team
from oracle_server.contests.core.teams import read_team, read_teams
from oracle_server.contests.entering.refusal_log import LastRefusal, RefusalLog
from oracle_server.contests.roster.members import Contact, Person, as_person, contact_of, members_of
from oracle_server.contests.standings.luck_test import (
    Finding,
    LuckTester,
    findings_on_rows,
    no_finding,
)
from oracle_server.contests.standings.model import Standings, figures_of
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.database.pool import Database

Status: TypeAlias = Literal[
    "not_seen", "practised", "handed_in", "playing", "cut_off", "done", "voided", "regranted"
]


class EntryStatus(TypedDict):
    id: int
    kind: EntryKind
    software_version: str
    created_at: datetime
    regranted: bool
    voided: bool
    final: bool


class Result(Contact, Finding, Figures):
    """A team's ranked entry, as on the true leaderboard. Without one, it has solved nothing."""

    rank: int | None
    team_name: str
    category: str | None
    status: Status
    software_version: str | None
    games: int
    solved: int
    guesses: int
    mean: float | None
    worst: int | None
    regranted: bool
    reference_bot: str | None
    source_sha256: str | None
    """In a hosted contest, of the source that was played."""


class TeamStatus(Result):
    id: int
    on_roster: bool
    claimed: bool
    """Whether it has a token that it chose itself."""
    ends_at: datetime | None
    last_refusal: LastRefusal | None
    entries: list[EntryStatus]
    members: list[Person]


class Statuses(NamedTuple):
    """All are from the true standings."""

    database: Database
    scoreboards: Scoreboards
    refusal_log: RefusalLog
    tester: LuckTester

    async def of_team(self, contest: Contest, team_id: int) -> TeamStatus:
        team = await read_team(self.database, contest.id, team_id)
        [status] = await self.of((await self.scoreboards.fresh(contest.id)).true, [team])
        return status

    async def settled(self, contest: Contest) -> list[TeamStatus]:
        """Of all teams. After the end, this waits for the last scores."""
        standings = (await self.scoreboards.settled(contest.id)).true
        return await self.of(standings, await self._in_order(standings))

    async def ranking(self, contest: Contest) -> tuple[Standings, list[Team]]:
        standings = (await self.scoreboards.fresh(contest.id)).true
        return standings, await self._in_order(standings)

    async def of(self, standings: Standings, teams: Sequence[Team]) -> list[TeamStatus]:
        contest = standings.contest
        refusals = await self.refusal_log.last_refusals(contest.id)
        members = await members_of(self.database, (team.id for team in teams))
        counting = filter(None, (standings.team(team.id).counting for team in teams))
        findings = await findings_on_rows(self.tester, standings, list(counting))
        ranks = {row.entry.team_id: rank for rank, row in standings.ranked}
        nothing = contest.result_type.of_games(contest.boards, [])
        nothing = replace(nothing, played_final=False if contest.final_has_begun else None)

        def status_of(team: Team) -> TeamStatus:
            record = standings.team(team.id)
            row = record.counting
            result = row.result if row else nothing
            return TeamStatus(
                id=team.id,
                rank=ranks.get(team.id),
                team_name=team.name,
                **contact_of(team, members[team.id]),
                category=team.category,
                status=_status(team, standings),
                software_version=row.entry.software_version if row else None,
                games=result.games if row else standings.games,
                solved=result.total.solved,
                guesses=result.total.guesses,
                mean=result.total.mean,
                worst=result.total.worst,
                regranted=row.entry.regranted if row else False,
                reference_bot=row.entry.reference_bot if row else None,
                source_sha256=row.entry.source_sha256 if row else None,
                **figures_of(result),
                **(findings[row.entry.id] if row else no_finding("not_applicable")),
                on_roster=team.on_roster,
                claimed=team.claimed,
                ends_at=team.ends_at,
                last_refusal=refusals.get(team.id),
                entries=list(map(_entry_status, record.entries)),
                members=list(map(as_person, members[team.id])),
            )

        statuses, pace = [], Pace()
        for team in teams:
            async with pace.step():
                statuses.append(status_of(team))
        return statuses

    async def _in_order(self, standings: Standings) -> list[Team]:
        """As on the leaderboard, and then those without a ranked entry by name."""
        places = {row.entry.team_id: place for place, (_, row) in enumerate(standings.ranked)}
        teams = await read_teams(self.database, standings.contest.id)
        return sorted(teams, key=lambda team: places.get(team.id, len(places)))


def _status(team: Team, standings: Standings) -> Status:
    record = standings.team(team.id)
    if record.unfinished:
        return "cut_off" if standings.cut_off(record) else "playing"
    if record.counting:
        return "done"
    if team.regrant_waiting:
        return "regranted"
    if any(entry.kind == "ranked" and entry.voided for entry in record.entries):
        return "voided"
    if team.has_submissions:
        return "handed_in"
    return "practised" if record.entries or team.has_tries else "not_seen"


def _entry_status(entry: Entry) -> EntryStatus:
    return EntryStatus(
        id=entry.id,
        kind=entry.kind,
        software_version=entry.software_version,
        created_at=entry.created_at,
        regranted=entry.regranted,
        voided=entry.voided,
        final=entry.in_final,
    )
