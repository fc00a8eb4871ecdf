"""Small harmless programs try the sandbox's walls, on files and servers that the tests made."""

import json
import os
import socket
import sys
from pathlib import Path

import psutil
import pytest

import bots
from bots.judge.log import Log
from bots.judge.sandbox import Sandbox
from bots.protocol.hosting import LIMITS
from bots.protocol.languages import LANGUAGES
from tests.support.processes import BOT, complaint_of, eventually, is_alive
from tests.support.programs import program

_ATTEMPT = """
import json, os, socket, subprocess, sys, time
try:
    result = {}
except (OSError, MemoryError, ImportError) as error:
    result = type(error).__name__
print("\\n" + json.dumps(result), file=sys.stderr)
"""


@pytest.fixture(params=["build", "run"])
def attempt(request, sandbox):
    """Gives the value of an expression in the sandbox, or the name of its error."""

    def evaluate(expression, sandbox=sandbox, **limits):
        log, words = Log(LIMITS.output_bytes), ["python3", "try.py"]
        files = {"try.py": _ATTEMPT.format(expression).encode()}
        with sandbox.workspace(files, LIMITS._replace(**limits), log) as workspace:
            if request.param == "build":
                workspace.build(words)
            else:
                workspace.start(words).communicate()
        log.wait_for_output()
        last_line = log.text.rpartition("\n")[2]
        return log.text if "stopped" in log.text else json.loads(last_line)

    return evaluate


@pytest.fixture
def readable_folder(sandbox):
    """One that the sandbox's user could read, but for the walls."""
    with sandbox.workspace({"secret.txt": b"secret"}, LIMITS, Log(100)) as other_submission:
        yield other_submission.folder


def test_it_reaches_no_server_on_the_judges_machine(attempt):
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
        connecting = f"socket.create_connection({server.getsockname()}, 5).close()"
        assert attempt(connecting) == "ConnectionRefusedError"
    assert attempt(
        "[name for _, name in socket.if_nameindex() if name[:2] in ('lo', 'et', 'en')]"
    ) == ["lo"]


def test_it_sees_no_file_of_the_judge_or_of_another_submission(attempt, readable_folder):
    assert attempt(f"open('{readable_folder}/secret.txt').read()") == "FileNotFoundError"
    assert attempt("[os.listdir('/tmp'), os.listdir('.')]") == [[], ["try.py"]]
    folders = {name for name in attempt("os.listdir('/')") if not name.startswith("lib")}
    assert folders == {"bin", "bot", "dev", "etc", "proc", "tmp", "usr"}
    assert attempt(f"os.path.exists('{Path(bots.__file__)}')") is False
    assert attempt("__import__('bots').__name__") == "ModuleNotFoundError"


def test_our_package_is_hidden_even_inside_a_toolchain(attempt, readable_folder, monkeypatch):
    """As when oracle-bot is installed in the environment that has the compilers."""
    (package := readable_folder / "bots").mkdir()
    (package / "__init__.py").write_text("")
    monkeypatch.setattr("bots.judge.sandbox.__file__", str(package / "judge/sandbox.py"))
    wider = Sandbox([readable_folder])
    listing = f"[open('{readable_folder}/secret.txt').read(), os.listdir('{package}')]"
    assert attempt(listing, wider) == ["secret", []]


def test_it_sees_neither_the_judges_variables_nor_its_processes(attempt, monkeypatch):
    monkeypatch.setenv("ORACLE_BOT_JUDGE_TOKEN", "the-judges-token")
    assert set(attempt("list(os.environ)")) <= {"PATH", "HOME", "LANG", "PWD"}
    assert attempt("[each for each in os.listdir('/proc') if each.isdigit()]") == ["1", "2"]
    assert "the-judges-token" not in attempt("open('/proc/1/environ').read()")
    assert attempt("os.getuid()") != 0


def test_it_writes_only_a_little_and_only_to_its_own_tmp(attempt, request):
    writing = "open('{}', 'wb').write(bytes({}))"
    assert attempt(writing.format("/tmp/table", 2**19), scratch_mib=1) == 2**19
    assert attempt(writing.format("/tmp/table", 2**21), scratch_mib=1) == "OSError"
    assert attempt(writing.format("/dev/shm/table", 2**21), scratch_mib=1) == "OSError"
    several = "[open(f'/tmp/{n}', 'wb').write(bytes(2**19)) for n in range(4)]"
    assert attempt(several, scratch_mib=1) == "OSError"
    for path in ("/table", "/dev/table", "/usr/lib/table"):
        assert attempt(writing.format(path, 1)) in ("OSError", "PermissionError")
    is_build = request.node.callspec.params["attempt"] == "build"
    assert attempt(writing.format("table", 1)) == (1 if is_build else "OSError")
    assert attempt("len([open('try.py') for _ in range(40)])", open_files=20) == "OSError"


def test_its_processes_are_limited(attempt):
    starting = "len([subprocess.Popen(['sleep', '30']) for _ in range({})])"
    assert attempt(starting.format(4), processes=8) == 4
    assert attempt("__import__('multiprocessing').Pool(2).map(abs, [-1, -2])") == [1, 2]
    assert attempt(starting.format(12), processes=8) == "BlockingIOError"


def test_its_memory_is_limited_for_one_process_and_for_all_together(attempt):
    assert attempt("len(bytearray(20 * 2**20))", memory_mib=64) == 20 * 2**20
    assert attempt("len(bytearray(80 * 2**20))", memory_mib=64) == "MemoryError"
    child = ["python3", "-c", "import time; held = b'x' * 30 * 2**20; time.sleep(60)"]
    three = f"[each.wait() for each in [subprocess.Popen({child}) for _ in range(3)]]"
    assert "more than 64 MiB of memory" in attempt(three, memory_mib=64)


def test_its_output_is_cut_to_its_beginning_and_its_end(sandbox):
    log, flood = Log(100), "echo first; head -c 3000000 /dev/zero; echo; echo last"
    with sandbox.workspace({}, LIMITS, log) as workspace:
        workspace.build(["sh", "-c", flood])
    log.wait_for_output()
    assert (log.text[:19], log.text[-4:]) == ("Error output:\nfirst", "last")
    assert ("[2,999,912 bytes left out]" in log.text, "\0" in log.text) == (True, False)


def test_a_build_that_takes_too_long_ends_with_all_that_it_started(sandbox):
    log, marker = Log(100), f"{300 + os.getpid() % 100}.5"
    with sandbox.workspace({}, LIMITS._replace(build_seconds=1), log) as workspace:
        assert workspace.build(["sh", "-c", f"setsid sleep {marker} & echo begun; wait"]) is None
    assert "begun" in log.text

    def sleepers():
        everything = psutil.process_iter(["cmdline"])
        return [each for each in everything if each.info["cmdline"] == ["sleep", marker]]

    eventually(lambda: not any(map(is_alive, sleepers())))
    assert not workspace.folder.exists()


def test_a_compiler_cannot_include_a_file_from_outside(sandbox, readable_folder):
    program("g++")
    log, files = Log(1_000), {"bot.cpp": f'#include "{readable_folder}/secret.txt"'.encode()}
    with sandbox.workspace(files, LIMITS, log) as workspace:
        assert workspace.build(LANGUAGES["cpp"].build_command(files)) == 1
    log.wait_for_output()
    assert "No such file" in log.text


@pytest.mark.skipif(sys.platform != "linux", reason="its stand-in needs a POSIX shell and Linux")
def test_without_a_working_bubblewrap_the_judge_says_how_to_get_one(tmp_path):
    command = (*BOT, "judge", "http://127.0.0.1:1", "--token", "t")
    assert "apt install bubblewrap" in complaint_of(*command, PATH=tmp_path)
    (tmp_path / "bwrap").symlink_to(program("false"))
    assert "The sandbox does not start here" in complaint_of(*command, PATH=tmp_path)
