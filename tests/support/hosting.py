"""Hosted contests: bots to hand in, the real judge, and one that only speaks the protocol."""

import asyncio
import io
import zipfile
from contextlib import asynccontextmanager, suppress

import aiohttp
import pytest

from bots.judge.machine import SandboxError
from bots.judge.sandbox import Sandbox
from bots.judge.worker import judge
from bots.protocol.hosting import LIMITS
from oracle_server.base.tokens import new_id
from oracle_server.contests.core.model import Contest
from tests.support.organising import Organised, until
from tests.support.programs import missing
from tests.support.server import ORGANISER_TOKEN
from tests.support.starter_programs import FOLDER

STARTER = (FOLDER / "bot.py").read_text()

_CONSISTENT = """\
import itertools, os, sys, time

def verdict(code, guess):
    full = sum(a == b for a, b in zip(code, guess))
    return [full, sum(min(code.count(d), guess.count(d)) for d in set(guess)) - full]

for count, line in enumerate(sys.stdin):
    base, length, turns, *rest = map(int, line.split())
    {before_each_guess}
    past = [rest[at : at + length + 2] for at in range(0, len(rest), length + 2)]
    codes = itertools.product(range(base), repeat=length)
    fitting = (c for c in codes if all(verdict(c, t[:length]) == t[length:] for t in past))
    print(*next(fitting), flush=True)
"""

REMEMBERING = """\
import itertools, random, sys

for line in sys.stdin:
    base, length, turns, *rest = map(int, line.split())
    every = list(itertools.product(range(base), repeat=length))
    if turns == 0:
        left = every
    else:
        *guess, full, partial = rest[-length - 2 :]
        shared = lambda code: sum(min(code.count(d), guess.count(d)) for d in set(guess))
        left = [c for c in left if len(c) == length and shared(c) == full + partial]
        left = [c for c in left if sum(a == b for a, b in zip(c, guess)) == full]
    if not left:
        WHEN_LOST
    print(*random.choice(left), flush=True)
"""
"""It reads only the last turn of each line, and keeps the codes that are left."""


def consistent_bot(before_each_guess="pass"):
    """It guesses the first code that fits. The statement sees `count`, `turns` and `rest`."""
    return _CONSISTENT.format(before_each_guess=before_each_guess)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def token_of(team):
    return f"the-token-of-{team.encode().hex()}"


class Hosted(Organised):
    async def hand_in(self, team="Ants", source=STARTER, name="bot.py", *, expect=202, **fields):
        fields = {"team_name": team, "team_token": token_of(team)} | fields
        given = {key: text for key, text in fields.items() if text is not None}
        form = aiohttp.FormData(given, quote_fields=False)
        content = source.encode() if isinstance(source, str) else source
        form.add_field("source", content, filename=name)
        response = await self.api.request("POST", f"{self.uri}/bots", data=form)
        assert response.status == expect, await response.text()
        return await response.json()

    async def try_out(self, *arguments, **fields):
        return await self.hand_in(*arguments, practice="true", **fields)

    async def read(self, bot):
        return await self.api.get(bot["self"])

    async def outcome(self, bot):
        async def look():
            now = await self.read(bot)
            return now["state"] in ("done", "failed") and not now["score_pending"] and now

        return await until(look)

    async def ranked(self, **options):
        rows = (await self.api.get(f"{self.uri}/leaderboard", **options))["ranked"]
        return [(row["team_name"], row["software_version"], row["solved"]) for row in rows]

    async def state(self):
        return (await self.api.get(self.uri))["state"]

    async def claim(self, languages=("python",), judge=None, **fields):
        """The lease, if there is one."""
        versions = {name: f"{name} 1.0" for name in languages}
        body = {"judge": judge or new_id(), "languages": versions, **fields}
        return (await self.post("/judging", body))["lease"]

    async def begin(self, lease):
        return (await self.api.post(f"{lease['self']}/entry"))["oracle_URIs"]

    async def report(self, lease, outcome=None, *, expect=200, **fields):
        return await self.api.post(lease["self"], {"outcome": outcome, **fields}, expect=expect)

    async def judge_next(self, guesses=(1, 1, 1), log=None):
        """As a judge whose bot solves the first games in so many guesses each."""
        lease = await self.claim()
        for uri, count in zip(await self.begin(lease), guesses, strict=False):
            await self.api.solve(uri, count)
        await self.report(lease, "played", log=log)
        return lease

    async def let_leases_lapse(self):
        await self.api.database.execute("UPDATE submissions SET lease_until = now()")
        await self.api.database.execute("UPDATE judges SET alive_until = now()")

    async def judge_all(self, sandbox, languages=("python",)):
        await judge(self.uri, ORGANISER_TOKEN, sandbox, languages, once=True)

    @asynccontextmanager
    async def judging(self, sandbox, languages=("python",)):
        task = asyncio.create_task(judge(self.uri, ORGANISER_TOKEN, sandbox, languages))
        try:
            yield
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task


async def host(api, **fields):
    rules = {"play": "hosted", "ranked_entry": "latest"}
    return Hosted(api, await api.new_contest(**rules | fields))


@pytest.fixture(scope="session")
def sandbox():
    try:
        return Sandbox()
    except SandboxError as error:
        missing(f"bubblewrap ({error})")


@pytest.fixture
def limit(monkeypatch):
    """Changes the limits that servers in this process send to their judges."""

    def change(**limits):
        monkeypatch.setattr(Contest, "bot_limits", LIMITS._replace(**limits))

    return change
