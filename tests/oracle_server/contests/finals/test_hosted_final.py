from hashlib import sha256

import pytest

from oracle_server.contests.standings.luck_test import LuckTester
from oracle_server.web.keys import key_of
from tests.support.forms import Browser
from tests.support.hosting import consistent_bot, host, token_of
from tests.support.organising import rows_of, until
from tests.support.server import in_seconds

CLOSE, FAR = [3, 5, 3, 5, 4], [9] * 5


@pytest.fixture
async def cup(api):
    cup = await host(api, decided_by="final", games=5, ends_at=in_seconds(600))
    for team in ("Ants", "Bees", "Cicadas"):
        await cup.hand_in(team, f"#{team}")
        await cup.judge_next(CLOSE)
    return cup


async def pending(cup):
    listed = (await cup.get("/submissions"))["submissions"]
    return sorted(each["team_name"] for each in listed if each["outcome"] is None)


async def play_round(cup, **by_team):
    assert await until(lambda: pending(cup)) == sorted(by_team)
    for _ in by_team:
        lease = await cup.claim()
        for uri, count in zip(await cup.begin(lease), by_team[lease["team_name"]], strict=True):
            await cup.api.solve(uri, count)
        await cup.report(lease, "played")


async def rows(cup):
    ranked = (await cup.get("/leaderboard"))["ranked"]
    return [(row["team_name"], row["played_final"], row["rounds"], row["mean"]) for row in ranked]


async def test_the_end_begins_it_and_close_leaders_play_on_until_they_are_apart(cup):
    await cup.api.move_time(cup.contest, "ends_at", 0)
    assert await cup.state() == "ended"
    await play_round(cup, Ants=CLOSE, Bees=CLOSE, Cicadas=FAR)
    await play_round(cup, Ants=CLOSE, Bees=CLOSE)
    assert await cup.state() == "ended"
    await play_round(cup, Ants=[7] * 5, Bees=[1] * 5)

    assert await cup.state() == "revealed"
    assert await rows(cup) == [("Bees", True, 3, 3), ("Ants", True, 3, 5), ("Cicadas", True, 1, 9)]
    assert "final, 3 rounds" in await cup.api.page(cup.uri)
    tester = cup.api.app[key_of(LuckTester)]
    await cup.teams()  # which asks for the tests
    while await tester.test_next():
        pass
    results = rows_of(await cup.results_csv())
    assert [(row["games"], row["luck_games"]) for row in results] == [("15", "15")] * 2 + [
        ("5", "5")
    ]
    await cup.verified_record()


async def test_further_rounds_stop_after_final_seconds_even_without_a_judge(cup):
    await cup.change(final_seconds=1)
    await cup.post("/close")
    await play_round(cup, Ants=CLOSE, Bees=CLOSE, Cicadas=FAR)
    assert await pending(cup) == ["Ants", "Bees"]

    async def is_revealed():
        return await cup.state() == "revealed"

    await until(is_revealed)
    assert [row[1:3] for row in await rows(cup)] == [(True, 1)] * 3
    await cup.verified_record()


@pytest.mark.parametrize("stop", [("POST", "/reveal"), ("DELETE", "/queue"), ("DELETE", "/final")])
async def test_cutting_it_short_marks_the_teams_that_were_not_played(cup, stop):
    await cup.post("/close")
    await cup.judge_next([5] * 5)
    under_way = await cup.claim()
    [uri, *_] = await cup.begin(under_way)

    assert (await cup.send(*stop)).ok

    assert await cup.state() == "revealed"
    assert [row[:2] for row in await rows(cup)] == [
        ("Ants", True),
        ("Bees", False),
        ("Cicadas", False),
    ]
    await cup.api.guess(uri, [0] * 4, expect=404)
    await cup.verified_record()


async def test_more_time_and_a_later_end_move_it(cup):
    await cup.post("/freeze")
    await cup.change_team("Cicadas", ends_at=in_seconds(900))
    await cup.post("/close", {"keep_extensions": True})
    assert await pending(cup) == ["Ants", "Bees"]
    await cup.judge_next(FAR)
    await cup.change(ends_at=in_seconds(600))
    assert await pending(cup) == []

    await cup.hand_in("Cicadas", "#better")
    await cup.post("/close")
    await play_round(cup, Ants=CLOSE, Bees=CLOSE, Cicadas=CLOSE)  # the last is no final yet
    await play_round(cup, Cicadas=FAR)
    assert (await cup.teams())["Cicadas"]["source_sha256"] == sha256(b"#better").hexdigest()


async def test_voiding_one_round_voids_the_teams_final_and_rejudging_plays_every_round(cup):
    await cup.post("/freeze")
    await cup.post("/close")
    await play_round(cup, Ants=CLOSE, Bees=CLOSE, Cicadas=CLOSE)
    await play_round(cup, Ants=CLOSE, Bees=CLOSE, Cicadas=CLOSE)
    await cup.post(f"/entries/{(await cup.teams())['Ants']['entries'][-1]['id']}/void")
    assert await pending(cup) == ["Bees", "Cicadas"]
    await cup.call("DELETE", "/final", expect=204)
    assert (await rows(cup))[-1] == ("Ants", False, 1, 4)

    await cup.post("/rejudge")
    assert await pending(cup) == ["Ants", "Bees", "Bees", "Cicadas", "Cicadas"]


@pytest.mark.parametrize("rule", ["first", "latest"])
async def test_one_by_hand_plays_each_teams_last_working_bot_once(api, rule):
    cup = await host(api, ranked_entry=rule)
    await cup.post("/final", expect=409)
    for team in ("Ants", "Bees", "Cheats"):
        await cup.hand_in(team, "#old")
        await cup.judge_next()
    [cheats] = (await cup.teams())["Cheats"]["entries"]
    await cup.post(f"/entries/{cheats['id']}/void")
    await cup.hand_in("Ants", "#new")
    await cup.hand_in("Bees", "#broken")

    for step in ("/final", "/final", "/reveal"):
        await cup.post(step)
    await cup.hand_in("Late", expect=409)
    await cup.judge_next()
    await cup.report(await cup.claim(), "crashed")
    await play_round(cup, Ants=[5] * 3, Bees=[4] * 3)

    assert await cup.state() == "revealed"
    results = rows_of(await cup.results_csv())
    assert [(row["team_name"], row["guesses"], row["source_sha256"]) for row in results] == [
        ("Bees", "12", sha256(b"#old").hexdigest()),
        ("Ants", "15", sha256(b"#new").hexdigest()),
        ("Cheats", "0", ""),
    ]
    await cup.verified_record()
    await cup.post("/final", expect=409)


async def test_a_judge_that_stops_at_an_empty_queue_plays_all_rounds(api, sandbox, monkeypatch):
    monkeypatch.setattr("contest.competition.finals.MAX_ROUNDS", 2)
    cup = await host(api, decided_by="final", scoring="skill", base=3, length=2, games=1)
    for team in ("Ants", "Bees"):
        await cup.hand_in(team, consistent_bot())
    await cup.post("/close")
    await cup.judge_all(sandbox)
    assert [row[1:3] for row in await rows(cup)] == [(True, 2)] * 2
    await cup.verified_record()


async def test_a_bot_cannot_be_rid_of_a_bad_round_by_playing_it_slowly(cup):
    await cup.change(final_seconds=1)
    await cup.post("/close")
    await cup.change(final_seconds=2)
    assert (await cup.change(final_seconds=1, expect=409))["error"] == "would_end_final"
    await play_round(cup, Ants=CLOSE, Bees=CLOSE, Cicadas=FAR)
    slow = await until(cup.claim)
    uris = await cup.begin(slow)

    async def time_is_over():
        return await pending(cup) == ["Ants"]

    await until(time_is_over)
    for uri in uris:
        await cup.api.solve(uri, 6)
    await cup.report(slow, "played")
    assert await cup.state() == "revealed"
    assert (await rows(cup))[:2] == [("Bees", True, 1, 4), ("Ants", True, 2, 5)]


async def test_undoing_a_later_end_brings_back_played_finals_and_those_that_waited(cup):
    await cup.post("/freeze")
    end = (await cup.post("/close"))["ends_at"]
    await cup.judge_next(FAR)
    await cup.change(ends_at=in_seconds(600))
    await cup.hand_in("Ants", "#new")
    await cup.judge_next([1] * 5)
    await cup.change(ends_at=end)
    await play_round(cup, Bees=[1] * 5, Cicadas=CLOSE)
    assert (await rows(cup))[2] == ("Ants", True, 1, 9)


async def test_a_team_finds_its_final_from_its_bot_and_a_freeze_hides_close_calls(cup):
    api, ants = cup.api, await cup.hand_in("Ants", "#Ants")
    bees = await cup.hand_in("Bees", "#Bees")
    await cup.post("/freeze")
    await cup.post("/close")
    await cup.let_leases_lapse()
    for page in ("", "/projector"):
        assert "No judge is running, so it waits" in await api.page(cup.uri + page)
    await cup.judge_next([9, 9], log="It has exited.")
    assert "The judges are playing" in await api.page(cup.uri)
    await play_round(cup, Bees=CLOSE, Cicadas=CLOSE)

    async def public_views():
        page = (await api.page(cup.uri)).partition('id="enter"')[0]
        projector = await api.page(f"{cup.uri}/projector")
        own = await Browser(api, f"team={token_of('Bees')}").open(f"{cup.uri}/team")
        pages = page, projector, own.html.partition('id="enter"')[0]
        return await api.get(cup.contest["final"]), await cup.read(bees), pages

    assert await pending(cup) == ["Bees", "Cicadas"]
    during = await public_views()
    await play_round(cup, Bees=[1] * 5, Cicadas=FAR)
    await cup.call("DELETE", "/final", expect=204)
    assert await public_views() == during
    assert (await cup.read(ants))["played_final"] is None

    await cup.post("/reveal")
    bot, page = await cup.read(ants), await api.page(ants["self"])
    assert (bot["played_final"], bot["rank"], bot["solved"], bot["replaced"]) == (True, 3, 2, False)
    assert (await api.get(bot["final_rounds"][0]))["log"] == "It has exited."
    assert ("It has exited." in page, "replaced" in page) == (True, False)
    assert len((await cup.read(bees))["final_rounds"]) == 2
