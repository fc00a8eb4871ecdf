"""How much luck the adjusted score takes out: `python -m benchmarks.skill`.

A gain of 30 means that the adjusted mean is as precise as the raw one of 30 times the games.
"""

from itertools import product
from statistics import NormalDist

import numpy as np

from bots import make_strategy
from bots.offline.bench import play_out
from contest import Board, new_game
from contest.competition.skill import luck_of_games
from contest.competition.splits import MAX_CODES

GOOD_BOTS = ("optimal", "most-parts", "expected-size", "entropy", "knuth")  # best first
DRAWN_GAMES = 2_000
CONTESTS = 10_000
MATCHES = {
    Board(6, 4): (*GOOD_BOTS, "random-consistent", "first-consistent"),
    Board(8, 5): (*GOOD_BOTS[1:], "random-consistent"),
    Board(10, 6): ("random-consistent",),
    **{
        Board(*size): ("entropy", "random-consistent", "first-consistent")
        for size in [(20, 3), (40, 2), (2, 11), (3, 7), (12, 4), (100, 1)]
    },
}


def raw_and_adjusted(name: str, board: Board, count: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """For every code of a small board, or else for drawn ones."""
    if board.size <= DRAWN_GAMES:
        codes = product(range(board.base), repeat=board.length)
        games = [new_game(board, code=code) for code in codes]
    else:
        count = count or (DRAWN_GAMES if board.size < 10**5 else DRAWN_GAMES // 4)
        games = [new_game(board, seed=seed) for seed in range(count)]
    strategy = make_strategy(name, board, seed=0)
    for game in games:
        play_out(game, strategy.new_player())
    raw = np.array([len(game.history) for game in games], float)
    if board.size > MAX_CODES:
        return raw, raw
    return raw, raw + luck_of_games(board, [game.history for game in games])


def share_in_true_order(by_bot: list[np.ndarray], games: int) -> float:
    """Each bot draws codes of its own, as under private codes."""
    random = np.random.default_rng(0)
    means = [random.choice(results, (CONTESTS, games)).mean(axis=1) for results in by_bot]
    return float(np.all(np.diff(means, axis=0) > 0, axis=0).mean())


def gain_of_the_luckiest(results: np.ndarray, games: int, entries: int) -> float:
    deviations = NormalDist().inv_cdf((entries - 0.375) / (entries + 0.25))  # Blom's estimate
    return float(deviations * results.std() / games**0.5)


def main() -> None:
    played = {}
    for board, names in MATCHES.items():
        for name in names:
            raw, adjusted = played[name, board] = raw_and_adjusted(name, board)
            print(
                f"{board!s:6} {name:18} one game varies by {raw.std():6.3f}, adjusted by "
                f"{adjusted.std():6.3f}: a gain of {raw.var() / adjusted.var():5.1f}",
                flush=True,
            )
    for kind, label in enumerate(("raw", "adjusted")):
        by_bot = [played[name, Board(6, 4)][kind] for name in GOOD_BOTS]
        print(
            f"{label}: the five good bots are in their true order after 300 games in "
            f"{share_in_true_order(by_bot, 300):.1%} of contests; the luckiest of 50 entries of "
            f"500 games gains knuth {gain_of_the_luckiest(by_bot[-1], 500, 50):.3f} guesses"
        )


if __name__ == "__main__":
    main()
