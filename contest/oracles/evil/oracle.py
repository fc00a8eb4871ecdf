"""Answer with the verdict that leaves the most codes possible."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from math import sqrt

import numpy as np
from numpy.random import PCG64, Generator

from contest.game.board import Board, Code
from contest.game.codes import Codes, code_in, score_all
from contest.game.evidence import Evidence
from contest.game.notation import verdict_at
from contest.game.verdict import Turn
from contest.oracles.evil.candidates import CandidateCache
from contest.oracles.interface import Answer

MAX_EXACT = 5_000_000
"""Boards of up to this many codes, 9x7 among them, are listed whole."""
MAX_WITNESSES = 8
SAMPLES = 4096
STEPS = 320_000
_CLEAR_LEAD = 2.5  # standard deviations

_CACHE = CandidateCache(max_bytes=256 * 2**20)


class NoWitness(ValueError):
    """No code is known to fit the history, so any answer might be a lie."""


@dataclass(frozen=True, slots=True)
class EvilOracle:
    """An answer depends on the seed, the history and the witnesses, and on nothing else."""

    board: Board
    seed: bytes = field(repr=False)
    force_sampling: bool = field(default=False, kw_only=True)
    """Never list the candidates. This is for comparing the two methods."""

    def answer(
        self, guess: Code, history: Sequence[Turn] = (), witnesses: Sequence[Code] = ()
    ) -> Answer:
        """Raises `InvalidCode` for a guess or witness of another board, and `NoWitness`."""
        guess = self.board.check(guess)
        digest = blake2b(self.seed + len(history).to_bytes(4) + bytes(guess)).digest()
        random = Generator(PCG64(int.from_bytes(digest[:16])))
        if self.board.size <= MAX_EXACT and not self.force_sampling:
            return _keep_most(_CACHE.candidates(self.board, history), guess, random)
        return self._answer_by_sampling(guess, history, witnesses, random)

    def _answer_by_sampling(
        self, guess: Code, history: Sequence[Turn], witnesses: Sequence[Code], random: Generator
    ) -> Answer:
        from contest.sampling.sample import sample_fitting  # imports Numba

        evidence = Evidence.of(self.board, history)
        sound = [code for code in map(self.board.check, witnesses) if evidence.fits(code)]
        known = np.array(sound[:MAX_WITNESSES], np.uint8).reshape(-1, self.board.length)
        if len(known) and any(turn.guess == guess for turn in history):
            return _keep_most(known, guess, random)  # they all give the earlier verdict
        sample = sample_fitting(
            *(evidence, SAMPLES, STEPS, random, known),
            may_list=not self.force_sampling,
            is_enough=lambda codes: _has_clear_leader(codes, guess),
        )
        return _keep_most(sample.codes, guess, random, compiled=True)


def _has_clear_leader(sample: Codes, guess: Code) -> bool:
    """Whether the most common verdict is further ahead than chance would put it."""
    sizes = np.bincount(score_all(sample, guess, compiled=True), minlength=2)
    second, first = sorted(sizes.tolist())[-2:]
    return bool(first - second > _CLEAR_LEAD * sqrt(first + second))


def _keep_most(codes: Codes, guess: Code, random: Generator, *, compiled: bool = False) -> Answer:
    """The verdict that most of the codes give, and a few of those that give it."""
    if not len(codes):
        raise NoWitness("no code is known to fit every verdict of this game")
    indices = score_all(codes, guess, compiled=compiled)
    sizes = np.bincount(indices)
    if len(sizes) > 1:
        sizes[0] = 0  # concede only when there is no other verdict to give
    largest = np.flatnonzero(sizes == sizes.max())
    # Only `random()` is used: NumPy's other ways to draw may change between its releases.
    index = int(largest[int(random.random() * len(largest))])
    rows = np.flatnonzero(indices == index)
    count = min(len(rows), MAX_WITNESSES)
    evenly_spread = (np.arange(count) * len(rows) + int(random.random() * len(rows))) // count
    witnesses = tuple(code_in(codes, row) for row in rows[evenly_spread])
    return Answer(verdict_at(index, len(guess)), witnesses)
