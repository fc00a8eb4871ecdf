"""How well the similarity report tells copies from independent bots, and what a large one costs."""

import asyncio
import random
import re
import time
from itertools import combinations

import aiohttp
import asyncpg
import psutil

from benchmarks.harness.copies import BOTS, DISGUISES, all_at_once, renamed
from benchmarks.harness.servers import Server, oracle_server, postgres
from oracle_server.contests.similarity.comparing import FLAGGED_FROM, Upload, compare

TEAMS, VERSIONS, COPIES = 300, 20, 10
TOKEN = "the-benchmarks-own-token"
CONTEST = {"preset": "assignment", "play": "hosted", "organiser_token": TOKEN}

_TEAM = "INSERT INTO teams (contest_id, name, name_key) VALUES ($1, $2, $2) RETURNING id"
_SUBMISSION = """
    INSERT INTO submissions (team_id, private_id, software_version, language, file_name, source,
                             sha256, likeness, outcome)
    VALUES ($1, gen_random_uuid(), $2, 'python', 'bot.py', $3, '', '', 'withdrawn')
"""
_OPERATORS = ["+", "-", "*", "//", "%", "<", "==", "and", "or", "&", ">>"]


def similarity(name: str, first: str, second: str) -> float:
    """In a contest of these two alone, where nothing is left out as common."""
    uploads = (Upload(n, n, name, text.encode(), None) for n, text in enumerate((first, second)))
    return max((pair.similarity for pair in compare(uploads).pairs), default=0)


def print_accuracy() -> None:
    rng = random.Random(1)
    figures = {
        disguise.__name__: [similarity(n, text, disguise(n, text, rng)) for n, text in BOTS.items()]
        for disguise in DISGUISES
    }
    figures["independent"] = [
        similarity(first, BOTS[first], BOTS[second])
        for first, second in combinations(BOTS, 2)
        if first.rpartition(".")[2] == second.rpartition(".")[2]
    ]
    for kind, each in figures.items():
        flagged = sum(figure >= FLAGGED_FROM for figure in each)
        print(
            f"{kind:12} {flagged} of {len(each)} flagged, from {min(each):.2f} to {max(each):.2f}"
        )


def own_line(rng: random.Random) -> str:
    terms = [rng.choice([f"x{rng.randrange(9)}", str(rng.randrange(99))]) for _ in range(5)]
    sum_ = "".join(f" {rng.choice(_OPERATORS)} {term}" for term in terms)
    return f"x{rng.randrange(9)} = len(history){sum_}  # tuned"


def versions_of_a_team(rng: random.Random) -> list[str]:
    """A renamed textbook bot and 120 lines of its own, a tenth of which change each time."""
    name = rng.choice([name for name in BOTS if re.fullmatch(r"knuth.*py", name)])
    common, own = renamed(name, BOTS[name], rng), [own_line(rng) for _ in range(120)]
    versions = []
    for _ in range(VERSIONS):
        for place in rng.sample(range(len(own)), len(own) // 10):
            own[place] = own_line(rng)
        versions.append(common + "\n".join(own) + "\n")
    return versions


async def print_cost(server: Server) -> None:
    rng = random.Random(2)
    uri = server.call("/newcontest", CONTEST)
    teams = [versions_of_a_team(rng) for _ in range(TEAMS)]
    for n in range(COPIES):
        teams[-1 - n][-1] = all_at_once("bot.py", teams[n][n], rng)
    database = await asyncpg.connect(server.database_url)
    for n, versions in enumerate(teams):
        team_id = await database.fetchval(_TEAM, uri["self"].rpartition("/")[2], f"t{n}")
        rows = [(team_id, f"v{v}", text.encode()) for v, text in enumerate(versions)]
        await database.executemany(_SUBMISSION, rows)
    await database.close()

    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {TOKEN}"}) as session:

        async def get(address: str) -> dict:
            async with session.get(address) as reply:
                return await reply.json()

        before, began, waits = cpu_seconds(), time.perf_counter(), []
        report = asyncio.create_task(get(f"{uri['self']}/similarity"))
        while not report.done():
            asked = time.perf_counter()
            await get(f"{server.url}/clock")
            waits.append(time.perf_counter() - asked)
            await asyncio.sleep(0.05)
    size = sum(len(text) for versions in teams for text in versions)
    flagged = sum(pair["flagged"] for pair in report.result()["pairs"])
    print(
        f"{TEAMS} teams, {VERSIONS} sources each, {size / 1e6:.0f} MB: "
        f"{cpu_seconds() - before:.1f} s of CPU in {time.perf_counter() - began:.1f} s. "
        f"Flagged: {flagged}, with {COPIES} copies planted. "
        f"The slowest other request took {max(waits) * 1000:.0f} ms."
    )


def cpu_seconds() -> float:
    """Of the server and PostgreSQL, with their children that have ended."""
    return sum(sum(each.cpu_times()[:4]) for each in psutil.Process().children(recursive=True))


def main() -> None:
    print_accuracy()
    with postgres() as database_url, oracle_server(database_url) as server:
        asyncio.run(print_cost(server))


if __name__ == "__main__":
    main()
