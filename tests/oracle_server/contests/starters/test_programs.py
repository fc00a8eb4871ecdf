"""The page's commands for programs, which need Python but none of our packages."""

import os
import shlex
from pathlib import Path

import pytest

from tests.bots.strategies.test_programs import FAULTY, is_gone, started_by
from tests.support.processes import eventually
from tests.support.programs import program
from tests.support.starter_programs import python_program
from tests.support.terminal import Terminal


@pytest.fixture
def terminal(tmp_path):
    return Terminal(tmp_path)


@pytest.mark.parametrize(("ending", "needs"), [("java", "java"), ("cpp", "g++"), ("mjs", "node")])
async def test_the_copied_command_ranks_a_program_and_a_change_is_a_new_entry(
    api, terminal, ending, needs
):
    path = os.pathsep.join([str(terminal.folder / "bin"), str(Path(program(needs)).parent)])
    contest = await api.new_contest(games=2, ranked_entry="latest")
    command = await terminal.command_on_page(api, contest, ending)
    versions = set()
    for _ in range(2):
        status, output = await terminal.run(f"{command} --ranked --start-seconds 100", PATH=path)
        assert (status, "Solved 2 of 2" in output) == (0, True), output
        versions.add((await api.get(contest["leaderboard"]))["ranked"][0]["software_version"])
        [source] = terminal.folder.glob(f"?ot.{ending}")
        change = "\nint changed = 1;\n" if ending == "cpp" else "\n"
        source.write_text(source.read_text() + change)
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
