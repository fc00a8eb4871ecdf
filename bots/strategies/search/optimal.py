"""The rule that needs the fewest guesses on average."""

from collections.abc import Sequence

from bots.threads import start_thread
from contest import Board, Code, Codes
from contest.solving.exact import Solver
from contest.solving.reach import FEW


class Optimal:
    def __init__(self, board: Board) -> None:
        self._solver = Solver(board)

    def __call__(self, candidates: Codes, played: Sequence[Code]) -> Code:
        if len(candidates) <= FEW:
            return self._solver.best_guess(candidates)
        # A kernel is deaf to Ctrl-C, but waiting for a thread is not.
        return start_thread(self._solver.best_guess, candidates).result()
