"""How far luck can have moved a mean, with 95% confidence."""

from collections.abc import Sequence
from functools import cache
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from contest.competition.standings import Score

MIN_GAMES = 5
"""Fewer solved games say too little about their own spread."""

RISK = 0.05
"""That an interval misses the truth."""


class Sample(NamedTuple):
    """The solved games of one board."""

    games: int
    error: float | None
    """The standard error that they add to a figure. None if they are too few to tell."""


def margin_of_error(score: Score) -> float | None:
    """Half the width of Student's interval around the mean."""
    solved, error = score.solved, score.standard_error
    if error is None or solved < MIN_GAMES:
        return None
    return error * _students_t(solved - 1)


def combined_margin(samples: Sequence[Sample], risk: float = RISK) -> float | None:
    """The same for a figure that is made of several boards' means, by Welch's rule."""
    variances = [(error**2, games - 1) for games, error in samples if error is not None]
    if len(variances) < len(samples) or sum(freedom for _, freedom in variances) < MIN_GAMES - 1:
        return None
    total = sum(variance for variance, _ in variances)
    if not total:
        return 0.0
    freedom = total**2 / sum(variance**2 / freedom for variance, freedom in variances)
    return sqrt(total) * _students_t(round(freedom), risk)


@cache
def _students_t(degrees_of_freedom: int, risk: float = RISK) -> float:
    """As a series in 1 / (degrees of freedom). From 4 of those on, at 5% it is within 0.1%."""
    z = NormalDist().inv_cdf(1 - risk / 2)
    series = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / float(degrees_of_freedom**power) for power, term in enumerate(series))
