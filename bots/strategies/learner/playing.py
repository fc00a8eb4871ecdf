"""Plays as if the codes came from the fitted parts, and leaves the rest to another strategy."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from bots.strategies.interface import Player, Strategy
from bots.strategies.learner.fitting import ANY_CODE, Chances, fit
from bots.strategies.learner.walk import walk_in
from contest.game.board import Board, Code
from contest.game.codes import Codes, code_in, score_all, select
from contest.game.evidence import Evidence
from contest.game.notation import verdict_index
from contest.game.verdict import Turn
from contest.generators.recipe import Part, Recipe
from contest.generators.sets import chances_in, codes_of, size_of
from contest.sampling.choosing import Position

LISTED_UP_TO = 2**17  # codes of a part
SAMPLES = 4_000
STEPS = 400_000
_LEAST_EFFORT = 0.05  # in one part's walk
_REVISITS = 6  # a walk that finds each code so often has found about all


class Suspects(NamedTuple):
    """Codes that fit the history, each with the chance that it stands for."""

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
        self._listed = {
            part: self._list(part) for part in self._shares if size_of(part, board) <= LISTED_UP_TO
        }
        self._at_first = {
            part: self._listed.get(part) or self._walk(part, share, (), effort, self._random)
            for part, share in self._shares.items()
        }
        self._opening = opening or self._choose(self._at_first, (), self._random)

    def new_player(self) -> Player:
        usual, random = self._usual.new_player(), self._random.spawn(1)[0]
        by_part, seen = self._at_first, 0

        def next_guess(history: Sequence[Turn]) -> Code:
            nonlocal by_part, seen
            if not history:
                return self._opening or usual(history)
            by_part, seen = self._update(by_part, history, seen, random), len(history)
            return self._choose(by_part, history, random) or usual(history)

        return next_guess

    def _update(
        self, before: dict[Part, Suspects], history: Sequence[Turn], seen: int, random: Generator
    ) -> dict[Part, Suspects]:
        """Drops the parts in which no code is found."""
        if _is_unbiased(before):
            return {}
        after = {part: suspects.after(history[seen:]) for part, suspects in before.items()}
        # A sample that has lost all its codes shows only that the verdict was a rare one.
        masses = {
            part: after[part].chances.sum() or before[part].chances.mean() / 2
            for part in before
            if len(after[part].codes) or part not in self._listed
        }
        for part, mass in masses.items():
            if part not in self._listed:
                effort = self._effort * mass / sum(masses.values())
                after[part] = self._walk(part, mass, history, effort, random)
        return {part: suspects for part, suspects in after.items() if len(suspects.codes)}

    def _choose(
        self, by_part: dict[Part, Suspects], history: Sequence[Turn], random: Generator
    ) -> Code | None:
        if _is_unbiased(by_part):
            return None
        codes, chances = map(np.concatenate, zip(*by_part.values(), strict=True))
        if len(codes) > (size := 1 + int(SAMPLES * self._effort)):
            codes = codes[random.choice(len(codes), size, p=chances / chances.sum())]
            chances = np.ones(size)
        codes, chances = _merged(codes, chances)
        guess = Position(self._board, codes, chances).best_guess(self._effort)
        is_new = all(guess != turn.guess for turn in history)
        return guess if is_new else code_in(codes, int(chances.argmax()))

    def _list(self, part: Part) -> Suspects:
        return self._weigh(part, codes_of(Recipe("part", (part,)), self._board))

    def _walk(
        self, part: Part, mass: float, history: Sequence[Turn], effort: float, random: Generator
    ) -> Suspects:
        """`mass` estimates the chance that a code is of this part and fits."""
        size, steps = (int(most * max(effort, _LEAST_EFFORT)) for most in (SAMPLES, STEPS))
        found = walk_in(part, self._board, Evidence.of(self._board, history), size, steps, random)
        codes, visits = _merged(found, np.ones(len(found)))
        if len(found) >= _REVISITS * len(codes):
            return self._weigh(part, codes)
        return Suspects(codes, visits * mass / len(found))

    def _weigh(self, part: Part, codes: Codes) -> Suspects:
        return Suspects(codes, self._shares[part] * chances_in(part, self._board, codes))


def _is_unbiased(by_part: dict[Part, Suspects]) -> bool:
    return by_part.keys() <= {ANY_CODE}


def _merged(codes: Codes, chances: Chances) -> Suspects:
    """Each code once, with the sum of its chances."""
    rows = np.ascontiguousarray(codes).view(f"V{codes.shape[1]}").ravel()
    _, firsts, groups = np.unique(rows, return_index=True, return_inverse=True)
    return Suspects(codes[firsts], np.bincount(groups, chances).astype(np.float64))
