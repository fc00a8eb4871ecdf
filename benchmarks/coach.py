"""Whether the coach's advice is sound, and what a replay costs: `python -m benchmarks.coach`."""

from random import Random
from statistics import fmean
from time import process_time
from unittest.mock import patch

from bots import make_strategy
from bots.offline.bench import play_out
from contest import Board, Turn, all_codes, consistent, new_game, score
from contest.coaching import advice
from contest.coaching.lessons import coach
from contest.solving.exact import Solver

SEARCHED = Board(6, 4), Board(4, 5), Board(11, 3), Board(3, 7), Board(20, 2)
REPLAYED = *SEARCHED, Board(8, 4), Board(56, 2), Board(10, 6), Board(20, 10), Board(100, 40)


def check_estimates(board: Board) -> None:
    """The coach is made to estimate, as on a larger board, and the exact search then judges it."""
    solver, strategy, savings = Solver(board), make_strategy("random-consistent", board, seed=0), []
    for seed in range(60):
        play_out(game := new_game(board, seed=seed), strategy.new_player())
        with patch.object(advice, "can_search", return_value=False):
            lessons = coach(board, game.history)
        for lesson in lessons:
            if lesson.better:
                left = consistent(all_codes(board), game.history[: lesson.number - 1])
                own, better = lesson.turn.guess, lesson.better.guess
                savings.append(solver.guesses_after(left, own) - solver.guesses_after(left, better))
    print(
        f"{board}: of {len(savings)} estimated pieces of advice, {sum(s <= 0 for s in savings)} "
        f"are no better; they save {fmean(savings):.2f} guesses, and at least {min(savings):.2f}"
    )


def time_replays(board: Board) -> None:
    """Of random guesses, as many as a careless player might make."""
    random, seconds = Random(0), []
    for _ in range(4):
        code, *guesses = (board.random_code(random) for _ in range(board.base + 1))
        began = process_time()
        coach(board, [Turn(guess, score(code, guess)) for guess in guesses])
        seconds.append(process_time() - began)
    print(
        f"{board}: the first replay takes {seconds[0]:.2f} s, later ones {fmean(seconds[1:]):.2f} s"
    )


def main() -> None:
    for board in Board(3, 3), Board(9, 7):
        coach(board, [Turn(board.code_at(0), score(board.code_at(5), board.code_at(0)))])  # kernels
    for board in REPLAYED:
        time_replays(board)
    for board in SEARCHED:
        check_estimates(board)


if __name__ == "__main__":
    main()
