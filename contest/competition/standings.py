"""An entry's score, and the order of scores."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from math import sqrt
from operator import itemgetter, mul
from typing import TypeVar

Contender = TypeVar("Contender")

RANKING_RULE = (
    "More games solved ranks first, then fewer guesses in those games, then the shorter worst "
    "game. Teams that are still level share a rank. Time never counts."
)


@dataclass(slots=True)
class Score:
    """An entry's finished games."""

    histogram: Counter[int] = field(default_factory=Counter)
    """How many games were solved in each number of guesses."""
    lost: int = 0
    """Games that ran out of guesses."""

    def count(self, guesses: int, *, solved: bool, games: int = 1) -> None:
        if solved:
            self.histogram[guesses] += games
        else:
            self.lost += games

    def __add__(self, other: "Score") -> "Score":
        return Score(self.histogram + other.histogram, self.lost + other.lost)

    @property
    def solved(self) -> int:
        return sum(self.histogram.values())

    @property
    def guesses(self) -> int:
        return sum(map(mul, self.histogram, self.histogram.values()))

    @property
    def mean(self) -> float | None:
        return self.guesses / self.solved if self.histogram else None

    @property
    def standard_error(self) -> float | None:
        """Of the mean, if the games are a sample. None below two solved games."""
        solved = self.solved
        if solved < 2:
            return None
        # In integers, so that the order in which games were counted cannot show in the result.
        squares = sum(games * guesses**2 for guesses, games in self.histogram.items())
        return sqrt((solved * squares - self.guesses**2) / (solved - 1)) / solved

    @property
    def worst(self) -> int | None:
        return max(self.histogram, default=None)


def rank_by(
    contenders: Iterable[Contender], key_of: Callable[[Contender], tuple[float, ...]]
) -> list[tuple[int, Contender]]:
    """Lowest key first, each with its rank. Those that are level keep their order: 1, 2, 2, 4."""
    keyed = [(key_of(contender), contender) for contender in contenders]
    keyed.sort(key=itemgetter(0))
    first_place: dict[tuple[float, ...], int] = {}
    return [
        (first_place.setdefault(key, place), contender)
        for place, (key, contender) in enumerate(keyed, start=1)
    ]
