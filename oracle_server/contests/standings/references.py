"""What our own bots, and the best possible strategy, score on a contest's boards.

Games on the usual boards were played in advance, by `python -m benchmarks.references`. A server
plays the others once. So these rows owe nothing to a contest's codes, and never change.
"""

import hashlib
import hmac
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from bots.strategies.catalogue import MIN_EFFORT, resolve
from contest.competition.plan import BoardPlan
from contest.competition.results import Scoring, geometric_mean
from contest.game.board import MAX_GUESSES, Board
from contest.oracles.interface import OracleType

RECORDS = Path(__file__).with_name("reference_games.json")
STRATEGIES = ("most-parts", "knuth", "large", "random-consistent")
HASTY = f"large --effort {MIN_EFFORT}"
_QUICKLY_LISTED = 8**6  # codes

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


class Record(NamedTuple):
    played: Counter[int]
    """How many games took each number of guesses."""
    luck: float
    """Of the average game. It was measured where the games were too few for it to cancel."""


class References(NamedTuple):
    rows: Sequence[Reference] = ()
    """Best first."""
    are_pending: bool = False
    """Then there are none yet: bands that were suggested from some would move with the rest."""


class Match(NamedTuple):
    """One bot's games on one board."""

    key: str
    plan: BoardPlan
    strategy: str
    effort: float
    seed: int


def record_key(board: Board, oracle_type: OracleType, strategy: str) -> str:
    return f"{board} {oracle_type} {strategy}"


@lru_cache(256)
def matches_for(boards: tuple[BoardPlan, ...], secret: bytes) -> dict[str, list[Match]]:
    """By the name of each row: those that are on record, and at least a good bot and a weak one."""
    if any(plan.is_relayed for plan in boards):
        return {}

    def matches_of(*names: str) -> dict[str, list[Match]]:
        return {name: [_match(name, plan, secret) for plan in boards] for name in names}

    recorded = {
        name: matches
        for name, matches in matches_of(*STRATEGIES).items()
        if all(match.key in records() for match in matches)
    }
    if len(recorded) > 1:
        return recorded
    is_small = all(plan.board.size <= _QUICKLY_LISTED for plan in boards)
    learner = [] if all(plan.recipe.is_uniform for plan in boards) else ["learner"]
    good = recorded or matches_of(*learner, "auto")
    return good | matches_of("random-consistent" if is_small else HASTY)


def references_for(
    boards: tuple[BoardPlan, ...], secret: bytes, played: Mapping[str, Record | None]
) -> list[Reference]:
    """Best first. Only those that have solved all their games within each board's guess limit."""
    bots = (
        _bot(name, boards, [records().get(match.key) or played.get(match.key) for match in matches])
        for name, matches in matches_for(boards, secret).items()
    )
    return sorted(filter(None, [_optimum(boards), *bots]), key=lambda reference: reference.mean)


def record_from(stored: Mapping[str, Any]) -> Record | None:
    played = Counter({int(key): games for key, games in stored.items() if key != "mean"})
    if not played:
        return None
    return Record(played, stored["mean"] - _mean_of(played) if "mean" in stored else 0)


@cache
def records() -> dict[str, Record | None]:
    return {key: record_from(each) for key, each in json.loads(RECORDS.read_bytes()).items()}


def _match(name: str, plan: BoardPlan, secret: bytes) -> Match:
    recipe = plan.recipe
    name = resolve("auto" if name == "learner" and recipe.is_uniform else name, plan.board)
    key, seed = record_key(plan.board, plan.oracle_type, name), 0
    if recipe.secret:  # with a known seed, the figures would confirm a guess at the recipe
        seed = int.from_bytes(hmac.digest(secret, b"references", "sha512")[:8])
    if not recipe.is_uniform:
        key += f" {hashlib.sha256(repr((seed, recipe.lines[1:])).encode()).hexdigest()}"
    strategy, effort = ("large", MIN_EFFORT) if name == HASTY else (name, 1)
    return Match(key, replace(plan, games=0, max_guesses=MAX_GUESSES), strategy, effort, seed)


def _optimum(boards: tuple[BoardPlan, ...]) -> Reference | None:
    if not all(
        plan.board in OPTIMAL_TOTALS
        and plan.is_our_fair
        and plan.recipe.is_uniform
        and plan.max_guesses >= _GUESSES_FOR_THE_OPTIMUM
        for plan in boards
    ):
        return None
    guesses = sum(plan.games * OPTIMAL_TOTALS[plan.board] / plan.board.size for plan in boards)
    means = [OPTIMAL_TOTALS[plan.board] / plan.board.size for plan in boards]
    return Reference("optimum", guesses / sum(plan.games for plan in boards), means, {})


def _bot(
    name: str, boards: tuple[BoardPlan, ...], found: Sequence[Record | None]
) -> Reference | None:
    all_games = sum(plan.games for plan in boards)
    shares: dict[int, float] = {}
    means, luck = [], 0.0
    for plan, record in zip(boards, found, strict=True):
        if not record or max(record.played) > plan.max_guesses:
            return None
        played = record.played
        means.append(_mean_of(played) + record.luck)
        luck += record.luck * plan.games / all_games
        weight = plan.games / all_games / played.total()
        for guesses, games in played.items():
            shares[guesses] = shares.get(guesses, 0) + games * weight
    mean = sum(guesses * share for guesses, share in shares.items()) + luck
    return Reference(name, mean, means, shares)


def _mean_of(played: Counter[int]) -> float:
    return sum(played.elements()) / played.total()
