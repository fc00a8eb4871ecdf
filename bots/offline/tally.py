"""How a bot did over a number of games."""

from dataclasses import dataclass
from typing import Any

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

    @property
    def finished(self) -> int:
        return self.solved + self.lost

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
