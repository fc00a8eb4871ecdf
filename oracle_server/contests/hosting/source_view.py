"""A source for reading: in colours and numbered lines, to which a log's messages lead."""

import json
import re
from collections.abc import Sequence
from importlib.util import decode_source
from pathlib import PurePosixPath
from typing import NamedTuple

from markupsafe import Markup, escape

from bots.protocol.languages import ENDINGS, Source
from oracle_server.base.apart import run_apart
from oracle_server.base.limits import ConcurrencyLimit
from oracle_server.contests.hosting import colouring

SHOWN_LINES = 5_000
SHOWN_CHARACTERS = 256 * 1024

_LANGUAGES = ENDINGS | {".h": "cpp", ".hpp": "cpp"}
_COLOURING = ConcurrencyLimit(
    for_each=1, in_all=2, error="colouring_busy", message="Too many sources are being read at once."
)


class ShownFile(NamedTuple):
    path: str
    lines: list[Markup] | None
    """None for a file of other data."""
    is_cut: bool = False


def paths_of(source: Source) -> list[str]:
    """The main file first. Line 12 of the first has the id `line-0-12`."""
    return sorted(source.files, key=lambda path: (path != source.main, path))


def text_of(path: str, saved: bytes) -> str | None:
    """As its compiler reads it. None if an editor would change it."""
    try:
        return decode_source(saved) if path.endswith(".py") else saved.decode("utf-8-sig")
    except (SyntaxError, UnicodeError, LookupError):
        return None


async def shown_files(source: Source, team_id: int) -> list[ShownFile]:
    """As much as a page can hold. A team's slow source holds up no other's."""
    texts, cut, lines_left, characters_left = {}, set(), SHOWN_LINES, SHOWN_CHARACTERS
    for path in paths_of(source):
        if b"\0" in (saved := source.files[path]):
            continue
        whole = re.sub("\r\n?", "\n", text_of(path, saved) or saved.decode("utf-8-sig", "replace"))
        lines = re.findall(".*\n|.+", whole[:characters_left])[:lines_left]
        texts[path] = text = "".join(lines)
        lines_left, characters_left = lines_left - len(lines), characters_left - len(text)
        if text != whole:
            cut.add(path)
    async with _COLOURING.turn(str(team_id)):
        html = await _coloured({path: text for path, text in texts.items() if text})
    return [
        ShownFile(path, _lines_of(html.get(path, "")) if path in texts else None, path in cut)
        for path in paths_of(source)
    ]


def linked_log(log: str, paths: Sequence[str], page: str = "") -> Markup:
    """Wherever a compiler or a stack trace names a line of the source, that is a link."""
    numbers = {PurePosixPath(path).name: number for number, path in reversed([*enumerate(paths)])}
    numbers |= {path: number for number, path in enumerate(paths)}
    names = "|".join(map(re.escape, numbers))
    link, parts, end = Markup('<a href="{0}#line-{1}-{2}" data-line="{2}">{3}</a>'), [], 0
    for found in re.finditer(rf'(?<![\w-])({names})(?::|"?, line )(\d{{1,6}})\b', log):
        anchor = link.format(page, numbers[found[1]], found[2], found[0])
        parts += [log[end : found.start()], anchor]
        end = found.end()
    return Markup().join([*parts, log[end:]])


async def _coloured(texts: dict[str, str]) -> dict[str, str]:
    """HTML by path. It is plain if the colours take too long."""
    work = [(_LANGUAGES.get(PurePosixPath(path).suffix, "text"), texts[path]) for path in texts]
    status, output = await run_apart(colouring.__name__, json.dumps(work).encode())
    pages = map(escape, texts.values()) if status else json.loads(output)
    return dict(zip(texts, pages, strict=True))


def _lines_of(html: str) -> list[Markup]:
    return [Markup(line) for line in html.removesuffix("\n").split("\n")] if html else []
