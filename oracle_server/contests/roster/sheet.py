"""From a roster's bytes to a header and rows, however a spreadsheet has saved them."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import chardet

from oracle_server.base.errors import Fault, as_fault
from oracle_server.contests.roster.columns import OF_A_PERSON, known_meanings
from oracle_server.contests.roster.workbook import UnreadableWorkbook, read_sheets

HEADER_WITHIN = 50  # rows that are not empty
MAX_ROWS = 10_000
MAX_COLUMNS = 1_000

CODE_PAGES = {
    "windows-1252": "Western European",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1257": "Baltic",
    "windows-1258": "Vietnamese",
    "cp874": "Thai",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
    "macintosh": "Western, from a Mac",
    "mac-latin2": "Central European, from a Mac",
    "mac-cyrillic": "Cyrillic, from a Mac",
    "cp850": "Western, from MS-DOS",
    "utf-8": "Unicode",
}
"""Those that the preview offers. A request may name any other."""

# These end a sentence for a program.
HOW_CURL_SENDS_IT = " (With curl, send the file by --data-binary: -d drops the line ends.)"
_HOW_TO_NAME_ONE = " A request names one like Content-Type: text/csv; charset=windows-1250."

# No detector can tell one code page from another in a few names, so it is offered only one.
_DETECTED = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le",
    "utf-32-be", "cp1252",
)  # fmt: skip
# Python has codecs for these too. Some take minutes over a megabyte, or make lone surrogates.
_NO_CHARSETS = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "undefined", "utf-7"}

_SEPARATORS = ",;\t|"
_ZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PADDING = "\x1a\0"  # some programs end a file with Ctrl-Z or zeros

_sep_line = re.compile(r'"?sep=([,;\t|:])', re.IGNORECASE).match
# Rows that were copied from a chat may bring its code fences, or its table's rule, with them.
_is_fence = re.compile(r"(?:```|~~~)\w*").fullmatch
_is_rule = re.compile(r"[-:]{3,}").fullmatch


class Unreadable(Exception):
    """A fault after which nothing more can be read."""

    def __init__(self, fault: Fault | str) -> None:
        self.fault = as_fault(fault)


def with_advice(words: str, for_programs: str, **values: object) -> Fault:
    return Fault((), words + for_programs, words, **values)


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet(NamedTuple):
    header: Row
    rows: list[Row]
    separator: str | None
    """None in a workbook."""
    encoding: str | None
    warnings: list[Fault | str]


def read_sheet(saved: bytes, charset: str | None) -> Sheet:
    if saved.startswith(_OLD_WORKBOOK):
        raise Unreadable(
            "The file is an old .xls workbook, or has a password. Save it as .xlsx or as CSV."
        )
    if saved.startswith(_ZIP):
        return _read_workbook(saved)
    if b"\0" not in (unpadded := saved.rstrip(_PADDING.encode())):  # else the zeros are UTF-16's
        saved = unpadded
    text, encoding = _decode(saved, charset)
    text = text.rstrip(_PADDING)
    beginnings: dict[str, list[Row]] = {}
    for separator in named[1] if (named := _sep_line(text)) else _SEPARATORS:
        with suppress(Unreadable):  # quotes make sense only under the right separator
            beginnings[separator] = _beginning(_rows(text, separator, False))
    separator, header = _find_header(beginnings or {",": _beginning(_rows(text, ",", True))})
    warnings: list[Fault | str] = []
    if charset is None and encoding == "cp1252":
        words = (
            "The file is not Unicode, so it was read as windows-1252 (Western European). If names "
            "look wrong, read it again with another encoding."
        )
        warnings.append(with_advice(words, _HOW_TO_NAME_ONE))
    rows = _below(header, _rows(text, separator, True))
    return Sheet(header, rows, separator, _usual_name(encoding), warnings)


def _decode(saved: bytes, charset: str | None) -> tuple[str, str]:
    encoding = (
        _codec(charset)
        if charset
        else chardet.detect(
            saved, include_encodings=_DETECTED, max_bytes=len(saved) + 1, compat_names=False
        )["encoding"]
    )
    if encoding is None:
        raise Unreadable("The file is neither text nor a workbook. Save it as CSV or .xlsx.")
    try:
        return saved.decode(encoding), encoding
    except UnicodeDecodeError as error:
        readable = error.object[: error.start].decode(encoding, "replace")
        line = len(re.findall(r"\r\n?|\n", readable)) + 1
        words = (
            "On line {line}, a character cannot be read as {encoding}. Choose another encoding, or "
            "save the file as CSV UTF-8."
        )
        raise Unreadable(
            with_advice(words, _HOW_TO_NAME_ONE, line=line, encoding=_usual_name(encoding))
        ) from None


def _codec(charset: str) -> str:
    with suppress(LookupError, ValueError):
        if (name := codecs.lookup(charset).name) not in _NO_CHARSETS:
            "a".encode(name)  # refuses the codecs that are not for text
            return "utf-8-sig" if name == "utf-8" else name
    raise Unreadable(f"The encoding {charset[:40]!r} is unknown. Name one like windows-1250.")


def _usual_name(codec: str) -> str:
    offered = {codecs.lookup(name).name: name for name in CODE_PAGES} | {"ascii": "utf-8"}
    return offered.get(codec.removesuffix("-sig"), codec)


def _read_workbook(saved: bytes) -> Sheet:
    try:
        sheets = {
            name: [Row(line, row) for line, row in enumerate(rows, start=1)]
            for name, rows in read_sheets(saved).items()
        }
    except UnreadableWorkbook as error:
        raise Unreadable(f"{error} Save its list as CSV, and send that.") from None
    beginnings = {name: _beginning(rows) for name, rows in sheets.items()}
    name, header = _find_header(beginnings)
    has_others = sum(map(bool, beginnings.values())) > 1
    warning = f"Of the workbook's sheets, only {name[:40]!r} was read."
    return Sheet(header, _below(header, sheets[name]), None, None, [warning] if has_others else [])


def _beginning(rows: Iterable[Row]) -> list[Row]:
    return list(islice(_filled(islice(rows, MAX_ROWS)), HEADER_WITHIN))


def _find_header(readings: Mapping[str, list[Row]]) -> tuple[str, Row]:
    """The row, in any reading, that names the most of our columns. Failing that, the fullest."""

    def likeness(candidate: tuple[str, Row]) -> tuple[int, int]:
        cells = candidate[1].cells[:MAX_COLUMNS]
        meanings = known_meanings(cells)
        names_somebody = not meanings.isdisjoint((*OF_A_PERSON, "team_name"))
        return len(meanings) * names_somebody, sum(map(bool, cells))

    candidates = [(key, row) for key in readings for row in readings[key]]
    if not candidates:
        raise Unreadable("The roster is empty. It needs a header, and a row for each person.")
    key, header = max(candidates, key=likeness)
    if len(header.cells) > MAX_COLUMNS:
        words = "On line {line}, there are more than {most:,} columns."
        raise Unreadable(with_advice(words, HOW_CURL_SENDS_IT, line=header.line, most=MAX_COLUMNS))
    return key, header


def _below(header: Row, rows: Iterable[Row]) -> list[Row]:
    below = list(islice((row for row in rows if row.line > header.line), MAX_ROWS + 1))
    if below[MAX_ROWS:]:
        raise Unreadable(
            f"On line {below[-1].line}, the roster passes {MAX_ROWS:,} rows. Empty ones count too."
        )
    return [
        row
        for row in _filled(below)
        if not (row.line == header.line + 1 and _is_rule("".join(row.cells)))
    ]


def _rows(text: str, separator: str, is_strict: bool) -> Iterator[Row]:
    # Python's reader takes spaces before a quoted cell, but none after it.
    cell_start = f"(?<![^{re.escape(separator)}\r\n])"
    text = re.sub(cell_start + r' *("[^"]*(?:""[^"]*)*") *', r"\1", text)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=is_strict
    )
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        fault = "a quotation mark is out of place, or is never closed"
        if "field limit" in str(error):
            fault = "a cell is far too long, or its quotes never close"
        raise Unreadable(f"On line {line}, {fault}.") from None


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    for line, untrimmed in rows:
        cells = [cell.strip() for cell in untrimmed]
        if any(cells[1:]) or (any(cells) and not _is_fence(cells[0])):
            yield Row(line, cells)
