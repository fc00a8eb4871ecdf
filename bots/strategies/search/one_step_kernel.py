"""Finds the guess that splits the candidates best, scoring 64 candidates with each instruction.

Sets of candidates are bitsets. A *tally* holds at [p, k] the candidates that have k matches with
the first p digits of the guess. One tally counts full matches and another counts shared colours,
so a verdict's class is the intersection of a set from each. Guesses come in ascending order, and
so often reuse the first rows of the tallies.

Shared colours do not depend on the order of a guess's digits. So one look at that tally can rule
out every guess with the same *multiset* of colours, which on 8x5 spares nine guesses in ten.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bots.strategies.search.measures import Costs
from contest import Codes
from contest.game.compiler import inlined, kernel
from contest.solving.symmetry import Indices

Bitsets: TypeAlias = NDArray[np.uint64]

_UNKNOWN = -1


@kernel
def cheapest_guess(
    codes: Codes,
    multisets: Indices,
    guesses: Indices,
    candidates: Indices,
    base: int,
    class_costs: Costs,
    worst_class_only: bool,
    to_beat: int,
) -> tuple[int, int]:
    """The first of the cheapest guesses and its cost, or (-1, to_beat) if none costs less.

    `multisets` numbers the multiset of each code. The last code's has the highest number.
    """
    placed, repeated, full, shared = _bitsets(codes, candidates, base)
    floors = np.full(multisets[-1] + 1, _UNKNOWN)
    cheapest = previous = -1
    for guess in guesses:
        if floors[multisets[guess]] >= to_beat:
            continue
        reusable = 0
        while previous >= 0 and codes[guess, reusable] == codes[previous, reusable]:
            reusable += 1
        previous = guess
        for position in range(reusable, codes.shape[1]):
            colour = codes[guess, position]
            repeats = _repeats(codes, guess, position)
            for word in range(full.shape[2]):
                _extend(full, position, word, placed[position, colour, word])
                _extend(shared, position, word, repeated[repeats, colour, word])
        if floors[multisets[guess]] == _UNKNOWN:
            floors[multisets[guess]] = _floor(shared, class_costs, worst_class_only)
        cost = _cost(full, shared, class_costs, worst_class_only, to_beat)
        if cost < to_beat:
            cheapest, to_beat = guess, cost
            if cost == 0:
                break
    return cheapest, to_beat


@inlined
def _repeats(codes: Codes, row: int, position: int) -> int:
    """How often a code has had the colour at this position before."""
    repeats = 0
    for earlier in range(position):
        repeats += codes[row, earlier] == codes[row, position]
    return repeats


@inlined
def _extend(tally: Bitsets, position: int, word: int, matching: np.uint64) -> None:
    """Fill one word of the row after `position`: the matching candidates move up by one."""
    moving = np.uint64(0)
    for matches in range(position + 1):
        members = tally[position, matches, word]
        tally[position + 1, matches, word] = (members & ~matching) | moving
        moving = members & matching
    tally[position + 1, position + 1, word] = moving


@inlined
def _cost(
    full: Bitsets, shared: Bitsets, class_costs: Costs, worst_class_only: bool, enough: int
) -> int:
    """The cost of the tallied guess, or of as many of its classes as reach `enough`."""
    length = len(full) - 1
    cost = 0
    for in_place in range(length):
        for in_common in range(in_place, length + 1):
            size = 0
            for word in range(full.shape[2]):
                size += _count(full[length, in_place, word] & shared[length, in_common, word])
            cost = max(cost, class_costs[size]) if worst_class_only else cost + class_costs[size]
            if cost >= enough:
                return cost
    return cost


@inlined
def _floor(shared: Bitsets, class_costs: Costs, worst_class_only: bool) -> int:
    """What the tallied colours would cost in an order whose full matches split every set evenly."""
    length = len(shared) - 1
    cost = 0
    for in_common in range(length + 1):
        members = 0
        for word in range(shared.shape[2]):
            members += _count(shared[length, in_common, word])
        classes = min(in_common + 1, length)  # with all colours right, one alone cannot be astray
        for number in range(classes):
            size = (members + number) // classes
            cost = max(cost, class_costs[size]) if worst_class_only else cost + class_costs[size]
    return cost


@kernel
def _bitsets(
    codes: Codes, candidates: Indices, base: int
) -> tuple[Bitsets, Bitsets, Bitsets, Bitsets]:
    """Who has colour c at position p; who has c more than r times; and two fresh tallies."""
    length = codes.shape[1]
    words = (len(candidates) + 63) // 64
    placed = np.zeros((length, base, words), np.uint64)
    repeated = np.zeros((length, base, words), np.uint64)
    tally = np.zeros((length + 1, length + 1, words), np.uint64)
    for number, candidate in enumerate(candidates):
        word, bit = number // 64, np.uint64(1) << np.uint64(number % 64)
        tally[0, 0, word] |= bit
        for position in range(length):
            colour = codes[candidate, position]
            placed[position, colour, word] |= bit
            repeated[_repeats(codes, candidate, position), colour, word] |= bit
    return placed, repeated, tally, tally.copy()


@kernel
def _count(bits: np.uint64) -> int:
    """Numba has no population count, but LLVM turns this idiom into the one instruction."""
    pairs, nibbles = np.uint64(0x5555555555555555), np.uint64(0x3333333333333333)
    bits = bits - ((bits >> np.uint64(1)) & pairs)
    bits = (bits & nibbles) + ((bits >> np.uint64(2)) & nibbles)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56)))
