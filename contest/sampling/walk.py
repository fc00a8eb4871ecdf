"""A Metropolis walk over codes, which keeps coming back to those that fit a history.

A code's *misfit* is a sum over all turns of its squared errors in full matches and in shared
colours. A step swaps two positions or recolours one, and is taken with the chance
exp(-coldness * rise in misfit). A step and its reverse are offered equally often, so at any one
coldness the walk favours no fitting code, and looks the same forwards and backwards. Passing
through near misses lets it cross between fitting codes that lie far apart.
"""

from math import exp
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from contest.game.codes import Codes
from contest.game.compiler import inlined, kernel
from contest.game.evidence import LANES, Evidence

FULL_WEIGHT = 2
"""Full counts vary less from code to code than shared counts, so an error in one says more."""

_COOLING = np.geomspace(15, 40, 8)  # over the turns, since a wrong digit shows in a steady share
_COOLING_OF_SHORT_GAMES = np.geomspace(1, 2.2, 8)
_DRAW_BITS = 32
_HOPELESS = 22  # the chance exp(-22) is less than one draw


class Trail(NamedTuple):
    """Where a walk stood after each stride."""

    codes: Codes
    misfits: NDArray[np.int64]

    @property
    def fitting(self) -> Codes:
        return self.codes.compress(self.misfits == 0, axis=0)


class Terrain:
    """A history, laid out for walking."""

    def __init__(self, evidence: Evidence) -> None:
        self.palette = evidence.palette()
        self.length = len(evidence.guessed)
        self.stride = 2 * self.length + 8  # steps, after which a free walk has moved most pegs
        # The palette already keeps to the turns that matched nothing.
        telling = evidence.only(evidence.shared > 0)
        self.turns = len(telling.full)
        self._evidence = telling.padded()

    def walk(
        self, start: NDArray[np.uint8], strides: int, coldness: float, random: Generator
    ) -> Trail:
        """The start must have only colours of the palette."""
        trail = Trail(np.empty((strides, self.length), np.uint8), np.empty(strides, np.int64))
        seed = np.uint64(random.bit_generator.random_raw())
        _walk(*self._evidence, self.palette, start.copy(), coldness, seed, self.stride, *trail)
        return trail

    def cool(self, start: NDArray[np.uint8], strides: int, random: Generator) -> Trail:
        """Shake loose from any code, and settle where the misfit is low. Ends soon after a fit."""
        # Only `random()` is used: NumPy's other ways to draw may change between its releases.
        drawn = self.palette[(random.random(self.length) * len(self.palette)).astype(np.intp)]
        code, stages = np.where(np.isin(start, self.palette, kind="table"), start, drawn), []
        for coldness in np.minimum(_COOLING / max(1, self.turns), _COOLING_OF_SHORT_GAMES):
            stages.append(self.walk(code, 1 + strides // len(_COOLING), coldness, random))
            code = stages[-1].codes[-1]
            if not stages[-1].misfits.all():
                break
        return Trail(*map(np.concatenate, zip(*stages, strict=True)))


@kernel
def _walk(
    guessed: NDArray[np.uint8],
    copies: NDArray[np.uint8],
    full: NDArray[np.int8],
    shared: NDArray[np.int8],
    palette: NDArray[np.uint8],
    code: NDArray[np.uint8],
    coldness: float,
    seed: np.uint64,
    stride: int,
    codes: Codes,
    misfits: NDArray[np.int64],
) -> None:
    """The casts keep the lanes narrow: left alone, Numba widens every sum to 64 bits."""
    length, turns = guessed.shape
    counts, full_errors, shared_errors, misfit = _stand_on(code, guessed, copies, full, shared)
    chances = _chances(coldness)
    for row in range(len(codes)):
        for _ in range(stride):
            seed, draw = _draw(seed)
            place, rest = _pick(draw >> np.uint64(_DRAW_BITS), length)
            other, rest = _pick(rest, length)
            choice, rest = _pick(rest, 2 * len(palette))
            swaps = bool(choice & np.uint64(1))
            old, new = code[place], code[other] if swaps else palette[choice >> np.uint64(1)]
            if new == old:
                continue
            # One formula serves both kinds of step, since a branch would be mispredicted.
            moves, gains = np.int8(-swaps), np.int8(swaps - 1)
            had_old, had_new, after = counts[old], counts[new], 0
            for block in range(turns // LANES):
                squares = np.int32(0)
                for lane in range(LANES):
                    turn = np.uint64(block * LANES + lane)
                    here = _shift(guessed[place, turn], old, new)
                    there = _shift(guessed[other, turn], new, old) & moves
                    held = _gain(copies[old, turn], had_old, copies[new, turn], had_new) & gains
                    wrong = np.int8(full_errors[turn] + here + there)
                    amiss = np.int8(shared_errors[turn] + held)
                    both = np.int16(FULL_WEIGHT * wrong * wrong + amiss * amiss)
                    squares = np.int32(squares + both)
                after += int(squares)
                if after - misfit >= len(chances) - 1:
                    break
            rise = min(max(after - misfit, 0), len(chances) - 1)
            if draw & np.uint64(2**_DRAW_BITS - 1) >= chances[rise]:
                continue
            for block in range(turns // LANES):
                for lane in range(LANES):
                    turn = np.uint64(block * LANES + lane)
                    there = _shift(guessed[other, turn], new, old) & moves
                    full_errors[turn] += _shift(guessed[place, turn], old, new) + there
                    held = _gain(copies[old, turn], had_old, copies[new, turn], had_new)
                    shared_errors[turn] += held & gains
            code[other if swaps else place] = old
            code[place] = new
            counts[old] += gains
            counts[new] -= gains
            misfit = after
        misfits[row] = misfit
        _copy(code, codes, row)


@kernel
def _stand_on(
    code: NDArray[np.uint8],
    guessed: NDArray[np.uint8],
    copies: NDArray[np.uint8],
    full: NDArray[np.int8],
    shared: NDArray[np.int8],
) -> tuple[NDArray[np.uint8], NDArray[np.int8], NDArray[np.int8], int]:
    """How often the code holds each colour, its two errors in each turn, and its misfit."""
    counts = np.zeros(len(copies), np.uint8)
    full_errors, shared_errors = np.zeros(len(full), np.int8), np.zeros(len(full), np.int8)
    for place, colour in enumerate(code):
        for turn in range(len(full)):
            full_errors[turn] += guessed[place, turn] == colour
            shared_errors[turn] += copies[colour, turn] > counts[colour]
        counts[colour] += 1
    misfit = 0
    for turn in range(len(full)):
        full_errors[turn] -= full[turn]
        shared_errors[turn] -= shared[turn]
        misfit += FULL_WEIGHT * full_errors[turn] ** 2 + shared_errors[turn] ** 2
    return counts, full_errors, shared_errors, misfit


@kernel
def _chances(coldness: float) -> NDArray[np.uint64]:
    """Of taking a step, by its rise, as a number of draws. The last is 0."""
    chances = np.zeros(int(_HOPELESS / coldness) + 2, np.uint64)
    for rise in range(len(chances) - 1):
        chances[rise] = exp(-coldness * rise) * 2**_DRAW_BITS
    return chances


@inlined
def _copy(code: NDArray[np.uint8], codes: Codes, row: int) -> None:
    """Assigning a whole row would add seconds to the compiling."""
    for place in range(len(code)):
        codes[row, place] = code[place]


@inlined
def _shift(guessed: np.uint8, old: np.uint8, new: np.uint8) -> np.int8:
    """In a turn's full matches, as one position changes its colour."""
    return np.int8(np.int8(guessed == new) - np.int8(guessed == old))


@inlined
def _gain(of_old: np.uint8, had_old: np.uint8, of_new: np.uint8, had_new: np.uint8) -> np.int8:
    """In a turn's shared colours, given how many of each colour its guess and the code have."""
    return np.int8(np.int8(of_new > had_new) - np.int8(of_old >= had_old))


@inlined
def _draw(seed: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The next seed and a draw, by SplitMix64. A call to NumPy's generator cannot be inlined."""
    seed += np.uint64(0x9E3779B97F4A7C15)
    bits = (seed ^ (seed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return seed, bits ^ (bits >> np.uint64(31))


@inlined
def _pick(draw: np.uint64, options: int) -> tuple[np.uint64, np.uint64]:
    """Choose by a draw, and return what is left of the draw for the next choice."""
    scaled = draw * np.uint64(options)
    return scaled >> np.uint64(_DRAW_BITS), scaled & np.uint64(2**_DRAW_BITS - 1)
