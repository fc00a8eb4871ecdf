"""Slips over JSON: nothing final happens by accident, and a near miss is pointed out."""

import asyncio

import pytest

from oracle_server.contests.core import removing
from oracle_server.contests.setup.new_contest import NewContest
from oracle_server.contests.setup.presets import PRESETS
from tests.support.organising import organise
from tests.support.server import AS_ORGANISER, in_seconds

DAY = 86_400


@pytest.mark.parametrize("preset", PRESETS)
async def test_null_gives_the_presets_own_value(api, preset):
    nulls = dict.fromkeys(NewContest.model_fields)
    plain, nulled = [
        await api.post("/newcontest", fields | {"preset": preset}, expect=303)
        for fields in ({}, nulls)
    ]
    for name in ("boards", "codes", "scoring", "ranked_entry", "admission", "title"):
        assert nulled[name] == plain[name]
    for name in ("freezes_at", "ends_at"):
        assert (nulled[name] is None) == (PRESETS[preset].lasts is None)


async def test_an_end_long_past_reveals_nothing_but_an_end_of_now_does(api):
    cup = await organise(api, ends_at=in_seconds(600))
    for seconds in (365 * DAY, 5 * 3_600, 660):
        slip = await cup.change(ends_at=in_seconds(-seconds), title="Lost", expect=409)
        assert slip["error"] == "would_reveal"
    assert ((await api.get(cup.uri))["state"], await cup.acts()) == ("running", [])
    assert (await cup.change(ends_at=in_seconds(-60)))["state"] == "revealed"


async def test_an_end_long_past_is_taken_while_a_freeze_holds_the_reveal(api):
    cup = await organise(api, preset="assignment")
    assert (await cup.change(ends_at=in_seconds(-365 * DAY)))["state"] == "ended"


async def test_a_teams_own_end_long_past_reveals_nothing(api):
    cup = await organise(api, ends_at=in_seconds(600))
    await cup.enter()
    await cup.change_team("Ants", ends_at=in_seconds(900))
    await api.move_time(cup.contest, "ends_at", -9 * DAY)
    await cup.change_team("Ants", ends_at=in_seconds(-2 * DAY), expect=409)
    await cup.change_team("Ants", ends_at=None, expect=409)
    assert (await api.get(cup.uri))["state"] == "ended"


async def test_a_thaw_brings_back_the_freeze_that_was_planned(api):
    cup = await organise(api, preset="assignment")
    await cup.post("/freeze")
    for _ in range(2):
        assert (await cup.post("/thaw"))["freezes_at"] == cup.contest["ends_at"]

    await cup.post("/freeze")
    later = (await cup.change(ends_at=in_seconds(30 * DAY)))["ends_at"]
    thawed = await cup.post("/thaw")
    assert (thawed["state"], thawed["freezes_at"]) == ("running", later)

    await cup.post("/freeze")
    assert (await cup.post("/reveal"))["state"] == "revealed"


async def test_a_grant_after_the_deadline_takes_more_time_and_the_team_sees_its_own(api):
    cup = await organise(api, freezes_at=in_seconds(600), ends_at=in_seconds(600))
    entry = await cup.enter()
    assert entry["ends_at"] == cup.contest["ends_at"]
    await cup.post("/close")
    path = await cup.team_path("Ants") + "/regrant"
    assert "cannot use this grant" in (await cup.post(path))["warnings"][0]

    granted = await cup.post(path, {"ends_at": "2099-01-02T03:04:00Z"})

    assert "warnings" not in granted
    again = await cup.enter(version="2")
    assert (again["regranted"], again["ends_at"]) == (True, "2099-01-02T03:04:00Z")
    assert 'more time: its deadline is <time datetime="2099-01-02T03:04' in await api.page(
        again["self"]
    )


async def test_a_misspelt_field_is_ignored_with_a_warning_on_every_kind_of_route(api):
    contest = await api.new_contest(admision="roster")
    entry = await api.enter(contest, practise=True)
    game = entry["oracle_URIs"][0]
    miss = await api.miss(game)
    replies = {
        "admission": contest,
        "practice": entry,
        "attempt": await api.guess(game, miss, atempt=1),
        "oracle_type": await api.new_contest(
            boards=[{"base": 3, "length": 2, "games": 1, "oracleType": "evil"}]
        ),
        "games": await api.post("/newcontest", {"base": 6, "length": 4, "gmes": 2}, expect=400),
        "ends_at": await api.call("PATCH", contest["self"], {"end_at": None}, headers=AS_ORGANISER),
        "submission": await api.post(
            "/guesses", {"guesses": [{"oracle": game, "submision": miss}]}
        ),
        "password": await api.post("/players", {"name": "Ants", "pasword": "x" * 9}, expect=400),
    }
    for meant, reply in replies.items():
        [warning] = reply["warnings"]
        assert warning.endswith(f"was ignored. Did you mean {meant}?")
    assert (contest["admission"], entry["practice"]) == ("open", False)
    assert "warnings" not in await api.guess(game, miss, note="mine")


async def test_under_a_freeze_a_rival_cannot_tell_whether_a_team_has_finished(api):
    cup = await organise(api, games=1)
    await cup.post("/freeze")
    await cup.play("Done", [1])
    await cup.enter("Playing")
    assert [(await cup.enter(team, "spy"))["fresh_codes"] for team in ("Done", "Playing")] == [
        True
    ] * 2
    await cup.post("/thaw")
    assert not (await cup.enter("Done", "2"))["fresh_codes"]


async def test_teams_enter_while_a_removed_teams_games_are_still_being_deleted(api, monkeypatch):
    cup = await organise(api, games=300)
    entry = await cup.enter("Large")
    monkeypatch.setattr(removing, "WAIT_SECONDS", 0)
    await cup.send("DELETE", await cup.team_path("Large"))
    assert await api.database.fetchval("SELECT count(*) FROM games") == 300

    await api.get(entry["self"], expect=404)
    await api.guess(entry["oracle_URIs"][0], [0] * 4, expect=409)
    async with api.database.transaction() as deleting:
        await deleting.execute("DELETE FROM teams WHERE contest_id IS NULL")
        assert not (await asyncio.wait_for(cup.enter("Large"), 30))["training"]
        await deleting.execute("ROLLBACK; BEGIN")

    assert await removing.delete_removed_teams(api.database) == 1
    assert await api.database.fetchval("SELECT count(*) FROM games") == 300
    await cup.post("/reveal")
    assert (await cup.verified_record())["totals"]["entries"] == 1
