"""A running sandbox, with a meter that ends it at its limits."""

import io
import os
import select
import signal
import subprocess
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import inf
from typing import Literal, TypeAlias, cast

from bots.judge.usage import family_of, memory_mib_of
from bots.protocol.hosting import Limits
from bots.threads import start_thread

_TICK_SECONDS = 0.025
_GRACE_SECONDS = 1

Exceeded: TypeAlias = Literal["memory", "budget", "turn", "wait"]


@dataclass
class _Turn:
    seconds: float
    began: float | None = None
    """Set at the next tick, so that a quick turn costs no reading."""
    idle_seconds: float = 0


class Metered:
    """The clock counts only while the program owes something and none of its threads wants to run.

    So neither busy neighbours nor a pause of the judge can make it late.
    """

    def __init__(
        self, process: subprocess.Popen[bytes], last_words: Future[bytes], limits: Limits
    ) -> None:
        self.input, self.output = cast(io.FileIO, process.stdin), cast(io.FileIO, process.stdout)
        self.cpu_seconds = self.idle_seconds = self.peak_mib = 0.0
        self.cpu_budget = self.idle_budget = inf
        self.exceeded: Exceeded | None = None
        self._process, self._last_words, self._limits = process, last_words, limits
        self._turn: _Turn | None = None
        self._page_faults = 0
        self._ended, self._ending = threading.Event(), threading.Lock()
        self._watching = start_thread(self._watch)

    @contextmanager
    def turn(self, cpu_seconds: float) -> Iterator[None]:
        """While we wait for it."""
        self._turn = _Turn(cpu_seconds)
        try:
            yield
        finally:
            self._turn = None

    def wait(self) -> None:
        """Until it exits. Call it within a turn."""
        with suppress(ChildProcessError):
            os.waitid(os.P_PID, self._process.pid, os.WEXITED | os.WNOWAIT)

    def end(self) -> tuple[int, bytes]:
        """Its status, and the end of its error output. Raises what the meter has failed with."""
        with self._ending:  # once it is reaped, its id may be another process's
            if not self._ended.is_set():
                self._ended.set()
                self._watching.exception()
                try:
                    self._read()
                finally:
                    self._kill()
                    self._process.wait()
                    self.input.close()
        self._watching.result()
        return self._process.returncode, self._last_words.result()

    def _watch(self) -> None:
        try:
            while not (self.exceeded or self._ended.wait(_TICK_SECONDS)):
                self.exceeded = self._tick()
            if self.exceeded == "wait":  # this shows whether its answer was only held back
                self.input.close()
                self._ended.wait(_GRACE_SECONDS)
        finally:
            if not self._ended.is_set():
                self._kill()

    def _tick(self) -> Exceeded | None:
        turn = self._turn
        is_busy = self._read()
        if self.peak_mib > self._limits.memory_mib:
            return "memory"
        if self.cpu_seconds > self.cpu_budget or self.idle_seconds > self.idle_budget:
            return "budget"
        if turn is None or turn is not self._turn or self._has_written():
            return None
        turn.began = self.cpu_seconds if turn.began is None else turn.began
        if not is_busy:
            turn.idle_seconds += _TICK_SECONDS
            self.idle_seconds += _TICK_SECONDS
        if self.cpu_seconds - turn.began > turn.seconds:
            return "turn"
        return "wait" if turn.idle_seconds > self._limits.wait_seconds else None

    def _read(self) -> bool:
        """Returns whether it is busy."""
        family = family_of(self._process.pid)
        self.cpu_seconds = max(self.cpu_seconds, sum(each.cpu_seconds for each in family))
        # Memory is dear to add up, and grows only by page faults.
        if (page_faults := sum(each.page_faults for each in family)) != self._page_faults:
            self._page_faults = page_faults
            mib = memory_mib_of(family)
            if mib > self._limits.memory_mib:  # a fork in mid-count has shared pages counted twice
                mib = memory_mib_of(family_of(self._process.pid))
            self.peak_mib = max(self.peak_mib, mib)
        return any(each.is_busy for each in family)

    def _has_written(self) -> bool:
        poll = select.poll()
        poll.register(self.output, select.POLLIN)
        return any(events & select.POLLIN for _, events in poll.poll(0))

    def _kill(self) -> None:
        """Its group holds the sandbox's first process, with which all others end."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
