"""How a bot did over a number of games."""

from dataclasses import dataclass, field
from math import sqrt
from typing import Any

from contest.competition.results import Adjustment
from contest.competition.standings import Score


@dataclass(slots=True, kw_only=True)
class Tally(Score):
    """A leaderboard's score for a run of so many games, with the time that it has taken."""

    games: int
    attempts: int = 0
    """Every guess made: unlike `guesses`, also those of open and lost games."""
    seconds: float = 0.0
    adjusted_mean: float | None = None
    """The mean with the luck taken out, if that was measured."""
    adjusted_sd: float | None = None
    """The standard deviation of one adjusted game."""
    adjustment: Adjustment = field(default_factory=Adjustment)
    """The sums behind those two."""
    is_exact: bool = False
    """Whether playing again would give the very same games, one for each code."""

    @property
    def finished(self) -> int:
        return self.solved + self.lost

    @property
    def best_mean(self) -> float | None:
        """With the luck taken out, if that was measured."""
        return self.mean if self.adjusted_mean is None else self.adjusted_mean

    @property
    def best_error(self) -> float | None:
        """The standard error of that."""
        if self.is_exact:
            return 0
        if self.adjusted_sd is None:
            return self.standard_error
        return self.adjusted_sd / sqrt(self.solved)

    def as_json(self) -> dict[str, Any]:
        return {
            "games": self.games,
            "solved": self.solved,
            "guesses": self.guesses,
            "mean": self.mean,
            "worst": self.worst,
            "attempts": self.attempts,
            "histogram": dict(sorted(self.histogram.items())),
            "seconds": round(self.seconds, 3),
        }
