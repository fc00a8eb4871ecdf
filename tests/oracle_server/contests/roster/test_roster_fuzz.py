import csv
import io

import pytest

from oracle_server.base.errors import Refusal
from oracle_server.contests.roster.importing import check_no_faults, faults_of
from oracle_server.contests.roster.reader import read_class_list
from oracle_server.web.spreadsheet import guard
from tests.support.fuzzing import with_damaged_bytes

COLUMNS = ["team_name", "external_id", "email", "category"]
PIECES = [*"aZ7 ,;|\"'=+-@`#\\É€", '" ,', '" ;', "```", "---", "sep=", "Ωμέγα", "蟻", "🐜"]
TOKENS = [
    *(piece.encode() for piece in [*PIECES, *COLUMNS, *"\r\n\t\0\x1a\x85\u2028\ufeff\u200b"]),
    *(b"\xff\xfe", b"\xfe\xff", b"\xed\xa0\x80", b"\x00\xd8", b"\x81", b'="007"', b"1.2E+11"),
]


def some_text(random):
    return " ".join("".join(random.choices(PIECES, k=random.randint(0, 3))).split())


def some_team(random, number):
    return {
        "team_name": f"{some_text(random)}x{some_text(random)}"[:20].strip(),
        "external_id": f"s{number}{some_text(random)}",
        "email": random.choice([None, "e@example.org"]),
        "category": some_text(random) or None,
    }


def saved_somehow(teams, random):
    sheet = io.StringIO()
    writer = csv.DictWriter(
        sheet,
        random.sample(COLUMNS, len(COLUMNS)),
        delimiter=random.choice(",;\t|"),
        lineterminator=random.choice(["\n", "\r\n", "\r"]),
        quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    writer.writeheader()
    writer.writerows({name: cell and guard(cell) for name, cell in t.items()} for t in teams)
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
    return sheet.getvalue().encode(random.choice(encodings))


def teams_in(body):
    check_no_faults(listed := read_class_list(body))
    return [
        dict(zip(COLUMNS, (team, member.external_id, member.email, category), strict=True))
        for _, team, category, member in listed.lines
    ]


def refusal_of(body):
    try:
        teams_in(body)
    except Refusal as refusal:
        return str(refusal)
    return None


def test_any_teams_in_any_dialect_come_back_as_they_were_written(fuzz_rounds):
    for random in fuzz_rounds(400):
        teams = [some_team(random, number) for number in range(3)]
        assert teams_in(saved_somehow(teams, random)) == teams


def test_a_damaged_roster_gives_teams_that_can_be_stored_or_a_short_sentence(fuzz_rounds):
    were_read = set()
    for random in fuzz_rounds(800):
        saved = saved_somehow([some_team(random, number) for number in range(3)], random)
        body = with_damaged_bytes(saved, TOKENS, random)
        if message := refusal_of(body):
            assert message.isprintable()
            assert message.endswith(" Nothing was imported.")
            assert all(len(str(fault)) < 300 for fault in faults_of(read_class_list(body)))
        else:
            cells = [cell for team in teams_in(body) for cell in team.values() if cell]
            assert b"\0" not in "".join(cells).encode()
        were_read.add(message is None)
    assert were_read == {True, False}


@pytest.mark.parametrize(
    "text",
    [
        "```csv\nteam,category\nAnts,A\nBees,B\n```\n",
        "Here you are:\n\n~~~\nteam,category\nAnts,A\nBees,B\n~~~",
        "| Team | Category |\n| :--- | ---: |\n| Ants | A |\n| Bees | B |\n",
    ],
    ids=["code fence", "tilde fence", "Markdown table"],
)
def test_what_a_chat_draws_around_the_rows_is_no_team(text):
    teams = [(team["team_name"], team["category"]) for team in teams_in(text.encode())]
    assert teams == [("Ants", "A"), ("Bees", "B")]


def test_a_huge_cell_is_named_as_that():
    assert "On line 2, a cell is far too long" in refusal_of(b"team\n" + b"x" * 200_000)
