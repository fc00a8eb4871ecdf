"""The strategy for boards of any size: sample the codes that fit, and split the sample well."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.random import Generator

from bots.strategies.interface import Contradiction, Player
from contest.game.board import Board, Code
from contest.game.codes import Codes, consistent, distinct
from contest.game.evidence import Evidence
from contest.game.verdict import Turn
from contest.sampling.choosing import Position
from contest.sampling.sample import THOROUGH, sample_fitting

SAMPLES = 12_000
_LONGEST_FULLY_SAMPLED = 10  # positions: longer codes are dearer to draw and to score
STEPS = 3_000_000
"""Only positions in which fitting codes are hard to find use them all."""
STEPS_WHEN_LOST = 1_800_000
"""After a turn in which none was found. That can last for most of a long game."""
_LEAST_SAMPLES = 16
_OPENING_SAMPLES = 4  # times as many, since all games share that choice
_KEPT = 512  # codes, from which the next sample's walks start


class Large:
    """Plays any board. With a seed, the nth player made always plays the same way.

    `effort` scales the sample, and the searches for it and in it.
    """

    def __init__(
        self,
        board: Board,
        *,
        opening: Code | None = None,
        seed: int | None = None,
        effort: float = 1,
    ) -> None:
        self._board, self._effort = board, effort
        self._opening = None if opening is None else board.check(opening)
        # NumPy takes no negative seed.
        self._random = np.random.default_rng(None if seed is None else seed % 2**128)
        _load_kernels()  # now, so that no game's clock runs meanwhile

    def new_player(self) -> Player:
        return _Player(self._board, self._opening, self._effort, self._random.spawn(1)[0])


class _Player:
    def __init__(
        self, board: Board, opening: Code | None, effort: float, random: Generator
    ) -> None:
        self._board, self._opening, self._effort, self._random = board, opening, effort, random
        self._steps = STEPS
        self._kept: Codes = np.empty((0, board.length), np.uint8)

    def __call__(self, history: Sequence[Turn]) -> Code:
        """Raises `Contradiction` if it can prove that no code fits."""
        board, random, effort = self._board, self._random, self._effort
        if not history:
            return self._opening or self._disguised(_best_opening(board, effort))
        survivors = consistent(self._kept, history[-1:])
        leads = survivors if len(survivors) else self._kept[-1:]
        evidence = Evidence.of(board, history)
        sample = sample_fitting(
            evidence,
            _samples(board, effort),
            int(self._steps * effort),
            random,
            leads,
            care=THOROUGH,
        )
        # Near misses share most of what is known, so a guess that splits them tells much too.
        is_lost = not len(sample.codes)
        codes = sample.near_misses if is_lost else sample.codes
        played = {turn.guess for turn in history}
        if not len(codes) or (is_lost and len(played) == board.size):
            raise Contradiction
        self._steps = STEPS_WHEN_LOST if is_lost else STEPS
        self._kept = codes[:: -1 - len(codes) // _KEPT][::-1].copy()  # with the last, the closest
        digits = list(Position(board, codes).best_guess(effort, looks_ahead=not is_lost))
        while is_lost and tuple(digits) in played:  # it would teach nothing
            digits[random.integers(board.length)] = int(random.integers(board.base))
        return tuple(digits)

    def _disguised(self, guess: Code) -> Code:
        """As good, but of no use to somebody who chooses the code."""
        colours = self._random.permutation(self._board.base)
        return tuple(colours[self._random.permutation(guess)].tolist())


def _samples(board: Board, effort: float) -> int:
    return max(
        _LEAST_SAMPLES, int(SAMPLES * effort * min(1, _LONGEST_FULLY_SAMPLED / board.length))
    )


@lru_cache(maxsize=256)
def _best_opening(board: Board, effort: float) -> Code:
    shape = _OPENING_SAMPLES * _samples(board, effort), board.length
    drawn = np.random.default_rng(0).integers(board.base, size=shape, dtype=np.uint8)
    return Position(board, distinct(drawn)).best_guess(effort)


@cache
def _load_kernels() -> None:
    board = Board(2, 8)
    sample = sample_fitting(Evidence.of(board, ()), 8, 0, np.random.default_rng(0))
    Position(board, sample.codes).guesses_after(Position(board, sample.codes).best_guess(0))
