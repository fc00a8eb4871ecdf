"""A program as a strategy, named as `run:COMMAND`."""

import hashlib
import os
import shlex
import subprocess
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import shorten

from bots.strategies.interface import Player, StrategyError
from bots.strategies.program.process import Copy, NoAnswer, ProgramLimits
from contest import Board, Code, InvalidCode, Turn
from contest.generators.recipe import sample_text, with_sample

PREFIX = "run:"

_LINE_SHOWN = 2_000
_ANSWER_SHOWN = 100


def is_program(name: str) -> bool:
    return name.startswith(PREFIX)


class ProgramPool:
    """The copies of one command. Each has its board and generator, and answers any game there."""

    def __init__(self, name: str, limits: ProgramLimits) -> None:
        self.name = name
        self.limits = limits
        self.thinking_about: bytes | None = None
        self._words = _words_of(name.removeprefix(PREFIX))
        self._idle: dict[Hashable, list[Copy]] = defaultdict(list)
        self._samples = TemporaryDirectory(prefix="oracle-bot-", ignore_cleanup_errors=True)
        self._all: list[Copy] = []
        self._starting = threading.Lock()
        self._end_all = weakref.finalize(
            self, _end, self._all, self._samples
        )  # also when Python exits

    def close(self) -> None:
        with self._starting:
            self._end_all()

    def guess(self, board: Board, line: bytes) -> Code:
        try:
            copy = self._idle[board.key].pop()
        except IndexError:
            copy = self._start(board)
        self.thinking_about = line
        try:
            guess = guess_in(copy.answer_to(line), board)
        except NoAnswer as fault:
            copy.end()
            raise StrategyError(f"{self.name} {fault}\n\n{about_line(line)}") from None
        self.thinking_about = None
        self._idle[board.key].append(copy)
        return guess

    @property
    def short_name(self) -> str:
        return Path([self._words[0], *map(str, self._files())][-1]).stem

    @property
    def fingerprint(self) -> str:
        """A few letters that change with the command, or with a file that it names."""
        digest = hashlib.sha256(self.name.encode(errors="replace"))
        for file in self._files():
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
        return digest.hexdigest()[:6]

    def _files(self) -> list[Path]:
        names = (word + ending for word in self._words for ending in ("", ".class", ".exe"))
        return [Path(name) for name in names if os.path.isfile(name)]  # noqa: PTH113 - never raises

    def _start(self, board: Board) -> Copy:
        with self._starting:
            if not self._end_all.alive:
                raise StrategyError(f"{self.name} has been stopped")
            sample = Path(self._samples.name, f"{len(self._all)}.txt")
            sample.write_bytes(sample_text(with_sample(board).sample).encode())
            variables = os.environ | variables_for(board, str(sample))
            try:
                pipe = subprocess.PIPE
                process = subprocess.Popen(
                    self._words, stdin=pipe, stdout=pipe, env=variables, start_new_session=True
                )
                self._all.append(Copy(process, self.limits))
            except OSError as error:
                is_here = os.path.isfile(self._words[0]) and os.sep not in self._words[0]  # noqa: PTH113
                advice = (
                    f" For the file in this folder, write ./{self._words[0]}" if is_here else ""
                )
                raise StrategyError(
                    f"cannot start {self._words[0]}: {error.strerror}.{advice}"
                ) from None
            return self._all[-1]


class ProgramStrategy:
    def __init__(self, program: ProgramPool, board: Board, opening: Code | None = None) -> None:
        self.jobs = program.limits.jobs
        self._program = program
        self._board = board
        self._opening = opening

    def new_player(self) -> Player:
        line_for = line_writer(self._board)

        def next_guess(history: Sequence[Turn]) -> Code:
            if self._opening and not history:
                return self._opening
            return self._program.guess(self._board, line_for(history))

        return next_guess


def variables_for(board: Board, sample_path: str) -> dict[str, str]:
    return {"ORACLE_GENERATOR": board.generator, "ORACLE_SAMPLE": sample_path}


def line_writer(board: Board) -> Callable[[Sequence[Turn]], bytes]:
    """For one game, whose turns it then spells out only once."""
    turns: list[str] = []

    def line_for(history: Sequence[Turn]) -> bytes:
        for guess, verdict in history[len(turns) :]:
            turns.append(" " + " ".join(map(str, guess + verdict)))
        return f"{board.base} {board.length} {len(turns)}{''.join(turns)}\n".encode()

    return line_for


def about_line(line: bytes) -> str:
    return f"It was sent this line:\n{shorten(line.decode(), _LINE_SHOWN)}"


def guess_in(answer: bytes, board: Board) -> Code:
    try:
        digits = list(map(int, answer.split()))
        if b"\n" not in answer.strip():
            return board.check(digits)
        fault = "is more than one line. Print anything else to standard error"
    except InvalidCode as invalid:
        fault = f"{invalid}. Put spaces between the digits"
        if len(digits) == board.length:
            from_one = min(digits) >= 1 and max(digits) == board.base
            fault = f"{invalid}{'. Colours count from 0, not from 1' if from_one else ''}"
    except ValueError:
        fault = (
            f"is not {board.length} whole numbers with spaces between them. Print anything else "
            "to standard error"
        )
    shown = answer[:_ANSWER_SHOWN].decode(errors="replace").strip()
    raise NoAnswer(f"answered {shown!r}, which {fault}.")


def _words_of(command: str) -> list[str]:
    """As a shell would split it. On Windows a backslash belongs to a path."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as fault:
        raise StrategyError(f"cannot read the command {command!r}: {str(fault).lower()}") from None
    if not words:
        raise StrategyError('name the command too, as in "run:java Bot.java"')
    return list(map(os.path.expanduser, words))


def _end(copies: list[Copy], samples: TemporaryDirectory[str]) -> None:
    for copy in copies:
        copy.end()
    samples.cleanup()
