"""Draws a game turn by turn. A peg always shows its digit, so colour is never the only cue."""

from collections.abc import Sequence
from colorsys import hls_to_rgb
from math import log10

from rich.color import Color
from rich.style import Style
from rich.text import Text

from bots.commands.terminal import counted, out
from contest import Board, Turn, Verdict, consistent
from contest.competition.plan import BoardPlan
from contest.game.codes import MAX_LISTED
from contest.game.evidence import Evidence
from contest.generators import spelling
from contest.generators.sets import codes_of, possible_among, size_at_most

_GOLDEN_TURN = 0.381966  # keeps each next hue far from all earlier ones
_CLASSIC_HUES = (0.0, 0.6, 0.33, 0.15, 0.78, 0.5, 0.08, 0.9)
_MAX_WIDE_PEGS = 6  # a turn then fits 80 columns
_MAX_KEY_PEGS = 10
_SEARCH_STEPS = 2**20
_SEARCH_LIMIT = 2**16


def pegs(digits: Sequence[int], board: Board) -> Text:
    width = len(str(board.base - 1))
    padding = " " if board.length <= _MAX_WIDE_PEGS else ""
    return Text(" ").join(
        Text(f"{padding}{digit:>{width}}{padding}", _style(digit)) for digit in digits
    )


def _style(digit: int) -> Style:
    hue = _CLASSIC_HUES[digit] if digit < len(_CLASSIC_HUES) else digit * _GOLDEN_TURN % 1
    lightness = 0.65 if digit < len(_CLASSIC_HUES) else 0.82
    red, green, blue = (255 * part for part in hls_to_rgb(hue, lightness, 0.9))
    return Style(color="#000000", bgcolor=Color.from_rgb(red, green, blue))


def key_pegs(verdict: Verdict, board: Board) -> Text:
    """A verdict as in the board game, or nothing where the pegs would be too many to count."""
    if board.length > _MAX_KEY_PEGS:
        return Text()
    full, partial, empty = "Xo." if out.options.ascii_only else "●○·"
    keys = full * verdict.full + partial * verdict.partial
    return Text(keys.ljust(board.length, empty) + "  ", "bold")


def in_words(verdict: Verdict) -> str:
    return f"{verdict.full} full, {verdict.partial} partial"


def size_of(plan: BoardPlan) -> str:
    size = size_at_most(plan.recipe, plan.board)
    shown = f"{size:,}" if size < 10**12 else f"about 10^{log10(size):.0f}"
    if size == plan.board.size >= 10**12:
        shown = f"{plan.base}^{plan.length}"
    return f"at most {shown}" if plan.recipe.parts[1:] else shown


def rules_of(plan: BoardPlan) -> str:
    is_uniform = plan.recipe.is_uniform
    return (
        "Digits may repeat." if is_uniform else " ".join(spelling.in_words(plan.recipe, plan.board))
    )


class Scoresheet:
    def __init__(self, plan: BoardPlan) -> None:
        self._board, self._recipe = board, recipe = plan.board, plan.recipe
        self._history: list[Turn] = []
        is_listed = size_at_most(recipe, board) <= MAX_LISTED
        self._candidates = codes_of(recipe, board) if is_listed else None

    @property
    def codes_left(self) -> int | None:
        """None while they are too many, or too hard to find, to be counted."""
        return None if self._candidates is None else len(self._candidates)

    def add(self, turn: Turn) -> None:
        self._history.append(turn)
        self._narrow(turn)
        line = Text.assemble(
            f"{len(self._history):>3}. ",
            pegs(turn.guess, self._board),
            "  ",
            key_pegs(turn.verdict, self._board),
            in_words(turn.verdict),
        )
        if self.codes_left is not None and not turn.wins:
            line.append(f"  {counted(self.codes_left, 'code', 'codes')} left", "dim")
        out.print(line)

    def _narrow(self, turn: Turn) -> None:
        if self._candidates is not None:
            self._candidates = consistent(self._candidates, [turn])
            return
        from contest.game.search import search  # imports Numba

        evidence = Evidence.of(self._board, self._history)
        found, complete = search(evidence, _SEARCH_STEPS, _SEARCH_LIMIT)
        if complete:
            self._candidates = possible_among(self._recipe, self._board, found)
