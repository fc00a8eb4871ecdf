"""Plays many games of a decision tree at once, so that NumPy can score a whole round of guesses.

The tree supplies only guesses. Each is scored here, against the code of its own game.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from bots.strategies.tree import DecisionTree
from contest import Code, Turn, verdict_at, verdict_count
from contest.game.codes import score_pairs


def play_in_lockstep(
    tree: DecisionTree, codes: Sequence[Code], max_guesses: int
) -> list[tuple[Turn, ...]]:
    """The history of one game for each code."""
    hidden, length = _columns(codes), len(codes[0])
    verdicts = [verdict_at(index, length) for index in range(verdict_count(length))]
    histories: list[tuple[Turn, ...]] = [()] * len(codes)
    unsolved = dict.fromkeys(range(len(codes)), tree.root)
    for attempt in range(1, max_guesses + 1):
        if not unsolved:
            break
        playing, unsolved = unsolved, {}
        guesses = _columns([node.guess for node in playing.values()])
        indices = score_pairs(hidden.take(list(playing), axis=1), guesses).tolist()
        for (game, node), index in zip(playing.items(), indices, strict=True):
            verdict = verdicts[index]
            if verdict.full == length or attempt == max_guesses:
                histories[game] = (*node.history, Turn(node.guess, verdict))
            else:
                unsolved[game] = tree.child(node, verdict)
    return histories


def _columns(codes: Sequence[Code]) -> NDArray[np.uint8]:
    digits = np.frombuffer(bytes(chain.from_iterable(codes)), np.uint8)
    return digits.reshape(len(codes), -1).T.copy()
