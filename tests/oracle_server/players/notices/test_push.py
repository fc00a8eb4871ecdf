from functools import partial

import pytest
from aiohttp import ClientTimeout

from oracle_server.base.errors import Refusal
from oracle_server.outbox import push
from oracle_server.players.notices import subscriptions
from oracle_server.players.notices.pushing import check_endpoint
from oracle_server.settings import Settings
from tests.support.duels import (
    PASSWORD,
    cookie_of,
    matched,
    outbox_empties,
    play_out,
    players,
    post_form,
    register,
    session_cookie,
    soon,
)
from tests.support.server import id_of

EVERYTHING = {"match": "on", "challenge": "on", "turn": "on"}


@pytest.fixture
def serve_with_push(serve, push_service):
    return partial(serve, push_allow=f"127.0.0.1:{push_service.port}")


@pytest.fixture
async def api(serve_with_push):
    return await serve_with_push(public_url="https://example.org/club")


async def turn_on(api, device=None, occasions=EVERYTHING):
    """In a new browser of Ants. Returns its cookie."""
    cookie = await session_cookie(api, "Ants")
    fields = occasions | (device.fields if device else {})
    assert (await post_form(api, "/notices/browser", fields, cookie)).status == 303
    return cookie


async def answering(api, push_service, *statuses):
    """A browser of Ants for each status, with which its push service answers."""
    devices = {status: push_service.new_device() for status in statuses}
    for status, device in devices.items():
        device.status = status
        await turn_on(api, device)
    return devices


async def collect(api, cookie):
    headers = {"Cookie": cookie, "Sec-Fetch-Site": "same-origin"}
    collected = await api.post("/notices/browser/collect", headers=headers)
    return [notice["body"] for notice in collected["notices"]]


async def all_are_put_off(api):
    query = "SELECT bool_and(tries > 0 AND due_at < now() + '1 min') FROM outbox"
    await soon(lambda: api.database.fetchval(query))


async def test_a_notice_is_encrypted_for_the_browser_and_signed_with_the_servers_key(
    api, serve_with_push, push_service
):
    ants, bees = await players(api, "Ants", "<b>Bées</b>")
    phone = push_service.new_device()
    shown = await ants.post("/notices/browser", phone.fields)

    uri = await matched(bees, ants, round_seconds=3_600)

    notice = await phone.next()
    assert notice.body == "You are playing <b>Bées</b>, who makes the first code."
    assert notice.route == f"/duels/{id_of(uri)}"
    assert 3_000 < int(notice.headers["TTL"]) <= 3_600
    assert notice.claims["sub"] == "https://example.org/club"
    elsewhere = await ants.at(await serve_with_push()).get("/notices")
    assert notice.sender == shown["push_key"] == elsewhere["push_key"]
    assert phone.fields["endpoint"] not in str(shown)


async def test_each_browser_has_its_own_setting_and_its_own_copy(api, push_service):
    _, bees = await players(api)
    phone, tablet, lent = (push_service.new_device() for _ in range(3))
    on_the_phone = await turn_on(api, phone)
    await turn_on(api, tablet, {"turn": "on"})
    laptop, desktop = await turn_on(api), await turn_on(api)
    await post_form(api, "/notices/browser/cancel", cookie=await turn_on(api, lent))

    await bees.challenge("Ants")

    assert await collect(api, on_the_phone) == []
    news = "Bees challenges you to a duel."
    assert await collect(api, laptop) == await collect(api, desktop) == [news]
    await outbox_empties(api)
    assert [notice.body for notice in phone.messages] == [news]
    assert tablet.calls == lent.calls == 0


async def test_notices_last_as_long_as_the_player_is_signed_in_there(api, push_service):
    _, bees = await players(api)
    devices = expired, signed_out, taken_over, renewed = [push_service.new_device() for _ in "1234"]
    await turn_on(api, expired)
    await api.database.execute("UPDATE credentials SET expires_at = now() WHERE kind = 'session'")
    await post_form(api, "/sign-out", cookie=await turn_on(api, signed_out))
    for name, device in [("Bees", taken_over), ("Ants", renewed)]:
        old = await turn_on(api, device)
        new = await post_form(api, "/sign-in", {"name": name, "password": PASSWORD}, old)
        assert cookie_of(new) != old

    await bees.challenge("Ants")

    await outbox_empties(api)
    assert [device.calls for device in devices] == [0, 0, 0, 1]


async def test_only_so_many_browsers_of_a_player_are_kept(api, monkeypatch):
    monkeypatch.setattr(subscriptions, "MAX_BROWSERS", 2)
    _, bees = await players(api)
    cookies = [await turn_on(api) for _ in range(3)]

    await bees.challenge("Ants")

    assert [len(await collect(api, cookie)) for cookie in cookies] == [0, 1, 1]


async def test_a_dead_subscription_is_dropped_and_a_failing_one_is_tried_again(
    api, push_service, caplog
):
    _, bees = await players(api)
    devices = await answering(api, push_service, 404, 410, 307, 429)

    await bees.challenge("Ants")
    await all_are_put_off(api)
    for device in devices.values():
        device.status = 201
    await api.database.execute("UPDATE outbox SET due_at = now() WHERE due_at < now() + '1 min'")

    await outbox_empties(api)
    assert [len(device.messages) for device in devices.values()] == [0, 0, 1, 1]
    assert await api.database.fetchval("SELECT count(*) FROM subscriptions") == 2
    assert "answered 429" in caplog.text
    assert "answered 307" in caplog.text  # a redirect is not followed
    assert id_of(devices[429].fields["endpoint"]) not in caplog.text


async def test_a_refusal_is_not_tried_again_and_a_busy_service_is_left_for_as_long_as_it_asks(
    api, push_service, caplog
):
    _, bees = await players(api)
    devices = await answering(api, push_service, 400, 403, 413, 429)
    for device in devices.values():
        device.headers = {"Retry-After": "400", "X-WNS-Error-Description": "Channel is odd"}

    await bees.challenge("Ants")

    query = "SELECT count(*) = 1 AND min(due_at) > now() + '3 min' FROM outbox"
    await soon(lambda: api.database.fetchval(query))
    assert [device.calls for device in devices.values()] == [1, 1, 1, 1]
    assert "answered 403, 'Channel is odd'" in caplog.text


async def test_an_endpoint_that_hangs_holds_up_no_other(api, push_service, monkeypatch):
    monkeypatch.setattr(push, "_TIMEOUT", ClientTimeout())
    ants, bees = await players(api)
    stuck, phone = push_service.new_device(), push_service.new_device()
    stuck.awake.clear()
    await ants.post("/notices/browser", stuck.fields)
    await bees.post("/notices/browser", phone.fields)

    for length in (4, 5, 6):
        await matched(bees, ants, length=length)
        await phone.next()

    assert stuck.calls == 1
    stuck.awake.set()
    await outbox_empties(api)
    assert len(stuck.messages) == 3


@pytest.mark.parametrize(
    "site",
    [
        *(None, "http://games.example.org", "https://localhost:8443", "https://laptop"),
        *("https://laptop.local", "https://games.home.arpa", "https://192.0.2.1", "https://[::1]"),
    ],
)
def test_a_server_that_is_not_on_the_internet_still_names_a_contact_that_is(site):
    assert push.contact_for(site) == "mailto:nobody@example.org"


async def test_a_notice_about_a_duel_or_a_challenge_that_is_over_is_not_sent(api, push_service):
    ants, bees = await players(api)
    phone = push_service.new_device()
    cookie = await turn_on(api)  # without an endpoint yet, so that its notices wait
    over, playing = await matched(bees, ants), await matched(bees, ants, length=5)

    await play_out(over, bees, ants, makers_guesses=1, others_guesses=1)
    await bees.status("DELETE", (await bees.challenge("Ants"))["self"])
    await post_form(api, "/notices/browser", EVERYTHING | phone.fields, cookie)

    await outbox_empties(api)
    assert [notice.route for notice in phone.messages] == [f"/duels/{id_of(playing)}"]


async def test_an_address_is_checked_again_at_each_connection(serve, push_service, caplog):
    api = await serve(push_allow="192.0.2.0/24")
    ants, bees = await players(api)
    phone = push_service.new_device()
    await ants.post("/notices/browser", phone.fields, expect=400)
    by_name = phone.fields["endpoint"].replace("127.0.0.1", "localhost")
    await ants.post("/notices/browser", phone.fields | {"endpoint": by_name})

    await bees.challenge("Ants")

    await all_are_put_off(api)
    assert "not on ORACLE_PUSH_ALLOW" in caplog.text
    assert phone.calls == 0


@pytest.mark.parametrize(
    "host",
    [
        *("fcm.googleapis.com", "updates.push.services.mozilla.com"),
        *("web.push.apple.com", "wns2-par02p.notify.windows.com"),
    ],
)
def test_the_browsers_services_are_allowed_by_default_and_their_look_alikes_are_not(host):
    permits = Settings().push_allow

    check_endpoint(f"https://{host}/send/1?token=%2B", permits)

    for start in [
        *(f"http://{host}", f"https://{host}:8443", f"https://{host}.example.org"),
        *(f"https://{host}@example.org", f"https://me@{host}", "https://notpush.apple.com"),
        *("https://localhost", "https://127.0.0.1", "https://[::1]", "https://", "https://["),
    ]:
        with pytest.raises(Refusal):
            check_endpoint(f"{start}/send/1", permits)


async def test_a_bad_subscription_names_its_field_and_leaves_the_old_one(api, push_service):
    ants, good = await register(api, "Ants"), push_service.new_device().fields
    await ants.post("/notices/browser", good)

    for name, bad in [
        *[("endpoint", text) for text in ("file:///x", "https://a/\r\nB: c", "x" * 3_000, None)],
        *[("p256dh", text) for text in ("B" + "A" * 86, "short", 5)],
        *[("auth", text) for text in ("", "A" * 23, "é" * 22)],
    ]:
        refusal = await ants.post("/notices/browser", good | {name: bad}, expect=400)
        assert refusal["message"].startswith(name)

    assert await api.database.fetchval("SELECT address FROM subscriptions") == good["endpoint"]
