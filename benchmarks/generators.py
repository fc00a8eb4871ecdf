"""What reading the sample gains: `python -m benchmarks.generators [GAMES [BOARD ...]]`.

`learner` and `auto` play the same drawn codes of each built-in generator, and ± is a standard
error. Then every code of Bulls and Cows is played, to show what taking luck out gains there.
"""

import sys
from contextlib import suppress
from random import Random
from time import process_time

import numpy as np

from bots import make_strategy
from bots.offline.bench import play_out
from contest import Board, Code, new_game
from contest.competition.skill import luck_of_games
from contest.competition.splits import History
from contest.game.board import UNIFORM
from contest.generators.built_in import BUILT_IN, recipe_of
from contest.generators.sets import codes_of
from contest.generators.spelling import InvalidRecipe, check_on_board

GAMES = 100
TARGET_BOARD = Board(7, 10)
MOST_GUESSES = {"two-colours": 5.6, "alternating": 2.8}
MOST_OVER_AUTO = 0.03  # on uniform codes
BULLS_AND_COWS = Board(10, 4)
LEAST_GAIN = 10


def played(name: str, board: Board, codes: list[Code]) -> list[History]:
    strategy = make_strategy(name, board, seed=0)
    games = [new_game(board, code=code) for code in codes]
    for game in games:
        play_out(game, strategy.new_player())
    return [game.history for game in games]


def against(target: str, is_met: bool) -> str:
    return f" (target {target}: {'met' if is_met else 'MISSED'})"


def compare(generator: str, board: Board, games: int) -> str:
    recipe, random = recipe_of(generator, board), Random(0)
    codes = [recipe.draw(board, random) for _ in range(games)]
    line, means = f"{board!s:6} {generator:15}", []
    for name in ("learner", "auto"):
        began = process_time()
        guesses = np.array(list(map(len, played(name, recipe.for_bots(board), codes))))
        means.append(guesses.mean())
        line += (
            f" {name} {guesses.mean():5.2f} ± {guesses.std(ddof=1) / games**0.5:.2f} in "
            f"{1000 * (process_time() - began) / games:4.0f} ms a game,"
        )
    excess = means[0] / means[1] - 1
    line += f" {excess:+6.1%}"
    if board == TARGET_BOARD and generator == UNIFORM:
        line += against(f"{MOST_OVER_AUTO:+.0%}", excess <= MOST_OVER_AUTO)
    elif board == TARGET_BOARD and (most := MOST_GUESSES.get(generator)):
        line += against(f"{most} guesses", means[0] <= most)
    return line


def luck_without_repeats(name: str) -> str:
    board, recipe = BULLS_AND_COWS, recipe_of("distinct", BULLS_AND_COWS)
    codes = list(map(tuple, codes_of(recipe, board).tolist()))
    histories = played(name, recipe.for_bots(board), codes)
    raw = np.array(list(map(len, histories)), float)
    adjusted = raw + luck_of_games(board, histories, recipe=recipe)
    gain = raw.var() / adjusted.var()
    return (
        f"{board} distinct, all {len(codes):,} codes: {name} needs {raw.mean():.6f} raw and "
        f"{adjusted.mean():.6f} adjusted{against('equal', abs((adjusted - raw).mean()) < 1e-9)}, "
        f"with {gain:.1f} times fewer games{against(str(LEAST_GAIN), gain >= LEAST_GAIN)}"
    )


def main(games: str = str(GAMES), *sizes: str) -> None:
    boards = [Board(int(base), int(length)) for base, length in (s.split("x") for s in sizes)]
    for board in boards or [TARGET_BOARD]:
        for generator in BUILT_IN:
            with suppress(InvalidRecipe):  # `distinct` needs as many colours as positions
                check_on_board(recipe_of(generator, board), board)
                print(compare(generator, board, int(games)), flush=True)
    for name in () if sizes else ("learner", "auto"):
        print(luck_without_repeats(name), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
