"""The geometry of the two charts that show the leaders' race over time."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from oracle_server.contests.leaderboard.scales import MeanAxis
from oracle_server.contests.standings.model import Racer

LEFT, RIGHT, TOP, BOTTOM = 52, 440, 14, 196  # as race.html draws them
_PEG_SPACING = 23


class Curve(NamedTuple):
    racer: Racer
    path: str
    end_y: int
    peg_y: int
    """Where the curve's label is, clear of the other labels."""


class Chart(NamedTuple):
    title: str
    ticks: list[tuple[int, str]]
    curves: list[Curve]


class Race(NamedTuple):
    """It ends at the last solved game rather than now, so it changes only with play."""

    began: datetime
    duration: str
    charts: list[Chart]


class Scale(NamedTuple):
    """Takes figures to pixels. Those that lie beyond it stay at its edge."""

    first: float
    last: float
    start: int
    end: int

    def __call__(self, figure: float) -> int:
        share = min(max((figure - self.first) / (self.last - self.first), 0), 1)
        return round(self.start + (self.end - self.start) * share)


def draw_race(racers: Sequence[Racer], games: int) -> Race | None:
    if not racers:
        return None
    first = min(racer.milestones[0].second for racer in racers) - 1
    last = max(racer.milestones[-1].second for racer in racers)
    x = Scale(first, last, LEFT, RIGHT)
    charts = [_progress_chart(racers, x, games), _mean_chart(racers, x)]
    return Race(datetime.fromtimestamp(first, UTC), in_words(last - first), charts)


def in_words(seconds: int) -> str:
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds} s"


def _progress_chart(racers: Sequence[Racer], x: Scale, games: int) -> Chart:
    y = Scale(0, games, BOTTOM, TOP)
    courses = [
        [(x(racer.milestones[0].second - 1), BOTTOM)]
        + [(x(second), y(solved)) for second, solved, _ in racer.milestones]
        for racer in racers
    ]
    ticks = [(y(solved), f"{solved:,}") for solved in sorted({0, games // 2, games})]
    return Chart("Games solved", ticks, _curves(racers, courses))


def _mean_chart(racers: Sequence[Racer], x: Scale) -> Chart:
    means = [racer.milestones[-1].guesses / racer.milestones[-1].solved for racer in racers]
    low, high = MeanAxis.around(means, [min(means) / 20])
    y = Scale(low, high, TOP, BOTTOM)
    courses = []
    for racer in racers:
        points = [(second, guesses / solved) for second, solved, guesses in racer.milestones]
        start = points[0][0] - 1, points[0][1]  # or a run of one second would have no line
        courses.append([(x(second), y(mean)) for second, mean in (start, *points)])
    middle = (low + high) / 2
    ticks = [(TOP, f"≤{low:.1f}"), (y(middle), f"{middle:.1f}"), (BOTTOM, f"≥{high:.1f}")]
    return Chart("Mean guesses, fewest on top", ticks, _curves(racers, courses))


def _curves(racers: Sequence[Racer], courses: list[list[tuple[int, int]]]) -> list[Curve]:
    paths = [f"M{' '.join(f'{x} {y}' for x, y in course)}H{RIGHT}" for course in courses]
    ends = [course[-1][1] for course in courses]
    return list(map(Curve, racers, paths, ends, spread(ends)))


def spread(wanted: list[int], bottom: int = BOTTOM) -> list[int]:
    """Heights near the wanted ones and in their order, with room for a peg at each."""
    placed = list(wanted)
    above = TOP - _PEG_SPACING
    for nth, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        lowest = bottom - _PEG_SPACING * (len(wanted) - 1 - nth)
        above = placed[index] = min(max(wanted[index], above + _PEG_SPACING), lowest)
    return placed
