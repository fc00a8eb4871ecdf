"""Compiles the kernels of scores and evil oracles in the background, as a server starts."""

import asyncio
import sys
import threading
from functools import cache

from contest.competition.skill import luck_of_guesses
from contest.game.board import Board
from contest.game.verdict import Turn, Verdict
from contest.oracles.evil import needs_kernels, warm_up
from oracle_server.games.model import Setup


@cache
def compiling() -> threading.Thread:
    """The first call starts it."""
    # By default a busy thread keeps the event loop waiting 5 ms after each system call.
    sys.setswitchinterval(0.0005)
    thread = threading.Thread(target=_compile, name="compile-kernels", daemon=True)
    thread.start()
    return thread


async def wait_for_kernels(setup: Setup) -> None:
    """With no deadline: it happens once, and a client that is turned away may give up."""
    if setup.oracle_type == "evil" and setup.factory_id is None and needs_kernels(setup.board):
        while compiling().is_alive():  # noqa: ASYNC110 - it serves any number of event loops
            await asyncio.sleep(0.05)


def _compile() -> None:
    # Numba compiles one kernel at a time, and far more contests need this one than the others.
    luck_of_guesses(Board(3, 2), [Turn((0, 0), Verdict(1, 0)), Turn((0, 1), Verdict(2, 0))])
    warm_up()
