"""A hosted contest from its form to its record, with judges as processes of their own."""

import subprocess

import psutil
import pytest
from playwright.async_api import expect

from tests.oracle_server.contests.overview.test_whole_events import Console
from tests.support.browser import assert_accessible
from tests.support.hosting import STARTER, Hosted, consistent_bot, host, token_of
from tests.support.organising import until
from tests.support.processes import BOT, CHECKOUT, environment, eventually, is_alive
from tests.support.programs import program
from tests.support.starter_programs import FOLDER

LANGUAGES = [f"--language={name}" for name in ("python", "java", "cpp")]


@pytest.fixture
def start_judge(sandbox, tmp_path):
    judges = []

    def start(uri, token):
        variables = environment(ORACLE_BOT_JUDGE_TOKEN=token)
        judges.append(
            subprocess.Popen([*BOT, "judge", uri, *LANGUAGES], cwd=CHECKOUT, env=variables)
        )
        return judges[-1]

    yield start
    for judge in judges:
        judge.terminate()
        judge.wait()


async def hand_in(page, source):
    await page.get_by_label("Source in Python").fill(source)
    async with page.expect_navigation():
        await page.get_by_role("button", name="Hand in this Python bot").click()


async def test_a_pasted_bot_is_ranked_and_rises_while_others_are_judged_and_a_judge_dies(
    serve, open_window, start_judge, limit
):
    for tool in ("javac", "g++"):
        program(tool)
    limit(guess_seconds=0.5, start_seconds=1)
    api = await serve(lease_seconds=4)
    console = Console(await open_window())
    await console.page.goto(f"{api.url}/newcontest?preset=classic")
    await console.page.get_by_label("Title").fill("Hosted cup")
    await console.page.get_by_label("Games", exact=True).fill("60")
    await console.page.get_by_role("spinbutton", name="Colours").fill("4")
    await console.page.locator("[name=play]").select_option("hosted")
    await console.page.get_by_label("Entry that counts").select_option("latest")
    await console.press("Create the contest")
    token = await console.page.locator("#organiser-token code").inner_text()
    cup = Hosted(api, await api.get(console.page.url.partition("/console")[0]))
    await console.go("Start one")

    page = await open_window()
    await page.goto(cup.uri)
    await assert_accessible(page)
    await page.get_by_label("Team name").fill("Newcomers")
    wasteful = "if turns < 20: print(turns // 4 % 4, turns % 4, 3, 3, flush=True); continue"
    await hand_in(page, consistent_bot(f"time.sleep(0.002)\n    {wasteful}"))
    await expect(page.locator("#no-judge")).to_be_visible()
    await expect(page.locator("#place")).to_have_text("1")
    await expect(page.locator("#new-token code")).to_be_visible()

    doomed = start_judge(cup.uri, token)
    await until(lambda: api.database.fetchval("SELECT count(*) > 100 FROM guesses"))
    left_behind = psutil.Process(doomed.pid).children(recursive=True)
    doomed.kill()
    assert left_behind
    eventually(lambda: not any(map(is_alive, left_behind)))
    assert await api.database.fetchval("SELECT outcome IS NULL FROM submissions")

    others = [
        await cup.hand_in("Javans", (FOLDER / "Bot.java").read_text(), "Bot.java"),
        await cup.hand_in("Cees", (FOLDER / "bot.cpp").read_text(), "bot.cpp"),
        await cup.hand_in("Loopers", "while True: pass"),
        await cup.hand_in("Typists", "int main() { oops }", "bot.cpp"),
    ]
    for _ in range(2):
        start_judge(cup.uri, token)
    await expect(console.page.locator("#judges-running")).to_contain_text("2 judges are running")
    results = [await cup.outcome(bot) for bot in others]
    assert [(each["state"], each["solved"]) for each in results] == [
        *[("done", 60)] * 2,
        *[("failed", 0)] * 2,
    ]
    assert [each["outcome"] for each in results[2:]] == ["too_slow", "build_failed"]
    assert "oops" in results[3]["log"]
    await expect(page.locator("#state")).to_have_text("done")
    await expect(page.locator("#result")).to_contain_text("60 of 60")
    await expect(page.locator("#result .peg")).to_have_text("3")

    await hand_in(page, consistent_bot("print('<b>thinking</b>', file=sys.stderr)"))
    await expect(page.locator("#result .peg")).to_have_text("1")
    await expect(page.locator("#log")).to_contain_text("<b>thinking</b>")
    await assert_accessible(page)
    await page.locator("#longest a").first.click()
    await expect(page.get_by_role("heading", level=1)).to_contain_text("Newcomers, game")
    await page.goto(cup.uri)
    await expect(page.locator("#ranked tbody tr[id^=team]").first).to_contain_text("Newcomers")

    await expect(console.page.locator("#bots tbody tr")).to_have_count(6)
    await assert_accessible(console.page)
    await console.go("Overview")
    await console.confirm("Final", "Close the contest and play the final")
    await expect(console.page.get_by_role("heading", level=1)).to_contain_text("revealed")
    record = await console.verified_record()
    assert [entry.get("final", False) for entry in record["entries"]] == [False] * 4 + [True] * 3


async def test_a_careless_team_loses_no_text_and_hands_nothing_in_twice(api, open_window):
    cup, page = await host(api, join_code="sesame"), await open_window()
    await page.goto(cup.uri)
    editor = page.get_by_label("Source in Python")
    await expect(editor).to_have_value(STARTER)
    await editor.fill("if True:")
    for key in ("Enter", "Tab", "a", "Enter", "b"):
        await editor.press(key)
    await page.goto(f"{cup.uri}/bots")
    await expect(editor).to_have_value(typed := "if True:\n    a\n    b")

    await page.get_by_label("Team name").fill("Ants")
    await page.get_by_label("Team name").press("Enter")
    await page.get_by_role("button", name="Hand in this Python bot").click()
    await expect(page.get_by_role("alert")).to_contain_text("Join code")
    await expect(editor).to_have_value(typed)
    await page.get_by_label("Join code").fill("sesame")
    await page.get_by_role("button", name="Hand in this Python bot").dblclick()
    await expect(page.locator("#state")).to_have_text("queued")
    assert await api.database.fetchval("SELECT array_agg(source) FROM submissions") == [
        typed.encode()
    ]

    await page.wait_for_load_state()
    await editor.fill("an idea")
    await page.goto(cup.uri)
    await page.get_by_role("button", name="Discard it").click()
    await expect(editor).to_have_value(typed)
    await hand_in(page, STARTER)
    await expect(page.get_by_role("alert")).to_contain_text("this is the starter")
    await page.get_by_text("A file or a zip").click()
    await page.get_by_role("button", name="Hand in the file").click()
    await expect(page.get_by_role("alert")).to_have_text("Choose a file to hand in.")
    await page.locator("[name=source]").set_input_files(FOLDER / "Bot.java")
    await page.get_by_role("button", name="Hand in the file").click()
    await page.get_by_role("button", name="Withdraw it").click()
    await expect(page.locator("#state")).to_have_text("withdrawn")
    await page.goto(f"{cup.uri}/bots")
    await page.locator("#editor-python summary").click()
    for _ in range(2):  # the second time, it is meant
        await hand_in(page, STARTER)
    await page.get_by_role("link", name="Your team's page").click()
    await expect(page.locator("#runs tbody th")).to_have_text(["v3", "v2", "v1"])

    await editor.fill("a secret idea")
    await page.get_by_role("button", name="Forget the team").click()
    await expect(editor).to_have_value(STARTER)


async def test_a_student_hands_in_with_a_token_alone_and_without_scripts(api, open_window):
    cup, page = await host(api, admission="roster"), await open_window(java_script_enabled=False)
    [ticket] = await cup.roster("Name,Student number\nZoë Alpha,007")
    await page.goto(cup.uri)
    for token in (token_of("Ants"), f" {ticket['team_token']} "):
        await page.get_by_label("Team token").fill(token)
        await hand_in(page, STARTER)
    await expect(page.get_by_role("heading", level=1)).to_have_text(ticket["team_name"])
    await hand_in(page, STARTER)
    await expect(page.get_by_text("nothing new was queued")).to_be_visible()


@pytest.mark.parametrize("has_scripts", [True, False])
async def test_an_upload_of_any_size_is_told_the_real_limit(api, open_window, has_scripts):
    cup, page = await host(api), await open_window(java_script_enabled=has_scripts)
    for size in (300_000, 5_000_000):
        await page.goto(cup.uri)
        await page.get_by_label("Team name").fill("Ants")
        await page.get_by_text("A file or a zip").click()
        file = {"name": "bot.zip", "mimeType": "application/zip", "buffer": bytes(size)}
        await page.locator("[name=source]").set_input_files(file)
        if not has_scripts:
            await page.get_by_role("button", name="Hand in the file").click()
        await expect(page.locator("#editor-file .error")).to_contain_text("256 KiB")
