"""Runs a command in a fork of a Python that has imported it, since imports are most of a short run.

It is a process of its own, with its own arguments, variables, folder and output.
"""

import multiprocessing
import os
import subprocess
import sys
import threading
from importlib import import_module
from multiprocessing import connection

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "tests.support.preloaded"])
_ONE_THREAD = threading.Lock()  # an exit status can be read once, and `start` reads all of them


class Fork:
    """What the tests use of a Popen. `out` and `err` are the paths of files that exist."""

    def __init__(self, module, arguments, *, cwd, env, out, err):
        self._process = _CONTEXT.Process(target=_run, args=(module, arguments, cwd, env, out, err))
        with _ONE_THREAD:
            self._process.start()
        self.pid = self._process.pid

    def poll(self):
        with _ONE_THREAD:
            return self._process.exitcode

    def wait(self, timeout=None):
        connection.wait([self._process.sentinel], timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(f"process {self.pid}", timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)


def _run(module, arguments, cwd, env, out, err):
    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, path in ((1, out), (2, err)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), number)
    sys.argv = [module, *arguments]
    import_module(module).main()
