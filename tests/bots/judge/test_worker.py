"""The real judge, with real programs in its sandbox, against the real server."""

import asyncio
import json

import psutil
import pytest

from bots.protocol.languages import LANGUAGES, Main
from tests.support.hosting import STARTER, consistent_bot, host, token_of, zipped
from tests.support.organising import until
from tests.support.processes import BOT, CHECKOUT, call, eventually, is_alive, run_command
from tests.support.programs import program
from tests.support.server import ORGANISER_TOKEN
from tests.support.starter_programs import FOLDER

SMALL = {"base": 4, "length": 3}
BLIND = "while True: n = int(input().split()[2]); print(n // 16, n // 4 % 4, n % 4)"


async def oracle_bot(*arguments, **options):
    return await asyncio.to_thread(run_command, *BOT, *arguments, **options)


async def test_each_language_is_built_and_played_from_one_file_or_several(api, sandbox):
    for language in LANGUAGES.values():
        program(language.tool)
    assert await asyncio.to_thread(sandbox.languages) == list(LANGUAGES)
    cup = await host(api, **SMALL)
    java = (FOLDER / "Bot.java").read_text().replace("class Bot", "class Solver")
    packaged = java.replace("import java.util.*;", "package lab.two;\nimport java.util.*;")
    main = '#include "lib/table.h"\n' + (FOLDER / "bot.cpp").read_text() + "int used = table();"
    cpp = {"bot.cpp": main, "lib/table.h": "int table();", "-t.cpp": "int table() { return 1; }"}
    python = {
        "bot.py": "import lib.mine",
        "lib/mine.py": f"open('a table')\n{STARTER}",
        "a table": "",
    }
    bots = [
        await cup.hand_in("Java", "\ufeff" + packaged, "Solver.java"),
        await cup.hand_in("JavaScript", (FOLDER / "bot.mjs").read_text(), "mine.mjs"),
        await cup.hand_in("C++", zipped(cpp), "bot.zip"),
        await cup.hand_in("Python", zipped(python), "bot.zip"),
    ]
    await cup.judge_all(sandbox, list(LANGUAGES))
    results = [await cup.read(bot) for bot in bots]
    assert [(each["state"], each["solved"], each["log"]) for each in results] == [
        ("done", 3, "")
    ] * 4


@pytest.mark.parametrize(
    ("text", "main"),
    [
        ("public final class Mine {\n  void main() {}\n}\nclass Turn {}", ("Mine.java", "Mine")),
        (
            "class Turn {}\nclass Mine {\n  class Inner {}\n  void main() {}\n}",
            ("Bot.java", "Mine"),
        ),
        ("// public class Old\n", ("Bot.java", "Bot")),
    ],
)
def test_a_java_bot_is_named_after_its_class(text, main):
    assert LANGUAGES["java"].main_in(text) == Main(*main)


async def test_a_source_means_what_it_does_on_the_teams_machine(api, sandbox):
    program("javac"), program("g++")
    java, cpp = ((FOLDER / name).read_text() for name in ("Bot.java", "bot.cpp"))
    western = "# coding: cp1252\n" + consistent_bot("assert 'é€' == '\\xe9\\u20ac'")
    sources = [
        ("bot.py", western.encode("cp1252")),
        ("bot.py", STARTER.encode("utf-8-sig")),
        ("bot.cpp", f"// 推測する。\n{cpp}".encode("shift_jis")),
        ("Bot.java", f"// Příliš žluťoučký kůň\n{java}".encode("cp1250")),
        ("Bot.java", java.encode("utf-8-sig")),
    ]
    cup = await host(api, **SMALL)
    bots = [await cup.hand_in(f"Team {n}", saved, name) for n, (name, saved) in enumerate(sources)]
    await cup.judge_all(sandbox, ("python", "cpp", "java"))
    assert [(await cup.read(bot))["solved"] for bot in bots] == [3] * len(sources)
    assert "caf\ufffd" not in await api.page((await cup.hand_in("Ants", b"# caf\xe9"))["self"])


async def test_a_source_keeps_its_meaning_through_the_editor(api, sandbox, open_window):
    cup, page = await host(api, **SMALL), await open_window()
    western = "# coding: cp1252\n" + consistent_bot("assert 'é€' == '\\xe9\\u20ac'")
    for team, saved in [("Ants", western.encode("cp1252")), ("Bees", STARTER.encode("utf-8-sig"))]:
        await page.goto((await cup.hand_in(team, saved))["self"])
        editor = page.get_by_label("Source in Python")
        await editor.fill("# changed\n" + await editor.input_value())
        await page.get_by_label("Team token").fill(token_of(team))
        async with page.expect_navigation():
            await page.get_by_role("button", name="Hand in this Python bot").click()
    await cup.judge_all(sandbox)
    assert sorted(await cup.ranked()) == [("Ants", "v2", 3), ("Bees", "v2", 3)]


async def test_a_bot_that_does_not_build_or_fails_its_rehearsal_spends_nothing(api, sandbox, limit):
    cup = await host(api, **SMALL)
    await cup.hand_in()
    await cup.judge_all(sandbox)
    limit(guess_seconds=1, start_seconds=2, long_game=0)
    causes = {
        "def broken(:": ("does not build", "SyntaxError"),
        "while True: pass": ("gave no answer within 3 s", "4 3 0"),
        consistent_bot("assert turns < 1, '<b>Oops'"): ("exited with status 1", "Error: <b>Oops"),
        "while input(): print('0 0 0')": ("in a loop", "failed its rehearsal"),
        BLIND: ("not found a code of 4x3 in 12 guesses", "failed its rehearsal"),
        "input(); print('1 2 4')": ("Colours count from 0", "failed its rehearsal"),
        "import os; input(); os.abort()": ("status 134 (Aborted)", "failed its rehearsal"),
    }
    bots = [await cup.hand_in(source=source) for source in causes]
    await cup.judge_all(sandbox)
    for bot, expected in zip(bots, causes.values(), strict=True):
        result = await cup.read(bot)
        assert result["state"] == "failed"
        assert all(cause in result["log"] for cause in expected), result["log"]
        assert "--guess-seconds" not in result["log"]
    assert await cup.ranked() == [("Ants", "v1", 3)]
    assert len((await cup.teams())["Ants"]["entries"]) == 1


@pytest.mark.parametrize("fault", ["sys.exit(3)", "time.sleep(60)"])
async def test_a_fault_loses_its_own_game_and_the_run_goes_on(api, sandbox, limit, fault):
    limit(guess_seconds=2)
    cup = await host(api, **SMALL, games=30)
    # Its first copy goes wrong after the rehearsal. The next is done before it gets that far.
    bot = await cup.hand_in(source=consistent_bot(f"if count == 100: {fault}"))
    await cup.judge_all(sandbox)
    result = await cup.read(bot)
    assert (result["state"], result["finished"], result["solved"]) == ("done", 30, 29)
    assert result["log"].startswith("A game is lost: The bot")
    await cup.post("/reveal")
    await cup.verified_record()


async def test_a_run_ends_at_its_bound_on_faults_or_on_time(api, sandbox, limit):
    cup = await host(api, **SMALL, games=200)
    limit(faults=3)
    crashing = await cup.hand_in("Crashing", consistent_bot("assert count < 100"))
    await cup.judge_all(sandbox)
    limit(run_seconds=1)
    slow = await cup.hand_in("Slow", consistent_bot("time.sleep(0.01)"))
    await cup.judge_all(sandbox)

    crashing, slow = await cup.read(crashing), await cup.read(slow)
    assert (crashing["finished"], slow["finished"]) == (200, 200)
    assert 0 < crashing["solved"] < 150 > slow["solved"]
    assert "instead of answering. This happened 3 times." in crashing["log"]
    assert "ended after 3 faults" in crashing["log"]
    assert "ended after 1 s of thinking" in slow["log"]


async def test_a_bot_that_will_not_play_the_final_does_not_keep_its_score(api, sandbox):
    cup = await host(api, **SMALL)
    await cup.hand_in(source="raise SystemExit")
    await cup.judge_next()  # as if it had worked then
    await cup.post("/final")
    await cup.judge_all(sandbox)
    assert await cup.ranked() == [("Ants", "v1", 0)]


async def test_a_judge_that_is_paused_does_not_blame_the_bot(api, sandbox, limit):
    limit(guess_seconds=2)
    cup = await host(api, **SMALL, games=20)
    bot = await cup.hand_in(source=consistent_bot("time.sleep(0.02)"))
    command = (*BOT, "judge", cup.uri, "--once", "--language", "python", "--token", ORGANISER_TOKEN)
    judge = await asyncio.create_subprocess_exec(*command, cwd=CHECKOUT)
    await until(lambda: api.database.fetchval("SELECT count(*) FROM guesses"))
    await asyncio.sleep(0.1)
    family = [root := psutil.Process(judge.pid), *root.children(recursive=True)]
    for each in family:
        each.suspend()
    await asyncio.sleep(2.5)
    for each in family:
        each.resume()
        await asyncio.sleep(0.1)  # so the judge looks before the bot can answer
    assert await judge.wait() == 0
    assert (await cup.read(bot)).items() >= {"solved": 20, "log": ""}.items()


async def test_a_bot_is_told_nothing_but_the_games_so_far(api, sandbox):
    cup = await host(api, **SMALL)
    telling = "print(repr(line), sys.argv, file=sys.stderr)"
    bot = await cup.hand_in(source=consistent_bot(telling))
    await cup.judge_all(sandbox)
    result = await cup.read(bot)
    lines = result["log"].splitlines()[1:]
    assert len(lines) > 8
    assert {line.strip("'0123456789 \\n") for line in lines} == {"['bot.py']"}
    shown = (
        json.dumps(result) + await api.page(bot["self"]) + await api.page(bot["self"] + "/games")
    )
    secrets = await api.database.fetch("SELECT id FROM games UNION SELECT resume_id FROM entries")
    assert not any(secret in shown for (secret,) in secrets)


async def test_a_judge_goes_on_when_its_bot_is_dropped_or_voided_and_gives_it_back_on_leaving(
    api, sandbox
):
    cup = await host(api, **SMALL, games=2_000)

    async def begun(team):
        bot = await cup.hand_in(team, consistent_bot("time.sleep(0.01)"))

        async def has_played():
            return (await cup.read(bot))["finished"]

        await until(has_played)
        return bot

    async with cup.judging(sandbox):
        await begun("Dropped")
        await cup.call("DELETE", "/queue")
        voided = await begun("Voided")
        await cup.post(f"/entries/{(await cup.teams())['Voided']['entries'][0]['id']}/void")
        assert "voided this entry" in (await cup.outcome(voided))["log"]
        last = await begun("Last")
    assert (await cup.read(last)).items() >= {"state": "queued", "judge_running": False}.items()


async def test_the_two_commands_hand_in_a_folder_and_judge_it(api, sandbox, tmp_path):
    cup = await host(api, **SMALL, scoring="skill")
    (folder := tmp_path / "mine").mkdir()
    (folder / "bot.py").write_text(consistent_bot("print('thinking', file=sys.stderr)"))
    (folder / ".env").write_text("a secret")
    submit = ("submit", cup.contest["short"], folder, "--team", "Ants", "--state-dir", tmp_path)
    judge = ("judge", cup.contest["short"], "--once", "--language", "python", "--token")

    async def judged():
        async def is_queued():
            return any(each["place"] for each in (await cup.get("/submissions"))["submissions"])

        await until(is_queued)
        return await oracle_bot(*judge, ORGANISER_TOKEN)

    submitted, judging = await asyncio.gather(oracle_bot(*submit), judged())
    assert (submitted.returncode, judging.returncode) == (0, 0), submitted.stderr + judging.stderr
    assert "Ants, v1: done" in judging.stderr
    assert all(said in submitted.stderr for said in ("No judge", "--team-token", "thinking"))
    assert all(said in submitted.stdout for said in ("solved 3 of 3", "score is", "has rank 1"))
    again = await oracle_bot(*submit, "--json")
    assert json.loads(again.stdout)["software_version"] == "v1"
    assert b".env" not in await api.database.fetchval("SELECT source FROM submissions")

    (folder / "bot.py").write_text("def broken(:")
    failed, _ = await asyncio.gather(oracle_bot(*submit), judged())
    assert (failed.returncode, "SyntaxError" in failed.stderr) == (1, True)
    for arguments, cause in [
        ((*judge, "wrong"), "not this contest's organiser_token"),
        ((*submit, "--team-token", "wrong"), "is claimed"),
        (("submit", cup.uri, tmp_path / "gone.py", "--team", "Ants"), "No such file"),
    ]:
        refused = await oracle_bot(*arguments)
        assert (refused.returncode, cause in refused.stderr) == (1, True), refused.stderr


def test_judges_beside_the_server_are_replaced_and_end_with_it(sandbox, start_server, tmp_path):
    server = start_server("--judges", "1", ORACLE_LEASE_SECONDS=2)
    contest = call(f"{server.url}/newcontest", {"play": "hosted", "games": 3, **SMALL})
    (tmp_path / "bot.py").write_text(STARTER)

    def judges():
        children = filter(is_alive, server.descendants())
        return [each for each in children if "--multiprocessing-fork" in each.cmdline()]

    eventually(judges)[0].kill()
    options = ("--team", "Ants", "--team-token", token_of("Ants"), "--state-dir", tmp_path)
    submitted = run_command(*BOT, "submit", contest["self"], tmp_path / "bot.py", *options)
    assert "Ants has rank 1" in submitted.stdout, submitted.stderr
    [judge] = judges()
    assert server.stop() == 0
    assert (is_alive(judge), "Traceback" in server.log) == (False, False)
