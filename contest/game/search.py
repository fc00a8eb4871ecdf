"""List the codes that fit a history by backtracking, where the board itself cannot be listed.

Shared counts depend only on how often each colour occurs, and full counts only on where. So the
search first finds the multisets of colours that fit, and then the arrangements of each.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from contest.game.codes import Codes
from contest.game.compiler import inlined, kernel
from contest.game.evidence import LANES, Evidence

TURNS_PER_STEP = 128  # checking this many turns takes about as long as the rest of a step


def search(
    evidence: Evidence, steps: int, limit: int, random: Generator | None = None
) -> tuple[Codes, bool]:
    """Up to `limit` codes that fit, and whether those are all.

    A step tries one choice. In a long game it counts as several, so that the time stays level.
    Colours and places are shuffled, or a search cut short would always find the lowest codes.
    """
    steps //= 1 + len(evidence.full) // TURNS_PER_STEP
    evidence = evidence.padded()
    random = random or np.random.default_rng(0)
    length = len(evidence.guessed)
    palette = evidence.palette()
    if not len(palette):
        return np.empty((0, length), np.uint8), True
    unguessed = ~evidence.copies[palette].any(axis=1)  # these prune nothing, so they go last
    palette = palette[(unguessed + random.random(len(palette))).argsort()]
    places = random.random(length).argsort()
    copies = evidence.copies[palette].astype(np.int8)
    later_copies = copies.sum(axis=0, dtype=np.int8) - copies.cumsum(axis=0, dtype=np.int8)
    multisets = np.empty((limit, len(palette)), np.uint8)
    needed = np.tile(evidence.shared, (len(palette) + 1, 1))
    kinds, unspent = _find_multisets(copies, later_copies, needed, length, steps // 2, multisets)

    codes = np.empty((limit, length), np.uint8)
    needed = np.tile(evidence.full, (length + 1, 1))
    found, left = _arrange(
        multisets[:kinds], palette, evidence.guessed[places], needed, steps // 2 + unspent, codes
    )
    return codes[:found].take(places.argsort(), axis=1), unspent > 0 and left > 0


@kernel
def _find_multisets(
    copies: NDArray[np.int8],
    later_copies: NDArray[np.int8],
    needed: NDArray[np.int8],
    length: int,
    steps: int,
    multisets: NDArray[np.uint8],
) -> tuple[int, int]:
    """Fill rows of `multisets`. Returns how many, and the steps left: 0 if cut short.

    Row n of `needed` is what each turn's shared count lacks once n colours have their counts.
    """
    colours, turns = copies.shape
    counts = np.zeros(colours, np.int64)
    counts[0] = -1
    found = colour = 0
    free = length + 1
    while colour >= 0:
        if steps == 0 or found == len(multisets):
            return found, 0
        steps -= 1
        if free == 0:
            free, counts[colour] = counts[colour], 0
            colour -= 1
            continue
        counts[colour] += 1
        free -= 1
        count, room, dead_end = np.int8(counts[colour]), np.int8(free), False
        for block in range(turns // LANES):
            for lane in range(LANES):
                turn = block * LANES + lane
                lack = np.int8(needed[colour, turn] - min(count, copies[colour, turn]))
                needed[colour + 1, turn] = lack
                dead_end |= bool((lack < 0) | (lack > min(room, later_copies[colour, turn])))
        if dead_end:
            continue
        if free == 0:
            for each in range(colours):
                multisets[found, each] = counts[each]
            found += 1
        elif colour + 1 < colours:
            colour += 1
            counts[colour] = -1
            free += 1
    return found, steps


@kernel
def _arrange(
    multisets: NDArray[np.uint8],
    palette: NDArray[np.uint8],
    guessed: NDArray[np.uint8],
    needed: NDArray[np.int8],
    steps: int,
    codes: Codes,
) -> tuple[int, int]:
    """Fill rows of `codes`. Returns as `_find_multisets` does.

    Row n of `needed` is what each turn's full count lacks once n places have their colours.
    """
    length = len(guessed)
    choices = np.zeros(length, np.int64)
    colours, stock = np.zeros(length, np.uint8), np.zeros(length, np.uint8)
    found = 0
    for counts in multisets:
        kinds = _pack(counts, palette, colours, stock)
        place, choice = 0, 0
        while place >= 0:
            while choice < kinds and stock[choice] == 0:
                choice += 1
            if choice == kinds:
                place -= 1
                stock[choices[place]] += 1
                choice = choices[place] + 1
                continue
            if steps == 0 or found == len(codes):
                return found, 0
            steps -= 1
            choices[place] = choice
            room = np.int8(length - place - 1)
            dead_end = _put(colours[choice], place, room, guessed, needed)
            if not dead_end and room > 0:
                stock[choice] -= 1
                place, choice = place + 1, 0
                continue
            if not dead_end:
                for each in range(length):
                    codes[found, each] = colours[choices[each]]
                found += 1
            choice += 1
    return found, steps


@inlined
def _put(
    colour: np.uint8,
    place: int,
    room: np.int8,
    guessed: NDArray[np.uint8],
    needed: NDArray[np.int8],
) -> bool:
    """Fill the next row of `needed`. Returns whether the `room` left cannot meet some need."""
    dead_end = False
    for block in range(guessed.shape[1] // LANES):
        for lane in range(LANES):
            turn = block * LANES + lane
            lack = np.int8(needed[place, turn] - (guessed[place, turn] == colour))
            needed[place + 1, turn] = lack
            dead_end |= bool((lack < 0) | (lack > room))
    return dead_end


@kernel
def _pack(
    counts: NDArray[np.uint8],
    palette: NDArray[np.uint8],
    colours: NDArray[np.uint8],
    stock: NDArray[np.uint8],
) -> int:
    """Put the colours that occur in `colours` and their counts in `stock`. Returns how many."""
    kinds = 0
    for each in range(len(palette)):
        if counts[each]:
            colours[kinds], stock[kinds] = palette[each], counts[each]
            kinds += 1
    return kinds
