import asyncio
import csv
import re
import shlex
import subprocess
import sys

import pytest

from benchmarks.harness.guide import with_the_guides_function
from oracle_server.settings import Settings
from tests.support.hosting import STARTER, host
from tests.support.processes import BOT, CHECKOUT, environment
from tests.support.programs import program

README = CHECKOUT / "README.md"
PAGES = sorted((CHECKOUT / "docs").glob("*.md"))


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / page).read_text(), re.DOTALL)


async def run_in_a_shell(example, api, folder):
    program("curl")
    script = re.sub(r"(http://127.0.0.1|localhost):9000", api.url, example)
    script = script.replace("python3", sys.executable).replace("oracle-bot", shlex.join(BOT))
    variables = environment(PYTHONPATH=CHECKOUT, ORACLE_BOT_STATE_DIR=folder, NO_PROXY="*")
    command = ["sh", "-ec", script]
    return await asyncio.to_thread(
        subprocess.check_output, command, cwd=folder, env=variables, text=True
    )


async def test_the_protocols_curl_game_prints_what_it_says(api, tmp_path):
    [example] = examples("docs/protocol.md", "sh")
    assert await run_in_a_shell(example, api, tmp_path) == example.rpartition("# ")[2].strip()


async def test_the_organisers_commands_run_a_course(api, tmp_path):
    program("openssl")
    [example] = examples("docs/running-a-contest.md", "sh")
    (tmp_path / "roster.csv").write_text("team_name\nAnts\nBees\n")
    await run_in_a_shell(example, api, tmp_path)
    for file in ("tokens.csv", "results.csv"):
        rows = csv.DictReader((tmp_path / file).read_text().splitlines())
        assert [row["team_name"] for row in rows] == ["Ants", "Bees"]


async def test_the_walk_throughs_bot_plays_its_contest(api, tmp_path):
    [example] = examples("docs/walk-throughs.md", "sh")
    (tmp_path / "bot.py").write_text(with_the_guides_function(STARTER))
    contest = (await run_in_a_shell(example, api, tmp_path)).split()[-1]
    ranked = (await api.get(contest + "/leaderboard"))["ranked"]
    assert {row["team_name"]: row["solved"] for row in ranked} == {"Bees": 100, "Ants": 100}


async def test_the_guides_bot_plays_a_jam_on_a_judge(api, sandbox):
    jam = await host(api, preset="jam", admission="open", base=None, length=None, games=8)
    bot = await jam.hand_in(source=with_the_guides_function(STARTER))
    await jam.judge_all(sandbox)
    result = await jam.outcome(bot)
    largest = result["boards"][-1]
    assert (result["solved"], largest["base"], largest["length"]) == (24, 20, 10), result["log"]
    assert largest["mean"] < 20


async def test_the_guides_bot_plays_a_jam_in_the_starter_script(api, tmp_path):
    jam = await api.new_contest(preset="jam", admission="open", base=None, length=None, games=1)
    text = await (await api.request("GET", f"{jam['self']}/starters/starter.py")).text()
    (tmp_path / "bot.py").write_text(with_the_guides_function(text))
    output = await run_in_a_shell("python3 bot.py Ants", api, tmp_path)
    assert int(re.search(r"Solved 3 of 3 games with (\d+) guesses", output)[1]) < 80


@pytest.mark.parametrize("name", Settings.model_fields)
def test_each_setting_is_documented_with_its_default(name):
    field = Settings.model_fields[name]
    variable = field.validation_alias or f"ORACLE_{name.upper()}"
    rows = (CHECKOUT / "docs/settings.md").read_text().splitlines()
    [row] = [row for row in rows if f"| `{variable}` |" in row]
    if isinstance(field.default, bool):
        assert ("`on`" if field.default else "`off`") in row
    elif isinstance(field.default, int | float):
        assert re.search(rf"\| `?{field.default}\b", row.replace(",", ""))


def test_every_link_leads_to_a_page_and_a_heading():
    linked = set()
    for page in [README, CHECKOUT / "CHANGELOG.md", *PAGES]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked.add(path := (page.parent / target).resolve() if target else page)
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, (page.name, target, anchor)
    assert linked >= {page.resolve() for page in PAGES}
