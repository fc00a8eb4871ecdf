"""The evil oracle's speed and strength: `python -m benchmarks.evil [PART ...]`.

With `--against COMMIT`, the parts `speed`, `strength` and `sampling` take turns with that commit.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from itertools import accumulate, chain, product
from multiprocessing import get_context
from random import Random
from statistics import fmean, median, stdev
from time import process_time
from typing import NamedTuple

import numpy as np

from benchmarks.count_then_bisect import count_then_bisect
from benchmarks.harness.checkouts import Checkouts, checkouts, read_options
from benchmarks.large import play_large
from bots import bench, make_strategy
from contest import (
    Board,
    Code,
    Game,
    Turn,
    all_codes,
    class_sizes,
    code_in,
    consistent,
    new_game,
    score,
)
from contest.oracles.evil import EvilOracle, seconds_per_game, warm_up
from contest.oracles.interface import Answer, OracleType

LARGEST = Board(100, 40)
BOTS: dict[str, Callable[[Game, int], int]] = {
    "count-then-bisect": lambda game, seed: count_then_bisect(game),
    "large": play_large,
}
GAMES = {"count-then-bisect": 10, "large": 8}  # against an evil oracle, the first hardly varies


class Question(NamedTuple):
    guess: Code
    history: Sequence[Turn]
    witnesses: Sequence[Code]


@dataclass
class Stopwatch:
    """An evil oracle that notes each question, its answer and the CPU time between them."""

    oracle: EvilOracle
    questions: list[Question] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    def answer(
        self, guess: Code, history: Sequence[Turn] = (), witnesses: Sequence[Code] = ()
    ) -> Answer:
        start = process_time()
        self.answers.append(self.oracle.answer(guess, history, witnesses))
        self.seconds.append(process_time() - start)
        self.questions.append(Question(guess, history, witnesses))
        return self.answers[-1]


def timed_game(board: Board, seed: int, bot: Callable[[Game], int]) -> Stopwatch:
    stopwatch = Stopwatch(EvilOracle(board, seed.to_bytes(4)))
    bot(Game(board, stopwatch))
    return stopwatch


def random_consistent(game: Game, random: Random) -> int:
    candidates = all_codes(game.board)
    while not game.solved:
        game.guess(code_in(candidates, random.randrange(len(candidates))))
        candidates = consistent(candidates, game.history[-1:])
    return len(game.history)


def small() -> None:
    board, random = Board(6, 4), Random(0)
    games = [timed_game(board, n, lambda g: random_consistent(g, random)) for n in range(200)]
    seconds = [each for game in games for each in game.seconds]
    start = process_time()
    for game in games:
        candidates = list(product(range(board.base), repeat=board.length))
        for question, answer in zip(game.questions, game.answers, strict=True):
            verdicts = [score(code, question.guess) for code in candidates]
            Counter(verdicts).most_common(1)
            candidates = [c for c, v in zip(candidates, verdicts, strict=True) if v == answer[0]]
    plain = (process_time() - start) / len(seconds)
    print(
        f"{board}: {spread(seconds)}; mean {ms(fmean(seconds))}, "
        f"plain Python {ms(plain)}, {plain / fmean(seconds):.1f} times as long"
    )


def latency() -> None:
    for bot in count_then_bisect, play_large:
        game = timed_game(LARGEST, 0, bot)
        replay = median(accumulate(game.seconds))
        print(
            f"{LARGEST} against {bot.__name__}: {spread(game.seconds)}; replaying the game "
            f"instead: median {ms(replay)}, {replay / median(game.seconds):.0f} times as long"
        )
        # Last question first, so that no answer can profit from an earlier one.
        with ProcessPoolExecutor(1, get_context("spawn"), initializer=warm_up) as pool:
            fresh = pool.submit(answer_all, game.oracle, game.questions[::-1]).result()
        same = fresh.answers[::-1] == game.answers
        print(f"  in a new process: {spread(fresh.seconds)}; same answers: {same}")


def answer_all(oracle: EvilOracle, questions: Sequence[Question]) -> Stopwatch:
    stopwatch = Stopwatch(oracle)
    for question in questions:
        stopwatch.answer(*question)
    return stopwatch


def speed(sides: Checkouts) -> None:
    """Both answer the same questions, ten at a time. They are from the other checkout's games."""
    for bot in BOTS:
        games = [sides.run(questions_of, bot, seed)[-1] for seed in range(2)]
        tens = [game[start : start + 10] for game in games for start in range(0, len(game), 10)]
        rounds = [sides.run(seconds_for, questions) for questions in tens]
        ours, *rivals = (list(chain(*side)) for side in zip(*rounds, strict=True))
        print(f"{LARGEST} against {bot}: {spread(ours)}, mean {ms(fmean(ours))}")
        for theirs in rivals:
            print(
                f"  the other checkout: {spread(theirs)}, mean {ms(fmean(theirs))}; "
                f"{median(theirs) / median(ours):.1f} times as fast by the median, "
                f"{fmean(theirs) / fmean(ours):.1f} by the mean"
            )


def questions_of(bot: str, seed: int) -> list[Question]:
    return timed_game(LARGEST, seed, lambda game: BOTS[bot](game, seed)).questions


def seconds_for(questions: Sequence[Question]) -> list[float]:
    return answer_all(EvilOracle(LARGEST, b""), questions).seconds


def scaling() -> None:
    random = Random(0)
    code, *guesses = (LARGEST.random_code(random) for _ in range(5010))
    history = [Turn(guess, score(code, guess)) for guess in guesses]
    medians = {}
    for turns in 50, 500, 4999:
        questions = [Question(guess, history[:turns], [code]) for guess in guesses[-9:]]
        medians[turns] = median(answer_all(EvilOracle(LARGEST, b""), questions).seconds)
        print(
            f"{LARGEST} after {turns} random guesses: median {ms(medians[turns])}, "
            f"{medians[turns] / medians[50]:.1f} times that after 50"
        )


def sampling(sides: Checkouts) -> None:
    """With listing turned off, on a board where the true classes are known."""
    for side, kept in zip(("ours", "the other checkout"), sides.run(shares_kept), strict=False):
        print(
            f"9x7 after mixed guesses, {side}: {fmean(share == 1 for share in kept):.1%} of "
            f"{len(kept)} answers keep a largest class; on average {fmean(kept):.1%} of its size"
        )


def shares_kept() -> list[float]:
    board, random, shares = Board(9, 7), Random(0), []
    for seed in range(60):
        game = Game(board, EvilOracle(board, seed.to_bytes(4), force_sampling=True))
        candidates = all_codes(board)
        while len(candidates) > 1:
            guess = code_in(candidates, random.randrange(len(candidates)))
            sizes = class_sizes(candidates, guess)
            shares.append(sizes[game.guess(guess)] / max(sizes.values()))
            candidates = consistent(candidates, game.history[-1:]) if not game.solved else []
    return shares


def strength(sides: Checkouts) -> None:
    for bot, games in GAMES.items():
        rounds = [sides.run(guesses_needed, bot, "evil", seed) for seed in range(games)]
        ours, *rivals = zip(*rounds, strict=True)
        fair = [guesses_needed(bot, "fair", seed) for seed in range(games)]
        print(
            f"{LARGEST}, {bot}: evil {mean(ours)}, at least {min(ours)}; fair {mean(fair)}, "
            f"{fmean(ours) / fmean(fair):.2f} times as many"
        )
        for theirs in rivals:
            print(f"  the other checkout: {mean(theirs)}; ours {fmean(ours) / fmean(theirs):.1%}")


def guesses_needed(bot: str, oracle_type: OracleType, seed: int) -> int:
    return BOTS[bot](new_game(LARGEST, oracle_type, seed=seed), seed)


def never_easier() -> None:
    """`auto` on the reference boards. Where that is `large`, its reference rows have the games."""
    # Not at the top: the other checkout runs this file too, and has no server.
    from benchmarks.references import matches
    from bots.strategies.catalogue import resolve
    from contest.competition.plan import BoardPlan
    from oracle_server.contests.standings.references import references_for

    def mean_on(board: Board, kind: OracleType) -> float:
        if resolve("auto", board) == "large":
            [row] = references_for((BoardPlan(board.base, board.length, kind, 1, 5_000),))
            return row.mean
        return bench(strategy, board, games={"fair": 40, "evil": 5}[kind], oracle_type=kind).mean

    leads = {}
    for board in dict.fromkeys(board for board, _, _ in matches()):
        strategy = make_strategy("auto", board)
        leads[board] = mean_on(board, "evil") - mean_on(board, "fair")
    closest = ", ".join(f"{b} {leads[b]:+.2f}" for b in sorted(leads, key=leads.get)[:5])
    print(f"evil less fair on {len(leads)} boards, the lowest first: {closest}")


def estimate() -> None:
    for size in (6, 4), (8, 5), (10, 6), (9, 7), (100, 3), (2, 22), (12, 8), (20, 20), (100, 40):
        board = Board(*size)
        measured = fmean(sum(timed_game(board, n, play_large).seconds) for n in range(2))
        estimated = seconds_per_game(board, 5000)
        print(
            f"{board}: a game takes {ms(measured)}, estimated {ms(estimated)}, "
            f"ratio {measured / estimated:.2f}"
        )


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.2f} ms"


def spread(seconds: Sequence[float]) -> str:
    return f"median {ms(median(seconds))}, p99 {ms(float(np.percentile(seconds, 99)))}"


def mean(guesses: Sequence[int]) -> str:
    error = stdev(guesses) / len(guesses) ** 0.5
    return f"{fmean(guesses):.2f} ± {error:.2f} guesses in {len(guesses)} games"


def main() -> None:
    alone = {part.__name__: part for part in (small, latency, scaling, never_easier, estimate)}
    compared = {part.__name__: part for part in (speed, strength, sampling)}
    options = read_options(__doc__, [*alone, *compared])
    warm_up()
    with checkouts(options.against) as sides:
        sides.run(warm_up)
        for name in options.parts:
            if name in compared:
                compared[name](sides)
            else:
                alone[name]()


if __name__ == "__main__":
    main()
