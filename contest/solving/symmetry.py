"""Spares a search the guesses that are only another guess in disguise.

Colours that were never played can be swapped, as can positions that always held the same colour,
and any colour that no candidate holds is as good as another. Guesses that differ only so split
the candidates alike. The lowest of them is always kept, so ties break as in a full search.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from contest.game.board import Board, Code
from contest.game.codes import Codes, all_codes

Indices: TypeAlias = NDArray[np.intp]
"""Codes by their `Board.index_of`, in ascending order."""


def indices_of(board: Board, codes: Codes) -> Indices:
    return codes @ _place_values(board)


def distinct_guesses(board: Board, candidates: Codes, played: Sequence[Code]) -> Indices:
    """The guesses worth scoring, when the guesses `played` have left these candidates."""
    held = set(candidates.tobytes("A"))
    absent = [colour for colour in range(board.base) if colour not in held]
    unplayed = sorted(held.difference(*played))
    columns = list(zip(*played, strict=True)) or [()] * board.length
    return _lowest_forms(
        board,
        needless=tuple(absent[1:]),
        swappable=tuple(unplayed) if len(unplayed) > 1 else (),
        position_kinds=tuple(map(columns.index, columns)),
    )


def swap_images(board: Board) -> NDArray[np.int16]:
    """By symmetry and code, the index of the code that it becomes. Verdicts stay as they were.

    Each swaps up to two pairs of positions and one pair of colours. There are more symmetries,
    but these find nearly every guess in disguise, and are few enough to try on each set of codes.
    """
    codes = all_codes(board)
    reordered = [indices_of(board, codes[:, order]) for order in _swaps(board.length, 2)]
    recoloured = [indices_of(board, colours[codes]) for colours in _swaps(board.base, 1)]
    return np.array(recoloured, np.int16).take(reordered, axis=1).reshape(-1, board.size)


def _swaps(items: int, most: int) -> Iterator[NDArray[np.uint8]]:
    """The permutations that swap at most so many separate pairs."""
    for count in range(most + 1):
        for pairs in combinations(combinations(range(items), 2), count):
            if len(set().union(*pairs)) == 2 * count:
                order = np.arange(items, dtype=np.uint8)
                for one, other in pairs:
                    order[one], order[other] = other, one
                yield order


@cache
def _place_values(board: Board) -> Indices:
    return board.base ** np.arange(board.length - 1, -1, -1)


@lru_cache(maxsize=256)
def _lowest_forms(
    board: Board,
    needless: tuple[int, ...],
    swappable: tuple[int, ...],
    position_kinds: tuple[int, ...],
) -> Indices:
    # A colour may be used once that many swappable colours are: they enter in ascending order.
    waits_for = np.full(board.base, -1)
    waits_for[list(swappable)] = np.arange(len(swappable))
    waits_for[list(needless)] = board.base

    prefixes = np.zeros(1, np.intp)
    entered = np.zeros(1, np.intp)
    latest_of_kind: dict[int, int] = {}
    for position, kind in enumerate(position_kinds):
        allowed = waits_for <= entered[:, None]
        if kind in latest_of_kind:  # digits ascend over positions of one kind
            twin = prefixes // board.base ** (position - 1 - latest_of_kind[kind]) % board.base
            allowed &= np.arange(board.base) >= twin[:, None]
        latest_of_kind[kind] = position
        rows, digits = np.nonzero(allowed)
        prefixes = prefixes[rows] * board.base + digits
        entered = np.maximum(entered[rows], waits_for[digits] + 1)
    return prefixes
