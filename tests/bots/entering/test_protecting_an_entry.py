"""A ranked entry is not spent on a loop, and one by a built-in strategy says so."""

from functools import partial

import pytest

from bots import StrategyError
from bots.entering import play_contest
from tests.oracle_server.factories.stand_ins import OldFactory
from tests.support.organising import organise, rows_of

IN_ORDER = """
import os
def guess(board, history):
    return board.code_at({})
"""


async def test_a_bot_that_loops_late_in_a_game_is_found_out_before_it_enters(api, bot_file):
    cup = await organise(api, base=3, length=2)
    with pytest.raises(StrategyError, match="in a loop: it guessed 20 again"):
        await play_contest(cup.uri, "Ants", bot_file(IN_ORDER.format("min(len(history), 6)")))
    assert await cup.teams() == {}


async def test_a_loop_that_the_rehearsal_missed_costs_no_guess(api, bot_file, monkeypatch):
    cup = await organise(api, base=3, length=2, games=9, codes="all")
    strategy = bot_file(IN_ORDER.format("len(history) % int(os.environ['CYCLE'])"))
    monkeypatch.setenv("CYCLE", "9")

    def on_progress(_):
        monkeypatch.setenv("CYCLE", "4")

    with pytest.raises(StrategyError, match="in a loop"):
        await play_contest(cup.uri, "Ants", strategy, entry_key="k", on_progress=on_progress)
    monkeypatch.setenv("CYCLE", "9")
    assert (await play_contest(cup.uri, "Ants", strategy, entry_key="k")).tally.guesses == 45


async def test_repeats_that_come_to_an_end_are_played_and_counted(api, bot_file):
    cup = await organise(api, base=3, length=1, games=3, codes="all")
    outcome = await play_contest(cup.uri, "Ants", bot_file(IN_ORDER.format("len(history) // 30")))
    assert outcome.tally.guesses == 1 + 31 + 61


async def test_a_built_in_strategy_is_named_wherever_its_entry_shows(api):
    cup, notices = await organise(api, base=3, length=2), []
    await play_contest(cup.uri, "Ants", on_notice=notices.append)
    await cup.enter("Bees", entry_key="begun by hand")
    await play_contest(cup.uri, "Bees", "knuth", version="1", entry_key="begun by hand")
    await cup.enter("Cats")

    assert "our built-in strategy optimal" in notices[1]
    marks = {"Ants": "optimal", "Bees": "knuth", "Cats": None}
    for rows in ((await cup.get("/leaderboard"))["ranked"], rows_of(await cup.results_csv())):
        assert {row["team_name"]: row["reference_bot"] or None for row in rows} == marks
    assert (await api.page(cup.uri)).count("The team entered our built-in strategy") == 2


async def test_a_silent_oracles_games_are_skipped_and_played_by_the_next_run(serve, aiohttp_server):
    api, notices = await serve(factory_allow="127.0.0.1", factory_seconds=1), []
    honest, silent = [await OldFactory().start(aiohttp_server) for _ in range(2)]
    silent.awake.clear()
    factories = {"oraclefactories": [silent.uri, honest.uri], "games_per_orclefactory": 1}
    cup = await organise(api, games=None, **factories)
    run = partial(play_contest, cup.uri, "Ants", "knuth", entry_key="k", on_notice=notices.append)

    assert (await run(patience=0.5)).tally.solved == 1
    assert notices[-1].startswith("Skipped 1 of the games")
    silent.awake.set()
    assert (await run()).tally.solved == 2
