"""The client in contests in which the latest entry counts."""

import asyncio
import json
import re

from tests.support.processes import BOT, run_command

FIRST_THAT_FITS = """
from itertools import product
from contest import score
from helper import in_order

def guess(board, history):
    for code in in_order(list(product(range(board.base), repeat=board.length))):
        if all(score(code, turn.guess) == turn.verdict for turn in history):
            return code
"""


def enter(contest, laptop, *options):
    command = [*BOT, "enter", contest["short"], "--team", "Ants", "--state-dir", laptop, *options]
    return asyncio.to_thread(run_command, *command)


async def test_a_changed_bot_enters_anew_and_a_teammate_needs_only_the_token(
    api, bot_file, tmp_path
):
    contest = await api.new_contest(base=4, length=3, ranked_entry="latest", scoring="skill")
    strategy, mine, theirs = (
        ["--strategy", bot_file(FIRST_THAT_FITS)],
        tmp_path / "a",
        tmp_path / "b",
    )

    async def counting():
        [row] = (await api.get(contest["leaderboard"]))["ranked"]
        return row

    (tmp_path / "helper.py").write_text("in_order = list")
    first = await enter(contest, mine, *strategy)
    row = await counting()
    assert re.fullmatch("guess-[0-9a-f]{6}", row["software_version"])
    assert f"rank 1, with a score of {row['score']:.3f}" in first.stdout
    assert "The next ranked entry is allowed now." in first.stdout
    assert "already played to its end" in (await enter(contest, mine, *strategy)).stderr

    (tmp_path / "helper.py").write_text("in_order = reversed")
    second = json.loads((await enter(contest, mine, *strategy, "--json")).stdout)
    assert (await counting())["previous"]["software_version"] == row["software_version"]
    assert (second["rank"], second["score"]) == (1, (await counting())["score"])

    stranger = await enter(contest, theirs, "--strategy", "knuth")
    assert (stranger.returncode, "--team-token" in stranger.stderr) == (1, True)
    token = re.search(r"--team-token (\w+)", first.stderr)[1]
    await enter(contest, theirs, "--strategy", "knuth", "--team-token", token)
    await enter(contest, theirs, "--strategy", "entropy")
    assert (await counting())["software_version"] == "entropy"


async def test_it_says_when_the_next_entry_is_allowed(api, tmp_path):
    contest = await api.new_contest(
        base=3, length=2, ranked_entry="latest", entry_interval_seconds=900
    )
    first = await enter(contest, tmp_path, "--strategy", "first-consistent")
    early = await enter(contest, tmp_path, "--strategy", "random-consistent")
    assert re.search(r"allowed in \d{3} s, at \d\d:\d\d", first.stdout)
    assert (early.returncode, "next ranked entry is allowed in" in early.stderr) == (1, True)


async def test_a_mended_bot_is_told_how_to_go_on_and_a_freeze_is_named(api, tmp_path):
    contest = await api.new_contest(
        base=3, length=2, ranked_entry="latest", entry_interval_seconds=900
    )
    await api.enter(contest, version="broken", team_token="ours")
    mended = ["--strategy", "knuth", "--team-token", "ours"]
    assert "that entry's version: broken" in (await enter(contest, tmp_path, *mended)).stderr
    await api.move_time(contest, "freezes_at", 0)
    resumed = await enter(contest, tmp_path, *mended, "--version", "broken")
    assert ("Solved 3 of 3" in resumed.stdout, "is frozen" in resumed.stderr) == (True, True)


async def test_a_team_that_forgets_its_token_is_warned_in_time(api):
    contest = await api.new_contest(ranked_entry="latest")
    assert "before your first ranked" in (await api.enter(contest, practice=True))["warnings"][0]
    assert "only ranked entry" in (await api.enter(contest))["warnings"][0]
    assert "is not ranked" in (await api.enter(contest, version="2"))["warnings"][0]
    assert "warnings" not in await api.enter(contest, "Bees", team_token="theirs")
