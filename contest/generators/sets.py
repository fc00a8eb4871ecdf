"""The codes that a recipe can give: how many, which, and how likely each is."""

from functools import lru_cache
from math import comb, perm

import numpy as np
from numpy.typing import NDArray

from contest.game.board import Board
from contest.game.codes import Codes, all_codes, distinct
from contest.generators.recipe import Part, Recipe


@lru_cache(1_024)
def even_size(recipe: Recipe, board: Board) -> int | None:
    """How many codes it gives, if it has one part and they are all equally likely."""
    part, *others = recipe.parts
    slots, different = part.slots_on(board)
    # Free slots among a few drawn colours favour the codes that use fewer still.
    is_limited = 1 < part.colours_on(board) < len(part.palette_on(board))
    is_uneven = is_limited and max(slots) >= max(different, 1)
    return None if others or is_uneven else size_of(part, board)


def size_of(part: Part, board: Board) -> int:
    palette, most = len(part.palette_on(board)), part.colours_on(board)
    slots, different = part.slots_on(board)
    by_colours = [0] * (most + 1)
    by_colours[different] = perm(palette, different)
    for _ in range(different, max(slots) + 1):
        by_colours = [
            used and used * by_colours[used] + (palette - used + 1) * by_colours[used - 1]
            for used in range(most + 1)
        ]
    return sum(by_colours)


def size_at_most(recipe: Recipe, board: Board) -> int:
    """Parts may share codes."""
    return min(board.size, sum(size_of(part, board) for part in recipe.parts))


def codes_of(recipe: Recipe, board: Board) -> Codes:
    """Each once. The caller has seen to `size_at_most`."""
    if size_at_most(recipe, board) == board.size:
        return possible_among(recipe, board, all_codes(board))
    lists = [_codes_of_part(part, board) for part in recipe.parts]
    return np.asfortranarray(distinct(np.vstack(lists)) if lists[1:] else lists[0])


def possible_among(recipe: Recipe, board: Board, codes: Codes) -> Codes:
    return codes if Part() in recipe.parts else codes[chances_of(recipe, board, codes) > 0]


def chances_of(recipe: Recipe, board: Board, codes: Codes) -> NDArray[np.float64]:
    total = sum(part.weight for part in recipe.parts)
    chances = (part.weight / total * chances_in(part, board, codes) for part in recipe.parts)
    return sum(chances, np.zeros(len(codes)))


def chances_in(part: Part, board: Board, codes: Codes) -> NDArray[np.float64]:
    """For each code, the chance that the part gives it."""
    palette, most = part.palette_on(board), part.colours_on(board)
    slots, different = part.slots_on(board)
    by_slot = codes[:, [slots.index(slot) for slot in range(max(slots) + 1)]]
    fits = (by_slot[:, slots] == codes).all(axis=1) & np.isin(by_slot, palette).all(axis=1)
    fits &= count_colours(by_slot[:, :different]) == different
    fillings = perm(most, different) * most ** (max(slots) + 1 - different)
    by_colours = np.zeros(board.length + 1)
    for used in range(1, min(most, board.length) + 1):
        draws_with_them = comb(len(palette) - used, most - used)
        by_colours[used] = draws_with_them / (comb(len(palette), most) * fillings)
    chances: NDArray[np.float64] = by_colours[count_colours(by_slot)] * fits
    return chances


def count_colours(codes: Codes) -> NDArray[np.intp]:
    counts: NDArray[np.intp] = (np.diff(np.sort(codes), axis=1) > 0).sum(axis=1) + (codes.size > 0)
    return counts


def _codes_of_part(part: Part, board: Board) -> Codes:
    """Slot by slot. Every beginning leads to a code, so no step is larger than the result."""
    slots, different = part.slots_on(board)
    filled, used = np.empty((1, 0), np.uint8), np.zeros(1, np.uint8)
    for slot in range(max(slots) + 1):
        longer, counts = [], []
        for colour in part.palette_on(board):
            is_new = (filled != colour).all(axis=1)
            rows = is_new if slot < different else used + is_new <= part.colours_on(board)
            longer.append(np.insert(filled[rows], slot, colour, axis=1))
            counts.append((used + is_new)[rows])
        filled, used = np.vstack(longer), np.concatenate(counts)
    return filled[:, slots]
