"""A team's own page, and teammates who take turns on one bot."""

import re
from datetime import UTC, datetime, timedelta
from html import unescape

from aiohttp import FormData
from playwright.async_api import expect

from tests.support.browser import PHONE, assert_fits_and_is_accessible, press
from tests.support.forms import Browser
from tests.support.hosting import STARTER, consistent_bot, host, token_of
from tests.support.organising import organise
from tests.support.server import AS_BROWSER


def editor_of(page):
    return page.get_by_label("Source in Python")


async def send(page, button="Hand in this Python bot"):
    async with page.expect_navigation():
        await press(page, button)


async def another_tab(page, uri):
    tab = await page.context.new_page()
    await tab.goto(uri)
    return tab


async def page_of(cup, token):
    return await Browser(cup.api, f"team={token}").open(f"{cup.uri}/team")


async def send_form(cup, status, **fields):
    form = FormData({"language": "python", "code_python": "# typed", **fields})
    form.add_field("source", b"", filename="")
    headers = AS_BROWSER | {"Origin": cup.api.url}
    reply = await cup.api.request("POST", f"{cup.uri}/bots", data=form, headers=headers)
    assert reply.status == status
    return unescape(await reply.text())


def section(page, name):
    [html] = re.findall(rf'id="{name}">(.*?)</section>', page.html, re.DOTALL)
    return " ".join(re.sub("<[^>]+>", " ", html).split())


async def test_teammates_take_turns_on_a_desktop_and_a_phone(api, open_window, sandbox):
    cup = await host(api, base=4, length=3)
    desktop, phone = await open_window(), await open_window(**PHONE)
    first, second, third = (consistent_bot(f"pass  # {each}") for each in ("Zoë", "Yan", "both"))

    await desktop.goto(cup.uri)
    await desktop.get_by_label("Team name").fill("Ants")
    await editor_of(desktop).fill("# an idea\n" * 60 + "def broken(:\n")
    await send(desktop, "Try it")
    token = await desktop.locator("#new-token code").inner_text()
    await cup.judge_all(sandbox)
    await expect(desktop.locator(".gutter .marked")).to_have_text("61")
    await desktop.locator("#log").get_by_role("link").click()
    await desktop.keyboard.type("mended")
    await expect(editor_of(desktop)).to_have_value("# an idea\n" * 60 + "mended\n")
    await assert_fits_and_is_accessible(desktop)
    await editor_of(desktop).fill(first)
    await send(desktop)
    async with desktop.expect_navigation():
        await desktop.get_by_role("link", name="Your team's page").click()
    await editor_of(desktop).fill(unsent := first + "# not sent yet")

    await phone.goto(cup.uri)
    await phone.get_by_role("link", name="Your team's page").click()
    await phone.get_by_label("Team token").fill(token[:-1])
    await send(phone, "Open the page")
    await expect(phone.get_by_role("alert")).to_contain_text("Copy and paste all of it")
    await assert_fits_and_is_accessible(phone)
    await phone.get_by_label("Team token").fill(token)
    await send(phone, "Open the page")
    await expect(editor_of(phone)).to_have_value(first)
    await editor_of(phone).fill(second)
    await send(phone, "Try it")
    await cup.judge_all(sandbox)
    await expect(phone.locator("#tried a")).to_have_count(5)
    await phone.get_by_role("link", name="Read it").click()
    await expect(phone.locator("#source .c1")).to_have_text("# Yan")
    await assert_fits_and_is_accessible(phone)
    await send(phone)

    await expect(desktop.locator("#newer")).to_contain_text("v2")
    await expect(desktop.locator("#standing .peg")).to_have_text("1")
    await expect(editor_of(desktop)).to_have_value(unsent)
    await send(desktop)
    await expect(desktop.get_by_role("alert")).to_contain_text("a newer bot, v2")
    await expect(editor_of(desktop)).to_have_value(unsent)
    await desktop.goto(f"{cup.uri}/team")
    await expect(desktop.locator("#drafts li")).to_have_count(1)
    await expect(editor_of(desktop)).to_have_value(second)
    await assert_fits_and_is_accessible(desktop)
    await press(desktop, "Open this draft")
    await expect(editor_of(desktop)).to_have_value(unsent)
    await editor_of(desktop).fill(third)
    for _ in range(2):  # the second time, it is meant
        await send(desktop)
    await expect(desktop.locator("#bot-head strong")).to_have_text("v3")

    await phone.goto(f"{cup.uri}/team")
    await expect(editor_of(phone)).to_have_value(third)
    await expect(phone.locator("#runs th a")).to_have_text(["v3", "v2", "try 2", "v1", "try 1"])
    await assert_fits_and_is_accessible(phone)
    assert [await page.evaluate("localStorage.length") for page in (desktop, phone)] == [0, 0]

    await cup.post(f"{await cup.team_path('Ants')}/token")
    await expect(phone.locator("#outdated")).to_be_visible()


async def test_tabs_keep_their_own_drafts_and_an_old_bot_shows_itself(api, open_window):
    cup, page = await host(api), await open_window()
    await page.goto(cup.uri)
    early = await another_tab(page, cup.uri)
    for tab, source in [(page, "# one"), (early, "# two")]:
        await tab.get_by_label("Team name").fill("Ants")
        await editor_of(tab).fill(source)
        await send(tab)
    await expect(early.get_by_role("alert")).to_contain_text("a newer bot, v1")
    await editor_of(page).fill("# one, and an idea")
    await send(early)
    await page.reload()
    await expect(page.locator("#drafts li")).to_have_count(1)
    await expect(editor_of(page)).to_have_value("# one")
    await press(page, "Discard this draft")

    await editor_of(early).fill("# a draft")
    await page.goto(cup.uri)
    await expect(editor_of(page)).to_have_value("# a draft")
    await editor_of(page).fill("# an hour's work")
    await editor_of(early).press("x")
    await expect(early.locator("#drafts li")).to_have_count(1)
    kept = await early.evaluate("Object.values(localStorage).sort()")
    assert kept == ["# a draftx", "# an hour's work"]


async def test_the_editor_numbers_its_lines_and_indents_a_selection(api, open_window):
    cup, page = await host(api), await open_window()
    await page.goto(cup.uri)
    editor = editor_of(page)
    await editor.fill("a\n\n  b\nc")
    await expect(page.locator("#editor-python .gutter div")).to_have_text(list("1234"))
    for keys, text in [
        (["Control+Home", *["Shift+ArrowDown"] * 3, "Tab"], "    a\n\n      b\nc"),
        (["Shift+Tab", "Shift+Tab"], "a\n\nb\nc"),
        (["Control+z"], "a\n\n  b\nc"),
    ]:
        for key in keys:
            await page.keyboard.press(key)
        await expect(editor).to_have_value(text)
    await page.keyboard.press("Control+End")
    await press(page, "Indent")
    for key in ("Escape", "Tab"):
        await page.keyboard.press(key)
    await expect(editor).to_have_value("a\n\n  b\n    c")
    await expect(page.get_by_role("button", name="Try it")).to_be_focused()


async def test_a_teammate_with_the_token_is_led_to_the_teams_bot_without_scripts(api, open_window):
    cup, page = await host(api), await open_window(java_script_enabled=False)
    await cup.hand_in("Ants", "# the team's work")
    await page.goto(cup.uri)
    await page.get_by_label("Team name").fill("Ants")
    await page.get_by_label("Team token").fill("mistyped")
    await send(page)
    await expect(page.get_by_role("alert")).to_contain_text("in a teammate's browser")
    await page.get_by_label("Team token").fill(token_of("Ants"))
    await send(page)
    await expect(page.locator("#newer")).to_contain_text("v1")
    await expect(editor_of(page)).to_have_value(STARTER)
    await send(page, "Open my team's page")
    await expect(editor_of(page)).to_have_value("# the team's work")
    assert await api.database.fetchval("SELECT count(*) FROM submissions") == 1


async def test_a_try_in_another_language_does_not_bring_the_starter_back(api):
    cup = await host(api)
    await cup.hand_in("Ants", "# the work of weeks")
    tried = await cup.try_out("Ants", "// an experiment", "bot.cpp")
    page = (await page_of(cup, token_of("Ants"))).html
    assert ("# the work of weeks" in page, "// an experiment" in page) == (True, True)
    assert "the work of weeks" not in await api.page(tried["self"])


async def test_a_source_that_comes_after_the_reveal_is_given_back(api):
    cup = await host(api)
    await cup.post("/close")
    assert "# typed" in await send_form(cup, 409, team_name="Ants")


async def test_a_remote_team_sees_its_entries_and_deadline_and_a_frozen_rank(api):
    end = datetime.now(UTC) + timedelta(hours=1)
    cup = await organise(api, ranked_entry="latest", ends_at=end.isoformat())
    ants = {"team_token": token_of("Ants")}
    await cup.play("Bees", [2, 2, 2], team_token=token_of("Bees"))
    first = await cup.play("Ants", [3, 3, 3], **ants)
    await cup.change_team("Ants", ends_at=(end + timedelta(1)).isoformat())
    await cup.post("/freeze")
    await cup.play("Ants", [1, 1, 1], software_version="better", **ants)
    await cup.play("Ants", [1], software_version="idea", practice=True, **ants)

    page = await page_of(cup, token_of("Ants"))
    assert section(page, "standing").startswith("Standing Rank 2 of 2 Solved 3 of 3 Guesses 9 ")
    assert "has more time" in section(page, "deadline")
    listed = r"idea practice .* playing 1 of 3 .* better .* done 3 of 3 1.000 .* done 3 of 3 3.000"
    assert re.search(listed, section(page, "runs"))
    assert first["self"].removeprefix(api.url) in page.html
    assert "Rank 1 of 2" in section(await page_of(cup, token_of("Bees")), "standing")
    await cup.post("/thaw")
    assert "Rank 1 of 2" in section(await page_of(cup, token_of("Ants")), "standing")


async def test_the_page_never_has_the_address_by_which_a_judge_plays(api):
    cup = await host(api)
    await cup.hand_in()
    await cup.begin(lease := await cup.claim())
    page = await page_of(cup, token_of("Ants"))
    assert "running" in section(page, "runs")
    assert lease["self"].rpartition("/")[2] not in page.html


async def test_a_members_own_token_opens_the_team_that_they_are_in_just_now(api):
    cup = await host(api, admission="roster")
    await cup.roster("Name,Student number,Group\nZoë Alpha,1,A\nYan Beta,2,A\nXia Gamma,3,B")
    members = await cup.members()
    for member, name in [("Zoë Alpha", "Ants"), ("Xia Gamma", "Bees")]:
        await cup.change_team(members[member]["team_name"], team_name=name)
    zoe = await cup.member_path("Zoë Alpha")
    own = (await cup.post(f"{zoe}/token"))["token"]
    await cup.hand_in("Ants", "# the work of Ants", team_token=own)
    assert "the work of Ants" in (await page_of(cup, own)).html

    [began_with] = re.findall(r'"began_with" value="(\d+)"', (await page_of(cup, own)).html)
    stream = await api.session.get(f"{cup.uri}/team/events", headers={"Cookie": f"team={own}"})
    await stream.content.readuntil(b"<bdi>Ants</bdi>")
    await cup.change_member("Zoë Alpha", team=(await cup.teams())["Bees"]["id"])
    await stream.content.readuntil(b"<bdi>Bees</bdi>")
    assert "the work of Ants" not in (await page_of(cup, own)).html
    left_open = {"team_token": own, "began_with": began_with}
    assert "another team's bot, and it would go to Bees" in await send_form(cup, 409, **left_open)
    await send_form(cup, 303, may_follow="0", **left_open)
    await cup.post(f"{zoe}/token")
    assert b"Ants" not in await stream.content.read()
    assert (await page_of(cup, own)).status == 401
