"""One running copy of a program, which is ended with all that it has started."""

import io
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from math import inf
from typing import NamedTuple, TypeAlias, cast

from bots.protocol.timing import GUESS_SECONDS, START_SECONDS

LONGEST_ANSWER = 64 * 1024
_WATCH_SECONDS = 0.05
_LOOK_SECONDS = 0.2
_STALL_SECONDS = 1
_GRACE_SECONDS = 1

HELD_BACK = (
    "answered only once its input was closed. End each answer with a newline and flush the "
    "output, and read one line at a time."
)

Process: TypeAlias = subprocess.Popen[bytes]


class ProgramLimits(NamedTuple):
    guess_seconds: float = GUESS_SECONDS  # so that `oracle-bot bench` foretells the judge
    start_seconds: float = START_SECONDS
    """More time for a copy's first guess."""
    jobs: int = 1
    """How many copies may run at once."""


class NoAnswer(Exception):
    """Says what the program did instead. The copy is of no further use."""


class Copy:
    """Pipes have no timeouts on Windows. So reading blocks, and a thread ends a late copy."""

    def __init__(self, process: Process, limits: ProgramLimits) -> None:
        """The process leads a session of its own, and has pipes to its input and output."""
        self._process = process
        self._input = cast(io.BufferedWriter, self._process.stdin)
        self._output = cast(io.BufferedReader, self._process.stdout)
        self._limits = limits
        self._seconds = limits.start_seconds + limits.guess_seconds
        self._deadline, self._excused_at = inf, -inf
        self._is_writing = self._is_late = False
        self._ended, self._ending_once = threading.Event(), threading.Lock()
        threading.Thread(target=self._watch, daemon=True).start()

    def answer_to(self, line: bytes) -> bytes:
        """All that it has printed by the end of its first line."""
        self._deadline, self._is_writing = time.monotonic() + self._seconds, True
        answer = b""
        with suppress(OSError, ValueError):  # it has exited, or been ended
            self._input.write(line)
            self._input.flush()
            self._is_writing = False
            while len(answer) < LONGEST_ANSWER and (more := self._output.read1()):
                answer += more
                if b"\n" in more:
                    break
        self._deadline = inf
        if self._is_late:
            raise NoAnswer(self._lateness(answer))
        if b"\n" not in answer and len(answer) < LONGEST_ANSWER:
            raise NoAnswer(f"{self._ending()} instead of answering.")
        self._seconds = self._limits.guess_seconds
        return answer

    def end(self) -> None:
        """It may finish by itself once its input is closed, unless it is still thinking."""
        with self._ending_once:  # a second time, its id might be another process's
            if not self._ended.is_set():
                self._end()

    def _end(self) -> None:
        import psutil  # only those who run a program pay for it

        family = []
        if self._process.poll() is None:
            with suppress(psutil.Error):
                family = psutil.Process(self._process.pid).children(recursive=True)
        if self._deadline == inf:
            self._close_input()
        self._ended.set()
        self._process.kill()
        if sys.platform != "win32":  # its group also holds the children of those that have exited
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        self._process.wait()

    def _close_input(self) -> None:
        with suppress(OSError):
            self._input.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)

    def _watch(self) -> None:
        looked_at = time.monotonic()
        while not self._ended.wait(_WATCH_SECONDS):
            absence, looked_at = time.monotonic() - looked_at, time.monotonic()
            if absence > _STALL_SECONDS:  # we were paused ourselves, which is not its fault
                self._excused_at = looked_at
            # A child that it has left behind may hold the pipe open after it has exited.
            if self._deadline < inf and self._process.poll() is not None:
                self.end()
            elif looked_at > max(self._deadline, self._excused_at + self._seconds):
                self._is_late = True
                if not (self._is_writing or self._is_computing()):
                    self._close_input()  # which shows whether the answer was only held back
                self.end()

    def _is_computing(self) -> bool:
        import psutil

        with suppress(psutil.Error):
            root = psutil.Process(self._process.pid)
            family = [root, *root.children(recursive=True)]
            before = [each.cpu_times() for each in family]
            time.sleep(_LOOK_SECONDS)
            return before != [each.cpu_times() for each in family]
        return False

    def _lateness(self, answer: bytes) -> str:
        if answer.strip() and self._input.closed:
            return f"gave no whole line within {self._seconds:g} s, and {HELD_BACK}"
        return (
            f"gave no answer within {self._seconds:g} s. To allow more, raise --guess-seconds, or "
            "--start-seconds for its first guess."
        )

    def _ending(self) -> str:
        try:
            status = self._process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its input or output"
        if status < 0:
            return f"was ended by signal {-status} ({signal.strsignal(-status)})"
        if status - 128 in signal.valid_signals():  # as a shell or a sandbox passes one on
            return f"exited with status {status} ({signal.strsignal(status - 128)})"
        return f"exited with status {status}"
