"""`oracle-bot compare`."""

import json
from typing import Annotated

import typer

from bots.commands.bench import ready_to_bench
from bots.commands.options import (
    STRATEGY_HELP,
    USUAL,
    AsJson,
    Base,
    GuessSeconds,
    Jobs,
    Length,
    Seed,
    StartSeconds,
)
from bots.commands.report import showing_progress, solve_command
from bots.commands.terminal import counted, out, printable, remark
from bots.offline import bench as offline
from bots.offline.bench import PlayedGame
from bots.offline.compare import Comparison, compare_games
from bots.offline.tally import Tally
from bots.strategies.bot import Bot
from bots.strategies.program.process import ProgramLimits
from contest import Board

_EVERY_CODE_UP_TO = 2_000
_DRAWN_GAMES = 300
_MAX_GAMES = 100_000


def compare(
    first: Annotated[str, typer.Argument(metavar="A", help=STRATEGY_HELP)],
    second: Annotated[str, typer.Argument(metavar="B", help="The one to compare it with.")],
    base: Base = 6,
    length: Length = 4,
    games: Annotated[
        int | None,
        typer.Option(
            min=1, max=_MAX_GAMES, help="How many codes to draw. Otherwise all of a small board."
        ),
    ] = None,
    seed: Seed = 0,
    guess_seconds: GuessSeconds = USUAL.guess_seconds,
    start_seconds: StartSeconds = USUAL.start_seconds,
    jobs: Jobs = USUAL.jobs,
    as_json: AsJson = False,
) -> None:
    """Play two strategies on the same codes, and say which is better."""
    board, limits = Board(base, length), ProgramLimits(guess_seconds, start_seconds, jobs)
    if games is None and board.size > _EVERY_CODE_UP_TO:
        games = _DRAWN_GAMES
    played: tuple[list[PlayedGame], list[PlayedGame]] = [], []
    with (
        showing_progress() as show,
        Bot(first, remark, seed=seed, limits=limits) as one,
        Bot(second, remark, seed=seed, limits=limits) as other,
    ):
        strategies = [ready_to_bench(bot, board) for bot in (one, other)]
        tallies = [
            offline.bench(
                each,
                board,
                games=games,
                seed=seed,
                on_progress=show,
                adjust=True,
                on_game=own.append,
            )
            for each, own in zip(strategies, played, strict=True)
        ]
    comparison = compare_games(*played)
    verdict = _verdict(comparison, *tallies)
    if as_json:
        a, b = (each.as_json() | {"adjusted_mean": each.adjusted_mean} for each in tallies)
        worst_codes = [game.code for game, _ in comparison.worst]
        figures = {"difference": comparison.difference, "margin": comparison.margin}
        print(
            json.dumps(figures | {"worst_codes": worst_codes, "verdict": verdict, "a": a, "b": b})
        )
        return
    out.print(f"{counted(tallies[0].games, 'game', 'games')} of {board}, on the same codes")
    for letter, name, tally in zip("AB", (first, second), tallies, strict=True):
        out.print(printable(f"{letter}: {name}: {_figures(tally)}"))
    margin = "" if comparison.margin is None else f" ± {comparison.margin:.3f}"
    out.print(f"A less B: {comparison.difference:+.3f}{margin} guesses a game.")
    out.print(verdict, style="bold")
    if comparison.worst:
        out.print("To watch the games in which A does worst against B:")
    for mine, theirs in comparison.worst:
        counts = f"{len(mine.history)} guesses against {len(theirs.history)}"
        out.print(f"  {solve_command(first, board, mine.code)}  # {counts}")


def _figures(tally: Tally) -> str:
    parts = [f"lost {tally.lost:,}"] if tally.lost else []
    if tally.solved:
        parts += [f"mean {tally.mean:.3f}", f"worst {tally.worst}"]
    if tally.adjusted_mean is not None:
        parts.append(f"{tally.adjusted_mean:.3f} with the luck taken out")
    return ", ".join(parts)


def _verdict(comparison: Comparison, first: Tally, second: Tally) -> str:
    if first.solved != second.solved:  # as on a leaderboard
        return f"{'A' if first.solved > second.solved else 'B'} is better: it solves more games."
    if comparison.is_clear:
        return f"{'A' if comparison.difference < 0 else 'B'} is better: it needs fewer guesses."
    if comparison.margin == comparison.difference == 0:
        return "There is no difference between them in these games."
    return "It is too close to call. More --games may tell them apart."
