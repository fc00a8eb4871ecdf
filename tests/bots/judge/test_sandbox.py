"""Small harmless programs try the sandbox's walls, on files and servers that the tests made."""

import json
import os
import socket
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

import bots
from bots.judge.contestant import Contestant, Failed
from bots.judge.log import Log
from bots.judge.machine import SandboxError, check_nobody_reaches
from bots.judge.sandbox import Sandbox, packed
from bots.protocol.hosting import LIMITS
from bots.protocol.languages import Source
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
        log, folder = (
            Log(LIMITS.output_bytes),
            packed({"try.py": _ATTEMPT.format(expression).encode()}),
        )
        limits, is_a_bot = LIMITS._replace(**limits), request.param == "run"
        running = sandbox.start(folder, "exec python3 try.py", limits, log, is_a_bot=is_a_bot)
        running.wait()
        running.end()
        return running.exceeded or json.loads(log.text.rpartition("\n")[2])

    return evaluate


@pytest.fixture
def readable_folder():
    """One that the sandbox's user could read, but for the walls."""
    with TemporaryDirectory() as name:
        (folder := Path(name).resolve()).chmod(0o755)
        (folder / "secret.txt").write_text("secret")
        yield folder


def test_it_reaches_no_server_on_the_judges_machine(attempt):
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
        connecting = f"socket.create_connection({server.getsockname()}, 5).close()"
        assert attempt(connecting) == "PermissionError"
    assert "eth0" not in attempt("open('/proc/net/dev').read()")


def test_it_sees_no_file_of_the_judge_or_of_another_submission(attempt, readable_folder):
    assert attempt(f"open('{readable_folder}/secret.txt').read()") == "FileNotFoundError"
    assert attempt("[os.listdir('/tmp'), os.listdir('.')]") == [[], ["try.py"]]
    folders = {name for name in attempt("os.listdir('/')") if not name.startswith("lib")}
    assert folders == {"bin", "bot", "dev", "etc", "proc", "sys", "tmp", "usr", "bot.tar"}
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
    assert set(attempt("list(os.environ)")) <= {"PATH", "HOME", "LANG", "PWD", "OMP_NUM_THREADS"}
    assert attempt("[each for each in os.listdir('/proc') if each.isdigit()]") == ["1", "2"]
    assert "the-judges-token" not in attempt("open('/proc/1/environ').read()")
    assert attempt("os.getuid()") != 0


def test_it_writes_only_a_little_and_only_to_its_own_folders(attempt, request):
    is_run = request.node.callspec.params["attempt"] == "run"
    writing = "open('{}', 'wb').write(bytes({}))"
    several = "[open(f'{}/{{n}}', 'wb').write(bytes(2**19)) for n in range(4)]"
    for folder in (".", "/dev/shm", *["/tmp"] * is_run):
        assert attempt(writing.format(f"{folder}/table", 2**19), scratch_mib=1) == 2**19
        assert attempt(several.format(folder), scratch_mib=1) == "OSError"
    for path in ("/table", "/dev/table", "/usr/lib/table"):
        assert attempt(writing.format(path, 1)) in ("OSError", "PermissionError")
    assert attempt("len([open('try.py') for _ in range(40)])", open_files=20) == "OSError"


def test_all_that_it_can_write_is_in_memory_and_not_on_the_judges_disk(attempt):
    mounts = attempt("[line.split() for line in open('/proc/mounts')]")
    writable = {place: kind for _, place, kind, options, *_ in mounts if options.startswith("rw")}
    folders = {
        place: kind for place, kind in writable.items() if not place.startswith(("/dev", "/proc"))
    }
    assert folders == {"/tmp": "tmpfs", "/bot": "tmpfs"}


def test_its_processes_are_limited(attempt):
    starting = "len([subprocess.Popen(['sleep', '30']) for _ in range({})])"
    assert attempt(starting.format(4), processes=8) == 4
    assert attempt("__import__('multiprocessing').Pool(2).map(abs, [-1, -2])") == [1, 2]
    assert attempt(starting.format(12), processes=8) == "BlockingIOError"


def test_memory_counts_as_it_is_used_and_a_shared_page_once(attempt):
    assert attempt("len(__import__('mmap').mmap(-1, 2**29))", memory_mib=64) == 2**29
    assert attempt("[held := b'x' * 80 * 2**20, time.sleep(60)]", memory_mib=64) == "memory"
    child = ["python3", "-c", "import time; held = b'x' * 30 * 2**20; time.sleep(60)"]
    three = f"[each.wait() for each in [subprocess.Popen({child}) for _ in range(3)]]"
    assert attempt(three, memory_mib=64) == "memory"
    workers = "__import__('multiprocessing').Pool(4).map(time.sleep, [0.2] * 4)"
    assert attempt(f"len([held := b'x' * 30 * 2**20, {workers}])", memory_mib=64) == 2


def test_memory_still_counts_once_its_first_thread_has_ended(attempt):
    hog = "lambda: [time.sleep(0.2), b'x' * 80 * 2**20, time.sleep(5)]"
    leaving = "__import__('ctypes').CDLL(None).pthread_exit(0)"
    starting = f"__import__('threading').Thread(target={hog}).start()"
    assert attempt(f"[{starting}, {leaving}]", memory_mib=64) == "memory"


def test_it_has_one_core_and_cannot_get_another(attempt, sandbox):
    assert attempt("[os.cpu_count(), *os.sched_getaffinity(0)]") == [1, sandbox.core]
    for call in ("os.sched_setaffinity(0, range(64))", "os.setsid()", "os.memfd_create('more')"):
        assert attempt(call) == "OSError"


def test_its_output_is_cut_to_its_beginning_and_its_end(sandbox):
    log, flood = Log(100), "(echo first; head -c 3000000 /dev/zero; echo; echo last) >&2"
    sandbox.run(packed({}), flood, LIMITS, log)
    assert (log.text[:19], log.text[-4:]) == ("Error output:\nfirst", "last")
    assert ("[2,999,912 bytes left out]" in log.text, "\0" in log.text) == (True, False)


@pytest.mark.parametrize(
    ("rest", "exceeded"), [("wait", "wait"), ("while :; do :; done", "budget")]
)
def test_a_build_that_takes_too_long_ends_with_all_that_it_started(sandbox, rest, exceeded):
    marker = f"{300 + os.getpid() % 100}.5"
    limits = LIMITS._replace(build_seconds=0.3, wait_seconds=0.3)
    finished = sandbox.run(packed({}), f"sleep {marker} & echo begun; {rest}", limits, Log(100))
    assert (finished.output, finished.exceeded) == (b"begun\n", exceeded)

    def sleepers():
        everything = psutil.process_iter(["cmdline"])
        return [each for each in everything if each.info["cmdline"] == ["sleep", marker]]

    eventually(lambda: not any(map(is_alive, sleepers())))


def test_a_compiler_cannot_include_a_file_from_outside(sandbox, readable_folder):
    program("g++")
    log, files = Log(1_000), {"bot.cpp": f'#include "{readable_folder}/secret.txt"'.encode()}
    with pytest.raises(Failed):
        Contestant(Source(files, "bot.cpp"), sandbox, LIMITS, log).build()
    assert "No such file" in log.text


@pytest.mark.skipif(sys.platform != "linux", reason="its stand-in needs a POSIX shell and Linux")
@pytest.mark.parametrize(
    ("version", "complaint", "advice"),
    [
        (None, None, "apt install bubblewrap"),
        ("0.6.1", "Unknown option --size", "as Ubuntu 22.04 does"),
        ("0.9.0", "loopback: Failed RTM_NEWADDR: Operation not permitted", "apparmor_parser"),
        ("0.9.0", "setting up uid map: Permission denied", "as on Ubuntu 24.04"),
        ("0.8.0", "No permissions to create new namespace", "outside the container"),
        ("0.8.0", "Something new", "does not start here: bwrap: Something new"),
    ],
)
def test_without_a_working_bubblewrap_the_judge_says_what_to_do(
    readable_folder, version, complaint, advice
):
    if version:
        answers = (
            f'[ "$1" = --version ] && echo bubblewrap {version} || echo "bwrap: {complaint}" >&2'
        )
        (readable_folder / "bwrap").write_text(f"#!/bin/sh\n{answers}")
        (readable_folder / "bwrap").chmod(0o755)
    command = (*BOT, "judge", "http://127.0.0.1:1", "--token", "t")
    assert advice in " ".join(complaint_of(*command, PATH=readable_folder).split())


def test_a_root_judge_says_which_private_folder_hides_its_tools(readable_folder):
    (tools := readable_folder / "home/conda").mkdir(parents=True)
    check_nobody_reaches([tools])
    tools.parent.chmod(0o750)
    with pytest.raises(SandboxError, match=f"because {tools.parent} is private"):
        check_nobody_reaches([tools])
