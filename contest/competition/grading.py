"""Points for a gradebook, from a team's result."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from contest.competition.results import BoardResult, EntryResult
from contest.competition.standings import Score

_TOP_POINTS = 10
_STEP = 2
_LEAST_GAP = 0.02  # between yardsticks, as a share: nearer ones are the same standard
_YARDSTICKS = 3


class Band(NamedTuple):
    at_most: float
    """The highest score, or else mean, that fits."""
    points: float


class Mark(NamedTuple):
    """What a result earns."""

    figure: float | None
    """The score, or else the mean, with the unsolved games counted in."""
    band: Band | None
    """The first that fits."""
    near_edge: float | None
    """The nearest edge of a band, if the same bot on other codes might have crossed it."""
    points: float


def mark_of(result: EntryResult, bands: Sequence[Band], penalty: float = 0) -> Mark:
    """The band's points, times the share of games solved, less a `penalty` in per cent."""
    whole = replace(result, boards=tuple(map(_as_if_solved, result.boards)))
    figure, margin = whole.figure, whole.figure_margin
    if figure is None or not result.total.solved:
        return Mark(None, None, None, 0)
    band = next((band for band in bands if figure <= band.at_most), None)
    edges = [each.at_most for each in bands if margin and abs(each.at_most - figure) <= margin]
    share = result.total.solved / result.games * (100 - penalty) / 100
    return Mark(
        figure,
        band,
        min(edges, key=lambda edge: abs(edge - figure), default=None),
        round(band.points * share, 2) if band else 0,
    )


def suggest_bands(yardsticks: Iterable[float], most_guesses: int) -> list[Band]:
    """From the figures of known bots. Each edge lies half-way to the next bot, as far from luck's
    reach as it can, and the last band takes everybody else.
    """
    figures: list[float] = []
    for figure in sorted(yardsticks):
        if not figures or figure > figures[-1] * (1 + _LEAST_GAP):
            figures.append(figure)
    edges = [(better + worse) / 2 for better, worse in pairwise(figures)][: _YARDSTICKS - 1]
    if figures:
        edges.append(figures[-1] * (1 + _LEAST_GAP))
    edges = [*(round(edge, 2) for edge in edges if edge < most_guesses), most_guesses]
    return [Band(edge, _TOP_POINTS - _STEP * place) for place, edge in enumerate(edges)]


def _as_if_solved(board: BoardResult) -> BoardResult:
    """An unsolved game takes one guess more than the longest solved one, or else all that it may.

    Left out, it would reward a bot for giving up its hard games.
    """
    tally = Score(board.tally.histogram.copy())
    if unsolved := board.plan.games - tally.solved:
        guesses = tally.worst + 1 if tally.worst else board.plan.max_guesses
        tally.count(guesses, solved=True, games=unsolved)
    return board._replace(tally=tally)
