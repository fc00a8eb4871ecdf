"""The starter programs, copied to a folder and ready to run."""

import shlex
import shutil
import subprocess
import sys

from tests.support.processes import CHECKOUT
from tests.support.programs import program

FOLDER = CHECKOUT / "bots/starters/programs"
NAMES = ["bot.py", "bot.mjs", "Bot.java", "bot.cpp", "bot.c", "bot.rs", "bot.go"]
COMPILERS = {"bot.cpp": ["g++"], "bot.c": ["gcc"], "bot.rs": ["rustc"], "bot.go": ["go", "build"]}


def starter_program(name, folder):
    """Its name as a strategy."""
    source = shutil.copy(FOLDER / name, folder)
    if name in COMPILERS:
        tool, *words = COMPILERS[name]
        subprocess.run([program(tool), *words, "-o", folder / "bot", source], check=True)
        return "run:" + shlex.quote(str(folder / "bot"))
    interpreters = {"bot.mjs": "node", "Bot.java": "java"}
    interpreter = program(interpreters[name]) if name in interpreters else sys.executable
    quick_start = ["-XX:TieredStopAtLevel=1"] if name == "Bot.java" else []
    return "run:" + shlex.join([interpreter, *quick_start, str(source)])


def python_program(source, folder, name="mine.py"):
    (folder / name).write_text(source)
    return "run:" + shlex.join([sys.executable, "-S", "-E", str(folder / name)])
