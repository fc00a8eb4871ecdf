"""The `large` strategy against fair oracles: `python -m benchmarks.large [BOARD ...]`.

Its constants were tuned on other codes than these. A gain of 5 means that the adjusted mean is as
precise as the raw one of 5 times the games.
"""

import argparse
from statistics import fmean, stdev, variance
from time import process_time

import numpy as np

from bots import Strategy, make_strategy
from contest import Board, Game, new_game

GAMES = {
    "10x6": 300,
    "10x7": 400,
    "15x6": 500,
    "12x8": 700,
    "20x10": 500,
    "100x4": 40,
    "100x40": 12,
}


def play_large(game: Game, seed: int = 0, strategy: Strategy | None = None) -> int:
    """Play the game out. Returns the number of guesses made."""
    player = (strategy or make_strategy("large", game.board, seed=seed)).new_player()
    while not game.solved:
        game.guess(player(game.history))
    return len(game.history)


def measure(board: Board, games: int, effort: float) -> None:
    # Not at the top: `benchmarks.evil` has another checkout import this file.
    from contest.sampling.luck import luck_by_walking

    strategy = make_strategy("large", board, seed=0, effort=effort)
    raw, adjusted, playing, walking = [], [], 0.0, 0.0
    for seed in range(games):
        began = process_time()
        play_large(game := new_game(board, seed=seed), strategy=strategy)
        played = process_time()
        code, random = game.history[-1].guess, np.random.default_rng([1, seed])
        raw.append(len(game.history))
        adjusted.append(raw[-1] + sum(luck_by_walking(board, code, game.history, random)))
        playing, walking = playing + played - began, walking + process_time() - played
    print(
        f"{board}, {games} games: mean {interval(adjusted)}, raw {interval(raw)}; "
        f"{playing / games:.3f} s a game; luck gains {variance(raw) / variance(adjusted):.1f} "
        f"in {walking / games:.3f} s",
        flush=True,
    )


def interval(guesses: list[float]) -> str:
    return f"{fmean(guesses):.3f} ± {1.96 * stdev(guesses) / len(guesses) ** 0.5:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boards", nargs="*", metavar="BOARD", default=GAMES, help="such as 10x6")
    parser.add_argument("--games", type=int, help="on each board")
    parser.add_argument("--effort", type=float, default=1)
    options = parser.parse_args()
    for name in options.boards:
        board = Board(*map(int, name.split("x")))
        measure(board, options.games or GAMES.get(name, 100), options.effort)


if __name__ == "__main__":
    main()
