"""Record the games behind the leaderboard's reference rows: `python -m benchmarks.references`.

Everything is seeded, so the file changes only when a strategy or the evil oracle does.
"""

import argparse
import json
from collections.abc import Iterator
from itertools import product

from bots.offline.bench import bench
from bots.strategies.catalogue import make_strategy
from contest import Board
from contest.competition.presets import PRESET_GAMES
from contest.oracles.interface import OracleType
from oracle_server.contests.standings.references import RECORDS, record_key

SEARCHED_UP_TO = 8**5  # codes
LARGE_BOARDS = [
    *[(15, 6), (16, 4), (16, 6), (16, 8), (20, 5), (20, 10), (26, 4), (26, 5), (26, 6), (50, 20)],
    *[(100, 4), (100, 10), (100, 20), (100, 40)],
]


def matches() -> Iterator[tuple[Board, OracleType, str]]:
    for base, length in [*product(range(2, 13), range(2, 9)), (10, 10), *LARGE_BOARDS]:
        board = Board(base, length)
        if board.size > SEARCHED_UP_TO:
            yield board, "fair", "large"
            yield board, "evil", "large"
            continue
        for strategy in ("knuth", "most-parts", "random-consistent"):
            yield board, "fair", strategy
            yield board, "evil", strategy


def games_of_large(board: Board) -> tuple[int, int]:
    """Against a fair oracle and against the evil one. Games on larger boards take longer."""
    extent = board.base * board.length
    if extent <= 80 or any(board in boards for boards in PRESET_GAMES.values()):
        return 100, 10
    return (100, 4) if extent <= 200 else (30, 2)


def play(board: Board, oracle_type: OracleType, strategy: str) -> dict[str, float]:
    """How many games took each number of guesses, and for `large` the `mean` without luck."""
    games: int | None
    if strategy == "large":
        games = games_of_large(board)[oracle_type == "evil"]
    elif oracle_type == "evil":
        games = 50
    else:
        games = 2_000 if strategy == "random-consistent" else None  # None is every code
    player = make_strategy(strategy, board, seed=0)
    tally = bench(player, board, games=games, oracle_type=oracle_type, adjust=strategy == "large")
    assert not tally.lost
    record = {str(guesses): count for guesses, count in sorted(tally.histogram.items())}
    return record | ({"mean": round(tally.adjusted_mean, 3)} if tally.adjusted_mean else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strategies", nargs="*", metavar="STRATEGY", help="only these rows")
    only, recorded, lines = parser.parse_args().strategies, json.loads(RECORDS.read_bytes()), []
    for match in matches():
        key = record_key(*match)
        record = recorded[key] if only and match[-1] not in only else play(*match)
        lines.append(f'"{key}": {json.dumps(record)}')
        print(lines[-1], flush=True)
    RECORDS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
