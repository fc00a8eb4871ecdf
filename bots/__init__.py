"""Reference bots, and the client that plays them in a contest. docs/bots.md is the manual."""

from bots.offline.bench import bench
from bots.offline.tally import Tally
from bots.strategies.catalogue import STRATEGY_NAMES, OutOfReach, make_strategy
from bots.strategies.interface import Contradiction, Player, Strategy, StrategyError

__all__ = [
    "STRATEGY_NAMES",
    "Contradiction",
    "OutOfReach",
    "Player",
    "Strategy",
    "StrategyError",
    "Tally",
    "bench",
    "make_strategy",
]
