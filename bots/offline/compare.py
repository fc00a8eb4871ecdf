"""Tells which of two bots is better, from their games on the same codes."""

from collections.abc import Sequence
from heapq import nlargest
from math import ceil, hypot, log, sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple, TypeAlias

import numpy as np

from bots.offline.bench import PlayedGame
from bots.offline.schedule import Schedule
from contest.competition.statistics import RISK, Sample, combined_margin

Games: TypeAlias = Sequence[Sequence[PlayedGame]]
"""One bot's games, by board."""

WORST_SHOWN = 5
POWER = 0.8  # the chance that as many games as are advised give a clear result

_quantile = NormalDist().inv_cdf


class Pair(NamedTuple):
    board_number: int
    first: PlayedGame
    second: PlayedGame

    @property
    def lag(self) -> int:
        return len(self.first.history) - len(self.second.history)


class Comparison(NamedTuple):
    scores: tuple[float, float]
    """A lost game counts with all its guesses."""
    margin: float | None
    """Half the 95% interval of the difference. None for too few games."""
    parts: Sequence[float]
    """What each board adds to the difference."""
    worst: Sequence[Pair]
    """The games in which the first bot needed the most guesses beyond the second's."""
    games_needed: int | None
    """On each board, to show a difference of this size. None if it is clear, or nil."""

    @property
    def difference(self) -> float:
        return round(self.scores[0] - self.scores[1], 9)  # luck cancels only up to rounding

    @property
    def is_clear(self) -> bool:
        return self.margin is not None and abs(self.difference) > self.margin

    @property
    def most_apart(self) -> float | None:
        """The far end of the interval, as a share of the better score."""
        if self.margin is None:
            return None
        return (abs(self.difference) + self.margin) / min(self.scores)


def compare_games(
    schedule: Schedule,
    first: Games,
    second: Games,
    *,
    look: int | None = None,
    is_exact: bool = False,
) -> Comparison:
    """Game by game, so that whatever the two bots do alike adds no noise.

    Whoever plays on until the result is clear has several chances to be misled. So each `look`,
    counted from 1, takes only a part of the risk, and all parts together make no more than 5%.
    """
    means = [
        [max(1, fmean(g.counts_as for g in games)) for games in bot] for bot in (first, second)
    ]
    scores = schedule.score(means[0]), schedule.score(means[1])
    samples, spreads, pairs = [], [], []
    for number, (mine, theirs) in enumerate(zip(*map(schedule.weights, means), strict=True)):
        own = [Pair(number, *games) for games in zip(first[number], second[number], strict=True)]
        gaps = [mine * pair.first.counts_as - theirs * pair.second.counts_as for pair in own]
        spreads.append(float(np.std(gaps, ddof=1)) if gaps[1:] else 0)
        samples.append(Sample(len(own), spreads[-1] / sqrt(len(own)) if gaps[1:] else None))
        pairs += own
    risk = RISK / (look * (look + 1)) if look else RISK
    margin = 0 if is_exact else combined_margin(samples, risk)
    behind = {(pair.board_number, pair.first.code): pair for pair in pairs if pair.lag > 0}
    worst = nlargest(WORST_SHOWN, behind.values(), key=lambda pair: pair.lag)
    comparison = Comparison(scores, margin, _parts(schedule, *means), worst, None)
    if comparison.is_clear or not (margin and comparison.difference):
        return comparison
    deviations = _quantile(1 - RISK / 2) + _quantile(POWER)
    needed = (deviations * hypot(*spreads) / comparison.difference) ** 2
    return comparison._replace(games_needed=max(ceil(needed), 2 * min(map(len, first))))


def _parts(schedule: Schedule, first: Sequence[float], second: Sequence[float]) -> list[float]:
    """They add up to the difference of the scores."""
    if schedule.scoring != "skill":
        return [w * (a - b) for w, a, b in zip(schedule.weights(first), first, second, strict=True)]
    one, other = schedule.score(first), schedule.score(second)
    between = (one - other) / log(one / other) if log(one / other) else one
    return [between * log(a / b) / len(first) for a, b in zip(first, second, strict=True)]
