"""The points that a person has earned in the teams that they have been in."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from contest.competition.entry_terms import GRADED, EntryKind
from contest.competition.finals import Run, run_that_counts
from contest.competition.grading import Band, Mark, mark_of, suggest_bands
from oracle_server.base.words import counted
from oracle_server.contests.core.model import Stay, Team
from oracle_server.contests.standings.model import Standing, Standings


class Earned(NamedTuple):
    """By one entry."""

    row: Standing
    mark: Mark
    days_late: int
    penalty: float
    """In per cent."""
    is_from_before: bool
    """The person has left the entry's team."""

    @property
    def reason(self) -> str:
        entry, result, mark = self.row.entry, self.row.result, self.mark
        team = entry.team_name + (", their former team" if self.is_from_before else "")
        parts = [f"{result.total.solved:,} of {result.games:,} games solved"]
        if mark.figure is not None:
            parts.append(f"{'score' if result.score else 'mean'} {mark.figure:.3f}")
            band = mark.band
            parts.append(f"{band.points:g} points up to {band.at_most:g}" if band else "in no band")
        if days := self.days_late:
            parts.append(f"{counted(days, 'day')} late, less {self.penalty:g}%")
        return f"Entry {entry.software_version} of {team}: {'; '.join(parts)}."


def suggested_bands(standings: Standings) -> list[Band]:
    contest = standings.contest
    bots = [each for each in standings.references.rows if each.name != "optimum"]
    most_guesses = max(plan.max_guesses for plan in contest.boards)
    return suggest_bands((bot.figure(contest.scoring) for bot in bots), most_guesses)


class Grader:
    def __init__(self, standings: Standings, teams: Iterable[Team]) -> None:
        """The `standings` are the true ones. Until bands are saved, the suggested ones count."""
        self._standings, contest = standings, standings.contest
        self._own_ends = {team.id: team.ends_at for team in teams}
        self._earned_in = cache(self._work_out)
        self.bands = contest.grade_bands or suggested_bands(standings)

    def earned_by(self, stays: Sequence[Stay]) -> Earned | None:
        """The better of the last punctual entry and the last late one. `stays` are newest first."""
        both = filter(None, (self._last(stays, kind) for kind in GRADED))
        return max(both, key=attrgetter("mark.points"), default=None)

    def _last(self, stays: Sequence[Stay], kind: EntryKind) -> Earned | None:
        """An entry that is still being played takes no earlier team's result away."""
        found = list(filter(None, (self._earned_in(stay, kind) for stay in stays)))
        return min(found, key=lambda earned: self._is_running(earned.row), default=None)

    def _is_running(self, row: Standing) -> bool:
        is_shut = row.entry.id in self._standings.shut or self._standings.contest.is_over
        return not (row.result.is_over or is_shut)

    def _work_out(self, stay: Stay, kind: EntryKind) -> Earned | None:
        standings, contest = self._standings, self._standings.contest
        rows = {
            row.entry.id: row
            for row in standings.team(stay.team_id).standings
            if row.entry.kind == kind and stay.covers(row.entry.created_at)
        }
        if not rows:
            return None
        runs = [Run(row.entry.id, row.entry.in_final, row.result) for row in rows.values()]
        run = run_that_counts(runs, final_has_begun=contest.final_has_begun)
        row, days = replace(rows[run.entry_id], result=run.result), 0
        if kind == "late":
            own_end = self._own_ends.get(stay.team_id)
            days = contest.days_late(standings.played_at(row.entry), own_end)
        penalty = contest.penalty_for(days)
        mark = mark_of(run.result, self.bands, penalty)
        return Earned(row, mark, days, penalty, stay.until is not None)
