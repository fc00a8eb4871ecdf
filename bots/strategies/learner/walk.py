"""Finds codes of one part that fit a history, where the part is too large to list.

It is a Metropolis walk like that of `contest.sampling.walk`, but over the choices that a recipe
makes: which colours are drawn, and which of those each slot picks. So it never leaves the part.
"""

from math import exp

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from contest.game.board import Board
from contest.game.codes import Codes
from contest.game.compiler import inlined, kernel
from contest.game.evidence import LANES, Evidence
from contest.generators.recipe import Part

_WARMEST, _COLDEST = 0.05, 3.0
_FIRST_COOLING = 0.1  # by which the coldness grows in a stride
_FINDS_IN_A_ROW = 24  # after which the walk is warmed, to look elsewhere


def walk_in(
    part: Part, board: Board, evidence: Evidence, size: int, steps: int, random: Generator
) -> Codes:
    """Up to `size` codes, each about as often as the part gives it."""
    slots, different = part.slots_on(board)
    palette = random.permutation(np.array(part.palette_on(board), np.uint8))
    picks = np.arange(max(slots) + 1) % part.colours_on(board)
    found = np.empty((size, board.length), np.uint8)
    shape = np.array(slots), different, part.colours_on(board)
    dice = random.integers(2**62, size=steps)
    return found[: _walk(evidence.padded(), *shape, palette, picks, dice, found)]


@kernel
def _walk(
    evidence: Evidence,
    slots: NDArray[np.intp],
    different: int,
    drawn: int,
    palette: NDArray[np.uint8],
    picks: NDArray[np.intp],
    dice: NDArray[np.int64],
    found: Codes,
) -> int:
    """The first `drawn` of the palette are in use. Fills rows of `found`, and returns how many."""
    guessed, copies, full, shared = evidence
    code, counts = np.zeros(len(slots), np.uint8), np.zeros(len(copies), np.uint8)
    counts[0] = len(code)
    wrong, amiss = -full, copies[0].astype(np.int8) - shared
    for place in range(len(code)):
        for turn in range(len(full)):
            wrong[turn] += guessed[place, turn] == 0
    misfit, coldness, cooling, count = 2**30, _WARMEST, _FIRST_COOLING, 0
    stride = len(picks) + 4
    for step, die in enumerate(dice):
        # Swap two colours of the palette, swap the picks of two slots, or pick anew for one.
        kind, slot, other = die & 7, _roll(die, 3, len(picks)), _roll(die, 15, len(picks))
        pick = _roll(die, 27, drawn)
        first, second = (pick, _roll(die, 15, len(palette))) if kind == 0 else (0, 0)
        old, other_old = picks[slot], picks[other]
        palette[first], palette[second] = palette[second], palette[first]
        if kind > 3:
            picks[slot], picks[other] = other_old, old
        elif kind > 0:
            picks[slot] = pick
        after = 2**31
        if not (_clashes(picks, different, slot) or _clashes(picks, different, other)):
            for place in range(len(code)):
                was, new = code[place], palette[picks[slots[place]]]
                if new != was:
                    had, has = counts[was], counts[new]
                    for block in range(len(full) // LANES):
                        for lane in range(LANES):
                            turn = np.uint64(block * LANES + lane)
                            there = guessed[place, turn]
                            wrong[turn] += np.int8((there == new) - (there == was))
                            gain = (copies[new, turn] > has) - (copies[was, turn] >= had)
                            amiss[turn] += np.int8(gain)
                    code[place], counts[was], counts[new] = new, had - 1, has + 1
            after = 0
            for block in range(len(full) // LANES):
                squares = np.int32(0)
                for lane in range(LANES):
                    turn = np.uint64(block * LANES + lane)
                    both = np.int16(2 * wrong[turn] * wrong[turn] + amiss[turn] * amiss[turn])
                    squares = np.int32(squares + both)
                after += int(squares)
        if after <= misfit or (die >> 39) + 1 < exp(coldness * (misfit - after)) * 2**23:
            misfit = after
        else:
            palette[first], palette[second] = palette[second], palette[first]
            picks[other], picks[slot] = other_old, old
        if step % stride:
            continue
        if misfit == 0:
            for place in range(len(code)):
                found[count, place] = palette[picks[slots[place]]]
            count += 1
            if count == len(found):
                break
            coldness = coldness * 0.95 if count % _FINDS_IN_A_ROW else _WARMEST
        elif coldness < _COLDEST:
            coldness *= 1 + cooling
        else:  # stuck: try again, more slowly
            coldness, cooling = _WARMEST, cooling * 0.7
    return count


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
