"""What only scripts and a real browser can show: live pages, pickers and double clicks."""

import pytest
from playwright.async_api import expect

from tests.support.browser import assert_accessible
from tests.support.organising import organise
from tests.support.server import ORGANISER_TOKEN, in_seconds

expect.set_options(timeout=30_000)


@pytest.fixture
async def page(api, open_window):
    page = await open_window(timezone_id="Asia/Kolkata", locale="en-GB")
    await page.context.add_cookies(
        [{"name": "organiser", "value": ORGANISER_TOKEN, "url": api.url}]
    )
    return page


@pytest.mark.parametrize(
    ("preset", "typed", "stored"),
    [
        (
            "jam",
            {"Start": "01T10:00", "Freeze": "01T11:45", "End": "01T12:00"},
            ["01T04:30", "01T06:15", "01T06:30"],
        ),
        (
            "assignment",
            {"End": "20T12:00", "Start": "01T10:00"},
            ["01T04:30", "20T06:30", "20T06:30"],
        ),
        ("jam", {"End": "01T11:00", "Start": "01T10:00"}, ["01T04:30", "01T05:15", "01T05:30"]),
    ],
)
async def test_typed_times_stay_in_whatever_order_they_come(
    api, open_window, preset, typed, stored
):
    page = await open_window(timezone_id="Asia/Kolkata")
    await page.goto(f"{api.url}/newcontest?preset={preset}")
    await page.get_by_label("Title").fill("Mine")
    for label, time in typed.items():
        await page.get_by_label(f"{label} (Asia/").fill(f"2099-06-{time}")
        async with page.expect_navigation():  # a trip to the server forgets nothing
            await page.locator(".presets [aria-current]").click()
    await page.get_by_role("button", name="Create the contest").dblclick()
    await page.locator("#organiser-token").wait_for()

    [contest] = (await api.get("/"))["contests"]
    times = [contest[name] for name in ("starts_at", "freezes_at", "ends_at")]
    assert times == [f"2099-06-{time}:00Z" for time in stored]
    await page.goto(api.url)
    await expect(page.locator("#own-contests")).to_contain_text("Mine")


async def test_the_overview_follows_the_clock_and_keeps_a_half_written_message(api, page):
    cup = await organise(
        api, starts_at=in_seconds(600), freezes_at=in_seconds(900), ends_at=in_seconds(999)
    )
    await page.goto(f"{cup.uri}/console")
    await page.get_by_label("Message to all teams").fill("Pizza is")
    await api.move_time(cup.contest, "starts_at", -9)
    await cup.enter()
    await expect(page.locator("h1 .badge")).to_have_text("running")
    await expect(page.locator(".facts div", has_text="Playing").locator("dd")).to_have_text("1")

    await api.move_time(cup.contest, "freezes_at", -5)
    await page.get_by_text("Thaw…").click()
    await expect(page.get_by_text("will be revealed, for good, the moment")).to_be_visible()
    await api.move_time(cup.contest, "ends_at", 0)
    await expect(page.get_by_text("Thaw…")).not_to_be_attached()

    await expect(page.get_by_label("Message to all teams")).to_have_value("Pizza is")
    await page.get_by_role("button", name="Announce").dblclick()
    await page.get_by_text("The announcement is public.").wait_for()
    assert await cup.acts() == ["announce"]

    await api.database.execute("UPDATE contests SET organiser_token_hash = ''")
    await expect(page.get_by_label("Organiser's token")).to_be_visible()


async def test_a_reload_shows_the_same_tokens_and_ticked_teams_are_removed(api, page):
    cup = await organise(api, admission="roster")
    await page.goto(f"{cup.uri}/console/teams")
    await page.get_by_label("Or rows pasted").fill("team_name\nAnts\nBees\nCats")
    await page.get_by_role("button", name="Preview").click()
    await page.get_by_role("button", name="Import").dblclick()
    tokens = page.locator("td code")
    await expect(tokens).to_have_count(3)
    shown = await tokens.all_inner_texts()
    await page.reload()
    await expect(tokens).to_have_text(shown)

    await page.goto(f"{cup.uri}/console/teams")
    await page.get_by_label("Tick all teams").check()
    await page.get_by_label("Tick Bees").uncheck()
    await cup.play("Bees", [1, 1, 1], team_token=shown[1])
    await expect(page.locator("#teams .badge", has_text="done")).to_be_visible()
    await assert_accessible(page)
    await page.get_by_text("Remove the ticked teams…").click()
    await page.get_by_role("button", name="Remove them").click()
    await expect(page.locator("#teams tbody a")).to_have_text(["Bees"])

    await page.set_viewport_size({"width": 360, "height": 740})
    mean = await page.locator("#teams [data-label=Mean]").bounding_box()
    assert mean["x"] + mean["width"] <= 360


async def test_what_a_picker_shows_after_going_back_is_what_is_saved(api, page):
    cup = await organise(api, preset="assignment")
    await page.goto(f"{cup.uri}/console/settings")
    await page.get_by_label("End (Asia/").fill("2099-02-01T12:00")
    await page.get_by_role("link", name="Teams").click()
    await page.get_by_text("No team yet").wait_for()
    await page.go_back()
    await expect(page.get_by_label("End (Asia/")).to_have_value("2099-02-01T12:00")
    await page.get_by_role("button", name="Save").click()
    await page.get_by_text("Saved.").wait_for()
    assert (await api.get(cup.uri))["ends_at"] == "2099-02-01T06:30:00Z"

    await page.goto(f"{api.url}/newcontest")
    await page.get_by_role("button", name="Assignment").click()
    await page.wait_for_url("**/newcontest?preset=assignment")
    await page.goto(api.url)
    await page.go_back()
    await expect(page.locator(".presets [aria-current]")).to_contain_text("Assignment")


async def test_a_refused_roster_outlasts_the_pages_updates(api, page):
    cup = await organise(api, admission="roster")
    await page.goto(f"{cup.uri}/console/teams")
    await page.get_by_role("button", name="Preview").click()
    await page.get_by_role("alert").wait_for()
    await page.get_by_label("Or rows pasted").fill("half typed")
    await cup.roster("team_name\nAnts")
    await expect(page.locator("#teams tbody a")).to_have_text(["Ants"])
    await expect(page.get_by_label("Or rows pasted")).to_have_value("half typed")
    await expect(page.get_by_role("alert")).to_be_visible()
