from tests.support.class_lists import BLACKBOARD, CANVAS, CANVAS_GROUPS, MOODLE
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
        '"Beta, Sam",813,,sb2@example.org,Logic 3,0\r\n'
    )
    assert await cup.grades() == expected
    await cup.roster("Id,Mail,Name\n00417,zoe@example.org,\n00500,,=Late()")
    assert await cup.grades() == expected + "'=Late(),,00500,,,0\r\n"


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


async def test_moodle_and_blackboard_get_theirs(api):
    assert (await (await course(api, MOODLE, [5, 4], [4, 4])).grades()).splitlines() == [
        "First name,Last name,ID number,Email address,Lab 2",
        "Zoë,Alpha,00417,za@example.org,0",
        "Sam,Beta,00418,sb@example.org,0",
        "Sam,Beta,,sb2@example.org,7.5",
    ]
    assert (await (await course(api, BLACKBOARD, title="=1+1")).grades()).splitlines()[:2] == [
        "Last Name,First Name,Username,Student ID,'=1+1",
        "Alpha,Zoë,zalpha,00417,0",
    ]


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
