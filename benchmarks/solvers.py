"""Times the searching strategies: `python -m benchmarks.solvers [PART ...] [--against COMMIT]`.

Each plays every code of its board. The time is that of building the strategy and of all its games.
With `--against`, the parts that are named after a strategy take turns with that commit. So does
`commands`, which times `oracle-bot bench` from start to end.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter, process_time

import numpy as np
from numpy.typing import NDArray

import contest
from benchmarks.harness.checkouts import Checkouts, checkouts, read_options
from bots import bench, make_strategy
from contest import Board, Code

OPENING = (0, 0, 1, 1, 2)
RACES = {
    "knuth": (Board(8, 5), OPENING),
    "most-parts": (Board(8, 5), OPENING),
    "optimal": (Board(6, 4), None),
}
COMMANDS = "bench --strategy optimal", "bench --strategy knuth --base 8 --length 5"
ROUNDS = 7


class PlainKnuth:
    """Plays all games as one tree, and scores every guess against one candidate at a time."""

    def __init__(self, board: Board) -> None:
        self._length = board.length
        self._digits = np.indices((board.base,) * board.length, np.uint8).reshape(board.length, -1)
        self._counts = np.stack(
            [(self._digits == colour).sum(axis=0, dtype=np.uint8) for colour in range(board.base)]
        )

    def total(self, candidates: NDArray[np.intp], guess: int | None = None) -> int:
        if len(candidates) <= 2:
            return 2 * len(candidates) - 1
        if guess is None:
            guess = self._choose(candidates)
        others = candidates[candidates != guess]
        verdicts = self._verdicts(guess)[others]
        classes = (others[verdicts == verdict] for verdict in np.unique(verdicts))
        return len(candidates) + sum(map(self.total, classes))

    def _choose(self, candidates: NDArray[np.intp]) -> int:
        guesses = np.arange(self._digits.shape[1])
        sizes = np.zeros(((self._length + 1) ** 2, len(guesses)), np.uint16)
        for candidate in candidates:
            sizes[self._verdicts(candidate), guesses] += 1
        ranks = 2 * sizes.max(axis=0).astype(np.int64) + 1
        ranks[candidates] -= 1
        return int(ranks.argmin())

    def _verdicts(self, code: int) -> NDArray[np.uint8]:
        full = (self._digits == self._digits[:, [code]]).sum(axis=0, dtype=np.uint8)
        shared = np.minimum(self._counts, self._counts[:, [code]]).sum(axis=0, dtype=np.uint8)
        return np.asarray(full * (self._length + 1) + shared)


def timed(name: str, board: Board, opening: Code | None = None) -> tuple[int, float]:
    """The total of guesses, and the seconds of CPU time."""
    tiny = Board(3, 3)
    bench(make_strategy(name, tiny), tiny)  # loads the kernels
    started = process_time()
    tally = bench(make_strategy(name, board, opening=opening), board)
    return tally.guesses, process_time() - started


def report(name: str, board: Board, guesses: int, seconds: float) -> None:
    print(f"{name:<18} {board!s:>6}  {guesses:>7,} guesses  {seconds:6.2f} s of CPU", flush=True)


def race(sides: Checkouts, name: str, board: Board, opening: Code | None) -> None:
    rounds = [sides.run(timed, name, board, opening) for _ in range(ROUNDS)]
    guesses, *others = {guesses for results in rounds for guesses, _ in results}
    if others:
        sys.exit(f"The totals of {name} differ, so its times cannot be compared.")
    ours, *rivals = ([seconds for _, seconds in side] for side in zip(*rounds, strict=True))
    report(name, board, guesses, median(ours))
    for theirs in rivals:
        ratios = sorted(their / our for our, their in zip(ours, theirs, strict=True))
        print(
            f"  the other checkout: {median(theirs):.2f} s; ours is {median(ratios):.1f} "
            f"({ratios[0]:.1f}-{ratios[-1]:.1f}) times as fast"
        )


def command_seconds(arguments: str) -> tuple[float, float]:
    """On the clock and of CPU time, for the `oracle-bot` of the checkout that runs this."""
    variables = {name: value for name, value in os.environ.items() if "BYTECODE" not in name}
    before, started = os.times(), perf_counter()
    subprocess.run(
        [sys.executable, "-m", "bots.cli", *arguments.split()],
        cwd=Path(contest.__file__).resolve().parents[1],
        env=variables,
        capture_output=True,
        check=True,
    )
    return perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])


def commands(sides: Checkouts) -> None:
    for arguments in COMMANDS:
        sides.run(command_seconds, arguments)  # compiles
        rounds = [sides.run(command_seconds, arguments) for _ in range(ROUNDS)]
        ours, *rivals = (np.median(side, axis=0) for side in zip(*rounds, strict=True))
        print(f"oracle-bot {arguments}: {ours[0]:.2f} s, {ours[1]:.2f} s of CPU")
        for theirs in rivals:
            print(
                f"  the other checkout: {theirs[0]:.2f} s, {theirs[1]:.2f} s of CPU; "
                f"ours takes {ours[0] / theirs[0]:.2f} and {ours[1] / theirs[1]:.2f} of that"
            )


def plain() -> None:
    board, started = Board(8, 5), process_time()
    guesses = PlainKnuth(board).total(np.arange(board.size), board.index_of(OPENING))
    report("plain NumPy knuth", board, guesses, process_time() - started)


def reach() -> None:
    """The largest boards on which `auto` plays `optimal`, and the largest that `optimal` plays."""
    # Not at the top: the other checkout runs this file too, and may lack these.
    from contest.solving.reach import OPTIMAL_BOARDS, QUICK_OPTIMAL_BOARDS

    for name, boards in ("auto", QUICK_OPTIMAL_BOARDS), ("optimal", [Board(7, 4), *OPTIMAL_BOARDS]):
        for board in boards:
            report(name, board, *timed(name, board))


def main() -> None:
    alone = {part.__name__: part for part in (plain, reach)}
    options = read_options(__doc__, [*RACES, "commands", *alone])
    with checkouts(options.against) as sides:
        for name in options.parts:
            if name in RACES:
                race(sides, name, *RACES[name])
            elif name == "commands":
                commands(sides)
            else:
                alone[name]()


if __name__ == "__main__":
    main()
