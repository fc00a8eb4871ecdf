from hashlib import sha256

import pytest

from tests.support.hosting import consistent_bot, host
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
    assert [row["games"] for row in rows_of(await cup.results_csv())] == ["15", "15", "5"]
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
