"""How soon a hosted bot has its score, and how much a second judge helps. Needs bubblewrap."""

import asyncio
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

from benchmarks.harness.servers import Server, oracle_server, postgres, sql
from bots.protocol.hosting import SubmissionReply
from bots.submitting import Source, submit_source

ROUNDS = 3
TOKEN = "the-benchmarks-own-token"
BOTS_IN_THE_QUEUE = 8

STARTER = files("bots.starters").joinpath("programs/bot.py").read_text("utf-8")
BUSY = STARTER.replace("    guess, position,", "    sum(range(200_000))\n    guess, position,")


def new_contest(server: Server, games: int) -> str:
    rules = {"play": "hosted", "scoring": "skill", "ranked_entry": "latest"}
    board = {"base": 6, "length": 4, "games": games}
    return str(server.call("/newcontest", {**rules, **board, "organiser_token": TOKEN})["self"])


@contextmanager
def judges(server: Server, contest: str, count: int) -> Iterator[None]:
    """They are idle and asking for work by the time that the block begins."""
    command = [sys.executable, "-m", "bots.cli", "judge", contest, "--token", TOKEN]
    started = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(count)]
    query = "SELECT FROM judges WHERE contest_id = $1"
    try:
        while len(sql(server.database_url, query, contest.rpartition("/")[2])) < count:
            assert all(each.poll() is None for each in started), "a judge did not start"
            time.sleep(0.2)
        yield
    finally:
        for each in started:
            each.terminate()
            each.wait()


async def hand_in(contest: str, team: str, text: str) -> SubmissionReply:
    result = await submit_source(
        contest,
        Source("bot.py", text.encode()),
        team=team,
        team_token=f"the-token-of-{team}",
    )
    assert result["solved"] == result["games"], result["log"]
    return result


def seconds_to_scores(
    server: Server, text: str, *, games: int, teams: int, judged_by: int
) -> float:
    contest = new_contest(server, games)

    async def hand_in_all() -> None:
        await asyncio.gather(*(hand_in(contest, f"Team {n}", text) for n in range(teams)))

    with judges(server, contest, judged_by):
        began = time.perf_counter()
        asyncio.run(hand_in_all())
        return time.perf_counter() - began


def seconds_offline(games: int) -> float:
    """The same bot under `oracle-bot bench`, with no server and no sandbox."""
    bot = f"run:{sys.executable} {files('bots.starters').joinpath('programs/bot.py')}"
    command = [sys.executable, "-m", "bots.cli", "bench", "--strategy", bot, "--games", str(games)]
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def summary(figures: list[float]) -> str:
    return f"{statistics.median(figures):.2f} ({min(figures):.2f} to {max(figures):.2f})"


def main() -> None:
    with postgres() as database_url, oracle_server(database_url, rate_limits="off") as server:
        hosted, ratios = [], []
        for _ in range(ROUNDS):
            hosted.append(seconds_to_scores(server, STARTER, games=300, teams=1, judged_by=1))
            ratios.append(hosted[-1] / seconds_offline(300))
        print(f"From handing in the starter to its score on 300 games: {summary(hosted)} s")
        print(f"As a ratio to `oracle-bot bench` of the same bot: {summary(ratios)}")
        queue = {"games": 100, "teams": BOTS_IN_THE_QUEUE}
        rounds = [
            [seconds_to_scores(server, BUSY, **queue, judged_by=count) for count in (1, 2)]
            for _ in range(ROUNDS)
        ]
        for count, seconds in enumerate(zip(*rounds, strict=True), start=1):
            print(f"{BOTS_IN_THE_QUEUE} busy bots, judged by {count}: {summary(list(seconds))} s")
        print(
            f"Two judges against one: {summary([one / two for one, two in rounds])} times as fast"
        )


if __name__ == "__main__":
    main()
