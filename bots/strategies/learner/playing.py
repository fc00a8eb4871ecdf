"""Plays as if the codes came from the fitted parts, and leaves the rest to another strategy."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from bots.strategies.interface import Player, Strategy
from bots.strategies.learner.fitting import ANY_CODE, Chances, fit
from bots.strategies.learner.walk import walk_in
from contest.game.board import Board, Code
from contest.game.codes import Codes, as_rows, score_all, select
from contest.game.evidence import Evidence
from contest.game.notation import verdict_index
from contest.game.verdict import Turn
from contest.generators.recipe import Part, Recipe
from contest.generators.sets import chances_in, codes_of, size_of
from contest.sampling.choosing import Position

LISTED_UP_TO = 2**17  # codes of a part
SAMPLES = 8_000  # codes, by which a guess is chosen
STRIDES = 16_000  # that the walks share in a turn, unless codes are hard to find
_LEAST_ATTENTION = 0.05  # of the effort, for the walk of an unlikely part
_REMEMBERED = 2**14  # guesses
_SURPRISE = 0.01  # the chance that is allowed for a code of no fitted part


class Suspects(NamedTuple):
    """Codes that fit the history, or else nearly fit, each with the chance that it stands for."""

    codes: Codes
    chances: Chances

    def after(self, turns: Sequence[Turn]) -> Self:
        codes, chances = self
        for guess, verdict in turns:
            fits = score_all(codes, guess, compiled=True) == verdict_index(verdict, len(guess))
            codes, chances = select(codes, fits), chances[fits]
        return type(self)(codes, chances)


class Learner:
    """Reads `board.sample`. With a seed, the nth player made always plays the same way.

    `usual` plays if the sample shows no bias, and finishes games whose code is of no fitted part.
    """

    def __init__(
        self,
        board: Board,
        usual: Strategy,
        *,
        opening: Code | None = None,
        seed: int | None = None,
        effort: float = 1,
    ) -> None:
        self._board, self._usual, self._effort = board, usual, effort
        self._random = np.random.default_rng(None if seed is None else seed % 2**128)
        self._shares = fit(board)
        self._listed = {part for part in self._shares if size_of(part, board) <= LISTED_UP_TO}
        is_biased = self._shares.keys() != {ANY_CODE}
        self._at_first = {part: self._before_a_guess(part) for part in self._shares if is_biased}
        self._opening = opening or self._choose(self._at_first, ())
        self._listed_guess = lru_cache(_REMEMBERED)(self._choose_among_listed)

    def new_player(self) -> Player:
        usual, random = self._usual.new_player(), self._random.spawn(1)[0]
        by_part, seen = self._at_first, 0

        def next_guess(history: Sequence[Turn]) -> Code:
            nonlocal by_part, seen
            if not history:
                return self._opening or usual(history)
            if by_part.keys() <= self._listed:
                return self._listed_guess(tuple(by_part), tuple(history)) or usual(history)
            by_part, seen = self._update(by_part, history, seen, random), len(history)
            return self._choose(by_part, history) or usual(history)

        return next_guess

    def _update(
        self, before: dict[Part, Suspects], history: Sequence[Turn], seen: int, random: Generator
    ) -> dict[Part, Suspects]:
        """Drops the parts that have become less likely than a surprise."""
        if _is_unbiased(before):
            return {}
        after = {part: suspects.after(history[seen:]) for part, suspects in before.items()}
        # A sample that has lost all its codes shows only that the verdict was a rare one.
        masses = {
            part: after[part].chances.sum() or before[part].chances.mean() / 2
            for part in before
            if part not in self._listed
        }
        total = sum(masses.get(part, after[part].chances.sum()) for part in after)
        for part, mass in masses.items():
            starts = (after if len(after[part].codes) else before)[part].codes
            after[part] = self._walk(part, starts, history, mass, mass / total, random)
        least = _SURPRISE / self._board.size
        return {part: each for part, each in after.items() if each.chances.sum() > least}

    def _choose_among_listed(self, parts: Sequence[Part], history: Sequence[Turn]) -> Code | None:
        """It involves no chance, so games that begin alike can share it."""
        return self._choose({part: self._at_first[part].after(history) for part in parts}, history)

    def _choose(self, by_part: dict[Part, Suspects], history: Sequence[Turn]) -> Code | None:
        """None if the parts suggest nothing new."""
        if _is_unbiased(by_part):
            return None
        codes, chances = map(np.concatenate, zip(*by_part.values(), strict=True))
        if len(codes) > (size := 1 + int(SAMPLES * self._effort)):
            rows = np.random.default_rng(0).choice(len(codes), size, p=chances / chances.sum())
            codes, chances = codes[rows], np.ones(size)
        guess = Position(self._board, *_merged(codes, chances)).best_guess(self._effort)
        return guess if all(guess != turn.guess for turn in history) else None

    def _before_a_guess(self, part: Part) -> Suspects:
        recipe = Recipe("fitted", (part,))
        if part in self._listed:
            codes = codes_of(recipe, self._board)
            return Suspects(codes, self._chances(part, codes))
        starts = np.array(recipe.for_bots(self._board).sample, np.uint8)
        return self._walk(part, starts, (), self._shares[part], 1, self._random)

    def _walk(
        self,
        part: Part,
        starts: Codes,
        history: Sequence[Turn],
        mass: float,
        attention: float,
        random: Generator,
    ) -> Suspects:
        """`mass` estimates the chance that a code is of this part and fits."""
        strides = int(STRIDES * self._effort * max(attention, _LEAST_ATTENTION))
        evidence = Evidence.of(self._board, history)
        codes, misfit = walk_in(part, self._board, evidence, starts, strides, random)
        if misfit:  # the part may be the wrong one, or its codes only hard to find
            return Suspects(codes, np.full(len(codes), mass * exp(-misfit) / len(codes)))
        return Suspects(codes, np.maximum(mass / len(codes), self._chances(part, codes)))

    def _chances(self, part: Part, codes: Codes) -> Chances:
        return self._shares[part] * chances_in(part, self._board, codes)


def _is_unbiased(by_part: dict[Part, Suspects]) -> bool:
    return all(part == ANY_CODE or not len(each.codes) for part, each in by_part.items())


def _merged(codes: Codes, chances: Chances) -> Suspects:
    """Each code once, with the sum of its chances."""
    _, firsts, groups = np.unique(as_rows(codes), return_index=True, return_inverse=True)
    return Suspects(codes[firsts], np.bincount(groups, chances).astype(np.float64))
