"""A person keeps their result, their time and their token, whatever lists and moves follow."""

import pytest

from oracle_server.base.tokens import token_hash
from tests.support import class_lists
from tests.support.class_lists import CANVAS, CANVAS_GROUPS, MOODLE, PUBLIC, tokens_of
from tests.support.forms import Browser
from tests.support.organising import organise
from tests.support.server import AS_ORGANISER, in_seconds

BANDS = [{"at_most": guesses, "points": 12 - 2 * guesses} for guesses in range(1, 6)]


def listed(groups):
    """From `A:1 B:1 C:`, which has two people in group 1 and one in none."""
    rows = (each.split(":") for each in groups.split())
    return "name,external_id,team_name\n" + "".join(f"{n},00{ord(n)},{g}\n" for n, g in rows)


async def course(api, sheet, query="", **fields):
    cup = await organise(api, games=1, codes="private", ranked_entry="latest", **fields)
    await cup.change(grade_bands=BANDS)
    cup.tickets = await cup.roster(sheet, query)
    cup.tokens = tokens_of(cup.tickets)
    return cup


async def play(cup, **guesses):
    for name, count in guesses.items():
        await cup.play(None, [count], version=f"{name}{count}", team_token=cup.tokens[name])


async def test_people_who_form_groups_keep_their_results_and_time_until_the_group_enters(api):
    cup = await course(api, listed("A: B: C: D: E:"), ends_at=in_seconds(600))
    await play(cup, A=1, B=2, C=4)
    await cup.change_team((await cup.members())["E"]["team_name"], ends_at=in_seconds(9_000))
    time = (await cup.teams())[(await cup.members())["E"]["team_name"]]["ends_at"]

    reply = await cup.import_list(listed("A:x B:x C:y D:y E:y"), PUBLIC)
    assert (reply["points_changes"], tokens_of(reply["teams"])) == ([], {})
    assert await cup.points() == {"A": 10, "B": 8, "C": 4, "D": 0, "E": 0}
    assert "their former team" in (await cup.members())["A"]["reason"]
    assert [(await cup.teams())[name]["ends_at"] for name in "xy"] == [None, time]

    entry = await cup.enter(None, team_token=cup.tokens["D"])
    assert (await cup.points())["C"] == 4
    await api.solve(entry["oracle_URIs"][0], 3)
    assert await cup.points() == {"A": 10, "B": 8, "C": 6, "D": 6, "E": 6}


@pytest.mark.parametrize("query", ["", PUBLIC])
@pytest.mark.parametrize("has_names", [True, False])
async def test_groups_that_swap_their_names_keep_their_grades(api, query, has_names):
    def sheet(groups):
        return listed(groups).replace("name,", "name," if has_names else "remark,", 1)

    cup = await course(api, sheet("A:1 B:1 C:2 D:2 E:1"), query)
    for ticket, guesses in zip(cup.tickets, (1, 4), strict=True):
        await cup.play(None, [guesses], team_token=ticket["team_token"])
    swapped = await cup.roster(sheet("A:2 B:2 C:1 D:1"), query)
    assert [each["id"] for each in swapped] == [each["id"] for each in cup.tickets]
    assert [each["points"] for each in (await cup.get("/members"))["members"]] == [10, 10, 10, 4, 4]
    if query:
        assert [each["team_name"] for each in swapped] == ["2", "1"]


async def test_strangers_who_take_a_groups_name_do_not_take_its_grade(api):
    cup = await course(api, listed("A:1 B:1 C: D:"))
    await play(cup, A=1, C=4)
    await cup.roster(listed("A:2 B:3 C:1 D:1"))
    assert await cup.points() == {"A": 10, "B": 10, "C": 4, "D": 0}


async def test_a_short_list_moves_its_person_and_the_preview_says_what_that_costs(api):
    cup = await course(api, listed("A:1 B:2 C:2"), PUBLIC)
    await play(cup, A=1, B=4)
    [change] = (await cup.import_list(listed("A:2 N:3"), "dry_run=true"))["points_changes"]
    assert (change["name"], change["before"], change["after"]) == ("A", 10, 4)
    assert change["reason"].startswith("Joins 2 from 1. Entry B4 of 2: 1 of 1 games solved")
    form = {"rows": listed("A:2"), "act": "preview"}
    headers = AS_ORGANISER | {"Sec-Fetch-Site": "same-origin"}
    upload = class_lists.as_form(form)
    page = await api.request("POST", f"{cup.uri}/console/teams", data=upload, headers=headers)
    html = await page.text()
    assert html.index("points of 1 person would change") < html.index('id="warnings"')
    await cup.roster(listed("A:2"))
    assert await cup.points() == {"A": 4, "B": 4, "C": 4}


async def test_what_a_team_enters_after_somebody_left_is_not_theirs(api):
    cup = await course(api, listed("A:1 B:1"))
    await play(cup, A=2)
    await cup.change_member("A", team=None)
    await play(cup, B=5)
    assert await cup.points() == {"A": 8, "B": 2}


async def test_a_move_that_is_undone_gives_no_result_or_time_and_takes_no_result(api):
    cup = await course(api, listed("A: B: C: D: E:"), ends_at=in_seconds(600))
    await play(cup, A=1, C=4)
    groups = "A:x B:x C:y D:z E:"
    await cup.roster(listed(groups), PUBLIC)
    await cup.change_team("y", ends_at=in_seconds(9_000))
    before = await cup.points()
    await cup.roster(listed("A:y B:x C:y D:z E:"))
    await cup.roster(listed(groups))
    y, z = [(await cup.teams())[name]["id"] for name in "yz"]
    for team in (y, None):
        await cup.change_member("E", team=team)
    assert await cup.points() == before == {"A": 10, "B": 0, "C": 4, "D": 0, "E": 0}
    assert (await cup.teams())["x"]["ends_at"] is None

    await cup.roster(listed("B:x F:z"))
    await cup.change_member("D", team=y)
    await play(cup, D=2)
    await cup.change_member("D", team=z)
    assert (await cup.points())["D"] == 8


async def test_a_groups_token_ends_when_somebody_leaves_and_their_own_follows_them(api):
    cup = await course(api, listed("A:1 B:1 C:1 D:2 E:2"), PUBLIC, admission="roster")
    first, second = cup.tickets
    moved = await cup.change_member("A", team=second["id"])
    assert moved["team_name"] == "2"
    await cup.enter(None, team_token=first["team_token"], expect=403)
    for token, team in [
        (cup.tokens["A"], "2"),
        (cup.tokens["B"], "1"),
        (second["team_token"], "2"),
    ]:
        assert (await cup.enter(None, team_token=token))["team_name"] == team
    await cup.call("DELETE", await cup.member_path("D"), expect=204)
    for token in (cup.tokens["D"], second["team_token"]):
        await cup.enter(None, team_token=token, expect=403)
    await cup.enter("1", version="2", expect=403)
    anew = await cup.post(f"{await cup.member_path('B')}/token")
    await cup.enter(None, team_token=cup.tokens["B"], expect=403)
    for token in (anew["token"], cup.tokens["C"]):
        await cup.enter(None, team_token=token)


async def test_tokens_that_only_teams_had_go_on_working_until_somebody_leaves(api):
    cup = await course(api, listed("A:1 B:1 C: D:2 E:2"), PUBLIC)
    pair, loner, other = cup.tickets
    await api.database.execute("UPDATE members SET handed_token_hash = NULL")
    query = "UPDATE teams SET token_hash = $2 WHERE id = $1"
    await api.database.execute(query, loner["id"], token_hash("the loner's"))

    await cup.change_member("C", team=other["id"])
    assert (await cup.enter(None, team_token="the loner's"))["team_name"] == "2"
    await cup.enter(None, team_token=pair["team_token"])
    assert "need a new token" in (await cup.change_member("A", team=None))["warnings"][0]
    await cup.enter(None, team_token=pair["team_token"], expect=403)
    assert "2 members have no token" in (await Browser(api).open(f"{cup.uri}/console/members")).html


async def test_lost_tokens_are_reissued_but_not_to_those_who_played_in_another_team(api):
    cup = await course(api, listed("A: B:"))
    await play(cup, A=1)
    await cup.roster(listed("A:1 B:1"))
    assert list(tokens_of((await cup.post("/tokens"))["teams"])) == ["B"]
    await play(cup, A=2)


@pytest.mark.parametrize("how", ["list", "console"])
async def test_somebody_who_is_removed_and_added_again_has_their_result_and_a_new_token(api, how):
    cup = await course(api, listed("A: B:"), admission="roster")
    await play(cup, A=1)
    before = (await cup.members())["A"]
    if how == "list":
        [change] = (await cup.import_list(listed("B:"), "remove_gone=true"))["points_changes"]
        assert (change["before"], change["after"]) == (10, None)
    else:
        page = await Browser(api).open(f"{cup.uri}/console/members/{before['id']}")
        await Browser(api).press(page, "Remove the member")
    assert (await cup.grades()).split()[-2:] == ["6x4", "B,0066,0"]
    again = tokens_of(await cup.roster(listed("A: B:")))
    assert ((await cup.members())["A"], list(again)) == (before, ["A"])
    await cup.enter(None, team_token=cup.tokens["A"], expect=403)


SAME_PEOPLE = {
    "an id arrives": (CANVAS.replace("sb2@example.org", "sam"), CANVAS.replace("813,,", "813,9,")),
    "an id arrives by an address": (MOODLE, MOODLE.replace("Beta,,", "Beta,00419,")),
    "an id arrives by a name": ("name\nZoë Alpha", 'name,external_id\n"Alpha, Zoë",7'),
    "an id arrives by a login": (
        class_lists.BLACKBOARD,
        class_lists.BLACKBOARD.replace('"sbeta2"\t""', '"sbeta2"\t"9"'),
    ),
    "two ids were swapped": (
        MOODLE.replace("00417", "x").replace("00418", "00417").replace(",x,", ",00418,"),
        MOODLE,
    ),
    "another platform": (CANVAS_GROUPS, class_lists.BRIGHTSPACE),
    "a worksheet": (MOODLE, class_lists.MOODLE_WORKSHEET),
    "an address from before": ("email\na@x.org", "name,email\nA,a@x.org", "name,external_id\nA,1",
                               "external_id,email\n1,b@x.org", "email\na@x.org"),
}  # fmt: skip


@pytest.mark.parametrize("case", SAME_PEOPLE)
async def test_a_person_is_known_by_anything_that_was_ever_seen_of_them(api, case):
    first, *later = SAME_PEOPLE[case]
    cup = await course(api, first)
    before = (await cup.get("/members"))["members"]
    for sheet in later:
        reply = await cup.import_list(sheet)
        assert (reply["gone"], tokens_of(reply["teams"])) == ([], {})
    after = (await cup.get("/members"))["members"]
    assert [each["id"] for each in after] == [each["id"] for each in before]
    assert all(old["email"] in (None, new["email"]) for old, new in zip(before, after, strict=True))


async def test_a_shared_address_or_a_mistyped_id_makes_no_two_people_one(api):
    cup = await course(api, "name,external_id,email\nA,1,a@x.org\nB,2,home@x.org")
    await cup.change_member("A", external_id="7")
    await cup.change_member("A", external_id="2", expect=400)
    await cup.roster("name,external_id,email\nA,7,a@x.org")
    reply = await cup.import_list("name,external_id,email\nC,1,c@x.org\nD,3,home@x.org\nA,4,")
    assert list(tokens_of(reply["teams"])) == ["C", "D", "A"]
    assert "A is taken for a second person" in reply["warnings"][-1]


async def test_a_list_that_lost_its_zeros_changes_no_id(api):
    cup = await course(api, CANVAS)
    before = await cup.members(), await cup.grades()
    for sheet in (CANVAS.replace(",00", ","), "external_id\n417\n418"):
        await cup.roster(sheet)
        assert (await cup.members(), await cup.grades()) == before


async def test_the_console_moves_and_corrects_one_member(api):
    cup, browser = await course(api, listed("A: B:1 C:1"), PUBLIC), Browser(api)
    page = await browser.open(f"{cup.uri}/console{await cup.member_path('A')}")
    refused = await browser.press(page, "Save", email="nowhere", team=str(cup.tickets[1]["id"]))
    assert "should be an address" in refused.alert
    await browser.press(refused, "Save", email="a@example.org", name="Ann")
    await cup.roster(listed("A:"))
    ann = (await cup.members())["Ann"]
    assert (ann["team_name"], ann["email"], list(await cup.teams())) == (
        "1",
        "a@example.org",
        ["1"],
    )
    await cup.change_member("Ann", team=10**9, expect=404)
