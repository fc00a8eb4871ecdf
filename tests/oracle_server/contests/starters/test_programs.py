"""The page's commands for programs, which need Python but none of our packages."""

import asyncio
import os
import shlex
from pathlib import Path

import pytest

from tests.bots.strategies.test_programs import FAULTY, is_gone, started_by
from tests.support.hosting import REMEMBERING
from tests.support.processes import BOT, eventually, run_command
from tests.support.programs import program
from tests.support.starter_programs import python_program
from tests.support.terminal import Terminal


@pytest.fixture
def terminal(tmp_path):
    return Terminal(tmp_path)


@pytest.mark.parametrize(
    ("ending", "needs"),
    {"java": "java", "cpp": "g++", "mjs": "node", "c": "gcc", "rs": "rustc", "go": "go"}.items(),
)
async def test_the_copied_command_ranks_a_program_and_a_change_is_a_new_entry(
    api, terminal, ending, needs
):
    folders = terminal.folder / "bin", "/usr/bin", Path(program(needs)).parent
    path = os.pathsep.join(map(str, folders))
    contest = await api.new_contest(games=2, ranked_entry="latest")
    command = await terminal.command_on_page(api, contest, ending)
    assert ("g++ -O2 -std=gnu++20 -o bot bot.cpp" in command) == (ending == "cpp")
    versions = set()
    for _ in range(2):
        ranked = f"{command} --ranked --start-seconds 100"
        status, output = await terminal.run(ranked, PATH=path, HOME=str(terminal.folder))
        assert (status, "Solved 2 of 2" in output) == (0, True), output
        versions.add((await api.get(contest["leaderboard"]))["ranked"][0]["software_version"])
        [source] = terminal.folder.glob(f"?ot.{ending}")
        added = "\nint changed = 1;\n" if ending in ("c", "cpp") else ""
        source.write_text(f"\n{source.read_text()}{added}")
    assert len(versions) == 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("print(2, 2)", "It may hang, or not flush its output"),
        ("child.kill(); sys.exit()", "exited instead of answering"),
        ("print(1, 3, flush=True)", "Colours count from 0 to 2"),
    ],
)
async def test_a_faulty_program_is_named_before_anything_is_entered(api, terminal, fault, cause):
    contest = await api.new_contest(base=3, length=2)
    strategy = shlex.quote(python_program(FAULTY.replace("FAULT", fault), terminal.folder))
    command = await terminal.command_on_page(api, contest)
    status, output = await terminal.run(f"{command} --strategy {strategy} --guess-seconds 1")
    assert (status, cause in output, "It was sent this line:\n3 2 2 0 0" in output) == (
        1,
        True,
        True,
    )
    assert not await api.database.fetchval("SELECT count(*) FROM entries")
    eventually(lambda: all(map(is_gone, started_by(terminal.folder))))


@pytest.mark.parametrize("runner", ["starter.py", "oracle-bot"])
@pytest.mark.parametrize("when_lost", ["sys.exit(1)", "left = every"])
async def test_a_bot_that_remembers_its_game_is_played_one_game_at_a_time(
    api, terminal, runner, when_lost
):
    boards = [{"base": 4, "length": 3, "games": 15}, {"base": 3, "length": 3, "games": 5}]
    contest = await api.new_contest(boards=boards, ranked_entry="latest")
    entry = await api.enter(contest, "MyTeam", "1", team_token="ours")
    for guess in ([0, 1, 2], [2, 2, 1]):  # a game to resume
        await api.batch((entry["oracle_URIs"][0], guess))
    strategy = python_program(REMEMBERING.replace("WHEN_LOST", when_lost), terminal.folder)
    options = f"--strategy {shlex.quote(strategy)} --team-token ours --version 1"
    if runner == "starter.py":
        command = f"{await terminal.command_on_page(api, contest)} --ranked"
        status, output = await terminal.run(f"{command} {options}")
    else:
        words = ("enter", contest["self"], "--state-dir", terminal.folder, *shlex.split(options))
        done = await asyncio.to_thread(run_command, *BOT, *words)
        status, output = done.returncode, done.stderr
    assert (status, "only one game at a time" in output) == (0, True), output
    games = (await api.get(entry["self"]))["games"]
    assert all(game["solved"] and game["attempts"] <= 8 for game in games)
