"""The bot of docs/writing-a-bot.md, made from that page's text as its reader would make it."""

import re
from pathlib import Path

_PAGE = Path(__file__).parents[2] / "docs/writing-a-bot.md"


def with_the_guides_function(starter: str) -> str:
    examples = re.findall(r"```python\n(.*?)```", _PAGE.read_text("utf-8"), re.DOTALL)
    [guide] = [example for example in examples if "def next_guess" in example]
    [function] = re.findall(r"def next_guess.*?    return guess\n", starter, re.DOTALL)
    return starter.replace(function, guide)
