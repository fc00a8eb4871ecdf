"""A request is judged by when it arrived, however long it then waits."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

import pytest

from oracle_server.contests.entering.door import Door
from oracle_server.web.keys import key_of
from tests.support.hosting import Hosted, host
from tests.support.organising import organise, until
from tests.support.server import in_seconds


@asynccontextmanager
async def kept_busy(api):
    """All of a server's ordinary connections are taken."""
    async with AsyncExitStack() as stack:
        for _ in range(api.database._pool.get_max_size()):
            await stack.enter_async_context(api.database.connection())
        yield


async def arrived(api, request):
    task = asyncio.create_task(request)
    await until(lambda: api.database.fetchval("SELECT count(*) FROM arrivals"))
    return task


@pytest.mark.parametrize("ending", ["by the clock", "/close", "/reveal", "/final"])
async def test_a_hand_in_that_waits_is_in_time_and_no_other_server_reveals(serve, ending):
    busy, other = await serve(), await serve()
    cup = await host(other, ends_at=in_seconds(60), ranked_entry="first")
    await cup.hand_in("Bees")
    await cup.judge_next()
    async with kept_busy(busy):
        handing_in = await arrived(other, Hosted(busy, cup.contest).hand_in())
        if ending.startswith("/"):
            await cup.post(ending)
        else:
            await other.move_time(cup.contest, "ends_at", 0)
        await cup.hand_in("Late", expect=409)
        assert await cup.state() == "ended"
        await cup.get("/audit", expect=403)
    await handing_in
    while await cup.state() == "ended":
        await cup.judge_next()
    entries = (await cup.verified_record())["entries"]
    ants = [each.get("final", False) for each in entries if each["team_name"] == "Ants"]
    assert ants == ([False, True] if ending == "/final" else [False])


async def test_an_entry_is_too_and_a_refusal_lets_the_reveal_come(serve):
    busy, other = await serve(), await serve()
    cup = await organise(other, ends_at=in_seconds(60), join_code="sesame")
    async with kept_busy(busy):
        requests = busy.enter(cup.contest, join_code="sesame"), busy.enter(cup.contest, expect=403)
        entering = asyncio.gather(*requests)
        await until(lambda: other.database.fetchval("SELECT count(*) = 2 FROM arrivals"))
        assert (await cup.post("/close"))["state"] == "ended"
    await entering
    assert (await other.get(cup.uri))["state"] == "revealed"
    assert len((await cup.verified_record())["entries"]) == 1


async def test_the_freeze_goes_by_the_arrival(serve):
    busy, other = await serve(), await serve()
    cup = await host(other)
    async with kept_busy(busy):
        handing_in = await arrived(other, Hosted(busy, cup.contest).hand_in())
        await cup.post("/freeze")
    await handing_in
    await cup.judge_next()
    assert await cup.ranked() == [("Ants", "v1", 3)]


async def test_a_killed_servers_arrival_holds_the_reveal_only_for_a_while(api):
    cup = await host(api)
    async with api.app[key_of(Door)].arrival(cup.id):
        assert (await cup.post("/close"))["state"] == "ended"
        await api.database.execute("UPDATE arrivals SET expires_at = now()")
        assert await cup.state() == "revealed"
        async with api.app[key_of(Door)].arrival(cup.id):
            assert await cup.state() == "revealed"
