"""How far luck can have moved a mean, with 95% confidence."""

from collections.abc import Sequence
from functools import cache
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from contest.competition.standings import Score

MIN_GAMES = 5
"""Fewer solved games say too little about their own spread."""

_Z = NormalDist().inv_cdf(0.975)
# Student's t as a series in 1 / (degrees of freedom). From 4 of those on, it is within 0.1%.
_T_SERIES = (
    _Z,
    (_Z**3 + _Z) / 4,
    (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
    (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
)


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


def combined_margin(samples: Sequence[Sample]) -> float | None:
    """The same for a figure that is made of several boards' means, by Welch's rule."""
    variances = [(error**2, games - 1) for games, error in samples if error is not None]
    if len(variances) < len(samples) or sum(freedom for _, freedom in variances) < MIN_GAMES - 1:
        return None
    total = sum(variance for variance, _ in variances)
    if not total:
        return 0.0
    freedom = total**2 / sum(variance**2 / freedom for variance, freedom in variances)
    return sqrt(total) * _students_t(round(freedom))


@cache
def _students_t(degrees_of_freedom: int) -> float:
    return sum(term / float(degrees_of_freedom**power) for power, term in enumerate(_T_SERIES))
