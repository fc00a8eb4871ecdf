"""`oracle-bot play`."""

from typing import Literal

from bots.commands.dialogue import ask, read_code, think
from bots.commands.generators import GeneratorName, board_for_bots, plan_option
from bots.commands.options import (
    USUAL,
    Base,
    Effort,
    GuessSeconds,
    Length,
    Oracle,
    Seed,
    StartSeconds,
    StrategyName,
)
from bots.commands.scoresheet import Scoresheet, pegs, rules_of, size_of
from bots.commands.terminal import counted, out, remark
from bots.offline.bench import game_on
from bots.strategies.bot import Bot
from bots.strategies.interface import Strategy
from bots.strategies.program.process import ProgramLimits
from contest import Board, Code, Game, score
from contest.competition.plan import BoardPlan
from contest.game.board import UNIFORM
from contest.oracles.fair import FairOracle


def play(
    base: Base = 6,
    length: Length = 4,
    generator: GeneratorName = UNIFORM,
    oracle: Oracle = "fair",
    strategy: StrategyName = "auto",
    seed: Seed = None,
    effort: Effort = 1,
    guess_seconds: GuessSeconds = USUAL.guess_seconds,
    start_seconds: StartSeconds = USUAL.start_seconds,
) -> None:
    """Break a code yourself, offline. The strategy gives hints when you ask."""
    plan = plan_option(Board(base, length), generator, oracle)
    with Bot(
        strategy,
        remark,
        seed=seed,
        effort=effort,
        limits=ProgramLimits(guess_seconds, start_seconds),
    ) as bot:
        adviser = bot.strategy_for(board_for_bots(plan))
        _explain(plan)
        _take_turns(game_on(plan, seed), adviser, Scoresheet(plan))


def _take_turns(game: Game, adviser: Strategy, sheet: Scoresheet) -> None:
    board, hints = game.board, 0
    while not game.solved:
        move = ask(f"guess {len(game.history) + 1}> ", lambda line: _read_move(line, board))
        if move is None:
            _reveal(game)
            return
        if move == "hint":
            hints += 1
            _hint(adviser, game)
        else:
            game.guess(move)
            sheet.add(game.history[-1])
            _point_out_contradiction(game)
    helped = f", with {counted(hints, 'hint', 'hints')}" if hints else ""
    guesses = counted(len(game.history), "guess", "guesses")
    out.print(f"Solved in {guesses}{helped}.", style="bold green")


def _explain(plan: BoardPlan) -> None:
    board = plan.board
    out.print(f"The {plan.oracle_type} oracle has {size_of(plan)} codes to choose from.")
    out.print(f"A code is {board.length} of these:", pegs(range(board.base), board))
    out.print(rules_of(plan))
    out.print("A full match is a digit in its place, a partial one belongs somewhere else.")
    apart = "" if board.base <= 10 else " with spaces between its digits"
    out.print(f"Type a guess{apart}, h for a hint, or q to give up.")


def _read_move(line: str, board: Board) -> Code | Literal["hint"]:
    return "hint" if line.lower() in ("h", "hint", "?") else read_code(line, board)


def _hint(adviser: Strategy, game: Game) -> None:
    # A new player each time, since the person may not have taken the last one's advice.
    out.print("Hint: try", pegs(think(adviser.new_player(), game.history), game.board))


def _point_out_contradiction(game: Game) -> None:
    *earlier, latest = game.history
    for number, (guess, verdict) in enumerate(earlier, start=1):
        if score(latest.guess, guess) != verdict:
            out.print(f"     Verdict {number} had already ruled that code out.", style="dim")
            return


def _reveal(game: Game) -> None:
    if isinstance(game.oracle, FairOracle):
        out.print("The code was", pegs(game.oracle.code, game.board))
    elif game.witnesses:
        out.print("The code could have been", pegs(game.witnesses[0], game.board))
    else:
        out.print("The oracle had not settled on a code.")
