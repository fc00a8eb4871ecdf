"""Each person's points, in a file that their learning platform takes back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from oracle_server.contests.core.model import Team
from oracle_server.contests.roster.columns import plain
from oracle_server.contests.roster.members import Member
from oracle_server.contests.roster.platforms import GRADEBOOKS, PLAIN, Gradebook, Heading
from oracle_server.contests.roster.points import Grade
from oracle_server.web.spreadsheet import csv_text

_OWN_LAYOUT = tuple((name, name) for name in ("team_name", "external_id", "email"))


class Export(NamedTuple):
    rows: list[list[str]]
    """With the header."""
    left_out: list[Member]
    """Those whom the importer could not find, or could take for somebody else."""
    quotes_all: bool = False

    @property
    def as_csv(self) -> bytes:
        # With no byte-order mark: Canvas would take it for a part of the first header.
        return csv_text(self.rows, quotes_all=self.quotes_all).encode()


def usual_gradebook(grades: Sequence[Grade]) -> str:
    """The key of the one that has listed the most people."""
    counts = Counter(key for grade in grades for key in grade.member.listings if key in GRADEBOOKS)
    return max(counts, key=counts.__getitem__, default=PLAIN)


def for_gradebook(book: Gradebook, grades: Sequence[Grade], header: str) -> Export:
    """`header` is that of the points."""
    grades = [grade for grade in grades if grade.member.id]
    columns = {
        heading: [_cell(grade.member, book, heading) for grade in grades]
        for heading in book.headings
    }
    keys = {heading: _unique(cells) for heading, cells in columns.items() if heading.is_key}
    if book.has_one_key:
        best = max(keys.values(), key=sum)
        keys = {heading: is_unique for heading, is_unique in keys.items() if is_unique == best}
        columns = {
            each: cells for each, cells in columns.items() if each in keys or not each.is_key
        }
    rows, left_out = [[*(heading.header for heading in columns), header, *book.ending]], []
    for place, grade in enumerate(grades):
        if not any(is_unique[place] for is_unique in keys.values()):
            left_out.append(grade.member)
            continue
        cells = (
            (book.id_prefix + texts[place] if keys[heading][place] else "")
            if heading.is_key
            else texts[place]
            for heading, texts in columns.items()
        )
        rows.append([*cells, f"{grade.points:.10g}", *book.ending.values()])
    return Export(rows, left_out, book.quotes_all)


def _unique(cells: Sequence[str]) -> list[bool]:
    counts = Counter(cell.casefold() for cell in cells)
    return [bool(cell) and counts[cell.casefold()] == 1 for cell in cells]


def _cell(member: Member, book: Gradebook, heading: Heading) -> str:
    listed = {plain(cell.header): cell.text for cell in member.listings.get(book.key, ())}
    if (text := listed.get(plain(heading.header))) is not None:
        return text
    return (_facts_of(member)[heading.otherwise] if heading.otherwise else None) or ""


def _facts_of(member: Member) -> Mapping[str, str | None]:
    parts = {cell.meaning: cell.text for cell in member.cells}
    logins = (
        c.text for c in member.cells if (plain(c.header), c.meaning) == ("username", "other_id")
    )
    return {
        "name": member.name,
        "first_name": parts.get("first_name"),
        "last_name": parts.get("last_name", member.name),
        "student_id": member.student_id,
        "email": member.email,
        "username": next(logins, None),
    }


def for_people(grades: Sequence[Grade], teams: Mapping[int, Team], header: str) -> Export:
    """In the columns of the typed list that most came with. No importer relies on them."""
    layouts = Counter(
        tuple(cell[:2] for cell in cells)
        for grade in grades
        if (cells := grade.member.listings.get(PLAIN))
    )
    has_names = any(grade.member.name for grade in grades)
    ours = (*_OWN_LAYOUT, *([("name", "name")] if has_names else []))
    layout = max(layouts, key=layouts.__getitem__, default=ours)
    has_teams = any(meaning == "team_name" for _, meaning in layout)
    rows = [[*(name for name, _ in layout), header]]
    for member, points in ((grade.member, grade.points) for grade in grades):
        listed = {cell.header: cell.text for cell in member.listings.get(PLAIN, ())}
        known = {
            **_facts_of(member),
            "team_name": teams[member.team_id or 0].name,
            "external_id": member.external_id,
        }
        if member.id or has_teams:
            texts = (known.get(meaning, listed.get(name)) or "" for name, meaning in layout)
            rows.append([*texts, f"{points:.10g}"])
    return Export(rows, [])
