"""`oracle-bot bench`."""

import json
from typing import Annotated

import typer

from bots.commands.options import (
    USUAL,
    AsJson,
    Base,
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
from bots.commands.report import print_json, print_tally, showing_progress, solve_command
from bots.commands.terminal import out, printable, remark
from bots.offline import bench as offline
from bots.offline.bench import PlayedGame
from bots.strategies.bot import Bot
from bots.strategies.catalogue import make_strategy, resolve
from bots.strategies.interface import Strategy
from bots.strategies.loops import StoppingLoops
from bots.strategies.program.process import ProgramLimits
from bots.strategies.program.strategy import is_program
from contest import Board, Code
from contest.game.board import MAX_GUESSES
from contest.game.codes import MAX_LISTED
from contest.oracles.evil.cost import needs_kernels, warm_up

_GAMES_WITHOUT_A_CODE = 100
_WORST_SHOWN = 3


def bench(
    base: Base = 6,
    length: Length = 4,
    strategy: StrategyName = "auto",
    games: Annotated[
        int | None,
        typer.Option(
            min=1, help="How many games to draw. Otherwise every code, or 100 against evil."
        ),
    ] = None,
    oracle: Oracle = "fair",
    opening: Opening = None,
    seed: Seed = 0,
    max_guesses: Annotated[
        int, typer.Option(min=1, help="Where a game counts as lost.")
    ] = MAX_GUESSES,
    games_file: Annotated[
        typer.FileTextWrite | None,
        typer.Option(lazy=False, help="Write each game to this file, as a line of JSON."),
    ] = None,
    guess_seconds: GuessSeconds = USUAL.guess_seconds,
    start_seconds: StartSeconds = USUAL.start_seconds,
    jobs: Jobs = USUAL.jobs,
    as_json: AsJson = False,
) -> None:
    """Measure a strategy offline, on every code of a board or on drawn ones."""
    board = Board(base, length)
    first_guess = code_option("--opening", opening, board)
    name = resolve(strategy, board)
    if games is None and oracle != "fair":
        games = _GAMES_WITHOUT_A_CODE
    worst: list[PlayedGame] = []

    def take(game: PlayedGame) -> None:
        if len(worst) < _WORST_SHOWN or len(game.history) > len(worst[-1].history):
            others = (each for each in worst if each.code != game.code)
            worst[:] = sorted([*others, game], key=lambda each: -len(each.history))[:_WORST_SHOWN]
        if games_file:
            print(json.dumps(_as_json(game)), file=games_file)

    limits = ProgramLimits(guess_seconds, start_seconds, jobs)
    with showing_progress() as show, Bot(name, remark, seed=seed, limits=limits) as bot:
        benched = ready_to_bench(bot, board, first_guess, max_guesses)
        if games is None and board.size > MAX_LISTED:
            raise typer.BadParameter(
                f"{board} has too many codes to play them all, so say how many to draw",
                param_hint="--games",
            )
        tally = offline.bench(
            benched,
            board,
            games=games,
            oracle_type=oracle,
            seed=seed,
            max_guesses=max_guesses,
            on_progress=show,
            adjust=True,
            on_game=take,
        )

    if as_json:
        print_json(
            tally,
            adjusted_mean=tally.adjusted_mean,
            adjusted_sd=tally.adjusted_sd,
            strategy=name,
            base=base,
            length=length,
            oracle_type=oracle,
            worst_codes=[game.code for game in worst],
        )
    else:
        out.print(printable(f"{name} on {board} against the {oracle} oracle"))
        out.print("To watch its longest games:")
        for game in worst:
            command = solve_command(name, board, game.code, first_guess)
            out.print(f"  {command}  # {len(game.history)} guesses")
        print_tally(tally, sampled=games is not None)


def ready_to_bench(
    bot: Bot, board: Board, opening: Code | None = None, max_guesses: int = MAX_GUESSES
) -> Strategy:
    strategy = bot.strategy_for(board, opening)
    # Compiling is start-up, not playing time.
    if needs_kernels(board):
        warm_up()
    if bot.is_built_in:
        tiny = Board(3, 3)
        offline.bench(make_strategy(resolve(bot.name, board), tiny), tiny)
    # A line holds the whole game, so a program would take minutes to lose one by looping.
    stops_loops = is_program(bot.name) and max_guesses == MAX_GUESSES
    return StoppingLoops(strategy, board) if stops_loops else strategy


def _as_json(game: PlayedGame) -> dict[str, object]:
    return {
        "code": game.code,
        "solved": game.solved,
        "attempts": len(game.history),
        "adjusted": None if game.luck is None else game.counts_as,
        "guesses": [{"guess": guess, **verdict._asdict()} for guess, verdict in game.history],
    }
