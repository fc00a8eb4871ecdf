"""Keeps a contest's entries in order, at a cost that follows from the teams that have changed."""

from bisect import bisect_left, insort
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from contest.competition.finals import Run, run_that_counts
from contest.competition.standings import rank_by
from oracle_server.contests.core.announcements import Announcement
from oracle_server.contests.core.model import Contest, Entry
from oracle_server.contests.standings.league import draw_up_league
from oracle_server.contests.standings.model import Racer, Standing, Standings, TeamRecord, Turnout
from oracle_server.contests.standings.references import References
from oracle_server.contests.standings.tallies import EntryTally
from oracle_server.factories.store import Factory

RACERS = 8
NEWEST_TRAINING = 100
ANNOUNCEMENTS_SHOWN = 50


class Ranker:
    """The true order, or with a `freeze` that of the games and entries from before it."""

    def __init__(
        self, freeze: datetime | None, left_out: tuple[int, ...], *, by_final: bool = False
    ) -> None:
        self.freeze = freeze
        self.by_final = by_final
        self.left_out = left_out
        """The numbers of the factories whose games do not count."""
        self._teams: dict[int, TeamRecord] = {}
        self._training: list[Standing] = []
        self._training_by_age: list[Standing] = []
        self._pending: set[int] = set()
        self._standings: Standings | None = None
        self._surroundings: object = None

    @property
    def unscored_entries(self) -> list[int]:
        return list(self._pending)

    def frozen_at(self, freeze: datetime) -> "Ranker":
        """A copy. The teams that have played since the freeze are yet to be updated in it."""
        copy = Ranker(freeze, self.left_out)
        copy._teams, copy._pending = dict(self._teams), set(self._pending)
        copy._training, copy._training_by_age = list(self._training), list(self._training_by_age)
        return copy

    def update_team(
        self,
        contest: Contest,
        team_id: int,
        entries: Sequence[Entry],
        tallies: Mapping[int, EntryTally],
        moved: Collection[int],
    ) -> None:
        """`moved` has the ids of the entries whose tallies may have changed."""
        before = self._teams.get(team_id, TeamRecord())
        old = {row.entry.id: row for row in before.standings}
        entries = [each for each in entries if not self.freeze or each.created_at < self.freeze]
        rows = []
        for entry in entries:
            if not entry.voided:
                row = old.get(entry.id)
                if row is None or entry.id in moved or row.entry is not entry:
                    new = self._standing(contest, entry, tallies[entry.id])
                    row = row if row == new else new
                rows.append(row)
        if (entries, rows) != (list(before.entries), list(before.standings)):
            self._replace(before.standings, rows)
            self._teams[team_id] = _record_of(entries, rows, self.by_final)
            self._standings = None

    def remove_team(self, team_id: int) -> None:
        if team := self._teams.pop(team_id, None):
            self._replace(team.standings, [])
            self._standings = None

    def unfinished_entries(self) -> list[int]:
        return [team.unfinished.entry.id for team in self._teams.values() if team.unfinished]

    def turnout_of(self, true: "Ranker", lacks_a_judge: bool) -> Turnout:
        """Among the teams that this ranker shows, or it would tell of those that are hidden."""
        if not true.by_final:
            return Turnout()
        counting = filter(None, (team.counting for team in true._teams.values()))
        played = {row.entry.team_id for row in counting if row.result.played_final}
        shown = {team_id for team_id, team in self._teams.items() if team.counting}
        return Turnout(len(played & shown), len(shown), lacks_a_judge)

    def standings(
        self,
        contest: Contest,
        announcements: Sequence[Announcement],
        factories: Sequence[Factory],
        tallies: Mapping[int, EntryTally],
        turnout: Turnout,
        references: References,
        shut: frozenset[int] = frozenset(),
    ) -> Standings:
        """The same object as before if nothing has changed, with all that was rendered of it."""
        surroundings = contest, announcements, factories, turnout, references, shut
        if self._standings and surroundings == self._surroundings:
            return self._standings
        counting = sorted(filter(None, (team.counting for team in self._teams.values())), key=_age)
        ranked = rank_by(counting, Standing.sort_key)
        race = []
        for place, row in ranked[:RACERS]:
            timeline = tallies[row.entry.id].timeline(
                self.left_out, frozen=self._cuts_off(row.entry)
            )
            race.append(Racer(place, row.entry, timeline.milestones()))
        results = {row.entry.id: row.result for row in counting} if factories else {}
        self._surroundings = surroundings
        self._standings = Standings(
            contest,
            self.freeze is not None,
            ranked,
            tuple(self._training),
            self._training_by_age[-NEWEST_TRAINING:],
            dict(self._teams),
            bool(self._pending),
            [racer for racer in race if racer.milestones],
            announcements[:ANNOUNCEMENTS_SHOWN],
            draw_up_league(contest, factories, results) if factories else None,
            shut,
            turnout,
            references,
        )
        return self._standings

    def _cuts_off(self, entry: Entry) -> bool:
        """Whether its games after the freeze are hidden. A judge's count from the handing in."""
        return self.freeze is not None and entry.source_sha256 is None

    def _standing(self, contest: Contest, entry: Entry, tally: EntryTally) -> Standing:
        frozen = self._cuts_off(entry)
        boards = tally.boards(contest, frozen=frozen)
        result = contest.result_type(boards, self.left_out, contest.deals_every_code_to(entry))
        return Standing(entry, result, tally.last_finish(frozen=frozen))

    def _replace(self, before: Sequence[Standing], after: Sequence[Standing]) -> None:
        kept = set(map(id, before)) & set(map(id, after))
        orders = ((self._training, _merit), (self._training_by_age, _age))
        for row in before:
            if id(row) not in kept:
                self._pending.discard(row.entry.id)
                for rows, key in orders if row.entry.kind != "ranked" else ():
                    del rows[bisect_left(rows, key(row), key=key)]
        for row in after:
            if id(row) not in kept:
                if row.result.is_pending:
                    self._pending.add(row.entry.id)
                for rows, key in orders if row.entry.kind != "ranked" else ():
                    insort(rows, row, key=key)


def _record_of(entries: Sequence[Entry], rows: Sequence[Standing], by_final: bool) -> TeamRecord:
    ranked = {row.entry.id: row for row in rows if row.entry.kind == "ranked"}
    if not ranked:
        return TeamRecord(entries, rows)
    runs = [Run(row.entry.id, row.entry.in_final, row.result) for row in ranked.values()]
    run = run_that_counts(runs, final_has_begun=by_final)
    counting, newest = ranked[run.entry_id], ranked[max(ranked)]
    earlier = (row for row in reversed(ranked.values()) if row.entry.id < run.entry_id)
    previous = next((row for row in earlier if row.result.is_over), None)
    if by_final:  # a move against a provisional result would say nothing
        counting, previous = Standing(counting.entry, run.result, counting.last_finish), None
    if run.result.played_final:  # what it entered during a second thought is of no account
        newest = next(row for row in reversed(ranked.values()) if row.entry.in_final)
    return TeamRecord(entries, rows, counting, previous, None if newest.result.is_over else newest)


def _age(row: Standing) -> tuple[float, ...]:
    return (row.entry.id,)


def _merit(row: Standing) -> tuple[float, ...]:
    return *row.sort_key(), row.entry.id
