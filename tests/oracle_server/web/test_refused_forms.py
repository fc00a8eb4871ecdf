"""A refused form shows each fault beside its field, in its own words, and all at once."""

import re
from html import unescape

import pytest
from playwright.async_api import expect

from tests.support.browser import assert_accessible
from tests.support.duels import post_form
from tests.support.forms import Browser
from tests.support.hosting import host
from tests.support.organising import organise
from tests.support.processes import CHECKOUT

PHONE = {"width": 390, "height": 700}


def faults_on(html):
    """By the name of the control that is marked, the words that follow it."""
    marked = r'name="(\w+)"[^>]* aria-invalid="true".*?<span class="error fault">(.*?)</span>'
    return {name: unescape(words) for name, words in re.findall(marked, html, re.DOTALL)}


async def test_the_creation_form_has_the_faults_of_fields_and_of_rules_together(serve):
    browser = Browser(await serve(creation_token="x" * 16))
    typed = {"title": "{field}" * 20, "length_2": "0", "games_3": "", "codes": "shared"}
    typed |= {"freezes_at": "2099-01-01T00:00Z", "admission": "open", "join_code": "PIZZA"}
    page = await browser.press(
        await browser.open("/newcontest"), "Create the contest", **typed, creation_token="wrong"
    )
    faults = faults_on(page.html)
    assert list(faults) == [
        *("title", "length_2", "games_3", "codes", "ends_at", "join_code", "creation_token")
    ]
    assert faults["title"] == "“Title” should have at most 120 characters."
    assert faults["games_3"] == "On board 3, “Games” is required."
    assert faults["ends_at"] == "“End” should not lie before “Freeze”."
    assert (page.status, page.html.count(" autofocus")) == (400, 1)


async def test_the_consoles_forms_judge_what_was_typed_against_what_is_stored(api):
    cup = await organise(api, starts_at="2099-01-01T10:00Z", ends_at="2099-01-01T12:00Z")
    await cup.roster("team_name\nAnts\nBees")
    browser, early = Browser(api), "2099-01-01T09:00Z"
    for path, button, typed in [
        ("/settings", "Save", {"title": " ", "ends_at": early}),
        (await cup.team_path("Ants"), "Save", {"team_name": "x" * 21, "ends_at": early}),
        (await cup.team_path("Ants"), "Save", {"team_name": "Bees", "email": "nope"}),
        ("/grades", "Save the bands", {"at_most_1": "few", "points_2": "-1"}),
    ]:
        page = await browser.press(await browser.open(f"{cup.uri}/console{path}"), button, **typed)
        assert faults_on(page.html).keys() == typed.keys()
        assert page.html.count("error fault") == 2


async def test_a_players_form_does_too(api):
    response = await post_form(api, "/players", {"name": ".", "password": "short"})
    assert faults_on(await response.text()) == {
        "name": "“Name” should have a visible character other than a dot.",
        "password": "“Password” should have at least 8 characters.",
    }


async def test_a_teams_name_that_looks_like_a_field_or_a_time_stays_as_it_is(api):
    cup = await organise(api)
    await cup.roster("team_name\nAnts\nteam_name {@codes}")
    browser = Browser(api)
    page = await browser.open(f"{cup.uri}/console{await cup.team_path('Ants')}")
    refused = await browser.press(page, "Save", team_name="team_name {@codes}")
    assert refused.alert == "“Name” is, or was, that of team_name {@codes}."


async def test_a_hand_in_without_its_file_or_its_token_is_told_of_both(api, open_window):
    cup, page = await host(api, admission="roster"), await open_window()
    await page.goto(cup.uri)
    await page.get_by_label("Team token").fill(" ")
    await page.get_by_text("A file or a zip").click()
    await page.get_by_role("button", name="Hand in the file").click()
    await expect(page.locator(".field .fault")).to_have_text(
        ["“Team token” is required. It is on the roster.", "Choose a file to hand in."]
    )


@pytest.mark.parametrize("has_scripts", [True, False])
async def test_a_phone_is_taken_to_the_first_fault(api, open_window, has_scripts):
    page = await open_window(viewport=PHONE, java_script_enabled=has_scripts)
    await page.goto(f"{api.url}/newcontest")
    await page.get_by_label("Title").fill("Cup")
    freeze = page.get_by_label("Freeze").first
    await freeze.fill("2099-01-01T00:00" + ("" if has_scripts else "Z"))
    await page.get_by_label("Admission").select_option("open")
    await page.locator("[name=join_code]").fill("PIZZA")
    await page.get_by_role("button", name="Create the contest").click()

    await expect(page.locator(".fault")).to_have_count(2)
    await expect(page.locator(".fault").first).to_be_in_viewport(ratio=1)
    await expect(page.locator(".field:has(:focus)")).to_contain_text("should not lie before")
    if has_scripts:
        await assert_accessible(page)


async def test_a_fault_in_a_narrow_field_has_room_to_be_read(api, open_window):
    page = await open_window(viewport=PHONE)
    await page.goto(f"{api.url}/newcontest")
    await page.get_by_label("Title").fill("Cup")
    await page.locator("[name=games_2]").fill("")
    await page.get_by_role("button", name="Create the contest").click()
    await expect(page.locator(".fault")).to_be_in_viewport(ratio=1)
    assert await page.locator(".field:has(.fault)").evaluate("e => e.scrollWidth <= e.clientWidth")


def test_every_form_that_is_posted_carries_its_once():
    templates = "".join(file.read_text() for file in CHECKOUT.glob("oracle_server/**/*.html"))
    forms = re.findall(r'<form [^>]*method="post".*?</form>', templates, re.DOTALL)
    assert len(forms) == templates.count('method="post"') > 30
    assert [form for form in forms if "{{ once }}" not in form] == []
