"""From a source to hashes that its names, comments and layout do not change."""

import re
from functools import cache, lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Name, String, is_token_subtype

from bots.protocol.languages import LANGUAGES, Source

RUN = 12
"""So many tokens in a row make one fingerprint."""

_TEXT = crc32(b'"')
_HEADERS = (".h", ".hpp")
_FACTORS = np.random.default_rng(0).integers(2**63, size=RUN, dtype=np.uint64) * 2 + 1
# Formatters add and remove brackets, commas and semicolons, so those are no tokens here.
_words_in = re.compile(r"\w+|[^\s(){},;\\]").findall

# Pygments takes some 0.3 ms for a line. So a source is cut into lines and words, most of which it
# has seen before. These patterns only say where a cut cannot fall into a string or a comment.
_STRING = r""" "{3} .*? (?:"{3}|\Z) | "(?:\\.|[^"\\\n])*+"? | '(?:\\.|[^'\\\n])*+'? """
_IN_PYTHON = rf"""[^\n"'\#]++ | '{{3}} .*? (?:'{{3}}|\Z) | \#[^\n]* | {_STRING}"""
_IN_OTHERS = rf"""[^\n"'`/]++ | /\* .*? (?:\*/|\Z) | //[^\n]* | `[^`]*`? | / | {_STRING}"""
_lines_of_python, _lines_of_others = (
    re.compile(rf"(?: {part} )*+ (?:\n|\Z)", re.VERBOSE | re.DOTALL).findall
    for part in (_IN_PYTHON, _IN_OTHERS)
)
_plain_start_in_python, _plain_start_in_others = (
    re.compile(rf"((?:{word})*)(.*)", re.DOTALL).findall
    for word in (r"""[^\s"'#]*+[ \t]++""", r"""[^\s"'#`/]*+[ \t]++(?!/)""")
)


class Fingerprints(NamedTuple):
    """One for each token that begins a run."""

    hashes: NDArray[np.uint64]
    lines: NDArray[np.int32]
    """Of each token, counted from 0 through the `code_files` in their order."""

    def lines_with(self, ascending: NDArray[np.uint64]) -> list[int]:
        """Those that a run with one of these hashes touches."""
        starts = np.flatnonzero(is_among(self.hashes, ascending))
        touched = self.lines[np.add.outer(starts, np.arange(RUN))].ravel()
        lines: list[int] = np.flatnonzero(np.bincount(touched)).tolist()
        return lines


def is_among(hashes: NDArray[np.uint64], ascending: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Far quicker than `np.isin`, which begins by hashing both."""
    return ascending.searchsorted(hashes) < ascending.searchsorted(hashes, "right")


def family_of(language: str) -> str:
    """C compiles as C++, so a copy could change its ending."""
    return "cpp" if language == "c" else language


def code_files(source: Source) -> dict[str, list[str]]:
    """The lines of each file in its language."""
    endings = (*LANGUAGES[source.language].endings, *_HEADERS)
    return {
        name: re.split(r"\r\n?|\n", content.decode("utf-8-sig", "replace"))
        for name, content in sorted(source.files.items())
        if name.endswith(endings)
    }


def fingerprints_of(source: Source) -> Fingerprints:
    """A name counts only by where it last stood in the run, so any renaming gives the same hashes.

    Two authors of one method differ in just that: in which of their variables goes where.
    """
    family = family_of(source.language)
    cut = _lines_of_python if family == "python" else _lines_of_others
    files = ("\n".join(lines) + "\n" for lines in code_files(source).values())
    pieces = [piece for text in files for piece in cut(text)]
    lexed = [_tokens_of_line(family, piece) for piece in pieces]
    below, tokens = np.concatenate(lexed).T
    starts = np.cumsum([0, *(piece.count("\n") for piece in pieces[:-1])])
    lines = np.repeat(starts, list(map(len, lexed))) + below

    order, gaps = np.argsort(tokens, kind="stable"), np.full(len(tokens), RUN, np.uint64)
    is_repeat = (np.diff(tokens[order]) == 0) & (tokens[order[1:]] < 0)
    gaps[order[1:][is_repeat]] = np.diff(order)[is_repeat]
    codes, count = np.maximum(tokens, 0).astype(np.uint64), max(0, len(tokens) - RUN + 1)
    hashes = np.zeros(count, np.uint64)
    for at, factor in enumerate(_FACTORS):
        gap = gaps[at : at + count]
        hashes += (codes[at : at + count] + gap * (gap <= at)) * factor
    return Fingerprints(hashes, lines.astype(np.int32))


@lru_cache(20_000)
def _tokens_of_line(family: str, line: str) -> NDArray[np.int64]:
    plain, rest = (_plain_start_in_python if family == "python" else _plain_start_in_others)(line)[
        0
    ]
    tokens = [token for part in (*plain.split(), rest) for token in _lexed(family, part)]
    return np.array(tokens, np.int64).reshape(-1, 2)


@lru_cache(50_000)
def _lexed(family: str, part: str) -> list[tuple[int, int]]:
    """Each token after the count of line breaks before it. A name is a negative number."""
    tokens: list[tuple[int, int]] = []
    below = 0
    for _, kind, text in _lexer(family).get_tokens_unprocessed(part):
        if is_token_subtype(kind, String):
            if kind is not String.Doc and not (tokens and tokens[-1][1] == _TEXT):
                tokens.append((below, _TEXT))
        elif not is_token_subtype(kind, Comment):
            is_name = is_token_subtype(kind, Name) and not is_token_subtype(kind, Name.Builtin)
            for word in _words_in(text):
                code = crc32(word.encode())
                tokens.append((below, -code if is_name and word.isidentifier() else code))
        below += text.count("\n")
    return tokens


@cache
def _lexer(family: str) -> Lexer:
    return get_lexer_by_name(family)
