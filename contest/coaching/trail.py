"""The codes that are still possible after each turn of a game."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache

from contest.game.board import Board
from contest.game.codes import Codes, consistent
from contest.game.evidence import Evidence
from contest.game.verdict import Turn
from contest.generators.recipe import EVERY_CODE, Recipe
from contest.generators.sets import codes_of, possible_among, size_at_most

MAX_LISTED_BOARD = 2**20
MAX_FOUND = 2**14
SEARCH_STEPS = 2**19
MAX_SCORED_DIGITS = 2**28
"""Bounds a long game whose guesses leave a great many codes standing."""


def candidate_trail(
    board: Board, turns: Sequence[Turn], recipe: Recipe = EVERY_CODE
) -> Iterator[Codes | None]:
    """The candidates at the start and after each turn, or None where they are out of reach."""
    start, candidates = _first_listing(board, turns, recipe)
    yield from [None] * start
    yield candidates
    applied = set(turns[:start])
    budget = MAX_SCORED_DIGITS
    for turn in turns[start:]:
        if candidates is not None and turn not in applied:
            applied.add(turn)
            budget -= candidates.size
            candidates = consistent(candidates, [turn]) if budget > 0 else None
        yield candidates


def _first_listing(board: Board, turns: Sequence[Turn], recipe: Recipe) -> tuple[int, Codes | None]:
    """After how many turns the candidates can first be listed, and the list."""
    if size_at_most(recipe, board) <= MAX_LISTED_BOARD:
        return 0, codes_of(recipe, board)
    from contest.game.search import search  # imports Numba

    @cache
    def listing_after(count: int) -> Codes | None:
        found, is_complete = search(Evidence.of(board, turns[:count]), SEARCH_STEPS, MAX_FOUND)
        return possible_among(recipe, board, found) if is_complete else None

    # More verdicts all but always shorten the search. Where they do not, listing begins later.
    start = bisect_left(range(len(turns)), True, key=lambda n: listing_after(n) is not None)
    return start, listing_after(start)
