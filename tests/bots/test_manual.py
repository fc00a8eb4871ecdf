from pathlib import Path

from typer.main import get_command

from bots import STRATEGY_NAMES
from bots.cli import app


def test_every_command_flag_and_strategy_is_in_the_manual():
    docs = Path(__file__).parents[2] / "docs"
    pages = ("bots", "duels", "generators", "hosted-contests")
    manual = "".join((docs / f"{page}.md").read_text("utf-8") for page in pages)
    commands = get_command(app).commands
    options = {name for c in commands.values() for option in c.params for name in option.opts}
    flags = {name for name in options if name.startswith("--")}
    assert "--team" in flags
    assert [name for name in (*commands, *flags, *STRATEGY_NAMES) if name not in manual] == []


def test_the_python_example_in_the_manual_holds(manual_example):
    names = {}
    exec(manual_example("make_strategy"), names)
    assert names["game"].solved
