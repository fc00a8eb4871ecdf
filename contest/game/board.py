"""A board, and the codes that fit on it."""

import operator
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeAlias

Code: TypeAlias = tuple[int, ...]
"""A code or a guess: one digit for each position, counted from 0."""

MAX_BASE = 255  # a digit is stored as one byte
MAX_LENGTH = 40
MAX_GUESSES = 5_000  # in one game
UNIFORM = "uniform"  # the generator that draws every code alike


class InvalidCode(ValueError):
    """Some digits are not a code of the board. The message says why."""


@dataclass(frozen=True, slots=True)
class Board:
    """Codes of `length` digits, each from 0 to `base` - 1. Digits may repeat."""

    base: int
    length: int
    generator: str = field(default=UNIFORM, compare=False, repr=False)
    """For a bot: the name of what draws the codes. Boards that differ only in that are equal."""
    sample: tuple[Code, ...] = field(default=(), compare=False, repr=False)
    """Likewise: some codes of that generator."""

    def __post_init__(self) -> None:
        if not 1 <= self.base <= MAX_BASE:
            raise ValueError(f"base must be from 1 to {MAX_BASE}, not {self.base}")
        if not 1 <= self.length <= MAX_LENGTH:
            raise ValueError(f"length must be from 1 to {MAX_LENGTH}, not {self.length}")

    def __str__(self) -> str:
        return f"{self.base}x{self.length}"

    @property
    def key(self) -> tuple[int, int, str]:
        """Tells generators apart too."""
        return self.base, self.length, self.generator

    @property
    def label(self) -> str:
        return f"{self} {self.generator}".removesuffix(f" {UNIFORM}")

    @property
    def size(self) -> int:
        """How many codes there are."""
        return int(self.base**self.length)

    def check(self, digits: Sequence[int]) -> Code:
        """Return the digits as a tuple of plain integers, or raise `InvalidCode`."""
        try:
            code = tuple(map(operator.index, digits))
        except TypeError:
            raise InvalidCode(f"needs {self.length} integers, not {reprlib.repr(digits)}") from None
        if len(code) != self.length:
            raise InvalidCode(f"needs {self.length} digits, not {len(code)}")
        for digit in code:
            if not 0 <= digit < self.base:
                raise InvalidCode(
                    f"has {digit} at index {code.index(digit)}, "
                    f"but digits run from 0 to {self.base - 1}"
                )
        return code

    def index_of(self, code: Sequence[int]) -> int:
        """The code's digits read as one number in the board's base."""
        index = 0
        for digit in self.check(code):
            index = index * self.base + digit
        return index

    def code_at(self, index: int) -> Code:
        """The inverse of `index_of`."""
        if not 0 <= index < self.size:
            raise ValueError(f"a code's index on {self} runs from 0 to {self.size - 1}")
        digits = [0] * self.length
        for position in reversed(range(self.length)):
            index, digits[position] = divmod(index, self.base)
        return tuple(digits)

    def random_code(self, random: Random) -> Code:
        return self.code_at(random.randrange(self.size))
