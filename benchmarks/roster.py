"""How long a class list takes to preview and import, beside PostgreSQL storing as many teams."""

import asyncio
import io
import statistics
import time

import aiohttp
import asyncpg
import openpyxl

from benchmarks.harness.servers import Server, oracle_server, postgres
from oracle_server.web.spreadsheet import csv_text

SIZES = (200, 2_000)
REPEATS = 5
TOKEN = "the-benchmarks-own-token"

_BARE_INSERT = """
    INSERT INTO teams (contest_id, name, name_key, external_id, email, token_hash)
    SELECT $1, 'Team ' || n, 'team ' || n, n::text, n || '@example.org',
           sha256(($1 || n)::bytea)
    FROM generate_series(1, $2) AS n
"""


def class_list(people: int) -> list[list[str]]:
    """A Canvas gradebook with twenty assignments."""
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [[*header, *(f"Lab {n} ({100 + n})" for n in range(20))], ["Points Possible"]]
    for n in range(people):
        person = [f"Élève {n}, Zoë", str(n), f"{n:07}", f"s{n}@example.org", "Logic 2"]
        rows.append([*person, *["7.50"] * 20])
    return rows


def as_csv(rows: list[list[str]]) -> bytes:
    return csv_text(rows).encode("cp1252")


def as_workbook(rows: list[list[str]]) -> bytes:
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.worksheets[0].append(row)
    book.save(saved)
    return saved.getvalue()


def new_contest(server: Server) -> str:
    return str(
        server.call("/newcontest", {"preset": "assignment", "organiser_token": TOKEN})["self"]
    )


async def time_post(session: aiohttp.ClientSession, uri: str, body: object) -> float:
    began = time.perf_counter()
    async with session.post(uri, data=body) as reply:
        assert "s1@example.org" in await reply.text()
    return time.perf_counter() - began


def preview_form(saved: bytes) -> aiohttp.FormData:
    form = aiohttp.FormData({"act": "preview"})
    form.add_field("roster", saved, filename="list")
    return form


async def time_bare_insert(server: Server, teams: int) -> float:
    contest_id = new_contest(server).rpartition("/")[2]
    connection = await asyncpg.connect(server.database_url)
    began = time.perf_counter()
    await connection.execute(_BARE_INSERT, contest_id, teams)
    seconds = time.perf_counter() - began
    await connection.close()
    return seconds


async def measure(server: Server) -> None:
    print(f"Medians of {REPEATS}, in ms. A preview is the console's whole page.")
    names = ("rows", "preview", "of .xlsx", "import", "repeat", "bare INSERT")
    print(*(f"{name:>11}" for name in names), "preview / bare")
    headers = {"Authorization": f"Bearer {TOKEN}", "Sec-Fetch-Site": "same-origin"}
    async with aiohttp.ClientSession(headers=headers, raise_for_status=True) as session:
        for people in SIZES:
            rows, runs = class_list(people), []
            saved, workbook = as_csv(rows), as_workbook(rows)
            for _ in range(REPEATS):
                contest = new_contest(server)
                posts = [("console/teams", preview_form(each)) for each in (saved, workbook)]
                posts += [("roster", saved)] * 2
                times = [await time_post(session, f"{contest}/{to}", body) for to, body in posts]
                runs.append([*times, await time_bare_insert(server, people)])
            medians = [1000 * statistics.median(run) for run in zip(*runs, strict=True)]
            figures = (f"{figure:11,.0f}" for figure in (people, *medians))
            print(*figures, f"{medians[0] / medians[-1]:14.1f}")


def main() -> None:
    with postgres() as database_url, oracle_server(database_url, rate_limits="off") as server:
        asyncio.run(measure(server))


if __name__ == "__main__":
    main()
