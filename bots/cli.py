"""The `oracle-bot` command."""

import atexit
import gc
import signal
import sys
from contextlib import suppress
from io import TextIOWrapper

import typer

from bots.client.errors import ContestError
from bots.commands.bench import bench
from bots.commands.check_oracle import check_oracle
from bots.commands.compare import compare
from bots.commands.duel import duel
from bots.commands.enter import enter
from bots.commands.judge import judge
from bots.commands.play import play
from bots.commands.solve import solve
from bots.commands.submit import submit
from bots.commands.terminal import complain
from bots.commands.version import version_option
from bots.strategies.interface import StrategyError

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

app = typer.Typer(
    help="Mastermind bots: enter a contest, measure a strategy, watch a solver, or play yourself.",
    callback=version_option,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (enter, submit, bench, compare, solve, play, duel, judge, check_oracle):
    app.command()(command)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # on Windows a pipe has no pegs in its code page
        sys.stdout.reconfigure(errors="replace")
    _end_tidily_on_signals()
    _collect_garbage_seldom()
    try:
        app(prog_name="oracle-bot")
    except (StrategyError, ContestError) as error:
        complain(str(error))
        sys.exit(1)


def _collect_garbage_seldom() -> None:
    """Numba and a tree of games make many objects that last, and searching them is slow."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python would go through them all once more as it ends


def _end_tidily_on_signals() -> None:
    """As after Ctrl-C, so that no program is left behind. A signal that is ignored stays so."""
    for name in ("SIGTERM", "SIGHUP"):
        with suppress(AttributeError, ValueError):  # on Windows, or not in the main thread
            if signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
                signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))


if __name__ == "__main__":
    main()
