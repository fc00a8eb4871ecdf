import asyncio
import json
import re
from itertools import product
from random import Random

import pytest
from aiohttp import web
from playwright.async_api import expect

from contest import score
from oracle_server.web import assets
from tests.support.browser import PHONE, assert_fits_and_is_accessible, press
from tests.support.server import id_of
from tests.support.solitaire import guess, new_game

SAVED_GAME = """async () => {
  const { loadGame } = await import("../static/solitaire-saved.js");
  return loadGame(new URLSearchParams(location.search).get("game"));
}"""

STORED_REPLIES = """async () => {
  const stores = await Promise.all((await caches.keys()).map((name) => caches.open(name)));
  const replies = await Promise.all(stores.map((store) => store.matchAll()));
  return Promise.all(replies.flat().map(async (reply) => [reply.url, await reply.text()]));
}"""


class Proxy:
    """Serves the server under /class, until it is told to answer in its place or to hang."""

    def __init__(self):
        self.status = None
        self.awake = asyncio.Event()
        self.awake.set()

    async def pass_on(self, request):
        await self.awake.wait()
        if self.status:
            return web.Response(status=self.status)
        sent = {"data": await request.read(), "headers": request.headers}
        as_it_is = {"allow_redirects": False, "auto_decompress": False}
        target = self.api.url + request.raw_path
        async with self.api.session.request(request.method, target, **sent, **as_it_is) as reply:
            return web.Response(status=reply.status, body=await reply.read(), headers=reply.headers)


@pytest.fixture
async def proxy(serve, aiohttp_server):
    proxy, app = Proxy(), web.Application()
    app.router.add_route("*", "/class/{path:.*}", proxy.pass_on)
    proxy.url = str((await aiohttp_server(app)).make_url("/class"))
    proxy.api = await serve(public_url=proxy.url)
    yield proxy
    proxy.awake.set()


@pytest.fixture
def visit(open_window):
    """Opens /play, and waits until the browser has all that it needs."""

    async def open_start_page(site):
        page = await open_window(**PHONE)
        await page.goto(f"{site}/play")
        await expect(page.get_by_role("link", name="play without a connection")).to_be_visible()
        await page.wait_for_function("() => navigator.serviceWorker.controller")
        return page

    return open_start_page


async def started(page):
    """The game that the page has begun, and a guess that does not win it."""
    await page.wait_for_url("**/play/offline?game=*")
    game = await page.evaluate(SAVED_GAME)
    other = next(peg for peg in game["pool"] if peg != game["code"][0])
    return game, [other, *game["code"][1:]]


async def tap_out(page, pegs):
    for name in [*pegs, "Guess"]:
        await press(page, name)


async def test_a_game_is_started_taken_up_again_and_won_with_the_server_stopped(api, visit):
    page = await visit(api.url)
    await api.stop()

    await page.get_by_label("Animals").check()
    await page.get_by_label("Length").fill("5")
    await page.get_by_role("button", name="Start a game").dblclick()
    game, wrong = await started(page)
    await tap_out(page, wrong[:2])
    await expect(page.locator("#notice")).to_contain_text("every place")
    await tap_out(page, wrong[2:])
    await expect(page.get_by_role("img", name="4 in place, 0 out of place")).to_be_visible()
    await assert_fits_and_is_accessible(page)

    later = await page.context.new_page()
    await page.close()
    await later.goto(f"{api.url}/play")
    await expect(later.locator("#saved li")).to_have_count(1)
    await assert_fits_and_is_accessible(later)
    await later.get_by_role("link", name="Open, 1 guess").click()
    await tap_out(later, game["code"])
    await later.reload()
    await expect(later.get_by_role("heading", name="Solved in 2 guesses")).to_be_visible()
    await expect(later.locator(".secret")).to_have_text("".join(game["code"]))

    await later.get_by_role("link", name="Play again").click()
    await expect(later.locator(".places button")).to_have_count(5)
    assert (await started(later))[0]["id"] != game["id"]


async def test_under_a_path_it_stands_in_for_a_server_that_is_down_or_hangs(proxy, visit):
    page = await visit(proxy.url)
    await page.get_by_label("Your own").check()
    await page.get_by_label("Your characters").fill("❤️ < &")
    await press(page, "Start a game")
    await expect(page.locator(".keypad button")).to_have_text(["❤", "<", "&"])
    await page.wait_for_load_state()
    on_the_server = page.url

    proxy.status = 502
    await page.reload()
    await expect(page.get_by_role("alert")).to_contain_text("kept on the server")
    retry = await page.get_by_role("link", name="Try it again").get_attribute("href")
    assert retry == on_the_server
    await page.get_by_label("Your own").check()
    await press(page, "Start a game")
    assert (await started(page))[0]["pool"] == ["❤", "<", "&"]

    proxy.awake.clear()
    await page.goto(f"{proxy.url}/play")
    assert page.url == f"{proxy.url}/play/offline"

    proxy.status = None
    proxy.awake.set()
    await page.get_by_role("link", name="on the server").click()
    await expect(page.locator("#offline-offer")).to_contain_text("1 open game")
    await expect(page.locator(f".recent-games a[href*='{id_of(on_the_server)}']")).to_be_visible()


async def test_what_cannot_be_played_offline_is_explained(api, visit):
    page = await visit(api.url)
    await api.stop()

    await page.get_by_label("Eight").check()
    await page.get_by_label("Evil").check()
    await press(page, "Start a game")
    await expect(page.get_by_role("alert")).to_contain_text("evil oracle, needs the server")
    await expect(page.get_by_label("Eight")).to_be_checked()
    for query, words in [("pool=&own_pool=XY&length=4", "needs the server"), ("game=1", "no such")]:
        await page.goto(f"{api.url}/play/offline?{query}")
        await expect(page.get_by_role("alert")).to_contain_text(words)
    for length in ("0", "21", "2.5", "four"):
        await page.goto(f"{api.url}/play/offline?pool=ABCDEF&length={length}")
        await expect(page.locator("[name=length]:invalid")).to_be_focused()
    assert await page.evaluate("localStorage.length") == 0


async def test_a_full_storage_is_reported_and_costs_no_pegs(api, open_window):
    page = await open_window()
    await page.goto(f"{api.url}/play/offline?pool=ABCDEF&length=4")
    _, wrong = await started(page)
    await page.evaluate("""() => {
      for (let size = 2 ** 23; size >= 1; size /= 2) {
        try { localStorage.filler = (localStorage.filler ?? "") + "x".repeat(size) } catch {}
      }
    }""")

    await tap_out(page, wrong)
    await expect(page.locator("#notice")).to_contain_text("not counted")
    await expect(page.locator(".places button")).to_have_text(wrong)
    await page.goto(f"{api.url}/play/offline?pool=ABCDEF&length=4")
    await expect(page.get_by_role("alert")).to_contain_text("would not store")


async def test_a_second_window_follows_the_game_and_its_deletion(api, open_window):
    page = await open_window()
    await page.goto(f"{api.url}/play/offline?pool=ABCDEF&length=4")
    _, wrong = await started(page)
    other = await page.context.new_page()
    await other.goto(page.url)

    await page.keyboard.type("".join(wrong) + "\n")
    await expect(other.locator(".guesses li")).to_have_count(1)
    await other.get_by_role("button", name="Repeat").click()
    await press(other, "Guess")
    await expect(page.locator(".guesses li")).to_have_count(2)
    await page.get_by_text("Delete this game").click()
    await press(page, "Delete it for good")

    await expect(other.get_by_role("alert")).to_contain_text("no such game")


async def test_only_old_solved_games_make_room(api, open_window):
    page = await open_window()
    await page.goto(f"{api.url}/play/offline")

    solved = await page.evaluate("""async () => {
      const saved = await import("../static/solitaire-saved.js");
      for (let count = 0; count < 60; count++) {
        const game = saved.loadGame(saved.startGame(["A", "B"], 2));
        if (count < 30) saved.saveGame({ ...game, guesses: [game.code] });
      }
      return saved.savedGames().map(saved.isSolved);
    }""")

    assert (solved.count(True), solved.count(False)) == (20, 30)


async def test_only_public_files_are_stored_and_a_new_release_replaces_them(
    api, visit, monkeypatch
):
    page = await visit(api.url)
    first = dict(await page.evaluate(STORED_REPLIES))
    await press(page, "Start a game")
    await page.wait_for_url("**/play/*")
    for route in (f"/play/{id_of(page.url)}?do=hint", "/players", "/play", "/play/offline?game=1"):
        await page.goto(api.url + route)

    assert dict(await page.evaluate(STORED_REPLIES)) == first
    assert first.pop(f"{api.url}/play/offline") == await api.page("/play/offline")
    assert all(url.startswith(f"{api.url}/static/") for url in first)

    [old_cache], version = await page.evaluate("caches.keys()"), assets._version
    changed = {"draft.js": "new"}  # which the page loads only by way of two other modules
    monkeypatch.setattr(assets, "_version", lambda name: changed.get(name) or version(name))
    await page.evaluate("""async () => {
      (await navigator.serviceWorker.ready).update();
      await new Promise((resolve) => (navigator.serviceWorker.oncontrollerchange = resolve));
    }""")
    await page.reload()  # it waits for the new worker to be active
    [new_cache] = await page.evaluate("caches.keys()")
    assert new_cache != old_cache


async def test_the_worker_passes_on_no_form_of_another_site(api, visit, aiohttp_server):
    async def form(request):
        html = f'<form method="post" action="{api.url}/play"><button>Go</button></form>'
        return web.Response(text=html, content_type="text/html")

    app = web.Application()
    app.router.add_get("/", form)
    page = await visit(api.url)
    await page.goto(str((await aiohttp_server(app)).make_url("/")))

    async with page.expect_response("**/play") as refusal:
        await press(page, "Go")

    assert ((await refusal.value).status, (await refusal.value).from_service_worker) == (403, False)


async def test_the_browsers_verdict_is_the_servers(api, open_window):
    random = Random(1)
    pairs = list(product(product(range(4), repeat=3), repeat=2))
    for _ in range(2_000):
        pegs, length = range(random.choice([1, 2, 6, 20, 255])), random.randint(1, 20)
        pairs.append([random.choices(pegs, k=length) for _ in range(2)])
    page = await open_window()
    await page.goto(f"{api.url}/play/offline")

    verdicts = await page.evaluate(
        """async (pairs) => {
          const { score } = await import("../static/solitaire-verdict.js");
          return JSON.stringify(JSON.parse(pairs).map((pair) => score(...pair)));
        }""",
        json.dumps(pairs),
    )

    assert json.loads(verdicts) == [score(*pair)._asdict() for pair in pairs]


@pytest.mark.parametrize("length", [4, 13])
async def test_the_browser_draws_a_board_as_the_server_does(api, open_window, length):
    pool, page = "ABCDEFGHIJKLMN", await open_window()
    code, text = pool[-length:], "A" + pool[-length + 1 :][::-1]
    game = await new_game(api, pool, length)
    await api.database.execute("UPDATE games SET code = $1", bytes(map(pool.index, code)))
    await guess(api, game, text)

    async def board():
        await expect(page.locator(".guesses li")).to_have_count(1)
        html = await page.locator(".history").inner_html()
        return await page.locator(".solitaire").get_attribute("class"), re.sub(r"\s", "", html)

    await page.goto(f"{api.url}/play/{game['id']}")
    by_the_server = await board()
    await page.evaluate(
        "async (game) => (await import('../static/solitaire-saved.js')).saveGame(game)",
        {"id": "1", "pool": [*pool], "code": [*code], "guesses": [[*text]]},
    )
    await page.goto(f"{api.url}/play/offline?game=1")

    assert await board() == by_the_server


async def test_a_double_click_on_guess_sets_no_peg_of_the_next_guess(api, visit):
    page = await visit(api.url)
    await page.goto(f"{api.url}/play/offline?pool=ABCDEF&length=4")
    _, wrong = await started(page)
    for name in wrong:
        await press(page, name)

    for name, count in [("Guess", 1), ("A", 2)]:  # the new row moves a peg under the pointer
        box = await page.get_by_role("button", name=name, exact=True).bounding_box()
        await page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        await page.mouse.down(click_count=count)
        await page.mouse.up(click_count=count)

    await expect(page.locator(".guesses li")).to_have_count(1)
    await expect(page.locator(".places button")).to_have_text([""] * 4)
    await page.get_by_role("button", name="A", exact=True).dblclick()
    await expect(page.locator(".places button")).to_have_text(["A", "A", "", ""])
