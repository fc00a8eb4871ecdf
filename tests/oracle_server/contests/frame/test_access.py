import re

import pytest

from tests.access.decisions import DECISIONS, Who
from tests.support.organising import organise
from tests.support.server import AS_BROWSER, ORGANISER_TOKEN

SIGNED_IN = {"Cookie": f"organiser={ORGANISER_TOKEN}"}
GUARDED = [
    tuple(each.route.split())
    for each in DECISIONS
    if each.who == Who.ORGANISER and "/factories/" not in each.route
]


@pytest.fixture
async def cup(api):
    cup = await organise(api)
    await cup.enter("Ants")
    return cup


async def status_of(cup, method, path, headers, **options):
    path = re.sub(r"\{\w+\}", "1", path.replace("{contest}", cup.id))
    return (await cup.api.request(method, path, headers=headers, **options)).status


async def test_every_organisers_route_refuses_a_missing_or_wrong_token(cup):
    wrong = "another-contests-token"
    await cup.api.new_contest(organiser_token=wrong)
    for method, path in GUARDED:
        for accept in ({}, AS_BROWSER):
            headers = accept | {"Origin": cup.api.url}
            assert await status_of(cup, method, path, headers) == 401, path
            for credential in (
                {"Authorization": f"Bearer {wrong}"},
                {"Cookie": f"organiser={wrong}"},
            ):
                assert await status_of(cup, method, path, headers | credential) in (401, 403), path
    assert await cup.acts() == []


@pytest.mark.parametrize(
    "origin", [{}, {"Origin": "https://elsewhere.example"}, {"Sec-Fetch-Site": "same-site"}]
)
async def test_another_site_cannot_act_with_the_organisers_cookie(cup, origin):
    for method, path in GUARDED:
        if method != "GET":
            status = await status_of(cup, method, path, SIGNED_IN | origin, data={"act": "close"})
            assert status in (401, 403), path
    assert await cup.acts() == []
    ours = SIGNED_IN | {"Origin": cup.api.url}
    assert (
        await status_of(cup, "POST", "/contest/{contest}/console", ours, data={"act": "close"})
        == 303
    )


async def test_one_contests_organiser_cannot_reach_anothers_teams(cup):
    await cup.post("/announcements", {"text": "Lunch"}, expect=201)
    other = await organise(cup.api)
    for method, path in GUARDED:
        if path.count("{") > 1 and "console" not in path:
            headers = {"Authorization": f"Bearer {ORGANISER_TOKEN}"}
            assert await status_of(other, method, path, headers, json={}) == 404, path
    for number in ("x", "9" * 30):
        await other.call("DELETE", f"/teams/{number}", expect=404)


async def test_the_consoles_cookie_does_not_unfreeze_the_public_leaderboard(cup):
    await cup.post("/freeze")
    assert (await cup.api.get(cup.contest["leaderboard"], headers=SIGNED_IN))["frozen"]


async def test_a_mistyped_end_in_the_console_does_not_reveal_the_contest(cup):
    sent = {
        "data": {"ends_at": "2001-01-01T10:00Z", "description": "Kept <as typed>"},
        "headers": SIGNED_IN | AS_BROWSER | {"Origin": cup.api.url},
    }
    response = await cup.api.request("POST", f"{cup.uri}/console/settings", **sent)
    assert (response.status, await cup.acts()) == (400, [])
    assert "Kept &lt;as typed&gt;" in await response.text()
