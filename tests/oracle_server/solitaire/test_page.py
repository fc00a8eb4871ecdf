import re

import pytest

from oracle_server.solitaire.start_page import MAX_GAMES
from tests.support.server import AS_BROWSER, id_of
from tests.support.solitaire import guess, miss, new_game, read, secret

FROM_OUR_PAGE = {**AS_BROWSER, "Sec-Fetch-Site": "same-origin"}


async def submit(api, path, *, expect=303, headers=FROM_OUR_PAGE, **fields):
    response = await api.request("POST", path, data=fields, headers=headers)
    assert response.status == expect, await response.text()
    return response


async def hint(api, game):
    return re.search('data-draft="(.*)"', await api.page(f"/play/{game['id']}?do=hint"))[1]


async def test_a_pool_of_ones_own_may_be_typed_loosely(api):
    started = await submit(api, "/play", own_pool=" ❤️ x y x ", length=" 3", oracle_type="evil")
    game = await read(api, {"id": id_of(started.headers["Location"])})
    assert (game["pool"], game["length"]) == ("❤xy", 3)
    assert await api.database.fetchval("SELECT oracle_type FROM games") == "evil"


@pytest.mark.parametrize("length", ["21", "", "four", "²", "9" * 5_000], ids=lambda text: text[:5])
async def test_bad_choices_are_named_and_kept(api, length):
    refused = await submit(api, "/play", expect=400, own_pool="<b>\x07", length=length)
    html = await refused.text()
    assert "pool should have no control characters, but has U+0007" in html
    assert "length should be a whole number from 1 to 20" in html
    assert 'value="&lt;b&gt;' in html
    assert await api.database.fetchval("SELECT count(*) FROM games") == 0


async def test_a_form_sent_twice_counts_once_and_a_stale_one_not_at_all(api):
    game = await new_game(api)
    path, wrong, right = f"/play/{game['id']}", await miss(api, game), await secret(api, game)
    for _ in range(2):
        await submit(api, path, text=wrong, attempt="1")
    html = await (await submit(api, path, expect=409, text=right, attempt="1")).text()
    assert "another window" in html
    assert f'data-draft="{right}"' in html
    await submit(api, path, expect=400, text="ABCZ", attempt="2")
    assert len((await read(api, game))["guesses"]) == 1


async def test_nothing_on_the_page_depends_on_the_hidden_code(api):
    game = await new_game(api)
    path = f"/play/{game['id']}"
    seen = set()
    for code in ([0, 0, 0, 0], [5, 4, 3, 2]):
        await api.database.execute("UPDATE games SET code = $1", bytes(code))
        page = re.sub('name="once" value="[^"]+"', "", await api.page(path))
        seen.add((page, await hint(api, game)))
    assert len(seen) == 1
    await api.page(path + "/replay", expect=409)


async def test_hints_alone_beat_the_evil_oracle(api):
    game = await new_game(api, "🍋🍇🍊🍒🍓🥝", oracle_type="evil")
    for _ in range(8):
        if (await guess(api, game, await hint(api, game)))["solution"]:
            return
    pytest.fail("eight hints did not find the code")


@pytest.mark.parametrize(("base", "length"), [(1, 1), (255, 20)])
async def test_the_smallest_and_largest_boards_have_a_hint_and_a_replay(api, base, length):
    game = await new_game(api, "".join(map(chr, range(0x4E00, 0x4E00 + base))), length)
    if not (await guess(api, game, await hint(api, game)))["solution"]:
        await guess(api, game, await secret(api, game))
    assert (await secret(api, game))[0] in await api.page(f"/play/{game['id']}/replay")


async def test_a_game_that_is_out_of_guesses_is_over(api):
    game = await new_game(api)
    await api.database.execute("UPDATE games SET max_guesses = 1")
    await guess(api, game, await miss(api, game))
    assert "Not solved in 1 guess" in await api.page(f"/play/{game['id']}")
    await api.page(f"/play/{game['id']}/replay")


async def test_the_pages_reach_no_game_of_another_kind(api):
    uri = await api.new_oracle()
    await api.solve(uri)
    path = f"/play/{id_of(uri)}"
    assert "There is no game" in await api.page(path, expect=404)
    await api.page(path + "/replay", expect=404)
    await submit(api, path, expect=404, text="AAAA")
    await submit(api, path + "/delete", expect=404)
    listing = await api.request("GET", "/play", cookies={"solitaire_games": f"{id_of(uri)}.junk"})
    assert "Your games" not in await listing.text()


async def test_another_site_cannot_post_the_forms(api):
    game = await new_game(api)
    fields = {"pool": "AB", "length": "4", "text": "AAAA"}
    for path in ("/play", f"/play/{game['id']}", f"/play/{game['id']}/delete"):
        await submit(api, path, expect=403, headers={"Sec-Fetch-Site": "cross-site"}, **fields)
    assert await read(api, game) == game


async def test_the_cookie_keeps_the_games_last_opened(api):
    game = await new_game(api)
    older = [f"{number:022}" for number in range(MAX_GAMES)]
    cookies = {"solitaire_games": ".".join(older)}
    response = await api.request("GET", f"/play/{game['id']}", cookies=cookies)
    assert response.cookies["solitaire_games"].value.split(".") == [game["id"], *older[:-1]]


async def test_the_manifest_and_its_icons_lie_under_the_public_path(serve):
    api = await serve(public_url="https://example.org/class")
    link = re.search('rel="manifest" href="(.*?)"', await api.page("/class/play"))[1]
    manifest = await api.get(link)
    assert link.startswith("/class/")
    assert manifest["start_url"] == manifest["scope"] == "/class/play"
    for icon in manifest["icons"]:
        async with api.session.get(api.url + icon["src"]) as response:
            png = await response.read()
        width, height = int.from_bytes(png[16:20]), int.from_bytes(png[20:24])
        assert icon["src"].startswith("/class/")
        assert (png[1:4], f"{width}x{height}") == (b"PNG", icon["sizes"])
