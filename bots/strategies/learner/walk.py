"""Finds codes of one part that fit a history, where the part is too large to list.

The walk lowers the same misfit as `contest.sampling.walk`, but it changes the choices that a recipe
makes: which colours are drawn, and which of those each slot picks. So it never leaves the part.
"""

from math import exp
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from contest.game.board import Board
from contest.game.codes import Codes, distinct
from contest.game.compiler import inlined, kernel
from contest.game.evidence import LANES, Evidence
from contest.generators.recipe import Part
from contest.sampling.walk import FULL_WEIGHT

WALKERS = 8
MOST_WALKERS = 40
"""More set out while codes are hard to find, until some in a row have found only known ones."""

_PLENTY = 300  # codes
_REDISCOVERIES = 4
_SHORTEST = 16  # strides
_STRIDES_PER_NEAR_MISS = 8
_WARMEST, _COLDEST = 0.3, 2.5
_COOLING, _WARMING = 1.004, 0.985  # after a stride that misses, and after one that fits


class _Choices(NamedTuple):
    """A code of a part. A place has the colour `palette[picks[slots[place]]]`."""

    slots: NDArray[np.intp]
    different: int
    """So many slots, the first, must have different picks."""
    drawn: int
    """So many colours, the first of the palette, may be picked."""
    palette: NDArray[np.uint8]
    picks: NDArray[np.intp]


class _Tally(NamedTuple):
    """The code that was last weighed, from which the next one differs in few places."""

    code: NDArray[np.uint8]
    counts: NDArray[np.uint8]
    full_errors: NDArray[np.int8]
    shared_errors: NDArray[np.int8]


def walk_in(
    part: Part, board: Board, evidence: Evidence, starts: Codes, strides: int, random: Generator
) -> tuple[Codes, int]:
    """Distinct codes that fit, and 0. If none is found: near misses, and their least misfit.

    The `starts` are codes of the part, which need not fit.
    """
    slots, different = part.slots_on(board)
    colours, evidence = np.array(part.palette_on(board), np.uint8), evidence.padded()
    trails, found, rediscoveries = [], starts[:0], 0
    for walker, start in enumerate(random.choice(starts, MOST_WALKERS)):
        if walker >= WALKERS and (len(found) >= _PLENTY or rediscoveries >= _REDISCOVERIES):
            break
        used, picks = np.unique(start[np.unique(slots, return_index=True)[1]], return_inverse=True)
        palette = np.append(used, random.permutation(np.setdiff1d(colours, used)))
        choices = _Choices(np.array(slots), different, part.colours_on(board), palette, picks)
        counts = np.bincount(start, minlength=board.base).astype(np.uint8)
        tally = _Tally(start, counts, *evidence.errors(start.tolist()))
        dice = random.integers(2**62, size=(_SHORTEST + strides // WALKERS, len(picks) + 4))
        codes, misfits = _walk(evidence, choices, tally, dice)
        trails.append((codes, misfits))
        known, found = len(found), distinct(np.vstack([found, codes[misfits == 0]]))
        rediscoveries = 0 if len(found) > known else rediscoveries + (0 in misfits)
    if len(found):
        return found, 0
    codes, misfits = map(np.concatenate, zip(*trails, strict=True))
    limit = np.sort(misfits)[len(misfits) // _STRIDES_PER_NEAR_MISS]
    return distinct(codes[misfits <= limit]), int(misfits.min())


@kernel
def _walk(
    evidence: Evidence, choices: _Choices, tally: _Tally, dice: NDArray[np.int64]
) -> tuple[Codes, NDArray[np.int64]]:
    """A step for each die, and a stride for each row. Returns where it stood after each stride."""
    slots, different, drawn, palette, picks = choices
    codes, misfits = np.empty((len(dice), len(slots)), np.uint8), np.empty(len(dice), np.int64)
    misfit, coldness = _misfit(evidence, choices, tally), 1.0
    for stride in range(len(dice)):
        for die in dice[stride]:
            # Swap two colours of the palette, pick anew for a slot, or swap the picks of two.
            kind, slot, other = die & 7, _roll(die, 3, len(picks)), _roll(die, 15, len(picks))
            pick, old, others_old = _roll(die, 27, drawn), picks[slot], picks[other]
            first, second = (pick, _roll(die, 15, len(palette))) if kind == 0 else (0, 0)
            palette[first], palette[second] = palette[second], palette[first]
            if kind > 3:
                picks[slot], picks[other] = others_old, old
            elif kind > 0:
                picks[slot] = pick
            if kind and picks[slot] == old:
                continue
            if not (_clashes(picks, different, slot) or _clashes(picks, different, other)):
                rise = _misfit(evidence, choices, tally) - misfit
                if rise <= 0 or (die >> 39) + 1 < exp(-coldness * rise) * 2**23:
                    misfit += rise
                    continue
            palette[first], palette[second] = palette[second], palette[first]
            picks[slot], picks[other] = old, others_old
        for place, slot in enumerate(slots):
            codes[stride, place] = palette[picks[slot]]
        misfits[stride] = misfit
        coldness *= _COOLING if misfit else _WARMING
        # Too cold means stuck, so it is shaken loose.
        coldness = coldness if _WARMEST < coldness < _COLDEST else _WARMEST
    return codes, misfits


@inlined
def _misfit(evidence: Evidence, choices: _Choices, tally: _Tally) -> int:
    """Brings the tally up to date. The casts keep the lanes narrow."""
    guessed, copies, _, _ = evidence
    slots, _, _, palette, picks = choices
    code, counts, full_errors, shared_errors = tally
    blocks = len(full_errors) // LANES
    for place in range(len(code)):
        old, new = code[place], palette[picks[slots[place]]]
        if new != old:
            had_old, had_new = counts[old], counts[new]
            for block in range(blocks):
                for lane in range(LANES):
                    turn = np.uint64(block * LANES + lane)
                    there = guessed[place, turn]
                    full_errors[turn] += np.int8((there == new) - (there == old))
                    gain = (copies[new, turn] > had_new) - (copies[old, turn] >= had_old)
                    shared_errors[turn] += np.int8(gain)
            code[place], counts[old], counts[new] = new, had_old - 1, had_new + 1
    misfit = 0
    for block in range(blocks):
        squares = np.int32(0)
        for lane in range(LANES):
            turn = np.uint64(block * LANES + lane)
            wrong, amiss = full_errors[turn], shared_errors[turn]
            squares = np.int32(squares + np.int16(FULL_WEIGHT * wrong * wrong + amiss * amiss))
        misfit += int(squares)
    return misfit


@inlined
def _roll(die: int, shift: int, options: int) -> int:
    """Choose by twelve of the die's bits."""
    return ((die >> shift) & 4095) * options >> 12


@inlined
def _clashes(picks: NDArray[np.intp], different: int, slot: int) -> bool:
    """Whether the slot shares a colour with one from which it must differ."""
    alike = 0
    for other in range(different if slot < different else 0):
        alike += picks[other] == picks[slot]
    return alike > 1
