"""Codes drawn evenly from those that fit a history, on any board."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from contest.game.codes import Codes, as_rows
from contest.game.evidence import NO_COLOUR, Evidence
from contest.game.search import TURNS_PER_STEP, search
from contest.sampling.walk import Terrain

NEAR_MISSES = 1_000
WALKERS = 8
ROUND = 128
"""The strides of one walker, after which the next has its turn and the coldness is set anew."""
REDISCOVERIES = 12
"""So many fresh starts in a row that find nothing new suggest that nothing is left."""

_TOO_MANY_FIT = 0.5  # of a round's strides
_NUDGE = 1.08
_WARMEST, _COLDEST = 0.2, 6.0


class Care(NamedTuple):
    search_steps: int
    coldness: float
    """Of the walks, at the start."""
    too_few_fit: float
    """The share of a round's strides below which the walks are made colder."""


QUICK = Care(2**15, 3.0, 0.15)
THOROUGH = Care(2**17, 1.3, 0.04)
"""It takes a few times as long for each code, but crosses between clusters more often."""


class Sample(NamedTuple):
    codes: Codes
    """Distinct, and each fits. There are none if none could be found."""
    is_complete: bool
    """Whether it is proved that no other code fits."""
    near_misses: Codes
    """If no code could be found: distinct codes that almost fit, the closest last."""


def sample_fitting(
    evidence: Evidence,
    size: int,
    steps: int,
    random: Generator,
    leads: Codes | None = None,
    *,
    care: Care = QUICK,
    may_list: bool = True,
    is_enough: Callable[[Codes], bool] = lambda codes: False,
) -> Sample:
    """All that fit if a short search can list them, or else about `size`, within so many steps.

    In a long game a step counts as several, so that the time stays level.
    Walks start from some of the `leads` that fit, or else from near the last lead.
    `is_enough` is shown the sample as it grows, and may settle for it.
    """
    terrain = Terrain(evidence)
    nothing = np.empty((0, terrain.length), np.uint8)
    leads = nothing if leads is None else leads
    if not len(terrain.palette):
        return Sample(nothing, True, nothing)
    leads = leads[:: -max(1, len(leads) // WALKERS)][:WALKERS][::-1]  # spread out, to the last
    starts = leads.compress([evidence.fits(lead) for lead in leads], axis=0)
    if may_list:
        listed, is_complete = search(evidence, care.search_steps, 2 * size, random)
        if is_complete:
            return Sample(listed, True, nothing)
        # One may lie where no walk would go. The rest are its close kin, and would skew the sample.
        starts = np.concatenate([starts, listed[-1:]])
    strides = steps * TURNS_PER_STEP // (TURNS_PER_STEP + terrain.turns) // terrain.stride
    party = _Party(terrain, starts, leads, strides, care, random)
    next_look = size // 4
    while party.strides > 0 and len(party.found) < size and party.rediscoveries < REDISCOVERIES:
        if party.walkers:
            party.roam()
        else:
            party.start_afresh()
        if len(party.found) >= next_look:
            next_look *= 2
            if is_enough(party.codes()):
                break
    return Sample(
        party.codes(), False, nothing if party.found else party.near_misses(min(size, NEAR_MISSES))
    )


class _Party:
    """Walkers that take turns, and what they have found."""

    def __init__(
        self,
        terrain: Terrain,
        starts: Codes,
        leads: Codes,
        strides: int,
        care: Care,
        random: Generator,
    ) -> None:
        self.found = dict.fromkeys(_as_bytes(starts))
        self.walkers = deque(starts)
        self.strides = max(1, strides)
        self.rediscoveries = 0
        self._terrain, self._random = terrain, random
        _, self._coldness, self._too_few_fit = care
        self._scout = leads[-1] if len(leads) else np.full(terrain.length, NO_COLOUR, np.uint8)
        self._cooling = 4 * (len(terrain.palette) + terrain.length)  # strides

    def roam(self) -> None:
        """Warm walks go far but seldom fit, and cold ones stay put, so this steers between."""
        start = self.walkers.popleft()
        fitting = self._terrain.walk(start, ROUND, self._coldness, self._random).fitting
        self.strides -= ROUND
        new = self._add(fitting)
        if new:
            self.walkers.append(fitting[-1])
        if len(fitting) < ROUND * self._too_few_fit:
            self._coldness = min(self._coldness * _NUDGE, _COLDEST)
        elif len(fitting) > ROUND * _TOO_MANY_FIT and new < len(fitting) * 0.9:
            self._coldness = max(self._coldness / _NUDGE, _WARMEST)

    def start_afresh(self) -> None:
        """Fitting codes lie in clusters, between which a cold walk may never cross."""
        strides = self._cooling if 3 * self._cooling < self.strides else self.strides
        self._trail = self._terrain.cool(self._scout, strides, self._random)
        self._scout = self._trail.codes[-1]
        self.strides -= len(self._trail.codes)
        fitting = self._trail.fitting
        if len(fitting):
            self.rediscoveries += 1
            self._add(fitting)
            self.walkers.append(fitting[-1])
        else:
            self._cooling *= 2
            self.walkers.extend(self.codes()[-1:])

    def codes(self) -> Codes:
        return _as_codes(self.found, self._terrain.length)

    def near_misses(self, size: int) -> Codes:
        settled = slice(len(self._trail.codes) // 4, None)
        codes, misfits = self._trail.codes[settled], self._trail.misfits[settled]
        rows = np.append(np.arange(0, len(codes), 1 + len(codes) // (size + 1)), misfits.argmin())
        closest_first = codes[rows[misfits[rows].argsort(kind="stable")]]
        return _as_codes(dict.fromkeys(_as_bytes(closest_first)), self._terrain.length)[::-1]

    def _add(self, codes: Codes) -> int:
        """Returns how many are new."""
        before = len(self.found)
        self.found |= dict.fromkeys(_as_bytes(codes))
        if len(self.found) > before:
            self.rediscoveries = 0
        return len(self.found) - before


def _as_bytes(codes: Codes) -> list[bytes]:
    rows: list[bytes] = as_rows(codes).tolist()
    return rows


def _as_codes(rows: dict[bytes, None], length: int) -> Codes:
    return np.frombuffer(bytearray().join(rows), np.uint8).reshape(-1, length)
