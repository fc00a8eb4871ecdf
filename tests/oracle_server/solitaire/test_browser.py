from aiohttp import web
from playwright.async_api import expect

from contest import score
from tests.support.browser import assert_accessible
from tests.support.server import id_of
from tests.support.solitaire import GAMES, guess, miss, new_game, read, secret

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
PATIENTLY = {"timeout": 60_000}

# Its JSON and its own header make the browser ask before each POST.
CLASSROOM_CLIENT = """async (games) => {
  const post = (uri, body) => fetch(uri, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Requested-With": "XMLHttpRequest" },
    body: JSON.stringify(body),
  });
  const uri = (await post(games, { pool: "AB", length: 2 })).headers.get("Location");
  let guess;
  for (const text of ["AA", "AB", "BA", "BB"]) {
    guess = await (await post(`${uri}/guesses/`, { text })).json();
    if (guess.solution) break;
  }
  return {
    guess,
    game: await (await fetch(uri)).json(),
    late: (await (await post(`${uri}/guesses`, { text: "AA" })).json()).status,
    deleted: (await fetch(uri, { method: "DELETE" })).status,
    gone: (await (await fetch(uri)).json()).error,
    astray: (await (await post(`${games}/a/b`, {})).json()).status,
  };
}"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def start(api, page):
    await button(page, "Start a game").click()
    await page.wait_for_url("**/play/*")
    return await read(api, {"id": id_of(page.url)})


async def expect_draft(page, text):
    """A dot is an empty place."""
    await expect(page.locator(".places button")).to_have_text([c.strip(".") for c in text])


async def expect_heading(page, name):
    await expect(page.get_by_role("heading", name=name)).to_be_visible(**PATIENTLY)


async def test_a_game_is_won_by_touch_on_a_phone_with_a_break_in_between(api, open_window):
    page = await open_window(**PHONE)
    await page.goto(api.url + "/play")
    await page.get_by_label("Animals").check()
    await page.get_by_label("Length").fill("5")
    game = await start(api, page)
    code, wrong = await secret(api, game), await miss(api, game)

    async def tap_out(text):
        for name in [*text, "Guess"]:
            await button(page, name).tap()

    await tap_out(wrong)
    label = "{} in place, {} out of place".format(*score(code, wrong))
    await expect(page.get_by_role("img", name=label)).to_be_visible(**PATIENTLY)
    await assert_accessible(page)
    assert await page.evaluate("document.documentElement.scrollWidth") == 360

    await page.goto(api.url + "/play")
    await assert_accessible(page)
    await page.get_by_role("link", name="Open, 1 guess").tap()
    await page.wait_for_url("**#guess")
    await tap_out(code)
    await expect_heading(page, "Solved in 2 guesses")
    await assert_accessible(page)
    await page.get_by_role("link", name="coached replay").tap()
    await expect_heading(page, "Your solitaire game")


async def test_long_codes_keep_their_pegs_large_on_a_phone(api, open_window):
    page = await open_window(**PHONE)
    smallest = "pegs => Math.min(...pegs.map(peg => peg.offsetWidth))"
    for length in (7, 10, 20):
        game = await new_game(api, length=length)
        await guess(api, game, await miss(api, game))
        await page.goto(f"{api.url}/play/{game['id']}")
        assert await page.locator(".places .peg").evaluate_all(smallest) >= 36
        assert await page.locator(".guesses .peg").evaluate_all(smallest) >= 25
        assert await page.evaluate("document.documentElement.scrollWidth") == 360


async def test_pegs_are_set_by_keyboard_and_mouse(api, open_window):
    game = await new_game(api, oracle_type="evil")
    page = await open_window(color_scheme="dark")
    await page.goto(f"{api.url}/play/{game['id']}")
    await page.keyboard.type("aZ3\n")
    await expect_draft(page, "AC..")
    await expect(page.locator("#notice")).to_contain_text("every place")
    await assert_accessible(page)
    for key in ("Backspace", "ArrowRight", "F"):
        await page.keyboard.press(key)
    await expect_draft(page, "A.F.")
    await button(page, "Place 1: A").click()
    for name in "BEDA":
        await button(page, name).click()
    await expect_draft(page, "BEFD")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("status")).to_contain_text("in place", **PATIENTLY)
    await expect_draft(page, "....")
    await page.keyboard.press("ArrowUp")
    await expect_draft(page, "BEFD")

    await button(page, "Hint").click()
    await expect(page.get_by_role("status")).to_contain_text("coach", **PATIENTLY)
    await page.keyboard.press("Enter")
    await expect(page.locator(".history li")).to_have_count(2, **PATIENTLY)
    first, second = (await read(api, game))["guesses"]
    assert first["text"] == "BEFD" != second["text"]

    await page.goto(f"{api.url}/play/{(await new_game(api, '012345'))['id']}")
    await page.keyboard.type("61")  # the sixth peg is a 5, which nobody who types 6 means
    await expect_draft(page, "1...")


async def test_a_guess_whose_reply_is_lost_keeps_its_pegs_and_counts_once(api, open_window):
    game = await new_game(api)
    wrong = await miss(api, game)
    page = await open_window()
    await page.goto(f"{api.url}/play/{game['id']}")

    async def lose_the_reply(route):
        await route.fetch(headers=await route.request.all_headers() | {"origin": api.url})
        await route.abort()

    await page.route("**/play/*", lose_the_reply, times=1)
    await page.keyboard.type(wrong + "\n")
    await expect(page.locator("#notice")).to_contain_text("did not answer", **PATIENTLY)
    assert len((await read(api, game))["guesses"]) == 1
    await page.keyboard.press("Enter")
    await expect(page.locator(".history li")).to_have_count(1, **PATIENTLY)
    assert len((await read(api, game))["guesses"]) == 1


async def test_a_guess_that_hangs_says_so_and_can_be_sent_again(api, open_window):
    page, game = await open_window(), await new_game(api)
    await page.clock.install(time=0)
    await page.clock.pause_at(3_600)
    await page.goto(f"{api.url}/play/{game['id']}")
    await page.route("**/play/*", lambda route: None, times=1)

    async with page.expect_request("**/play/*"):
        await page.keyboard.type(await miss(api, game) + "\n")
    await page.clock.run_for(2_000)
    await expect(page.locator("#notice")).to_contain_text("Waiting for the server")
    await page.clock.run_for(18_000)
    await expect(page.locator("#notice")).to_contain_text("did not answer")

    await page.unroute_all()
    await page.keyboard.press("Enter")
    await expect(page.locator(".history li")).to_have_count(1)


async def test_a_game_is_won_and_deleted_without_scripts_in_a_pool_of_markup(api, open_window):
    page = await open_window(java_script_enabled=False)
    await page.goto(api.url + "/play")
    await page.get_by_label("Your own").check()
    await page.get_by_label("Your characters").fill("<&\"'#+%")
    game = await start(api, page)
    code = await secret(api, game)
    field = page.get_by_role("textbox", name="Your guess")
    await field.fill(await miss(api, game))
    await field.press("Enter")
    await expect(page.locator(".history li")).to_have_count(1, **PATIENTLY)
    await field.fill(code[:3] + "<")
    for name, draft in [("Erase", code[:3]), (code[3], code)]:
        await button(page, name).click()
        await expect(field).to_have_value(draft, **PATIENTLY)
    await button(page, "Guess").click()
    await expect_heading(page, "Solved in 2 guesses")

    await page.get_by_text("Delete this game").click()
    await button(page, "Delete it for good").click()
    await page.wait_for_url("**/play")
    await read(api, game, expect=404)


async def test_a_page_on_another_origin_plays_through_cors(api, open_window, aiohttp_server):
    async def blank(request):
        return web.Response(text="<!doctype html><title>Class</title>", content_type="text/html")

    classroom = web.Application()
    classroom.router.add_get("/", blank)
    page = await open_window()
    await page.goto(str((await aiohttp_server(classroom)).make_url("/")))
    seen = await page.evaluate(CLASSROOM_CLIENT, api.url + GAMES)
    game, winner = seen.pop("game"), seen.pop("guess")
    assert (game["solved"], game["text"], game["guesses"][-1]) == (True, winner["text"], winner)
    assert seen == {"late": 409, "deleted": 204, "gone": "Not Found", "astray": 404}
