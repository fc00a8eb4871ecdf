"""Contests in which a team's latest entry counts."""

import asyncio
from copy import deepcopy
from datetime import timedelta

import pytest

from contest.competition.audit.record import Fault
from oracle_server.contests.core.entries import delete_idle_practice
from tests.support.organising import organise, rows_of, verify
from tests.support.server import id_of

ANTS, BEES = {"team_token": "the-ants-token"}, {"team_token": "the-bees-token"}


@pytest.fixture
async def cup(api):
    return await organise(api, ranked_entry="latest", games=2)


async def rows(cup, *fields):
    ranked = (await cup.api.get(cup.contest["leaderboard"]))["ranked"]
    return [tuple(row[field] for field in fields) for row in ranked]


async def test_a_team_stands_on_its_newest_finished_entry_and_never_on_its_best(cup):
    await cup.play("Bees", [4, 4], **BEES)
    await cup.play("Ants", [9], **ANTS)
    assert await rows(cup, "software_version", "solved", "running") == [
        ("1", 2, None),
        ("1", 1, None),
    ]

    await cup.play("Ants", [6, 6], version="2", **ANTS)
    third = await cup.play("Ants", [2], version="3", **ANTS)
    running = {"software_version": "3", "games": 2, "finished": 1}
    assert (await rows(cup, "team_name", "mean", "running"))[1] == ("Ants", 6, running)
    assert (await cup.teams())["Ants"]["status"] == "playing"

    await cup.api.solve(third["oracle_URIs"][1], 2)
    previous = {"software_version": "2", "rank": 2, "mean": 6, "score": None}
    assert (await rows(cup, "team_name", "previous", "running"))[0] == ("Ants", previous, None)

    await cup.play("Ants", [8, 8], version="4", **ANTS)
    assert await rows(cup, "team_name", "mean") == [("Bees", 4), ("Ants", 8)]
    board = await cup.api.get(cup.contest["leaderboard"])
    assert (board["training"], board["ranked"][1]["previous"]["rank"]) == ([], 1)
    assert [[point["mean"] for point in line["points"]] for line in board["progress"]] == [
        [4],
        [6, 2, 8],
    ]
    assert [row["software_version"] for row in rows_of(await cup.results_csv())] == ["1", "4"]


async def test_every_entry_has_codes_of_its_own(api):
    cup = await organise(api, ranked_entry="latest", base=50, length=10, games=1)
    entries = [await cup.enter(version=version, **ANTS) for version in "12"]
    assert [entry["training"] for entry in entries] == [False, False]
    assert len({await api.peek(entry["oracle_URIs"][0]) for entry in entries}) == 2


@pytest.mark.parametrize("first_entry", [{}, {"practice": True}])
@pytest.mark.parametrize("intruder", [{}, BEES, {"practice": True}])
async def test_a_claimed_name_takes_its_token(cup, first_entry, intruder):
    await cup.enter("Ants", **ANTS, **first_entry)
    refusal = await cup.enter("ants", "2", expect=403, **intruder)
    assert "is claimed" in refusal["message"]
    assert len((await cup.teams())["Ants"]["entries"]) == 1


async def test_a_name_that_was_never_claimed_has_one_ranked_entry_until_it_is_given_a_token(cup):
    assert (await cup.enter("Ants"))["next_entry_seconds"] is None
    assert (await cup.enter("Ants", "2"))["training"]
    assert "nobody can claim it" in (await cup.enter("Ants", "3", expect=403, **BEES))["message"]

    ticket = await cup.post(f"{await cup.team_path('Ants')}/token")
    assert not (await cup.enter("Ants", "3", team_token=ticket["team_token"]))["training"]
    await cup.post("/reveal")
    await cup.verified_record()


async def test_a_token_serves_one_name_in_a_contest_and_any_number_of_contests(cup):
    await cup.enter("Ants", **ANTS)
    assert "another team_name" in (await cup.enter("Bees", expect=403, **ANTS))["message"]
    await (await organise(cup.api, ranked_entry="latest")).enter("Bees", **ANTS)
    assert list(await cup.teams()) == ["Ants"]


async def test_a_token_of_ones_own_is_no_way_past_a_join_code_or_a_roster(api):
    jam = await organise(api, ranked_entry="latest", join_code="SESAME")
    await jam.enter("Ants", expect=403, **ANTS)
    await jam.enter("Ants", practice=True, join_code="SESAME")
    await jam.enter("Ants", expect=403, **ANTS)
    await jam.enter("Ants", join_code="SESAME", **ANTS)
    await jam.enter("Ants", "2", **ANTS)

    await jam.change(admission="roster")
    await jam.enter("Ants", "3", expect=403, **ANTS)
    await jam.enter("Bees", expect=403, **BEES)
    [ticket] = await jam.roster("team_name\nAnts")
    assert not (await jam.enter("Ants", "3", team_token=ticket["team_token"]))["training"]


async def test_racing_claims_leave_one_owner_and_racing_repeats_one_entry(cup):
    def send(token):
        body = {"team_name": "Ants", "software_version": "1", "team_token": token}
        return cup.api.request("POST", cup.contest["entry"], json=body)

    replies = await asyncio.gather(*map(send, ["one", "other"] * 4))

    statuses = [reply.status for reply in replies]
    assert statuses in ([200, 403] * 4, [403, 200] * 4)
    assert len((await cup.teams())["Ants"]["entries"]) == 1


async def test_a_new_ranked_entry_ends_the_one_before_and_practice_does_not(cup):
    first = await cup.play("Ants", [3], **ANTS)
    left = first["oracle_URIs"][1]
    await cup.enter("Ants", "2", practice=True, **ANTS)
    await cup.enter("Bees", **BEES)
    await cup.api.guess(left, await cup.api.miss(left))

    await cup.enter("Ants", "2", **ANTS)

    refusal = await cup.api.guess(left, await cup.api.peek(left), expect=409)
    assert refusal["error"] == "entry_replaced"
    assert (await cup.api.get(first["self"]))["replaced"]
    assert "A newer ranked entry has ended this one" in await cup.api.page(first["self"])


async def test_a_team_reaches_its_earlier_entries_and_a_stranger_under_its_name_does_not(cup):
    stranger = await cup.enter("Ants", "0", practice=True)
    first = await cup.play("Ants", [3, 3], **ANTS)
    await cup.post("/freeze")
    second, third = [await cup.play("Ants", [3, 3], version=each, **ANTS) for each in "23"]
    page = await cup.api.page(third["self"])
    assert id_of(first["self"]) in page
    assert id_of(second["self"]) in page
    assert id_of(first["self"]) not in await cup.api.page(stranger["self"])
    tokenless, spy = await cup.enter("Bees"), await cup.enter("Bees", "spy")
    assert id_of(tokenless["self"]) not in await cup.api.page(spy["self"])


async def test_the_same_version_resumes_but_a_team_can_go_back_to_an_earlier_one(cup):
    first = await cup.play("Ants", [3], **ANTS)
    assert (await cup.enter("Ants", "1", **ANTS))["self"] == first["self"]
    await cup.play("Ants", [5, 5], version="2", **ANTS)

    again = await cup.play("Ants", [3, 3], **ANTS)

    assert again["self"] != first["self"]
    assert (await cup.enter("Ants", "1", **ANTS))["self"] == again["self"]
    assert await rows(cup, "software_version", "mean") == [("1", 3)]


async def test_entering_too_soon_is_told_how_long_to_wait(api):
    cup = await organise(api, ranked_entry="latest", entry_interval_seconds=600)
    entry = await cup.enter(**ANTS)
    body = {"team_name": "Ants", "software_version": "2", **ANTS}

    refused = await api.request("POST", cup.contest["entry"], json=body)

    assert (refused.status, (await refused.json())["error"]) == (429, "too_soon")
    assert 500 < int(refused.headers["Retry-After"]) <= entry["next_entry_seconds"] <= 600
    assert "next ranked entry is allowed on" in await api.page(entry["self"])
    await cup.enter(**ANTS)
    await cup.enter(version="2", practice=True, **ANTS)
    await cup.enter("Bees", **BEES)
    await api.database.execute("UPDATE entries SET created_at = created_at - interval '600 s'")
    await cup.enter(version="2", **ANTS)
    assert (await cup.change(entry_interval_seconds=None))["entry_interval_seconds"] == 0
    assert (await cup.enter(version="3", **ANTS))["next_entry_seconds"] == 0


async def test_its_limit_on_entries_is_its_own(serve):
    cup = await organise(await serve(max_entries=1, max_latest_entries=3), ranked_entry="latest")
    for version in "123":
        await cup.enter(version=version, **ANTS)
        await cup.enter(version=version, practice=True, **ANTS)
    assert (await cup.enter(version="4", expect=409, **ANTS))["error"] == "too_many_entries"


async def test_voiding_brings_back_the_entry_before_and_a_grant_wipes_the_slate(cup):
    await cup.play("Ants", [5, 5], **ANTS)
    await cup.play("Ants", [2, 2], version="2", **ANTS)
    assert await rows(cup, "mean") == [(2,)]
    newest = (await cup.teams())["Ants"]["entries"][-1]

    await cup.post(f"/entries/{newest['id']}/void")
    assert await rows(cup, "mean", "previous") == [(5, None)]

    await cup.post(f"{await cup.team_path('Ants')}/regrant")
    assert await rows(cup, "mean") == []
    await cup.play("Ants", [4, 4], version="3", **ANTS)
    await cup.post("/reveal")
    assert [row["mean"] for row in (await cup.verified_record())["standings"]] == [4]


async def test_a_freeze_hides_new_entries_and_the_end_of_one_that_was_running(cup):
    await cup.play("Ants", [5, 5], **ANTS)
    running = await cup.play("Ants", [2], version="2", **ANTS)
    await cup.post("/freeze")
    uris = [cup.contest["leaderboard"], f"{cup.uri}/projector", f"{cup.uri}/projector/rows"]

    async def public():
        return [await cup.api.get(uris[0]), *[await cup.api.page(uri) for uri in uris]]

    frozen = await public()
    await cup.api.solve(running["oracle_URIs"][1], 2)
    await cup.play("Ants", [1, 1], version="3", **ANTS)
    await cup.play("Bees", [1, 1], practice=True, **BEES)

    assert await public() == frozen
    assert frozen[0]["ranked"][0]["mean"] == 5
    assert (await cup.get("/leaderboard"))["ranked"][0]["mean"] == 1


async def test_a_claim_goes_with_the_practice_that_made_it(cup):
    await cup.enter("Ants", practice=True, **ANTS)
    assert len((await cup.api.get(cup.contest["leaderboard"]))["training"]) == 1
    assert await delete_idle_practice(cup.api.database, timedelta()) == 1
    await cup.enter("Ants", **BEES)
    assert (await cup.api.get(cup.contest["leaderboard"]))["training"] == []


async def test_verify_holds_a_record_to_the_rule(cup):
    await cup.play("Ants", [2, 2], **ANTS)
    await cup.play("Ants", [5, 5], version="2", **ANTS)
    await cup.play("Ants", [1], version="3", **ANTS)
    await cup.post("/reveal")
    record = await cup.verified_record()
    assert (record["format"], [(row["rank"], row["mean"]) for row in record["standings"]]) == (
        "mastermind-audit/3",
        [(1, 5), (None, 2), (None, 1)],
    )

    best_instead, as_first, unmarked = (deepcopy(record) for _ in range(3))
    best_instead["standings"][0]["rank"], best_instead["standings"][1]["rank"] = None, 1
    as_first["rules"]["ranked_entry"] = "first"
    del unmarked["rules"]
    for forged, fault in [
        (best_instead, "rank is given as 1"),
        (as_first, "cannot replace"),
        (unmarked, "has rules"),
    ]:
        with pytest.raises(Fault, match=fault):
            verify(forged)
