"""What a team is told of its bot's run. However much the bot prints, it stays small."""

import re
import threading
from collections import Counter
from typing import IO

MAX_NOTES_LENGTH = 4_000

_LAST_NOTE_LENGTH = 300
_LAST_WORDS = 2**16  # bytes, which hold a long stack trace
_COLOURS = re.compile(r"\x1b\[[\d;]*m|\r")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


class Log:
    """The judge's notes, and then the beginning and the end of what was printed."""

    def __init__(self, output_bytes: int) -> None:
        self._half = output_bytes // 2
        self._notes: dict[str, str] = {}
        self._times = Counter[str]()
        self._head, self._tail, self._left_out = b"", b"", 0
        self._lock = threading.Lock()

    def note(self, text: str) -> None:
        """Of those with the same first line, only the first is kept whole."""
        first_line, _, details = text.partition("\n")
        with self._lock:
            self._notes.setdefault(first_line, details.strip())
            self._times[first_line] += 1

    def take_in(self, stream: IO[bytes]) -> bytes:
        """Reads an unbuffered stream until it ends, and returns its last few lines."""
        last = b""
        with stream:
            while more := stream.read(2**16):
                self._take(more)
                last = (last + more)[-_LAST_WORDS:]
        return last

    @property
    def text(self) -> str:
        with self._lock:
            parts = [self._whole_note(first_line) for first_line in self._notes]
            gap = f"\n[{self._left_out:,} bytes left out]\n" if self._left_out else ""
            output = (self._head + gap.encode() + self._tail).decode(errors="replace").rstrip()
        notes = "\n\n".join(parts)
        if len(notes) > MAX_NOTES_LENGTH:  # the last one says how it ended
            first = notes[: MAX_NOTES_LENGTH - _LAST_NOTE_LENGTH]
            notes = f"{first}\n[...]\n\n{parts[-1][:_LAST_NOTE_LENGTH]}"
        text = "\n\n".join(filter(None, [notes, output and f"Error output:\n{output}"]))
        return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", _COLOURS.sub("", text))

    def _whole_note(self, first_line: str) -> str:
        times = self._times[first_line]
        again = f" This happened {times} times." if times > 1 else ""
        return f"{first_line}{again}\n{self._notes[first_line]}".strip()

    def _take(self, more: bytes) -> None:
        with self._lock:
            room = self._half - len(self._head)
            self._head += more[:room]
            tail = self._tail + more[room:]
            self._tail = tail[-self._half :]
            self._left_out += len(tail) - len(self._tail)
