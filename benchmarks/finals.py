"""What a final is worth, by simulation: `python -m benchmarks.finals [--games N]`.

Our bot plays each of a jam's boards for real. Simulated entries then draw from those games, and are
ranked by the server's own rules.
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from statistics import fmean, stdev

import numpy as np

from benchmarks.skill import raw_and_adjusted
from contest.competition.finals import Run, run_that_counts, still_too_close
from contest.competition.plan import BoardPlan
from contest.competition.presets import PRESET_GAMES
from contest.competition.results import UNITS, Adjustment, BoardResult, EntryResult, SkillResult
from contest.competition.standings import Score
from contest.game.board import MAX_GUESSES
from oracle_server.contests.setup.new_contest import NewContest
from oracle_server.contests.setup.presets import PRESETS

JAM = PRESETS["jam"]
FINAL_SECONDS = NewContest.model_fields["final_seconds"].default
ENTRIES = 90
LEAD = 0.005
JUDGES = 2


class Simulator:
    def __init__(self, games: int) -> None:
        self._random = np.random.default_rng(0)
        self._games: dict[BoardPlan, np.ndarray] = {}
        self.run_seconds = 0.0
        for board, count in PRESET_GAMES["jam"].items():
            plan = BoardPlan(board.base, board.length, "fair", count, MAX_GUESSES)
            raw_and_adjusted("auto", board, 2)  # compiles
            began = time.process_time()
            raw, adjusted = raw_and_adjusted("auto", board, games)
            self.run_seconds += (time.process_time() - began) / len(raw) * count
            self._games[plan] = adjusted

    def entry(self, factor: float = 1) -> EntryResult:
        """Of a bot that needs `factor` times the guesses. Each game is stored as luck around 1."""
        boards = []
        for plan, games in self._games.items():
            luck = ((self._random.choice(games, plan.games) * factor - 1) * UNITS).round()
            total = int(luck.sum())
            sums = Adjustment(plan.games, total, total, int(luck @ luck))
            boards.append(BoardResult(plan, Score(Counter({1: plan.games})), sums))
        return SkillResult(tuple(boards))

    def better_bot_wins(self, factors: Sequence[float], run_seconds: float) -> bool:
        """In a hosted final. The first factor is the better bot's."""
        rounds = [[self.entry(factor)] for factor in factors]
        runs_left = JUDGES * int(FINAL_SECONDS / run_seconds)
        while True:
            results = [counted([], own) for own in rounds]
            order = sorted(range(len(rounds)), key=lambda team: results[team].sort_key)
            close = sorted(still_too_close([results[team] for team in order]))[:runs_left]
            if not close:
                return order[0] == 0
            runs_left -= len(close)
            for team in (order[place] for place in close):
                rounds[team].append(self.entry(factors[team]))

    def gains(self) -> tuple[float, float, float]:
        """Of the luckiest entry over an honest run: with no final, a hosted one, a remote one."""
        luckiest = min((self.entry() for _ in range(ENTRIES)), key=lambda each: each.sort_key)
        final = self.entry()
        honest, played = figure(counted([], [final])), figure(counted([luckiest], [final]))
        unfinished = figure(counted([luckiest], []))  # chosen with the final's result in sight
        return (
            1 - figure(luckiest) / honest,
            1 - played / honest,
            1 - min(played, unfinished) / honest,
        )


def counted(entries: Sequence[EntryResult], finals: Sequence[EntryResult]) -> EntryResult:
    runs = [Run(n, n >= len(entries), each) for n, each in enumerate([*entries, *finals])]
    return run_that_counts(runs, final_has_begun=True).result


def figure(result: EntryResult) -> float:
    return result.figure or 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=400, help="real ones on each board")
    parser.add_argument("--jams", type=int, default=3_000)
    options = parser.parse_args()
    jam, jams = Simulator(options.games), range(options.jams)
    scores = [figure(jam.entry()) for _ in jams]
    print(f"One entry: standard error {stdev(scores) / fmean(scores):.2%}, {jam.run_seconds:.0f} s")
    for label, seconds in (
        ("as quick as ours", jam.run_seconds),
        ("at the limit", JAM.run_seconds),
    ):
        for others in (0, 8):
            factors = [1 - LEAD, 1, *(1 + 0.02 * (n + 1) for n in range(others))]
            wins = fmean(jam.better_bot_wins(factors, seconds) for _ in jams)
            print(
                f"Bots {label}, {len(factors)} teams, {JUDGES} judges: the better wins {wins:.1%}"
            )
    gains = zip(*(jam.gains() for _ in jams), strict=True)
    for label, own in zip(("no final", "a hosted final", "a remote final"), gains, strict=True):
        margin = 1.96 * stdev(own) / len(own) ** 0.5
        print(f"Luckiest of {ENTRIES} entries, {label}: gains {fmean(own):.3%} ± {margin:.3%}")


if __name__ == "__main__":
    main()
