"""What our own bots, and the best possible strategy, score on a contest's boards.

The bots' games were played in advance, by `python -m benchmarks.references`. So these rows cost
a server nothing, owe nothing to a contest's codes, and are the same everywhere and at all times.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from contest.competition.plan import BoardPlan
from contest.competition.results import Scoring, geometric_mean
from contest.game.board import Board
from contest.oracles.interface import OracleType

RECORDS = Path(__file__).with_name("reference_games.json")
STRATEGIES = ("most-parts", "knuth", "large", "random-consistent")

# The fewest guesses in which all codes of a board can be found: Koyama and Lai (1993) for 6x4,
# Ville (2013) for the others.
OPTIMAL_TOTALS = {
    Board(4, 3): 206,
    Board(6, 3): 854,
    Board(4, 4): 905,
    Board(5, 4): 2463,
    Board(6, 4): 5625,
    Board(7, 4): 11228,
}
_GUESSES_FOR_THE_OPTIMUM = 6  # a lower limit could cut its longest games short


class Reference(NamedTuple):
    name: str
    """A strategy of `oracle-bot`, or `optimum`."""
    mean: float
    board_means: Sequence[float]
    shares: Mapping[int, float]
    """Of games, by their number of guesses. Empty for the optimum."""

    def figure(self, scoring: Scoring) -> float:
        """As for a team. Over a whole board there is no luck to take out."""
        return geometric_mean(self.board_means) if scoring == "skill" else self.mean

    @property
    def worst(self) -> int | None:
        return max(self.shares, default=None)


def record_key(board: Board, oracle_type: OracleType, strategy: str) -> str:
    return f"{board} {oracle_type} {strategy}"


@lru_cache(256)
def references_for(boards: tuple[BoardPlan, ...]) -> list[Reference]:
    """Best first. Only those that are on record for every board, and within its guess limit."""
    if any(plan.is_relayed for plan in boards):
        return []
    found = [_optimum(boards), *(_bot(strategy, boards) for strategy in STRATEGIES)]
    return sorted(filter(None, found), key=lambda reference: reference.mean)


def _optimum(boards: tuple[BoardPlan, ...]) -> Reference | None:
    if not all(
        plan.board in OPTIMAL_TOTALS
        and plan.oracle_type == "fair"
        and plan.max_guesses >= _GUESSES_FOR_THE_OPTIMUM
        for plan in boards
    ):
        return None
    guesses = sum(plan.games * OPTIMAL_TOTALS[plan.board] / plan.board.size for plan in boards)
    means = [OPTIMAL_TOTALS[plan.board] / plan.board.size for plan in boards]
    return Reference("optimum", guesses / sum(plan.games for plan in boards), means, {})


def _bot(strategy: str, boards: tuple[BoardPlan, ...]) -> Reference | None:
    all_games = sum(plan.games for plan in boards)
    shares: dict[int, float] = {}
    means, luck = [], 0.0
    for plan in boards:
        record = _records().get(record_key(plan.board, plan.oracle_type, strategy))
        if record is None or max(record.played) > plan.max_guesses:
            return None
        played = record.played
        means.append(_mean_of(played) + record.luck)
        luck += record.luck * plan.games / all_games
        weight = plan.games / all_games / played.total()
        for guesses, games in played.items():
            shares[guesses] = shares.get(guesses, 0) + games * weight
    mean = sum(guesses * share for guesses, share in shares.items()) + luck
    return Reference(strategy, mean, means, shares)


class _Record(NamedTuple):
    played: Counter[int]
    luck: float
    """Of the average game. It was measured where the games were too few for it to cancel."""


def _mean_of(played: Counter[int]) -> float:
    return sum(played.elements()) / played.total()


@cache
def _records() -> dict[str, _Record]:
    records = {}
    for key, histogram in json.loads(RECORDS.read_bytes()).items():
        adjusted = histogram.pop("mean", None)
        played = Counter({int(guesses): games for guesses, games in histogram.items()})
        records[key] = _Record(played, adjusted - _mean_of(played) if adjusted else 0)
    return records
