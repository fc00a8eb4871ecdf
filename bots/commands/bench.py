"""`oracle-bot bench`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, TextIO

import typer
from rich.table import Table

from bots.commands.generators import GeneratorName, plan_option
from bots.commands.options import (
    USUAL,
    AsJson,
    Base,
    Effort,
    GuessSeconds,
    Jobs,
    Length,
    Opening,
    Oracle,
    Seed,
    StartSeconds,
    StrategyName,
    code_option,
)
from bots.commands.report import print_tally, showing_progress, solve_command, with_margin
from bots.commands.scheduling import (
    Contest,
    Preset,
    Raw,
    contests_schedule,
    label_of,
    ready_to_bench,
)
from bots.commands.terminal import out, printable, remark
from bots.offline import bench as offline
from bots.offline.bench import PlayedGame
from bots.offline.schedule import Schedule
from bots.offline.tally import Tally
from bots.strategies.bot import Bot
from bots.strategies.catalogue import resolve
from bots.strategies.program.process import ProgramLimits
from contest import Board, Code
from contest.competition.plan import BoardPlan
from contest.competition.statistics import Sample, combined_margin
from contest.game.board import MAX_GUESSES, UNIFORM
from contest.game.codes import MAX_LISTED
from contest.generators.sets import even_size, size_at_most

_DRAWN = 100  # games, where there is no even set of codes to play
_WORST_SHOWN = 3


@dataclass
class _Run:
    """Of one board."""

    plan: BoardPlan
    strategy: str
    games_file: TextIO | None
    tally: Tally = field(default_factory=lambda: Tally(games=0))
    worst: list[PlayedGame] = field(default_factory=list)

    def take(self, game: PlayedGame) -> None:
        worst = self.worst
        if len(worst) < _WORST_SHOWN or len(game.history) > len(worst[-1].history):
            others = (each for each in worst if each.code != game.code)
            worst[:] = sorted([*others, game], key=lambda each: -len(each.history))[:_WORST_SHOWN]
        if self.games_file:
            print(json.dumps(_as_json(game, self.plan)), file=self.games_file)

    def as_json(self) -> dict[str, Any]:
        return self.tally.as_json() | {
            "adjusted_mean": self.tally.adjusted_mean,
            "adjusted_sd": self.tally.adjusted_sd,
            "strategy": self.strategy,
            "base": self.plan.base,
            "length": self.plan.length,
            "generator": self.plan.board.generator,
            "oracle_type": self.plan.oracle_type,
            "worst_codes": [game.code for game in self.worst],
        }


def bench(
    context: typer.Context,
    base: Base = 6,
    length: Length = 4,
    generator: GeneratorName = UNIFORM,
    preset: Preset = None,
    contest: Contest = None,
    strategy: StrategyName = "auto",
    games: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="How many games to draw on each board. "
            "Otherwise the contest's, every code of an even set, or 100.",
        ),
    ] = None,
    oracle: Oracle = "fair",
    opening: Opening = None,
    seed: Seed = 0,
    effort: Effort = 1,
    max_guesses: Annotated[
        int, typer.Option(min=1, help="Where a game counts as lost.")
    ] = MAX_GUESSES,
    raw: Raw = False,
    games_file: Annotated[
        typer.FileTextWrite | None,
        typer.Option(lazy=False, help="Write each game to this file, as a line of JSON."),
    ] = None,
    guess_seconds: GuessSeconds = USUAL.guess_seconds,
    start_seconds: StartSeconds = USUAL.start_seconds,
    jobs: Jobs = USUAL.jobs,
    as_json: AsJson = False,
) -> None:
    """Measure a strategy offline, on one board or on those of a contest."""
    of_contest = contests_schedule(context, preset, contest)
    alone = replace(plan_option(Board(base, length), generator, oracle, max_guesses), games=_DRAWN)
    size = even_size(alone.recipe, alone.board) if oracle == "fair" else None
    schedule = of_contest or Schedule([alone], has_every_code=size is not None)
    first_guess = code_option("--opening", opening, Board(base, length))
    runs = [_Run(plan, resolve(strategy, plan.board), games_file) for plan in schedule.plans]
    limits = ProgramLimits(guess_seconds, start_seconds, jobs)
    with (
        showing_progress() as show,
        Bot(strategy, remark, seed=seed, effort=effort, limits=limits) as bot,
    ):
        # All first, so that a board beyond the strategy's reach is refused at once.
        ready = [ready_to_bench(bot, run.plan, first_guess) for run in runs]
        for number, (run, benched) in enumerate(zip(runs, ready, strict=True)):
            board, drawn = run.plan.board, schedule.games_on(run.plan, games)
            if drawn is None and size_at_most(run.plan.recipe, board) > MAX_LISTED:
                raise typer.BadParameter(
                    f"{board.label} has too many codes to play them all, so say how many to draw",
                    param_hint="--games",
                )
            # An exact mean has no luck in it, but each of its games still has.
            is_exact = offline.is_exact(benched, drawn)
            offline.play_games(
                *(benched, run.plan, run.tally),
                games=drawn,
                seed=(seed or 0) + number,
                on_progress=show,
                adjust=not raw and (not is_exact or as_json or games_file is not None),
                on_game=run.take,
            )

    if of_contest:
        (_print_score_as_json if as_json else _print_score)(schedule, runs)
    elif as_json:
        print(json.dumps(runs[0].as_json()))
    else:
        sampled = schedule.games_on(alone, games) is not None
        _print_board(runs[0], first_guess, sampled=sampled)


def _print_board(run: _Run, opening: Code | None, *, sampled: bool) -> None:
    board, oracle = run.plan.board, run.plan.oracle_type
    out.print(printable(f"{run.strategy} on {board.label} against the {oracle} oracle"))
    out.print("To watch its longest games:")
    for game in run.worst:
        command = solve_command(run.strategy, run.plan, game.code, opening)
        out.print(f"  {command}  # {len(game.history)} guesses")
    print_tally(run.tally, sampled=sampled)


def _print_score(schedule: Schedule, runs: Sequence[_Run]) -> None:
    card = schedule.scorecard([run.tally for run in runs])
    table = Table("board", "solved", "mean", "worst", "share", "weight", box=None)
    for number, run in enumerate(runs):
        tally = run.tally
        margin = combined_margin([Sample(tally.solved, tally.best_error)])
        table.add_row(
            label_of(run.plan),
            f"{tally.solved:,} of {tally.games:,}",
            "" if tally.best_mean is None else with_margin(tally.best_mean, margin),
            str(tally.worst or ""),
            *([f"{card.shares[number]:.0%}", f"{card.weights[number]:.2f}"] if card else []),
        )
    out.print(table)
    if card:
        out.print(f"Score: {with_margin(card.score, card.margin)}.", style="bold")
        out.print("One guess a game fewer on a board lowers it by about that board's weight.")
    else:
        out.print("There is no score until a game is solved on every board.", style="bold")
    if lost := sum(run.tally.lost for run in runs):
        out.print(f"It lost {lost:,} of the games. A bot that solves more ranks higher.")


def _print_score_as_json(schedule: Schedule, runs: Sequence[_Run]) -> None:
    card = schedule.scorecard([run.tally for run in runs])
    boards = [
        run.as_json() | {"share": card and card.shares[n], "weight": card and card.weights[n]}
        for n, run in enumerate(runs)
    ]
    figures = {"score": card and card.score, "score_margin": card and card.margin}
    print(json.dumps(figures | {"scoring": schedule.scoring, "boards": boards}))


def _as_json(game: PlayedGame, plan: BoardPlan) -> dict[str, object]:
    return {
        "base": plan.base,
        "code": game.code,
        "solved": game.solved,
        "attempts": len(game.history),
        "adjusted": None if game.luck is None else game.counts_as,
        "guesses": [{"guess": guess, **verdict._asdict()} for guess, verdict in game.history],
    }
