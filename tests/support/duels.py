"""Players of duels, as clients of the real application."""

import asyncio
import time

from tests.support.server import AS_BROWSER, id_of

PASSWORD = "correct horse"
CLASSIC = {"pool": "ABCDEF", "length": 4, "round_seconds": 600}
FROM_OUR_PAGE = {**AS_BROWSER, "Sec-Fetch-Site": "same-origin"}


async def soon(condition):
    """Polls until the coroutine function gives something true, and returns that."""
    deadline = time.monotonic() + 90
    while not (result := await condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        await asyncio.sleep(0.05)
    return result


class Duellist:
    def __init__(self, api, name, token):
        self.api = api
        self.name = name
        self.token = token
        self.headers = {"Authorization": f"Bearer {token}"}

    def at(self, api):
        """The same player on another server."""
        return Duellist(api, self.name, self.token)

    async def get(self, uri, **options):
        return await self.api.get(uri, headers=self.headers, **options)

    async def post(self, uri, body=None, **options):
        return await self.api.post(uri, body, headers=self.headers, **options)

    async def status(self, method, uri, body=None):
        return (await self.api.request(method, uri, json=body, headers=self.headers)).status

    async def join(self, expect, **wish):
        return await self.post("/lobby", CLASSIC | wish, expect=expect)

    async def challenge(self, opponent, expect=202, **terms):
        return await self.post(
            "/challenges", CLASSIC | {"opponent": opponent} | terms, expect=expect
        )

    async def code(self, uri, text="ABCD", expect=200):
        return await self.post(f"{uri}/code", {"text": text}, expect=expect)

    async def guess(self, uri, text, expect=201, **fields):
        return await self.post(f"{uri}/guesses", {"text": text, **fields}, expect=expect)

    async def solve(self, uri, guesses=1):
        """Break the code ABCD in exactly so many guesses."""
        for text in ["FFFF"] * (guesses - 1) + ["ABCD"]:
            await self.guess(uri, text)

    async def once(self, uri, **wanted):
        """The duel, as soon as it has these fields."""

        async def has_them():
            duel = await self.get(uri)
            return wanted.items() <= duel.items() and duel

        return await soon(has_them)


async def register(api, name):
    reply = await api.post("/players", {"name": name, "password": PASSWORD}, expect=201)
    return Duellist(api, reply["name"], reply["token"])


async def players(api, *names):
    return await asyncio.gather(*(register(api, name) for name in names or ("Ants", "Bees")))


async def matched(first_maker, other, **wish):
    """The URI of a new duel from the lobby."""
    await other.join(202, **wish)
    return (await first_maker.join(201, **wish))["self"]


async def play_out(uri, first_maker, other, *, makers_guesses, others_guesses):
    await first_maker.code(uri)
    await other.solve(uri, others_guesses)
    await other.code(uri)
    await first_maker.solve(uri, makers_guesses)


async def run_out_the_clock(database, uri):
    query = """
        WITH round AS (
            UPDATE rounds SET deadline = now() WHERE duel_id = $1 AND ending IS NULL
            RETURNING game_id
        )
        UPDATE games SET deadline = now() WHERE id = (TABLE round)
    """
    await database.execute(query, id_of(uri))


async def outbox_empties(api):
    await soon(lambda: api.database.fetchval("SELECT count(*) = 0 FROM outbox"))


async def post_form(api, route, fields=None, cookie=None):
    headers = FROM_OUR_PAGE | ({"Cookie": cookie} if cookie else {})
    return await api.request("POST", route, data=fields or {}, headers=headers)


def cookie_of(response, name="player_session"):
    return f"{name}={response.cookies[name].coded_value}"


async def session_cookie(api, name, password=PASSWORD):
    return cookie_of(await post_form(api, "/sign-in", {"name": name, "password": password}))


async def page_of(api, route, cookie=""):
    response = await api.request("GET", route, headers=AS_BROWSER | {"Cookie": cookie})
    assert response.status == 200
    return await response.text()
