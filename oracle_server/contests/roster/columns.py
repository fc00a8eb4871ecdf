"""What the columns of a class list mean, as people head them."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from contest.competition.names import name_key

Meaning: TypeAlias = Literal[
    "name", "first_name", "last_name", "external_id", "other_id", "email", "team_name",
    "category", "role", "sent_at", "gradebook", "ignore",
]  # fmt: skip

LABELS: dict[Meaning, str] = {
    "name": "Person's name",
    "first_name": "First name",
    "last_name": "Last name",
    "external_id": "Id",
    "other_id": "Second id",
    "email": "E-mail address",
    "team_name": "Team or group",
    "category": "Category (public)",
    "role": "Role",
    "sent_at": "Time of the answer",
    "gradebook": "Only for grades.csv",
    "ignore": "Ignored",
}
NAMES: tuple[Meaning, ...] = ("name", "first_name", "last_name")
OF_A_PERSON: tuple[Meaning, ...] = (*NAMES, "external_id", "other_id", "email")
REPEATABLE: tuple[Meaning, ...] = ("other_id", "gradebook", "ignore")

# Without spaces and punctuation. Of several columns that fit a meaning, the earliest here wins.
_HEADERS: dict[Meaning, str] = {
    "team_name": "teamname team groupname group groups projectgroup projectteam teams",
    "external_id": "externalid studentid sisuserid studentsisid idnumber studentnumber "
    "studentidnumber studentno studentnr matriculationnumber rollnumber rollno registrationnumber "
    "orgdefinedid displayid identifier rosteridentifier userid id",
    "other_id": "canvasuserid sisloginid loginid username login githubusername githubid",
    "email": "email emailaddress mail mailaddress studentemail universityemail schoolemail",
    "name": "fullname studentname name student firstandlastname firstnamelastname member",
    "first_name": "firstname givenname forename givennames firstnames",
    "last_name": "lastname surname familyname",
    "category": "category",
    "role": "role roles",
    "sent_at": "timestamp",
}
_RANKED = {
    header: (rank, meaning)
    for meaning, headers in _HEADERS.items()
    for rank, header in enumerate(headers.split())
}
_EQUALLY_SURE = {"teamname", "team", "externalid", "studentid", "email", "emailaddress", "category"}

# A form's questions. A number in brackets stays: Canvas puts one after an assignment's title.
_AROUND_A_QUESTION = re.compile(r"\(\D*\)|['\u2019]s\b|\b(?:what|is|your|please|enter)\b")


class Column(NamedTuple):
    header: str
    meaning: Meaning
    gradebook_header: str
    """What the platform's importer calls it."""


def plain(header: str) -> str:
    return re.sub(r"[\W_]", "", _AROUND_A_QUESTION.sub("", name_key(header[:100])))


def known_meanings(cells: Sequence[str]) -> set[Meaning]:
    """Those that this row would give its columns, if it were the header."""
    return {_RANKED[header][1] for header in map(plain, cells) if header in _RANKED}


def ambiguous_meanings(headers: Sequence[str]) -> set[Meaning]:
    """Those to which two columns have an equal claim."""
    claims = [_RANKED[header][1] for header in map(plain, headers) if header in _EQUALLY_SURE]
    return {meaning for meaning in claims if claims.count(meaning) > 1}


def guess_meanings(
    names: Sequence[str], known: Mapping[str, Meaning], rows: Sequence[Sequence[str]]
) -> list[Meaning]:
    """Of the columns with these plain headers, some of which are `known`."""
    meanings: list[Meaning] = [known.get(name, "ignore") for name in names]
    claims = (
        (_RANKED[name], place)
        for place, name in enumerate(names)
        if name in _RANKED and name not in known
    )
    for (_, meaning), place in sorted(claims):
        if meaning not in meanings or meaning in REPEATABLE:
            meanings[place] = meaning
        elif meaning == "external_id":
            meanings[place] = "other_id"
    if "email" not in meanings and (login := _login_with_addresses(meanings, rows)) is not None:
        meanings[login] = "email"
    return meanings


def _login_with_addresses(meanings: Sequence[Meaning], rows: Sequence[Sequence[str]]) -> int | None:
    """Google Forms heads the address Username, and many a Canvas login is one."""
    for place, meaning in enumerate(meanings):
        if meaning == "other_id" and any("@" in "".join(row[place : place + 1]) for row in rows):
            return place
    return None
