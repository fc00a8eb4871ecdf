"""A history as arrays, for the searches that work where codes cannot be listed."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from contest.game.board import MAX_BASE, Board
from contest.game.verdict import Turn

LANES = 32  # turns in a block
NO_COLOUR = MAX_BASE


class Evidence(NamedTuple):
    """Each distinct turn is one column, so that a loop over the turns vectorises."""

    guessed: NDArray[np.uint8]
    """By position and turn: the colour that was guessed there."""
    copies: NDArray[np.uint8]
    """By colour and turn: how often the guess held it."""
    full: NDArray[np.int8]
    shared: NDArray[np.int8]
    """Full plus partial, which depends on a code's colours but not on their order."""

    @classmethod
    def of(cls, board: Board, history: Iterable[Turn]) -> Self:
        turns = dict.fromkeys(history)
        digits = np.frombuffer(b"".join(bytes(turn.guess) for turn in turns), np.uint8)
        guessed = digits.reshape(len(turns), board.length).T.copy()
        copies = np.zeros((board.base, len(turns)), np.uint8)
        np.add.at(copies, (guessed, np.arange(len(turns))), np.uint8(1))
        full = np.array([turn.verdict.full for turn in turns], np.int8)
        shared = np.array([sum(turn.verdict) for turn in turns], np.int8)
        return cls(guessed, copies, full, shared)

    def errors(self, code: Sequence[int]) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """By how much the code would overshoot each turn's full count, and its shared count."""
        digits = np.array(code, np.uint8)
        counts = np.bincount(digits, minlength=len(self.copies)).astype(np.uint8)
        full = (self.guessed == digits[:, None]).sum(axis=0, dtype=np.int8)
        shared = np.minimum(self.copies, counts[:, None]).sum(axis=0, dtype=np.int8)
        return full - self.full, shared - self.shared

    def fits(self, code: Sequence[int]) -> bool:
        """Whether the code would have given every verdict."""
        return not np.any(self.errors(code))

    def palette(self) -> NDArray[np.uint8]:
        """The colours left once those of every guess that matched nothing are struck out."""
        absent = self.copies[:, self.shared == 0].any(axis=1)
        return np.flatnonzero(~absent).astype(np.uint8)

    def only(self, turns: NDArray[np.bool_]) -> Self:
        parts: list[NDArray[Any]] = [each.compress(turns, axis=-1) for each in self]
        return type(self)(*parts)

    def padded(self) -> Self:
        """With blank turns, which every code fits, up to a whole number of blocks.

        A block is checked by a few vector instructions. One loop over all the turns would be
        vectorised in strides of up to 256, and so take a game of usual length one turn at a time.
        """
        blanks = -len(self.full) % LANES

        def pad(turns: NDArray[Any], blank: int) -> NDArray[Any]:
            return np.hstack([turns, np.full((*turns.shape[:-1], blanks), blank, turns.dtype)])

        return type(self)(*map(pad, self, (NO_COLOUR, 0, 0, 0)))
