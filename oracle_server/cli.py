"""The oracle-server command."""

import gc
import sys
from importlib.metadata import version

import typer

if sys.platform == "win32":  # before the imports that need POSIX
    sys.exit(
        "oracle-server needs Linux or macOS, so on Windows run it in WSL. oracle-bot works here."
    )

from oracle_server.base.errors import OperatorError
from oracle_server.process.commands.contests import contests
from oracle_server.process.commands.database import backup, migrate, restore, schema
from oracle_server.process.commands.reset_password import reset_password
from oracle_server.process.commands.serve import serve
from oracle_server.process.commands.verify import verify
from oracle_server.process.signals import interrupt, on_stop_signal

HELP = """A contest and oracle server for Mastermind bots.

With no command it serves, and takes the options of `serve`: --host, --port, --data-dir,
--database-url, --public-url, --workers, --judges and --demo. --version shows the release.
"""

app = typer.Typer(
    help=HELP,
    add_completion=False,
    context_settings={"help_option_names": ["--help", "-h"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (serve, verify, backup, restore, migrate, schema, reset_password):
    app.command()(command)
app.add_typer(contests)


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(f"mastermind-oracle {version('mastermind-oracle')}")
        return
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("--help", "-h")):
        arguments.insert(0, "serve")
    on_stop_signal(interrupt)  # so that every command stops the PostgreSQL that it started
    try:
        app(arguments, prog_name="oracle-server")
    except OperatorError as error:
        sys.exit(str(error))
    finally:
        gc.freeze()  # or Python would end with a search for garbage, of up to a second
