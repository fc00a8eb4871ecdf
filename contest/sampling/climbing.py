"""The compiled search for a guess that splits some codes well.

A guess's *cost* is the further guesses that the codes are expected to need after it: each class's
weight times the outlook for its size. The search weighs some of the codes themselves, and then
climbs from the best by the two moves of the walk, so the guess that it finds need not fit.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from contest.game.codes import Codes
from contest.game.compiler import inlined, kernel

Costs: TypeAlias = NDArray[np.float64]
Loads: TypeAlias = NDArray[np.int64]
"""A weight above `SIZE_BITS`, and a number of codes below, so that one addition sums both."""

SIZE_BITS = 24
_SAME = 1 - 1e-12  # costs this close differ only by rounding
_SMALLEST_SEARCHED = 3  # codes: nothing beats trying one and then the other


class _Field(NamedTuple):
    """The codes that are to be split, and room to work. A verdict is numbered by its *key*."""

    columns: NDArray[np.uint8]
    """By position and code."""
    held: NDArray[np.uint8]
    """By colour and code: how often the code holds it."""
    loads: Loads
    outlooks: Costs
    """By a class's size."""
    keys: NDArray[np.uint16]
    """By code, for the guess on which the climb stands."""
    tried: NDArray[np.uint16]
    """The same for the guess that is being weighed."""
    classes: Loads
    """By key. All zero between uses."""


@kernel
def shortlist(
    codes: Codes, loads: Loads, outlooks: Costs, base: int, firsts: int, tries: int, places: int
) -> tuple[Codes, Costs]:
    """The cheapest guesses, best first, of the first so many codes and of so many `tries` more.

    No two have the same cost. Places that could not be filled have an infinite one.
    """
    size, length = codes.shape
    field, colours = _lay_out(codes, loads, outlooks, base)
    best, costs = np.zeros((places, length), np.uint8), np.full(places, np.inf)
    copies = np.zeros(base, np.uint8)
    starts = np.empty(min(size, firsts))
    for row in range(len(starts)):
        starts[row] = _stand_on(field, codes[row], copies)
        _admit(best, costs, codes[row], starts[row])
    floor, guess, kick = _floor(loads), np.empty(length, np.uint8), size
    while tries > 0 and costs[0] * _SAME > floor:
        # Take turns: the best code not yet climbed from, and the best guess with two pegs changed.
        row = int(starts.argmin())
        kick = (kick * 48_271 + 1) % (2**31 - 1)
        is_fresh = starts[row] < np.inf and (kick & 64 == 0 or starts[row] <= costs[0])
        for place in range(length):
            guess[place] = codes[row, place] if is_fresh else best[0, place]
        if is_fresh:
            starts[row] = np.inf
        else:
            guess[kick % length] = colours[(kick >> 8) % len(colours)]
            guess[(kick >> 16) % length] = colours[(kick >> 22) % len(colours)]
        tries = _climb(field, colours, guess, copies, tries, best, costs)
    return best, costs


@kernel
def class_outlooks(
    codes: Codes,
    loads: Loads,
    outlooks: Costs,
    base: int,
    tries: int,
    verdicts: NDArray[np.uint16],
) -> Costs:
    """By the index of a verdict: the guesses that its codes need, judged by their best guess."""
    members, their_loads = np.empty(codes.shape, np.uint8), np.empty(len(codes), np.int64)
    needed = np.zeros(verdicts.max() + 1)
    one = min(1, len(codes))  # for a literal, Numba would compile the search a second time
    for verdict in range(1, len(needed)):  # 0 is the win
        size = load = 0
        for row in range(len(codes)):
            if verdicts[row] == verdict:
                for place in range(codes.shape[1]):
                    members[size, place] = codes[row, place]
                their_loads[size] = loads[row]
                load += loads[row]
                size += 1
        cost = _floor(their_loads[:size])
        if size >= _SMALLEST_SEARCHED:
            alike, firsts = members[:size], 1 + tries // 8
            cost = shortlist(alike, their_loads[:size], outlooks, base, firsts, tries, one)[1][0]
        needed[verdict] = 1 + cost / max(1, load >> SIZE_BITS)
    return needed


@kernel
def _climb(
    field: _Field,
    colours: NDArray[np.uint8],
    guess: NDArray[np.uint8],
    copies: NDArray[np.uint8],
    tries: int,
    best: Codes,
    costs: Costs,
) -> int:
    """Take every move that lowers the cost, until none does. Returns the tries that are left."""
    columns, held, loads, outlooks, keys, tried, classes = field
    length, size = columns.shape
    cost = _stand_on(field, guess, copies)
    choices = len(colours) + length
    move = fruitless = 0
    tries -= 1
    while fruitless < length * choices and tries > 0:
        choice, place = divmod(move, length)
        move, fruitless = (move + 1) % (length * choices), fruitless + 1
        swaps = choice >= len(colours)
        other = choice - len(colours) if swaps else place
        old, new = guess[place], guess[other] if swaps else colours[choice]
        if new == old or other > place:
            continue
        had_old, had_new, step = copies[old], copies[new], np.int16(length + 1)
        moves, gains = np.int8(-swaps), np.int8(swaps - 1)
        for code in range(size):
            here, there = columns[place, code], columns[other, code]
            swapped = ((there == old) - (there == new)) & moves
            full = np.int8((here == new) - (here == old) + swapped)
            shared = np.int8(((held[new, code] > had_new) - (held[old, code] >= had_old)) & gains)
            tried[code] = keys[code] + np.int16(step * full) + shared
        tries -= 1
        after = _cost(tried, loads, outlooks, classes)
        guess[other], guess[place] = old, new
        if after < costs[-1]:
            _admit(best, costs, guess, after)
        if after < cost * _SAME:
            keys, tried, cost, fruitless = tried, keys, after, 0
            copies[old] += gains
            copies[new] -= gains
        else:
            guess[other], guess[place] = new, old
    return tries


@kernel
def _stand_on(field: _Field, guess: NDArray[np.uint8], copies: NDArray[np.uint8]) -> float:
    """Fill the keys and the guess's `copies` of each colour. Returns its cost."""
    columns, held, loads, outlooks, keys, _, classes = field
    copies[:] = 0
    keys[:] = 0
    step = np.uint16(len(guess) + 1)
    for place, colour in enumerate(guess):
        had = copies[colour]
        for code in range(len(keys)):
            keys[code] += step * (columns[place, code] == colour) + (held[colour, code] > had)
        copies[colour] += 1
    return _cost(keys, loads, outlooks, classes)


@inlined
def _cost(keys: NDArray[np.uint16], loads: Loads, outlooks: Costs, classes: Loads) -> float:
    for code in range(len(keys)):
        classes[keys[code]] += loads[code]
    classes[len(classes) - 1] = 0  # the win
    cost, are_few = 0.0, len(keys) < len(classes)
    for each in range(min(len(keys), len(classes))):
        key = np.uint64(keys[each] if are_few else each)
        load, classes[key] = classes[key], 0
        cost += (load >> SIZE_BITS) * outlooks[np.uint64(load & (2**SIZE_BITS - 1))]
    return cost


@kernel
def _admit(best: Codes, costs: Costs, guess: NDArray[np.uint8], cost: float) -> None:
    """Guesses of the same cost are nearly always the same guess in disguise."""
    rank = 0
    while rank < len(costs) and costs[rank] < cost * _SAME:
        rank += 1
    if rank == len(costs) or cost >= costs[rank] * _SAME:
        return
    for row in range(len(costs) - 1, rank - 1, -1):
        costs[row] = cost if row == rank else costs[row - 1]
        for place in range(len(guess)):
            best[row, place] = guess[place] if row == rank else best[row - 1, place]


@kernel
def _floor(loads: Loads) -> float:
    """The cost if the heaviest code is guessed, and that tells all the others apart."""
    total = heaviest = 0
    for load in loads:
        total += load >> SIZE_BITS
        heaviest = max(heaviest, load >> SIZE_BITS)
    return float(total - heaviest)


@kernel
def _lay_out(
    codes: Codes, loads: Loads, outlooks: Costs, base: int
) -> tuple[_Field, NDArray[np.uint8]]:
    """Also the colours worth guessing: those of the codes, and one that none of them holds."""
    size, length = codes.shape
    columns, held = np.empty((length, size), np.uint8), np.zeros((base, size), np.uint8)
    is_worth = np.zeros(base, np.uint8)
    for code in range(size):
        for place in range(length):
            colour = columns[place, code] = codes[code, place]
            held[colour, code] += 1
            is_worth[colour] = 1
    colours, found, lacks_blank = np.empty(base, np.uint8), 0, True
    for colour in range(base):
        if is_worth[colour] or lacks_blank:
            lacks_blank &= is_worth[colour] == 1
            colours[found] = colour
            found += 1
    keys, tried = np.empty(size, np.uint16), np.empty(size, np.uint16)
    classes = np.zeros((length + 1) ** 2, np.int64)
    return _Field(columns, held, loads, outlooks, keys, tried, classes), colours[:found]
