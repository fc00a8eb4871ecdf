"""Generators in contests and in stand-alone oracles."""

import asyncio
import json
import re
import shlex
import sys

import pytest
from playwright.async_api import expect

from contest.competition.audit.record import Fault
from contest.generators.built_in import BUILT_IN
from tests.support.forms import Browser
from tests.support.hosting import Hosted, consistent_bot
from tests.support.organising import organise, rows_of, verify
from tests.support.processes import BOT, CHECKOUT, run_command
from tests.support.server import AS_BROWSER, ORGANISER_TOKEN

MYSTERY = {"name": "mystery-1", "secret": True, "parts": [{"palette": [2, 3], "pattern": "qz"}]}
BULLS_AND_COWS = {"base": 10, "length": 4, "generator": "distinct"}


async def sample_of(api, contest, number=1):
    text = await (await api.request("GET", contest["samples"][number - 1])).text()
    return [tuple(map(int, line.split(" "))) for line in text.splitlines()]


async def test_a_stand_alone_oracle_draws_by_its_generator_and_takes_any_guess(api):
    uri = await api.new_oracle(generator=MYSTERY)
    assert await api.peek(uri) in [(2, 3, 2, 3), (3, 2, 3, 2)]
    assert (await api.get(uri))["generator"] == "mystery-1"
    assert (await api.guess(uri, [0, 0, 0, 0]))["full_match_count"] == 0


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"base": 3, "generator": "distinct"}, "can give no code on 3x4: it needs 4 different"),
        ({"generator": {"parts": [{}] * 21}}, "1 to 20 parts"),
        ({"generator": "distinct", "oracle_type": "evil"}, "needs oracle_type"),
        ({"generator": "no-repeats"}, "one of uniform, distinct"),
    ],
)
@pytest.mark.parametrize("path", ["/neworacle", "/newcontest"])
async def test_a_generator_that_cannot_work_is_refused(api, path, fields, cause):
    refusal = await api.post(path, {"base": 6, "length": 4, "games": 1} | fields, expect=400)
    assert refusal["message"].startswith("generator ")
    assert cause in refusal["message"]


async def test_a_generator_goes_with_no_factory_and_no_namesake(api):
    on_factories = {"oraclefactories": [f"{api.url}/neworacle"], "games_per_orclefactory": 1}
    refusal = await api.post("/newcontest", BULLS_AND_COWS | on_factories, expect=400)
    assert "generator cannot go with oraclefactories" in refusal["message"]
    boards = [
        {"base": 6, "length": 4, "games": 1, "generator": {"parts": [{"colours": colours}]}}
        for colours in (2, 3)
    ]
    refusal = await api.post("/newcontest", {"boards": boards}, expect=400)
    assert "boards[1].generator needs another name" in refusal["message"]


async def test_a_sample_is_the_same_for_all_and_gives_no_code_away(api):
    contest = await api.new_contest(base=20, length=10, games=50, generator="first-and-last")
    sample = await sample_of(api, contest)
    assert (len(set(sample)), sample) == (200, await sample_of(api, contest))
    dealt = {await api.peek(uri) for uri in (await api.enter(contest))["oracle_URIs"]}
    assert all(code[0] == code[-1] for code in [*sample, *dealt])
    assert not dealt & set(sample)
    await api.get(f"{contest['self']}/boards/2/sample.txt", expect=404)


async def test_a_secret_recipe_is_on_no_public_surface_until_the_reveal(api):
    cup = await organise(api, generator=MYSTERY, scoring="skill")
    entry = await cup.play("Ants", [2, 2, 2])
    await cup.post("/freeze")
    await cup.post("/close")
    paths = ["", "/leaderboard", "/projector", "/results", "/results.csv", "/audit", "/final"]
    uris = [*(cup.uri + path for path in paths), "/", "/contests", entry["self"]]
    uris += [replay := f"{entry['self']}/games/1", entry["oracle_URIs"][0]]

    async def telling():
        replies = [await api.request("GET", u, headers=h) for u in uris for h in ({}, AS_BROWSER)]
        texts = [(reply.url.path, await reply.text()) for reply in replies]
        return {path for path, text in texts if re.search(r'"qz"|qzqz|colours 2, 3', text)}

    assert not await telling()
    assert (await api.get(cup.uri))["generator"] == {"name": "mystery-1", "secret": True}
    assert "takes every code to be possible" in await api.page(replay)
    assert (await cup.change(title="Cup"))["generator"] == MYSTERY
    [row] = (await cup.get("/leaderboard"))["ranked"]
    assert row["score"] == 2  # luck over its two codes would tell how many there are

    await cup.post("/reveal")
    assert await telling() >= {f"/contest/{cup.id}", f"/contest/{cup.id}/audit"}
    assert "from the colours 2, 3, and has the pattern qzqz" in await api.page(cup.uri)
    assert "The generator mystery-1 has 2 codes" in await api.page(replay)


async def test_luck_and_replays_count_within_an_even_recipe_and_others_count_raw(api):
    boards = [
        {**BULLS_AND_COWS, "generator": name, "games": 1} for name in ("distinct", "prefer-few")
    ]
    cup = await organise(api, boards=boards, scoring="skill")
    entry = await cup.play("Ants", [1, 1])
    even, uneven = (await cup.scored())["boards"]
    assert (even["generator"], uneven["generator"]) == ("distinct", "prefer-few")
    assert 4.5 < even["adjusted_mean"] < 6
    assert (uneven["mean"], uneven["adjusted_mean"]) == (1, None)
    replays = "".join([await api.page(f"{entry['self']}/games/{number}") for number in (1, 2)])
    assert "The chance was 1 in 5,040" in replays
    assert "Some are likelier than others" in replays
    await cup.post("/close")
    record = await cup.verified_record()
    record["boards"][1]["generator"]["parts"][0]["weight"] += 1
    with pytest.raises(Fault, match="commitment"):
        verify(record)


async def test_creating_warns_of_every_field_that_it_ignored(api):
    board = {"base": 6, "length": 4, "games": 1, "skew": "two"}
    contest = await api.new_contest(boards=[board], guess_seconds=2, late_penalty=5, prize="cake")
    assert contest["warnings"] == [
        "prize is no field, and was ignored.",
        "boards[0].skew is no field, and was ignored.",
        'guess_seconds was ignored: it limits only a bot under "play": "hosted".',
        "late_penalty was ignored: without late_days nobody can be late.",
    ]
    assert "warnings" not in await api.new_contest(generator=MYSTERY)


async def test_the_form_shows_sample_codes_and_keeps_a_faulty_recipe(api):
    browser = Browser(api)
    form = await browser.open("/newcontest")
    form = await browser.press(form, "Show sample codes", generator="alternating")
    assert "has the pattern abab" in form.html
    form = await browser.press(form, "Create the contest", recipe='{"parts": [<b>')
    assert form.status == 400
    assert "is not JSON" in form.alert
    assert form.form_with("Create the contest").fields["recipe"] == '{"parts": [<b>'


# It tries the sample's codes first, the commonest ahead, and then any that fits.
STUDIOUS = consistent_bot().replace(
    "codes = itertools.product(range(base), repeat=length)",
    'assert os.environ["ORACLE_GENERATOR"] in ("alternating", "mystery-1")\n'
    '    seen = [tuple(map(int, code.split())) for code in open(os.environ["ORACLE_SAMPLE"])]\n'
    "    codes = itertools.chain(seen, itertools.product(range(base), repeat=length))",
)


async def test_a_hosted_course_runs_from_the_form_to_its_grades(serve, sandbox):
    api = await serve(admin_token=ORGANISER_TOKEN)
    browser = Browser(api)
    form = await browser.press(await browser.open("/newcontest"), "Assignment")
    for _ in range(2):
        form = await browser.press(form, "Add a board")
    typed = {"play": "hosted", "generator": "alternating", "generator_3": "alternating"}
    for suffix, base, length in (("", 4, 4), ("_2", 4, 4), ("_3", 4, 5)):
        typed |= {f"base{suffix}": base, f"length{suffix}": length, f"games{suffix}": 12}
    page = await browser.press(form, "Create the contest", recipe_2=json.dumps(MYSTERY), **typed)
    assert page.status == 200, page.alert
    course = Hosted(api, await api.get(re.search(r"/contest/[\w-]+", str(page.url))[0]))
    await course.change(grade_bands=[{"at_most": 3, "points": 100}, {"at_most": 9, "points": 70}])
    tickets = await course.roster("Name\nAda Alpha\nBo Beta")
    for ticket, source in zip(tickets, (STUDIOUS, consistent_bot()), strict=True):
        await course.hand_in(ticket["team_name"], source, team_token=ticket["team_token"])
    await course.judge_all(sandbox)
    await course.post("/close")
    await course.post("/reveal")

    grades = [list(row.values()) for row in rows_of((await course.grades()).encode())]
    assert grades == [["Ada Alpha", "100"], ["Bo Beta", "70"]]
    first, _ = (await course.get("/leaderboard"))["ranked"]
    names = [(board["length"], board["generator"]) for board in first["boards"]]
    assert names == [(4, "alternating"), (4, "mystery-1"), (5, "alternating")]
    assert "4x4 mystery-1" in (await course.results_csv()).decode()
    await course.verified_record()


async def test_the_manuals_own_checker_deals_by_every_kind_of_recipe(api):
    rich = {"parts": [{"weight": 3, "palette": [1, 2, 4, 5], "colours": 3, "pattern": ".b.a"}]}
    rich["parts"] += [{"pattern": "..a.", "distinct": True}]
    boards = [{"base": 6, "length": 4, "games": 9, "generator": g} for g in (rich, *BUILT_IN)]
    cup = await organise(api, boards=boards)
    await cup.enter()
    await cup.post("/close")
    record = await cup.verified_record()
    manual = (CHECKOUT / "docs/audit.md").read_text()
    exec(manual.partition("```python")[2].partition("```")[0], checker := {})
    assert checker["commitment"](record) == record["commitment"]
    dealt = [code for _, code, _ in checker["deal"](record, record["entries"][0])]
    assert dealt == [game["code"] for game in record["games"]]


# Each fails unless it is told the truth, and wins at once if its sample has only one code.
AS_FUNCTION = """
def bot(board, history):
    assert board.generator == f"only-{board.sample[0][0]}" and len(board.sample) == 200
    return board.sample[0]
"""
AS_PROGRAM = """
import os, sys
code = open(os.environ["ORACLE_SAMPLE"]).readline()
assert os.environ["ORACLE_GENERATOR"] == f"only-{code[0]}"
for line in sys.stdin:
    print(code, end="", flush=True)
"""
IN_THE_STARTER = """
def next_guess(base, length, history):
    assert GENERATOR == f"only-{SAMPLE[0][0]}"
    return SAMPLE[0]

# The rest talks"""


@pytest.mark.parametrize("client", ["oracle-bot", "starter.py"])
@pytest.mark.parametrize("is_program", [False, True])
async def test_a_bot_is_told_its_generator_and_sample(api, tmp_path, client, is_program):
    recipes = [{"name": f"only-{n}", "secret": True, "parts": [{"palette": [n]}]} for n in (3, 5)]
    boards = [{"base": 6, "length": 4, "games": 2, "generator": each} for each in recipes]
    contest = await api.new_contest(boards=boards)
    (mine := tmp_path / "mine.py").write_text(AS_PROGRAM if is_program else AS_FUNCTION)
    program = f"run:{shlex.join([sys.executable, str(mine)])}"
    if client == "oracle-bot":
        strategy = program if is_program else f"{mine}:bot"
        command = [*BOT, "enter", contest["self"], "--team", "Ants", "--strategy", strategy]
    else:
        text = await (await api.request("GET", f"{contest['self']}/starters/starter.py")).text()
        (runner := tmp_path / "starter.py").write_text(
            text.replace("# The rest talks", IN_THE_STARTER)
        )
        command = [sys.executable, runner, "Ants", *["--strategy", program] * is_program]
    result = await asyncio.to_thread(run_command, *command, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    board = await api.get(contest["leaderboard"])
    [row] = board["ranked"] + board["training"]
    assert (row["solved"], row["mean"]) == (4, 1)


async def test_the_manuals_course_can_be_created(api):
    manual = (CHECKOUT / "docs/generators.md").read_text()
    course = await api.new_contest(**json.loads(manual.split("```json")[1].split("```")[0]))
    assert len(course["samples"]) == 4
    assert "ignored" not in str(course.get("warnings"))
    assert all(f"`{name}`" in manual for name in BUILT_IN)


async def test_of_two_spellings_that_differ_the_ignored_one_is_named(api):
    fields = {"oraclefactories": [f"{api.url}/neworacle"], "games_per_orclefactory": 2}
    contest = await api.new_contest(**fields, games=None, games_per_oraclefactory=3)
    [warning] = contest["warnings"]
    assert warning.startswith("games_per_oraclefactory was ignored")
    assert "warnings" not in await api.new_contest(**fields, games=None, games_per_oraclefactory=2)


@pytest.mark.parametrize("name", ["guess_seconds", "run_seconds", "late_penalty", "final_seconds"])
async def test_the_form_drops_no_typed_field_in_silence(api, name):
    browser = Browser(api)
    form = await browser.open("/newcontest?preset=classic")
    form = await browser.press(form, "Create the contest", **{name: 60})
    assert form.status == 400
    assert "would have no effect. Empty it" in form.alert
    assert (await browser.press(form, "Create the contest", **{name: ""})).status == 200


async def test_the_figures_of_many_boards_are_folded_away(api, open_window):
    boards = [{"base": 6, "length": 4, "games": 1, "generator": name} for name in BUILT_IN]
    cup = await organise(api, boards=boards)
    await cup.play("Ants", [1] * len(boards))
    page = await open_window()
    await page.goto(cup.uri)
    figures = page.locator("#ranked .board:visible")
    await expect(figures).to_have_count(0)
    await page.locator("#ranked summary").click()
    await expect(figures).to_have_count(8)
    await expect(figures.nth(1)).to_have_text("6x4 distinct 1.00")
