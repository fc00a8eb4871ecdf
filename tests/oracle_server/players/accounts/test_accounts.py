import asyncio

import pytest

from oracle_server.base.errors import OperatorError
from oracle_server.players.accounts import passwords
from oracle_server.players.accounts.credentials import reset_password
from oracle_server.players.accounts.passwords import hash_password
from tests.support.duels import (
    CLASSIC,
    PASSWORD,
    Duellist,
    cookie_of,
    post_form,
    register,
    session_cookie,
)
from tests.support.server import AS_BROWSER


async def sign_in(api, password=PASSWORD, name="Ants", address=None, **fields):
    headers = {"X-Forwarded-For": address} if address else {}
    body = {"name": name, "password": password, **fields}
    return await api.request("POST", "/sign-in", json=body, headers=headers)


async def is_signed_in(api, cookie):
    return (await api.request("GET", "/account", headers={"Cookie": cookie})).status == 200


async def test_neither_a_password_nor_a_token_is_stored(api):
    ants = await register(api, "Ants")

    assert (await ants.get("/account"))["name"] == "Ants"
    stored = await api.database.fetchval(
        "SELECT players::text || credentials::text FROM players, credentials"
    )
    assert "$argon2id$" in stored
    assert PASSWORD not in stored
    assert ants.token not in stored


@pytest.mark.parametrize("name", ["ANTS", " ants ", "An\N{ZERO WIDTH SPACE}ts"])
async def test_a_name_that_looks_like_a_taken_one_is_refused(api, name):
    await register(api, "Ants")

    refusal = await api.post("/players", {"name": name, "password": PASSWORD}, expect=409)

    assert refusal["error"] == "name_taken"


async def test_a_bad_registration_names_its_field(api):
    for field, value in [
        ("name", ""),
        ("name", "x" * 31),
        ("name", "a\0b"),
        ("name", "\N{ZERO WIDTH SPACE}"),
        ("name", ".."),
        ("name", "Minimax (HOUSE)"),
        ("name", 7),
        ("password", "short"),
        ("password", "x" * 257),
    ]:
        body = {"name": "Ants", "password": PASSWORD, field: value}
        assert (await api.post("/players", body, expect=400))["message"].startswith(field)
    assert await api.database.fetchval("SELECT count(*) FROM players") == 0


async def test_a_password_may_be_typed_in_either_unicode_form(api):
    await api.post("/players", {"name": "Ants", "password": "caf\u00e9 au lait\0"}, expect=201)

    assert (await sign_in(api, "cafe\u0301 au lait\0")).status == 201


async def test_a_wrong_password_and_an_unknown_name_get_the_same_answer(api):
    await register(api, "Ants")

    wrong, unknown = await sign_in(api, "wrong"), await sign_in(api, name="Bees")

    assert wrong.status == 401
    assert await wrong.json() == await unknown.json()


async def test_wrong_passwords_are_throttled_across_servers_even_when_sent_at_once(serve):
    servers = [await serve(trusted_proxies="127.0.0.1") for _ in range(2)]
    await register(servers[0], "Ants")

    replies = await asyncio.gather(*(sign_in(api, "wrong") for api in servers * 8))

    assert sorted(reply.status for reply in replies) == [401] * 10 + [429] * 6
    locked = await sign_in(servers[0])
    assert locked.status == 429
    assert 0 < int(locked.headers["Retry-After"]) <= 900
    assert (await sign_in(servers[0], address="192.0.2.7")).status == 201
    await servers[0].database.execute("UPDATE throttles SET resets_at = now()")
    assert (await sign_in(servers[1])).status == 201


async def test_guessing_from_many_addresses_is_throttled_by_the_name(serve, monkeypatch):
    monkeypatch.setattr(passwords, "WRONG_FOR_NAME", 3)
    api = await serve(trusted_proxies="127.0.0.1")
    await register(api, "Ants")

    replies = [await sign_in(api, "wrong", address=f"192.0.2.{host}") for host in range(4)]

    assert [reply.status for reply in replies] == [401, 401, 401, 429]


async def test_right_passwords_are_not_throttled(api):
    await register(api, "Ants")

    assert {(await sign_in(api)).status for _ in range(12)} == {201}


async def test_a_try_that_the_server_is_too_busy_for_does_not_count(serve, monkeypatch):
    api = await serve(registrations_per_hour=2)
    await register(api, "Ants")

    with monkeypatch.context() as patch:
        patch.setattr(passwords, "MAX_WAITING", 0)
        assert {(await sign_in(api)).status for _ in range(12)} == {503}
        await api.post("/players", {"name": "Bees", "password": PASSWORD}, expect=503)

    assert (await sign_in(api)).status == 201
    await register(api, "Bees")


async def test_a_class_behind_one_address_can_register(api):
    pupils = await asyncio.gather(*(register(api, f"Pupil {number}") for number in range(40)))

    assert len({pupil.token for pupil in pupils}) == 40


async def test_registrations_are_limited_for_each_network_across_servers(serve):
    one, other = [await serve(registrations_per_hour=1, trusted_proxies="127.0.0.1") for _ in "12"]

    for api, name, address, status in [
        (one, "Ants", "2001:db8:0:1::1", 201),
        (other, "Bees", "2001:db8:0:1::2", 429),
        (other, "Bees", "2001:db8:0:2::1", 201),
    ]:
        body = {"name": name, "password": PASSWORD}
        await api.post("/players", body, expect=status, headers={"X-Forwarded-For": address})


async def test_a_revoked_token_stops_working_on_every_server(serve):
    api, other = await serve(), await serve()
    ants, bees = await register(api, "Ants"), await register(api, "Bees")
    bot = Duellist(other, "Ants", (await (await sign_in(api, label="bot")).json())["token"])
    route = "/account/tokens/" + (await bot.get("/account"))["tokens"][1]["id"]

    assert await bees.status("DELETE", route) == 404
    assert await bot.status("GET", "/duels") == 200
    assert await ants.status("DELETE", route) == 204
    assert (await bot.get("/duels", expect=401))["error"] == "invalid_token"


async def test_a_token_replaces_the_one_of_the_same_label(api):
    await register(api, "Ants")

    tokens = [(await (await sign_in(api, label="bot")).json())["token"] for _ in range(2)]

    statuses = [await Duellist(api, "Ants", token).status("GET", "/duels") for token in tokens]
    assert statuses == [401, 200]


async def test_a_token_cannot_make_tokens(api):
    ants = await register(api, "Ants")

    assert (await ants.post("/account/tokens", expect=403))["error"] == "session_required"


async def test_a_session_ends_at_sign_out_and_by_itself(api):
    await register(api, "Ants")
    first, second = await session_cookie(api, "Ants"), await session_cookie(api, "Ants")

    await post_form(api, "/sign-out", cookie=first)
    assert (await is_signed_in(api, first), await is_signed_in(api, second)) == (False, True)

    await api.database.execute("UPDATE credentials SET expires_at = now() WHERE kind = 'session'")
    assert not await is_signed_in(api, second)


@pytest.mark.parametrize("source", [{}, {"Sec-Fetch-Site": "cross-site"}, {"Origin": "null"}])
async def test_a_cookie_authorises_nothing_that_our_pages_did_not_send(api, source):
    await register(api, "Ants")
    headers = {"Cookie": await session_cookie(api, "Ants"), **source}

    await api.post("/lobby", CLASSIC, expect=403, headers=headers)
    form = {"name": "Ants", "password": PASSWORD}
    forced = await api.request("POST", "/sign-in", data=form, headers=AS_BROWSER | source)

    assert (forced.status, forced.cookies) == (403, {})
    assert await api.get("/lobby") == {"waiting": []}


async def test_signing_in_leads_back_only_to_our_own_pages(serve):
    api = await serve(public_url="https://example.org/club")
    await register(api, "Ants")
    form = {"name": "Ants", "password": PASSWORD}

    sent_away = await api.request("GET", "/club/duels", headers=AS_BROWSER)
    assert sent_away.headers["Location"] == "/club/sign-in?next=/duels"
    for onward, wanted in [("/duels", "/duels"), ("//example.com", "/lobby"), ("/%5Cx", "/lobby")]:
        response = await post_form(api, f"/sign-in?next={onward}", form)
        assert response.headers["Location"] == "/club" + wanted
    cookie = response.cookies["player_session"]
    assert (cookie["path"], cookie["secure"], cookie["httponly"]) == ("/club/", True, True)


async def test_a_refused_form_comes_back_with_the_name_but_not_the_password(api):
    response = await post_form(api, "/players", {"name": 'An"ts', "password": "hunter2"})

    page = await response.text()
    assert response.status == 400
    assert "“Password” should have at least 8 characters" in page
    assert 'value="An&#34;ts"' in page
    assert "hunter2" not in page


async def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(api):
    await register(api, "Ants")
    here, elsewhere = await session_cookie(api, "Ants"), await session_cookie(api, "Ants")
    change = {"password": PASSWORD, "new_password": "battery staple"}

    refused = await post_form(api, "/account/password", change | {"password": "wrong"}, here)
    changed = await post_form(api, "/account/password", change, here)

    assert refused.status == 401
    assert await is_signed_in(api, cookie_of(changed))
    assert not await is_signed_in(api, elsewhere)
    assert [(await sign_in(api, each)).status for each in change.values()] == [401, 201]


async def test_the_operators_reset_shuts_everybody_else_out_and_lifts_the_throttle(api):
    ants = await register(api, "Ants")
    cookie = await session_cookie(api, "Ants")
    await asyncio.gather(*(sign_in(api, "wrong") for _ in range(11)))

    password = await reset_password(api.database, "ants")

    assert [(await sign_in(api, each)).status for each in (PASSWORD, password)] == [401, 201]
    assert await ants.status("GET", "/duels") == 401
    assert not await is_signed_in(api, cookie)
    with pytest.raises(OperatorError, match="no player named 'Bees'"):
        await reset_password(api.database, "Bees")


def test_a_password_is_costly_to_try():
    assert hash_password(PASSWORD).startswith("$argon2id$v=19$m=19456,t=2,p=1$")
