"""The organiser has bots played again, with the tests speaking as the judges."""

import pytest

from tests.support.forms import Browser
from tests.support.hosting import host
from tests.support.organising import rows_of


async def ids_of(cup):
    return [each["id"] for each in reversed((await cup.get("/submissions"))["submissions"])]


async def standing(cup):
    return [(row["software_version"], row["guesses"]) for row in rows_of(await cup.results_csv())]


@pytest.mark.parametrize("rule", ["first", "latest"])
async def test_a_rejudged_bot_keeps_its_time_its_codes_and_its_place_among_its_teams(serve, rule):
    api, other = await serve(), await serve()
    cup = await host(api, ranked_entry=rule, scoring="skill")
    old, new = [await cup.hand_in(source=f"#{n}") for n in range(2)]
    for _ in range(2):
        await cup.judge_next([3, 3, 3])
    await cup.outcome(new)
    await other.get(cup.contest["leaderboard"])  # which it then has to forget
    codes = "SELECT array_agg(code ORDER BY entry_id, position) FROM games"
    dealt = await api.database.fetchval(codes)
    await cup.post("/freeze")
    await cup.post("/close")

    await cup.post(f"/submissions/{(await ids_of(cup))[0]}/rejudge")
    assert (await cup.read(old)).items() >= {"state": "queued", "outcome": None}.items()
    assert "played again" in await api.page(old["self"])
    await cup.judge_next([2, 2, 2])

    again = await cup.outcome(old)
    assert (again["handed_in_at"], again["mean"]) == (old["handed_in_at"], 2)
    assert again["replaced"] == (rule == "latest")
    assert ("counts instead of this one" in await api.page(old["self"])) == (rule == "latest")
    assert await api.database.fetchval(codes) == dealt
    cup.api = other
    await cup.post("/reveal")
    assert await standing(cup) == [("v1", "6") if rule == "first" else ("v2", "9")]
    assert "rejudge" in [act["kind"] for act in (await cup.verified_record())["acts"]]
    await cup.post("/rejudge", expect=409)


async def test_all_teams_are_played_again_under_new_limits(api):
    cup, browser = await host(api), Browser(api)
    for source in ("#old", "#ranked"):
        await cup.hand_in("Ants", source)
        await cup.judge_next()
    for team in ("Ants", "Bees"):
        await cup.hand_in(team, "#slow")
        await cup.report(await cup.claim(), "too_slow")
    await api.call("DELETE", (await cup.hand_in("Bees", "#withdrawn"))["self"], expect=204)
    await cup.hand_in("Moths")
    under_old_limits = await cup.claim()
    assert "rejudge" in (await cup.change(run_seconds=900, expect=400))["message"]

    page = await browser.open(f"{cup.uri}/console/bots")
    refused = await browser.press(page, "Play these bots again", guess_seconds="0")
    assert "“CPU seconds for a guess” should be" in refused.alert
    await browser.press(refused, "Play these bots again", guess_seconds="7.5")

    await cup.report(under_old_limits, expect=404)
    leases = [await cup.judge_next([2, 2, 2]) for _ in range(4)]
    assert await cup.claim() is None
    assert {lease["limits"]["guess_seconds"] for lease in leases} == {7.5}
    assert sorted(await cup.ranked()) == [("Ants", "v3", 3), ("Bees", "v1", 3), ("Moths", "v1", 3)]
    await cup.post("/reveal")
    await cup.verified_record()


async def test_a_bot_that_could_not_count_is_not_played_again(api):
    cup = await host(api)
    await cup.hand_in(source="#failed")
    await cup.report(await cup.claim(), "crashed")
    await cup.hand_in(source="#played")
    await cup.judge_next()
    await api.call("DELETE", (await cup.hand_in(source="#withdrawn"))["self"], expect=204)
    voided = await cup.hand_in("Bees")
    await cup.judge_next()
    await cup.post(f"/entries/{(await cup.teams())['Bees']['entries'][0]['id']}/void")
    failed, _, withdrawn, void = await ids_of(cup)
    for number, cause in [(failed, "since handed in"), (withdrawn, "withdrawn"), (void, "voided")]:
        assert cause in (await cup.post(f"/submissions/{number}/rejudge", expect=409))["message"]
    assert "has voided this bot" in await api.page(voided["self"])


@pytest.mark.parametrize("how_far", ["queued", "build_failed", "begun"])
async def test_a_rejudging_that_comes_to_nothing_leaves_a_sound_record(api, how_far):
    cup = await host(api)
    for number in (2, 3):
        await cup.hand_in(source=f"#{number}")
        await cup.judge_next([number] * 3)
    await cup.post("/rejudge")
    if how_far == "build_failed":
        await cup.report(await cup.claim(), "build_failed")
    elif how_far == "begun":
        await cup.begin(await cup.claim())
    await cup.call("DELETE", "/queue")
    await cup.post("/reveal")
    assert await standing(cup) == [("v1", "6") if how_far == "begun" else ("v2", "9")]
    await cup.verified_record()
