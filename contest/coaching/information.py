"""How much a guess tells."""

from math import log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from contest.game.board import Code
from contest.game.codes import Codes, distinct, score_all
from contest.game.notation import verdict_count, verdict_index
from contest.game.verdict import Turn

_NEARLY_ALL = 0.8  # of their codes: two samples that each have so many have missed few
_LEAST_SAMPLED = 200
_LEAST_SEEN = 8  # codes with the verdict that came: its bits are then within about a half
_MOST_APART = 0.2  # the share of one sample that would have to change verdict to match the other


class Gain(NamedTuple):
    bits: float | None
    """What the verdict told. None if it is too rare to be estimated, or no code gives it."""
    expected_bits: float
    """The entropy of the guess's verdict."""
    is_estimate: bool = False


def gain_of(turn: Turn, codes: Codes, least_seen: int = 1) -> Gain:
    sizes = _class_sizes(codes, turn.guess)
    shares = sizes[sizes > 0] / len(codes)
    alike = int(sizes[verdict_index(turn.verdict, len(turn.guess))])
    bits = log2(len(codes) / alike) if alike >= least_seen else None
    return Gain(bits, float(shares @ np.log2(1 / shares)))


def estimated_gain(turn: Turn, one: Codes, other: Codes) -> Gain | None:
    """From two independent samples. None if they are poor, which shows in their disagreeing."""
    both, smaller = distinct(np.concatenate([one, other])), min(len(one), len(other))
    if 0 < len(both) * _NEARLY_ALL <= smaller:
        return gain_of(turn, both)._replace(is_estimate=True)
    if smaller < _LEAST_SAMPLED:
        return None
    apart = _class_sizes(one, turn.guess) / len(one) - _class_sizes(other, turn.guess) / len(other)
    if np.abs(apart).sum() / 2 > _MOST_APART:
        return None
    return gain_of(turn, both, _LEAST_SEEN)._replace(is_estimate=True)


def _class_sizes(codes: Codes, guess: Code) -> NDArray[np.intp]:
    return np.bincount(score_all(codes, guess), minlength=verdict_count(len(guess)))
