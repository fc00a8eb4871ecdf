import re
import time

import pytest
from playwright.async_api import expect

from oracle_server.app import create_app
from oracle_server.web.keys import SETTINGS
from tests.support.browser import assert_accessible, press
from tests.support.server import AS_ORGANISER, ORGANISER_TOKEN, in_seconds
from tests.support.standings import announce, play, set_category, solve_games, thaw

PHONE = {"width": 360, "height": 740}
FULL_HD = {"width": 1920, "height": 1080}

expect.set_options(timeout=30_000)


async def test_the_page_follows_play_keeps_the_focus_and_survives_a_restart(
    api, aiohttp_server, open_window
):
    contest = await api.new_contest()
    await play(api, contest, "Ants", [4])
    bees = await api.enter(contest, "Bees")
    watched = await aiohttp_server(create_app(api.app[SETTINGS]))
    port = watched.port
    page = await open_window()
    await page.goto(contest["self"].replace(api.url, f"http://127.0.0.1:{port}"))
    teams = page.locator("#ranked th a")
    await teams.last.focus()

    await solve_games(api, bees["oracle_URIs"], [2, 2])
    await expect(teams).to_have_text(["Bees", "Ants"])
    await expect(teams.first).to_be_focused()

    await watched.close()
    await expect(page.locator("[data-offline]")).to_be_attached()
    await play(api, contest, "Cicadas", [1, 1, 1])
    await aiohttp_server(create_app(api.app[SETTINGS]), port=port)
    await expect(teams).to_have_text(["Cicadas", "Bees", "Ants"])
    await expect(page.locator("[data-offline]")).not_to_be_attached()


@pytest.mark.parametrize(("scheme", "viewport"), [("light", FULL_HD), ("dark", PHONE)])
async def test_the_pages_are_accessible_and_fit_the_screen(api, open_window, scheme, viewport):
    contest = await api.new_contest(games=5, title="W" * 60, ends_at=in_seconds(3_600))
    for guesses, team in enumerate(["W" * 20, "漢" * 20, *"ABCDEFGHIJ"]):  # all twelve colours
        await play(api, contest, team, [3, 4, 5, 4, 3 + guesses], version="W" * 20)
    await play(api, contest, "Newts", [2], practice=True)
    await set_category(api, "A", "Students")
    await announce(api, contest, "Pizza at seven.")
    page = await open_window(color_scheme=scheme, viewport=viewport)
    for uri in (api.url, contest["self"]):
        await page.goto(uri)
        await assert_accessible(page)
        assert await page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
    await expect(page.get_by_role("link", name="the API")).to_have_attribute("href", "/api")
    table = await page.locator("#ranked").bounding_box()
    assert table["x"] + table["width"] <= viewport["width"]


async def test_scripts_fill_in_local_times_the_servers_clock_and_a_quoted_team_name(
    api, open_window
):
    contest = await api.new_contest(starts_at="2020-01-01T00:00:00Z", ends_at=in_seconds(7_200))
    page = await open_window(timezone_id="Asia/Tokyo", locale="en-GB")
    await page.clock.set_system_time(time.time() - 86_400)
    await page.goto(contest["self"])
    await expect(page.locator(".schedule dd").first).to_contain_text("1 Jan 2020, 09:00")
    await expect(page.get_by_role("timer")).to_have_text(re.compile(r"^1:5\d:\d\d$"))

    await page.get_by_label("Team name").fill("Bee's $HOME")
    posix, powershell = await page.locator("#starter-py .command").all()
    await expect(posix).to_contain_text("'Bee'\\''s $HOME'")
    await expect(powershell).to_contain_text("'Bee''s $HOME'")
    await page.get_by_label("Team name").fill("-=Ants=- and far too many letters")
    await expect(posix).to_contain_text("'--team=-=Ants=- and far too'")


async def test_the_projector_fits_thirty_teams_the_countdown_and_the_address(api, open_window):
    contest = await api.new_contest(games=1, ends_at=in_seconds(3_600))
    for number in range(31):
        await api.enter(contest, f"{number:02}" + "漢" * 18)
    await announce(api, contest, "Pizza at seven. " * 62)
    page = await open_window(viewport=FULL_HD)
    await page.goto(contest["self"] + "/projector")
    await expect(page.locator("#board li")).to_have_count(30)
    await expect(page.locator("#address")).to_contain_text(contest["short"])
    for part in await page.locator(
        "#board li, #address, #announcement, #qr-code, [role=timer]"
    ).all():
        await expect(part).to_be_in_viewport(ratio=0.99)
    is_cut = "names => names.some(name => name.scrollWidth > name.clientWidth)"
    assert not await page.locator(".name, #announcement").evaluate_all(is_cut)
    await assert_accessible(page)


@pytest.fixture
async def frozen_projector(api, open_window):
    """Frozen at Ants, Bees, Cicadas. In truth it is Cicadas, Ants, Drones, Bees."""
    contest = await api.new_contest()
    await play(api, contest, "Ants", [3, 3])
    await play(api, contest, "Bees", [4])
    cicadas = await api.enter(contest, "Cicadas")
    await api.move_time(contest, "freezes_at", 0)
    await solve_games(api, cicadas["oracle_URIs"], [5, 5, 5])
    await play(api, contest, "Drones", [2])
    page = await open_window(viewport=FULL_HD)
    async with page.expect_response("**/projector/rows"):
        await page.goto(contest["self"] + "/projector")
    return contest, page


async def step_through_the_reveal(page, last_words):
    async def shows(rows):
        await expect(page.locator("#board .name")).to_have_text([row[2:] for row in rows])
        await expect(page.locator("#board .peg")).to_have_text([row[0] for row in rows])

    words, moves = [], []
    await shows(["? Ants", "? Bees", "? Cicadas", "? Drones"])
    for key, rows in [
        ("Space", ["? Ants", "2 Drones", "? Bees", "? Cicadas"]),
        ("ArrowRight", ["1 Cicadas", "? Ants", "3 Drones", "? Bees"]),
        ("ArrowLeft", ["? Ants", "2 Drones", "? Bees", "? Cicadas"]),
        ("PageDown", ["1 Cicadas", "? Ants", "3 Drones", "? Bees"]),
        ("Space", ["1 Cicadas", "? Ants", "3 Drones", "4 Bees"]),
        ("Space", ["1 Cicadas", "2 Ants", "3 Drones", "4 Bees"]),
    ]:
        await page.keyboard.press(key)
        await shows(rows)
        words.append(await page.get_by_role("status").inner_text())
        moves.append(await page.locator("#board .move").all_inner_texts())
    assert (moves[0], moves[1], moves[5]) == ([], ["▲2"], ["▲2", "▼1", "▼2"])
    assert words[:2] == ["Drones: for now in place 2", "Cicadas: for now in place 1"]
    assert words[4] == f"Bees: {'rank' if 'First' in last_words else 'for now in place'} 4"
    assert words[5] == last_words


async def test_the_organisers_token_reveals_from_the_bottom_up(frozen_projector):
    _, page = frozen_projector
    await page.keyboard.press("r")
    token = page.get_by_label("Organiser's token")
    await token.fill("not-the-organisers-token")
    await token.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("not this contest's token")
    assert "Drones" not in await page.content()
    await token.fill(ORGANISER_TOKEN)
    await token.press("Enter")
    await expect(page.get_by_text("Teams can still play")).to_be_visible()
    await page.get_by_role("button", name="Close the contest, and begin").click()
    await step_through_the_reveal(page, "First place: Cicadas")
    await page.keyboard.press("Escape")
    await expect(page.locator("#board .name")).to_have_text(["Ants", "Bees", "Cicadas"])


async def test_a_thaw_after_the_end_begins_the_reveal_on_an_open_projector(api, frozen_projector):
    contest, page = frozen_projector
    await api.post(contest["self"] + "/reveal", headers=AS_ORGANISER)
    await step_through_the_reveal(page, "First place: Cicadas")
    await page.keyboard.press("Escape")
    await expect(page.locator("[data-frozen]")).to_have_count(0)
    await expect(page.locator("#board li")).to_have_count(4)


async def test_the_standings_so_far_name_no_winner_and_give_way_to_a_thaw(api, frozen_projector):
    contest, page = frozen_projector
    await give_the_token(page)
    await press(page, "Show the standings so far")
    await step_through_the_reveal(page, "Play goes on. In the lead so far: Cicadas")
    await expect(page.locator(".winner")).to_have_count(0)
    await thaw(api, contest)
    await expect(page.locator("#narration")).to_be_empty()
    await expect(page.locator("#projector-head .badge")).to_have_text("running")


async def give_the_token(page):
    await page.keyboard.press("r")
    await page.get_by_label("Organiser's token").fill(ORGANISER_TOKEN)
    await press(page, "Begin")


async def test_the_projector_begins_a_final_and_names_whom_its_end_would_cut_off(api, open_window):
    contest = await api.new_contest(preset="jam", admission="open")
    for team, guesses in {"Ants": 3, "Bees": 4, "Cicadas": 5}.items():
        await play(api, contest, team, [guesses] * 3, team_token=team)
    await api.move_time(contest, "freezes_at", 0)
    page = await open_window(viewport=FULL_HD)
    await page.goto(contest["self"] + "/projector")
    await give_the_token(page)
    await press(page, "Close the contest, and play the final")
    await expect(page.locator(".clock")).to_contain_text(re.compile(r"in the final\s+1[45]:"))
    await play(api, contest, "Cicadas", [1] * 3, team_token="Cicadas", final=True)
    await play(api, contest, "Bees", [1], team_token="Bees", final=True)
    await expect(page.locator("#final-under-way")).to_contain_text("1 of 3 teams has played")

    await give_the_token(page)
    await expect(page.locator("#still-open")).to_contain_text("added: Ants, Bees.")
    await press(page, "End the final, and begin")

    await expect(page.get_by_role("status")).to_contain_text("Press Space")
    await expect(page.get_by_role("timer")).to_have_count(0)
    await expect(page.locator("#frozen")).to_be_hidden()
    for _ in range(3):
        await page.keyboard.press("Space")
    await expect(page.get_by_role("status")).to_have_text("First place: Cicadas")
    await expect(page.locator("#board .badge")).to_have_text(["final", *[re.compile("^no ")] * 2])
    await expect(page.locator("#board .cut-off")).to_have_text("cut off at 1/3")
    assert (await api.get(contest["self"]))["state"] == "ended"


async def test_a_reveal_announces_only_teams_that_are_on_the_screen(api, open_window):
    contest = await api.new_contest(games=1)
    for number in range(32):
        await play(api, contest, f"Early {number}", [3 + number])
    await api.move_time(contest, "freezes_at", 0)
    for number in range(2):
        await play(api, contest, f"Late {number}", [1 + number])
    page = await open_window(viewport=FULL_HD)
    async with page.expect_response("**/projector/rows"):
        await page.goto(contest["self"] + "/projector")
    await api.post(contest["self"] + "/reveal", headers=AS_ORGANISER)
    await expect(page.get_by_role("status")).to_contain_text("Press Space")
    for _ in range(31):
        await page.keyboard.press("Space")
        name = (await page.get_by_role("status").inner_text()).partition(":")[0]
        assert await page.locator("#board .latest .name").all_inner_texts() == [name]


async def test_a_page_follows_the_start_the_end_and_a_renamed_category(api, open_window):
    contest = await api.new_contest(freezes_at=in_seconds(900), ends_at=in_seconds(900))
    await play(api, contest, "Ants", [4])
    await set_category(api, "Ants", "Juniors")
    await api.move_time(contest, "starts_at", 600)
    page = await open_window()
    await page.goto(contest["self"] + "?category=Juniors")
    card = page.locator("#enter")
    await expect(card).to_contain_text("Entries open on")
    await page.get_by_label("Team name").fill("Bees")

    await set_category(api, "Ants", "Seniors")
    await api.move_time(contest, "starts_at", -600)
    await expect(card).not_to_contain_text("Entries open on")
    await expect(page.get_by_role("link", name="Seniors")).to_be_visible()
    await expect(page.locator("#no-category")).to_be_visible()
    await api.post(contest["self"] + "/close", headers=AS_ORGANISER)
    await expect(card).to_contain_text("The contest has ended.")
    await expect(page.get_by_label("Team name")).to_have_value("Bees")
    await thaw(api, contest)
    await expect(card).not_to_be_attached()


async def test_on_a_phone_the_headings_the_present_and_the_log_are_in_sight(api, open_window):
    boards = [{"base": base, "length": 2, "games": 1} for base in (3, 4)]
    contest = await api.new_contest(boards=boards, scoring="skill", ranked_entry="latest")
    await play(api, contest, "Ants", [3, 4], team_token="Ants")
    await api.post(
        contest["self"] + "/announcements", {"text": "Pizza"}, expect=201, headers=AS_ORGANISER
    )
    page = await open_window(viewport=PHONE, extra_http_headers=AS_ORGANISER)
    await page.goto(contest["self"])
    await expect(page.locator("#ranked thead th", has_text="Score")).to_be_visible()
    await page.locator("#race h2").evaluate("heading => heading.scrollIntoView()")
    await expect(page.locator("#race .name")).to_be_in_viewport(ratio=0.99)
    await page.goto(contest["self"] + "/console/log")
    await expect(page.get_by_text("Announced: Pizza")).to_be_in_viewport(ratio=0.99)


async def test_the_projector_sets_a_move_a_version_and_a_mark_apart(api, open_window):
    contest = await api.new_contest(games=1, ranked_entry="latest")
    for version in "12":
        await play(api, contest, "Ants", [1], team_token="Ants", version=version, reference_bot="a")
    page = await open_window(viewport=FULL_HD)
    await page.goto(contest["self"] + "/projector")
    before = "parts => parts.map(part => getComputedStyle(part, '::before').content)"
    assert await page.locator(".news > *").evaluate_all(before) == ["none", '"·"', '"·"']
