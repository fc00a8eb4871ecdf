"""The luck of a game on any board, for somebody who knows its code.

As in `competition.skill`, a guess's luck is the outlook that it could expect, less the one that it
got. Where the codes that fit cannot be listed, a walk stands in for them. It is laid through the
true code: a random number of its strides lie on one side, and the rest on the other. Given the
path, the true code is then equally likely to be any of its stops at a fitting code. The outlooks
depend only on the path as a whole, so luck is zero on average, however short or stuck the walk is.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from contest.game.board import Board, Code
from contest.game.codes import Codes, consistent, distinct, score_all
from contest.game.evidence import Evidence
from contest.game.notation import verdict_index
from contest.game.search import search
from contest.game.verdict import Turn
from contest.sampling.choosing import Position
from contest.sampling.walk import Terrain

STOPS = 4_000
COLDNESS = 1.8
"""One for the whole path, or it would not look the same forwards and backwards."""
SEARCH_STEPS = 2**17
MAX_TURNS = 100
"""Later guesses count as they are, so that a bot in a loop does not cost minutes."""


def luck_by_walking(
    board: Board,
    code: Code,
    history: Sequence[Turn],
    random: Generator,
    *,
    stops: int = STOPS,
    may_list: bool = True,
) -> list[float]:
    """For each guess of a fair game: above zero if it was lucky. No bot may know `random`."""
    turns, luck = history[:MAX_TURNS], []
    stand_ins = _stand_ins(board, code, turns, random, stops, SEARCH_STEPS if may_list else 0)
    for (guess, verdict), codes in zip(turns, stand_ins, strict=True):
        visits = np.bincount(score_all(codes, guess, compiled=True))
        # They come back sorted, so their order cannot betray the true code.
        outlooks = Position(board, distinct(codes)).outlooks_after(guess)
        expected = visits @ outlooks / len(codes)
        luck.append(float(expected - outlooks[verdict_index(verdict, board.length)]))
    return luck


def _stand_ins(
    board: Board, code: Code, turns: Sequence[Turn], random: Generator, stops: int, steps: int
) -> Iterator[Codes]:
    """Before each turn, rows of which each is as likely to be the true code as any other."""
    for number in range(len(turns)):
        evidence = Evidence.of(board, turns[:number])
        listed, is_complete = search(evidence, steps, stops, random)
        if is_complete:
            for turn in turns[number:]:
                yield listed
                listed = consistent(listed, [turn])
            return
        terrain, start = Terrain(evidence), np.array(code, np.uint8)
        before = int(random.integers(stops))
        sides = (terrain.walk(start, n, COLDNESS, random) for n in (before, stops - 1 - before))
        yield np.concatenate([start[None], *(side.fitting for side in sides)])
