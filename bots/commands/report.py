"""Shows a run of many games: a progress bar while it lasts, and its tally at the end."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from math import ceil, sqrt
from time import monotonic

from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Table
from rich.text import Text

from bots.commands.generators import as_option
from bots.commands.terminal import counted, err, out, printable, remark
from bots.offline.tally import Tally
from contest import Code
from contest.competition.plan import BoardPlan

_MAX_BARS = 16
_BAR_WIDTH = 40
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 5.0


@contextmanager
def showing_progress() -> Iterator[Callable[[Tally], None]]:
    """A bar on standard error, or a line now and then if that is no terminal.

    What a team's bot prints meanwhile goes there too, to keep standard output for the result.
    """
    progress = Progress(
        SpinnerColumn(),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("games, {task.fields[attempts]:,} guesses"),
        TimeElapsedColumn(),
        console=err,
        transient=True,
        disable=not err.is_terminal,
    )
    task = progress.add_task("", total=None, attempts=0)
    interval = _REDRAW_SECONDS if err.is_terminal else _LOG_SECONDS
    due = 0.0 if err.is_terminal else monotonic() + interval

    def show(tally: Tally) -> None:
        nonlocal due
        if monotonic() < due:
            return
        due = monotonic() + interval
        progress.update(task, completed=tally.finished, total=tally.games, attempts=tally.attempts)
        if progress.disable:
            remark(f"{tally.finished:,} of {tally.games:,} games, {tally.attempts:,} guesses")

    with progress, redirect_stdout(sys.stderr):
        yield show


def print_json(tally: Tally, **more: object) -> None:
    print(json.dumps(tally.as_json() | more))


def print_tally(tally: Tally, *, sampled: bool) -> None:
    """The histogram and the totals. The mean of a sample comes with its 95% interval."""
    solved = f"Solved {tally.solved:,} of {counted(tally.games, 'game', 'games')}"
    if not tally.solved:
        out.print(f"{solved} ({tally.seconds:.2f} s).", style="bold")
        return
    error = tally.standard_error if sampled else None
    margin = f" ± {1.96 * error:.3f}" if error else ""
    out.print(_histogram(tally))
    out.print(
        f"{solved} in {counted(tally.guesses, 'guess', 'guesses')}: "
        f"mean {tally.mean:.3f}{margin}, worst {tally.worst} ({tally.seconds:.2f} s).",
        style="bold",
    )
    if tally.adjusted_mean is not None:
        spread = tally.adjusted_sd if sampled else None
        margin = "" if spread is None else f" ± {1.96 * spread / sqrt(tally.solved):.3f}"
        out.print(f"With the luck taken out: mean {tally.adjusted_mean:.3f}{margin}.")


def with_margin(figure: float, margin: float | None, sign: str = "") -> str:
    return f"{figure:{sign}.3f} ± {margin:.3f}" if margin else f"{figure:{sign}.3f}"


def solve_command(strategy: str, plan: BoardPlan, code: Code, opening: Code | None = None) -> str:
    """For the user's shell."""
    words = ["oracle-bot", "solve", "--strategy", strategy, "--base", str(plan.base)]
    words += ["--length", str(plan.length), "--code", ",".join(map(str, code))]
    words += [] if plan.recipe.is_uniform else ["--generator", as_option(plan.generator)]
    words += ["--opening", ",".join(map(str, opening))] if opening else []
    return printable(subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words))


def _histogram(tally: Tally) -> Table:
    best, worst = min(tally.histogram), max(tally.histogram)
    step = ceil((worst - best + 1) / _MAX_BARS)
    bins = [range(first, first + step) for first in range(best, worst + 1, step)]
    heights = [sum(tally.histogram[guesses] for guesses in span) for span in bins]
    table = Table(box=None)
    table.add_column("guesses", justify="right")
    table.add_column("games", justify="right")
    table.add_column(no_wrap=True, overflow="crop")
    block = "#" if out.options.ascii_only else "█"
    for span, games in zip(bins, heights, strict=True):
        label = str(span[0]) if step == 1 else f"{span[0]}-{span[-1]}"
        bar = block * ceil(_BAR_WIDTH * games / max(heights))
        table.add_row(label, f"{games:,}", Text(bar, "cyan"))
    return table
