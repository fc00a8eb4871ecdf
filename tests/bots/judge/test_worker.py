"""The real judge, with real programs in its sandbox, against the real server."""

import asyncio
import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from bots.judge.sandbox import Sandbox
from bots.protocol.languages import LANGUAGES
from tests.support.forms import Browser
from tests.support.hosting import REMEMBERING, STARTER, consistent_bot, host, token_of
from tests.support.organising import until
from tests.support.processes import BOT, CHECKOUT, call, eventually, is_alive, run_command
from tests.support.programs import program
from tests.support.server import ORGANISER_TOKEN
from tests.support.starter_programs import FOLDER

SMALL = {"base": 4, "length": 3}
BLIND = "while True: n = int(input().split()[2]); print(n // 16, n // 4 % 4, n % 4)"


async def oracle_bot(*arguments, **options):
    return await asyncio.to_thread(run_command, *BOT, *arguments, **options)


async def test_a_judge_offers_each_language_whose_starter_it_has_played(api, sandbox):
    for language in LANGUAGES.values():
        program(language.tool)
    cup = await host(api, **SMALL)
    async with cup.judging(sandbox, ()):
        bot = await cup.hand_in("Ants", LANGUAGES["go"].starter, "mine.go")
        assert (await cup.outcome(bot)).items() >= {"solved": 3, "log": ""}.items()
        assert (await cup.get("/submissions"))["languages"] == list(LANGUAGES)
        assert re.search(r"judge has Python 3\.\S+, with(out)? NumPy", await api.page(cup.uri))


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
    page = await api.page((await cup.hand_in("Ants", b"# caf\xe9"))["self"] + "?read")
    form, _, reading = page.partition('id="source"')
    assert ("caf\ufffd" in form, "caf\ufffd" in reading) == (False, True)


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
    limit(guess_seconds=0.2, start_seconds=0.3, wait_seconds=0.5, long_game=0, memory_mib=100)
    causes = {
        "def broken(:": ("build_failed", "SyntaxError"),
        "while True: pass": ("too_slow", "used all 0.5 s of CPU time", "4 3 0"),
        "import time; time.sleep(99)": ("too_slow", "neither computed nor answered"),
        "import sys; sys.stdin.read(); print(0, 0, 0)": ("bad_answer", "flush"),
        consistent_bot("assert turns < 1, '<b>Oops'"): ("crashed", "status 1", "Error: <b>Oops"),
        "while input(): print('0 0 0')": ("bad_answer", "in a loop"),
        BLIND: ("bad_answer", "not found a code in 12 guesses"),
        "input(); print('1 2 4')": ("bad_answer", "Colours count from 0"),
        "import ctypes; ctypes.string_at(0)": ("crashed", "Segmentation fault"),
        "import contest": ("crashed", "our package"),
        "def guess(): pass": ("crashed", "ended without answering"),
        "held = [b'x' * 2**20 for _ in range(200)]; input(); input()": ("out_of_memory", "100 MiB"),
    }
    bots = {}
    for source, expected in causes.items():
        bots[expected] = await cup.hand_in(f"Team {len(bots)}", source)
    last = await cup.hand_in(source="raise SystemExit(3)")
    await cup.judge_all(sandbox)
    for (outcome, *said), bot in bots.items():
        result = await cup.read(bot)
        assert (result["state"], result["outcome"]) == ("failed", outcome), result["log"]
        assert all(cause in result["log"] for cause in said), result["log"]
        others = {"flush", "our package", "CPU time", "MiB", "--guess-seconds"}
        assert {each for each in others if each in result["log"]} <= {
            each for each in others if each in " ".join(said)
        }
    assert (await cup.read(last))["outcome"] == "crashed"
    assert await cup.ranked() == [("Ants", "v1", 3)]
    assert len((await cup.teams())["Ants"]["entries"]) == 1


@pytest.mark.parametrize("fault", ["sys.exit(3)", "time.sleep(60)"])
async def test_a_fault_loses_its_own_game_and_the_run_goes_on(api, sandbox, limit, fault):
    limit(wait_seconds=1)
    cup = await host(api, **SMALL, games=30)
    # The rehearsal does not get that far, and nor does the copy that follows the fault.
    bot = await cup.hand_in(source=consistent_bot(f"if count == 80: {fault}"))
    await cup.judge_all(sandbox)
    result = await cup.read(bot)
    assert (result["state"], result["finished"], result["solved"]) == ("done", 30, 29)
    assert result["log"].startswith("On 4x3 the bot")
    await cup.post("/reveal")
    await cup.verified_record()


async def test_a_board_ends_at_its_bound_on_faults_on_time_or_on_sleep(api, sandbox, limit):
    cup = await host(api, **SMALL, games=200)
    limit(faults=3, run_seconds=0.5, wait_seconds=1)
    bots = {
        "had 3 faults": "assert count < 50",
        "0.5 s of CPU time": "sum(range(300_000))",
        "by sleeping": "time.sleep(0.01)",
    }
    bots = {said: await cup.hand_in(said, consistent_bot(each)) for said, each in bots.items()}
    await cup.judge_all(sandbox)
    for said, bot in bots.items():
        result = await cup.read(bot)
        assert (result["outcome"], result["finished"], said in result["log"]) == (
            "played",
            200,
            True,
        )
        assert 0 < result["solved"] < 150


async def test_a_bot_that_is_slow_on_one_board_loses_only_that_boards_games(api, sandbox):
    boards = [{"base": 20, "length": 10, "games": 5}, {**SMALL, "games": 5}]
    cup = await host(api, boards=boards, guess_seconds=0.2, run_seconds=0.6)
    bot = await cup.hand_in(source=consistent_bot("while base > 4 and turns: pass"))
    await cup.judge_all(sandbox)
    result = await cup.outcome(bot)
    small, large = result["usage"]
    assert (small["outcome"], large["outcome"], result["solved"]) == ("played", "too_slow", 5)
    assert 0.6 <= result["cpu_seconds"] == round(small["cpu_seconds"] + large["cpu_seconds"], 2)
    assert result["peak_memory_mib"] > 1
    assert "too slow in some games" in (await Browser(api).open(f"{cup.uri}/console/bots")).html


async def test_a_bot_that_remembers_its_game_works_against_any_oracle(api, sandbox):
    boards = [{**SMALL, "games": 10, "oracle_type": each} for each in ("fair", "evil", "nice")]
    cup = await host(api, boards=[*boards, {"base": 3, "length": 2, "games": 10}])
    source = REMEMBERING.replace("WHEN_LOST", "sys.exit(1)") + "\nopen('notes.txt', 'w')"
    bot = await cup.hand_in(source=source)
    await cup.judge_all(sandbox)
    assert (await cup.read(bot)).items() >= {"solved": 40, "log": ""}.items()
    await cup.post("/reveal")
    await cup.verified_record()


@pytest.mark.parametrize("children", ["waits", "ignores"])
async def test_the_time_of_short_lived_children_counts(api, sandbox, children):
    cup = await host(api, **SMALL, guess_seconds=0.2)
    ignoring = "import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)\n"
    forking = """while turns:
        if os.fork() == 0: sum(range(200_000)); os._exit(0)
        try: os.wait()
        except ChildProcessError: pass
        if time.process_time() > 0.15: print(file=sys.stderr, end="Unseen"); os._exit(1)"""
    bot = await cup.hand_in(source=ignoring * (children == "ignores") + consistent_bot(forking))
    await cup.judge_all(sandbox)
    result = await cup.read(bot)
    assert (result["outcome"], "Unseen" in result["log"]) == ("too_slow", False)


async def test_a_judge_whose_tools_break_blames_no_bot_and_says_why(api, sandbox, monkeypatch):
    monkeypatch.setattr("bots.judge.worker.RECOVERY_SECONDS", 0)
    cup = await host(api, **SMALL)

    async def faults():
        return (await cup.get("/submissions"))["judge_faults"]

    async def is_running():
        return (await cup.get("/submissions"))["judges"]

    with TemporaryDirectory() as name:
        (tools := Path(name)).chmod(0o755)
        (tools / "bin").mkdir()
        async with cup.judging(await asyncio.to_thread(Sandbox, [tools])):
            for tool, said in [
                ("python3", "starter in Python does not"),
                ("tar", "does not start"),
            ]:
                await until(is_running)
                (broken := tools / "bin" / tool).write_text("echo No space left >&2; exit 1")
                broken.chmod(0o755)
                bot = await cup.hand_in(tool)
                [fault] = await until(faults)
                assert (said in fault, "No space left" in fault) == (True, True)
                assert (await cup.read(bot)).items() >= {"state": "queued", "log": ""}.items()
                assert said in (await Browser(api).open(f"{cup.uri}/console/bots")).html
                broken.unlink()
                assert (await cup.outcome(bot))["solved"] == 3


async def test_a_bot_that_will_not_play_the_final_does_not_keep_its_score(api, sandbox):
    cup = await host(api, **SMALL)
    await cup.hand_in(source="raise SystemExit")
    await cup.judge_next()  # as if it had worked then
    await cup.post("/final")
    await cup.judge_all(sandbox)
    assert await cup.ranked() == [("Ants", "v1", 0)]


async def test_a_judge_that_is_paused_does_not_blame_the_bot(api, sandbox, limit):
    limit(guess_seconds=1, wait_seconds=2)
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
    assert {line.strip("'0123456789 \\n") for line in lines} == {"['./bot.py']"}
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
    assert "Ants, v1: played" in judging.stderr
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
    token = (server.data_dir / "admin-token").read_text().strip()
    contest = call(f"{server.url}/newcontest", {"play": "hosted", "games": 3, **SMALL}, token)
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
