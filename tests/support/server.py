"""The real application on a loopback port, and a client that speaks its protocol."""

from datetime import UTC, datetime, timedelta

import aiohttp
import pytest
from argon2 import PasswordHasher
from yarl import URL

from contest import Board, score
from oracle_server import app
from oracle_server.players.accounts import passwords
from oracle_server.settings import Settings
from oracle_server.web.keys import DATABASE

ADMIN_TOKEN = "the-operators-own-token"
ORGANISER_TOKEN = "the-organisers-own-token"
AS_ORGANISER = {"Authorization": f"Bearer {ORGANISER_TOKEN}"}
AS_OPERATOR = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
AS_BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}

_QUICK_ARGON2 = PasswordHasher(time_cost=1, memory_cost=64, parallelism=1)


def in_seconds(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def id_of(uri):
    return uri.rpartition("/")[2]


def counts(verdict):
    return verdict["full_match_count"], verdict["partial_match_count"]


class Api:
    def __init__(self, server, session):
        self.app = server.app
        self.url = str(server.make_url("")).rstrip("/")
        self.session = session
        self.stop = server.close

    @property
    def database(self):
        return self.app[DATABASE]

    async def request(self, method, uri, **options):
        """The response, with its body read. A URI of another server is sent to this one."""
        target = URL(self.url + URL(uri, encoded=True).raw_path_qs, encoded=True)
        response = await self.session.request(method, target, allow_redirects=False, **options)
        await response.read()
        return response

    async def call(self, method, uri, body=None, *, expect=200, **options):
        response = await self.request(method, uri, json=body, **options)
        assert response.status == expect, await response.text()
        return None if expect == 204 else await response.json()

    async def get(self, uri, **options):
        return await self.call("GET", uri, **options)

    async def post(self, uri, body=None, **options):
        return await self.call("POST", uri, body, **options)

    async def page(self, uri, *, expect=200):
        response = await self.request("GET", uri, headers=AS_BROWSER)
        assert (response.status, response.content_type) == (expect, "text/html")
        return await response.text()

    async def new_oracle(self, base=6, length=4, **fields):
        body = {"base": base, "length": length, **fields}
        return (await self.post("/neworacle", body, expect=303))["self"]

    async def guess(self, uri, submission, *, expect=200, **fields):
        return await self.post(uri, {"submission": list(submission), **fields}, expect=expect)

    async def batch(self, *guesses):
        """Each guess is (URI, submission) or (URI, submission, attempt)."""
        names = ("oracle", "submission", "attempt")
        body = {"guesses": [dict(zip(names, guess, strict=False)) for guess in guesses]}
        return (await self.post("/guesses", body))["results"]

    async def new_contest(self, **fields):
        board = {} if "boards" in fields else {"base": 6, "length": 4, "games": 3}
        body = {**board, "organiser_token": ORGANISER_TOKEN, **fields}
        return await self.post("/newcontest", body, expect=303)

    async def enter(self, contest, team="Ants", version="1", *, expect=200, **fields):
        body = {"team_name": team, "software_version": version, **fields}
        return await self.post(contest["entry"], body, expect=expect)

    async def peek(self, uri):
        """A fair game's hidden code."""
        query = "SELECT code FROM games WHERE id = $1"
        return tuple(await self.database.fetchval(query, id_of(uri)))

    async def miss(self, uri):
        """A guess that does not win a fair game."""
        first, *rest = await self.peek(uri)
        return [0 if first else 1, *rest]

    async def solve(self, uri, guesses=1):
        """Win a fair game in exactly so many guesses."""
        misses = [(uri, await self.miss(uri))] * (guesses - 1)
        results = await self.batch(*misses, (uri, await self.peek(uri)))
        assert all("error" not in result for result in results), results

    async def play_out(self, uri):
        """Find the code of a small board with no inside knowledge."""
        game = await self.get(uri)
        board = Board(game["base"], game["length"])
        codes = [board.code_at(index) for index in range(board.size)]
        while True:
            guess = codes[0]
            verdict = counts(await self.guess(uri, guess))
            if verdict[0] == board.length:
                return guess
            codes = [code for code in codes if score(code, guess) == verdict]

    async def move_time(self, contest, column, seconds):
        """Put one of a contest's times so many seconds from now, by the database's clock."""
        query = f"UPDATE contests SET {column} = now() + $2 WHERE id = $1"
        await self.database.execute(query, id_of(contest["self"]), timedelta(seconds=seconds))


@pytest.fixture
async def serve(cluster, database_url, aiohttp_server, monkeypatch):
    """Starts a server with the given settings. All servers of one test share a database."""
    monkeypatch.setattr(passwords, "_ARGON2", _QUICK_ARGON2)
    started = []
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:

        async def start(*, with_chores=False, **settings):
            defaults = {"database_url": database_url, "admin_token": ADMIN_TOKEN}
            defaults["reference_seconds"] = 0
            application = app.create_app(Settings(**defaults | settings))
            if not with_chores:  # all are due at the start, and cost a third of a short test
                application.cleanup_ctx.remove(app._chores)
            with cluster.pools.lending():
                started.append(Api(await aiohttp_server(application), session))
            return started[-1]

        yield start
    with cluster.pools.taking_back():
        for api in started:
            await api.stop()


@pytest.fixture
async def api(serve):
    return await serve()
