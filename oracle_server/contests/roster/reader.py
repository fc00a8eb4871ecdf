"""From a sheet's rows to the people in them. Every fault is noted, not only the first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Annotated, NamedTuple

from pydantic import Field, ValidationError
from typing_extensions import TypedDict

from contest.competition.names import name_key
from oracle_server.base.errors import Fault
from oracle_server.contests.core.field_types import TeamDetails
from oracle_server.contests.roster.columns import (
    LABELS,
    NAMES,
    OF_A_PERSON,
    REPEATABLE,
    Column,
    Meaning,
    ambiguous_meanings,
    guess_meanings,
    known_meanings,
    plain,
)
from oracle_server.contests.roster.members import Cell, Listings, Member
from oracle_server.contests.roster.platforms import PLAIN, UNKNOWN, Platform, platform_of
from oracle_server.contests.roster.sheet import (
    HOW_CURL_SENDS_IT,
    Row,
    Sheet,
    Unreadable,
    read_sheet,
    with_advice,
)
from oracle_server.web.fields import OneLine
from oracle_server.web.spreadsheet import unguard
from oracle_server.web.validation import faults_in

MAX_ROSTER_BYTES = 1024 * 1024

# Protected from a spreadsheet, or taken for a fraction by a script.
_disguised_digits = re.compile(r"""="(\d+)"|'(\d+)|(\d+)\.0""").fullmatch
_is_rounded_number = re.compile(r"\d[.,]\d+E\+\d+").fullmatch
_is_a_sum = re.compile(r"(overall |class )?(totals?|average|mean|sum|count):?").fullmatch
_is_staff = re.compile(
    r"((non-editing )?teacher|instructor|ta|teaching assistant|grader|observer|designer|manager"
    r"|[, ])+"
).fullmatch
_IDS = ("external_id", "other_id")
_TEST_NAMES = ("student, test", "test student")
_NO_GROUP = ("no groups", "no group", "none", "n/a", "-")

Text = Annotated[str, Field(max_length=300), OneLine]


class _Fields(TeamDetails):
    team_name: Text | None = None
    name: Text | None = None
    first_name: Text | None = None
    last_name: Text | None = None
    other_id: Text | None = None
    gradebook: Text | None = None


class Line(NamedTuple):
    number: int
    team_name: str | None
    category: str | None
    member: Member
    """In a list of teams it may say nothing."""

    @property
    def group_key(self) -> str:
        return name_key(self.team_name or "")


class SkippedRow(TypedDict):
    line: int
    reason: str


@dataclass
class ClassList:
    encoding: str | None = None
    platform: Platform = UNKNOWN
    columns: list[Column] = field(default_factory=list)
    guessed: list[Meaning] = field(default_factory=list)
    """What the columns would mean if nobody said."""
    examples: list[str] = field(default_factory=list)
    """A cell of each column."""
    lines: list[Line] = field(default_factory=list)
    skipped: list[SkippedRow] = field(default_factory=list)
    warnings: list[Fault | str] = field(default_factory=list)
    faults: list[tuple[int, Fault]] = field(default_factory=list)
    """Each with its line, or with 0."""

    @property
    def meanings(self) -> list[Meaning]:
        return [column.meaning for column in self.columns]

    @property
    def is_of_teams(self) -> bool:
        """It names teams and no people. Their ids and addresses are then the teams' own too."""
        has_no_names = "team_name" in self.meanings and set(NAMES).isdisjoint(self.meanings)
        return has_no_names and not self.platform.gradebook

    def fault_at(self, line: int, fault: Fault) -> None:
        self.faults.append((line, on_line(line, fault)))

    def skip(self, line: int, reason: str) -> None:
        self.skipped.append(SkippedRow(line=line, reason=reason))


def on_line(line: int, fault: Fault) -> Fault:
    """A fault's field is a column here, called by its meaning."""
    values = {name: _shown(it) if isinstance(it, str) else it for name, it in fault.values.items()}
    return Fault(fault.path, "On line {line}, " + fault.words, "", **values, line=line)


def read_class_list(
    saved: bytes, charset: str | None = None, meanings: Sequence[Meaning | None] = ()
) -> ClassList:
    """`meanings` are those of the first columns. The others, and any that is None, are guessed."""
    try:
        sheet = read_sheet(saved, charset)
    except Unreadable as error:
        return ClassList(faults=[(0, error.fault)])
    read = ClassList(sheet.encoding, warnings=sheet.warnings)
    _choose_columns(read, sheet, meanings)
    if read.faults:
        return read
    if read.platform is UNKNOWN and (guessed := _guessed_columns(read, meanings)):
        words = "This is no platform's list that we know, so its columns were guessed: {guessed}."
        read.warnings.append(Fault((), words, guessed=guessed))
    _read_rows(read, sheet)
    _drop_repeats(read)
    if not (read.lines or read.faults):
        words = "The roster has no teams below its header on line {line}."
        read.faults.append((0, Fault((), words, line=sheet.header.line)))
    ids = [line.member.external_id for line in read.lines if line.member.external_id]
    if sheet.separator is None and _may_have_lost_zeros(ids):
        read.warnings.append(
            "The ids differ in length, and a workbook drops a number's leading zeros. If any had "
            "some, format that column as text, or save the list as CSV."
        )
    return read


def _choose_columns(read: ClassList, sheet: Sheet, chosen: Sequence[Meaning | None]) -> None:
    line, rows = sheet.header.line, [row.cells for row in sheet.rows]
    headers = [_shown(cell) for cell in sheet.header.cells]
    names = list(map(plain, headers))
    read.platform = platform_of(names)
    read.guessed = guess_meanings(names, read.platform.columns, rows)
    for_importer = map(read.platform.renamed.get, names, headers)
    read.columns = list(map(Column, headers, read.guessed, for_importer))
    read.examples = [
        _shown(next((row[place] for row in reversed(rows[:4]) if any(row[place:][:1])), ""))
        for place in range(len(headers))
    ]
    for place, meaning in enumerate(chosen[: len(headers)]):
        if meaning and meaning != read.columns[place].meaning:
            read.columns[place] = read.columns[place]._replace(meaning=meaning)
    meanings = read.meanings
    twice = {each for each in meanings if meanings.count(each) > 1 and each not in REPEATABLE}
    for meaning in sorted(twice if any(chosen) else ambiguous_meanings(headers)):
        read.fault_at(
            line, Fault(meaning, "two columns stand for {field}. Rename or ignore one of them.")
        )
    if len(chosen) > len(headers):
        words = "the header has {found} columns, not {named}."
        read.fault_at(line, Fault((), words, found=len(headers), named=len(chosen)))
    if set(meanings).isdisjoint((*OF_A_PERSON, "team_name")) or (any(chosen) and _is_data(headers)):
        read.faults.append((0, _NO_HEADER))


def _guessed_columns(read: ClassList, chosen: Sequence[Meaning | None]) -> str:
    """All but those that were chosen, or are headed by their meaning."""
    return ", ".join(
        f"“{header}” as {LABELS[meaning].lower().removesuffix(' (public)')}"
        for (header, meaning, _), choice in zip_longest(read.columns, chosen)
        if not choice and meaning not in ("ignore", header.casefold())
    )


_NO_HEADER = with_advice(
    "The roster needs a header with a {@team_name} column, or with one like Name, Student number "
    "or Mail. For other headers, say what each column means.",
    HOW_CURL_SENDS_IT,
)


def _is_data(headers: Sequence[str]) -> bool:
    return any("@" in header or header.isdecimal() for header in headers)


def _read_rows(read: ClassList, sheet: Sheet) -> None:
    is_of_teams, width = read.is_of_teams, len(read.columns)
    book = read.platform.gradebook.key if read.platform.gradebook else PLAIN
    kept = (*OF_A_PERSON, "gradebook", *(["team_name"] if is_of_teams else []))
    used = [(place, each) for place, each in enumerate(read.columns) if each.meaning != "ignore"]
    header = [(place, plain(column.header)) for place, column in used]
    for row in sheet.rows:
        if all(plain("".join(row.cells[at : at + 1])) == name for at, name in header):
            continue  # the header again, from a second file or page
        if any(row.cells[width:]):
            words = (
                "there are more cells than the header on line {header} has. Put a value that "
                "contains {separator} in quotation marks."
            )
            separator = repr(sheet.separator or ",")
            read.fault_at(row.line, Fault((), words, header=sheet.header.line, separator=separator))
            continue
        cells = [_cell(row, place, column, read.platform) for place, column in used]
        fields = {cell.meaning: cell.text for cell in reversed(cells) if cell.text}
        if not is_of_teams and (reason := _why_no_student(fields, cells, read.platform)):
            read.skip(row.line, reason)
        elif faults := _faults_of_row(fields, cells, is_of_teams):
            for fault in faults:
                read.fault_at(row.line, fault)
        else:
            identifying = tuple(cell for cell in cells if cell.meaning in kept)
            read.lines.append(_line(row.line, _Fields(**fields), {book: identifying}, is_of_teams))


def _cell(row: Row, place: int, column: Column, platform: Platform) -> Cell:
    text, meaning = _text(row, place, column.meaning), column.meaning
    if platform.gradebook and meaning in (*_IDS, "email"):
        text = text.removeprefix(platform.gradebook.id_prefix)
    if meaning in ("team_name", "email") and text.casefold() in platform.blanks:
        text = ""
    if meaning == "email" and "@" not in text and known_meanings([column.header]) == {"other_id"}:
        meaning = "other_id"  # other logins in this column are addresses, but this one is not
    return Cell(column.gradebook_header, meaning, text)


def _text(row: Row, place: int, meaning: Meaning) -> str:
    text = unguard(row.cells[place]) if place < len(row.cells) else ""
    if meaning in _IDS and (digits := _disguised_digits(text)):
        return "".join(digits.groups(""))
    return " ".join(text.split()) if meaning in NAMES else text


def _why_no_student(
    fields: dict[str, str], cells: Sequence[Cell], platform: Platform
) -> str | None:
    name = _shown(" ".join(filter(None, map(fields.get, ("name", "first_name", "last_name")))))
    logins = [cell.text for cell in cells if cell.meaning == "other_id"]
    is_no_student = re.compile(platform.no_students or "(?!)").fullmatch
    if fields.keys().isdisjoint(OF_A_PERSON):
        return "It names nobody."
    is_somebody = "email" in fields or (name and "other_id" in fields)
    if not is_somebody and any(
        is_no_student(text) or _is_a_sum(text)
        for text in (name.casefold(), _first_cell(cells).casefold())
    ):
        return f"“{name or _shown(_first_cell(cells))}” is no student."
    is_test = name.casefold() in _TEST_NAMES and "external_id" not in fields
    if is_test or any(map(is_no_student, logins)):
        return f"“{name}” is the platform's test student."
    if _is_staff(role := fields.get("role", "")[:100].casefold()):
        return f"“{name}” has the role {role}."
    return None


def _first_cell(cells: Sequence[Cell]) -> str:
    return next(cell.text for cell in cells if cell.text)


def _faults_of_row(fields: dict[str, str], cells: Sequence[Cell], is_of_teams: bool) -> list[Fault]:
    faults = []
    if is_of_teams and "team_name" not in fields:
        faults.append(Fault("team_name", "{field} is required."))
    for cell in cells:
        if cell.meaning in _IDS and _is_rounded_number(cell.text):
            words = "a spreadsheet has rounded the {field}. Format that column as text."
            faults.append(Fault(cell.meaning, words))
        try:
            _Fields.model_validate({cell.meaning: cell.text})
        except ValidationError as error:
            faults += faults_in(error)
    return faults


def _line(number: int, fields: _Fields, listings: Listings, is_of_teams: bool) -> Line:
    parts = [part for part in (fields.first_name, fields.last_name) if part]
    name = " ".join(parts) if parts[1:] or not fields.name else " ".join([*parts, fields.name])
    external_id = fields.external_id or fields.other_id
    email, team_name = fields.email, fields.team_name
    if not is_of_teams:
        if not email and "@" in (external_id or ""):
            email = external_id
        if name_key(team_name or "") in ("", *_NO_GROUP):
            team_name = None
    return Line(
        number, team_name, fields.category, Member(name or None, external_id, email, listings)
    )


def _drop_repeats(read: ClassList) -> None:
    """A person has one line. In a form's answers, that is their last."""
    is_form, is_of_teams = "sent_at" in read.meanings, read.is_of_teams
    kept: dict[object, Line] = {}
    for line in read.lines:
        member, key = line.member, _identity(line, is_of_teams)
        first = kept.setdefault(key, line)
        if first is line:
            continue
        if is_form:
            read.skip(first.number, f"The later answer on line {line.number} counts instead.")
            kept[key] = line
        elif _content(first) == _content(line):
            read.skip(line.number, f"It repeats line {first.number}.")
        elif member.external_id or not is_of_teams:
            fault = Fault(
                "external_id" if member.external_id else "email",
                "{field} is already that of {who} on line {first}, but the lines differ. Give each "
                "person one line.",
                who=first.member.name or first.team_name or "somebody",
                first=first.number,
            )
            read.fault_at(line.number, fault)
        else:
            kept[line.number] = line
    read.lines = sorted(kept.values())
    read.skipped.sort(key=lambda row: row["line"])


def _identity(line: Line, is_of_teams: bool) -> object:
    """Several teams may give one teacher's address. Two people may have one name."""
    member = line.member
    if member.external_id:
        return member.external_id
    email = (member.email or "").casefold()
    if is_of_teams:
        return line.group_key, email
    return ("", email) if email else line.number


def _content(line: Line) -> tuple[str | None, ...]:
    member = line.member
    return line.team_name, line.category, member.name, member.external_id, member.email


def _may_have_lost_zeros(ids: Sequence[str]) -> bool:
    are_numbers = all(each.isdecimal() and each[0] != "0" for each in ids)
    return are_numbers and len(set(map(len, ids))) > 1


def _shown(cell: str) -> str:
    """Fit to be quoted and stored, whatever the file holds."""
    return "".join(filter(str.isprintable, " ".join(cell[:100].split())))
