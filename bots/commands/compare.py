"""`oracle-bot compare`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Annotated, Any

import typer

from bots.commands.generators import GeneratorName, plan_option
from bots.commands.options import (
    STRATEGY_HELP,
    USUAL,
    AsJson,
    Base,
    Effort,
    GuessSeconds,
    Jobs,
    Length,
    Seed,
    StartSeconds,
)
from bots.commands.report import showing_progress, solve_command, with_margin
from bots.commands.scheduling import (
    Contest,
    Preset,
    Raw,
    contests_schedule,
    label_of,
    ready_to_bench,
)
from bots.commands.terminal import counted, out, printable, remark
from bots.offline.compare import Comparison
from bots.offline.match import MAX_GAMES, Match
from bots.offline.schedule import Schedule
from bots.offline.tally import Tally
from bots.strategies.bot import Bot
from bots.strategies.program.process import ProgramLimits
from contest import Board
from contest.game.board import UNIFORM
from contest.generators.sets import even_size

_EVERY_CODE_UP_TO = 2_000
_DRAWN_GAMES = 300


def compare(
    context: typer.Context,
    first: Annotated[str, typer.Argument(metavar="A", help=STRATEGY_HELP)],
    second: Annotated[str, typer.Argument(metavar="B", help="The one to compare it with.")],
    base: Base = 6,
    length: Length = 4,
    generator: GeneratorName = UNIFORM,
    preset: Preset = None,
    contest: Contest = None,
    games: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MAX_GAMES,
            help="How many codes to draw on each board. "
            "Otherwise the contest's, or all of a small board.",
        ),
    ] = None,
    until_clear: Annotated[
        bool, typer.Option("--until-clear", help="Play on until one is better, or both are alike.")
    ] = False,
    seed: Seed = 0,
    effort: Effort = 1,
    raw: Raw = False,
    guess_seconds: GuessSeconds = USUAL.guess_seconds,
    start_seconds: StartSeconds = USUAL.start_seconds,
    jobs: Jobs = USUAL.jobs,
    as_json: AsJson = False,
) -> None:
    """Play two strategies on the same codes, and say which is better."""
    of_contest = contests_schedule(context, preset, contest)
    alone = replace(plan_option(Board(base, length), generator), games=_DRAWN_GAMES)
    is_small = (even_size(alone.recipe, alone.board) or inf) <= _EVERY_CODE_UP_TO
    schedule = of_contest or Schedule([alone], has_every_code=is_small)
    limits = ProgramLimits(guess_seconds, start_seconds, jobs)
    with (
        showing_progress() as show,
        Bot(first, remark, seed=seed, effort=effort, limits=limits) as one,
        Bot(second, remark, seed=seed, effort=effort, limits=limits) as other,
    ):
        strategies = [
            [ready_to_bench(bot, plan) for plan in schedule.plans] for bot in (one, other)
        ]
        match = Match(schedule, strategies, seed=seed or 0, adjust=not raw, on_progress=show)
        if until_clear:
            for comparison in match.play_until_clear(games):
                remark(f"After {match.games:,} games, A less B: {_difference(comparison)}")
        else:
            comparison = match.play(games)
    verdict = _verdict(match, comparison, until_clear=until_clear)
    if as_json:
        print(json.dumps(_as_json(match, comparison, verdict, has_score=of_contest is not None)))
    else:
        _print(match, comparison, verdict, (first, second), has_score=of_contest is not None)


def _print(
    match: Match, comparison: Comparison, verdict: str, names: Sequence[str], *, has_score: bool
) -> None:
    plans = match.schedule.plans
    for plan, part, *tallies in zip(plans, comparison.parts, *match.tallies, strict=True):
        adds = f", add {part:+.3f} to the difference" if has_score else ""
        games = counted(tallies[0].games, "game", "games")
        out.print(f"{games} of {label_of(plan)}, on the same codes{adds}")
        for letter, name, tally in zip("AB", names, tallies, strict=True):
            out.print(printable(f"{letter}: {name}: {_figures(tally)}"))
    if has_score:
        cards = zip("AB", map(match.schedule.scorecard, match.tallies), strict=True)
        scores = (f"{x} {with_margin(c.score, c.margin) if c else 'has none'}" for x, c in cards)
        out.print(f"Scores: {', '.join(scores)}.")
    out.print(f"A less B: {_difference(comparison)}{'' if has_score else ' guesses a game'}.")
    out.print(verdict, style="bold")
    if comparison.worst:
        out.print("To watch the games in which A does worst against B:")
    for number, mine, theirs in comparison.worst:
        counts = f"{len(mine.history)} guesses against {len(theirs.history)}"
        out.print(f"  {solve_command(names[0], plans[number], mine.code)}  # {counts}")


def _as_json(
    match: Match, comparison: Comparison, verdict: str, *, has_score: bool
) -> dict[str, Any]:
    def figures(tallies: Sequence[Tally]) -> dict[str, Any]:
        boards = [each.as_json() | {"adjusted_mean": each.adjusted_mean} for each in tallies]
        if not has_score:
            return boards[0]
        card = match.schedule.scorecard(tallies)
        return {
            "score": card and card.score,
            "score_margin": card and card.margin,
            "boards": boards,
        }

    parts = [
        {
            "base": plan.base,
            "length": plan.length,
            "generator": plan.board.generator,
            "difference": part,
        }
        for plan, part in zip(match.schedule.plans, comparison.parts, strict=True)
    ]
    return {
        "difference": comparison.difference,
        "margin": comparison.margin,
        "games_needed": comparison.games_needed,
        "worst_codes": [pair.first.code for pair in comparison.worst],
        "verdict": verdict,
        "a": figures(match.tallies[0]),
        "b": figures(match.tallies[1]),
    } | ({"boards": parts} if has_score else {})


def _difference(comparison: Comparison) -> str:
    return with_margin(comparison.difference, comparison.margin, sign="+")


def _figures(tally: Tally) -> str:
    parts = [f"lost {tally.lost:,}"] if tally.lost else []
    if tally.solved:
        parts += [f"mean {tally.mean:.3f}", f"worst {tally.worst}"]
    if tally.adjusted_mean is not None:
        parts.append(f"{tally.adjusted_mean:.3f} with the luck taken out")
    return ", ".join(parts)


def _verdict(match: Match, comparison: Comparison, *, until_clear: bool) -> str:
    if match.lead_in_solved:  # as on a leaderboard
        return f"{'A' if match.lead_in_solved > 0 else 'B'} is better: it solves more games."
    if comparison.is_clear:
        return f"{'A' if comparison.difference < 0 else 'B'} is better: it needs fewer guesses."
    if comparison.margin == comparison.difference == 0:
        return "There is no difference between them in these games."
    if comparison.most_apart is None:
        return "It is too close to call. More --games may tell them apart."
    verdict = f"It is too close to call: they are at most {comparison.most_apart:.2%} apart."
    if until_clear or comparison.games_needed is None:
        return verdict
    if comparison.games_needed > MAX_GAMES:
        return f"{verdict} Even {MAX_GAMES:,} games would not show a difference of this size."
    needed = int(float(f"{comparison.games_needed:.2g}"))
    return (
        f"{verdict} About --games {needed} would show a difference of this size, "
        "and --until-clear plays on until it knows."
    )
