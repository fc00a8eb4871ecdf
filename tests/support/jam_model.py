"""What the manual says of a jam's times and ranks, with no server in it."""

from dataclasses import dataclass, field, fields
from datetime import UTC, datetime, timedelta

FINAL = timedelta(hours=1)


def now():
    return datetime.now(UTC)


@dataclass
class Run:
    """Its two games take `mean` less one and `mean` plus one guesses: a standard error of 1."""

    mean: int
    is_final: bool
    entry: dict
    made_at: datetime = field(default_factory=now)
    finished_at: datetime | None = None
    voided: bool = False
    replaced: bool = False


@dataclass
class Team:
    ends_at: datetime | None = None
    runs: list = field(default_factory=list)


@dataclass
class Jam:
    starts_at: datetime
    freezes_at: datetime | None
    ends_at: datetime
    teams: dict
    put_aside: datetime | None = None
    cut_at: datetime | None = None
    former_end: datetime | None = None

    def let_pass(self, time):
        teams = self.teams.values()
        for thing in (self, *teams, *(run for team in teams for run in team.runs)):
            for name in (each.name for each in fields(thing)):
                if isinstance(moment := getattr(thing, name), datetime):
                    setattr(thing, name, moment - time)

    def end_of(self, team):
        return max(self.ends_at, team.ends_at or self.ends_at)

    def final_end_of(self, team):
        begins = self.end_of(team)
        is_cut = self.cut_at and self.cut_at >= begins
        return min(begins + FINAL, self.cut_at) if is_cut else begins + FINAL

    def in_final(self, team, run):
        return run.is_final and run.made_at >= self.end_of(team)

    def final_of(self, team):
        return next((run for run in team.runs if self.in_final(team, run)), None)

    def final_state_of(self, team):
        if now() < self.end_of(team):
            return "planned"
        return "open" if now() < self.final_end_of(team) else "over"

    @property
    def yet_to_finish(self):
        return [
            name
            for name, (_, _, played, _) in sorted(self.rows(frozen=False, by_final=True).items())
            if not played and self.final_state_of(self.teams[name]) != "over"
        ]

    def may_play(self, team, *, final):
        if final:
            return self.end_of(team) <= now() < self.final_end_of(team)
        return self.starts_at <= now() < self.end_of(team)

    def is_open(self, team, run):
        in_time = self.may_play(team, final=self.in_final(team, run))
        return in_time and not (run.voided or run.replaced)

    @property
    def is_frozen(self):
        return bool(self.freezes_at) and self.freezes_at <= now()

    @property
    def is_over(self):
        return all(self.final_end_of(team) <= now() for team in (Team(), *self.teams.values()))

    @property
    def state(self):
        if now() < self.starts_at:
            return "scheduled"
        if now() < self.ends_at:
            return "frozen" if self.is_frozen else "running"
        return "revealed" if self.is_over and not self.freezes_at else "ended"

    @property
    def counts_down_to(self):
        moments = self.starts_at, self.ends_at, self.final_end_of(Team())
        return next((moment for moment in moments if now() < moment), None)

    def rows(self, *, frozen, by_final=False):
        """By team: its solved games, its figure, `played_final`, and whether a run is cut off."""
        until = self.freezes_at if frozen else now()
        by_final = by_final or (self.ends_at <= now() and not frozen)
        rows = {}
        for name, team in self.teams.items():
            if runs := [run for run in team.runs if run.made_at < until and not run.voided]:
                over = [run for run in runs if run.finished_at and run.finished_at < until]
                if played := self.final_of(team) in over if by_final else None:
                    runs = over = [self.final_of(team)]
                solved, mean = (2, over[-1].mean) if over else (1, runs[-1].mean - 1)
                handicap = 0 if played is not False else 4 if over else 4 * mean
                is_cut_off = not (runs[-1] in over or frozen or self.is_open(team, runs[-1]))
                rows[name] = solved, mean + handicap, played, is_cut_off
        return rows
