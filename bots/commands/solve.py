"""`oracle-bot solve`."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, NoReturn

import numpy as np
import typer

from bots.commands.dialogue import ask, read_code, think
from bots.commands.generators import GeneratorName, board_for_bots, plan_option
from bots.commands.options import (
    USUAL,
    Base,
    Effort,
    GuessSeconds,
    Length,
    Opening,
    Seed,
    StartSeconds,
    StrategyName,
    code_option,
)
from bots.commands.scoresheet import Scoresheet, in_words, pegs, rules_of, size_of
from bots.commands.terminal import counted, out, printable, remark
from bots.offline.bench import game_on
from bots.strategies.bot import Bot
from bots.strategies.catalogue import resolve
from bots.strategies.interface import Contradiction, Player
from bots.strategies.program.process import ProgramLimits
from contest import Board, Code, Game, Turn, new_game, parse_verdict, score
from contest.competition.plan import BoardPlan
from contest.game.board import MAX_GUESSES, UNIFORM
from contest.generators.sets import chances_of


def solve(
    base: Base = 6,
    length: Length = 4,
    generator: GeneratorName = UNIFORM,
    strategy: StrategyName = "auto",
    code: Annotated[
        str | None, typer.Option(help="The code to find, such as 3,2,5,1. Otherwise a random one.")
    ] = None,
    in_mind: Annotated[
        bool, typer.Option("--in-mind", help="Think of a code, and give the verdicts yourself.")
    ] = False,
    opening: Opening = None,
    seed: Seed = None,
    effort: Effort = 1,
    guess_seconds: GuessSeconds = USUAL.guess_seconds,
    start_seconds: StartSeconds = USUAL.start_seconds,
) -> None:
    """Watch a strategy find a code: a given one, a random one, or one that you have in mind."""
    plan = plan_option(Board(base, length), generator)
    board = board_for_bots(plan)
    hidden = code_option("--code", code, board)
    if hidden and not chances_of(plan.recipe, board, np.array([hidden]))[0]:
        raise typer.BadParameter(f"{board.generator} never draws that code", param_hint="--code")
    if in_mind and hidden:
        raise typer.BadParameter("leave it out to keep the code in mind", param_hint="--code")
    first_guess = code_option("--opening", opening, board)
    with Bot(
        strategy,
        remark,
        seed=seed,
        effort=effort,
        limits=ProgramLimits(guess_seconds, start_seconds),
    ) as bot:
        player = bot.strategy_for(board, first_guess).new_player()
        out.print(printable(f"{resolve(strategy, board)} on {board.label}: {size_of(plan)} codes"))
        if in_mind:
            guesses = _read_mind(player, plan)
        else:
            game = new_game(board, code=hidden) if hidden else game_on(plan, seed)
            guesses = _find_code(player, game, Scoresheet(plan))
    out.print(f"Solved in {counted(guesses, 'guess', 'guesses')}.", style="bold green")


def _find_code(player: Player, game: Game, sheet: Scoresheet) -> int:
    while not game.solved:
        if len(game.history) == MAX_GUESSES:
            out.print(f"Not solved in {MAX_GUESSES:,} guesses.", style="bold red")
            raise typer.Exit(1)
        game.guess(think(player, game.history))
        sheet.add(game.history[-1])
    return len(game.history)


def _read_mind(player: Player, plan: BoardPlan) -> int:
    board = plan.board
    out.print(f"Think of {board.length} digits from 0 to {board.base - 1}. {rules_of(plan)}")
    out.print("Answer each guess with two counts, such as 1 2: the digits that are right and in")
    out.print("place (full), and those that are right but out of place (partial). q quits.")
    sheet = Scoresheet(plan)
    history: list[Turn] = []
    while not (history and history[-1].wins):
        try:
            guess = think(player, history)
        except Contradiction:
            _find_slip(history, board)
        out.print("Is it", pegs(guess, board), "?")
        verdict = ask("full partial> ", partial(parse_verdict, length=board.length))
        if verdict is None:
            out.print("Stopped before the code was found.")
            raise typer.Exit(1)
        history.append(Turn(guess, verdict))
        sheet.add(history[-1])
        if history[-1].wins and _slips(history, guess):
            _find_slip(history, board, guess)
        if sheet.codes_left == 0:
            _find_slip(history, board)
    return len(history)


def _find_slip(history: Sequence[Turn], board: Board, code: Code | None = None) -> NoReturn:
    out.print("Your answers contradict each other: no code fits them all.", style="bold red")
    code = code or ask("Your code, to see which answer was off> ", partial(read_code, board=board))
    if code:
        for slip in _slips(history, code):
            out.print(slip)
    raise typer.Exit(1)


def _slips(history: Sequence[Turn], code: Code) -> list[str]:
    return [
        f"Guess {number} deserved {in_words(score(code, guess))}, not {in_words(verdict)}."
        for number, (guess, verdict) in enumerate(history, start=1)
        if score(code, guess) != verdict
    ]
