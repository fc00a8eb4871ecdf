"""After erasing, no table knows anybody, and the results are what they were."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.access.calls import bearing
from tests.support.browser import assert_accessible
from tests.support.class_lists import PUBLIC
from tests.support.forms import Browser
from tests.support.hosting import host
from tests.support.organising import organise, until
from tests.support.postgres import dump
from tests.support.processes import SERVER, complaint_of, output_of
from tests.support.server import AS_OPERATOR, ORGANISER_TOKEN

CLASS = """Name,Student number,Email,Group
Zoë Quuxley,70011,zq@pupils.example,Ants
Sam Blorpson,70012,sb@pupils.example,Ants
Lee Frobnitz,70013,lf@pupils.example,Bees
Kim Wibbleton,70014,kw@pupils.example,Moths
"""
PERSONAL = ("quuxley", "blorpson", "frobnitz", "wibbleton", "7001", "pupils.example", "tutorsky")


def traces(database_url):
    """Of the rows, without the ids and the hashes in which digits turn up by chance."""
    stored = "\n".join(map(str, dump(database_url))).lower()
    return {word for word in PERSONAL if re.search(rf"(?<![0-9a-f.]){word}", stored)}


async def figures(cup):
    rows = (await cup.api.get(f"{cup.uri}/leaderboard"))["ranked"]
    return [(row["rank"], row["solved"], row["guesses"]) for row in rows]


async def names(cup):
    return [row["team_name"] for row in (await cup.api.get(f"{cup.uri}/leaderboard"))["ranked"]]


@pytest.fixture
async def course(serve, mail):
    """A term in which people's names have got into everything that takes text."""
    mail.options["auth_required"] = True  # so the letters stay in the outbox
    cup = await organise(await serve(email_gateway=mail.url), admission="roster")
    await cup.call("PATCH", "", {"may_mail": True}, headers=AS_OPERATOR)
    tokens = {each["team_name"]: each["team_token"] for each in await cup.roster(CLASS, PUBLIC)}
    await cup.post("/mailings", expect=202)
    await cup.play("Ants", [1, 1, 1], team_token=tokens["Ants"], version="quuxley_v2")
    await cup.play("Bees", [2, 2, 2], team_token=tokens["Bees"], version="LFrobnitzBot2")
    former_addresses = "Ask zq@pupils.example,\nor zz@pupils.example."
    await cup.change(title="Resit for Blorpson", description=f"Play fair.\n{former_addresses}")
    await cup.change_member("Zoë Quuxley", email="zz@pupils.example")
    await cup.change_team("Bees", category="s70013")
    await cup.change_team("Ants", category="Juniors")
    await cup.enter("Sam Blorpson", expect=403)
    await cup.change_team("Ants", external_id="G-70019", email="ants@pupils.example")
    for old, new in [("Ants", "Blorpson & co"), ("Blorpson & co", "Ants"), ("Bees", "FROBNITZ!")]:
        await cup.change_team(old, team_name=new)
    await cup.change_member(
        "Zoë Quuxley", points=3, note="Quuxley was ill", email="z@pupils.example"
    )
    await cup.send("DELETE", await cup.member_path("Kim Wibbleton"))
    tutor = await cup.post("/staff", {"name": "Dr Tutorsky", "role": "assistant"}, expect=201)
    cup.as_tutor = bearing(tutor["token"])
    for text in ("Well done, Lee Frobnitz.", "Lunch is at noon."):
        await cup.post("/announcements", {"text": text}, expect=201, headers=cup.as_tutor)
    await cup.teams()  # which saves the refusals
    return cup


async def test_nobody_is_left_in_any_table_and_the_results_stay(course, database_url):
    assert (await course.post("/erase-people", expect=409))["error"] == "not_revealed"
    await course.post("/reveal")
    await course.post("/erase-people", headers=course.as_tutor, expect=403)
    before, record = await figures(course), await course.verified_record()
    assert await asyncio.to_thread(traces, database_url) == set(PERSONAL)
    assert await course.api.database.fetchval("SELECT count(*) FROM outbox")

    assert await course.post("/erase-people") == {"people": 4}

    assert await asyncio.to_thread(traces, database_url) == set()
    assert not await course.api.database.fetchval("SELECT count(*) FROM outbox")
    assert await figures(course) == before
    ants, bees = await names(course)
    assert (ants, "frobnitz" in bees.lower()) == ("Ants", False)
    assert (await course.get(""))["description"] == "Play fair."
    assert (await course.teams())["Ants"]["category"] == "Juniors"
    after = await course.verified_record()
    assert (after["games"], after["commitment"]) == (record["games"], record["commitment"])
    [kept] = (await course.get("/announcements"))["announcements"]
    assert kept["text"] == "Lunch is at noon."
    for path in ("", "/teams", "/members", "/grades", "/staff", "/log", "/leaderboards"):
        await Browser(course.api).open(f"{course.uri}/console{path}")
    assert len(await course.results_csv()) >= 2
    assert await course.post("/erase-people") == {"people": 0}


async def test_another_contest_keeps_its_people(course):
    other = await organise(course.api, admission="roster")
    await other.roster(CLASS, PUBLIC)
    await other.post("/announcements", {"text": "Well done, Lee Frobnitz."}, expect=201)
    before = await other.members(), await other.get("/log")
    await course.post("/reveal")
    await course.post("/erase-people", {"sources": True, "team_names": True})

    assert (await other.members(), await other.get("/log")) == before


async def test_names_that_no_roster_knows_go_if_asked(api, database_url):
    cup = await organise(api)
    await cup.play("Quuxley", [1, 1, 1], version="by Blorpson")
    await cup.post("/reveal")
    await cup.post("/erase-people")
    assert await asyncio.to_thread(traces, database_url) == {"quuxley", "blorpson"}

    await cup.post("/erase-people", {"team_names": True})
    assert await asyncio.to_thread(traces, database_url) == set()
    await cup.verified_record()


@pytest.mark.parametrize("with_sources", [False, True])
async def test_sources_go_only_if_asked(api, database_url, with_sources):
    cup = await host(api, admission="roster", decided_by="final")
    ants, *_ = await cup.roster(CLASS, PUBLIC)
    fields = {"team_token": ants["team_token"], "software_version": "70011"}
    bot = await cup.hand_in("Ants", "# by Quuxley\n", **fields)
    await cup.judge_next(log="Hello from Quuxley")
    tried = fields | {"software_version": "blorpson", "practice": "true"}
    await cup.hand_in("Ants", "pass\n", **tried)
    await cup.report(await cup.claim(), "crashed")
    await cup.post("/close")
    await cup.judge_next()
    await until(lambda: is_revealed(cup))
    before = await figures(cup)

    await cup.post("/erase-people", {"sources": with_sources})

    source = await api.request("GET", bot["self"] + "/source")
    assert source.status == (404 if with_sources else 200)
    assert await asyncio.to_thread(traces, database_url) == (set() if with_sources else {"quuxley"})
    assert (await figures(cup), await cup.state(), await cup.claim()) == (before, "revealed", None)
    assert all(entry["source_sha256"] for entry in (await cup.verified_record())["entries"])


async def is_revealed(cup):
    return await cup.state() == "revealed"


async def test_the_operators_command_does_the_same_and_the_server_follows(course, database_url):
    command = (*SERVER, "contests", "erase-people", course.uri, "--database-url", database_url)
    assert "only after the reveal" in await asyncio.to_thread(complaint_of, *command)
    await course.post("/reveal")
    assert "FROBNITZ!" in await names(course)

    assert (await asyncio.to_thread(output_of, *command)).endswith(": 4.\n")

    async def is_renamed():
        return "FROBNITZ!" not in await names(course)

    await until(is_renamed)
    assert await asyncio.to_thread(traces, database_url) == set()


async def test_the_console_says_what_will_go_and_then_erases_it(course, open_window):
    page = await open_window()
    await course.post("/reveal")
    await page.context.add_cookies(
        [{"name": "organiser", "value": ORGANISER_TOKEN, "url": course.uri}]
    )
    await page.goto(f"{course.uri}/console/settings")
    await page.get_by_role("link", name="Erase the people").click()
    for words in ("4 members", "FROBNITZ!", "quuxley_v2", "Bot2", "s70013", "Resit", "Well done"):
        await expect(page.locator("#erased")).to_contain_text(words)
    await assert_accessible(page)

    await page.get_by_role("button", name="Erase them for good").click()
    await expect(page.get_by_role("status")).to_have_text("The people are erased.")
    assert await course.members() == {}
