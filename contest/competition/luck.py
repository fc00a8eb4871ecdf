"""The luck test: did an entry's verdicts tell it more than chance allows?

Against a fair oracle every code that fits the verdicts so far is as likely as any other. So
whatever a bot guesses, the chance of each verdict is known, unless the bot knows the code.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from contest.competition.splits import (
    MAX_CODES as MAX_CODES,
    MAX_TURNS as MAX_TURNS,
    History as History,
    Split,
    splits,
)
from contest.game.board import Board
from contest.generators.recipe import EVERY_CODE, Recipe

FALSE_ALARM_ODDS = 100_000
"""An honest entry is flagged at most once in so many, however often it is tested."""

_STAKES = np.array([1 / 8, 1 / 4, 1 / 2, 1])


@dataclass(slots=True)
class Luck:
    """The evidence of some games, finished or not: the finished ones alone are the lucky ones."""

    games: int = 0
    excess: float = 0.0
    """The verdicts' surprise, less the entropy that their guesses could expect."""
    variance: float = 0.0
    _winnings: NDArray[np.float64] = field(default_factory=lambda: np.zeros(len(_STAKES)))

    @property
    def sigmas(self) -> float:
        """The excess in standard deviations."""
        return self.excess / math.sqrt(self.variance) if self.variance > 1e-9 else 0.0

    @property
    def suspicious(self) -> bool:
        """Whether fair bets on rare verdicts would have multiplied a stake by the odds.

        Ville's inequality bounds the chance of that for any strategy and any number of games.
        A threshold on `sigmas` would flag too many: one first-guess win is far out by itself.
        """
        mean_winnings = np.logaddexp.reduce(self._winnings) - math.log(len(_STAKES))
        return bool(mean_winnings >= math.log(FALSE_ALARM_ODDS))

    @property
    def sums(self) -> list[float]:
        """All of the evidence, as figures that add up over games."""
        return [self.excess, self.variance, *self._winnings.tolist()]

    def add_sums(self, games: int, sums: Sequence[float]) -> None:
        """Add games that were weighed before."""
        self.games += games
        self.excess += sums[0]
        self.variance += sums[1]
        self._winnings += sums[2:]

    def weigh(
        self, board: Board, histories: Sequence[History], recipe: Recipe = EVERY_CODE
    ) -> None:
        """Add games."""
        self.games += len(histories)
        for split in splits(board, histories, recipe):
            self.weigh_split(split)

    def weigh_split(self, split: Split) -> None:
        chances = split.sizes / len(split.candidates)
        for index, alike in split.games.items():
            self._count(chances[chances > 0], chances[index], len(alike))

    def _count(self, chances: NDArray[np.float64], chance: float, games: int) -> None:
        surprises, surprise = -np.log(chances), -math.log(chance)
        entropy = float(chances @ surprises)
        self.excess += games * (surprise - entropy)
        self.variance += games * float(chances @ (surprises - entropy) ** 2)
        fair_prices = np.log(np.exp(np.outer(_STAKES, surprises)) @ chances)
        self._winnings += games * (_STAKES * surprise - fair_prices)
