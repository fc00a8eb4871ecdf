import pytest
from playwright.async_api import expect

from tests.support.browser import PHONE, assert_fits_and_is_accessible, press
from tests.support.duels import PASSWORD, register, run_out_the_clock


async def test_a_match_shows_on_any_page_and_both_who_press_rematch_arrive(api, arrive):
    ants, bees = await arrive("Ants", **PHONE), await arrive("Bees")
    await press(ants, "Join the lobby")
    await expect(ants.locator("#waiting")).to_contain_text("You are waiting")
    await ants.wait_for_load_state()
    await ants.clock.install()
    await ants.goto(f"{api.url}/play")
    await ants.locator("main form button").first.click()
    await ants.wait_for_url("**/play/*")
    keypad = await ants.locator(".keypad").bounding_box()

    await press(bees, "Join the lobby")
    await bees.wait_for_url("**/duels/*")
    await ants.clock.fast_forward(3_000)
    await expect(ants.locator("#banner")).to_contain_text("Your duel has begun against Bees")
    assert await ants.locator(".keypad").bounding_box() == pytest.approx(keypad, abs=1)
    await assert_fits_and_is_accessible(ants)
    await press(bees, "Random code")
    await expect(bees.locator("#standing")).to_contain_text("is breaking your code")
    for route in ("/sign-in", "/rankings"):
        await ants.goto(api.url + route)
        await expect(ants.locator("#banner")).to_contain_text("Your move against Bees")
    await ants.get_by_role("link", name="Go to the duel").click()
    await expect(ants.locator("#standing")).to_contain_text("break the code")
    await expect(ants.locator("#banner a")).to_have_count(0)

    first = bees.url
    await run_out_the_clock(api.database, first)
    rematch = [page.get_by_role("button", name="Rematch") for page in (ants, bees)]
    forms = [await button.evaluate_handle("button => button.form") for button in rematch]
    for form in forms:  # whatever the other's offer has meanwhile done to the button
        await form.evaluate("form => form.submit()")
    for page in (ants, bees):
        await expect(page.locator("#standing")).to_contain_text("a code")
    assert ants.url == bees.url != first


async def test_a_visitors_choice_outlasts_signing_up_and_an_account_is_deleted(api, open_window):
    bees, page = await register(api, "Bees"), await open_window(**PHONE)
    await bees.join(202, pool="XYZ")
    await page.goto(f"{api.url}/lobby")

    await page.get_by_role("link", name="Play Bees").click()
    await page.wait_for_url("**/sign-in?next=/players/Bees")
    await page.get_by_role("link", name="Create a player").click()
    await page.wait_for_url("**/register?next=/players/Bees")
    await page.get_by_label("Name").fill("Ants")
    await page.get_by_label("Password").fill(PASSWORD)
    await press(page, "Create player")
    await press(page, "Play")
    await expect(page.locator(".keypad button")).to_have_text(list("XYZ"))

    await page.goto(f"{api.url}/account")
    await page.get_by_role("link", name="Delete my account").click()
    await expect(page.locator(".entrance")).to_contain_text("You have 1 open duel")
    await page.get_by_label("Your name").fill("Ants")
    await page.get_by_label("Password").fill("a wrong horse")
    await press(page, "Delete it for good")
    await expect(page.locator("#problem")).to_contain_text("is wrong")
    await assert_fits_and_is_accessible(page)
    await page.get_by_label("Password").fill(PASSWORD)
    await press(page, "Delete it for good")
    await expect(page.get_by_text("Your account is deleted")).to_be_visible()
    assert await page.context.cookies() == []


async def test_the_lobby_leads_to_a_new_duel_even_if_a_notice_told_of_it_first(api, arrive):
    page, bees = await arrive("Ants"), await register(api, "Bees")
    await press(page, "Join the lobby")
    await expect(page.locator("#waiting")).to_contain_text("You are waiting")
    await page.wait_for_load_state()
    await api.database.execute("CREATE RULE told AS ON INSERT TO untold DO INSTEAD NOTHING")

    await page.wait_for_url((await bees.join(201))["self"])

    await page.goto(f"{api.url}/lobby")
    async with page.expect_response("**/lobby/banner?*"):
        await expect(page.locator("#banner")).to_contain_text("Bees")
    assert page.url.endswith("/lobby")  # it is no longer new


async def test_an_expired_place_is_taken_again_on_the_same_terms(api, arrive):
    page = await arrive("Ants")
    await page.get_by_label("Pool").fill("XYZ")
    await press(page, "Join the lobby")
    await expect(page.locator("#waiting")).to_contain_text("You are waiting")

    await api.database.execute("UPDATE lobby SET expires_at = now(), min_rating = 900")
    await press(page, "Wait again")

    await expect(page.locator("#waiting")).to_contain_text("You are waiting")
    [place] = (await api.get("/lobby"))["waiting"]
    assert (place["pool"], place["min_rating"]) == ("XYZ", 900)
