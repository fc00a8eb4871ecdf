"""A source for reading: in colours and numbered lines, to which a log's messages lead."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from markupsafe import Markup, escape
from pygments.lexers import get_lexer_by_name
from pygments.token import Keyword, Operator, is_token_subtype

from bots.protocol.languages import ENDINGS, Source

SHOWN_LINES = 5_000
SHOWN_CHARACTERS = 256 * 1024

_LANGUAGES = ENDINGS | {".h": "cpp", ".hpp": "cpp"}
# Pygments takes quadratic time on some sources, such as Java with comments that never end. These
# patterns take linear time, and Pygments is asked only about single words.
_IN_DOUBLE_QUOTES, _IN_QUOTES = r'"(?:\\.|[^"\\\n])*+"?', r"'(?:\\.|[^'\\\n])*+'?"
_CHARACTER = r"'(?:[^'\\\n]|\\.\w{0,8})'"  # Rust has single apostrophes too
_C_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_LONG_STRING = r'"{3}.*?(?:"{3}|\Z)'
_COMMENTS_AND_STRINGS = {
    "python": (r"#[^\n]*", rf"{_LONG_STRING}|'{{3}}.*?(?:'{{3}}|\Z)|{_IN_QUOTES}"),
    "javascript": (_C_COMMENT, rf"`[^`]*`?|{_IN_QUOTES}"),
    "java": (_C_COMMENT, rf"{_LONG_STRING}|{_CHARACTER}"),
    "go": (_C_COMMENT, rf"`[^`]*`?|{_CHARACTER}"),
}
_lexer_for = cache(get_lexer_by_name)


class ShownFile(NamedTuple):
    path: str
    lines: list[Markup] | None
    """None for a file of other data."""
    is_cut: bool = False


def paths_of(source: Source) -> list[str]:
    """The main file first. Line 12 of the first has the id `line-0-12`."""
    return sorted(source.files, key=lambda path: (path != source.main, path))


def shown_files(source: Source) -> list[ShownFile]:
    """As much as a page can hold."""
    files, lines_left, characters_left = [], SHOWN_LINES, SHOWN_CHARACTERS
    for path in paths_of(source):
        if b"\0" in source.files[path]:
            files.append(ShownFile(path, None))
            continue
        whole = source.files[path].decode("utf-8-sig", "replace").replace("\r\n", "\n").rstrip("\n")
        text = "\n".join(whole[:characters_left].split("\n")[:lines_left])
        lines = _coloured(text, _LANGUAGES.get(PurePosixPath(path).suffix)) if text else []
        files.append(ShownFile(path, lines, text != whole))
        lines_left, characters_left = lines_left - len(lines), characters_left - len(text)
    return files


def linked_log(log: str, paths: Sequence[str]) -> Markup:
    """Wherever a compiler or a stack trace names a line of the source, that is a link."""
    numbers = {PurePosixPath(path).name: number for number, path in reversed([*enumerate(paths)])}
    numbers |= {path: number for number, path in enumerate(paths)}
    names = "|".join(map(re.escape, numbers))
    parts, end = [], 0
    for found in re.finditer(rf'(?<![\w-])({names})(?::|"?, line )(\d{{1,6}})\b', log):
        link = Markup('<a href="#line-{0}-{1}" data-line="{1}">{2}</a>')
        parts += [log[end : found.start()], link.format(numbers[found[1]], found[2], found[0])]
        end = found.end()
    return Markup().join([*parts, log[end:]])


def _coloured(text: str, language: str | None) -> list[Markup]:
    html = "".join(
        f'<span class="{kind}">{escape(piece)}</span>'.replace(
            "\n", f'</span>\n<span class="{kind}">'
        )
        if kind
        else escape(piece)
        for kind, piece in (_pieces(text, language) if language else [(None, text)])
    )
    return [Markup(line) for line in html.split("\n")]


def _pieces(text: str, language: str) -> Iterator[tuple[str | None, str]]:
    comment, string = _COMMENTS_AND_STRINGS.get(language, (_C_COMMENT, _CHARACTER))
    pattern = (
        rf"(?P<comment>{comment})|(?P<string>{string}|{_IN_DOUBLE_QUOTES})|(?P<literal>\d[\w.]*)"
        r"|(?P<keyword>[A-Za-z]{2,12}\b)|\w+|\s+|."
    )
    for found in re.finditer(pattern, text, re.DOTALL):
        is_a_name = found.lastgroup == "keyword" and not _is_keyword(found[0], language)
        yield None if is_a_name else found.lastgroup, found[0]


@lru_cache(10_000)
def _is_keyword(word: str, language: str) -> bool:
    kind, _ = next(iter(_lexer_for(language).get_tokens(f"{word} x")))
    return is_token_subtype(kind, Keyword) or is_token_subtype(kind, Operator.Word)
