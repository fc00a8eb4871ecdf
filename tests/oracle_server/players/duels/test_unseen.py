"""A duel that begins, or a wait that ends, while its player is somewhere else."""

import asyncio

import pytest
from aiohttp import web

from oracle_server.players.duels.expiry import tell_of_expiries
from tests.support.duels import (
    CLASSIC,
    matched,
    outbox_empties,
    page_of,
    play_out,
    players,
    post_form,
    run_out_the_clock,
    session_cookie,
    soon,
)


@pytest.fixture
async def api(serve, push_service):
    return await serve(push_allow=f"127.0.0.1:{push_service.port}")


async def outcome_if_nobody_guesses(maker, uri):
    await run_out_the_clock(maker.api.database, uri)
    duel = await maker.get(uri)
    return duel["state"], duel["winner"], len((await maker.get("/rankings"))["rankings"])


VOID, LOST = ("void", None, 0), ("finished", "Ants", 2)


async def test_a_match_or_a_challenge_that_was_never_shown_counts_for_nobody(api):
    ants, bees = await players(api)
    accepted = await ants.post((await bees.challenge("Ants"))["self"] + "/accept", expect=201)

    for uri in (await matched(ants, bees), accepted["self"]):
        await ants.code(uri)
        await page_of(api, "/lobby", await session_cookie(api, "Ants"))  # the wrong player looks
        assert await outcome_if_nobody_guesses(ants, uri) == VOID

    assert await api.database.fetchval("SELECT count(*) FROM untold") == 0


async def test_a_match_counts_for_nobody_if_its_maker_never_got_to_its_page(api):
    _, bees = await players(api)
    await bees.join(202)
    await post_form(api, "/lobby", CLASSIC, await session_cookie(api, "Ants"))
    [duel] = (await bees.get("/duels"))["duels"]

    assert await outcome_if_nobody_guesses(bees, duel["self"]) == VOID
    assert "never shown" in await page_of(api, duel["self"], await session_cookie(api, "Bees"))


async def test_a_reply_that_nobody_waited_for_shows_nothing(api, monkeypatch):
    ants, bees = await players(api)
    await ants.code(uri := await matched(ants, bees))

    with monkeypatch.context() as hung_up:
        hung_up.setattr(web.Request, "transport", None)
        await bees.get(uri)

    assert await outcome_if_nobody_guesses(ants, uri) == VOID


async def test_a_first_look_at_the_last_moment_leaves_half_the_time_but_a_second_none(api):
    ants, bees = await players(api)
    await ants.code(uri := await matched(ants, bees))

    async def seconds_left_after_a_late_look():
        await api.database.execute(
            "UPDATE rounds SET deadline = now() + interval '20 s';"
            "UPDATE games SET deadline = now() + interval '20 s'"
        )
        await bees.get(uri)
        query = "SELECT rounds.deadline - now() FROM rounds JOIN games USING (deadline)"
        return (await api.database.fetchval(query)).total_seconds()

    await api.database.execute("UPDATE duels SET round_seconds = 600")
    assert 200 < await seconds_left_after_a_late_look() <= 300
    assert await seconds_left_after_a_late_look() <= 20


async def test_whatever_shows_a_player_their_duel_makes_it_count(api):
    ants, bees = await players(api)
    cookie = await session_cookie(api, "Bees")
    await bees.post("/notices/browser", {"occasions": ["match"]})
    looks = [
        lambda uri: bees.post("/notices/browser/collect"),
        lambda uri: bees.get(uri),
        lambda uri: bees.get("/duels?state=playing"),
        lambda uri: bees.join(201),
        lambda uri: page_of(api, uri, cookie),
        lambda uri: page_of(api, "/rankings", cookie),
        lambda uri: page_of(api, "/lobby/banner?at=/play", cookie),
    ]

    for look in looks:
        await ants.code(uri := await matched(ants, bees))
        assert "Ants" in str(await look(uri))
        assert await outcome_if_nobody_guesses(ants, uri) == LOST


@pytest.mark.parametrize(("status", "outcome"), [(201, LOST), (403, VOID), (410, VOID)])
async def test_a_notice_makes_it_count_only_if_it_was_delivered(api, push_service, status, outcome):
    ants, bees = await players(api)
    phone = push_service.new_device()
    phone.status = status
    for player, device in [(bees, phone), (ants, push_service.new_device())]:
        await player.post("/notices/browser", device.fields)

    await ants.code(uri := await matched(ants, bees))
    await outbox_empties(api)

    assert await outcome_if_nobody_guesses(ants, uri) == outcome


async def test_a_look_that_comes_too_late_does_not_make_it_count(api):
    ants, bees = await players(api)
    await ants.code(uri := await matched(ants, bees))

    async with api.database.transaction() as before_the_ruling:
        await before_the_ruling.execute("SELECT FROM duels FOR UPDATE")
        await run_out_the_clock(api.database, uri)
        await page_of(api, "/rankings", await session_cookie(api, "Bees"))

    assert await outcome_if_nobody_guesses(ants, uri) == VOID


async def test_the_lobbys_stream_neither_names_the_opponent_nor_makes_it_count(api):
    ants, bees = await players(api)
    await ants.code(uri := await matched(ants, bees))

    async with api.session.get(f"{api.url}/lobby/events", headers=bees.headers) as stream:
        assert b"Ants" not in await stream.content.readuntil(b"Nobody is waiting")

    assert await outcome_if_nobody_guesses(ants, uri) == VOID


async def test_two_challenges_that_cross_on_two_servers_make_one_duel(serve):
    first, second = await serve(), await serve()
    ants, bees = await players(first)

    for _ in range(10):
        statuses = await asyncio.gather(
            ants.status("POST", "/challenges", CLASSIC | {"opponent": "Bees"}),
            bees.at(second).status("POST", "/challenges", CLASSIC | {"opponent": "Ants"}),
        )
        assert sorted(statuses) == [201, 202]


async def test_an_expiry_is_told_once_by_a_notice_and_shown_on_the_pages(api):
    ants, bees = await players(api)
    await ants.post("/notices/browser")
    cookie = await session_cookie(api, "Ants")

    for _ in range(2):  # a renewed one is told of again
        await ants.join(202)
        await ants.challenge("Bees")
        for table in ("lobby", "challenges"):
            await api.database.execute(f"UPDATE {table} SET expires_at = now()")
        await tell_of_expiries(api.database)
        await soon(lambda: api.database.fetchval("SELECT count(*) = 2 FROM outbox"))
        assert await tell_of_expiries(api.database) == 0
        notices = (await ants.post("/notices/browser/collect"))["notices"]
        assert all(notice["title"].endswith("has expired") for notice in notices)

    lobby = await page_of(api, "/lobby", cookie)
    assert "No opponent came in time" in lobby
    assert "did not answer your challenge" in lobby
    assert "Your challenge has expired" in await page_of(api, "/rankings", cookie)
    for player in (ants, bees):
        assert not any((await player.get("/challenges")).values())


async def test_a_result_shows_no_decline_from_before_it(api):
    ants, bees = await players(api)
    uri = await matched(ants, bees)
    await bees.status("DELETE", (await ants.challenge("Bees"))["self"])

    await play_out(uri, ants, bees, makers_guesses=1, others_guesses=1)

    assert "declined" not in await page_of(api, uri, await session_cookie(api, "Ants"))


async def test_a_decline_shows_above_the_pages_until_the_next_duel_begins(api):
    ants, bees = await players(api)
    cookie = await session_cookie(api, "Ants")

    for seats in [(ants, bees), (bees, ants)]:
        await bees.status("DELETE", (await ants.challenge("Bees"))["self"])
        assert "was declined" in await page_of(api, "/rankings", cookie)
        uri = await matched(*seats)
        assert "was declined" not in await page_of(api, uri, cookie)
        await outcome_if_nobody_guesses(ants, uri)
        await outcome_if_nobody_guesses(ants, uri)
