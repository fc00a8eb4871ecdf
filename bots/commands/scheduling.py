"""What `bench` and `compare` share: the choice of boards, and readying a bot for them."""

from typing import Annotated

import typer

from bots.commands.generators import board_for_bots
from bots.commands.terminal import remark
from bots.offline.bench import bench
from bots.offline.schedule import Schedule
from bots.strategies.bot import Bot
from bots.strategies.catalogue import make_strategy, resolve
from bots.strategies.interface import Strategy
from bots.strategies.loops import StoppingLoops
from bots.strategies.program.strategy import is_program
from contest import Board, Code
from contest.competition.plan import BoardPlan
from contest.competition.presets import PresetName
from contest.game.board import MAX_GUESSES
from contest.oracles.evil.cost import needs_kernels, warm_up

Preset = Annotated[
    PresetName | None, typer.Option(help="Play the boards of this kind of contest, for its score.")
]
Contest = Annotated[
    str | None, typer.Option(metavar="URL", help="The same for the contest at this address.")
]
Raw = Annotated[bool, typer.Option("--raw", help="Leave the luck in, and save that time.")]

_OF_ONE_BOARD = ("base", "length", "oracle", "generator", "opening", "max_guesses")
_PATIENCE_SECONDS = 10


def contests_schedule(
    context: typer.Context, preset: PresetName | None, url: str | None
) -> Schedule | None:
    """None if neither is given."""
    if preset is None and url is None:
        return None
    flag = "--preset" if preset else "--contest"
    for name in (*_OF_ONE_BOARD, *(["contest"] if preset else [])):
        source = context.get_parameter_source(name)
        if source is not None and source.name == "COMMANDLINE":
            clash = f"--{name.replace('_', '-')}"
            raise typer.BadParameter(f"leave it out: {flag} sets the games", param_hint=clash)
    return Schedule.of_preset(preset) if preset else _fetched(url or "")


def _fetched(url: str) -> Schedule:
    import asyncio  # only this option pays for importing the client

    from bots.client.addresses import contest_url, find_contest
    from bots.client.connection import connect
    from bots.protocol.contests import ContestBasics

    async def fetch() -> ContestBasics:
        async with connect(_PATIENCE_SECONDS, remark, is_prompt=True) as connection:
            return (await find_contest(connection, contest_url(url)))[0]

    contest = asyncio.run(fetch())
    if not contest["boards"]:
        raise typer.BadParameter(
            "that server does not list the contest's boards, so give --base and --length",
            param_hint="--contest",
        )
    if any(plan.is_relayed for plan in contest["boards"]):
        raise typer.BadParameter(
            "other servers' oracles answer in that contest, and cannot be played offline",
            param_hint="--contest",
        )
    known = [plan for plan in contest["boards"] if plan.recipe.parts]
    if secret := ", ".join(label_of(plan) for plan in contest["boards"] if plan not in known):
        advice = f"{secret} cannot be drawn offline. Write your guess as a recipe for --generator"
        if not known:
            raise typer.BadParameter(f"the secret {advice}", param_hint="--contest")
        remark(f"The score is of the other boards, since the secret {advice}.")
    return Schedule(known, contest["scoring"], contest["codes"] == "all")


def label_of(plan: BoardPlan) -> str:
    return plan.board.label if plan.oracle_type == "fair" else f"{plan.board} {plan.oracle_type}"


def ready_to_bench(bot: Bot, plan: BoardPlan, opening: Code | None = None) -> Strategy:
    strategy = bot.strategy_for(board := board_for_bots(plan), opening)
    # Compiling is start-up, not playing time.
    if needs_kernels(board):
        warm_up()
    if bot.is_built_in and (name := resolve(bot.name, board)) != "large":  # it loads its own
        tiny = Board(3, 3)
        bench(make_strategy(name, tiny), tiny)
    # A line holds the whole game, so a program would take minutes to lose one by looping.
    stops_loops = is_program(bot.name) and plan.max_guesses == MAX_GUESSES
    return StoppingLoops(strategy, board) if stops_loops else strategy
