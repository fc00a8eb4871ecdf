import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, strategies as st

from oracle_server.base.errors import Refusal
from oracle_server.contests.roster.importing import check_no_faults
from oracle_server.contests.roster.reader import read_class_list
from oracle_server.web.spreadsheet import guard, unguard
from tests.support import class_lists
from tests.support.class_lists import workbook

CLEAN = "team_name,external_id,email\nÉlan,007,e@example.org\nBees,010,\n"
TEAMS = [("Élan", "007", "e@example.org"), ("Bees", "010", None)]
TABS = CLEAN.replace(",", "\t")


def read(body, *options):
    return read_class_list(body if isinstance(body, bytes) else body.encode(), *options)


def teams_in(body):
    check_no_faults(listed := read(body))
    return [(line.team_name, line.member.external_id, line.member.email) for line in listed.lines]


AS_SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16": TABS.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "Ctrl-Z and zeros at the end": CLEAN.encode("cp1252") + b"\x1a\0\0\0",
    "a workbook": workbook(Notes=[["Hello"]], List=[[], *(x.split(",") for x in CLEAN.split())]),
    "semicolons": CLEAN.replace(",", ";"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "header case and spacing": " Team Name ,EXTERNAL-ID,E-Mail\n" + CLEAN.partition("\n")[2],
    "a title": 'Class of 2030; group "B",,\nTeam\n\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n \n"),
    "quotes and spaces": CLEAN.replace("Élan,007", ' "Élan" , "007" '),
    "protected zeros": CLEAN.replace("007", '"=""007"""').replace("010", "'010"),
    "other columns": 'x,email,Team,external_id\n"a,\nb",e@example.org,Élan,007\n,,Bees,010,,',
    "a repeated header": CLEAN.replace("Bees", "team_name,external_id,email\nBees"),
}  # fmt: skip


@pytest.mark.parametrize("variant", AS_SAVED)
def test_a_roster_reads_the_same_however_it_was_saved(variant):
    assert teams_in(AS_SAVED[variant]) == TEAMS


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("", "is empty. It needs a header"),
        ("colour,size\nAnts,1", "needs a header with a team_name"),
        ("Title\nteam_name\n\n", "no teams below its header on line 2"),
        ("team,team_name\nA,B", "On line 1, two columns stand for team_name"),
        (CLEAN + ",3,", "On line 4, team_name is required"),
        (CLEAN + "A\0B,3,", "On line 4, team_name should have no control characters"),
        (CLEAN + "Ants, Inc,3", "On line 4, email should be an address"),
        (CLEAN + "Ants, Inc,3,a@example.org", "On line 4, there are more cells"),
        (CLEAN + '"Ants,3,\nCats,4,', "On line 4, a quotation mark"),
        (CLEAN + "Ants,1.23457E+11,", "On line 4, a spreadsheet has rounded"),
        (CLEAN.encode() + b"Cr\x8fme", "On line 4, a character cannot be read as windows-1252"),
        ("team\n" + "A\n" * 10_001, "On line 10002, the roster passes 10,000 rows"),
        ("team\nA" + "\n" * 10**6, "On line 10002, the roster passes 10,000 rows. Empty ones"),
        ("team" + ",x" * 1_000, "more than 1,000 columns"),
        ("Name,Id\nA,1\nB,1", "On line 3, external_id is already that of A on line 2"),
        (b"PK\x03\x04\x14\x00", "workbook is damaged"),
        (b"\xd0\xcf\x11\xe0", "old .xls workbook"),
        (b"%PDF-1.4 \0\1\2", "neither text nor a workbook"),
        (workbook(List=[["Name", "Id"], ["A", 1234567890123456789]]), "has rounded"),
        (workbook(List={"A1": "Name", "XFD1048576": "x"}), "too many cells"),
        (workbook(List=[["Name"], *[["x" * 30_000]] * 400]), "too many cells"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_fault_is_named_with_its_line(body, message):
    with pytest.raises(Refusal, match=message):
        teams_in(body)


@given(
    st.sampled_from([AS_SAVED[name] for name in AS_SAVED if name != "a workbook"]),
    st.integers(0, 80),
    st.binary(max_size=6),
)
def test_a_damaged_roster_is_read_or_refused(saved, place, damage):
    body = saved if isinstance(saved, bytes) else saved.encode()
    with suppress(Refusal):
        assert teams_in(body[:place] + damage + body[place + 1 :])


@given(st.text("=+-@';\" a"))
def test_guarded_text_begins_no_formula_and_comes_back(text):
    assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in guard(text).split(";"))
    assert unguard(guard(text)) == text


def test_a_workbook_that_unpacks_too_far_or_is_another_zip_is_refused():
    for content, message in ((b" " * 2**25 + b" ", "unpacks to more"), (b"<a/>", "no .xlsx file")):
        saved = io.BytesIO()
        with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("word/document.xml", content)
        with pytest.raises(Refusal, match=message):
            teams_in(saved.getvalue())


def test_a_workbooks_numbers_are_ids_without_decimals_and_lost_zeros_are_pointed_out():
    listed = read(workbook(List=[["Name", "Student number"], ["A", 417], ["B", 123456789012]]))
    assert [line.member.external_id for line in listed.lines] == ["417", "123456789012"]
    assert "leading zeros" in listed.warnings[-1]


ZA, SB, SB2 = "za@example.org", "sb@example.org", "sb2@example.org"
LAYOUTS = {
    "CANVAS": (
        [("Alpha, Zoë", "00417", ZA, None), ("Beta, Sam", "00418", SB, None),
         ("Beta, Sam", "813", SB2, None)],
        [2, 3, 7],
    ),
    "CANVAS_GROUPS": (
        [("Alpha, Zoë", "00417", ZA, "Ants"), ("Beta, Sam", "00418", SB, "Ants"),
         ("Beta, Sam", "813", SB2, None)],
        [],
    ),
    "MOODLE": (
        [("Zoë Alpha", "00417", ZA, "Ants"), ("Sam Beta", "00418", SB, "Ants"),
         ("Sam Beta", None, SB2, None)],
        [],
    ),
    "MOODLE_GRADES": (
        [("Zoë Alpha", "00417", ZA, None), ("Sam Beta", "00418", SB, None),
         ("Sam Beta", None, SB2, None)],
        [],
    ),
    "BLACKBOARD": (
        [("Zoë Alpha", "00417", None, None), ("Sam Beta", "00418", None, None),
         ("Sam Beta", "sbeta2", None, None)],
        [5],
    ),
    "GOOGLE_FORMS": (
        [("Sam Beta", None, SB, "Ants"), ("Sam Beta", None, SB2, None),
         ("Zoë Alpha", None, "ZA@example.org", "ants")],
        [2],
    ),
    "GITHUB_CLASSROOM": (
        [("Zoë Alpha", "00417", None, "Ants"), (None, "00418", None, "Ants"),
         ("Sam Beta", SB2, SB2, None)],
        [],
    ),
    "BRIGHTSPACE": (
        [("Zoë Alpha", "00417", ZA, None), ("Sam Beta", "00418", SB, None),
         ("Sam Beta", "sbeta2", SB2, None)],
        [],
    ),
    "SAKAI": (
        [("Zoë Alpha", "00417", None, None), ("Sam Beta", "00418", None, None),
         ("Sam Beta", "sbeta2", None, None)],
        [],
    ),
    "MOODLE_WORKSHEET": (
        [("Zoë Alpha", "Participant 51", ZA, "Ants"), ("Sam Beta", "Participant 52", SB, None),
         ("Sam Beta", "Participant 53", SB2, None)],
        [],
    ),
    "GOOGLE_CLASSROOM": (
        [("Zoë Alpha", None, ZA, None), ("Sam Beta", None, SB, None),
         ("Sam Beta", None, SB2, None)],
        [2, 3],
    ),
    "MICROSOFT_FORMS": (
        [("Sam Beta", None, SB, "Ants"), ("Sam Beta", None, None, None),
         ("Zoë Alpha", None, ZA, "Ants")],
        [2],
    ),
    "TYPED": (
        [("Zoë Alpha", "00417", ZA, None), ("Sam Beta", "00418", SB, None),
         ("Sam Beta", None, SB2, None)],
        [7, 8],
    ),
}  # fmt: skip


def people_in(listed):
    assert listed.faults == []
    return [
        (member.name, member.external_id, member.email, team) for _, team, _, member in listed.lines
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_platforms_list_gives_its_people_and_skips_its_other_rows(layout):
    listed = read(getattr(class_lists, layout))
    assert (people_in(listed), [row["line"] for row in listed.skipped]) == LAYOUTS[layout]
    assert ["were guessed" in str(each) for each in listed.warnings] == [True] * (layout == "TYPED")


def test_columns_that_were_chosen_or_are_headed_by_their_meaning_are_not_called_guessed():
    assert read(CLEAN).warnings == read("Who,email\nA,", None, ["name"]).warnings == []
    assert str(read("Member,email\nA,").warnings[0]).endswith("“Member” as person's name.")


def test_a_platforms_list_is_never_one_of_teams_whose_names_would_be_public():
    assert not read(class_lists.CANVAS.replace("Student,ID", "Team,ID")).is_of_teams


def test_columns_mean_what_the_organiser_says_in_any_language():
    polish = "Imię;Nazwisko;Nr albumu;Uwagi\nZoë;Alpha;00417;x"
    assert "say what each column means" in str(read(polish).faults[0][1])
    chosen = read(polish, None, ["first_name", "last_name", "external_id"])
    assert people_in(chosen) == [("Zoë Alpha", "00417", None, None)]
    assert people_in(read("name,email\nAnts,a@b", None, ["team_name"])) == [
        (None, None, "a@b", "Ants")
    ]


def test_a_list_without_a_header_does_not_lose_its_first_person():
    assert "needs a header" in str(read("A,a@b\nB,b@b", None, ["name", "email"]).faults[0][1])


@pytest.mark.parametrize("charset", ["klingon", "rot13", "punycode", "utf-7", "a\0"])
def test_a_charset_that_is_none_is_refused(charset):
    assert "is unknown" in str(read(CLEAN, charset).faults[0][1])


def test_a_name_over_two_lines_and_an_id_that_became_a_fraction_read_as_meant():
    listed = read('Name,Id\n"Zoë\nvan\N{NO-BREAK SPACE}Alpha",813.0')
    assert people_in(listed) == [("Zoë van Alpha", "813", None, None)]


def test_a_platforms_own_rows_are_skipped_in_a_list_that_was_rearranged():
    assert len(read("Mail,Name\n,Points\n,Date\nza@example.org,Zoë").lines) == 1
    assert len(read(class_lists.MOODLE_WORKSHEET + "Total,,,,,,15").lines) == 3


def test_a_form_that_asks_for_no_persons_name_is_a_list_of_teams():
    assert teams_in("Timestamp,Team name\n9:00,Ants") == [("Ants", None, None)]
