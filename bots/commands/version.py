"""`oracle-bot --version`."""

from importlib.metadata import version
from typing import Annotated

import typer


def _show(is_wanted: bool) -> None:
    if is_wanted:
        print(f"mastermind-oracle {version('mastermind-oracle')}")
        raise typer.Exit


def version_option(
    _: Annotated[
        bool, typer.Option("--version", callback=_show, is_eager=True, help="Show the release.")
    ] = False,
) -> None:
    pass
