"""Every private stream ends with its credential, and sends nothing from after that."""

import asyncio

import pytest

from oracle_server.app import ROUTES
from tests.access.calls import bearing, in_browser
from tests.support.duels import PASSWORD, Duellist, post_form

PRIVATE_STREAMS = {
    *("/duels/{duel}/events", "/lobby/events"),
    *("/contest/{contest}/console/events", "/contest/{contest}/team/events"),
}


def test_these_are_all_the_streams_that_ask_who_is_there():
    assert {r.pattern for r in ROUTES if r.is_stream and r.access.identify} == PRIVATE_STREAMS


async def rest_of(stream):
    async with asyncio.timeout(60):
        return (await stream.content.read()).decode()


async def opened(api, path, headers):
    stream = await api.session.get(api.url + path, headers=headers)
    await stream.content.readuntil(b"event: ")
    await stream.content.readuntil(b"\n\n")
    return stream


@pytest.mark.parametrize("ending", ["sign-out", "new password", "revocation"])
async def test_a_players_streams_end(world, ending):
    api, duel = world.api, f"/duels/{world.names['new_duel']}"
    cookie = f"player_session={await world.session_of('Ants')}"
    ants = Duellist(api, "Ants", world.names["players_token"])
    headers = bearing(await world.token_of("Ants", "old")) if ending == "revocation" else None
    paths = (f"{duel}/events", "/lobby/events")
    ended = [await opened(api, path, headers or in_browser(cookie)) for path in paths]
    kept = await opened(api, f"{duel}/events", ants.headers)

    if ending == "revocation":
        await world.token_of("Ants", "old")
    elif ending == "sign-out":
        await post_form(api, "/sign-out", cookie=cookie)
    else:
        await ants.status(
            "POST", "/account/password", {"password": PASSWORD, "new_password": "x" * 9}
        )
    await ants.code(duel, "FADE")

    assert await kept.content.readuntil(b"event: update")
    for stream in ended:
        assert "event:" not in await rest_of(stream)
    kept.close()


async def test_the_consoles_stream_ends_with_the_organisers_token(world):
    path = f"/contest/{world.names['contest']}/console/events?view=overview"
    stream = await opened(world.api, path, bearing(world.names["organiser_token"]))
    await world.api.database.execute(
        "UPDATE contests SET organiser_token_hash = '', join_code = join_code || 'NEW'"
    )
    assert "NEW" not in await rest_of(stream)


async def test_a_teams_stream_ends_with_its_token(world):
    path, cookie = f"/contest/{world.names['hosted']}/team/events", world.names["hosted_token"]
    stream = await opened(world.api, path, in_browser(f"team={cookie}"))
    await world.api.database.execute("UPDATE teams SET token_hash = NULL, name = name || 'NEW'")
    assert "NEW" not in await rest_of(stream)


async def test_signing_out_of_the_console_ends_the_streams_of_its_other_tabs(world):
    api, console = world.api, f"/contest/{world.names['contest']}/console"
    path, cookie = f"{console}/events?view=overview", f"organiser={world.names['organiser_token']}"
    tab = await opened(api, path, in_browser(cookie))
    program = await opened(api, path, bearing(world.names["organiser_token"]))
    await post_form(api, f"{console}/sign-out")
    assert await api.database.fetchval("SELECT max(sign_outs) FROM contests") == 0
    await post_form(api, f"{console}/sign-out", cookie=cookie)
    await api.database.execute("UPDATE contests SET join_code = join_code || 'NEW'")
    assert "NEW" not in await rest_of(tab)
    assert await program.content.readuntil(b"NEW")
    program.close()
