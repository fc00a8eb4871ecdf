"""Recipes, and how a number becomes a code.

Contests in progress and published audits depend on `Recipe.code_from`: it can never change.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random

from contest.game.board import UNIFORM, Board, Code

ANY = "."
SAMPLE_SIZE = 200
DRAWN_BYTES = 256
"""A code takes under 900 bits of these, which leaves no bias that anybody could measure."""


@dataclass(frozen=True, slots=True)
class Part:
    weight: int = 1
    palette: tuple[int, ...] | None = None
    """The digits that may be used, in rising order."""
    colours: int | None = None
    """So many of the palette are drawn first, and only those are used."""
    pattern: str = ANY
    """Equal letters get one colour, and different letters different ones. It repeats."""
    distinct: bool = False

    def palette_on(self, board: Board) -> Sequence[int]:
        return self.palette or range(board.base)

    def colours_on(self, board: Board) -> int:
        return self.colours or len(self.palette_on(board))

    def slots_on(self, board: Board) -> tuple[list[int], int]:
        """For each position the slot that gives its colour, and how many of those must differ.

        Slots count from 0, and those that must differ come first.
        """
        marks = list(islice(cycle(self.pattern), board.length))
        names = [position if mark == ANY else mark for position, mark in enumerate(marks)]
        letters = dict.fromkeys(mark for mark in marks if mark != ANY)
        slots = list(dict.fromkeys([*letters, *names]))
        return list(map(slots.index, names)), len(slots) if self.distinct else len(letters)


@dataclass(frozen=True, slots=True)
class Recipe:
    """A code comes from one of the parts. The public has a secret recipe without them."""

    name: str
    parts: tuple[Part, ...] = ()
    secret: bool = False

    @property
    def is_uniform(self) -> bool:
        return self.name == UNIFORM

    def code_from(self, number: int, board: Board) -> Code:
        """Each choice takes the remainder of the number, and leaves the quotient for the next."""

        def choose(options: int) -> int:
            nonlocal number
            number, chosen = divmod(number, options)
            return chosen

        ticket = choose(sum(part.weight for part in self.parts))
        for part in self.parts:
            if (ticket := ticket - part.weight) < 0:
                break
        palette = list(part.palette_on(board))
        if part.colours:
            palette = [palette.pop(choose(len(palette))) for _ in range(part.colours)]
        slots, different = part.slots_on(board)
        unused = list(palette)
        colours = [
            unused.pop(choose(len(unused))) if slot < different else palette[choose(len(palette))]
            for slot in range(max(slots) + 1)
        ]
        return tuple(colours[slot] for slot in slots)

    def draw(self, board: Board, random: Random) -> Code:
        return self.code_from(random.getrandbits(8 * DRAWN_BYTES), board)

    def for_bots(self, board: Board, seed: int = 0) -> Board:
        """The board with this generator's name, and a sample of its codes."""
        random = Random(f"sample {seed}")
        sample = tuple(self.draw(board, random) for _ in range(SAMPLE_SIZE))
        return Board(board.base, board.length, self.name, sample)

    @property
    def lines(self) -> list[str]:
        """All of it, as the commitment has it."""
        return [
            f"generator {self.name}",
            *(
                f"part {part.weight} {','.join(map(str, part.palette or ())) or '-'} "
                f"{part.colours or '-'} {part.pattern} {'distinct' if part.distinct else '-'}"
                for part in self.parts
            ),
        ]


EVERY_CODE = Recipe(UNIFORM, (Part(),))


def with_sample(board: Board) -> Board:
    """One that was given none has uniform codes, which need no server to draw."""
    return board if board.sample else replace(board, sample=EVERY_CODE.for_bots(board).sample)


def sample_text(sample: Sequence[Code]) -> str:
    return "".join(f"{' '.join(map(str, code))}\n" for code in sample)
