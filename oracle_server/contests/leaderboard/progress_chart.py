"""The geometry of the chart that shows each team's result over the event."""

from collections.abc import Sequence
from datetime import datetime
from itertools import chain, repeat
from math import exp, log
from typing import NamedTuple

from oracle_server.contests.leaderboard.race_chart import Scale, in_words, spread
from oracle_server.contests.standings.progress import Course, Step

LEFT, RIGHT, TOP, BOTTOM = 56, 760, 16, 300  # as progress.html draws them
NAMED_TEAMS = 12
_TICKS = 5


class Staircase(NamedTuple):
    course: Course
    path: str
    dots: list[tuple[int, int, Step]]
    peg_y: int | None
    """Where its label is. Only the leaders have one."""


class ProgressChart(NamedTuple):
    began: datetime
    duration: str
    ticks: list[tuple[int, str]]
    staircases: list[Staircase]


def draw_progress(courses: Sequence[Course]) -> ProgressChart | None:
    steps = [step for course in courses for step in course.steps]
    if not steps:
        return None
    began, last = min(step.at for step in steps), max(step.at for step in steps)
    seconds = max(1.0, (last - began).total_seconds())
    x = Scale(0, 1.06 * seconds, LEFT, RIGHT)
    # First tries lie far from the leaders, who lie close together. So the axis is the logarithm
    # of the distance from a point just beyond the best.
    best, worst = min(step.figure for step in steps), max(step.figure for step in steps)
    beyond = 0.98 * best
    low, high = log(best - beyond), log(max(worst, 1.02 * best) - beyond)
    y = Scale(low, high, TOP, BOTTOM)
    heights = [low + (high - low) * tick / (_TICKS - 1) for tick in range(_TICKS)]
    dots = [
        [
            (x((step.at - began).total_seconds()), y(log(step.figure - beyond)), step)
            for step in course.steps
        ]
        for course in courses
    ]
    pegs = spread([own[-1][1] for own in dots[:NAMED_TEAMS]], BOTTOM)
    return ProgressChart(
        began,
        in_words(round(seconds)),
        [(y(height), f"{beyond + exp(height):.2f}") for height in heights],
        [
            Staircase(course, _path(own), own, peg_y)
            for course, own, peg_y in zip(courses, dots, chain(pegs, repeat(None)), strict=False)
        ],
    )


def _path(dots: Sequence[tuple[int, int, Step]]) -> str:
    (first_x, first_y, _), *later = dots
    return f"M{first_x} {first_y}{''.join(f'H{x}V{y}' for x, y, _ in later)}H{RIGHT}"
