"""The queue, its leases and the contest's clock, with the tests speaking as the judges."""

import asyncio
import io
import zipfile
from base64 import b64decode
from copy import deepcopy
from hashlib import sha256

import pytest

from contest.competition.audit.record import Fault
from oracle_server.base.tokens import new_id
from oracle_server.contests.hosting import status
from oracle_server.contests.hosting.order import line_of
from oracle_server.contests.hosting.status import SHORT_QUEUE
from oracle_server.contests.hosting.submissions import MAX_CLAIMS
from tests.support.forms import Browser
from tests.support.hosting import STARTER, consistent_bot, host, zipped
from tests.support.organising import rows_of, verify
from tests.support.processes import SERVER, output_of
from tests.support.server import AS_OPERATOR, AS_ORGANISER, in_seconds


def hash_of(source):
    return sha256(source.encode()).hexdigest()


async def test_teams_take_turns_however_many_bots_one_has_handed_in(api):
    cup = await host(api)
    bots = [await cup.hand_in(team, f"#{n}") for n, team in enumerate("AAABBC")]
    assert [(await cup.read(bot))["place"] for bot in bots] == [1, 4, 6, 2, 5, 3]
    order = [(await cup.judge_next())["team_name"] for _ in range(3)]
    await cup.hand_in("D")
    await cup.hand_in("C", "#again")
    order += [(await cup.judge_next())["team_name"] for _ in range(5)]
    assert "".join(order) == "ABCDABCA"


async def test_judges_never_share_a_bot_and_a_team_has_one_played_at_a_time(api):
    cup = await host(api)
    for number, team in enumerate("AABC"):
        await cup.hand_in(team, f"#{number}")
    await cup.hand_in("D", "class Bot {}", "Bot.java")
    leases = await asyncio.gather(*(cup.claim() for _ in range(8)))
    assert sorted(lease["team_name"] for lease in leases if lease) == ["A", "B", "C"]
    assert (await cup.claim(["java"]))["team_name"] == "D"


async def test_the_operators_judge_serves_allowed_contests_and_an_organisers_only_its_own(api):
    cup, other = await host(api), await host(api)
    await cup.hand_in()
    await api.call("PATCH", cup.uri, {"allowed": True}, headers=AS_OPERATOR)
    claim = {"judge": new_id(), "languages": {"python": "3"}}
    assert await other.claim() is None
    await api.post("/judging", claim, headers=AS_ORGANISER, expect=403)
    assert (await api.post("/judging", claim, headers=AS_OPERATOR))["lease"]["team_name"] == "Ants"
    assert (await cup.get("/submissions"))["judges"] == 1
    await api.post("/judging", claim | {"leaving": True}, headers=AS_OPERATOR)
    assert (await cup.get("/submissions"))["judges"] == 0
    assert "No judge is running" in (await Browser(api).open(f"{cup.uri}/console")).html


async def test_the_next_judge_plays_the_same_codes_from_the_start(api):
    cup = await host(api, ranked_entry="first", scoring="skill")
    bot = await cup.hand_in()
    first = await cup.claim()
    games = await cup.begin(first)
    codes = [await api.peek(uri) for uri in games]
    await api.solve(games[0], 9)
    assert (await cup.claim(), await cup.ranked()) == (None, [("Ants", "v1", 1)])
    await cup.let_leases_lapse()
    assert (await cup.read(bot))["state"] == "queued"
    await api.call("DELETE", bot["self"], expect=409)

    second = await cup.claim()
    anew = await cup.begin(second)
    assert (second["is_rehearsed"], await cup.begin(second)) == (True, anew)
    assert [await api.peek(uri) for uri in anew] == codes
    await cup.report(first, "crashed", expect=404)
    await api.guess(games[1], codes[1], expect=404)
    for uri in anew:
        await api.solve(uri, 2)
    for outcome in ("played", "played", "crashed"):  # what comes after the end changes nothing
        assert (await cup.report(second, outcome))["state"] == "done"
    await cup.post("/reveal")
    [row] = (await cup.verified_record())["standings"]
    assert (row["solved"], row["guesses"]) == (3, 6)


async def test_a_bot_with_which_every_judge_fails_waits_for_the_organiser(api):
    cup = await host(api, ranked_entry="first")
    bot = await cup.hand_in()
    await cup.report(await cup.claim(), "released")
    await cup.report(await cup.claim(), "judge_failed")
    for _ in range(MAX_CLAIMS - 1):
        await cup.begin(await cup.claim())
        await cup.let_leases_lapse()
    assert await cup.claim() is None
    assert "waits for the organiser" in await api.page(bot["self"])
    assert "until you rejudge it" in (await Browser(api).open(f"{cup.uri}/console/bots")).html
    assert (await cup.post("/close"))["state"] == "ended"
    await cup.post("/rejudge")
    await cup.judge_next()
    assert (await cup.state(), await cup.ranked()) == ("revealed", [("Ants", "v1", 3)])


async def test_a_long_queue_is_read_once_for_all_who_look(api, monkeypatch):
    cup, readings = await host(api), []
    bots = [await cup.hand_in(f"Team {n}") for n in range(SHORT_QUEUE + 5)]
    await cup.judge_next()
    await api.database.execute("UPDATE submissions SET judged_at = claimed_at + '30 s'")
    await asyncio.sleep(1)
    monkeypatch.setattr(status, "line_of", lambda *of: readings.append(of) or line_of(*of))
    looks = await asyncio.gather(*map(cup.read, bots[1:]))
    assert [(each["place"], each["wait_seconds"]) for each in looks] == [
        (place, 30 * place) for place in range(1, len(bots))
    ]
    assert len(readings) < len(looks) / 4
    assert "about 12 minutes" in (await Browser(api).open(f"{cup.uri}/console/bots")).html


async def test_games_left_open_are_lost_for_good_and_the_record_says_so(api):
    cup = await host(api, scoring="skill")
    await cup.hand_in(source="#1")
    await cup.judge_next()
    bot = await cup.hand_in(source="#2")
    lease = await cup.claim()
    await cup.report(lease, "played", expect=409)
    games = await cup.begin(lease)
    await api.solve(games[0], 2)
    await api.guess(games[1], await api.miss(games[1]))
    assert await cup.ranked() == [("Ants", "v1", 3)]
    await cup.report(lease, "played")

    await api.guess(games[1], await api.peek(games[1]), expect=409)
    assert (await cup.outcome(bot)).items() >= {"finished": 3, "solved": 1, "rank": 1}.items()
    assert await cup.ranked() == [("Ants", "v2", 1)]
    for page in ("games", "games/1", "games/2", "games/3"):
        assert "Ants" in await api.page(f"{bot['self']}/{page}")
    await cup.post("/reveal")
    record = await cup.verified_record()
    assert [entry["source_sha256"] for entry in record["entries"]] == [hash_of("#1"), hash_of("#2")]
    assert [game.get("forfeited") for game in record["games"][3:]] == [None, True, True]
    for forge, cause in [
        (lambda it: it["games"][3].update(forfeited=True), "cannot have been forfeited"),
        (lambda it: it["games"][4].pop("forfeited"), "in the standings"),
        (lambda it: it["entries"][0].pop("source_sha256"), "should have a source's hash"),
        (lambda it: it["entries"][1].update(final=True), "held no final"),
    ]:
        forge(forged := deepcopy(record))
        with pytest.raises(Fault, match=cause):
            verify(forged)


async def test_under_first_a_failure_spends_nothing_and_later_bots_train(api):
    cup = await host(api, ranked_entry="first")
    await cup.hand_in(software_version="1")
    await cup.report(await cup.claim(), "crashed")
    await cup.hand_in(software_version="1")
    await cup.hand_in(source="#other", software_version="1", expect=409)
    later = await cup.hand_in(source="#other")
    await cup.judge_next([3, 3, 3])
    await cup.judge_next()
    assert await cup.ranked() == [("Ants", "1", 3)]
    assert (await cup.read(later))["training"]

    await cup.post(await cup.team_path("Ants") + "/regrant")
    await cup.hand_in(source="#other")
    await cup.judge_next()
    assert await cup.ranked() == [("Ants", "v4", 3)]
    await cup.post("/reveal")
    await cup.verified_record()


async def test_what_was_handed_in_in_time_is_played_after_the_end_and_holds_the_reveal(api):
    cup = await host(api, ends_at=in_seconds(60))
    bot = await cup.hand_in()
    await api.move_time(cup.contest, "ends_at", 0)
    assert "waits for the bots" in (await cup.post("/reveal"))["warnings"][0]
    assert await cup.state() == "ended"
    await cup.get("/audit", expect=403)
    assert (await cup.hand_in())["self"] == bot["self"]  # a retry, whose first reply was lost
    await cup.judge_next()
    assert (await cup.state(), await cup.ranked()) == ("revealed", [("Ants", "v1", 3)])
    await cup.verified_record()


async def test_dropping_the_queue_leaves_each_team_where_it_stood_and_warns_of_the_reveal(api):
    cup, browser = await host(api), Browser(api)
    await cup.hand_in(source="#1")
    await cup.judge_next()
    bots = [await cup.hand_in(team, "#2") for team in ("Bees", "Ants")]
    lease = await cup.claim()
    games = await cup.begin(lease)
    await api.solve(games[0])
    old_tab = await browser.open(f"{cup.uri}/console/bots")
    await cup.post("/close")

    refused = await browser.press(old_tab, "Drop these bots")
    assert (refused.status, await cup.state()) == (409, "ended")
    await browser.press(refused, "Reveal it after all")

    assert (await cup.state(), await cup.ranked()) == ("revealed", [("Ants", "v1", 3)])
    assert all(["dropped it" in (await cup.read(bot))["log"] for bot in bots])
    await cup.report(lease, "played", expect=404)
    await api.guess(games[1], [0, 0, 0, 0], expect=404)
    assert len((await cup.verified_record())["entries"]) == 1


async def test_the_organiser_drops_one_bot_and_its_team_may_hand_in_again(api):
    cup, browser = await host(api, entry_interval_seconds=600), Browser(api)
    slow, other = await cup.hand_in("Slow"), await cup.hand_in("Other")
    await cup.begin(lease := await cup.claim())
    second, first = [each["id"] for each in (await cup.get("/submissions"))["submissions"]]
    await browser.press(await browser.open(f"{cup.uri}/console/bots/{first}"), "Drop this bot")
    await cup.report(lease, expect=404)
    assert [(await cup.read(bot))["state"] for bot in (slow, other)] == ["failed", "queued"]
    assert (await cup.read(slow))["outcome"] == "dropped"
    assert "The organiser dropped this bot" in await api.page(slow["self"])
    await cup.judge_next()
    await cup.post(f"/submissions/{second}/drop", expect=409)
    await cup.hand_in("Slow")


async def test_the_freeze_goes_by_the_time_of_handing_in(api):
    cup = await host(api, scoring="skill")
    await cup.hand_in("Ants")
    await cup.post("/freeze")
    late = await cup.hand_in("Bees")
    await cup.judge_next([2, 2, 2])
    await cup.judge_next()
    assert (await cup.outcome(late)).items() >= {"solved": 3, "rank": None}.items()
    assert await cup.ranked() == [("Ants", "v1", 3)]
    assert (await cup.scored("Ants"))["score"]
    assert [row[0] for row in await cup.ranked(headers=AS_ORGANISER)] == ["Bees", "Ants"]


async def test_the_organiser_gets_every_source_and_sees_which_are_alike(api):
    cup, bot = await host(api), consistent_bot()
    packed = zipped({"mine/bot.py": bot.replace("\n", "  \r\n")})
    await cup.hand_in("Ants", bot, "mine.py")
    await cup.hand_in("../=Bees", packed, "../ö.zip")
    await cup.hand_in("Moths", bot + "# <script>")
    for team in ("Gnats", "Flies"):
        await cup.hand_in(team, STARTER)
    *_, moths, bees, ants = listed = (await cup.get("/submissions"))["submissions"]

    marks = [(each["identical_to"], each["is_starter"]) for each in listed]
    assert marks == [([], True), ([], True), ([], False), (["Ants"], False), (["../=Bees"], False)]
    response = await api.session.get(
        f"{cup.uri}/submissions/{bees['id']}/source", headers=AS_ORGANISER
    )
    assert (await response.read(), response.content_disposition.filename) == (packed, "bot.zip")
    page = await Browser(api).open(f"{cup.uri}/console/bots/{moths['id']}")
    assert "# &lt;script&gt;" in page.html

    response = await api.session.get(f"{cup.uri}/sources.zip", headers=AS_ORGANISER)
    archive = zipfile.ZipFile(io.BytesIO(await response.read()))
    index = rows_of(archive.read("index.csv"))
    assert [sha256(archive.read(row["path"])).hexdigest() for row in index] == [
        each["sha256"] for each in listed
    ]
    assert index[-1]["path"] == f"Ants-{ants['team']}/{ants['id']}-v1/mine.py"
    assert not any(".." in name for name in archive.namelist())


async def test_a_removed_teams_bots_leave_the_queue(api):
    cup = await host(api)
    bot = await cup.hand_in()
    lease = await cup.claim()
    await cup.begin(lease)
    await cup.call("DELETE", await cup.team_path("Ants"), expect=204)
    await cup.report(lease, expect=404)
    await api.get(bot["self"], expect=404)
    assert (await cup.post("/close"))["state"] == "revealed"


async def test_a_backup_holds_the_sources_and_the_queue(
    api, database_url, blank_database_url, tmp_path, serve
):
    cup, packed = await host(api), zipped({"bot.py": STARTER, "table": bytes(range(256))})
    bot = await cup.hand_in("Ants", packed, "bot.zip")
    for command, url in [("backup", database_url), ("restore", blank_database_url)]:
        await asyncio.to_thread(
            output_of, *SERVER, command, tmp_path / "all.zip", "--database-url", url
        )
    cup.api = await serve(database_url=blank_database_url)
    assert b64decode((await cup.claim())["files"]["table"]) == bytes(range(256))
    assert (await cup.read(bot))["sha256"] == sha256(packed).hexdigest()
