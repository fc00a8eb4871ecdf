"""The commands as real processes, and patient waiting for what they do."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from oracle_server.base.data_folder import FolderInUse, locked
from oracle_server.database.private.account import Account
from oracle_server.database.private.layout import Layout
from oracle_server.database.private.leftovers import (
    processes_of,
    remove_stale_folders,
    stop_orphans,
)
from tests.support.forks import Fork

CHECKOUT = Path(__file__).parents[2]
PATIENCE_SECONDS = 90
SERVER = (sys.executable, "-m", "oracle_server")
BOT = (sys.executable, "-c", "from bots.cli import main; main()")

_MAIN_MODULES = {SERVER: "oracle_server.cli", BOT: "bots.cli"}
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def eventually(condition, what="the condition"):
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def environment(**variables):
    """Ours, without settings that could point a test at somebody's real data."""
    ours = ("ORACLE_", "NUMBER_ORACLE_", "PG")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    variables = {"ORACLE_REFERENCE_SECONDS": 0} | variables
    return inherited | {name: str(value) for name, value in variables.items()}


def launch(command, *, out, err, fresh=False, **options):
    """Our own two commands are forked, unless the test is about a `fresh` interpreter."""
    command = tuple(map(str, command))
    for path in (out, err):
        path.write_bytes(b"")
    if not fresh and (module := _MAIN_MODULES.get(command[:3])):
        return Fork(module, command[3:], out=out, err=err, **options)
    with out.open("ab") as stdout, err.open("ab") as stderr:
        return subprocess.Popen(
            command, stdout=stdout, stderr=stderr, start_new_session=True, **options
        )


def run_command(*command, cwd=CHECKOUT, **variables):
    fresh = any(name.startswith("PYTHON") for name in variables)  # Python reads them as it starts
    with tempfile.TemporaryDirectory() as folder:
        out, err = Path(folder, "out"), Path(folder, "err")
        env = environment(**variables)
        process = launch(command, out=out, err=err, fresh=fresh, cwd=cwd, env=env)
        try:
            status = process.wait(2 * PATIENCE_SECONDS)
        finally:
            process.send_signal(signal.SIGKILL)
        return subprocess.CompletedProcess(command, status, out.read_text(), err.read_text())


def output_of(*command, **options):
    done = run_command(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def complaint_of(*command, **options):
    """What a command says when it turns the user down."""
    done = run_command(*command, **options)
    assert done.returncode == 1, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr


def call(url, body=None, token=None):
    """GETs, or POSTs a body, follows any redirect, and returns the JSON."""
    data = None if body is None else json.dumps(body).encode()
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with _DIRECT.open(
        urllib.request.Request(url, data, headers), timeout=PATIENCE_SECONDS
    ) as reply:
        return json.load(reply)


def status_of(url):
    """None if nothing answers."""
    try:
        with _DIRECT.open(url, timeout=PATIENCE_SECONDS) as reply:
            return reply.status
    except urllib.error.HTTPError as refusal:
        with refusal:
            return refusal.status
    except OSError:
        return None


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def postgres_processes(data_dir):
    layout = Layout(data_dir)
    return processes_of(layout, Account.for_cluster(layout.cluster))


def postmaster(data_dir):
    return psutil.Process(int(Layout(data_dir).pid_file.read_text().split()[0]))


def clear_leftovers(data_dir):
    layout = Layout(data_dir)
    account = Account.for_cluster(layout.cluster)
    with suppress(FolderInUse), locked(data_dir):
        stop_orphans(layout, account)
        remove_stale_folders(layout, account)


class Server:
    """An oracle-server on a free loopback port. Started again, it takes the same port."""

    def __init__(self, command, data_dir, log_file, **options):
        self.data_dir = data_dir
        self.port = 0
        self._command = [*map(str, command), "--data-dir", str(data_dir)]
        self._log_file = log_file
        self._options = {"out": log_file, "err": log_file, **options}

    def launch(self):
        self.process = launch([*self._command, "--port", self.port], **self._options)
        return self

    def wait_until_serving(self):
        address = self.wait_for_line(r"Serving on (http://\S+:(\d+))\s")
        self.url, self.port = address[1], int(address[2])
        return self

    def start(self):
        return self.launch().wait_until_serving()

    def wait_for_line(self, pattern):
        def found():
            assert self.process.poll() is None, self.log
            return re.search(pattern, self.log)

        return eventually(found, pattern)

    @property
    def log(self):
        return self._log_file.read_text()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def stop(self, signal_number=signal.SIGTERM):
        self.process.send_signal(signal_number)
        return self.process.wait(PATIENCE_SECONDS)

    def kill(self):
        self.stop(signal.SIGKILL)


@pytest.fixture
def launch_server(tmp_path):
    """Launches servers without waiting for them, and leaves no process behind."""
    servers = []

    def launch_one(
        *arguments, data_dir=None, command=SERVER, cwd=CHECKOUT, fresh=False, **variables
    ):
        log_file = tmp_path / f"server-{len(servers)}.log"
        data_dir = data_dir or tmp_path / "data"
        options = {"cwd": cwd, "env": environment(**variables), "fresh": fresh}
        servers.append(Server([*command, *arguments], data_dir, log_file, **options))
        return servers[-1].launch()

    yield launch_one
    for server in servers:
        server.process.send_signal(signal.SIGTERM)
    for server in servers:
        with suppress(subprocess.TimeoutExpired):
            server.process.wait(15)
        server.kill()
        clear_leftovers(server.data_dir)
        print(server.log)  # pytest shows it if the test failed


@pytest.fixture
def start_server(launch_server):
    """Takes the command's arguments, and variables as keywords. Returns a Server that serves."""
    return lambda *arguments, **options: launch_server(*arguments, **options).wait_until_serving()
