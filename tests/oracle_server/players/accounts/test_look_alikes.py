# ruff: noqa: RUF001 - these letters are meant to be confusing
import asyncio

from oracle_server.players.accounts.passwords import hash_password
from tests.support.duels import PASSWORD, register


async def status_of_registering(api, name):
    return (await api.request("POST", "/players", json={"name": name, "password": PASSWORD})).status


async def test_of_look_alikes_that_register_at_once_one_gets_the_name(api):
    names = ["Ants", "Аnts", "Αnts", "Antѕ"]

    statuses = await asyncio.gather(*(status_of_registering(api, name) for name in names))

    assert sorted(statuses) == [201, 409, 409, 409]


async def test_nobody_passes_for_a_house_bot_or_a_deleted_player(api):
    assert await status_of_registering(api, "Dice (hоusе)") == 400
    assert await status_of_registering(api, "(Deleted p1ayer)") == 400


async def test_look_alikes_of_an_earlier_release_keep_their_names_and_get_no_more(api, serve):
    stored = "INSERT INTO players (name, name_key, password_hash) VALUES ($1, $2, $3)"
    for name in ("Ants", "Аnts", "Dice (hоuse)"):
        await api.database.execute(stored, name, name.lower(), hash_password(PASSWORD))
    api = await serve()

    assert await status_of_registering(api, "Antѕ") == 409
    await (await register(api, "Bees")).challenge("Dice (house)", expect=201)
    for name in ("Ants", "Аnts"):
        signed_in = await api.post("/sign-in", {"name": name, "password": PASSWORD}, expect=201)
        assert signed_in["name"] == name
