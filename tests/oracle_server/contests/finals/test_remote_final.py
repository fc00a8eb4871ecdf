import asyncio
import re
from copy import deepcopy

import pytest

from bots.client.errors import ContestError
from bots.entering import play_contest
from contest.competition.audit.record import Fault
from tests.support.forms import Browser
from tests.support.organising import organise, rows_of, until, verify
from tests.support.server import in_seconds

FINAL = {"ranked_entry": "latest", "decided_by": "final", "games": 2}


async def play(cup, team, guesses, **fields):
    return await cup.play(team, guesses, team_token=team, **fields)


async def refusal_of(cup, team="Ants", status=409, **fields):
    return (await cup.enter(team, **{"team_token": team, "final": True} | fields, expect=status))[
        "error"
    ]


async def rows(cup, *fields):
    return [
        tuple(row[name] for name in fields) for row in (await cup.get("/leaderboard"))["ranked"]
    ]


@pytest.fixture
async def cup(api):
    """Ants lead with a mean of 2, before Bees with 4. Each has a standard error of 1."""
    cup = await organise(api, **FINAL, ends_at=in_seconds(600), entry_interval_seconds=600)
    await play(cup, "Ants", [1, 3])
    await play(cup, "Bees", [3, 5])
    return cup


async def test_only_a_jam_has_a_final_by_default_and_it_needs_the_latest_entry(api):
    async def decided_by(**fields):
        return (await api.post("/newcontest", fields, expect=303))["decided_by"]

    assert (
        await decided_by(preset="jam") == await decided_by(preset="jam", play="hosted") == "final"
    )
    assert await decided_by(preset="ladder") == "entries"
    assert await decided_by(preset="jam", ranked_entry="first") == "entries"
    first = {"preset": "jam", "ranked_entry": "first", "decided_by": "final"}
    assert "needs ranked_entry" in (await api.post("/newcontest", first, expect=400))["message"]


async def test_the_final_ranks_and_a_team_without_one_is_marked(cup):
    assert await rows(cup, "team_name", "played_final") == [("Ants", None), ("Bees", None)]
    assert "provisional" in await cup.api.page(cup.uri)
    assert await refusal_of(cup) == "final_not_begun"
    await cup.api.move_time(cup.contest, "ends_at", 0)

    bees = await play(cup, "Bees", [5, 5], final=True)
    ants = await play(cup, "Ants", [1], final=True)

    progress = await cup.api.get(cup.contest["final"])
    assert (progress["state"], progress["played"], progress["teams"]) == ("open", 1, 2)
    assert 800 < progress["seconds_left"] <= 900
    assert bees["ends_at"] == progress["ends_at"]
    for uri in (cup.uri, f"{cup.uri}/projector", ants["self"]):
        page = await cup.api.page(uri)
        assert all(
            words in page for words in ("--final", "1 of 2 teams has played", "data-countdown")
        )
    await cup.api.move_time(cup.contest, "ends_at", -901)
    assert (await cup.api.guess(ants["oracle_URIs"][1], [0] * 4, expect=409))[
        "error"
    ] == "contest_ended"
    assert await rows(cup, "team_name", "played_final", "mean", "score") == [
        ("Bees", True, 5, None),
        ("Ants", False, 2, 6),
    ]
    results = rows_of(await cup.results_csv())
    assert [(row["status"], row["played_final"]) for row in results] == [
        ("done", "true"),
        ("cut_off", "false"),
    ]
    assert "no final: +4.000" in await cup.api.page(cup.uri)
    await cup.verified_record()


async def test_a_team_has_one_final_entry_with_its_token_and_nothing_else_is_taken(cup):
    await cup.post("/close")
    racing = (cup.enter("Ants", version, team_token="Ants", final=True) for version in "234")
    assert len({entry["self"] for entry in await asyncio.gather(*racing)}) == 1
    assert await refusal_of(cup, "Bees", 403, team_token=None) == "not_admitted"
    assert await refusal_of(cup, "Late", 403) == "not_admitted"
    assert await refusal_of(cup, "Bees", 400, practice=True) == "invalid_field"
    ordinary = await cup.enter("Bees", "2", team_token="Bees", expect=409)
    assert "final is open until" in ordinary["message"]
    assert list(await cup.teams()) == ["Ants", "Bees"]


async def test_a_freeze_hides_all_of_a_final_but_how_many_have_played(cup):
    await cup.post("/freeze")
    await cup.post("/close")
    before = await cup.api.get(cup.contest["leaderboard"])
    await play(cup, "Bees", [1, 1], final=True)
    assert await cup.api.get(cup.contest["leaderboard"]) == before
    assert before["ranked"][0]["played_final"] is None
    assert (await cup.api.get(cup.contest["final"])).items() >= {"played": 1}.items()
    assert "yet_to_finish" not in await cup.api.get(cup.contest["final"])
    assert (await cup.get("/final"))["yet_to_finish"] == ["Ants"]


async def test_the_reveal_cuts_it_short_and_an_old_page_first_says_whom_that_affects(cup):
    browser = Browser(cup.api)
    await cup.post("/freeze")
    old = await browser.open(f"{cup.uri}/console")
    await play(cup, "Cicadas", [2, 2])
    await cup.post("/close")
    await play(cup, "Bees", [5, 5], final=True)

    asked = await browser.press(old, "Reveal for good")

    assert asked.status == 409
    assert "2 teams have not finished the final" in asked.html
    revealed = await cup.post("/reveal")
    assert revealed["state"] == "revealed"
    assert revealed["warnings"] == ["These teams are ranked without a final: Ants, Cicadas."]
    assert await refusal_of(cup) == "contest_ended"
    await cup.verified_record()


async def test_more_time_moves_a_teams_final_and_replaces_one_that_it_has_played(cup):
    await cup.post("/close")
    await play(cup, "Ants", [9, 9], final=True)
    await cup.change_team("Ants", ends_at=in_seconds(1))
    assert await refusal_of(cup) == "final_not_begun"
    await cup.api.move_time(cup.contest, "ends_at", -1_000)
    assert await refusal_of(cup, "Bees") == "contest_ended"

    async def is_taken():
        body = {"team_token": "Ants", "software_version": "2", "final": True}
        return (await cup.api.request("POST", cup.contest["entry"], json=body)).ok

    await until(is_taken)
    assert (await cup.api.get(cup.contest["final"]))["awaits_more_time"]
    await play(cup, "Ants", [4, 4], final=True)
    assert (await cup.post("/reveal"))["state"] == "revealed"
    assert (await rows(cup, "team_name", "played_final", "mean"))[0] == ("Ants", True, 4)
    await cup.verified_record()


async def test_a_later_end_calls_the_final_off_and_the_old_end_brings_it_back(cup):
    end = (await cup.post("/close"))["ends_at"]
    await play(cup, "Bees", [1, 1], final=True)
    assert "called off" in (await cup.change(ends_at=in_seconds(600)))["warnings"][0]
    assert await rows(cup, "played_final") == [(None,), (None,)]
    await cup.change(ends_at=end)
    assert await rows(cup, "team_name", "played_final") == [("Bees", True), ("Ants", False)]

    await cup.change(ends_at=in_seconds(600))
    await cup.post("/close")
    assert await rows(cup, "played_final") == [(False,), (False,)]
    await play(cup, "Bees", [7, 7], final=True)
    await cup.post("/reveal")
    entries = (await cup.verified_record())["entries"]
    assert [each.get("annulled") for each in entries if each.get("final")] == [True, None]


async def test_a_voided_final_is_not_played_again_unless_the_organiser_grants_that(cup):
    await cup.post("/close")
    await play(cup, "Ants", [1, 1], final=True)
    await cup.post(f"/entries/{(await cup.teams())['Ants']['entries'][-1]['id']}/void")
    assert (await rows(cup, "played_final", "score"))[0] == (False, 6)
    assert await refusal_of(cup) == "entry_voided"

    assert "warnings" not in await cup.post(f"{await cup.team_path('Ants')}/regrant")
    await play(cup, "Ants", [3, 3], final=True)
    await cup.post("/reveal")
    assert (await rows(cup, "played_final", "mean", "regranted"))[0] == (True, 3, True)
    await cup.verified_record()


async def test_a_ladder_has_a_final_only_by_hand_and_a_classic_contest_has_none(api):
    await (await organise(api)).post("/final", expect=409)
    ladder = await organise(api, preset="ladder", games=2, scoring="guesses")
    await play(ladder, "Ants", [1, 1])
    assert await refusal_of(ladder) == "no_final"
    browser = Browser(api)
    page = await browser.open(f"{ladder.uri}/console")
    await browser.press(page, "Close the contest and play the final")
    await play(ladder, "Ants", [6, 6], final=True)
    await ladder.call("DELETE", "/final", expect=204)
    assert await rows(ladder, "played_final", "mean") == [(True, 6)]
    assert (await ladder.verified_record())["rules"]["decided_by"] == "final"


async def test_verify_holds_a_record_to_the_final(cup):
    await cup.post("/close")
    await play(cup, "Bees", [5, 5], final=True)
    await cup.post("/reveal")
    record = await cup.verified_record()
    for forge, fault in [
        (lambda it: it["standings"][1].update(score=2.0), "score is given as 2.0"),
        (lambda it: it["standings"][1].update(played_final=True), "played_final"),
        (lambda it: it["rules"].update(decided_by="entries"), "held no final"),
        (lambda it: it["entries"][2].update(annulled=True), "no act called off"),
        (lambda it: it["entries"][1].update(final=True), "let its team repeat"),
    ]:
        forge(forged := deepcopy(record))
        with pytest.raises(Fault, match=fault):
            verify(forged)


async def test_a_team_without_a_final_loses_solved_games_that_were_close(api):
    cup = await organise(api, **FINAL | {"games": 4}, max_guesses=4)
    await play(cup, "Picker", [1, 1, 4, 4])
    await play(cup, "Honest", [])
    await cup.post("/close")
    final = await play(cup, "Honest", [3, 3, 3], final=True)
    lost = final["oracle_URIs"][3]
    await api.batch(*[(lost, await api.miss(lost))] * 4)
    await cup.post("/reveal")
    ranked = await rows(cup, "team_name", "solved", "solved_handicap")
    assert ranked == [("Honest", 3, 0), ("Picker", 4, 3)]
    assert "\N{MINUS SIGN}3 solved" in await api.page(cup.uri)
    await cup.verified_record()


async def test_each_team_is_told_of_its_own_final(cup):
    api, ants = cup.api, await cup.enter("Ants", team_token="Ants")
    await cup.change_team("Ants", ends_at=in_seconds(700))
    await cup.post("/close", {"keep_extensions": True})
    await api.database.execute("UPDATE entries SET created_at = created_at - interval '1 hour'")
    cut_off = await cup.enter("Ants", "2", team_token="Ants")
    bees = await play(cup, "Bees", [5, 5], final=True)

    async def told(entry):
        page = await api.page(entry["self"])
        return (await api.get(f"{entry['self']}/final"))["state"], "once more" in page

    assert "warnings" not in cut_off
    assert [await told(ants), await told(bees)] == [("planned", False), ("open", False)]
    assert "Your team has played its final" in await api.page(bees["self"])

    await api.move_time(cup.contest, "ends_at", -1_000)
    await api.database.execute("UPDATE teams SET ends_at = now() WHERE ends_at IS NOT NULL")
    assert [await told(ants), await told(bees)] == [("open", True), ("over", False)]
    console = await Browser(api).open(f"{cup.uri}/console")
    assert "The final goes on for teams with more time" in console.html
    await cup.enter("Ants", team_token="Ants", final=True)
    assert "A newer ranked entry" not in await api.page(cut_off["self"])


@pytest.mark.parametrize("second", ["final", "entry"])
async def test_undoing_a_second_thought_brings_back_the_first_final_and_no_other(cup, second):
    await cup.post("/freeze")
    end = (await cup.post("/close"))["ends_at"]
    first = await play(cup, "Ants", [9, 9], final=True)
    if second == "final":
        await cup.change_team("Ants", ends_at=in_seconds(0))
        await play(cup, "Ants", [1, 1], final=True)
        await cup.change_team("Ants", ends_at=None)
    else:
        await cup.change(ends_at=in_seconds(600), entry_interval_seconds=0)
        await play(cup, "Ants", [1], version="2")
        await cup.change(ends_at=end)

    assert (await cup.enter("Ants", team_token="Ants", final=True))["self"] == first["self"]
    assert (await cup.get("/final"))["yet_to_finish"] == ["Bees"]
    await cup.post("/reveal")
    ants = (await rows(cup, "played_final", "rounds", "mean", "cut_off"))[1]
    assert ants == (True, 1, 9, None)
    record = await cup.verified_record()
    if second == "final":
        del record["entries"][-1]["annulled"]
        with pytest.raises(Fault, match="second final"):
            verify(record)


@pytest.mark.parametrize("is_frozen", [True, False])
async def test_no_setting_cuts_the_final_off(cup, is_frozen):
    await cup.api.database.execute("UPDATE entries SET created_at = now() - interval '1 hour'")
    if is_frozen:
        await cup.api.move_time(cup.contest, "freezes_at", -3_000)
    await cup.change(ends_at=in_seconds(-1_000), expect=409)
    await cup.api.move_time(cup.contest, "ends_at", -100)
    await play(cup, "Bees", [5, 5], final=True)
    await cup.change(final_seconds=200)

    for change in ({"final_seconds": 1}, {"final_seconds": 110}, {"ends_at": in_seconds(-220)}):
        refusal = await cup.change(**change, expect=409)
        assert "their final: Ants." in refusal["message"] or not is_frozen
    browser = Browser(cup.api)
    page = await browser.open(f"{cup.uri}/console/settings")
    assert (await browser.press(page, "Save", final_seconds="1")).status == 409
    assert (await cup.get("/final"))["seconds_left"] > 60

    await play(cup, "Ants", [5, 5], final=True)
    await cup.change(final_seconds=1, expect=200 if is_frozen else 409)


async def test_a_final_that_has_not_begun_cannot_be_ended_and_a_reveal_calls_it_off(cup):
    assert (await cup.call("DELETE", "/final", expect=409))["error"] == "final_not_begun"
    classic = await organise(cup.api, starts_at=in_seconds(600))
    assert (await classic.call("DELETE", "/final", expect=409))["error"] == "no_final"
    await cup.post("/close")
    await play(cup, "Bees", [5, 5], final=True)
    await cup.change(ends_at=in_seconds(600))

    assert "called off" in (await cup.post("/reveal"))["warnings"][0]

    assert await rows(cup, "played_final", "score") == [(None, None)] * 2
    assert "A final decides" not in await cup.api.page(cup.uri)
    await cup.verified_record()


async def test_under_a_freeze_the_count_tells_of_no_team_that_entered_during_it(cup):
    await cup.post("/freeze")
    await play(cup, "Cicadas", [2, 2])
    await cup.post("/close")
    await play(cup, "Cicadas", [2, 2], final=True)
    public, true = await cup.api.get(cup.contest["final"]), await cup.get("/final")
    assert [(each["played"], each["teams"]) for each in (public, true)] == [(0, 2), (1, 3)]


async def test_our_client_says_once_what_to_run_and_how_long_is_left(api):
    cup = await organise(api, preset="jam", base=3, length=2, games=1, admission="open")

    async def run(**options):
        said = []
        try:
            await play_contest(cup.uri, "Ants", team_token="Ants", on_notice=said.append, **options)
        except ContestError as refusal:
            said.append(str(refusal))
        return " ".join(said)

    assert re.search("begins in (2:59|3:00):", await run())
    await cup.post("/close")
    practice = await run(practice=True)
    assert (practice.count("--final"), "0 of 1 teams have played" in practice) == (1, True)
    assert "Playing the team's final" in await run()
    assert "played its final already" in await run(final=True)
