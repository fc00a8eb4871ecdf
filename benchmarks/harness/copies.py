"""Bots of the same textbook methods, each written afresh by one model, and ways to hide a copy."""

import ast
import random
import re
from collections.abc import Callable
from pathlib import Path

from pygments.lexers import get_lexer_for_filename
from pygments.token import Token

from bots.protocol.languages import LANGUAGES

_FILE = Path(__file__).with_name("textbook_bots.txt")
_, *_PARTS = re.split("(?m)^=== (.+)\n", _FILE.read_text())
_MAIN_LOOP = "\n" + "".join(LANGUAGES["python"].starter.partition("for line in sys.stdin")[1:])

BOTS = {
    name: text + _MAIN_LOOP * name.endswith(".py")
    for name, text in zip(_PARTS[::2], _PARTS[1::2], strict=True)
}
"""By a file's name. Those in Python end as the starter does."""


def renamed(name: str, text: str, rng: random.Random) -> str:
    """Every name but the language's own, even those from libraries."""
    names: dict[str, str] = {}
    return "".join(
        names.setdefault(word, f"v{rng.randrange(10**6)}")
        if kind in Token.Name and kind not in Token.Name.Builtin and word.isidentifier()
        else word
        for kind, word in get_lexer_for_filename(name).get_tokens(text)
    )


def commented(name: str, text: str, rng: random.Random) -> str:
    if name.endswith(".py"):
        text = re.sub(
            r"(?m)^def .*:$", '\\g<0>\n    """My own work.\n\n    for x in y\n    """', text
        )
        return re.sub(r"(?m)(?<=[):\]])$", lambda _: f"  # it's step {rng.random()}", text)
    return re.sub(r"(?m)(?<=[;{])$", lambda _: f" /* it's\n step {rng.random()} */ // if (x)", text)


def reformatted(name: str, text: str, rng: random.Random) -> str:
    if name.endswith(".py"):
        return ast.unparse(ast.parse(text)).replace("    ", "\t").replace(" == ", "==") + "\n"
    return re.sub(r" *([{;,]) *", "\\1\r\n\t", text)


def reordered(name: str, text: str, rng: random.Random) -> str:
    """The functions, back to front."""
    return "\n\n".join(reversed(re.split(r"\n\s*\n(?=\S)", text))) + "\n"


def all_at_once(name: str, text: str, rng: random.Random) -> str:
    for disguise in (reordered, reformatted, renamed, commented):
        text = disguise(name, text, rng)
    return text


DISGUISES: list[Callable[[str, str, random.Random], str]] = [
    renamed, commented, reformatted, reordered, all_at_once,
]  # fmt: skip
