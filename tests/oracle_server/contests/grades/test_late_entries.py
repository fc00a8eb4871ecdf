from datetime import timedelta

from bots.entering import play_contest
from tests.support.class_lists import tokens_of
from tests.support.forms import Browser
from tests.support.hosting import host
from tests.support.organising import organise
from tests.support.server import in_seconds

POLICY = {"late_days": 3, "late_penalty": 10, "games": 1, "admission": "roster"}
BANDS = [{"at_most": 1, "points": 10}, {"at_most": 2, "points": 9.5}, {"at_most": 9, "points": 5}]


async def course(api, make=organise, **fields):
    cup = await make(api, **POLICY | {"ends_at": in_seconds(600)} | fields)
    await cup.change(grade_bands=BANDS)
    cup.tokens = tokens_of(await cup.roster("name\nA\nB\nC"))
    return cup


async def ended(cup, days):
    """So many days ago."""
    query = "UPDATE contests SET ends_at = now() - $2::interval WHERE id = $1"
    await cup.api.database.execute(query, cup.id, timedelta(days))


async def play(cup, name, guesses, version="late"):
    return await cup.play(None, guesses, version=version, team_token=cup.tokens[name])


async def test_a_late_entry_never_ranks_and_counts_if_it_is_the_better_less_its_penalty(api):
    cup = await course(api)
    await play(cup, "A", [2], "1")
    await play(cup, "B", [3], "1")
    ranked = (await api.get(f"{cup.uri}/leaderboard"))["ranked"]
    await ended(cup, 1.5)
    for name in "ABC":
        entry = await play(cup, name, [1])
    assert (entry["training"], entry["fresh_codes"]) == (True, True)
    assert entry["lateness"].startswith("This is 2 days late. It does not rank, and loses 20%")
    assert await cup.points() == {"A": 9.5, "B": 8, "C": 8}
    assert (await cup.members())["B"]["reason"].endswith("2 days late, less 20%.")
    assert (await api.get(f"{cup.uri}/leaderboard"))["ranked"] == ranked
    await play(cup, "C", [2], "later")
    assert (await cup.points())["C"] == 7.6

    await cup.change_team((await cup.members())["B"]["team_name"], ends_at=in_seconds(600))
    assert (await cup.points())["B"] == 10
    await cup.post("/reveal")
    await cup.enter(None, "last", team_token=cup.tokens["A"], expect=409)
    await cup.change(late_days=9, expect=409)
    record = await cup.verified_record()
    assert sum(entry["kind"] == "late" for entry in record["entries"]) == 4


async def test_the_reveal_waits_for_the_late_days_and_play_ends_with_them(api):
    cup = await course(api)
    await cup.post("/close")
    entry = await play(cup, "A", [])
    assert (await api.get(cup.uri))["state"] == "ended"
    await api.get(f"{cup.uri}/audit", expect=403)
    await ended(cup, 3.01)
    await api.guess(entry["oracle_URIs"][0], [0] * 4, expect=409)
    await cup.enter(None, team_token=cup.tokens["B"], expect=409)
    assert (await api.get(cup.uri))["state"] == "revealed"


async def test_an_entry_that_the_end_cut_off_is_made_anew_and_is_as_late_as_its_last_game(api):
    cup = await course(api, codes="private", ranked_entry="latest")
    punctual = await play(cup, "A", [], "1")
    await ended(cup, 0.5)
    await api.guess(punctual["oracle_URIs"][0], [0] * 4, expect=409)
    late = await play(cup, "A", [], "1")
    assert (await play(cup, "A", [], "1"))["self"] == late["self"] != punctual["self"]
    await api.database.execute("UPDATE entries SET created_at = created_at - interval '2 days'")
    await ended(cup, 2.5)
    await api.solve(late["oracle_URIs"][0], 1)
    assert (await cup.points())["A"] == 7
    assert "This is 3 days late" in await api.page(late["self"])


async def test_students_are_told_the_policy_before_the_end_and_after_it(api):
    cup, browser = await course(api, late_days=0, late_penalty=0), Browser(api)
    settings = await browser.open(f"{cup.uri}/console/settings")
    await browser.press(settings, "Save", late_days="2", late_penalty="12.5")
    told = await api.get(cup.uri)
    assert (told["late_days"], told["late_penalty"]) == (2, 12.5)
    for uri in (cup.uri, (await play(cup, "A", [1]))["self"]):
        assert "Each day begun costs 12.5%" in await api.page(uri)
    await ended(cup, 0.5)
    assert "what you enter now is late" in await api.page(cup.uri)
    notices = []
    await play_contest(cup.uri, None, "knuth", team_token=cup.tokens["B"], on_notice=notices.append)
    assert "loses 12.5% of its points" in " ".join(notices)


async def test_a_hosted_bot_is_late_by_its_handing_in(api):
    cup = await course(api, host)
    await cup.hand_in("A", team_token=cup.tokens["A"])
    await api.database.execute("UPDATE submissions SET handed_in_at = now() - interval '1 day'")
    await ended(cup, 0.5)
    late = await cup.hand_in("B", team_token=cup.tokens["B"])
    assert late["lateness"].startswith("This is 1 day late")
    for _ in "AB":
        await cup.judge_next([1])
    assert (await cup.points(), len(await cup.ranked())) == ({"A": 10, "B": 9, "C": 0}, 1)
    assert "This is 1 day late" in await api.page(late["self"])
    await cup.post("/reveal")
    await cup.verified_record()


async def test_no_grades_are_exported_after_the_end_while_a_bot_waits(api):
    cup = await course(api, host)
    await cup.hand_in("A", team_token=cup.tokens["A"])
    await cup.post("/close")
    assert (await cup.get("/grades.csv", expect=503))["error"] == "scores_pending"
    await cup.judge_next([1])
    assert "A,10\r\n" in await cup.grades()


async def test_fewer_late_days_do_not_reveal_the_contest(api):
    cup = await course(api)
    await ended(cup, 1.5)
    assert (await cup.change(late_days=1, expect=409))["error"] == "would_reveal"
    await cup.change(late_days=2)
    assert (await api.get(cup.uri))["state"] == "ended"


async def test_the_preview_counts_the_more_time_that_somebody_brings(api):
    cup = await course(api)
    await cup.roster("name,team_name\nA,x\nB,x")
    await cup.change_team((await cup.members())["C"]["team_name"], ends_at=in_seconds(9_000))
    await ended(cup, 1.5)
    await play(cup, "A", [1])
    changes = (await cup.import_list("name,team_name\nA,x\nB,x\nC,x"))["points_changes"]
    told = {each["name"]: (each["before"], each["after"]) for each in changes}
    assert told == {"A": (8, 10), "B": (8, 10), "C": (0, 10)}
    assert await cup.points() == dict.fromkeys("ABC", 10)


async def test_a_final_and_late_days_exclude_each_other(api):
    refusal = await api.post("/newcontest", {"preset": "jam", "late_days": 1}, expect=400)
    assert refusal["message"].startswith("late_days should be 0 where a final decides")
    await (await host(api, decided_by="final")).change(late_days=1, expect=400)
    assert (await (await course(api, host)).post("/final", expect=409))["error"] == "has_late_days"
