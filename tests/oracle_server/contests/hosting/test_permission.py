"""The server's own judges run no stranger's code."""

import asyncio
import socket
from datetime import timedelta
from types import SimpleNamespace

import psutil
import pytest
from playwright.async_api import expect

from oracle_server.base.passes import issue_pass
from oracle_server.base.tokens import new_id
from oracle_server.database.migrate import MIGRATIONS, migrate
from oracle_server.process.listener import outward_urls
from tests.support.browser import PHONE, assert_fits_and_is_accessible, press
from tests.support.forms import Browser
from tests.support.hosting import Hosted, host
from tests.support.postgres import execute, fetch, on_connection
from tests.support.processes import SERVER, call, output_of
from tests.support.server import ADMIN_TOKEN, AS_OPERATOR, AS_ORGANISER, ORGANISER_TOKEN

CREATION_TOKEN = "the-token-for-creating"
HOSTED = {"play": "hosted", "base": 6, "length": 4, "games": 3, "organiser_token": ORGANISER_TOKEN}
HOUR = timedelta(hours=1)


async def claim_from_any(api):
    claim = {"judge": new_id(), "languages": {"python": "3"}}
    return await api.post("/judging", claim, headers=AS_OPERATOR)


async def test_a_strangers_contest_waits_for_the_operator_and_says_so(api, database_url):
    cup = await host(api, allowed=True)
    bot, advice = await cup.hand_in(), f"oracle-server contests allow {cup.id}"

    assert await claim_from_any(api) == {"lease": None, "unfinished": 0}
    await api.call("PATCH", cup.uri, {"allowed": True}, headers=AS_ORGANISER, expect=403)
    queue = await cup.get("/submissions")
    assert (queue["judges"], queue["awaits_permission"]) == (0, True)
    assert not (await cup.read(bot))["judge_running"]
    assert advice in cup.contest["warnings"][-1]
    for path in ("console", "console/bots"):
        assert advice in (await Browser(api).open(f"{cup.uri}/{path}")).html
    assert "operator has yet to allow" in await api.page(cup.uri)

    allow = (*SERVER, "contests", "allow", cup.id, "--database-url", database_url)
    await asyncio.to_thread(output_of, *allow)
    assert (await claim_from_any(api))["lease"]["team_name"] == "Ants"
    assert not (await cup.get("/submissions"))["awaits_permission"]

    await asyncio.to_thread(output_of, *allow, "--undo")
    await cup.hand_in("Bees")
    assert (await claim_from_any(api))["lease"] is None
    assert (await cup.claim())["team_name"] == "Bees"


@pytest.mark.parametrize(
    ("creation_token", "sent", "is_served"),
    [
        (None, ADMIN_TOKEN, True),
        (None, ORGANISER_TOKEN, False),
        (CREATION_TOKEN, ADMIN_TOKEN, True),
        (CREATION_TOKEN, CREATION_TOKEN, True),
    ],
)
async def test_only_the_operators_tokens_allow_a_contest(serve, creation_token, sent, is_served):
    api, headers = await serve(creation_token=creation_token), {"Authorization": f"Bearer {sent}"}
    await Hosted(api, await api.post("/newcontest", HOSTED, headers=headers, expect=303)).hand_in()

    assert bool((await claim_from_any(api))["lease"]) == is_served


def test_stored_contests_stay_allowed(blank_database_url):
    insert = """
        INSERT INTO contests (id, title, description, boards, codes, secret, organiser_token_hash,
                              admission)
        VALUES ($1, '', '', '[]', 'private', '', '', 'open')
    """
    on_connection(blank_database_url, lambda connection: migrate(connection, MIGRATIONS[:10]))
    execute(blank_database_url, insert, "stored")
    on_connection(blank_database_url, migrate)
    execute(blank_database_url, insert, "new")

    assert fetch(blank_database_url, "SELECT id FROM contests WHERE allowed") == [("stored",)]


async def test_no_other_pass_signs_in(api):
    good = issue_pass(ADMIN_TOKEN, "link", HOUR)
    for text in (
        issue_pass(ADMIN_TOKEN, "link", -HOUR),
        issue_pass(ADMIN_TOKEN, "cookie", HOUR),
        issue_pass(ORGANISER_TOKEN, "link", HOUR),
        f"9{good}",
        "%C3%A9",
    ):
        assert "That link has expired" in await api.page(f"/operator?pass={text}")


async def test_the_printed_link_leads_to_a_contest_that_is_served(
    start_server, database_url, open_window
):
    server = start_server("--database-url", database_url, ORACLE_CREATION_TOKEN=CREATION_TOKEN)
    link = server.wait_for_line(r"Sign in as the operator.*: (\S+)\n")[1]
    token = (server.data_dir / "admin-token").read_text().strip()
    assert token not in server.log
    other = call(f"{server.url}/newcontest", HOSTED, CREATION_TOKEN)["self"]
    page = await open_window(**PHONE)

    def is_allowed(contest):
        return call(f"{contest}/console", token=token)["allowed"]

    await page.goto(link)
    await press(page, "Forbid")
    await expect(page.get_by_text("not allowed")).to_be_visible()
    assert not is_allowed(other)
    await assert_fits_and_is_accessible(page)
    await press(page, "Allow")
    await page.get_by_role("link", name="Create a contest").click()
    await page.get_by_label("Title").fill("Hackathon")
    await press(page, "Create the contest")
    await expect(page.locator("#organiser-token")).to_be_visible()
    assert is_allowed(other)
    assert is_allowed(page.url.partition("/console")[0])

    await page.goto(f"{server.url}/operator")
    await press(page, "Sign out")
    await expect(page.get_by_label("Admin token")).to_be_visible()


@pytest.mark.parametrize(
    ("host", "urls"), [("0.0.0.0", ["http://192.0.2.7:9000"]), ("127.0.0.1", [])]
)
def test_a_server_for_the_room_has_a_link_at_the_rooms_address(monkeypatch, host, urls):
    known = [(socket.AF_INET, "127.0.0.1"), (socket.AF_INET, "192.0.2.7"), (socket.AF_INET6, "::1")]
    addresses = [SimpleNamespace(family=family, address=address) for family, address in known]
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: {"any": addresses})

    assert outward_urls(SimpleNamespace(getsockname=lambda: (host, 9000))) == urls
