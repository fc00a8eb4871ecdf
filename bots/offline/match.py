"""Two bots play the same games, and more of them for as long as that is worth it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

from bots.offline.bench import PlayedGame, play_games
from bots.offline.compare import Comparison, compare_games
from bots.offline.schedule import Schedule
from bots.offline.tally import Tally
from bots.strategies.interface import Strategy

MAX_GAMES = 100_000  # on a board
LEAST_GAMES = 50
"""On a board, before the first look. Fewer say too little of their spread to stop on."""
ALIKE = 0.002
"""Bots whose scores are known to be this close, as a share, are not told apart."""


class Match:
    """`strategies`, `tallies` and the games are listed by bot, and then by board."""

    def __init__(
        self,
        schedule: Schedule,
        strategies: Sequence[Sequence[Strategy]],
        *,
        seed: int,
        adjust: bool,
        on_progress: Callable[[Tally], None] | None = None,
    ) -> None:
        self.schedule = schedule
        self.tallies = [[Tally(games=0) for _ in schedule.plans] for _ in strategies]
        self._games: list[list[list[PlayedGame]]] = [[[] for _ in bot] for bot in strategies]
        self._strategies, self._seed, self._adjust = strategies, seed, adjust
        self._on_progress = on_progress

    @property
    def games(self) -> int:
        return sum(tally.games for tally in self.tallies[0])

    @property
    def lead_in_solved(self) -> int:
        first, second = (sum(tally.solved for tally in bot) for bot in self.tallies)
        return first - second

    def play(self, games: int | None) -> Comparison:
        """So many on each board, or else those of the schedule."""
        return self._play([self.schedule.games_on(plan, games) for plan in self.schedule.plans])

    def play_until_clear(self, games: int | None) -> Iterator[Comparison]:
        """Each look comes after twice the games of the one before."""
        counts = [self.schedule.games_on(plan, games) for plan in self.schedule.plans]
        counts = [each and max(each, LEAST_GAMES) for each in counts]
        for look in count(1):
            yield (comparison := self._play(counts, look))
            played = [tally.games for tally in self.tallies[0]]
            are_alike = comparison.most_apart is not None and comparison.most_apart <= ALIKE
            if comparison.is_clear or self.lead_in_solved or are_alike or max(played) >= MAX_GAMES:
                return
            counts = [min(each, MAX_GAMES - each) for each in played]

    def _play(self, counts: Sequence[int | None], look: int | None = None) -> Comparison:
        for strategies, tallies, games in zip(
            self._strategies, self.tallies, self._games, strict=True
        ):
            for number, plan in enumerate(self.schedule.plans):
                play_games(
                    *(strategies[number], plan, tallies[number]),
                    games=counts[number],
                    seed=self._seed + number,
                    adjust=self._adjust,
                    on_progress=self._on_progress,
                    on_game=games[number].append,
                )
        exact = all(tally.is_exact for bot in self.tallies for tally in bot)
        return compare_games(self.schedule, *self._games, look=look, is_exact=exact)
