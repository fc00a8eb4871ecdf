"""The console and the creation form, from old tabs and in the wrong order."""

import re

import pytest

from tests.support.forms import Browser
from tests.support.organising import organise
from tests.support.server import ORGANISER_TOKEN, in_seconds

SAVE, CREATE = "Save", "Create the contest"
CLASSIC = {"scoring": "guesses", "ranked_entry": "first"}


@pytest.fixture
def browser(api):
    return Browser(api)


async def state_of(cup):
    return (await cup.api.get(cup.uri))["state"]


async def test_an_old_thaw_asks_before_it_reveals(api, browser):
    cup = await organise(api, preset="assignment")
    await cup.post("/freeze")
    old = await browser.open(f"{cup.uri}/console")
    assert "The freeze that you planned still comes" in old.html
    await cup.post("/close")

    asked = await browser.press(old, "Lift the freeze")

    assert (asked.status, await state_of(cup)) == (409, "ended")
    await browser.press(asked, "Reveal it after all")
    assert await state_of(cup) == "revealed"


async def test_a_second_old_thaw_leaves_the_planned_freeze(api, browser):
    cup = await organise(api, preset="assignment")
    await cup.post("/freeze")
    for tab in [await browser.open(f"{cup.uri}/console") for _ in range(2)]:
        await browser.press(tab, "Lift the freeze")
    assert (await api.get(cup.uri))["freezes_at"] == cup.contest["ends_at"]


async def test_an_old_close_that_promised_to_keep_the_freeze_asks_too(api, browser):
    cup = await organise(api, preset="jam")
    old = await browser.open(f"{cup.uri}/console")
    await cup.change(freezes_at=None)
    assert (await browser.press(old, "End the contest now")).status == 409
    await browser.press(await browser.open(f"{cup.uri}/console"), "End the contest now")
    assert await state_of(cup) == "ended"
    await browser.press(await browser.open(f"{cup.uri}/console"), "End the final now")
    assert await state_of(cup) == "revealed"


@pytest.mark.parametrize(("button", "typed"), [("Remove the team", {}), (SAVE, {"ends_at": ""})])
async def test_ending_the_last_extension_asks_before_it_reveals(api, browser, button, typed):
    cup = await organise(api, ends_at=in_seconds(600))
    await cup.enter()
    await cup.change_team("Ants", ends_at=in_seconds(900))
    await cup.post("/close", {"keep_extensions": True})
    page = await browser.open(f"{cup.uri}/console{await cup.team_path('Ants')}")
    asked = await browser.press(page, button, **typed)
    assert (asked.status, await state_of(cup)) == (409, "ended")
    await browser.press(asked, "Reveal it after all")
    assert await state_of(cup) == "revealed"


async def test_a_late_grant_needs_time_and_the_reveal_names_who_has_yet_to_play(api, browser):
    cup = await organise(api, freezes_at=in_seconds(600), ends_at=in_seconds(600))
    await cup.play("Ants", [1, 1, 1])
    await cup.post("/close")
    old = await browser.open(f"{cup.uri}/console")
    page = await browser.open(f"{cup.uri}/console{await cup.team_path('Ants')}")

    refused = await browser.press(page, "Grant a new ranked entry")
    assert ("time is over" in refused.alert, (await cup.teams())["Ants"]["rank"]) == (True, 1)
    await browser.press(refused, "Grant a new ranked entry", ends_at=in_seconds(900))

    asked = await browser.press(old, "Reveal for good")
    assert (await state_of(cup), "has not used its new ranked entry" in asked.html) == (
        "ended",
        True,
    )
    assert (await cup.enter(version="2"))["regranted"]


@pytest.mark.parametrize("description", ["Old.\nWords.", "漢" * 4_000, ""], ids=len)
async def test_an_old_tab_of_the_settings_undoes_nothing(api, browser, description):
    cup = await organise(api, description=description)
    old = await browser.open(f"{cup.uri}/console/settings")
    await cup.change(description="Newer.", join_code="NEW")

    await browser.press(old, SAVE, title="Renamed")

    now = await cup.get("/console")
    assert (now["title"], now["description"], now["join_code"]) == ("Renamed", "Newer.", "NEW")
    refused = await browser.press(old, SAVE, description="Mine.")
    assert refused.alert.startswith("“Description” was changed after this page was opened")
    assert (await api.get(cup.uri))["description"] == "Newer."
    await browser.press(refused, SAVE)
    assert (await api.get(cup.uri))["description"] == "Mine."


@pytest.mark.parametrize(("ticked", "freeze"), [("on", "13:30"), (None, "11:30")])
async def test_moving_the_end_offers_to_move_the_freeze(api, browser, ticked, freeze):
    cup = await organise(api, freezes_at="2099-01-01T11:30Z", ends_at="2099-01-01T12:00Z")
    page = await browser.open(f"{cup.uri}/console/settings")
    assert page.form_with(SAVE).fields["freeze_follows"]
    await browser.press(page, SAVE, ends_at="2099-01-01T14:00Z", freeze_follows=ticked)
    assert (await api.get(cup.uri))["freezes_at"] == f"2099-01-01T{freeze}:00Z"


async def test_a_join_code_beside_anybody_is_refused_unless_it_was_only_suggested(api, browser):
    cup = await organise(api)
    settings, new = [
        await browser.open(uri) for uri in (f"{cup.uri}/console/settings", "/newcontest")
    ]
    for page, button in ((settings, SAVE), (new, CREATE)):
        refused = await browser.press(page, button, title="T", admission="open", join_code="PIZZA")
        assert "choose “Admission” “Whoever has the join code”" in refused.alert
        assert refused.form_with(button).fields["join_code"] == "PIZZA"
    assert (
        await browser.press(new, CREATE, title="T", admission="open", ranked_entry="first")
    ).status == 200


async def test_choosing_another_preset_keeps_what_was_typed_and_nothing_else(api, browser):
    page = await browser.open("/newcontest")
    typed = {"title": "Mine", "description": "Words.", "starts_at": "2099-01-01T10:00Z"}
    page = await browser.press(page, "Ladder", **typed, listed=None)
    page = await browser.press(page, "Classic")
    page = await browser.press(page, "Assignment", games="7")
    page = await browser.press(page, "Jam")
    page = await browser.press(page, CREATE)

    contest = await api.get(
        str(page.url.with_query(None)), headers={"Cookie": browser.headers["Cookie"]}
    )
    assert (contest["title"], contest["description"], contest["listed"]) == (
        "Mine",
        "Words.",
        False,
    )
    assert (contest["games"], contest["codes"], contest["scoring"]) == (7, "private", "skill")
    assert contest["ends_at"] == "2099-01-01T13:00:00Z"


async def test_the_forms_classic_choice_is_the_protocols_default_contest(api, browser):
    page = await browser.press(await browser.open("/newcontest"), "Classic", title="Same")
    await browser.press(page, CREATE)
    await api.new_contest(games=300, title="Same")
    own = ("self", "short", "entry", "leaderboard", "samples", "commitment")
    bare, chosen = (each | dict.fromkeys(own) for each in (await api.get("/"))["contests"])
    assert chosen == bare


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"base_2": "1"}, "On board 2, “Colours” should be a whole number from 2 to 100."),
        ({"freezes_at": "2099-01-01T00:00Z"}, "“End” should not lie before “Freeze”."),
        ({"codes": "shared"}, "“Codes” should be “Private to each entry” here"),
        ({"codes": "shared"}, "choose “Score” “The guesses as they fell”, “Entry that counts”"),
        ({"ranked_entry": "first", "entry_interval_seconds": "5"}, "is “A team's latest”"),
        ({"oraclefactories": "nonsense"}, "Factories play one board."),
        (CLASSIC | {"codes": "all", "games": "5"}, "for “Codes” “Every code once”"),
        ({"creation_token": " "}, "“Creation token” is required."),
    ],
)
async def test_a_refusal_speaks_in_the_pages_own_labels(serve, typed, message):
    browser = Browser(await serve(creation_token="x" * 16))
    page = await browser.open("/newcontest")
    refused = await browser.press(page, CREATE, **{"creation_token": "x" * 16} | typed)
    assert message in refused.alert
    assert not re.search('[_"]|Bearer', refused.alert)


async def test_times_in_messages_are_left_to_the_viewers_zone(api, browser):
    cup = await organise(api, ends_at="2099-01-01T12:00Z")
    await cup.enter()
    page = await browser.open(f"{cup.uri}/console{await cup.team_path('Ants')}")
    refused = await browser.press(page, SAVE, ends_at="2098-01-01T12:00Z")
    await cup.change(ends_at="2099-01-01T13:00Z")
    assert refused.alert.startswith("“More time, until” should lie after")
    assert 'end, <time datetime="2099-01-01T12:00:00+00:00">' in refused.html
    assert '<time datetime="2099-01-01T13:00' in (await browser.open(f"{cup.uri}/console/log")).html
    assert "Bearer" not in await api.page(f"{cup.uri}/results.csv", expect=401)


async def test_a_token_finds_its_contests_unlisted_ones_too(api):
    browser = Browser(api, "none=none")
    await organise(api, title="Hidden", listed=False)
    page = await browser.open("/organiser")
    assert "No contest" in (await browser.press(page, "Find it", token="wrong")).alert
    assert (await browser.press(page, "Find it", token=ORGANISER_TOKEN)).url.name == "console"

    await organise(api, title="Second")
    both = await browser.press(await browser.open("/organiser"), "Find it", token=ORGANISER_TOKEN)
    assert len(both.forms) == 2
    assert "Second" in (await browser.press(both, "Open its console")).html


async def test_an_old_grant_voids_no_entry_that_it_has_not_seen(api, browser):
    cup = await organise(api)
    await cup.enter()
    old = await browser.open(f"{cup.uri}/console{await cup.team_path('Ants')}")
    await cup.post(await cup.team_path("Ants") + "/regrant")
    await cup.play("Ants", [1, 1, 1], version="2")
    assert (await browser.press(old, "Grant a new ranked entry")).status == 409
    assert (await cup.teams())["Ants"]["status"] == "done"


async def test_without_scripts_a_presets_other_times_follow_the_typed_one(api, browser):
    page = await browser.open("/newcontest?preset=assignment")
    await browser.press(page, CREATE, title="T", ends_at="2099-02-01T12:00Z")
    [contest] = (await api.get("/"))["contests"]
    assert contest["freezes_at"] == contest["ends_at"] == "2099-02-01T12:00:00Z"


async def test_the_settings_refuse_last_years_end_and_say_what_no_freeze_means(api, browser):
    cup = await organise(api, preset="assignment")
    page = await browser.open(f"{cup.uri}/console/settings")
    assert "Check the date" in (await browser.press(page, SAVE, ends_at="2020-01-01T00:00Z")).alert
    assert "will be revealed for good" in (await browser.press(page, SAVE, freezes_at="")).html
