"""How much a guess tells."""

from math import log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from contest.game.board import Code
from contest.game.codes import Codes, score_all
from contest.game.notation import verdict_count, verdict_index
from contest.game.verdict import Turn

_LEAST_SEEN = 8  # codes with the verdict that came: its bits are then within about a half
_MOST_APART = 0.2  # the share of one sample that would have to change verdict to match the other


class Gain(NamedTuple):
    bits: float | None
    """What the verdict told. None if it is too rare to be estimated, or no code gives it."""
    expected_bits: float
    """The entropy of the guess's verdict."""
    is_estimate: bool


def gain_of(turn: Turn, codes: Codes, *, is_sample: bool) -> Gain:
    sizes = _class_sizes(codes, turn.guess)
    shares = sizes[sizes > 0] / len(codes)
    alike = int(sizes[verdict_index(turn.verdict, len(turn.guess))])
    bits = log2(len(codes) / alike) if alike >= (_LEAST_SEEN if is_sample else 1) else None
    return Gain(bits, float(shares @ np.log2(1 / shares)), is_sample)


def agree_on(guess: Code, one: Codes, other: Codes) -> bool:
    """Whether two samples give each verdict about equally often, as stuck walks would not."""
    apart = _class_sizes(one, guess) / len(one) - _class_sizes(other, guess) / len(other)
    return bool(np.abs(apart).sum() / 2 <= _MOST_APART)


def _class_sizes(codes: Codes, guess: Code) -> NDArray[np.intp]:
    return np.bincount(score_all(codes, guess), minlength=verdict_count(len(guess)))
