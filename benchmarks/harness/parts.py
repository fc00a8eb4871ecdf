"""The command line of a benchmark that has several parts."""

import argparse
from collections.abc import Callable


def run_parts(description: str | None, *functions: Callable[[], None]) -> None:
    """Runs the one that is named, or else all."""
    parts = {each.__name__: each for each in functions}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("part", nargs="?", choices=parts)
    chosen = parser.parse_args().part
    for name in [chosen] if chosen else parts:
        parts[name]()
