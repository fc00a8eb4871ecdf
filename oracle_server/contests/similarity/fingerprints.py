"""From a source to hashes that its names, comments and layout do not change."""

import re
from collections.abc import Iterator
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

# What can hold a line break, and what can hide the beginning of such a thing.
_ON_ONE_LINE = r""" "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' """
_QUOTES = r'"{3} .*? (?:"{3}|\Z)'
_PIECE_OF_PYTHON = rf"{_QUOTES} | '{{3}} .*? (?:'{{3}}|\Z) | \#[^\n]* | {_ON_ONE_LINE}"
_PIECE_OF_OTHERS = rf"{_QUOTES} | /\* .*? (?:\*/|\Z) | `[^`]*` | //[^\n]* | {_ON_ONE_LINE}"


class Fingerprints(NamedTuple):
    """One for each token that begins a run."""

    hashes: NDArray[np.uint64]
    lines: NDArray[np.int32]
    """Of each token, counted from 0 through the `code_files` in their order."""

    def lines_with(self, hashes: NDArray[np.uint64]) -> list[int]:
        starts = np.flatnonzero(np.isin(self.hashes, hashes))
        lines: list[int] = np.unique(self.lines[np.add.outer(starts, np.arange(RUN))]).tolist()
        return lines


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
    codes: list[int] = []
    lines, gaps = [], []
    last_at: dict[str, int] = {}
    for line, token in _tokens(source):
        lines.append(line)
        if isinstance(token, str):
            gaps.append(len(codes) - last_at.get(token, -RUN))
            last_at[token] = len(codes)
            codes.append(0)
        else:
            gaps.append(RUN)
            codes.append(token)
    count = max(0, len(codes) - RUN + 1)
    code, gap = np.array(codes, np.uint64), np.array(gaps, np.uint64)
    hashes = np.zeros(count, np.uint64)
    for at, factor in enumerate(_FACTORS):
        within = gap[at : at + count]
        hashes += (code[at : at + count] + within * (within <= at)) * factor
    return Fingerprints(hashes, np.array(lines, np.int32))


def _tokens(source: Source) -> Iterator[tuple[int, int | str]]:
    """Each with its line. A name is its text, and anything else is a number."""
    family, line = family_of(source.language), 0
    for lines in code_files(source).values():
        for piece in _pieces(family).findall("\n".join(lines) + "\n"):
            for below, token in _lexed(family, piece):
                yield line + below, token
            line += piece.count("\n")


@cache
def _pieces(family: str) -> re.Pattern[str]:
    """Finds the lines, and keeps together those of one comment or string."""
    whole = _PIECE_OF_PYTHON if family == "python" else _PIECE_OF_OTHERS
    return re.compile(rf"(?: {whole} | [^\n] )*+ (?:\n|\Z)", re.VERBOSE | re.DOTALL)


@lru_cache(20_000)
def _lexed(family: str, piece: str) -> list[tuple[int, int | str]]:
    """Pygments is slow, and most lines of a team's bot were in its last one too."""
    tokens: list[tuple[int, int | str]] = []
    below = 0
    for _, kind, text in _lexer(family).get_tokens_unprocessed(piece):
        if is_token_subtype(kind, String):
            if kind is not String.Doc and not (tokens and tokens[-1][1] == _TEXT):
                tokens.append((below, _TEXT))
        elif not is_token_subtype(kind, Comment):
            is_name = is_token_subtype(kind, Name) and not is_token_subtype(kind, Name.Builtin)
            tokens += (
                (below, word if is_name and word.isidentifier() else crc32(word.encode()))
                for word in _words_in(text)
            )
        below += text.count("\n")
    return tokens


@cache
def _lexer(family: str) -> Lexer:
    return get_lexer_by_name(family)
