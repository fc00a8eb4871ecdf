"""The kernels are compiled as a server starts, and kept."""

import asyncio
import os
import threading

from oracle_server.games import kernels
from oracle_server.process import server
from oracle_server.settings import Settings
from tests.support.processes import SERVER, output_of

NOTHING_IS_LEFT_TO_COMPILE = """
from numba.core.event import install_recorder
from contest import Board, new_game
from contest.competition.luck import Luck
from contest.competition.skill import luck_of_games
from oracle_server.games.kernels import compiling

compiling().join()
with install_recorder("numba:compiler_lock") as compiled:
    for board, kind in [(Board(6, 4), "fair"), (Board(10, 5), "fair"), (Board(20, 10), "evil")]:
        game = new_game(board, kind)
        for digit in range(3):
            game.guess([digit, *[0] * (board.length - 2), 1]) if not game.solved else None
        if kind == "fair":
            luck_of_games(board, [game.history], Luck())
print(len(compiled.buffer))
"""


def test_scores_and_evil_games_need_nothing_that_the_start_does_not_compile():
    assert output_of(SERVER[0], "-c", NOTHING_IS_LEFT_TO_COMPILE) == "0\n"


async def test_early_guesses_wait_for_the_compiler_and_hold_up_no_others(serve, monkeypatch):
    api, done = await serve(evil_wait_seconds=1), threading.Event()
    await asyncio.to_thread(kernels.compiling().join)
    (slow := threading.Thread(target=done.wait, daemon=True)).start()
    monkeypatch.setattr(kernels, "compiling", lambda: slow)
    large, small = [
        await api.new_oracle(*board, oracle_type="evil") for board in ((20, 10), (3, 2))
    ]
    early = asyncio.gather(api.guess(large, [0] * 10), api.batch(*[(large, [1] * 10)] * 2))

    await api.guess(small, [0, 1])
    await asyncio.sleep(1.2)
    assert not early.done()
    done.set()

    assert ["error" in each for each in (await early)[1]] == [False, False]


def test_a_read_only_install_keeps_its_kernels_in_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    server.choose_kernel_cache(settings := Settings(data_dir=tmp_path))
    assert os.environ == {}

    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    server.choose_kernel_cache(settings)
    assert os.environ == {"NUMBA_CACHE_DIR": str(tmp_path / "compiled")}
