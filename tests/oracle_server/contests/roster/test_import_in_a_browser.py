"""A course from its class list to its gradebook, with real bots and a real mail server."""

import asyncio
import os
import re
import sys

import pytest
from playwright.async_api import expect

from bots.entering import play_contest
from tests.support.browser import assert_accessible
from tests.support.class_lists import CANVAS, MOODLE, PRIVATE
from tests.support.organising import organise
from tests.support.server import AS_OPERATOR, ORGANISER_TOKEN
from tests.support.standings import first_event

GRADES = {
    CANVAS: [
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 2",
        '"Alpha, Zoë",811,00417,za@example.org,Logic 2,10',
        '"Beta, Sam",812,00418,sb@example.org,Logic 2,0',
        '"Beta, Sam",813,,sb2@example.org,Logic 3,4',
    ],
    MOODLE: [
        "First name,Last name,Email address,Lab 2",
        "Zoë,Alpha,za@example.org,10",
        "Sam,Beta,sb@example.org,10",
        "Sam,Beta,sb2@example.org,4",
    ],
}


async def console_of(cup, open_window):
    page = await open_window()
    await page.goto(f"{cup.uri}/console/teams")
    await page.locator("[name=token]").fill(ORGANISER_TOKEN)
    await page.keyboard.press("Enter")
    await page.get_by_role("link", name="Teams", exact=True).click()
    return page


async def preview(page, saved):
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": saved}
    await page.get_by_label("Class list").set_input_files(file)
    await page.get_by_role("button", name="Preview").click()


async def run_as_the_letter_says(text, folder):
    [command] = [part for part in re.split(r"(?:\r?\n){2}", text) if "--team-token" in part]
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120
    process = await asyncio.create_subprocess_shell(
        command.replace("\r", "") + " --ranked", cwd=folder, env=os.environ | {"PATH": path}
    )
    assert await process.wait() == 0


@pytest.mark.parametrize("sheet", GRADES, ids=["Canvas", "Moodle"])
async def test_from_the_class_list_to_the_grades(serve, mail, open_window, tmp_path, sheet):
    api = await serve(email_gateway=mail.url)
    cup = await organise(api, preset="assignment", title="Lab 2", games=60)
    await cup.call("PATCH", "", {"may_mail": True}, headers=AS_OPERATOR)
    page = await console_of(cup, open_window)

    await preview(page, sheet.encode())
    await expect(page.locator("#as-read")).to_contain_text("00417")
    await assert_accessible(page)
    assert await cup.teams() == {}
    await page.get_by_role("button", name="Import").dblclick()
    await page.get_by_role("link", name="E-mail the members").click()
    await page.get_by_role("button", name="E-mail 3 members").click()
    letters = {each.to[0]: each.text for each in [await mail.next() for _ in range(3)]}
    await expect(page.locator("#people .badge-good")).to_have_text(["sent"] * 3, timeout=20_000)
    await assert_accessible(page)

    zoes, sams = (
        re.search(r"token is (\w+)", letters[f"{x}@example.org"])[1] for x in ("za", "sb2")
    )
    await play_contest(cup.uri, None, "most-parts", team_token=zoes)
    await run_as_the_letter_says(letters["sb2@example.org"], tmp_path)
    student = await open_window()
    await student.goto(cup.uri)
    await student.get_by_role("link", name="choose another name").click()
    await student.get_by_label("Team token").fill(sams)
    await student.get_by_label("New name").fill("Night owls")
    await student.get_by_role("button", name="Rename the team").click()
    await expect(student.get_by_role("status")).to_contain_text("new name")

    await page.get_by_role("link", name="Night owls").click()
    await page.get_by_role("link", name="its games").click()
    await page.locator("#games a").first.click()
    await expect(page.locator("h1")).to_contain_text("Night owls, game 1")

    await cup.post("/close")
    await page.goto(f"{cup.uri}/console/grades")
    await expect(page.locator("#bands")).to_contain_text("suggestions")
    for row, edge in ((1, "4,52"), (2, "4.521"), (3, "4.522")):  # luck cannot reach these
        await page.get_by_label(f"Band {row}: at most").fill(edge)
    await page.get_by_role("button", name="Save the bands").click()
    await assert_accessible(page)
    async with page.expect_download() as started:
        await page.get_by_role("button", name="Download grades.csv").click()
    assert (await (await started.value).path()).read_text().splitlines() == GRADES[sheet]

    await cup.post("/reveal")
    record = await cup.verified_record()
    places = [f"/standings/{entry['entry']}" for entry in record["entries"]]
    places += [f"{place}/games/1" for place in places]
    public = [await api.page(cup.uri + path) for path in ("", "/projector", "/name", *places)]
    public += [await api.page("/"), str(record), str(await api.get(f"{cup.uri}/leaderboard"))]
    public += [
        await first_event(api, f"{cup.uri}/{x}/events") for x in ("leaderboard", "projector")
    ]
    assert sum("Night owls" in text for text in public) >= 7
    words = re.compile("|".join(rf"(?<![0-9A-Za-z.]){private}\b" for private in PRIVATE[:-1]))
    assert not [text for text in public if words.search(text) or PRIVATE[-1] in text]


async def test_a_preview_is_read_again_and_nothing_unseen_is_imported(api, open_window):
    cup = await organise(api, admission="roster")
    page = await console_of(cup, open_window)
    await preview(page, "Drużyna;Imię;Nr albumu\nŻółwie;Łąka;007".encode("cp1250"))
    await expect(page.locator("#faults")).to_contain_text("say what each column means")
    await expect(page.locator("#warnings")).to_contain_text("read as windows-1252")
    await page.locator("[name=column_1]").select_option("name")
    await page.get_by_role("button", name="Read it again").click()
    await expect(page.locator("#as-read")).to_contain_text("£¹ka")

    await page.get_by_label("Encoding").select_option("windows-1250")
    await page.locator("#ignored summary").click()
    await page.locator("[name=column_0]").select_option("team_name")
    await page.get_by_role("button", name="Read it again").click()
    await page.get_by_label("Show the groups' names in public").check()
    await page.get_by_role("button", name="Import").click()
    await expect(page.get_by_role("alert")).to_contain_text("Nothing was imported")
    assert await cup.teams() == {}
    await page.get_by_role("button", name="Import").click()
    await expect(page.locator("h2")).to_have_text("1 new token")
    await page.reload()
    await expect(page.locator("h2")).to_have_text("1 new token")
    assert (await cup.teams())["Żółwie"]["members"][0]["name"] == "Łąka"
