"""A contest as its organiser reaches it over JSON."""

import asyncio
import csv
import io
import json

from oracle_server.contests.audit.reading import verify_file
from tests.support.processes import PATIENCE_SECONDS
from tests.support.server import AS_ORGANISER, id_of


def rows_of(sheet):
    return list(csv.DictReader(io.StringIO(sheet.decode("utf-8-sig"), newline="")))


def verify(record):
    return verify_file(io.BytesIO(json.dumps(record).encode()))


async def until(look):
    """Polls until `look` gives something true, and returns that."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (result := await look()):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return result


class Organised:
    def __init__(self, api, contest):
        self.api = api
        self.contest = contest
        self.uri = contest["self"]
        self.id = id_of(self.uri)

    async def call(self, method, path, body=None, *, expect=200, headers=AS_ORGANISER):
        return await self.api.call(method, self.uri + path, body, expect=expect, headers=headers)

    async def get(self, path, **options):
        return await self.call("GET", path, **options)

    async def post(self, path, body=None, **options):
        return await self.call("POST", path, body, **options)

    async def change(self, *, expect=200, **fields):
        return await self.call("PATCH", "", fields, expect=expect)

    async def send(self, method, path, **options):
        return await self.api.request(method, self.uri + path, headers=AS_ORGANISER, **options)

    async def roster(self, sheet, query="", *, expect=200):
        """The tickets, or the refusal."""
        reply = await self.import_list(sheet, query, expect=expect)
        return reply.get("teams", reply)

    async def import_list(self, sheet, query="", *, charset=None, expect=200):
        """The whole reply."""
        kind = {"Content-Type": f"text/csv; charset={charset}"} if charset else {}
        uri = f"{self.uri}/roster?{query}"
        response = await self.api.request("POST", uri, data=sheet, headers=AS_ORGANISER | kind)
        assert response.status == expect, await response.text()
        return await response.json()

    async def members(self):
        """By their names."""
        return {member["name"]: member for member in (await self.get("/members"))["members"]}

    async def points(self):
        return {name: member["points"] for name, member in (await self.members()).items()}

    async def member_path(self, name):
        return f"/members/{(await self.members())[name]['id']}"

    async def change_member(self, who, *, expect=200, **fields):
        return await self.call("PATCH", await self.member_path(who), fields, expect=expect)

    async def grades(self, query=""):
        response = await self.send("GET", f"/grades.csv?{query}")
        assert response.status == 200, await response.text()
        return (await response.read()).decode()

    async def results_csv(self):
        async with self.api.session.get(f"{self.uri}/results.csv", headers=AS_ORGANISER) as reply:
            return await reply.read()

    async def teams(self):
        return {team["team_name"]: team for team in (await self.get("/teams"))["teams"]}

    async def team_path(self, name):
        return f"/teams/{(await self.teams())[name]['id']}"

    async def change_team(self, name, *, expect=200, **fields):
        return await self.call("PATCH", await self.team_path(name), fields, expect=expect)

    async def enter(self, *arguments, **fields):
        return await self.api.enter(self.contest, *arguments, **fields)

    async def play(self, team, guesses, **fields):
        """Enter, and solve the first games in so many guesses each."""
        entry = await self.enter(team, **fields)
        for uri, count in zip(entry["oracle_URIs"], guesses, strict=False):
            await self.api.solve(uri, count)
        return entry

    async def scored(self, team="Ants"):
        """The team's public row, once its games are adjusted."""

        async def look():
            [row] = (await self.api.get(f"{self.uri}/leaderboard?team={team}"))["ranked"]
            return not row["score_pending"] and row

        return await until(look)

    async def verified_record(self):
        record = await self.api.get(f"{self.uri}/audit")
        verify(record)
        return record

    async def acts(self):
        return [act["kind"] for act in (await self.get("/log"))["acts"]]


async def organise(api, **fields):
    return Organised(api, await api.new_contest(**fields))
