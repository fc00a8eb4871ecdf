"""What a team may hand in, and when. No judge is needed for this."""

import asyncio
import stat
import zipfile
from hashlib import sha256

import pytest

from bots.protocol.hosting import MAX_SOURCE_BYTES
from oracle_server.contests.hosting.unpacking import unpack
from oracle_server.contests.setup.presets import PRESETS
from tests.support.hosting import STARTER, consistent_bot, host, token_of, zipped
from tests.support.organising import organise, until
from tests.support.processes import BOT, run_command
from tests.support.server import in_seconds


def as_link():
    link = zipfile.ZipInfo("table.txt")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return link


def with_password(packed):
    at = packed.index(b"PK\1\2") + 8
    return packed[:at] + b"\1" + packed[at + 1 :]


def understating_its_size(packed):
    at = packed.index(b"PK\1\2") + 24
    return packed[:at] + (10).to_bytes(4, "little") + packed[at + 4 :]


MAIN = {"bot.py": STARTER}
REFUSED = [
    ("bot.hs", "main = pure ()", "should end in .py, .mjs, .js,"),
    ("bot", STARTER, "should end in"),
    ("bot.py", " \n", "is empty"),
    ("bot.zip", STARTER, "zip is broken"),
    ("bot.zip", zipped(MAIN)[:-30], "zip is broken"),
    ("bot.zip", understating_its_size(zipped({"bot.py": " " * 2**26})), "zip is broken"),
    ("bot.zip", zipped({}), "no file whose name ends in .py"),
    ("bot.zip", zipped({"a.py": STARTER, "src/b.py": STARTER}), "give one of a.py, src/b.py"),
    ("bot.zip", zipped(MAIN | {"Bot.java": "void main() {}"}), "one of Bot.java, bot.py"),
    ("bot.zip", zipped(MAIN | {"../up.py": ""}), "leads out of it"),
    ("bot.zip", zipped(MAIN | {"a\\..\\..\\up.py": ""}), "leads out of it"),
    ("bot.zip", zipped(MAIN | {"/top.py": ""}), "leads out of it"),
    ("bot.zip", zipped(MAIN | {"C:top.py": ""}), "leads out of it"),
    ("bot.zip", zipped(MAIN | {as_link(): "elsewhere"}), "has a link"),
    ("bot.zip", zipped(MAIN | {"./bot.py": ""}), "'bot.py' twice"),
    ("bot.zip", zipped(MAIN | {"bot.py/inner": ""}), "'bot.py' twice"),
    ("bot.zip", zipped(MAIN | {"x" * 300: ""}), "too long"),
    ("bot.zip", zipped(MAIN | {f"{n}.txt": "" for n in range(100)}), "at most 100 files"),
    ("bot.zip", zipped(MAIN | {"table": bytes(2**21)}), "unpacks to more than 2,097,152"),
    ("bot.zip", with_password(zipped(MAIN)), "has a password"),
    ("bot.zip", zipped(MAIN, zipfile.ZIP_BZIP2), "unusual method"),
]


async def stored(api):
    query = "SELECT (SELECT count(*) FROM teams), (SELECT count(*) FROM submissions)"
    return tuple(await api.database.fetchrow(query))


async def test_a_bad_source_is_refused_with_its_cause_and_changes_nothing(api):
    cup = await host(api)
    for name, source, cause in REFUSED:
        refusal = await cup.hand_in("Ants", source, name, expect=400)
        assert (refusal["error"], cause in refusal["message"]) == ("invalid_source", True), cause
    for size in (MAX_SOURCE_BYTES + 1, 2**22):
        assert "256 KiB" in (await cup.hand_in("Ants", "#" * size, expect=413))["message"]
    assert "multipart" in (await api.post(f"{cup.uri}/bots", {}, expect=400))["message"]
    assert await stored(api) == (0, 0)
    assert [each["team_name"] for each in (await cup.get("/teams"))["turned_away"]] == ["Ants"]


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("My Bot (2).PY", "# Zoë\npass".encode()),
        ("a.ZIP", zipped({"lab/bot/": "", "lab/bot/bot.py": "# Zoë\npass", "__MACOSX/._bot": "x"})),
        ("a.zip", zipped({"lab\\bot.py": "# Zoë\npass", "lab\\.DS_Store": "x"})),
    ],
)
def test_a_source_as_people_save_it_is_the_clean_one(name, saved):
    assert unpack(name, saved) == ({"bot.py": "# Zoë\npass".encode()}, "bot.py")


@pytest.mark.parametrize(
    ("names", "wanted", "main"),
    [
        (
            "repo/README.md repo/src/bot.py repo/.git/hooks/x.py repo/src/._bot.py",
            None,
            "src/bot.py",
        ),
        ("bot.py main.py old/bot.py test_bot.py", None, "bot.py"),
        ("main.py solver.py old/bot.py", None, "main.py"),
        ("Main.java Bot.java", None, "Main.java"),
        ("Solver.java! SolverTest.java", None, "Solver.java"),
        ("play.cc! table.cc cmake-build-debug/id.cpp!", None, "play.cc"),
        ("index.js node_modules/x/main.js", None, "index.js"),
        ("lab/a.py lab/src/b.py", "lab\\src\\b.py", "src/b.py"),
        ("bot.py src/b.py", "b.py", "src/b.py"),
    ],
)
def test_the_main_file_is_found_by_one_rule(names, wanted, main):
    files = {
        name.rstrip("!"): "main() {}" if name.endswith(("!", "Main.java")) else "# none"
        for name in names.split()
    }
    assert unpack("a.zip", zipped(files), wanted).main == main


async def test_submit_packs_a_folder_without_what_was_built_and_names_its_main_file(api, tmp_path):
    cup = await host(api)
    kept = {"a.rs": b"fn main() {}", "b.rs": b"fn main() {}", "Cargo.toml": b""}
    (tmp_path / "target").mkdir()
    for name, content in (kept | {"a": b"\x7fELF", "target/old.rs": b""}).items():
        (tmp_path / name).write_bytes(content)
    command = (
        "submit",
        cup.uri,
        tmp_path,
        "--team",
        "Ants",
        "--team-token",
        "ours",
        "--main",
        "b.rs",
    )
    submitting = asyncio.create_task(asyncio.to_thread(run_command, *BOT, *command))
    lease = await until(lambda: cup.claim(["rust"]))
    await cup.report(lease, "build_failed")
    assert (lease["main"], lease["files"].keys()) == ("b.rs", kept.keys())
    assert "build failed" in (await submitting).stderr


async def test_the_same_zip_with_another_main_file_is_another_bot(api):
    cup, packed = await host(api), zipped({"a.py": STARTER, "b.py": STARTER})
    bots = [await cup.hand_in("Ants", packed, "x.zip", main=f"{name}.py") for name in "abb"]
    assert [(each["main"], each["software_version"]) for each in bots] == [
        *[("a.py", "v1"), ("b.py", "v2"), ("b.py", "v2")]
    ]
    refusal = await cup.hand_in("x" * 21, packed, "x.zip", main="c.py", expect=400)
    assert [fault["field"] for fault in refusal["faults"]] == ["team_name", "main"]


async def test_the_reply_leads_to_a_private_uri_and_a_repeat_is_the_same_submission(api):
    cup = await host(api)
    first, twin = await asyncio.gather(cup.hand_in(), cup.hand_in())
    assert first["self"] == twin["self"]
    assert "nothing new was queued" in (first.get("warnings") or twin["warnings"])[0]
    assert (await cup.read(first)).items() >= {
        "state": "queued",
        "log": "",
        "sha256": sha256(STARTER.encode()).hexdigest(),
        "software_version": "v1",
        "place": 1,
        "judge_running": False,
    }.items()
    assert (await cup.hand_in(source=consistent_bot()))["software_version"] == "v2"
    assert (await cup.teams())["Ants"]["status"] == "handed_in"


async def test_only_the_teams_token_hands_in_under_its_name(api):
    cup = await host(api, join_code="sesame")
    await cup.hand_in(expect=403)
    await cup.hand_in(join_code="sesame")
    assert "claimed" in (await cup.hand_in(team_token="another", expect=403))["message"]
    assert "team_token is required" in (await cup.hand_in(team_token=None, expect=400))["message"]
    await cup.hand_in("Bees", team_token=token_of("Ants"), join_code="sesame", expect=403)
    assert await stored(api) == (1, 1)

    course = await host(api, admission="roster")
    [ticket] = await course.roster("team_name\nMoths")
    await course.hand_in("Moths", expect=403)
    bot = await course.hand_in(team_name=None, team_token=ticket["team_token"])
    assert bot["team_name"] == "Moths"
    assert (await course.post("/tokens"))["teams"] == []  # it evidently has its token


@pytest.mark.parametrize("preset", PRESETS)
async def test_every_preset_can_be_hosted_on_private_codes(api, preset):
    contest = await api.post("/newcontest", {"preset": preset, "play": "hosted"}, expect=303)
    assert (contest["play"], contest["codes"]) == ("hosted", "private")
    assert contest["bots"] == contest["self"] + "/bots"
    limits = contest["guess_seconds"], contest["run_seconds"]
    assert limits == (5, 180 if preset == "jam" else 600)
    await api.post(
        "/newcontest", {"preset": preset, "play": "hosted", "codes": "shared"}, expect=400
    )


async def test_a_team_can_only_practise_by_itself_and_other_contests_take_no_source(api):
    cup = await host(api)
    await cup.hand_in()
    await cup.judge_next()
    refusal = await cup.enter("Ants", "v1", team_token=token_of("Ants"), expect=403)
    assert "oracle-bot submit" in refusal["message"]
    await cup.enter("Bees", expect=403)
    assert (await cup.enter("Ants", team_token=token_of("Ants"), practice=True))["practice"]
    await cup.change(play="remote", expect=400)

    cup.uri = (await organise(api)).uri
    assert (await cup.hand_in(expect=409))["error"] == "not_hosted"


async def test_the_interval_runs_from_the_last_bot_that_has_not_failed(api):
    cup = await host(api, entry_interval_seconds=600)
    first = await cup.hand_in(source="1")
    assert 590 < (await cup.hand_in(source="2", expect=429))["retry_after"] <= 600
    await api.call("DELETE", first["self"], expect=204)
    await cup.hand_in(source="2")
    await cup.report(await cup.claim(), "crashed")
    third = await cup.hand_in(source="3")
    await cup.judge_next()
    await cup.hand_in(source="4", expect=429)
    await api.call("DELETE", third["self"], expect=409)


async def test_the_window_and_the_teams_limits_hold_as_it_hands_in(serve):
    cup = await host(await serve(max_latest_entries=11), starts_at=in_seconds(60))
    assert (await cup.hand_in(expect=409))["error"] == "not_started"
    await cup.post("/start")
    for number in range(10):
        await cup.hand_in(source=str(number))
    assert "10 bots in the queue" in (await cup.hand_in(expect=409))["message"]
    await cup.call("DELETE", "/queue")
    await cup.hand_in()
    assert "11 submissions" in (await cup.hand_in(source="more", expect=409))["message"]
    await cup.post("/close")
    assert (await cup.hand_in("Bees", expect=409))["error"] == "contest_ended"


async def test_one_address_can_store_only_so_much_source(serve):
    cup = await host(await serve(source_kib_per_minute=300))
    await cup.hand_in(source="#" * 200_000)
    assert "KiB of source" in (await cup.hand_in("Bees", "#" * 200_000, expect=429))["message"]


async def test_a_room_behind_one_address_is_not_charged_for_games_that_a_judge_will_deal(serve):
    cup = await host(await serve(entry_games_per_minute=1), games=6)
    bots = [await cup.hand_in(team) for team in ("Ants", "Bees", "Moths")]
    assert [bot["state"] for bot in bots] == ["queued"] * 3


async def test_a_language_is_taken_if_a_judge_has_it_or_lately_had(api):
    cup = await host(api)
    await cup.claim(["python", "cpp"])
    await cup.let_leases_lapse()
    await cup.claim(["python"])
    refusal = await cup.hand_in("Ants", "class Bot {}", "Bot.java", expect=409)
    assert refusal["message"] == "No judge of this contest has Java, only Python."
    assert not (await cup.hand_in("Ants", "int main() {}", "bot.cpp"))["judge_running"]
    assert (await cup.hand_in("Bees"))["judge_running"]
    page = await api.page(cup.uri)
    assert [name for name in ("python", "java", "cpp") if f"code_{name}" in page] == ["python"]
    assert "The judge has python 1.0" in page
