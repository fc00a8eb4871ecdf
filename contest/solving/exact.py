"""The fewest guesses that some candidates need on average, and the tables that the search reads."""

from threading import Lock

import numpy as np
from numpy.typing import NDArray

from contest.game.board import Board, Code
from contest.game.codes import Codes, partition, verdict_matrix
from contest.solving.exact_kernel import FINDING, WIN, Tables, Totals, search
from contest.solving.symmetry import indices_of, swap_images

_ANY_TOTAL = 2**31 - 1
_MAX_FINDINGS = 2**22  # 64 MiB


class Solver:
    """Searches the whole game, and remembers what it found for each set of candidates."""

    def __init__(self, board: Board) -> None:
        verdicts = verdict_matrix(board)
        kinds = int(verdicts.max()) + 1
        findings = min(_MAX_FINDINGS, 2 ** (board.size**2 // 16).bit_length())
        self._board = board
        self._tables = Tables(
            verdicts,
            _verdict_bits(kinds).take(verdicts, axis=1),
            _floors(kinds, board.size + 1),
            swap_images(board),
            np.random.default_rng(0).integers(2**63, size=(board.size, 2)),
            np.zeros(findings, FINDING),
        )
        self._searching = Lock()  # the kernel writes its findings without the GIL

    def best_guess(self, candidates: Codes) -> Code:
        return self._search(candidates)[1]

    def guesses_after(self, candidates: Codes, guess: Code) -> float:
        """How many more they need on average, if this guess is followed by the best play."""
        classes = partition(candidates, guess)
        left = (alike for verdict, alike in classes.items() if verdict.full < len(guess))
        return sum(self._search(alike)[0] for alike in left) / len(candidates)

    def _search(self, candidates: Codes) -> tuple[int, Code]:
        indices = indices_of(self._board, candidates)
        if len(indices) <= 2:  # nothing beats trying one and then the other
            total, guess = 2 * len(indices) - 1, int(indices[0])
        else:
            with self._searching:
                total, guess = search(self._tables, indices, _ANY_TOTAL)
        return total, self._board.code_at(guess)


def _verdict_bits(kinds: int) -> NDArray[np.uint16]:
    """By word and verdict."""
    bits = np.zeros(((kinds + 14) // 16, kinds), np.uint16)
    for number, verdict in enumerate(range(WIN + 1, kinds)):
        bits[number // 16, verdict] = 1 << number % 16
    return bits


def _floors(kinds: int, largest: int) -> Totals:
    """At best one code is won at the first guess, k at the second, k * k at the third, and on."""
    floors = np.zeros((kinds, largest + 1), np.int64)
    sizes = np.arange(largest + 1)
    for classes in range(1, kinds):
        won = 0
        while won < largest:
            floors[classes] += np.maximum(sizes - won, 0)  # each of the rest takes one more guess
            won = won * classes + 1
    return floors
