"""The process that plays one match of a reference bot.

It reads the match as JSON, and prints each game's number of guesses as the game ends.
"""

import json
import os
import resource
import sys
from functools import cache
from time import process_time

from bots.offline.bench import PlayedGame, bench
from bots.strategies.catalogue import make_strategy
from contest.competition.plan import plan_from

MOST_GAMES = 2_000
LEAST_GAMES = 10
MOST_SECONDS = 240  # of CPU time, compiling included


def main() -> None:
    os.nice(10)
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    match = json.load(sys.stdin)
    plan, seed = plan_from(match["plan"]), match["seed"]
    board = plan.recipe.for_bots(plan.board, seed)
    began = cache(process_time)  # at the first game's end, after any compiling
    played = 0

    def report(game: PlayedGame) -> None:
        nonlocal played
        print(len(game.history), flush=True)
        played += 1
        if began() + match["seconds"] < process_time() and played >= LEAST_GAMES:
            sys.exit()

    bench(
        make_strategy(match["strategy"], board, seed=seed, effort=match["effort"]),
        board,
        games=MOST_GAMES,
        oracle_type=plan.oracle_type,
        seed=seed,
        generator=plan.generator,
        on_game=report,
    )
