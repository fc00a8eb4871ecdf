"""Branch and bound for the *total* of some candidates: the fewest guesses that solve them all.

A guess costs one for each candidate, and then the totals of its classes. It is dropped as soon as
a lower bound on that sum reaches the best total so far. The bounds come in order of their cost:

1. from how many classes the guess makes, which is counted for all guesses at once;
2. from the sizes of those classes;
3. from how many classes each of them can be split into in turn;
4. from searching them.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from contest.game.compiler import inlined, kernel
from contest.solving.symmetry import Indices

Totals: TypeAlias = NDArray[np.int64]
Counts: TypeAlias = NDArray[np.uint8]

WIN = 0
NO_GUESS = -1

FINDING = np.dtype([("key", np.int64), ("total", np.int32), ("guess", np.int32)])
"""What is known of a set of candidates. With `NO_GUESS`, the total is only a lower bound."""


class Tables(NamedTuple):
    """Codes stand in these by their indices."""

    verdicts: NDArray[np.uint8]
    """By code and guess."""
    verdict_bits: NDArray[np.uint16]
    """By word, code and guess: a bit for each verdict but the win, which has none."""
    floors: Totals
    """At [k, n], a lower bound on the total of n codes that no guess splits more than k ways."""
    images: NDArray[np.int16]
    """By symmetry and code: the code that it becomes."""
    keys: NDArray[np.int64]
    """Two random numbers for each code. One finds a set's place in `findings`; one confirms it."""
    findings: NDArray[np.void]
    """Its length is a power of two. A new finding replaces whatever had its place."""


@kernel
def search(tables: Tables, candidates: Indices, to_beat: int) -> tuple[int, int]:
    """Their total and a guess that has it, or else `NO_GUESS` and a bound of at least `to_beat`.

    Guesses are tried in an order that depends on the candidates alone, and so does the one chosen.
    """
    place, key = _address(tables, candidates)
    known, at_least = tables.findings[place], 0
    if known["key"] == key:
        at_least = known["total"]
        if known["guess"] != NO_GUESS or at_least >= to_beat:
            return at_least, known["guess"]

    size, classes = len(candidates), _count_classes(tables.verdict_bits, candidates)
    most = _largest(classes)
    floors = tables.floors[most]
    best = NO_GUESS
    for count in range(most, 0, -1):
        if max(at_least, size + _split_evenly(floors, size - 1, count)) >= to_beat:
            break
        for guess in _worth_trying(tables, candidates, classes, count, floors, to_beat):
            total = _total_after(tables, candidates, guess, floors, to_beat)
            if total < to_beat:
                best, to_beat = guess, total
                if total == at_least:
                    break
    _remember(tables.findings[place], key, to_beat, best)
    return to_beat, best


@inlined
def _total_after(
    tables: Tables, candidates: Indices, guess: int, floors: Totals, to_beat: int
) -> int:
    """The least total with this guess. Once it reaches `to_beat`, it is only a bound."""
    members = np.empty((len(tables.floors), len(candidates)), np.intp)
    sizes, bounds = np.zeros(len(members), np.intp), np.zeros(len(members), np.intp)
    for candidate in candidates:
        verdict = tables.verdicts[guess, candidate]
        members[verdict, sizes[verdict]] = candidate
        sizes[verdict] += verdict != WIN
    total = len(candidates)
    for verdict, size in enumerate(sizes):
        bounds[verdict] = floors[size]
        total += floors[size]
    # Small classes are settled soonest, and what they add leaves less room to search in the large.
    smallest_first = _order_of(sizes)
    for is_exact in False, True:
        for verdict in smallest_first:
            if total >= to_beat:
                return total
            if sizes[verdict] > 2:  # the floors of one and two codes are their totals
                alike, others = members[verdict, : sizes[verdict]], total - bounds[verdict]
                if is_exact:
                    bounds[verdict] = search(tables, alike, to_beat - others)[0]
                else:
                    bounds[verdict] = max(bounds[verdict], _lower_bound(tables, alike))
                total = others + bounds[verdict]
    return total


@kernel
def _worth_trying(
    tables: Tables, candidates: Indices, classes: Counts, count: int, floors: Totals, to_beat: int
) -> Indices:
    """The guesses with so many classes that may beat a total. The evenest split comes first."""
    size, verdicts, images = len(candidates), tables.verdicts, tables.images
    is_candidate = np.zeros(len(classes), np.intp)
    for candidate in candidates:
        is_candidate[candidate] = True
    must_win = count == 1 or size + _split_evenly(floors, size, count) >= to_beat
    symmetries = _symmetries_of(images, candidates, is_candidate)
    guesses, squares = np.empty(len(classes), np.intp), np.empty(len(classes), np.intp)
    sizes, found = np.zeros(len(tables.floors), np.intp), 0
    for guess in range(len(classes)):
        if classes[guess] != count or (must_win and not is_candidate[guess]):
            continue
        if _has_lower_twin(images, symmetries, guess):
            continue
        for candidate in candidates:
            sizes[verdicts[guess, candidate]] += 1
        bound, squares[found] = size, 0
        for verdict in range(WIN + 1, len(sizes)):
            bound += floors[sizes[verdict]]
            squares[found] += sizes[verdict] * sizes[verdict]
            sizes[verdict] = 0
        guesses[found] = guess
        found += bound < to_beat
    order = _order_of(squares[:found])
    for rank in range(found):
        order[rank] = guesses[order[rank]]
    return order


@kernel
def _lower_bound(tables: Tables, candidates: Indices) -> int:
    """What is remembered, or else the total if the guess with the most classes made them equal."""
    place, key = _address(tables, candidates)
    known = tables.findings[place]
    if known["key"] != key:
        size, classes = len(candidates), _count_classes(tables.verdict_bits, candidates)
        most, most_with_win = _largest(classes), 0
        for candidate in candidates:
            most_with_win = max(most_with_win, classes[candidate])
        floors = tables.floors[most]
        rest = min(
            _split_evenly(floors, size, most), _split_evenly(floors, size - 1, most_with_win)
        )
        _remember(known, key, size + rest, NO_GUESS)
    return int(known["total"])


@kernel
def _split_evenly(floors: Totals, codes: int, classes: int) -> int:
    """The sum of the classes' floors, which no other split into so many undercuts."""
    size, larger = codes // classes, codes % classes
    return int(larger * floors[size + 1] + (classes - larger) * floors[size])


@kernel
def _count_classes(verdict_bits: NDArray[np.uint16], candidates: Indices) -> Counts:
    """For every guess, how many classes it makes besides a win. Both inner loops vectorise."""
    words, _, guesses = verdict_bits.shape
    classes = np.zeros(guesses, np.uint8)
    for word in range(words):
        seen = np.zeros(guesses, np.uint16)
        for candidate in candidates:
            for guess in range(guesses):
                seen[guess] |= verdict_bits[word, candidate, guess]
        for guess in range(guesses):
            # A population count. The casts stop Numba from widening it to 64 bits.
            pairs = np.uint16(seen[guess] - ((seen[guess] >> 1) & 0x5555))
            nibbles = np.uint16((pairs & 0x3333) + ((pairs >> 2) & 0x3333))
            halves = np.uint16((nibbles + (nibbles >> 4)) & 0x0F0F)
            classes[guess] += np.uint8(halves + (halves >> 8))
    return classes


@kernel
def _symmetries_of(
    images: NDArray[np.int16], candidates: Indices, is_candidate: NDArray[np.intp]
) -> Indices:
    """Those that only shuffle the candidates, so that a guess and its image have the same total."""
    symmetries, found = np.empty(len(images), np.intp), 0
    for symmetry in range(len(images)):
        for candidate in candidates:
            if not is_candidate[images[symmetry, candidate]]:
                break
        else:
            symmetries[found] = symmetry
            found += 1
    return symmetries[:found]


@kernel
def _has_lower_twin(images: NDArray[np.int16], symmetries: Indices, guess: int) -> bool:
    for symmetry in symmetries:  # noqa: SIM110 - Numba compiles no generator
        if images[symmetry, guess] < guess:
            return True
    return False


@kernel
def _address(tables: Tables, candidates: Indices) -> tuple[int, int]:
    place = key = 0
    for candidate in candidates:
        place ^= tables.keys[candidate, 0]
        key ^= tables.keys[candidate, 1]
    return place & (len(tables.findings) - 1), key


@inlined
def _remember(finding: np.void, key: int, total: int, guess: int) -> None:
    finding["key"], finding["total"], finding["guess"] = key, total, guess


@kernel
def _largest(counts: Counts) -> int:
    largest = np.uint8(0)
    for number in range(len(counts)):  # unlike counts.max(), this vectorises
        largest = max(largest, counts[number])
    return int(np.int64(largest))


@kernel
def _order_of(values: NDArray[np.intp]) -> Indices:
    """A stable `argsort`. NumPy's would add seconds to the first run, which compiles it."""
    order = np.empty(len(values), np.intp)
    for number, value in enumerate(values):
        place = number
        while place > 0 and values[order[place - 1]] > value:
            order[place] = order[place - 1]
            place -= 1
        order[place] = number
    return order
