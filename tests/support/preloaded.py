"""All that a fork has at its start."""

import gc
from importlib import import_module

from bots import bench, make_strategy
from contest import Board
from contest.oracles.evil import warm_up

for module in ("bots.cli", "bots.entering", "oracle_server.cli", "oracle_server.process.worker"):
    import_module(module)
warm_up()
bench(make_strategy("knuth", Board(3, 2)), Board(3, 2))
make_strategy("large", Board(3, 2))
gc.freeze()
