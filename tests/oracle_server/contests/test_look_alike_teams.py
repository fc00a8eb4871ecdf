# ruff: noqa: RUF001 - these letters are meant to be confusing
"""Wherever a team gets its name, it cannot pass for another."""

import asyncio

from tests.support.duels import register
from tests.support.hosting import host
from tests.support.organising import organise

GROUPS = "Name,Id,Group\nPerson A,1001,Ants\nPerson B,1002,Аnts\n"


def names_in(reply):
    return [team["team_name"] for team in reply["teams"]]


async def test_a_new_team_is_told_which_team_it_looks_like_but_only_in_its_own_contest(api):
    cup, other = await organise(api), await organise(api)
    await cup.enter("Ants")

    refusal = await cup.enter("Аnts", expect=403)

    assert refusal["faults"][0]["values"] == {"team": "Ants"}
    assert list(await cup.teams()) == ["Ants"]
    await other.enter("Аnts")


async def test_of_look_alikes_that_enter_at_once_on_two_servers_one_gets_the_name(serve):
    servers = [await serve(), await serve()]
    cup = await organise(servers[0])
    entering = [
        api.request(
            "POST", f"/contest/{cup.id}/entry", json={"team_name": name, "software_version": "1"}
        )
        for api, name in zip(servers * 2, ["Ants", "Аnts", "Αnts", "Antѕ"], strict=True)
    ]

    replies = await asyncio.gather(*entering)

    assert [reply.status for reply in replies].count(403) == 3
    assert len(await cup.teams()) == 1


async def test_a_look_alike_cannot_hand_in(api):
    cup = await host(api)
    await cup.hand_in("Ants")

    assert (
        "looks too much like"
        in (await cup.hand_in("Аnts", team_token="a-token-of-its-own-choice", expect=403))[
            "message"
        ]
    )


async def test_no_name_is_shown_backwards(api):
    cup, backwards = await organise(api), "\N{RIGHT-TO-LEFT OVERRIDE}stnA"

    assert (await cup.enter(backwards))["team_name"] == "stnA"
    assert (await register(api, backwards)).name == "stnA"


async def test_a_name_is_not_respelt_into_a_look_alike(api):
    cup = await organise(api)
    await cup.enter("lvan")
    await cup.enter("ivan", practice=True)

    await cup.enter("Ivan")

    assert set(await cup.teams()) == {"lvan", "ivan"}


async def test_neither_a_team_nor_the_organiser_renames_into_a_look_alike(api):
    cup = await organise(api)
    await cup.enter("Ants")
    [ticket] = await cup.roster("Name,Id\nPerson A,1001\n")

    wanted = {"team_token": ticket["team_token"], "team_name": "Аnts"}
    by_itself = await cup.post("/name", wanted, headers={}, expect=409)
    by_organiser = await cup.change_team(ticket["team_name"], team_name="Аnts", expect=409)

    assert by_itself["error"] == by_organiser["error"] == "name_taken"
    await cup.change_team("Ants", team_name="Аnts")  # it looks only like itself


async def test_stored_look_alikes_go_on_and_get_no_more(api):
    cup = await organise(api)
    stored = "INSERT INTO teams (contest_id, name, name_key) VALUES ($1, $2, $3)"
    for name in ("Ants", "Аnts"):
        await api.database.execute(stored, cup.id, name, name.lower())

    for name in ("Ants", "Аnts"):
        assert (await cup.enter(name))["team_name"] == name
        await cup.change_team(name, team_name=name, category="School")
    assert (await cup.import_list("team_name\nAnts\nАnts\n"))["warnings"] == []
    await cup.enter("Antѕ", expect=403)


async def test_a_list_of_teams_brings_in_no_look_alike(api):
    cup = await organise(api)
    await cup.enter("Ants")

    within = await cup.import_list("team_name\nTeam II\nTeam 11\n", expect=400)
    of_stored = await cup.import_list("team_name\nBees\nАnts\n", expect=400)

    assert "Team 11 looks like the team Team II" in within["message"]
    assert "looks like the team Ants" in of_stored["message"]
    assert list(await cup.teams()) == ["Ants"]


async def test_a_group_that_looks_like_another_is_imported_under_an_alias_that_lasts(api):
    cup = await organise(api)

    first, again = [await cup.import_list(GROUPS, "public_groups=true") for _ in range(2)]

    ants, alias = names_in(first)
    assert (ants, names_in(again)) == ("Ants", [ants, alias])
    assert f"looks like the team Ants. The team is called {alias}." in str(first["warnings"])
