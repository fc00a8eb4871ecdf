"""Options that several subcommands take."""

from pathlib import Path
from typing import Annotated

import typer

from bots.strategies.catalogue import MAX_EFFORT, MIN_EFFORT, STRATEGY_NAMES
from bots.strategies.program.process import ProgramLimits
from contest import Board, Code, InvalidCode, parse_code
from contest.game.board import MAX_LENGTH
from contest.oracles.interface import OracleType

STRATEGY_HELP = f"One of {', '.join(STRATEGY_NAMES)}; or your own, as file.py:name or run:COMMAND."
USUAL = ProgramLimits()

Base = Annotated[int, typer.Option(min=2, max=100, help="How many colours there are.")]
Length = Annotated[int, typer.Option(min=1, max=MAX_LENGTH, help="How many digits a code has.")]
StrategyName = Annotated[
    str,
    typer.Option(metavar="NAME", help=STRATEGY_HELP),
]
Opening = Annotated[
    str | None, typer.Option(metavar="CODE", help="The first guess, such as 0,0,1,1.")
]
Oracle = Annotated[OracleType, typer.Option(help="Who answers the guesses.")]
Seed = Annotated[int | None, typer.Option(min=0, help="Makes everything random repeatable.")]
Effort = Annotated[
    float,
    typer.Option(min=MIN_EFFORT, max=MAX_EFFORT, help="How hard the strategy large thinks."),
]
GuessSeconds = Annotated[
    float, typer.Option(min=0.01, help="How long a run: program may take for a guess.")
]
StartSeconds = Annotated[
    float, typer.Option(min=0, help="How much longer it may take for its first guess.")
]
Jobs = Annotated[int, typer.Option(min=1, max=256, help="How many copies of it play at once.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]

ContestUrl = Annotated[str, typer.Argument(help="The address of any page of the contest.")]
Team = Annotated[
    str | None, typer.Option(help="The team's name. A token from a roster needs none.")
]
JoinCode = Annotated[
    str | None, typer.Option(envvar="ORACLE_BOT_JOIN_CODE", help="For a contest that asks for one.")
]
TeamToken = Annotated[
    str | None,
    typer.Option(
        envvar="ORACLE_BOT_TEAM_TOKEN",
        help="From the roster, or from the teammate who entered first.",
    ),
]
StateDir = Annotated[
    Path | None,
    typer.Option(
        envvar="ORACLE_BOT_STATE_DIR",
        help="Where keys and tokens are kept. Otherwise your user's state folder.",
    ),
]
Patience = Annotated[
    float, typer.Option(min=0, help="For how many seconds a failing server is tried again.")
]


def check_names_a_team(team: str | None, team_token: str | None) -> None:
    if team is None and not team_token:
        raise typer.BadParameter("name your team, or give its --team-token", param_hint="--team")


def code_option(flag: str, text: str | None, board: Board) -> Code | None:
    try:
        return None if text is None else parse_code(text, board)
    except InvalidCode as fault:
        raise typer.BadParameter(f"a code on {board} {fault}", param_hint=flag) from None
