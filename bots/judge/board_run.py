"""A built bot at play on one board: one game at a time, within a budget of CPU time."""

import signal
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf

from bots.judge.log import Log
from bots.judge.metered import Metered
from bots.protocol.hosting import BoardUse, Cause, Limits
from bots.strategies.interface import Player, Resignation, StrategyError
from bots.strategies.loops import without_loops
from bots.strategies.program.process import HELD_BACK, LONGEST_ANSWER, NoAnswer
from bots.strategies.program.strategy import about_line, guess_in, line_writer
from contest import Board, Code, Turn
from contest.game.board import UNIFORM

# What runtimes print as they give up for lack of memory.
_OUT_OF_MEMORY = (b"MemoryError", b"heap out of memory", b"std::bad_alloc", b"memory allocation of")
_OUR_IMPORTS = (b"No module named 'contest'", b"No module named 'bots'")


class _Fault(Exception):
    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause


class BoardRun:
    """Its players resign at a fault, and all of them once the board is given up."""

    def __init__(
        self,
        start: Callable[[], Metered],
        board: Board,
        limits: Limits,
        log: Log,
        *,
        budget: float = inf,
        heading: str = "On",
    ) -> None:
        self.board, self.faults = board, Counter[Cause]()
        self._start, self._limits, self._log, self._budget = start, limits, log, budget
        self._heading = f"{heading} {board.label}"
        self._copies: list[Metered] = []
        self._running: Metered | None = None
        self._is_given_up = False
        self._starting = threading.Lock()

    @property
    def cpu_seconds(self) -> float:
        return sum(each.cpu_seconds for each in self._copies)

    @property
    def _idle_seconds(self) -> float:
        return sum(each.idle_seconds for each in self._copies)

    def seconds(self) -> float:
        """A clock that runs only while the bot computes, or keeps us waiting."""
        return self.cpu_seconds + self._idle_seconds

    @property
    def use(self) -> BoardUse:
        use = BoardUse(
            base=self.board.base,
            length=self.board.length,
            outcome=self.faults.most_common(1)[0][0] if self.faults else "played",
            cpu_seconds=round(self.cpu_seconds, 2),
            peak_memory_mib=round(max((each.peak_mib for each in self._copies), default=0), 1),
        )
        if self.board.generator != UNIFORM:
            use["generator"] = self.board.generator
        return use

    def close(self) -> None:
        """Any thread may call it."""
        with self._starting:
            self._is_given_up = True
        for copy in self._copies[-1:]:
            copy.end()

    def new_player(self) -> Player:
        line_for = line_writer(board := self.board)
        player = without_loops(lambda history: self._guess(line_for(history)), board, self.seconds)
        most = self._limits.long_game + board.base * board.length

        def next_guess(history: Sequence[Turn]) -> Code:
            try:
                if len(history) >= most:  # or one that guesses blindly would hold a judge for hours
                    raise StrategyError(f"the bot has not found a code in {most:,} guesses.")
                return player(history)
            except StrategyError as error:
                self._note(_Fault("bad_answer", str(error)))
            except _Fault as fault:
                self._note(fault)
            raise Resignation

        return next_guess

    def _note(self, fault: _Fault) -> None:
        self.faults[fault.cause] += 1
        self._log.note(f"{self._heading} {fault}")
        if self.faults.total() == self._limits.faults:
            self._is_given_up = True
            self._log.note(
                f"{self._heading} the bot had {self._limits.faults} faults, so the rest of that "
                "board's games are lost too."
            )

    def _guess(self, line: bytes) -> Code:
        seconds = self._limits.guess_seconds + (0 if self._running else self._limits.start_seconds)
        copy, answer = self._copy(), b""
        with copy.turn(seconds):
            with suppress(OSError, ValueError):  # it has exited, or been ended
                copy.input.write(line)
            while b"\n" not in answer and len(answer) < LONGEST_ANSWER:
                if not (more := copy.output.read(LONGEST_ANSWER)):
                    copy.wait()
                    break
                answer += more
        if copy.exceeded or not more:
            self._running = None
            raise self._fault_of(copy, seconds, answer, line)
        try:
            return guess_in(answer, self.board)
        except NoAnswer as wrong:
            self._running = None
            copy.end()
            raise _Fault("bad_answer", f"the bot {wrong}\n{about_line(line)}") from None

    def _copy(self) -> Metered:
        with self._starting:
            if self._is_given_up:
                raise Resignation
            if self._running is None:
                self._running = copy = self._start()
                copy.cpu_budget = self._budget - self.cpu_seconds
                copy.idle_budget = max(self._budget, self._limits.wait_seconds) - self._idle_seconds
                self._copies.append(copy)
            return self._running

    def _fault_of(self, copy: Metered, seconds: float, answer: bytes, line: bytes) -> _Fault:
        status, last_words = copy.end()
        cause: Cause = "too_slow"
        match copy.exceeded:
            case "budget":
                self._is_given_up = True
                spent = "of CPU time" if copy.cpu_seconds > copy.cpu_budget else "by sleeping"
                return _Fault(
                    cause,
                    f"the bot used up that board's {self._budget:.1f} s {spent}, so the games that "
                    "were left on it are lost.",
                )
            case "turn":
                deed = f"used all {seconds:g} s of CPU time for one guess."
            case "wait" if answer.strip():
                cause, deed = "bad_answer", HELD_BACK
            case "wait":
                deed = f"neither computed nor answered for {self._limits.wait_seconds:g} s."
            case "memory":
                cause = "out_of_memory"
                deed = f"used more than {self._limits.memory_mib:,} MiB of memory."
            case None if status and any(sign in last_words for sign in _OUT_OF_MEMORY):
                cause, deed = "out_of_memory", "ran out of memory."
            case _:
                cause, deed = "crashed", _ending(status, last_words)
        return _Fault(cause, f"the bot {deed}\n{about_line(line)}")


def _ending(status: int, last_words: bytes) -> str:
    if any(sign in last_words for sign in _OUR_IMPORTS):
        return "imports our package contest or bots, which a hosted bot cannot use."
    number = -status if status < 0 else status - 128  # as the sandbox passes a signal on
    if number in signal.valid_signals():
        return f"crashed: {signal.strsignal(number)}."
    if status:
        return f"exited with status {status} instead of answering."
    return "ended without answering. It should answer each line until its input ends."
