"""The usual events, each from its form to its export, in a browser and with real bots."""

import asyncio
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from playwright.async_api import expect

from bots.client.errors import ContestError
from bots.entering import play_contest
from oracle_server.contests.audit.reading import verify_file
from tests.support.browser import assert_accessible
from tests.support.organising import rows_of
from tests.support.server import AS_OPERATOR, in_seconds

expect.set_options(timeout=60_000)


class Console:
    def __init__(self, page):
        self.page = page

    async def create(self, api, preset, **fields):
        await self.page.goto(f"{api.url}/newcontest")
        async with self.page.expect_navigation():
            await self.page.get_by_role("button", name=preset).click()
        for name, value in fields.items():
            await self.page.locator(f"[name={name}]").fill(value)
        await self.press("Create the contest")
        self.token = await self.page.locator("#organiser-token code").inner_text()
        self.uri = self.page.url.partition("/console")[0]

    async def press(self, label):
        async with self.page.expect_navigation():
            await self.page.get_by_role("button", name=label, exact=True).click()

    async def confirm(self, label, confirmation):
        await self.page.get_by_text(f"{label}…", exact=True).click()
        await self.press(confirmation)

    async def go(self, *links):
        for link in links:
            async with self.page.expect_navigation():
                await self.page.get_by_role("link", name=link, exact=True).click()

    async def download(self, link):
        async with self.page.expect_download() as started:
            await self.page.get_by_role("link", name=link).click()
        return Path(await (await started.value).path())

    async def sheet(self, link):
        return rows_of((await self.download(link)).read_bytes())

    async def verified_record(self):
        with (await self.download("Audit record")).open("rb") as file:
            return verify_file(file)


@pytest.fixture
async def console(open_window):
    return Console(await open_window(timezone_id="Asia/Kolkata", locale="en-GB"))


async def test_a_hackathon_of_thirty_teams(api, console):
    page = console.page
    times = {"freezes_at": in_seconds(9_000), "ends_at": in_seconds(10_800)}
    await console.create(api, "Classic", title="Spring hack", games="10")
    await api.call("PATCH", console.uri, times | {"admission": "join_code"}, headers=AS_OPERATOR)
    await expect(page.get_by_role("timer")).to_contain_text("2:5")
    await assert_accessible(page)
    join_code = await page.locator("#join-code").inner_text()
    await expect(page.locator(".command", has_text="oracle-bot")).to_contain_text(join_code)
    await page.get_by_label("Message to all teams").fill("Pizza <b>now</b>")
    await console.press("Announce")
    await expect(page.get_by_text("Pizza <b>now</b>")).to_be_visible()

    await console.go("Teams")
    teams = [f"Hive {number}" for number in range(29)]
    await asyncio.gather(
        *(play_contest(console.uri, t, "random-consistent", join_code=join_code) for t in teams)
    )
    await expect(page.locator("#teams .badge", has_text="done")).to_have_count(29)

    await console.go("Overview")
    await console.press("Freeze now")
    await play_contest(console.uri, "=1+1", "knuth", join_code=join_code)
    await console.go("Leaderboards")
    for label, count in (("True leaderboard", 30), ("Frozen leaderboard", 29)):
        await expect(page.get_by_label(label).locator("tbody tr")).to_have_count(count)
    await assert_accessible(page)

    await console.go("Overview")
    await console.confirm("Close", "End the contest now")
    await console.confirm("Reveal", "Reveal for good")
    public = (await api.get(f"{console.uri}/leaderboard"))["ranked"]
    results = await console.sheet("results.csv")
    assert [(row["team_name"].removeprefix("'"), int(row["guesses"])) for row in results] == [
        (row["team_name"], row["guesses"]) for row in public
    ]
    assert (await console.verified_record())["totals"]["games"] == 300


async def test_a_course_of_two_hundred_students(api, console, tmp_path):
    page = console.page
    await console.create(api, "Assignment", title="Algorithms 101", games="1000")
    lines = ["Algorithms 101;;", "", "Team Name;External ID;E-Mail"]
    lines += [f"Élève {n};{n:05};s{n}@example.org" for n in range(200)]
    roster = tmp_path / "roster.csv"
    await console.go("Teams")
    for last_line in ("A name of more than twenty letters;;", ""):
        roster.write_text("\r\n".join([*lines, last_line]), "cp1252")
        await page.get_by_label("Class list").set_input_files(roster)
        await console.press("Preview")
        if last_line:
            await expect(page.locator("#faults")).to_contain_text("On line 204")
            await console.go("Cancel")
    await console.press("Import")
    tokens = {row["team_name"]: row["team_token"] for row in await console.sheet("tokens.csv")}
    assert len(tokens) == 200
    await play_contest(console.uri, "me", "most-parts", team_token=tokens["Élève 1"])

    await console.go("Overview")
    await console.confirm("Close", "End the contest now")
    await console.go("Teams", "Élève 2")
    await page.get_by_label("More time, until").fill("2099-06-01T17:30")
    await console.press("Save")
    await assert_accessible(page)
    extension = await api.database.fetchval("SELECT max(ends_at) FROM teams")
    assert extension == datetime(2099, 6, 1, 12, 0, tzinfo=UTC)
    await play_contest(console.uri, "me", "first-consistent", team_token=tokens["Élève 2"])

    await console.go("Overview")
    await expect(page.locator("time", has_text="1 Jun 2099, 17:30")).to_be_visible()
    await console.confirm("Reveal", "Reveal for good")
    results = await console.sheet("results.csv")
    assert [(row["rank"], row["external_id"], row["solved"]) for row in results[:3]] == [
        ("1", "00001", "1000"),
        ("2", "00002", "1000"),
        ("", "00000", "0"),
    ]
    assert len(results) == 200
    assert (await console.verified_record())["totals"]["games"] == 2000


async def test_an_open_contest_that_never_ends_run_without_scripts(api, open_window):
    console = Console(page := await open_window(java_script_enabled=False))
    await console.create(api, "Classic", title="Ladder", games="20")
    for team in ("Ants", "Rude", "Spam"):
        await play_contest(console.uri, team, "first-consistent")

    await console.press("Sign out")
    await page.goto(f"{console.uri}/console")
    for token in ("not the right token", console.token):
        await page.get_by_label("Organiser's token").fill(token)
        await console.press("Sign in")
    await console.go("Settings")
    await page.get_by_label("Title").fill("Endless ladder")
    await page.locator("[name=ends_at]").fill("2099-01-01T10:00")
    await console.press("Save")
    await expect(page.get_by_role("alert")).to_contain_text("should end with its offset")
    await page.locator("[name=ends_at]").fill("")
    await console.press("Save")

    await console.go("Teams", "Spam")
    await console.confirm("Remove", "Remove the team")
    await console.go("Rude")
    await page.locator("[name=team_name]").fill("Bees")
    await page.get_by_label("Category").fill("Guests")
    await console.press("Save")
    await console.confirm("Void", "Void the entry")
    await console.confirm("New ranked entry", "Grant a new ranked entry")
    await play_contest(console.uri, "Rude", "knuth")
    await console.go("Overview")
    await console.press("Freeze now")
    await console.confirm("Thaw", "Lift the freeze")
    await console.go("Log")
    await expect(page.locator("#log tbody tr")).to_have_count(8)

    await console.go("Overview")
    results = await console.sheet("results.csv")
    assert {(r["team_name"], r["category"], r["status"], r["regranted"]) for r in results} == {
        ("Ants", "", "done", "false"),
        ("Bees", "Guests", "done", "true"),
    }
    contest = await api.get(console.uri)
    assert (contest["title"], contest["state"]) == ("Endless ladder", "running")


async def test_the_form_keeps_what_was_typed_and_its_freeze_and_end_follow_its_start(api, console):
    page = console.page
    await page.goto(f"{api.url}/newcontest")
    await page.get_by_label("Title").fill("Later")
    await page.get_by_label("Start (Asia/").fill("2001-01-01T14:30")
    await console.press("Create the contest")
    await expect(page.get_by_role("alert")).to_have_text("“End” has passed already.")
    await expect(page.get_by_label("Title")).to_have_value("Later")
    await expect(page.get_by_label("End (Asia/")).to_have_value(re.compile("2001-01-01T17:"))
    await assert_accessible(page)

    await page.get_by_label("Start (Asia/").fill("2099-06-01T14:30")
    await page.get_by_label("End (Asia/").fill("2099-06-01T18:30")
    await console.press("Create the contest")
    await page.get_by_text("Starts in").wait_for()
    [contest] = (await api.get("/"))["contests"]
    times = [contest[name] for name in ("starts_at", "freezes_at", "ends_at")]
    assert times == [f"2099-06-01T{time}:00Z" for time in ("09:00", "12:30", "13:00")]


async def test_an_afternoon_in_which_twelve_teams_improve_and_the_best_last_bot_wins(
    api, console, open_window, tmp_path
):
    page = console.page
    await page.goto(f"{api.url}/newcontest")
    for board in (3, 2):
        await console.press(f"Remove board {board}")
    await page.locator("[name=title]").fill("Spring jam")
    await page.locator("[name=games]").fill("100")
    await page.locator("[name=entry_interval_seconds]").fill("")
    await console.press("Create the contest")
    uri = page.url.partition("/console")[0]
    join_code = await page.locator("#join-code").inner_text()
    projector = await open_window(viewport={"width": 1920, "height": 1080})
    await projector.goto(f"{uri}/projector")
    names = projector.locator("#board .name")

    def enter(team, strategy, laptop=None, **options):
        state = tmp_path / (laptop or team)
        return play_contest(uri, team, strategy, join_code=join_code, state_dir=state, **options)

    crowd = [f"Team {letter}" for letter in "ABCDEFGHIJ"]
    await enter("Dabblers", "first-consistent", practice=True)
    await asyncio.gather(*(enter(team, "first-consistent") for team in [*crowd, "Tortoises"]))
    await enter("Hares", "most-parts")
    await expect(names).to_have_count(12)
    await expect(names.first).to_have_text("Hares")

    with pytest.raises(ContestError, match="403: This team_name is claimed"):
        await enter("Hares", "first-consistent", laptop="Team A")
    await asyncio.gather(*(enter(team, "random-consistent") for team in crowd))
    slowly = asyncio.create_task(enter("Tortoises", "knuth", pause=0.6))
    tortoises = projector.locator("#board li", has_text="Tortoises")
    await expect(tortoises.locator(".running")).to_contain_text("new run")
    await slowly
    await expect(tortoises.locator(".move-up")).to_contain_text("10")

    # The hares end on a worse bot than their first, and the tortoises finish behind the freeze.
    await enter("Hares", "knuth")
    await console.press("Freeze now")
    await expect(projector.locator("#board[data-frozen]")).to_be_attached()
    await enter("Tortoises", "most-parts")
    waiting = asyncio.create_task(enter("Hares", "knuth", final=True))
    await console.confirm("Close", "End the contest now")
    await asyncio.gather(waiting, enter("Tortoises", "most-parts"))
    await expect(projector.locator("#final-under-way")).to_contain_text("2 of 12 teams have played")
    await expect(page.locator("#confirm-end-final")).to_contain_text("10 teams have not finished")
    await console.confirm("Reveal", "Reveal for good")
    await expect(projector.get_by_role("status")).to_contain_text("Press Space")
    for _ in range(12):
        await projector.keyboard.press("Space")
    await expect(projector.get_by_role("status")).to_have_text("First place: Tortoises")

    results = await console.sheet("results.csv")
    assert [(row["team_name"], row["software_version"]) for row in results[:2]] == [
        ("Tortoises", "most-parts"),
        ("Hares", "knuth"),
    ]
    [winner] = [row for row in (await console.verified_record())["standings"] if row["rank"] == 1]
    assert (winner["team_name"], winner["score"]) == ("Tortoises", float(results[0]["score"]))
    await page.goto(uri)
    await expect(page.locator("#ranked tr[id^=team-]")).to_have_count(12)
    await expect(page.locator("#ranked .badge", has_text="no final")).to_have_count(10)
    await expect(page.locator("#race .racer")).to_have_count(12)
    await assert_accessible(page)


async def test_the_form_adds_and_removes_boards_and_keeps_what_was_typed(api, open_window):
    console = Console(await open_window(java_script_enabled=False))
    page = console.page
    await page.goto(f"{api.url}/newcontest")
    await page.locator("[name=title]").fill("Four boards")
    await console.press("Add a board")
    for name, value in {"base_4": "8", "length_4": "5", "games_4": "9999"}.items():
        await page.locator(f"[name={name}]").fill(value)
    await console.press("Remove board 2")
    await console.press("Create the contest")
    await expect(page.get_by_role("alert")).to_contain_text("at most 10,000 games")
    await page.locator("[name=games_3]").fill("")
    await console.press("Create the contest")
    await expect(page.get_by_role("alert")).to_have_text("On board 3, “Games” is required.")
    await page.locator("[name=games_3]").fill("7")
    async with page.expect_navigation():
        await page.locator("[name=games_3]").press("Enter")

    [contest] = (await api.get("/"))["contests"]
    boards = [(board["base"], board["games"]) for board in contest["boards"]]
    assert (contest["title"], boards) == ("Four boards", [(6, 80), (20, 240), (8, 7)])
