import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.core.schedule import close, reschedule
from oracle_server.web.keys import key_of
from tests.support.forms import Browser
from tests.support.organising import organise, until
from tests.support.server import in_seconds

MINUTE = timedelta(minutes=1)


async def test_a_contest_is_started_frozen_closed_and_thawed(api):
    cup = await organise(api, starts_at=in_seconds(600), ends_at=in_seconds(6000))
    steps = ["start", "freeze", "close", "thaw"]
    states = [(await cup.post(f"/{step}"))["state"] for step in steps]
    assert states == ["running", "frozen", "ended", "revealed"]
    for step in ("start", "close", "thaw", "reveal"):
        assert (await cup.post(f"/{step}"))["state"] == "revealed"
    assert await cup.acts() == steps


async def test_closing_keeps_a_freeze_that_was_still_to_come(api):
    cup = await organise(api, starts_at=in_seconds(60), preset="assignment")
    assert (await cup.post("/close"))["state"] == "ended"
    assert (await cup.post("/reveal"))["state"] == "revealed"


async def test_a_revealed_contest_takes_no_new_time_team_or_entry(api):
    cup = await organise(api)
    await cup.enter("Ants")
    await cup.post("/close")
    ants = await cup.team_path("Ants")
    refusals = [
        await cup.change(title="Again", ends_at=in_seconds(600), expect=409),
        await cup.change(ends_at=None, expect=409),
        await cup.post("/freeze", expect=409),
        await cup.change_team("Ants", ends_at=in_seconds(600), expect=409),
        await cup.post(f"{ants}/regrant", expect=409),
        await cup.call("DELETE", ants, expect=409),
        await cup.roster("team_name\nBees", expect=409),
    ]
    assert {refusal["error"] for refusal in refusals} == {"contest_revealed"}
    assert await cup.acts() == ["close"]
    assert (await cup.change(title="Over"))["title"] == "Over"


async def act_on(cup):
    contest = await load_contest(cup.api.database, cup.id)
    return cup.api.app[key_of(Acts)].begin(Organiser(contest, "organiser"))


async def test_an_act_that_the_end_overtakes_is_undone(api):
    cup = await organise(api)
    await api.move_time(cup.contest, "ends_at", 1.5)

    async def is_revealed():
        return (await api.get(cup.uri))["state"] == "revealed"

    async def extend_slowly():
        async with await act_on(cup) as act:
            await reschedule(act, {"ends_at": datetime.now(UTC) + timedelta(hours=1)})
            await until(is_revealed)

    with pytest.raises(Refusal, match="that is final"):
        await extend_slowly()
    assert await is_revealed()


async def test_an_entry_or_an_act_that_waits_for_the_close_finds_the_contest_over(api):
    cup = await organise(api)
    waiting = "SELECT count(*) = 2 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    async with await act_on(cup) as act:
        late = asyncio.gather(
            cup.enter(expect=409), cup.change(ends_at=in_seconds(600), expect=409)
        )
        await until(lambda: api.database.fetchval(waiting))
        await close(act)
    assert [refusal["error"] for refusal in await late] == ["contest_ended", "contest_revealed"]


async def test_one_team_can_be_given_more_time_and_the_reveal_waits_for_it(api):
    cup = await organise(api, ends_at=in_seconds(600))
    ants, bees = await cup.enter("Ants"), await cup.enter("Bees")
    await cup.change_team("Ants", ends_at=in_seconds(60), expect=400)
    await cup.change_team("Ants", ends_at=in_seconds(6000))
    assert (await cup.post("/close", {"keep_extensions": True}))["state"] == "ended"
    await api.solve(ants["oracle_URIs"][0])
    await api.guess(bees["oracle_URIs"][0], [0] * 4, expect=409)
    await api.get(f"{cup.uri}/audit", expect=403)
    assert (await cup.post("/close"))["state"] == "revealed"
    await api.guess(ants["oracle_URIs"][1], [0] * 4, expect=409)


async def test_a_freeze_at_the_end_moves_with_the_end(api):
    cup = await organise(api, preset="assignment")
    for seconds in (600, 6_000_000):
        changed = await cup.change(ends_at=in_seconds(seconds))
        assert changed["freezes_at"] == changed["ends_at"] != cup.contest["ends_at"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ends_at": "2099-01-01T10:00:00"}, "ends_at should end with its offset"),
        ({"ends_at": "2098-01-01T10:00Z"}, "ends_at should not lie before starts_at"),
        ({"games": 5}, "games cannot change"),
        ({"title": " "}, "title should not be blank"),
        ({"title": None}, "title should be a valid string"),
        ({"admission": "open", "join_code": "x"}, "go together"),
    ],
)
async def test_a_bad_change_names_its_field_and_changes_nothing(api, change, message):
    cup = await organise(api, starts_at="2099-01-01T09:00Z")
    assert message in (await cup.change(description="New", **change, expect=400))["message"]
    assert await api.get(cup.uri) == cup.contest


def minutes_between(contest, one, other):
    return round(
        (datetime.fromisoformat(contest[other]) - datetime.fromisoformat(contest[one])) / MINUTE
    )


@pytest.mark.parametrize(
    ("preset", "body", "minutes"),
    [("jam", None, 180), ("jam", {"keep_length": False}, 44 * 60), ("assignment", None, 377 * 60)],
)
async def test_starting_early_keeps_a_jams_length_and_an_assignments_deadline(
    api, preset, body, minutes
):
    cup = await organise(api, preset=preset, starts_at=in_seconds(41 * 3_600))
    started = await cup.post("/start", body)
    assert minutes_between(started, "starts_at", "ends_at") == minutes
    assert minutes_between(started, "freezes_at", "ends_at") == (30 if preset == "jam" else 0)


async def test_the_console_moves_a_jam_with_its_start(api):
    cup, browser = await organise(api, preset="jam", starts_at=in_seconds(41 * 3_600)), Browser(api)
    page = await browser.open(f"{cup.uri}/console/settings")
    await browser.press(page, "Save", starts_at=in_seconds(3_600))
    assert minutes_between(await api.get(cup.uri), "starts_at", "ends_at") == 180
    await browser.press(await browser.open(f"{cup.uri}/console"), "Start now")
    started = await api.get(cup.uri)
    assert (started["state"], minutes_between(started, "starts_at", "ends_at")) == ("running", 180)


@pytest.mark.parametrize(("name", "hours"), [("ends_at", -9), ("freezes_at", -9), ("starts_at", 1)])
async def test_am_for_pm_is_refused_and_changes_nothing(api, name, hours):
    cup, browser = await organise(api, preset="jam", admission="open"), Browser(api)
    await cup.enter()
    page = await browser.open(f"{cup.uri}/console/settings")
    assert (await browser.press(page, "Save", **{name: in_seconds(hours * 3_600)})).status == 400
    morning = dict.fromkeys(("freezes_at", "ends_at"), in_seconds(-9 * 3_600))
    assert "before the last entry" in (await cup.change(**morning, expect=400))["message"]
    assert await api.get(cup.uri) == cup.contest


async def test_a_freeze_that_follows_an_earlier_end_takes_back_nothing_that_was_shown(api):
    cup, browser = await organise(api, preset="jam", admission="open"), Browser(api)
    await cup.play("Ants", [1])
    page = await browser.open(f"{cup.uri}/console/settings")
    await browser.press(page, "Save", ends_at=in_seconds(300))
    board = await api.get(cup.contest["leaderboard"])
    assert (board["frozen"], board["ranked"][0]["solved"]) == (True, 1)


async def test_a_planned_freeze_moves_with_the_end_during_an_early_one(api):
    cup = await organise(api, preset="jam")
    await cup.post("/freeze")
    await cup.change(ends_at=in_seconds(5 * 3_600))
    assert minutes_between(await cup.post("/thaw"), "freezes_at", "ends_at") == 30


@pytest.mark.parametrize("is_closed", [True, False])
async def test_a_later_end_never_lifts_a_freeze_that_is_in_force(api, is_closed):
    cup, browser = await organise(api, preset="jam"), Browser(api)
    opened_before = await browser.open(f"{cup.uri}/console/settings")
    if is_closed:
        freeze = (await cup.post("/close"))["freezes_at"]
        await cup.change(ends_at=in_seconds(900))
    else:
        await cup.change(freezes_at=(freeze := in_seconds(0)))
        await browser.press(opened_before, "Save", ends_at=in_seconds(5 * 3_600))
    contest = await api.get(cup.uri) | {"freeze": freeze}
    assert (contest["state"], minutes_between(contest, "freeze", "freezes_at")) == ("frozen", 0)
    assert (await cup.post("/thaw"))["freezes_at"] == (contest["ends_at"] if is_closed else None)
