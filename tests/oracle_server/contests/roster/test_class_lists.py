"""Class lists over time: the first import, later ones, and names that were misread."""

import pytest

from contest.competition.names import name_key
from tests.support.class_lists import CANVAS, CANVAS_GROUPS, MOODLE, PRIVATE, PUBLIC, teams_of
from tests.support.organising import organise, rows_of
from tests.support.server import AS_ORGANISER


def names_of(tickets):
    return [ticket["team_name"] for ticket in tickets]


async def test_people_get_aliases_and_tokens_of_their_own_and_enter_by_token_alone(api):
    cup = await organise(api, admission="roster")
    reply = await cup.import_list(CANVAS)
    assert teams_of(reply["teams"]) == [["00417"], ["00418"], ["813"]]
    assert reply["ignored_columns"] == ["Team (77)", "Name (78)", "Current Score"]
    assert [row["line"] for row in reply["skipped_rows"]] == [2, 3, 7]
    assert (reply["encoding"], reply["warnings"]) == ("utf-8", [])
    for ticket in reply["teams"]:
        entry = await cup.enter(None, team_token=ticket["team_token"])
        assert entry["team_name"] == ticket["team_name"]
        assert not any(private in entry["team_name"] for private in PRIVATE)
    assert "team_name is required" in (await cup.enter(None, expect=400))["message"]
    await cup.enter(None, team_token="nobody's", expect=403)


async def test_neither_aliases_nor_public_ids_tell_who_is_who(api):
    sheet = "Name,Id\n" + "".join(f"Person {n},{n}\n" for n in range(2_000))
    first, second = [await (await organise(api)).roster(sheet) for _ in range(2)]
    assert len(set(map(name_key, names_of(first)))) == 2_000
    assert max(map(len, names_of(first))) <= 20
    assert names_of(first)[:9] != names_of(second)[:9]
    by_id = names_of(sorted(first, key=lambda ticket: ticket["id"]))
    assert by_id == sorted(by_id, key=name_key)


async def test_a_dry_run_shows_what_the_import_stores_and_stores_nothing(api):
    cup = await organise(api)
    dry = await cup.import_list(MOODLE, "dry_run=true")
    assert (await cup.teams(), await cup.acts()) == ({}, [])
    real = await cup.import_list(MOODLE)
    assert teams_of(real["teams"]) == [["00417", "00418"], ["sb2@example.org"]]
    for team in real["teams"]:
        team |= {"id": 0, "team_token": None}
        team["members"] = [member | {"token": None} for member in team["members"]]
    assert dry == real


async def test_every_fault_is_named_at_once(api):
    sheet = "Name,Id,Mail,Team,Category\nA,1,a,,\nB,2,,X,1\nC,2,,,\nD,1.2E+11,,,\nE,5,,X,2"
    refusal = await (await organise(api)).import_list(sheet, "dry_run=true", expect=400)
    assert [part[0] for part in refusal["message"].split("On line ")[1:]] == list("2456")


async def test_a_later_list_adds_updates_and_reports_and_removes_only_when_asked(api):
    cup = await organise(api)
    ants, loner = await cup.roster(MOODLE, PUBLIC)
    later = MOODLE.replace("Zoë,Alpha,00417,za@", "Zoë,Delta,00417,zd@").replace(
        "Sam,Beta,,sb2@example.org,", "Lee,Gamma,00419,lg@example.org,Ants"
    )
    reply = await cup.import_list(later)
    [team] = reply["teams"]
    assert (team["id"], team["team_token"]) == (ants["id"], None)
    assert [(member["name"], member["email"][:2]) for member in team["members"]] == [
        ("Zoë Delta", "zd"),
        ("Sam Beta", "sb"),
        ("Lee Gamma", "lg"),
    ]
    [gone] = reply["gone"]
    assert (gone["email"], gone["team_name"]) == ("sb2@example.org", loner["team_name"])
    assert len(await cup.teams()) == 2
    await cup.import_list(later, "remove_gone=true")
    assert list(await cup.teams()) == ["Ants"]


async def test_groups_that_come_later_take_their_people_and_a_list_without_them_keeps_them(api):
    cup = await organise(api)
    zoe, _, loner = await cup.roster(CANVAS)
    await cup.enter(None, team_token=zoe["team_token"], practice=True)
    reply = await cup.import_list(CANVAS_GROUPS, PUBLIC)
    assert sum("moves from" in warning for warning in reply["warnings"]) == 2
    assert f"{zoe['team_name']} has no members left" in reply["warnings"][-2]
    assert "play the same codes" in reply["warnings"][-1]
    assert set(await cup.teams()) == {"Ants", zoe["team_name"], loner["team_name"]}
    again = await cup.import_list(CANVAS)
    assert (teams_of(again["teams"]), again["warnings"]) == ([["00417", "00418"], ["813"]], [])


async def test_a_group_that_was_renamed_on_the_platform_is_the_same_team(api):
    cup = await organise(api)
    ants, _ = await cup.roster(MOODLE, PUBLIC)
    wasps, _ = await cup.roster(MOODLE.replace("Ants", "Wasps"), PUBLIC)
    assert (wasps["id"], wasps["team_name"], wasps["team_token"]) == (ants["id"], "Wasps", None)


@pytest.mark.parametrize(
    "group", ["Zoë Alpha & co", "Zoe and friends", "Team 00417", "Project assignment, group 12"]
)
async def test_a_group_whose_name_is_private_or_long_gets_an_alias_and_is_known_again(api, group):
    cup, sheet = await organise(api), MOODLE.replace("Ants", f'"{group}"')
    first = await cup.import_list(sheet, PUBLIC)
    alias = first["teams"][0]["team_name"]
    assert first["warnings"][0].endswith(f"The team is called {alias}.")
    assert name_key(alias) not in name_key(group)
    again = await cup.import_list(sheet + f'Lee,Gamma,00419,,"{group}"')
    assert (again["teams"][0]["team_name"], again["warnings"]) == (alias, [])
    assert len(again["teams"][0]["members"]) == 3


async def test_no_name_from_a_class_list_is_public_unless_that_is_chosen(api):
    cup, sheet = await organise(api), "name,team_name\nAn Wu,Wu & Li\nBo Li,Wu & Li"
    [team] = await cup.roster(sheet)
    await cup.play(None, [1], team_token=team["team_token"])
    assert "Wu" not in str(await api.get(f"{cup.uri}/leaderboard")) + team["team_name"]
    assert names_of(await cup.roster(sheet, PUBLIC)) == ["Wu & Li"]
    [renamed] = await cup.roster(sheet.replace("Wu & Li", "Li & Wu"))
    assert (renamed["id"], "Wu" in renamed["team_name"]) == (team["id"], False)


@pytest.mark.parametrize(
    ("first", "second", "is_near"),
    [
        ("Ants", "Ants.", True),
        ("Group 1", "group-01", True),
        ("Équipe", "Equipe", True),
        ("Night owls", "Nihgt owls", True),
        ("Wasps", "Wasp", True),
        ("Group 1", "Group 11", False),
        ("Team A", "Team B", False),
        ("Cats", "Bats", False),
    ],
)
async def test_groups_whose_names_nearly_match_are_pointed_out(api, first, second, is_near):
    cup, header = await organise(api), "name,team_name\n"
    together = await cup.import_list(f"{header}P,{first}\nQ,{second}", "dry_run=true")
    await cup.roster(f"{header}P,{first}")
    for reply in (together, await cup.import_list(f"{header}Q,{second}")):
        assert ("spell them alike" in str(reply["warnings"])) == is_near


async def test_names_that_an_earlier_roster_made_public_are_taken_back(api):
    cup = await organise(api)
    [before] = await cup.roster('team_name,external_id\n"Alpha, Zoë",00417')
    after, *_ = await cup.roster(CANVAS)
    assert (after["id"], "Alpha" in after["team_name"]) == (before["id"], False)


async def test_people_with_only_a_name_are_told_apart_and_not_doubled(api):
    cup, sheet = await organise(api), f"Name\nSam Beta\nSam Beta\n{'Long ' * 30}"
    first = await cup.roster(sheet)
    assert len({ticket["team_token"] for ticket in first}) == 3
    assert names_of(await cup.roster(sheet)) == names_of(first)


async def test_the_tokens_file_has_a_row_for_each_person_and_imports_again(api):
    cup = await organise(api)
    as_csv = AS_ORGANISER | {"Accept": "text/csv"}
    async with api.session.post(f"{cup.uri}/roster", data=MOODLE, headers=as_csv) as reply:
        saved = await reply.read()
    zoe, sam, other = rows_of(saved)
    assert (zoe["name"], sam["external_id"]) == ("Zoë Alpha", "00418")
    assert len({zoe["team_token"], sam["team_token"], other["team_token"]}) == 3
    again = await cup.import_list(saved)
    assert names_of(again["teams"]) == [zoe["team_name"], other["team_name"]]
    assert again["warnings"] == []
    assert "Ants" not in str(again)


async def test_a_fault_quotes_a_name_without_its_invisible_characters(api):
    cup = await organise(api)
    refusal = await cup.roster("Name,Student number\nZo\N{SOFT HYPHEN}e,7\nSam,7", expect=400)
    assert "already that of Zoe on line 2" in refusal["message"]


async def test_a_team_replaces_its_alias_until_the_organiser_names_it(api):
    cup = await organise(api)
    ants, loner = await cup.roster(MOODLE, PUBLIC)

    async def rename(ticket, name):
        body = {"team_token": ticket["team_token"], "team_name": name}
        return (await api.request("POST", f"{cup.uri}/name", json=body)).status

    assert await rename({"team_token": "nobody's"}, "Owls") == 403
    assert await rename(ants, "Owls") == await rename(loner, "ANTS") == 409
    assert await rename(loner, "beta sam") == 400
    assert await rename(loner, "Owls") == await rename(loner, "Bees") == 204
    joined = await cup.roster(MOODLE + "Lee,Gamma,00419,,Bees")
    assert teams_of(joined)[1:] == [["sb2@example.org"], ["00419"]]
    assert names_of(joined)[1] == "Bees" != names_of(joined)[2]
    await cup.change_team("Bees", team_name="Decent")
    assert await rename(loner, "Owls") == 409


MISREAD = [
    ("windows-1250", "Żółw Łąka"),
    ("windows-1250", "Příliš Žlutý"),
    ("windows-1254", "Çağdaş Işık"),  # noqa: RUF001
    ("windows-1251", "Муравьи"),
    ("gbk", "蚂蚁队"),
    ("macintosh", "Équipe Müll"),
]


@pytest.mark.parametrize("header", ["team_name", "team_name;student id", "Name", "Name;Id"])
async def test_a_misread_list_warns_and_is_mended_by_importing_it_with_its_charset(api, header):
    for charset, name in MISREAD:
        cup, rest = await organise(api), ";007" * header.count(";")
        saved = f"{header}\r\n{name}{rest}\r\n".encode(charset)
        first = await cup.import_list(saved)
        assert first["encoding"] == "windows-1252"
        assert "read as windows-1252" in first["warnings"][0]
        assert name not in str(first["teams"])
        await cup.import_list(saved, charset=charset)
        [team] = (await cup.teams()).values()
        assert team["id"] == first["teams"][0]["id"]
        assert name == (team["members"][0]["name"] if "Name" in header else team["team_name"])


async def test_a_named_charset_wins_and_needs_no_warning(api):
    cup, saved = await organise(api), "team_name\nÉlan".encode()
    reply = await cup.import_list(saved, charset="windows-1252")
    assert (names_of(reply["teams"]), reply["warnings"]) == (["Ã‰lan"], [])
    refusal = await cup.import_list("team\nÉlan".encode("cp1252"), charset="utf-8", expect=400)
    assert "On line 2, a character cannot be read as utf-8" in refusal["message"]
