"""The boards that a bot is measured on, and how their means make one score."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from operator import mul
from typing import NamedTuple, Self

from bots.offline.tally import Tally
from contest.competition.plan import BoardPlan
from contest.competition.presets import PRESET_GAMES, PresetName
from contest.competition.results import Scoring, geometric_mean
from contest.competition.statistics import Sample, combined_margin
from contest.game.board import MAX_GUESSES


class Scorecard(NamedTuple):
    """The lists have an item for each board."""

    score: float
    margin: float | None
    """Half its 95% interval. None for too few games."""
    shares: Sequence[float]
    """Of the score, or under `skill` of its logarithm. They add up to 1."""
    weights: Sequence[float]
    """How far the score moves with one guess a game on that board."""


@dataclass(frozen=True)
class Schedule:
    plans: Sequence[BoardPlan]
    scoring: Scoring = "guesses"
    has_every_code: bool = False

    @classmethod
    def of_preset(cls, name: PresetName) -> Self:
        boards = PRESET_GAMES[name].items()
        plans = [BoardPlan(b.base, b.length, "fair", games, MAX_GUESSES) for b, games in boards]
        return cls(plans, "skill")

    def games_on(self, plan: BoardPlan, asked: int | None) -> int | None:
        """How many to draw, or None for every code."""
        return asked or (None if self.has_every_code else plan.games)

    def score(self, means: Sequence[float]) -> float:
        if self.scoring == "skill":
            return geometric_mean(means)
        return float(sum(map(mul, means, self.weights(means))))

    def weights(self, means: Sequence[float]) -> list[float]:
        """They follow the contest's games, however many were played here."""
        if self.scoring == "skill":
            return [geometric_mean(means) / mean / len(means) for mean in means]
        return [plan.games / sum(each.games for each in self.plans) for plan in self.plans]

    def scorecard(self, tallies: Sequence[Tally]) -> Scorecard | None:
        """None unless a game was solved on every board."""
        means = [max(1, tally.best_mean) for tally in tallies if tally.best_mean is not None]
        if len(means) < len(tallies):
            return None
        weights = self.weights(means)
        parts = list(map(log, means) if self.scoring == "skill" else map(mul, means, weights))
        samples = [
            Sample(tally.solved, tally.best_error and tally.best_error * weight)
            for tally, weight in zip(tallies, weights, strict=True)
        ]
        shares = [part / sum(parts) if any(parts) else 1 / len(parts) for part in parts]
        return Scorecard(self.score(means), combined_margin(samples), shares, weights)
