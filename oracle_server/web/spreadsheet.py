"""CSV in which text stays text, and the way back from it."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

from aiohttp import web

from oracle_server.web.replies import download

# A formula can also begin after a semicolon, which much of Europe takes for the separator.
_CELL_START = r"(?:^|(?<=;))"
_FORMULA = r"""(?=['"\s]*[-=+@\uff0d\uff1d\uff0b\uff20])"""

_NEEDS_GUARD = re.compile(_CELL_START + _FORMULA)
_GUARD = re.compile(f"{_CELL_START}'{_FORMULA}")


def guard(text: str) -> str:
    """With an apostrophe before whatever a spreadsheet would run."""
    return _NEEDS_GUARD.sub("'", text)


def unguard(cell: str) -> str:
    return _GUARD.sub("", cell)


def csv_text(rows: Iterable[Iterable[object]], *, quotes_all: bool = False) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet, quoting=csv.QUOTE_ALL if quotes_all else csv.QUOTE_MINIMAL)
    writer.writerows(map(_cell, row) for row in rows)
    return sheet.getvalue()


def write_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> bytes:
    text = csv_text([columns, *([row[column] for column in columns] for row in rows)])
    # Excel needs the mark to see UTF-8. Scripts stumble over it, so it is there only if needed.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def csv_reply(body: bytes, filename: str) -> web.Response:
    return download(body, filename, "text/csv; charset=utf-8")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    return guard(value) if isinstance(value, str) else value
