import asyncio
from functools import partial

from playwright.async_api import expect

from bots import make_strategy
from bots.duelling.breaker import Breaker
from bots.duelling.client import server_url, sign_on
from bots.duelling.ladder import Ladder
from contest.duels.terms import Terms
from contest.game.pool import Pool
from tests.support.browser import PHONE, assert_fits_and_is_accessible, press
from tests.support.duels import Duellist, matched, register, run_out_the_clock


async def tap(page, text, action):
    """Enter a move peg by peg, and wait until it has been taken."""
    form = page.locator(f"#{await page.locator('form.move').get_attribute('id')}")
    for character in text:
        await form.locator(".keypad").get_by_role("button", name=character).click()
    await press(page, action)
    await expect(form).to_have_count(0)


async def ranked(page):
    await page.locator("#result").get_by_role("link", name="Rankings").click()
    await page.wait_for_url("**/rankings?*")
    return await page.locator("tbody th").all_inner_texts()


async def test_two_windows_play_a_whole_duel_and_the_rankings_follow(arrive):
    ants, bees = await arrive("Ants"), await arrive("Bees", **PHONE)

    await press(ants, "Join the lobby")
    await expect(bees.locator("#waiting")).to_contain_text("Ants")
    await assert_fits_and_is_accessible(bees)
    await bees.locator("#waiting").get_by_role("button", name="Play").click()
    await expect(ants.locator("#standing")).to_contain_text("Bees is making a code")

    await tap(bees, "FEED", "Set this code")
    await expect(ants.locator("#standing")).to_contain_text("break the code")
    await ants.keyboard.type("fadd")
    await ants.keyboard.press("Backspace")
    await ants.keyboard.type("e\n")
    for page in (ants, bees):
        await expect(page.get_by_role("img", name="1 in place, 2 out of place")).to_be_visible()
    await expect(ants.locator(".secret")).to_have_text("????")
    await press(ants, "Repeat")
    await expect(ants.locator(".places button")).to_have_text(list("FADE"))
    await press(ants, "Place 2: A")
    await ants.keyboard.type("e")
    for _ in range(2):
        await press(ants, "Erase")
    await tap(ants, "ED", "Guess")

    await tap(ants, "CAFE", "Set this code")
    await expect(bees.locator("#standing")).to_contain_text("break the code")
    await assert_fits_and_is_accessible(bees)
    await tap(bees, "CAFE", "Guess")

    await expect(bees.locator("#result h2")).to_have_text("You win")
    await expect(ants.locator("#result h2")).to_have_text("Bees wins")
    assert await ranked(ants) == ["Bees", "Ants"]


async def test_a_bot_plays_a_person_and_the_rankings_follow(api, arrive):
    page, bot = await arrive("Ants"), await register(api, "Bees")
    breaker = Breaker(partial(make_strategy, "first-consistent"))
    await press(page, "Join the lobby")
    await expect(page.locator("#waiting")).to_contain_text("You are waiting")

    async with sign_on(server_url(api.url), bot.token, 60, print) as client:
        ladder = Ladder(client, breaker, Terms(Pool("ABCDEF"), 4, 300), limit=1)
        playing = asyncio.create_task(ladder.run())
        await expect(page.locator("#standing")).to_contain_text("break the code")
        code = (await bot.get(page.url))["rounds"][0]["text"]
        await tap(page, "BBBB" if code == "AAAA" else "AAAA", "Guess")
        await tap(page, code, "Guess")
        await tap(page, "AAAA", "Set this code")  # the first that this bot tries
        await playing

    await expect(page.locator("#result h2")).to_have_text("Bees wins")
    assert await ranked(page) == ["Bees", "Ants"]


async def test_a_challenge_is_made_answered_and_played_without_scripts(api, arrive):
    page, bees = await arrive("Ants", java_script_enabled=False), await register(api, "Bees")
    await page.get_by_role("link", name="Players").click()
    await page.get_by_label("Name").fill("bee")
    await press(page, "Search")
    await page.get_by_role("link", name="Bees").click()
    await page.get_by_label("Pool").fill("A 🇮🇪")
    await press(page, "Challenge")
    await expect(page.get_by_role("alert")).to_contain_text("“Pool” cannot have")
    await page.get_by_label("Pool").fill("ABCD")
    await press(page, "Challenge")
    await page.wait_for_url("**/lobby")

    [challenge] = (await bees.get("/challenges"))["received"]
    uri = (await bees.post(challenge["self"] + "/accept", expect=201))["self"]
    await bees.code(uri)
    await page.get_by_role("link", name="Look again").click()
    await page.get_by_role("link", name="Go to the duel").click()
    await page.locator("input[name=text]").fill("ABCE")
    await press(page, "Guess")
    await expect(page.locator("#problem")).to_contain_text("only characters of the pool")
    await expect(page.locator("input[name=text]")).to_have_value("ABCE")
    await page.locator("input[name=text]").fill("ABCD")
    await press(page, "Guess")
    await press(page, "Random code")

    await expect(page.locator("#standing")).to_contain_text("Bees is breaking your code")


async def test_play_in_an_old_list_says_why_not_and_a_house_bot_gets_the_typed_terms(api, arrive):
    bees = await register(api, "Bees")
    await bees.join(202, pool="XYZ")
    page = await arrive("Ants", java_script_enabled=False)
    await bees.status("DELETE", "/lobby")

    await press(page, "Play")
    await expect(page.get_by_role("alert")).to_contain_text("Bees is not waiting any more")
    await expect(page.get_by_label("Pool")).to_have_value("ABCDEF")

    await page.get_by_label("Pool").fill("👍🏽 ⭐")
    await page.get_by_label("Code length").fill("7")
    await page.get_by_label("Round time").select_option("1 hour")
    await press(page, "Play Dice (house)")
    await expect(page.get_by_role("alert")).to_contain_text('cannot have "👍🏽" as a peg')
    await page.get_by_label("Pool").fill("❤️ ⭐ 🔥")
    await press(page, "Play Dice (house)")

    await page.wait_for_url("**/duels/*")
    terms = await api.database.fetchrow("SELECT pool, length, round_seconds FROM duels")
    assert tuple(terms) == ("❤⭐🔥", 7, 3_600)


async def test_the_result_page_shows_a_decline_and_an_offer_of_a_rematch(api, arrive):
    page, bees = await arrive("Ants", **PHONE), await register(api, "Bees")
    await bees.challenge("Ants")
    await press(page, "Accept")
    await page.wait_for_url("**/duels/*")
    uri = page.url
    await run_out_the_clock(api.database, uri)
    await expect(page.locator("#round-1")).to_contain_text("the server drew this one for you")
    await run_out_the_clock(api.database, uri)

    await press(page, "Rematch")
    await page.wait_for_url("**/lobby")
    [offer] = (await bees.get("/challenges"))["received"]
    await bees.status("DELETE", offer["self"])
    await expect(page.locator("#challenges")).to_contain_text("Bees declined your challenge")
    await page.goto(uri)
    await expect(page.locator("#offers")).to_contain_text("Bees declined your challenge")

    await bees.challenge("Ants")
    await expect(page.locator("#offers")).to_contain_text("Bees offers a rematch")
    await assert_fits_and_is_accessible(page)
    await press(page, "Accept")
    await expect(page.locator("#standing")).to_contain_text("make a code")
    rematch = page.url
    await page.goto(uri)
    await page.get_by_role("link", name="Open it").click()
    await page.wait_for_url(rematch)


async def test_every_page_fits_a_phone_with_the_longest_names_and_codes(api, arrive):
    page, rival = await arrive("W" * 30, **PHONE), await register(api, "M" * 30)
    await page.goto(f"{api.url}/account")
    await press(page, "Make a token")
    token = await page.locator(".command code").first.inner_text()
    await assert_fits_and_is_accessible(page)
    me = Duellist(api, "W" * 30, token)
    uri = await matched(rival, me, length=20, pool="ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    await rival.code(uri, "A" * 20)
    await me.guess(uri, "AB" * 10)

    for route in (uri, "/duels", "/notices", f"/players/{rival.name}", "/rankings", "/register"):
        await page.goto(route if "://" in route else api.url + route)
        await assert_fits_and_is_accessible(page)
