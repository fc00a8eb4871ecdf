"""The learning platforms: how each one's class list is known and read, and how it takes grades.

To add a platform, add one entry to `PLATFORMS`. Headers are written as `plain` gives them.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from oracle_server.contests.roster.columns import Meaning

Fact: TypeAlias = Literal["name", "first_name", "last_name", "student_id", "email", "username"]
"""What is true of a person on any platform."""


class Heading(NamedTuple):
    """A column that an importer reads. A person's cell is the one that the platform listed."""

    header: str
    otherwise: Fact | None = None
    """For a person of whom it listed none."""
    is_key: bool = False
    """Whether the importer can find a person by it."""


class Gradebook(NamedTuple):
    key: str
    """In URIs, and in what is stored of a person."""
    label: str
    headings: Sequence[Heading]
    advice: str
    title: Callable[[str, float], str] = lambda title, most: title
    """The header of the points, from the contest's title and the most that can be earned."""
    has_one_key: bool = False
    """The instructor maps one column to the user, and that must have no blank."""
    ending: Mapping[str, str] = {}
    """Last columns, each with the text of all its cells."""
    id_prefix: str = ""
    quotes_all: bool = False


class Platform(NamedTuple):
    label: str
    marks: Sequence[str]
    """Its list has all the headers of one of these. After a `^`, it begins with them."""
    columns: Mapping[str, Meaning] = {}
    """Other headers are guessed, since a form has its own questions and people add columns."""
    gradebook: Gradebook | None = None
    renamed: Mapping[str, str] = {}
    """What its importer calls these columns."""
    no_students: str = ""
    """A pattern for the name or the login in a row that is no student."""
    blanks: Sequence[str] = ()
    """What it writes where a person has no group or no address."""
    note: str = ""

    def fits(self, headers: Sequence[str]) -> bool:
        return any(
            list(headers[: len(wanted)]) == wanted if mark[0] == "^" else {*wanted} <= {*headers}
            for mark in self.marks
            for wanted in [mark.removeprefix("^").split()]
        )


def _for_canvas(title: str, most: float) -> str:
    """It drops a column that is called like a total, and takes `(12)` for an assignment's id."""
    title = re.sub(r"(?i)\b(current|final|override) (score|grade|points)", r"\1-\2", title)
    return re.sub(r"\((\d+)\)", r"\1", title)


def _for_sakai(title: str, most: float) -> str:
    """Brackets hold the points, and a first `*` or `#` marks a column that has no grades."""
    return f"{re.sub(r'[][*#]', '', title).strip()} [{most:g}]"


_CANVAS = Gradebook(
    "canvas",
    "Canvas",
    [
        Heading("Student", "name"),
        Heading("ID", is_key=True),
        Heading("SIS User ID", "student_id", is_key=True),
        Heading("SIS Login ID", is_key=True),
        Heading("Section"),
    ],
    "Import it in the Gradebook. The last column becomes a new assignment, or you choose one.",
    _for_canvas,
)
_MOODLE = Gradebook(
    "moodle",
    "Moodle's gradebook",
    [
        Heading("First name", "first_name"),
        Heading("Last name", "last_name"),
        Heading("ID number", "student_id", is_key=True),
        Heading("Email address", "email", is_key=True),
    ],
    "Import it as a CSV file. Map the ID number or the address, whichever the file has, to the "
    "user, and the last column to a grade item.",
    has_one_key=True,
)
_WORKSHEET = Gradebook(
    "moodle_worksheet",
    "Moodle's grading worksheet",
    [Heading("Identifier", is_key=True), Heading("Full name", "name")],
    "Upload it in the assignment whose worksheet you imported. To replace earlier grades, allow "
    "updating records that were modified more recently.",
    lambda title, most: "Grade",
    ending={"Last modified (grade)": ""},
)
_BLACKBOARD = Gradebook(
    "blackboard",
    "Blackboard",
    [
        Heading("Last Name", "last_name"),
        Heading("First Name", "first_name"),
        Heading("Username", "username", is_key=True),
        Heading("Student ID", "student_id"),
    ],
    "Create the column in the Grade Center, and give its whole header from a download as the "
    "header of the points. Blackboard makes any other a text column that is worth 0 points.",
    quotes_all=True,
)
_BRIGHTSPACE = Gradebook(
    "brightspace",
    "Brightspace",
    [
        Heading("OrgDefinedId", "student_id", is_key=True),
        Heading("Username", "username", is_key=True),
    ],
    "Import it under Grades, and let it create the grade item if there is none of that name.",
    lambda title, most: f"{re.sub('[<>]', '', title)} Points Grade",
    ending={"End-of-Line Indicator": "#"},
    id_prefix="#",
)
_SAKAI = Gradebook(
    "sakai",
    "Sakai",
    [Heading("Student ID", "student_id", is_key=True), Heading("Name", "name")],
    "Import it in the Gradebook tool.",
    _for_sakai,
)

_CANVAS_NO_STUDENTS = r"points possible|[0-9a-f]{40}"  # its test student's login is a hash

# The first that fits counts.
PLATFORMS = (
    Platform(
        "Canvas's gradebook",
        ["id sisloginid", "id sisuserid", "^student id section"],
        {
            "id": "other_id",
            "sisuserid": "external_id",
            "sisloginid": "other_id",
            "section": "gradebook",
        },
        _CANVAS,
        no_students=_CANVAS_NO_STUDENTS,
    ),
    Platform(
        "a group set from Canvas",
        ["canvasuserid"],
        {
            "canvasuserid": "other_id",
            "userid": "external_id",
            "loginid": "other_id",
            "sections": "gradebook",
        },
        _CANVAS,
        renamed={
            "name": "Student",
            "canvasuserid": "ID",
            "userid": "SIS User ID",
            "loginid": "SIS Login ID",
            "sections": "Section",
        },
        no_students=_CANVAS_NO_STUDENTS,
    ),
    Platform(
        "Brightspace's grades",
        ["orgdefinedid", "endoflineindicator"],
        {"orgdefinedid": "external_id", "username": "other_id"},
        _BRIGHTSPACE,
    ),
    Platform(
        "an assignment's grades from Sakai",
        ["displayid id"],
        {"displayid": "external_id", "id": "other_id"},
        _SAKAI,
        renamed={"displayid": "Student ID"},
    ),
    Platform(
        "Blackboard's Grade Center",
        ["username lastaccess", "username availability", "^lastname firstname username"],
        {"studentid": "external_id", "username": "other_id"},
        _BLACKBOARD,
        no_students=r".+_previewuser",
    ),
    Platform(
        "Moodle's grading worksheet",
        ["identifier maximumgrade", "identifier gradecanbechanged"],
        {"identifier": "other_id", "idnumber": "external_id", "group": "team_name"},
        _WORKSHEET,
        blanks=["default group"],
    ),
    Platform(
        "Moodle's participants or grades",
        [
            "firstname idnumber",
            "firstname emailaddress groups",
            "lastdownloadedfromthiscourse",
            "^firstname lastname emailaddress",
            "^firstname surname emailaddress",
        ],
        {"idnumber": "external_id"},
        _MOODLE,
        note="Moodle's list of participants has no roles, so look for teachers in it.",
    ),
    Platform(
        "Google Classroom's grades",
        ["^lastname firstname emailaddress"],
        no_students="date|points",
    ),
    Platform(
        "answers from Microsoft Forms",
        ["starttime completiontime"],
        {"id": "ignore", "completiontime": "sent_at"},  # ID numbers the answers
        blanks=["anonymous"],
    ),
    Platform("answers from Google Forms", ["timestamp"], {"timestamp": "sent_at"}),
    Platform(
        "GitHub Classroom's roster",
        ["githubusername"],
        {"identifier": "external_id", "githubusername": "other_id", "githubid": "other_id"},
    ),
)
# It may be one of these whose columns were moved or renamed.
UNKNOWN = Platform("", [], no_students="|".join(p.no_students for p in PLATFORMS if p.no_students))

GRADEBOOKS = {each.gradebook.key: each.gradebook for each in PLATFORMS if each.gradebook}
PLAIN = "plain"
"""Stands in for a gradebook's key where a list came from none."""


def platform_of(headers: Sequence[str]) -> Platform:
    return next((platform for platform in PLATFORMS if platform.fits(headers)), UNKNOWN)
