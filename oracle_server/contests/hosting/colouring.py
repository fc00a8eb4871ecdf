"""Colours a source, as a process of its own: over some text a lexer's patterns take minutes."""

import json
import signal
import sys

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name

CPU_SECONDS = 3


def main() -> None:
    """Reads pairs of a language and a text, and writes each text as HTML, line for line."""
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)  # its signal ends the process
    pages = [
        highlight(text, get_lexer_by_name(language, stripnl=False), HtmlFormatter(nowrap=True))
        for language, text in json.load(sys.stdin)
    ]
    json.dump(pages, sys.stdout)
