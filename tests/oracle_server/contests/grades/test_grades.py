import pytest

from tests.support import class_lists
from tests.support.class_lists import BLACKBOARD, CANVAS, CANVAS_GROUPS, MOODLE, TYPED
from tests.support.forms import Browser
from tests.support.organising import organise
from tests.support.standings import entry_number

BANDS = [{"at_most": 2, "points": 10}, {"at_most": 4, "points": 7.5}]


async def course(api, sheet, *results, **fields):
    cup = await organise(api, **{"title": "Lab 2", "games": 2, "codes": "private"} | fields)
    for ticket, guesses in zip(await cup.roster(sheet), results, strict=False):
        await cup.play(None, guesses, team_token=ticket["team_token"])
    await cup.change(grade_bands=BANDS)
    return cup


async def test_canvas_gets_its_own_columns_back_whatever_was_imported_since(api):
    cup = await course(api, CANVAS, [1, 3], [3, 2], [1])
    expected = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 2\r\n"
        '"Alpha, Zoë",811,00417,za@example.org,Logic 2,10\r\n'
        '"Beta, Sam",812,00418,sb@example.org,Logic 2,7.5\r\n'
        '"Beta, Sam",813,,sb2@example.org,Logic 3,5\r\n'
    )
    assert await cup.grades() == expected
    await cup.roster("Id,Mail,Name\n00417,zoe@example.org,\n00500,,=Late()")
    await cup.roster("Name,Mail\n" + "".join(f"Extra {n},{n}@example.org\n" for n in range(9)))
    await cup.change_member("Alpha, Zoë", email="alpha@example.org")
    assert await cup.grades() == expected + "'=Late(),,00500,,,0\r\n"
    assert (await cup.send("GET", "/grades.csv")).headers["Grades-Left-Out"] == "9"
    assert "9 people have no row" in (await Browser(api).open(f"{cup.uri}/console/grades")).html


async def test_a_login_that_is_no_address_is_imported_and_comes_back(api):
    cup = await course(api, CANVAS.replace("sb@example.org", "sbeta"))
    members = (await cup.get("/members"))["members"]
    assert [each["email"] for each in members] == ["za@example.org", None, "sb2@example.org"]
    assert (await cup.grades()).splitlines()[2] == '"Beta, Sam",812,00418,sbeta,Logic 2,0'


async def test_canvass_groups_come_back_under_the_gradebooks_headers(api):
    assert (await (await course(api, CANVAS_GROUPS, [2, 2])).grades()).splitlines()[:3] == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 2",
        '"Alpha, Zoë",811,00417,za@example.org,Logic 2,10',
        '"Beta, Sam",812,00418,sb@example.org,Logic 2,10',
    ]


FOR_ITS_IMPORTER = {
    "MOODLE": "First name,Last name,Email address,Lab 2|Zoë,Alpha,za@example.org,10",
    "MOODLE_WORKSHEET": "Identifier,Full name,Grade,Last modified (grade)|"
    "Participant 51,Zoë Alpha,10,",
    "BLACKBOARD": '"Last Name","First Name","Username","Student ID","Lab 2"|'
    '"Alpha","Zoë","zalpha","00417","10"',
    "BRIGHTSPACE": "OrgDefinedId,Username,Lab 2 Points Grade,End-of-Line Indicator|"
    "#00417,#zalpha,10,#",
    "SAKAI": "Student ID,Name,Lab 2 [10]|00417,Zoë Alpha,10",
    "GOOGLE_CLASSROOM": "Last Name,First Name,Email Address,Lab 2|Alpha,Zoë,za@example.org,10",
    "TYPED": "Name,Student number,Mail,Lab 2|Zoë Alpha,00417,za@example.org,10",
}


@pytest.mark.parametrize("layout", FOR_ITS_IMPORTER)
async def test_each_platform_gets_what_its_importer_needs(api, layout):
    lines = (await (await course(api, getattr(class_lists, layout), [2, 2])).grades()).splitlines()
    assert ("|".join(lines[:2]), len(lines)) == (FOR_ITS_IMPORTER[layout], 4)


async def test_moodle_gets_no_column_with_a_blank_and_no_row_that_two_could_claim(api):
    cup = await course(api, MOODLE.replace("Beta,,", "Beta,00419,"))
    assert (await cup.grades()).startswith("First name,Last name,ID number,Email address,")
    await cup.roster("name,external_id,email\nTwin,00420,sb@example.org\nNameless,,")
    header, *rows = (await cup.grades()).splitlines()
    assert header == "First name,Last name,ID number,Lab 2"
    assert [row.split(",")[2] for row in rows] == ["00417", "00418", "00419", "00420"]


async def test_another_gradebook_gets_only_the_ids_that_mean_the_same_there(api):
    cup = await course(api, CANVAS)
    rows = (await cup.grades("gradebook=brightspace")).splitlines()
    assert rows[1:] == ["#00417,,0,#", "#00418,,0,#"]  # 813 is Canvas's own number
    refusal = await cup.get("/grades.csv?gradebook=blackboard", expect=409)
    assert refusal["message"].startswith("Blackboard could find nobody")
    assert "canvas" in (await cup.get("/grades.csv?gradebook=slate", expect=400))["message"]
    assert (await cup.grades("gradebook=plain")).startswith("team_name,external_id,email,name,")
    typed = await course(api, TYPED)
    assert (await typed.grades("gradebook=canvas")).splitlines()[1] == "Zoë Alpha,,00417,,,0"


async def test_the_header_of_the_points_is_one_that_the_importer_keeps(api):
    cup = await course(api, CANVAS, title="=Final score (2030)")
    assert (await cup.grades()).splitlines()[0].endswith(",'=Final-score 2030")
    lines = (await (await course(api, BLACKBOARD)).grades("column=Lab+%7C7")).splitlines()
    assert lines[0].endswith(',"Lab |7"')


async def test_points_are_explained_and_can_be_set_by_hand_with_a_note(api):
    cup, browser = await course(api, TYPED, [3]), Browser(api)
    zoe = (await cup.members())["Zoë Alpha"]
    reason = "1 of 2 games solved; mean 3.500; 7.5 points up to 4."
    assert (zoe["points"], zoe["reason"]) == (3.75, f"Entry 1 of {zoe['team_name']}: {reason}")
    assert "note is required" in str(await cup.change_member("Zoë Alpha", points=9, expect=400))

    page = await browser.open(f"{cup.uri}/console/members/{zoe['id']}")
    page = await browser.press(page, "Save", points="0", note="Copied <b>")
    page = await browser.press(page, "Save", points="0,5")
    grades = await browser.open(f"{cup.uri}/console/grades")
    assert "Set by hand, instead of 3.75: Copied &lt;b&gt;" in grades.html
    await cup.roster(TYPED)
    assert (await cup.grades()).splitlines()[1].endswith(",0.5")
    log = str(await cup.get("/log"))
    assert (f"points of member {zoe['id']} to 0.5" in log, "Alpha" in log) == (True, False)
    await browser.press(page, "Save", points="")
    assert (await cup.members())["Zoë Alpha"] == zoe
    await cup.change_member("Zoë Alpha", points=9, note="Ill")
    assert await cup.change_member("Zoë Alpha", points=None) == zoe


async def test_a_list_of_teams_has_a_row_for_each_and_follows_the_console(api):
    cup = await course(api, "Team,Student id\nAnts,007\nBees,", [1, 1], [3, 3])
    await cup.change_team("Ants", external_id="008")
    assert (await cup.grades()).split() == [
        "Team,Student",
        "id,Lab",
        "2",
        "Ants,008,10",
        "Bees,,7.5",
    ]


async def test_bands_are_checked_and_private_and_needed(api):
    cup = await organise(api)
    assert (await cup.get("/grades.csv", expect=409))["error"] == "no_grade_bands"
    for wrong in ({"at_most": 4}, {"at_most": "4", "points": 1}, {"at_most": 4, "points": -1}):
        assert "grade_bands[0]" in (await cup.change(grade_bands=[wrong], expect=400))["message"]
    assert "should rise" in (await cup.change(grade_bands=BANDS[::-1]))["warnings"][0]
    assert "grade_bands" not in await api.get(cup.uri)
    assert (await cup.change(grade_bands=None))["grade_bands"] == []


async def test_the_form_sorts_bands_keeps_what_was_typed_and_notices_an_old_tab(api):
    cup, browser = await organise(api), Browser(api)
    page, old_tab = [await browser.open(f"{cup.uri}/console/grades") for _ in range(2)]
    refused = await browser.press(page, "Save the bands", at_most_5="4,1")
    assert refused.alert.startswith("Band 5 needs two numbers")
    await browser.press(refused, "Save the bands", points_5="12")
    bands = (await cup.get("/console"))["grade_bands"]
    assert [band["points"] for band in bands] == [12, 10, 8, 6, 4]
    assert "changed after this page" in (await browser.press(old_tab, "Save the bands")).alert


async def test_the_organiser_reads_finished_games_early_only_on_private_codes(api):
    for codes, status in (("private", 200), ("shared", 403)):
        cup = await organise(api, codes=codes)
        entry = await cup.play("Ants", [2])
        await api.guess(entry["oracle_URIs"][1], await api.miss(entry["oracle_URIs"][1]))
        path = f"/entries/{await entry_number(api, entry)}"
        reply = await cup.get(f"{path}/games", expect=status)
        pages = [(await cup.send("GET", path + end)).status for end in ("", "/games/1", "/games/2")]
        if codes == "private":
            [game] = reply["games"]
            assert game["guesses"][1]["submission"] == list(await api.peek(entry["oracle_URIs"][0]))
            assert pages == [200, 200, 409]
        else:
            assert pages == [403] * 3
    await (await organise(api)).get(f"{path}/games", expect=404)
