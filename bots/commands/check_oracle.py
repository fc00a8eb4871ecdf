"""`oracle-bot check-oracle`."""

import asyncio
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from bots.commands.options import AsJson, Base, Length, Oracle, Seed, StrategyName
from bots.commands.report import print_json, showing_progress
from bots.commands.terminal import out, printable
from bots.strategies.catalogue import make_strategy
from contest import Board, format_code, format_verdict

if TYPE_CHECKING:
    from bots.factory_check import Report


def check_oracle(
    factory_url: Annotated[str, typer.Argument(help="The URI that makes games: .../neworacle.")],
    base: Base = 6,
    length: Length = 4,
    oracle: Oracle = "evil",
    games: Annotated[int, typer.Option(min=1, help="How many games to play.")] = 50,
    strategy: StrategyName = "random-consistent",
    timeout: Annotated[float, typer.Option(min=0.01, help="Seconds for each reply.")] = 5,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Test an oracle server for conformance and honesty, and measure its strength."""
    from bots.client.connection import http_url
    from bots.factory_check import FactoryCheck  # only this command pays for importing the client

    board = Board(base, length)
    player = make_strategy(strategy, board, seed=seed)
    with showing_progress() as show:
        check = FactoryCheck(http_url(factory_url), board, oracle, player, games, timeout, show)
        report = asyncio.run(check.run())
    if as_json:
        print_json(
            report.tally,
            passed=report.passed,
            checks=[finding._asdict() for finding in report.findings],
            proof=[{"guess": guess, **verdict._asdict()} for guess, verdict in report.proof],
            yardsticks={name: tally.mean for name, tally in report.yardsticks.items()},
        )
    else:
        _print(report, board, strategy)
    raise typer.Exit(0 if report.passed else 1)


def _print(report: "Report", board: Board, strategy: str) -> None:
    for check, fault, required in report.findings:
        mark = ("FAIL", "bold red") if required else ("no  ", "yellow")
        reason = f": {printable(fault)}" + ("" if required else " (optional)") if fault else ""
        out.print(Text.assemble(mark if fault else ("ok  ", "green"), f"  {check}{reason}"))
    if report.proof:
        out.print("\nThe game that proves the lie:")
        for number, (guess, verdict) in enumerate(report.proof, start=1):
            out.print(f"{number:4}  {format_code(guess, board)}  {format_verdict(verdict)}")
    if report.passed:
        out.print(f"\nMean guesses that {printable(strategy)} needs on {board}:")
        ours = {f"our {name} oracle": tally for name, tally in report.yardsticks.items()}
        for name, tally in {"this oracle": report.tally, **ours}.items():
            margin = f" ± {1.96 * tally.standard_error:.2f}" if tally.standard_error else ""
            out.print(f"  {name:16} {tally.mean or 0:.2f}{margin}, worst {tally.worst}")
