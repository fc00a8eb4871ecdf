"""A contest's standings at one moment. Nothing here changes once it is made."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar, cast

from cachetools import LRUCache

from bots.protocol.leaderboard import BoardFigures, Figures
from contest.competition.results import EntryResult, FinishedGame
from contest.competition.standings import rank_by
from contest.competition.timeline import Milestone
from oracle_server.contests.core.announcements import Announcement
from oracle_server.contests.core.model import Contest, Entry
from oracle_server.contests.standings.league import League
from oracle_server.contests.standings.references import References
from oracle_server.games.progress import Progress

_KEPT_RENDERINGS = 16  # a server may have several names, and a contest several categories
Arguments = ParamSpec("Arguments")
Rendering = TypeVar("Rendering")


@dataclass(slots=True)
class Standing:
    """An entry with its result."""

    entry: Entry
    result: EntryResult
    last_finish: datetime | None = None
    as_json: bytes | None = field(default=None, compare=False)
    """Kept here by whoever renders it, since most rows outlast many standings."""

    def sort_key(self) -> tuple[float, ...]:
        return self.result.sort_key


class TeamRecord(NamedTuple):
    entries: Sequence[Entry] = ()
    """Oldest first, voided ones included."""
    standings: Sequence[Standing] = ()
    """Of those that are not voided."""
    counting: Standing | None = None
    """The ranked entry on which the team stands, with the result that ranks the team."""
    previous: Standing | None = None
    """The one on which it stood before, under `latest`."""
    unfinished: Standing | None = None
    """Its newest ranked entry, if that has open games."""


class Turnout(NamedTuple):
    """Of a final. It is public even under a freeze."""

    played: int = 0
    teams: int = 0
    lacks_a_judge: bool = False


class Racer(NamedTuple):
    rank: int
    entry: Entry
    milestones: list[Milestone]


@dataclass(frozen=True, slots=True, eq=False)
class Standings:
    contest: Contest
    frozen: bool
    """Whether these stop at the freeze."""
    ranked: Sequence[tuple[int, Standing]]
    """One for each team that has a ranked entry."""
    training: Sequence[Standing]
    """Training and practice, best first."""
    newest_training: Sequence[Standing]
    teams: Mapping[int, TeamRecord]
    awaits_scores: bool
    """Whether any solved game still waits for its luck to be measured."""
    race: list[Racer]
    """How the leaders got where they are, if each team has one ranked entry."""
    announcements: Sequence[Announcement]
    league: League | None
    """Only in a contest with factories."""
    shut: frozenset[int]
    """The ids of the teams' unfinished entries that take no more guesses. None under a freeze."""
    turnout: Turnout
    references: References
    renderings: dict[object, LRUCache[Hashable, Any]] = field(default_factory=dict)
    """What `shared_by_viewers` has made of them."""

    @property
    def games(self) -> int:
        """How many of each entry's games count."""
        return self.league.counted_games if self.league else self.contest.games

    @property
    def is_final(self) -> bool:
        return self.contest.state == "revealed" and not self.awaits_scores

    @property
    def categories(self) -> list[str]:
        return sorted({row.entry.category for _, row in self.ranked if row.entry.category})

    def row_id(self, entry: Entry) -> str:
        """Stays the same when a team replaces its entry, so that a page can follow the row."""
        is_replaceable = entry.kind == "ranked" and self.contest.ranked_entry == "latest"
        return f"team-{entry.team_id}" if is_replaceable else f"entry-{entry.id}"

    def team(self, team_id: int) -> TeamRecord:
        return self.teams.get(team_id, TeamRecord())

    def rank_of(self, entry: Entry) -> int | None:
        """None unless its team stands on it."""
        counting = self.team(entry.team_id).counting
        is_pooled = (
            counting and counting.result.played_final and entry.in_final and not entry.voided
        )
        if not (counting and (is_pooled or counting.entry.id == entry.id)):
            return None
        return next(rank for rank, row in self.ranked if row is counting)

    def played_at(self, entry: Entry) -> datetime:
        """What its lateness goes by: its handing in, or else the end of its last game."""
        rows = () if entry.source_sha256 else self.team(entry.team_id).standings
        last_finish = next((row.last_finish for row in rows if row.entry.id == entry.id), None)
        return last_finish or entry.created_at

    def rounds_of(self, row: Standing) -> list[Entry]:
        """The entries whose games its result has."""
        if row.result.rounds == 1:
            return [row.entry]
        own = self.team(row.entry.team_id).standings
        return [each.entry for each in own if each.entry.in_final and each.result.is_over]

    def cut_off(self, team: TeamRecord) -> Standing | None:
        return (
            team.unfinished if team.unfinished and team.unfinished.entry.id in self.shut else None
        )

    def running(self, team: TeamRecord) -> Standing | None:
        """An entry that is being played, and is newer than the one on which the team stands."""
        row, counting = team.unfinished, team.counting
        is_newer = row and counting and row.entry.id > counting.entry.id
        return row if is_newer and not self.cut_off(team) else None

    def result_of(self, games: Iterable[Progress], *, has_every_code: bool) -> EntryResult:
        """Of an entry's games as they are now, whatever these standings show of it."""
        contest = self.contest
        finished = (
            FinishedGame(game.board_number, game.attempts, game.solved, game.luck)
            for game in games
            if contest.has_finished(game)
        )
        left_out = self.league.left_out if self.league else ()
        return contest.result_type.of_games(contest.boards, finished, left_out, has_every_code)

    def ranked_in(self, category: str | None) -> Sequence[tuple[int, Standing]]:
        """One category's teams, ranked among themselves; or all teams."""
        if category is None:
            return self.ranked
        rows = (row for _, row in self.ranked if row.entry.category == category)
        return rank_by(rows, Standing.sort_key)


class Placing(NamedTuple):
    """A row of the leaderboard. One in training has the rank 0."""

    rank: int
    standing: Standing
    is_close_call: bool = False
    """Whether only luck may have put it behind the one above."""
    previous: Standing | None = None
    previous_rank: int | None = None
    """The rank that its `previous` entry would have today."""
    running: Standing | None = None
    cut_off: Standing | None = None


def placings(
    standings: Standings, ranked: Sequence[tuple[int, Standing]], places: Iterable[int]
) -> Iterator[Placing]:
    """For the rows at these places of `ranked`, from 0."""
    for place in places:
        rank, row = ranked[place]
        team = standings.team(row.entry.team_id)
        is_close = place > 0 and row.result.is_too_close_to(ranked[place - 1][1].result)
        previous_rank = None
        if team.previous:
            key = team.previous.sort_key()
            better = bisect_left(ranked, key, key=lambda pair: pair[1].sort_key())
            previous_rank = 1 + better - (row.sort_key() < key)  # a team is not its own rival
        open_runs = standings.running(team), standings.cut_off(team)
        yield Placing(rank, row, is_close, team.previous, previous_rank, *open_runs)


def shared_by_viewers(
    render: Callable[Concatenate[Standings, Arguments], Rendering],
) -> Callable[Concatenate[Standings, Arguments], Rendering]:
    """Renders when first asked, and gives the same to all who ask until the standings change."""

    def shared(
        standings: Standings, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Rendering:
        kept = standings.renderings.setdefault(render, LRUCache(_KEPT_RENDERINGS))
        key = (*args, *kwargs.items())
        if key not in kept:
            kept[key] = render(standings, *args, **kwargs)
        return cast(Rendering, kept[key])

    return shared


def figures_of(result: EntryResult) -> Figures:
    return Figures(
        boards=[
            BoardFigures(
                base=board.plan.base,
                length=board.plan.length,
                generator=board.plan.board.generator,
                games=board.plan.games,
                solved=board.tally.solved,
                mean=board.tally.mean,
                adjusted_mean=board.adjusted_mean,
            )
            for board in result.boards
        ],
        score=result.score,
        score_margin=result.score and result.figure_margin,
        score_pending=result.is_pending,
        played_final=result.played_final,
    )
