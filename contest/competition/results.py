"""What an entry has achieved on a contest's boards, under each way of scoring."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import ceil, hypot, prod, sqrt
from operator import add
from typing import ClassVar, Literal, NamedTuple, Self, TypeAlias

from contest.competition.plan import BoardPlan
from contest.competition.splits import can_be_split
from contest.competition.standings import RANKING_RULE, Score
from contest.competition.statistics import Sample, combined_margin, margin_of_error

Scoring: TypeAlias = Literal["guesses", "skill"]
SortKey: TypeAlias = tuple[float, float, float]

UNITS = 10**6
"""Luck is kept in millionths of a guess. Whole numbers add up alike in any order."""

HANDICAP_ERRORS = 4
"""Standard errors that a missed final adds. The luckiest of 90 entries gains only 2.4."""

_NO_SCORE = 1e9


class Adjustment(NamedTuple):
    """Sums over the solved games whose luck has been measured."""

    games: int = 0
    luck: int = 0
    guesses_times_luck: int = 0
    luck_squared: int = 0

    @classmethod
    def of_game(cls, guesses: int, luck: int) -> Self:
        return cls(1, luck, guesses * luck, luck**2)

    def plus(self, other: "Adjustment") -> "Adjustment":
        return Adjustment(*map(add, self, other))


class BoardResult(NamedTuple):
    plan: BoardPlan
    tally: Score
    adjustment: Adjustment | None = None
    """None where games count as they are. A game that still waits for its luck does so too."""

    def plus(self, other: "BoardResult") -> "BoardResult":
        plan = replace(self.plan, games=self.plan.games + other.plan.games)
        sums = self.adjustment and other.adjustment and self.adjustment.plus(other.adjustment)
        return BoardResult(plan, self.tally + other.tally, sums)

    @property
    def adjusted_mean(self) -> float | None:
        if self.adjustment is None or not self.tally.solved:
            return None
        return (self.tally.guesses + self.adjustment.luck / UNITS) / self.tally.solved

    @property
    def adjusted_deviation(self) -> float | None:
        """The standard deviation of one adjusted game."""
        tally, sums = self.tally, self.adjustment
        if sums is None or (games := tally.solved) < 2:
            return None
        total = tally.guesses * UNITS + sums.luck
        squares = sum(count * (guesses * UNITS) ** 2 for guesses, count in tally.histogram.items())
        squares += 2 * UNITS * sums.guesses_times_luck + sums.luck_squared
        return sqrt((games * squares - total**2) / (games * (games - 1))) / UNITS

    @property
    def is_pending(self) -> bool:
        return self.adjustment is not None and self.adjustment.games < self.tally.solved


class FinishedGame(NamedTuple):
    board_number: int
    guesses: int
    solved: bool
    luck: int | None = None


@dataclass(frozen=True)
class EntryResult:
    """Ranked by the number of guesses. A subclass is another way of scoring."""

    RULE: ClassVar[str] = RANKING_RULE

    boards: tuple[BoardResult, ...]
    left_out: Collection[int] = ()
    """The numbers of the boards that do not count."""
    has_every_code: bool = False
    """Whether the games are whole boards, which once finished are no sample."""
    played_final: bool | None = None
    """None unless a final ranks the teams."""
    rounds: int = 1
    """How many entries of a final are pooled in it."""

    @staticmethod
    def adjusts(plan: BoardPlan) -> bool:
        return False

    @classmethod
    def of_games(
        cls,
        plans: Sequence[BoardPlan],
        games: Iterable[FinishedGame],
        left_out: Collection[int] = (),
        has_every_code: bool = False,
    ) -> Self:
        tallies = [Score() for _ in plans]
        sums = [Adjustment() for _ in plans]
        for number, guesses, solved, luck in games:
            tallies[number].count(guesses, solved=solved)
            if luck is not None:
                sums[number] = sums[number].plus(Adjustment.of_game(guesses, luck))
        boards = (
            BoardResult(plan, tally, adjustment if cls.adjusts(plan) else None)
            for plan, tally, adjustment in zip(plans, tallies, sums, strict=True)
        )
        return cls(tuple(boards), left_out, has_every_code)

    @property
    def counted(self) -> Sequence[BoardResult]:
        if not self.left_out:
            return self.boards
        return [board for number, board in enumerate(self.boards) if number not in self.left_out]

    @cached_property
    def total(self) -> Score:
        return reduce(add, [board.tally for board in self.counted] or [Score()])

    @property
    def games(self) -> int:
        return sum(board.plan.games for board in self.counted)

    @property
    def finished(self) -> int:
        return self.total.solved + self.total.lost

    @cached_property
    def is_over(self) -> bool:
        return self.finished == self.games

    @cached_property
    def is_pending(self) -> bool:
        """Whether solved games still wait for their luck to be measured."""
        return any(board.is_pending for board in self.boards)

    @property
    def is_exact(self) -> bool:
        return self.has_every_code and self.is_over

    @cached_property
    def margin(self) -> float | None:
        """Half the 95% interval around the mean. A board's games vary around their own mean."""
        if self.is_exact:
            return None
        samples = self._samples_of_mean
        if len(samples) < 2 or any(each.games < 2 for each in samples):
            return margin_of_error(self.total)
        return combined_margin(samples)

    @cached_property
    def figure(self) -> float | None:
        """What sets teams apart that have solved equally many games. Lower is better."""
        return self._measured and self._measured + self.handicap

    @property
    def figure_margin(self) -> float | None:
        return self.margin

    @cached_property
    def handicap(self) -> float:
        """The part of the figure that a missed final adds."""
        if self.played_final is not False or self._measured is None:
            return 0
        # One game says nothing of its own spread, which is then taken to be as large as the figure.
        errors = (self._measured if each.error is None else each.error for each in self._samples)
        return HANDICAP_ERRORS * hypot(*errors)

    @cached_property
    def solved_handicap(self) -> int:
        """The solved games that a missed final takes off: as many standard errors of their count.

        A run that was chosen for losing no game has no spread to show. So each game that came to
        its last two guesses is taken for the toss of a coin.
        """
        if self.played_final is not False:
            return 0
        just_solved = sum(
            games
            for board in self.counted
            for guesses, games in board.tally.histogram.items()
            if guesses >= board.plan.max_guesses - 1
        )
        error = sqrt(just_solved + self.total.lost) / 2
        return min(self.total.solved, ceil(HANDICAP_ERRORS * error))

    @property
    def score(self) -> float | None:
        """The figure, if that is something other than the mean."""
        return self.figure if self.played_final is False else None

    @property
    def solved_per_round(self) -> int:
        """To the nearest game, or further rounds would punish a rare fault that one round hides."""
        return (2 * self.total.solved + self.rounds) // (2 * self.rounds) - self.solved_handicap

    @cached_property
    def sort_key(self) -> SortKey:
        """The lower, the better."""
        return -self.solved_per_round, self.figure or _NO_SCORE, self.total.worst or 0

    def is_too_close_to(self, other: "EntryResult") -> bool:
        """Whether only their figures set the two apart, and by no more than luck could."""
        if self.is_exact or not 0 < self.solved_per_round == other.solved_per_round:
            return False
        mine, theirs = self.figure_margin, 0 if other.is_exact else other.figure_margin
        if self.figure is None or other.figure is None or mine is None or theirs is None:
            return True
        return abs(self.figure - other.figure) <= hypot(mine, theirs)

    @property
    def _measured(self) -> float | None:
        return self.total.mean

    @property
    def _samples(self) -> list[Sample]:
        """What each board adds to the figure's error."""
        return self._samples_of_mean

    @property
    def _samples_of_mean(self) -> list[Sample]:
        solved = self.total.solved
        return [
            Sample(each.solved, each.standard_error and each.standard_error * each.solved / solved)
            for each in (board.tally for board in self.counted)
            if each.solved
        ]


class SkillResult(EntryResult):
    """Ranked by the score: the geometric mean of the boards' means, with their luck taken out."""

    RULE = (
        "More games solved ranks first, then the lower score. Teams that are still level share a "
        "rank. Time never counts."
    )

    @staticmethod
    def adjusts(plan: BoardPlan) -> bool:
        return can_be_split(plan)

    @cached_property
    def figure_margin(self) -> float | None:
        return self._measured and combined_margin(self._samples)

    @property
    def score(self) -> float | None:
        return self.figure

    @cached_property
    def sort_key(self) -> SortKey:
        return -self.solved_per_round, self.figure or _NO_SCORE, 0

    @cached_property
    def _measured(self) -> float | None:
        """None until a game is solved on every board."""
        if not all(board.tally.solved for board in self.boards):
            return None
        return geometric_mean([_mean_of(board) for board in self.boards])

    @property
    def _samples(self) -> list[Sample]:
        samples = []
        for board in self.boards:
            games, deviation = board.tally.solved, board.adjusted_deviation
            error = board.tally.standard_error if deviation is None else deviation / sqrt(games)
            # A board's mean that is off by 1% moves the score by its share of 1%.
            leverage = (self._measured or 0) / _mean_of(board) / len(self.boards)
            samples.append(Sample(games, error and error * leverage))
        return samples


RESULTS: dict[Scoring, type[EntryResult]] = {"guesses": EntryResult, "skill": SkillResult}


def in_units(luck: float) -> int:
    return round(luck * UNITS)


def geometric_mean(means: Sequence[float]) -> float:
    return float(prod(mean ** (1 / len(means)) for mean in means))


def _mean_of(board: BoardResult) -> float:
    # No game takes less than one guess, and a root needs a figure above zero.
    return max(1.0, board.adjusted_mean or board.tally.mean or 0)
