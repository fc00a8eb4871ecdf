"""Guesses the recipe behind a sample.

Groups of similar codes suggest parts. A part is kept if it makes the sample likelier by more than
it takes to write the part down, which an accident of the sample hardly ever does.
"""

from collections.abc import Iterator
from itertools import product
from math import comb, log
from string import ascii_letters
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from contest.game.board import Board
from contest.game.codes import Codes
from contest.generators.recipe import ANY, Part
from contest.generators.sets import chances_in, count_colours

Chances: TypeAlias = NDArray[np.float64]

ANY_CODE = Part()
_CENTRES = 24  # codes, around each of which groups are formed
_GROUP_SIZES = (3, 6, 12, 24, 48)
_FIRST_SHARES = (0.02, 0.1, 0.3, 0.6, 0.95)  # at which a new part is tried
_HOPEFULS = 24  # the parts that do best at those, which are then mixed in properly
_PRICE_OF_A_PART = 5  # like all prices, in natural logarithms of likelihood
_LEAST_GAIN = 0.1
_ROUNDS = 30
_LEAST_SHARE = 0.002


def fit(board: Board) -> dict[Part, float]:
    """Parts, each with its share of the codes. `ANY_CODE` alone means that no bias was found."""
    if not board.sample:
        return {ANY_CODE: 1}
    sample = np.array(board.sample, np.uint8)
    parts = list(dict.fromkeys([ANY_CODE, *_suggestions(board, sample)]))
    chances = np.array([chances_in(part, board, sample) for part in parts])
    prices = np.array([_price(part, board) for part in parts])

    def worth(rows: list[int]) -> float:
        return float(np.log(_shares(chances[rows]) @ chances[rows]).sum() - prices[rows].sum())

    # Add, drop or replace a part while that pays. The first stays, so that every code is possible.
    rows = [0]
    while True:
        ratios = chances / (_shares(chances[rows]) @ chances[rows])
        gains = np.max([np.log1p(share * (ratios - 1)).sum(axis=1) for share in _FIRST_SHARES], 0)
        hopefuls = np.argsort(prices - gains, kind="stable")[:_HOPEFULS].tolist()
        fewer = [rows[:place] + rows[place + 1 :] for place in range(1, len(rows))]
        more = [[*kept, row] for kept, row in product([rows, *fewer], hopefuls)]
        best = max([rows, *fewer, *more], key=worth)
        if worth(best) < worth(rows) + _LEAST_GAIN:
            break
        rows = best
    shares = zip(rows, _shares(chances[rows]).tolist(), strict=True)
    return {parts[row]: share for row, share in shares if share >= _LEAST_SHARE}


def _shares(chances: Chances) -> Chances:
    """The likeliest mixture of the rows, by expectation and maximisation."""
    shares = np.full(len(chances), 1 / len(chances))
    for _ in range(_ROUNDS):
        shares *= chances @ (1 / (shares @ chances)) / chances.shape[1]
    return shares


def _price(part: Part, board: Board) -> float:
    palettes = board.base * comb(board.base, len(part.palette)) if part.palette else 1
    patterns = len(set(part.pattern)) ** len(part.pattern)
    return _PRICE_OF_A_PART + log(palettes * patterns)


def _suggestions(board: Board, sample: Codes) -> Iterator[Part]:
    """What each group has in common, in every combination."""
    of_all = _palette_of(board, sample)
    for group in _groups(board, sample):
        most = int(count_colours(group).max())
        for palette in dict.fromkeys([None, of_all, _palette_of(board, group)]):
            size = len(palette or range(board.base))
            for colours, pattern in product([None, most], [ANY, *_patterns_of(group)]):
                yield Part(1, palette, None if colours == size else colours, pattern)
            if size >= board.length:
                yield Part(palette=palette, distinct=True)


def _groups(board: Board, sample: Codes) -> Iterator[Codes]:
    """Codes with few colours, with only common colours, or like some code in colours or shape."""
    holds = (sample[:, :, None] == np.arange(board.base)).any(axis=1)
    rarity = (-holds.sum(axis=0))[sample].max(axis=1)
    for measure in (count_colours(sample), rarity):
        yield from (sample[measure <= limit] for limit in np.unique(measure))
    pairs = (sample[:, :, None] == sample[:, None, :]).reshape(len(sample), -1)
    for traits in (holds, pairs):
        for centre in traits[:_CENTRES]:
            likeness = (traits & centre).sum(axis=1) / (traits | centre).sum(axis=1)
            nearest = sample[np.argsort(-likeness, kind="stable")]
            yield from (nearest[:size] for size in _GROUP_SIZES)


def _palette_of(board: Board, group: Codes) -> tuple[int, ...] | None:
    palette = tuple(np.unique(group).tolist())
    return palette if len(palette) < board.base else None


def _patterns_of(group: Codes) -> Iterator[str]:
    """With letters for places that always agree, and then also for those that always differ."""
    agree = group[:, :, None] == group[:, None, :]
    always, ever = agree.all(axis=0), agree.any(axis=0)
    marks, letters = np.full(len(always), ANY), iter(ascii_letters)
    for least in (2, 1):
        for place in np.flatnonzero(always.sum(axis=1) >= least):
            if not ever[place, marks != ANY].any():
                marks[always[place]] = next(letters)
        if (marks != ANY).sum() > 1:
            yield "".join(marks)
