"""Tells which of two bots is better, from their games on the same codes."""

from collections.abc import Sequence
from heapq import nlargest
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

from bots.offline.bench import PlayedGame
from contest.competition.statistics import Sample, combined_margin

WORST_SHOWN = 5


class Comparison(NamedTuple):
    difference: float
    """The first bot's mean less the second's. A lost game counts with all its guesses."""
    margin: float | None
    """Half its 95% interval. None for too few games."""
    worst: list[tuple[PlayedGame, PlayedGame]]
    """The games in which the first bot needed the most guesses beyond the second's."""

    @property
    def is_clear(self) -> bool:
        return self.margin is not None and abs(self.difference) > self.margin


def compare_games(first: Sequence[PlayedGame], second: Sequence[PlayedGame]) -> Comparison:
    """Game by game, so that whatever the two bots do alike adds no noise."""
    pairs = list(zip(first, second, strict=True))
    differences = [one.counts_as - other.counts_as for one, other in pairs]
    error = stdev(differences) / sqrt(len(pairs)) if pairs[1:] else None
    behind = {pair[0].code: pair for pair in pairs if _lag(pair) > 0}
    return Comparison(
        fmean(differences),
        combined_margin([Sample(len(pairs), error)]),
        nlargest(WORST_SHOWN, behind.values(), key=_lag),
    )


def _lag(pair: tuple[PlayedGame, PlayedGame]) -> int:
    return len(pair[0].history) - len(pair[1].history)
