"""Follows one contest in the database, and reads again only what has changed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from oracle_server.base.pacing import Pace
from oracle_server.contests.core.announcements import announcements_of
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.core.entries import many_entries_of_teams, shut_among
from oracle_server.contests.core.model import Contest, Entry
from oracle_server.contests.core.teams import read_revisions
from oracle_server.contests.standings.adjuster import entries_adjusted_since
from oracle_server.contests.standings.league import boards_left_out
from oracle_server.contests.standings.model import Standings, Turnout
from oracle_server.contests.standings.ranking import Ranker
from oracle_server.contests.standings.reference_player import ReferencePlayer
from oracle_server.contests.standings.tallies import EntryTally
from oracle_server.database.pool import Connection
from oracle_server.factories.store import Factory, factories_of
from oracle_server.games.luck import read_adjusted
from oracle_server.games.progress import entries_with_finishes, read_finishes, read_horizon

_ENTRIES_AT_ONCE = 100
_HEAD_START_SECONDS = 0.06  # enough for a few hundred teams at play, whose viewers are waiting
_HAS_A_JUDGE = """
    SELECT EXISTS (
        SELECT FROM judges WHERE alive_until > now() AND versions <> '{}'
           AND (contest_id = $1 OR (contest_id IS NULL AND $2))
    )
"""

Item = TypeVar("Item")


class Follower:
    """Whatever is `_due` stays so until it has been dealt with, so a failed query loses nothing."""

    def __init__(self, contest_id: str, player: ReferencePlayer) -> None:
        self._contest_id = contest_id
        self._player = player
        self._start_over()

    def _start_over(self) -> None:
        self._horizon = 0
        self._freezes_at: datetime | None = None
        self._final_starts_at: datetime | None = None
        self._revisions: dict[int, int] = {}
        self._entries: dict[int, list[Entry]] = {}
        """By team."""
        self._team_of: dict[int, int] = {}
        self._tallies: dict[int, EntryTally] = {}
        self._due: dict[int, set[int]] = defaultdict(set)
        """The teams to update, each with those of its entries that must be read."""
        self._true = Ranker(None, ())
        self._frozen: Ranker | None = None

    async def read(self, snapshot: Connection) -> tuple[Standings, Standings]:
        """The public standings and the true ones."""
        contest = await load_contest(snapshot, self._contest_id)
        announcements = await announcements_of(snapshot, contest.id)
        factories = await factories_of(snapshot, contest.id) if contest.factories else []
        references = await self._player.references_of(snapshot, contest)
        pace = Pace(_HEAD_START_SECONDS)
        await self._note_play(snapshot, contest)
        await self._note_teams(snapshot, contest, pace)
        await self._note_freeze(contest, pace)
        by_final = contest.final_has_begun
        if (self._true.left_out, self._true.by_final) != (boards_left_out(factories), by_final):
            self._true = self._new_ranker(None, factories, by_final=by_final)
        await self._catch_up(snapshot, contest, pace)
        shut = await shut_among(snapshot, self._true.unfinished_entries())
        lacks_a_judge = await _final_lacks_a_judge(snapshot, contest)
        turnout = self._true.turnout_of(self._true, lacks_a_judge)
        true = self._true.standings(
            contest, announcements, factories, self._tallies, turnout, references, shut
        )
        if not (contest.frozen and contest.freezes_at):
            self._frozen = None
            return true, true
        factories = [factory.as_of(contest.freezes_at) for factory in factories]
        if self._frozen is None or self._frozen.left_out != boards_left_out(factories):
            self._frozen = await self._frozen_ranker(contest.freezes_at, factories, pace)
            await self._catch_up(snapshot, contest, pace)
        turnout = self._frozen.turnout_of(self._true, lacks_a_judge)
        contest, turnout = _without_further_rounds(contest, turnout)
        public = self._frozen.standings(
            contest, announcements, factories, self._tallies, turnout, references
        )
        return public, true

    @property
    def unscored_entries(self) -> list[int]:
        """Those with a solved game whose luck had not been measured at the last reading."""
        return self._true.unscored_entries

    async def _note_play(self, snapshot: Connection, contest: Contest) -> None:
        horizon = await read_horizon(snapshot)
        if horizon < self._horizon:  # the database was put back to an earlier state
            self._start_over()
        if self._tallies:
            for entry_id in await entries_with_finishes(snapshot, self._horizon):
                self._mark(entry_id)
        if self._tallies and contest.adjusted_boards:
            for entry_id in await entries_adjusted_since(snapshot, self._horizon):
                if self._mark(entry_id):
                    self._tallies[entry_id].has_new_luck = True
        self._horizon = horizon

    async def _note_teams(self, snapshot: Connection, contest: Contest, pace: Pace) -> None:
        if contest.final_starts_at != self._final_starts_at:  # it decides which finals are annulled
            self._final_starts_at = contest.final_starts_at
            self._revisions = dict.fromkeys(self._revisions, -1)
        revisions = await read_revisions(snapshot, self._contest_id)
        if revisions == self._revisions:
            return
        for team_id in self._revisions.keys() - revisions.keys():
            self._take_entries(team_id, [])
            del self._revisions[team_id], self._entries[team_id], self._due[team_id]
            for ranker in self._rankers:
                ranker.remove_team(team_id)
        changed = [team for team, now in revisions.items() if self._revisions.get(team) != now]
        entries = await many_entries_of_teams(snapshot, changed, pace)
        by_team = _grouped(entries, lambda entry: entry.team_id)
        for team_id in changed:
            async with pace.step():
                self._take_entries(team_id, by_team[team_id])
                self._revisions[team_id] = revisions[team_id]

    def _take_entries(self, team_id: int, entries: list[Entry]) -> None:
        gone = {entry.id: entry for entry in self._entries.get(team_id, ())}
        # An entry that is as it was stays the same object, by which a ranker knows it.
        self._entries[team_id] = [
            gone[new.id] if gone.get(new.id) == new else new for new in entries
        ]
        due = self._due[team_id]
        for entry in entries:
            old = gone.pop(entry.id, None)
            if old is None or old.resume_id != entry.resume_id:  # then it was dealt again
                self._team_of[entry.id], self._tallies[entry.id] = team_id, EntryTally()
                due.add(entry.id)
        for entry_id in gone:
            del self._team_of[entry_id], self._tallies[entry_id]
            due.discard(entry_id)

    async def _note_freeze(self, contest: Contest, pace: Pace) -> None:
        """Games between the old freeze and the new one were counted on the wrong side of it."""
        if contest.freezes_at == self._freezes_at:
            return
        self._frozen = None
        earlier = min(filter(None, (contest.freezes_at, self._freezes_at)))
        for entry_id in await self._active_since(earlier, pace):
            self._tallies[entry_id] = EntryTally()
            self._mark(entry_id)
        self._freezes_at = contest.freezes_at

    async def _frozen_ranker(
        self, freeze: datetime, factories: Sequence[Factory], pace: Pace
    ) -> Ranker:
        if self._true.by_final or self._true.left_out != boards_left_out(factories):
            return self._new_ranker(freeze, factories)
        for entry_id in await self._active_since(freeze, pace):
            self._mark(entry_id)
        return self._true.frozen_at(freeze)

    def _new_ranker(
        self, freeze: datetime | None, factories: Sequence[Factory], *, by_final: bool = False
    ) -> Ranker:
        for team_id in self._entries:
            self._due.setdefault(team_id, set())
        return Ranker(freeze, boards_left_out(factories), by_final=by_final)

    async def _active_since(self, moment: datetime, pace: Pace) -> list[int]:
        """The ids of the entries that were made, or have finished a game, since then."""
        active = []
        for entries in self._entries.values():
            async with pace.step():
                for entry in entries:
                    last_finish = self._tallies[entry.id].last_finish()
                    if max(entry.created_at, last_finish or entry.created_at) >= moment:
                        active.append(entry.id)
        return active

    async def _catch_up(self, snapshot: Connection, contest: Contest, pace: Pace) -> None:
        team_ids: list[int] = []
        entries: list[Entry] = []
        for count, (team_id, due) in enumerate(all_due := list(self._due.items()), start=1):
            team_ids.append(team_id)
            entries += [entry for entry in self._entries[team_id] if entry.id in due]
            if len(entries) < _ENTRIES_AT_ONCE and count < len(all_due):
                continue
            for start in range(0, len(entries), _ENTRIES_AT_ONCE):
                part = entries[start : start + _ENTRIES_AT_ONCE]
                async with pace.step():
                    await self._read_tallies(snapshot, contest, part)
            for each in team_ids:
                async with pace.step():
                    moved = self._due.pop(each)
                    for ranker in self._rankers:
                        ranker.update_team(contest, each, self._entries[each], self._tallies, moved)
            team_ids, entries = [], []

    async def _read_tallies(
        self, snapshot: Connection, contest: Contest, entries: Sequence[Entry]
    ) -> None:
        tallies = {entry.id: self._tallies[entry.id] for entry in entries}
        has_race = contest.ranked_entry == "first"
        wanted = [(e.id, tallies[e.id].horizon, has_race and e.kind == "ranked") for e in entries]
        finishes = await read_finishes(snapshot, wanted, self._horizon, contest.freezes_at)
        with_luck = [id_ for id_, tally in tallies.items() if tally.has_new_luck]
        adjusted = []
        if with_luck and contest.adjusted_boards:
            adjusted = await read_adjusted(snapshot, with_luck, contest.freezes_at)
        finishes_of = _grouped(finishes, lambda alike: alike.entry_id)
        adjusted_of = _grouped(adjusted, lambda games: games.entry_id)
        for entry_id, tally in tallies.items():
            tally.take_finishes(finishes_of[entry_id], self._horizon)
            if tally.has_new_luck:
                tally.take_luck(adjusted_of[entry_id])

    def _mark(self, entry_id: int) -> bool:
        """Returns whether the entry is one of this contest's."""
        if entry_id in self._team_of:
            self._due[self._team_of[entry_id]].add(entry_id)
        return entry_id in self._team_of

    @property
    def _rankers(self) -> list[Ranker]:
        return [self._true, self._frozen] if self._frozen else [self._true]


async def _final_lacks_a_judge(snapshot: Connection, contest: Contest) -> bool:
    needs_one = contest.is_hosted and contest.final_state == "open"
    return needs_one and not await snapshot.fetchval(_HAS_A_JUDGE, contest.id, contest.allowed)


def _without_further_rounds(contest: Contest, turnout: Turnout) -> tuple[Contest, Turnout]:
    """Under a freeze, a hosted final ends with its first round. More would tell of a close call."""
    if not (contest.is_hosted and 0 < turnout.played == turnout.teams):
        return contest, turnout
    over = replace(contest, final_state="over", final_ends_at=None, is_over=True)
    return over, turnout._replace(lacks_a_judge=False)


def _grouped(items: Iterable[Item], key_of: Callable[[Item], int]) -> dict[int, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key_of(item)].append(item)
    return groups
