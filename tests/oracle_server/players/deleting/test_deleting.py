import asyncio
from datetime import timedelta

import pytest

from oracle_server.base.errors import Refusal
from oracle_server.players.accounts.credentials import create_session, create_token
from oracle_server.players.accounts.players import find_player
from tests.support.duels import (
    CLASSIC,
    PASSWORD,
    matched,
    page_of,
    play_out,
    players,
    post_form,
    register,
    run_out_the_clock,
    session_cookie,
)

GONE = "(deleted player)"


async def delete(player, password=PASSWORD, name=None):
    body = {"name": name or player.name, "password": password}
    return await player.status("POST", "/account/delete", body)


async def all_text(database):
    tables = await database.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return str([await database.fetch(f"SELECT t::text FROM {name} AS t") for (name,) in tables])


async def test_no_table_holds_anything_of_the_player_afterwards(serve, mail, sms, push_service):
    gateways = {"email_gateway": mail.url, "sms_gateway": sms.url}
    api = await serve(push_allow=f"127.0.0.1:{push_service.port}", **gateways)
    zebras, bees, wasps = await players(api, "Zebras", "Bees", "Wasps")
    cookie, phone = await session_cookie(api, "Zebras"), push_service.new_device()
    phone.status = 503  # so that its notices stay in the outbox
    await post_form(api, "/notices/browser", phone.fields | {"match": "on"}, cookie)
    await zebras.post("/notices/email", {"address": "stripes@example.org"})
    await zebras.post("/notices/sms", {"address": "+12025550100"})
    await zebras.post("/preferences", CLASSIC | {"pool": "QWERTY"})
    await api.database.execute("UPDATE players SET oidc_subject = 'hoof' WHERE name = 'Zebras'")
    for other in (bees, wasps):
        await other.post("/notices/browser")
    await zebras.status("DELETE", (await wasps.challenge("Zebras"))["self"])
    await wasps.challenge("Zebras")
    await zebras.challenge("Bees")
    await matched(bees, zebras)
    await zebras.join(202, length=5)
    private = ["ebras", "stripes@", "2025550100", "QWERTY", "hoof", phone.fields["endpoint"]]
    before = await all_text(api.database)
    assert all(each in before for each in private)

    assert await delete(zebras) == 204

    after = await all_text(api.database)
    assert [each for each in private if each in after] == []
    assert await api.database.fetchval("SELECT count(*) FROM credentials") == 2
    assert await zebras.status("GET", "/account") == 401
    assert (await api.get("/lobby"))["waiting"] == (await bees.get("/challenges"))["received"] == []
    assert [each["opponent"] for each in (await wasps.get("/challenges"))["declined"]] == [GONE]
    told = (await bees.post("/notices/browser/collect"))["notices"]
    assert "deleted their account" in told[0]["title"]


async def test_opponents_keep_their_results_and_a_new_owner_of_the_name_gets_none(api):
    ants, bees = await players(api)
    uri = await matched(ants, bees)
    await play_out(uri, ants, bees, makers_guesses=1, others_guesses=2)
    records = (await bees.get("/players/Bees"))["records"]

    await delete(ants)

    for route in ("/players/Ants", "/players/(deleted%20player)"):
        await api.get(route, expect=404)
    await api.post("/sign-in", {"name": "Ants", "password": PASSWORD}, expect=401)
    heir = await register(api, "Ants")
    await api.post("/players", {"name": "\u0410nts", "password": PASSWORD}, expect=409)
    assert (await heir.get("/duels"))["duels"] == (await api.get("/players/Ants"))["records"] == []
    profile = await api.get("/players/Bees")
    assert (profile["records"], profile["duels"][0]["opponent"]) == (records, GONE)
    assert (await bees.get(uri))["winner"] == GONE
    assert [row["name"] for row in (await api.get("/rankings"))["rankings"]] == ["Bees"]
    assert "deleted%20player" not in await page_of(api, "/players/Bees")
    assert await delete(heir) == await delete(bees) == 204  # any number may be anonymous


@pytest.mark.parametrize("leaver", [0, 1])
@pytest.mark.parametrize("moves_made", range(4))
async def test_a_duel_ends_as_it_would_if_the_player_only_stayed_away(api, leaver, moves_made):
    async def outcome(names, *, deletes):
        seats = first, second = await players(api, *names)
        uri, stayer = await matched(first, second), seats[1 - leaver]
        await second.get(uri)
        moves = [
            lambda: first.code(uri),
            lambda: second.solve(uri),
            lambda: second.code(uri),
        ]
        for move in moves[:moves_made]:
            await move()
        if deletes:
            await delete(seats[leaver])
        while (duel := await stayer.get(uri))["state"] == "playing":
            if duel["your_move"] == "code":
                await stayer.code(uri)
            elif duel["your_move"] == "guess":
                query = "SELECT code FROM games JOIN rounds ON game_id = id WHERE ending IS NULL"
                code = "".join("ABCDEF"[peg] for peg in await api.database.fetchval(query))
                for text in ("AAAA" if code != "AAAA" else "BBBB", code):
                    await stayer.guess(uri, text)
            elif not deletes:
                await run_out_the_clock(api.database, uri)
        return duel["reason"], (await api.get(f"/players/{stayer.name}"))["records"]

    reason, [record] = await outcome(["Ants", "Bees"], deletes=True)

    assert (reason, [record]) == await outcome(["Moths", "Wasps"], deletes=False)
    has_finished = (leaver, moves_made) in [(1, 2), (1, 3)]  # with one guess, against two
    assert (record["rated"], record["losses"]) == (True, has_finished)


async def test_it_takes_the_name_and_the_password_or_without_one_a_browser(api):
    ants = await register(api, "Ants")
    cookie = await session_cookie(api, "Ants")

    assert await delete(ants, name="Bees") == 400
    assert await delete(ants, "") == await delete(ants, "a wrong horse") == 401
    await api.database.execute("UPDATE players SET password_hash = NULL")
    assert await delete(ants) == 403

    assert (await post_form(api, "/account/delete", {"name": "ants"}, cookie)).status == 303
    await api.get("/players/Ants", expect=404)


async def test_a_sign_in_that_was_under_way_gets_nothing(api):
    ants, player = await register(api, "Ants"), await find_player(api.database, "Ants")
    await delete(ants)

    with pytest.raises(Refusal):
        async with api.database.transaction() as transaction:
            await create_token(transaction, player, None)
    cookie = f"player_session={await create_session(api.database, player, timedelta(hours=1))}"
    await api.get("/account", headers={"Cookie": cookie}, expect=401)


async def test_players_who_all_leave_while_they_move_and_challenge_cause_no_failure(serve):
    servers = [await serve(), await serve()]
    crowd = await players(servers[0], *(f"Ant {number}" for number in range(6)))
    pairs = list(zip(crowd, crowd[1:] + crowd[:1], strict=True))
    uris = [await matched(one, other, length=4 + n) for n, (one, other) in enumerate(pairs)]

    async def play_on(one, other, uri):
        statuses = []
        while 401 not in statuses:
            statuses += [
                await one.status("POST", f"{uri}/code"),
                await one.status("POST", "/challenges", CLASSIC | {"opponent": other.name}),
                await one.status("POST", "/lobby", CLASSIC),
            ]
        return max(statuses)

    playing = [play_on(*pair, uri) for pair, uri in zip(pairs, uris, strict=True)]
    statuses = await asyncio.gather(*playing, *(delete(ant.at(servers[1])) for ant in crowd))

    assert max(statuses) < 500
    assert not await servers[0].database.fetch("SELECT FROM lobby UNION SELECT FROM challenges")
