"""A good next guess for a person who asks for one."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from aiohttp import web

from bots import make_strategy
from contest.game.board import Board, Code
from contest.game.evidence import Evidence
from contest.game.verdict import Turn
from oracle_server.coaching.analyst import ANALYST

SAMPLE = 2_000
STEPS = 3_000_000
EFFORT = 0.25


async def suggest_guess(app: web.Application, board: Board, turns: Sequence[Turn]) -> Code:
    """It follows from the verdicts alone. Raises a 503 `Refusal` when the coach is busy."""
    return await app[ANALYST].run(partial(_suggest, board, turns))


def _suggest(board: Board, turns: Sequence[Turn]) -> Code:
    """One that could win, if any can be found."""
    from contest.sampling.choosing import Position  # these import Numba
    from contest.sampling.sample import sample_fitting

    random = np.random.default_rng(len(turns))
    codes = sample_fitting(Evidence.of(board, turns), SAMPLE, STEPS, random).codes
    if len(codes):
        return Position(board, codes).best_code(EFFORT)
    return make_strategy("large", board, seed=len(turns)).new_player()(turns)
