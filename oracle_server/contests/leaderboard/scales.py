"""The scales that a table's small charts share, so that its rows can be compared.

Both follow the bulk of the teams. In a crowd, one very poor bot runs off the end and flattens
nobody else.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from math import ceil
from statistics import median, median_high
from typing import NamedTuple, Self

MAX_BARS = 12
_BAR_HEIGHT = 22
_AXIS_WIDTH = 120


class MeanAxis(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(
        cls, means: Iterable[float], margins: Iterable[float], marks: Iterable[float] = ()
    ) -> Self:
        """It holds all the `marks`, and the `means` but for those that lie far from the rest."""
        shown = [*_without_outliers(sorted(means)), *marks] or [1.0]
        room = 1.5 * max(median([*margins] or [0]), 0.05)
        return cls(max(0, min(shown) - room), max(shown) + room)

    def x(self, mean: float) -> int:
        share = (mean - self.low) / (self.high - self.low)
        return round(_AXIS_WIDTH * min(max(share, 0), 1))

    def plot(self, mean: float, margin: float | None) -> tuple[str, str]:
        """SVG paths: the interval, and a dot at the mean or an arrow towards it."""
        if mean > self.high:
            return f"M{_AXIS_WIDTH - 4} 7l5 5-5 5", ""
        if mean < self.low:
            return "M4 7l-5 5 5 5", ""
        whisker = f"M{self.x(mean - margin)} 12H{self.x(mean + margin)}" if margin else ""
        return whisker, f"M{self.x(mean)} 12h0"


def _without_outliers(ordered: Sequence[float]) -> Sequence[float]:
    """At most a quarter go at each end, so four teams or fewer all stay."""
    if not ordered:
        return ordered
    quarter = (len(ordered) - 1) // 4
    lower, upper = ordered[quarter], ordered[-1 - quarter]
    reach = max(3 * (upper - lower), median(ordered) / 3)
    return [mean for mean in ordered if lower - reach <= mean <= upper + reach]


class Bins(NamedTuple):
    """Numbers of guesses, grouped into bars. The outer bars also take all that lies beyond."""

    first: int
    width: int
    bars: int

    @classmethod
    def covering(cls, histograms: Iterable[Collection[int]]) -> Self:
        ranges = [(min(histogram), max(histogram)) for histogram in histograms if histogram]
        shortest, longest = zip(*ranges or [(1, 1)], strict=True)
        first = min(shortest)
        usual_span = median_high(longest) - first + 1
        width = ceil(usual_span / MAX_BARS)
        return cls(first, width, min(MAX_BARS, (max(longest) - first) // width + 1))

    @property
    def last(self) -> int:
        return self.first + self.width * self.bars - 1

    def heights(self, histogram: Mapping[int, float]) -> list[float]:
        first, width, bars = self
        heights: list[float] = [0] * bars
        for guesses, games in histogram.items():
            heights[min(max((guesses - first) // width, 0), bars - 1)] += games
        return heights

    def plot(self, histogram: Mapping[int, float]) -> str:
        """An SVG path with a stroke for each bar, one unit apart."""
        heights = self.heights(histogram)
        tallest = max(heights)
        return "".join(
            f"M{bar} 24v-{ceil(_BAR_HEIGHT * height / tallest)}"
            for bar, height in enumerate(heights)
            if height
        )
