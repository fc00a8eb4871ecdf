import re

from tests.access.calls import bearing
from tests.support.forms import Browser
from tests.support.hosting import host
from tests.support.organising import organise
from tests.support.server import in_seconds


async def staff_token(cup, role, name="Tutor <1>"):
    return await cup.post("/staff", {"name": name, "role": role}, expect=201)


async def test_an_assistant_reads_and_helps_under_their_name_until_they_are_revoked(api):
    cup = await organise(api, ends_at=in_seconds(600))
    [team] = await cup.roster("name\nA")
    tutor = await staff_token(cup, "assistant")
    as_tutor = {"headers": bearing(tutor["token"])}
    await cup.get("/members", **as_tutor)
    await cup.call("PATCH", f"/teams/{team['id']}", {"ends_at": in_seconds(900)}, **as_tutor)
    await cup.call("PATCH", await cup.member_path("A"), {"email": "a@example.org"}, **as_tutor)
    await cup.post(f"/teams/{team['id']}/token", **as_tutor)
    acts = (await cup.get("/log"))["acts"]
    assert [(act["actor"], act["actor_name"]) for act in acts[1:]] == [
        ("organiser", None),
        *[("assistant", "Tutor <1>")] * 3,
    ]
    browser = Browser(api, "")
    await browser.press(await browser.open("/organiser"), "Find it", token=tutor["token"])
    assert "Tutor &lt;1&gt;</bdi>, assistant" in (await browser.open(f"{cup.uri}/console/log")).html

    await cup.call("DELETE", f"/staff/{tutor['id']}", expect=204)
    await cup.get("/members", expect=403, **as_tutor)
    await cup.post("/reveal")
    assert "Tutor" not in str(await cup.verified_record())


async def test_an_assistant_cannot_reveal_remove_or_change_staff_or_grades(api):
    cup = await organise(api, ends_at=in_seconds(600))
    [team] = await cup.roster("name\nA")
    tutor, member = await staff_token(cup, "assistant"), await cup.member_path("A")
    await cup.change_team(team["team_name"], ends_at=in_seconds(900))
    await cup.post("/close", {"keep_extensions": True})
    before = await cup.get("/log"), await cup.teams(), await cup.get("/console")
    for method, path, body in [
        ("POST", "/reveal", None),
        ("POST", "/close", None),
        ("DELETE", f"/teams/{team['id']}", None),
        ("DELETE", member, None),
        ("PATCH", member, {"points": 10, "note": "A friend"}),
        ("PATCH", "", {"grade_bands": [{"at_most": 9, "points": 1}]}),
        ("PATCH", "", {"late_penalty": 5}),
        ("POST", "/staff", {"name": "Another", "role": "assistant"}),
        ("DELETE", f"/staff/{tutor['id']}", None),
    ]:
        refusal = await cup.call(method, path, body, expect=403, headers=bearing(tutor["token"]))
        assert refusal["error"] == "organiser_only"
    as_tutor = {"expect": 409, "headers": bearing(tutor["token"])}  # the last team's time would end
    await cup.call("PATCH", f"/teams/{team['id']}", {"ends_at": None}, **as_tutor)
    assert (await cup.get("/log"), await cup.teams(), await cup.get("/console")) == before


async def test_the_consoles_command_has_a_token_that_judges_this_contest_alone(api):
    cup, other, browser = await host(api), await host(api), Browser(api)
    await cup.hand_in()
    page = await browser.open(f"{cup.uri}/console/bots")
    page = await browser.press(page, "Make a judge's command")
    token = re.search(r"ORACLE_BOT_JUDGE_TOKEN=(\w+) oracle-bot judge http", page.html)[1]
    claim = {"judge": "A" * 22, "languages": {"python": "3"}}
    assert (await cup.post("/judging", claim, headers=bearing(token)))["lease"]
    await other.post("/judging", claim, headers=bearing(token), expect=403)
    tutor = await staff_token(cup, "assistant")
    await cup.post("/judging", claim, headers=bearing(tutor["token"]), expect=403)
    await browser.press(page, "Revoke")
    await cup.post("/judging", claim, headers=bearing(token), expect=403)
