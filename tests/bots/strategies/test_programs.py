"""Bots as programs: the starters in every language, and all the ways in which one can fail."""

import asyncio
import json
import shlex
import signal
import subprocess

import psutil
import pytest

from bots import bench, make_strategy
from bots.starters import starter
from contest import Board
from tests.support.processes import BOT, CHECKOUT, environment, eventually, is_alive, run_command
from tests.support.starter_programs import NAMES, python_program, starter_program

# It notes itself and a child of its own, plays two turns as it should, and then does FAULT.
FAULTY = """
import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
with open(__file__ + ".pids", "a") as pids:
    print(os.getpid(), child.pid, file=pids)
for line in sys.stdin:
    turns = int(line.split()[2])
    if turns < 2:
        print(turns, 0, flush=True)
    else:
        FAULT
"""
ON_3X2 = ["--base", 3, "--length", 2]


def started_by(folder):
    return list(map(int, (folder / "mine.py.pids").read_text().split()))


def is_gone(pid):
    return not (psutil.pid_exists(pid) and is_alive(psutil.Process(pid)))


def guesses_of_the_starter(board):
    class Starter:
        def new_player(self):
            return lambda history: starter.next_guess(
                board.base,
                board.length,
                [starter.Turn(guess, *verdict) for guess, verdict in history],
            )

    return bench(Starter(), board).guesses


@pytest.mark.parametrize("name", NAMES)
async def test_every_starter_is_benched_compared_and_entered(api, tmp_path, name):
    strategy = await asyncio.to_thread(starter_program, name, tmp_path)
    boards = [{"base": 3, "length": 2}, {"base": 12, "length": 1}]
    contest = await api.new_contest(boards=boards, codes="all")

    async def result_of(*arguments):
        command = [*BOT, *arguments, "--json", "--start-seconds", 100]
        done = await asyncio.to_thread(run_command, *command)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    benched = await result_of("bench", "--strategy", strategy, *ON_3X2)
    compared = await result_of("compare", strategy, "first-consistent", *ON_3X2)
    entering = ["enter", contest["self"], "--team", "Ants", "--state-dir", tmp_path]
    entered = await result_of(*entering, "--strategy", strategy, "--jobs", 2)

    assert benched["guesses"] == guesses_of_the_starter(Board(3, 2))
    assert compared["difference"] == pytest.approx(benched["mean"] - compared["b"]["mean"])
    assert entered["guesses"] == benched["guesses"] + guesses_of_the_starter(Board(12, 1))
    [row] = (await api.get(contest["leaderboard"]))["ranked"]
    assert (row["software_version"].lower(), row["reference_bot"]) == ("bot", None)
    assert (await api.get(entered["entry"]))["solved"] == 21


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("time.sleep(600)", "gave no answer within 1 s. To allow more, raise"),
        ("while time.process_time() < 1.5: pass\n        print(2, 2, flush=True)", "To allow more"),
        ("print(2, 2)", "answered only once its input was closed. End each answer"),
        ("print(2, 2, end='', flush=True)", "End each answer with a newline"),
        ("sys.exit(3)", "exited with status 3 instead of answering"),
        ("os.kill(os.getpid(), 9)", "was ended by signal 9"),
        (
            "print('thinking...', flush=True)",
            "answered 'thinking...', which is not 2 whole numbers",
        ),
        ("print('2 2\\n2 2', flush=True)", "is more than one line"),
        ("print('x' * 10**7, flush=True)", "which is not 2 whole numbers"),
        ("print(22, flush=True)", "which needs 2 digits"),
        ("print(1, 3, flush=True)", "Colours count from 0, not from 1"),
    ],
)
def test_a_fault_is_named_with_its_line_and_no_process_stays(oracle_bot, tmp_path, fault, cause):
    strategy = python_program(FAULTY.replace("FAULT", fault), tmp_path)
    run = oracle_bot("solve", "--strategy", strategy, *ON_3X2, "--code", "21", "--guess-seconds", 1)
    assert run.status == 1
    assert cause in run.err
    assert "It was sent this line:\n3 2 2 0 0 0 0 1 0 0 1\n" in run.err
    eventually(lambda: all(map(is_gone, started_by(tmp_path))))


@pytest.mark.parametrize(
    ("strategy", "cause"),
    [
        ("run:", "name the command"),
        ("run:no-such-thing", "cannot start"),
        ("run:a 'b", "quotation"),
    ],
)
def test_a_command_that_cannot_run_is_refused(oracle_bot, strategy, cause):
    assert cause in oracle_bot("bench", "--strategy", strategy).err


def test_jobs_run_several_copies_with_the_same_result(oracle_bot, tmp_path):
    in_order = "time.sleep(0.05); print(turns % 3, turns // 3, flush=True)"
    strategy = python_program(FAULTY.replace("FAULT", in_order), tmp_path)
    run = oracle_bot("bench", "--strategy", strategy, *ON_3X2, "--jobs", 3, "--json")
    assert json.loads(run.out)["guesses"] == sum(range(1, 10))
    assert len(started_by(tmp_path)) == 2 * 3
    eventually(lambda: all(map(is_gone, started_by(tmp_path))))


def test_the_first_guess_has_more_time_and_a_hint_comes_from_the_program(oracle_bot, tmp_path):
    strategy = python_program("import time; input(); time.sleep(0.5); print(2, 1)", tmp_path)
    run = oracle_bot(
        "play", "--strategy", strategy, *ON_3X2, "--guess-seconds", 0.1, typed="h\nq\n"
    )
    assert "Hint: try  2   1" in run.out


def test_from_python_a_program_ends_with_its_strategy(tmp_path):
    strategy = make_strategy(python_program(FAULTY.replace("FAULT", "pass"), tmp_path), Board(3, 2))
    assert strategy.new_player()(()) == (0, 0)
    del strategy
    eventually(lambda: all(map(is_gone, started_by(tmp_path))))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("kind", ["program", "function"])
async def test_one_signal_stops_a_hung_bot_and_ctrl_c_shows_where(api, tmp_path, kind, stop):
    hung = tmp_path / "hung"
    hang = f"open({str(hung)!r}, 'w'); time.sleep(600)"
    strategy = python_program(FAULTY.replace("FAULT", hang), tmp_path)
    if kind == "function":
        (tmp_path / "bot.py").write_text(f"import time\ndef guess(board, history):\n    {hang}")
        strategy = f"{tmp_path}/bot.py:guess"
    contest = await api.new_contest(base=3, length=2)
    command = [*BOT, "enter", contest["self"], "--team", "A", "--strategy", strategy]
    options = {"cwd": CHECKOUT, "env": environment(), "stderr": subprocess.PIPE}
    bot = await asyncio.create_subprocess_exec(*command, "--guess-seconds", "600", **options)
    await asyncio.to_thread(eventually, hung.exists)

    bot.send_signal(stop)
    _, said = await asyncio.wait_for(bot.communicate(), 60)

    assert bot.returncode == 128 + stop
    if stop == signal.SIGINT:
        place = (
            "It was sent this line:\n3 2 2" if kind == "program" else 'bot.py", line 3, in guess'
        )
        assert place in said.decode()
    if kind == "program":
        await asyncio.to_thread(eventually, lambda: all(map(is_gone, started_by(tmp_path))))


def test_compare_names_the_better_bot_and_games_to_watch(oracle_bot):
    pair = ["knuth", "most-parts", "--games", 300]
    result, text = (
        json.loads(oracle_bot("compare", *pair, "--json").out),
        oracle_bot("compare", *pair),
    )
    assert abs(result["difference"] - (5801 - 5668) / 1296) < 2 * result["margin"] < 0.04
    assert "B is better" in text.out
    commands = [line for line in text.out.splitlines() if "oracle-bot solve" in line]
    assert len(commands) == len(result["worst_codes"]) == 5
    words, _, remark = commands[0].partition("# ")
    assert f"Solved in {remark.split()[0]} guesses" in oracle_bot(*shlex.split(words)[1:]).out


@pytest.mark.parametrize(
    ("pair", "verdict"),
    [(["knuth", "knuth"], "no difference"), (["knuth", "entropy", "--games", 2], "too close")],
)
def test_compare_claims_no_more_than_it_knows(oracle_bot, pair, verdict):
    assert verdict in oracle_bot("compare", *pair).out


def test_bench_names_its_worst_games_and_writes_every_game(oracle_bot, tmp_path):
    file = tmp_path / "games.jsonl"
    run = oracle_bot("bench", "--strategy", "most-parts", "--games-file", file, "--json")
    result, games = json.loads(run.out), list(map(json.loads, file.read_text().splitlines()))
    assert (len(games), sum(game["attempts"] for game in games)) == (1296, 5668)
    assert sum(game["adjusted"] for game in games) == pytest.approx(5668)
    assert all(game["guesses"][-1]["guess"] == game["code"] for game in games)
    assert result["worst_codes"] == [game["code"] for game in games if game["attempts"] == 6][:3]
