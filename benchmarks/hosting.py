"""What hosting costs, and what it must not depend on: `python -m benchmarks.hosting [PART]`."""

import asyncio
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from importlib.resources import files

from yarl import URL

from benchmarks.harness.network import delayed
from benchmarks.harness.parts import run_parts
from benchmarks.harness.servers import Server, oracle_server, postgres, sql
from bots.client.errors import ContestError
from bots.judge.contestant import Contestant, play_out
from bots.judge.log import Log
from bots.judge.sandbox import Sandbox
from bots.protocol import languages
from bots.protocol.hosting import LIMITS, SubmissionReply
from bots.submitting import Source, submit_source
from contest import Board, new_game
from oracle_server.process.server import raise_open_file_limit

ROUNDS = 3
TOKEN = "the-benchmarks-own-token"
BOTS_IN_THE_QUEUE = 8
RUSHING_TEAMS, RUSH_SECONDS = 1_000, 60
BUSY_NEIGHBOURS = 40
ROUND_TRIP = 0.16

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
    command += ["--language", "python"]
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


def queue() -> None:
    """How soon a bot has its score, and how much a second judge helps."""
    with postgres() as database_url, oracle_server(database_url, rate_limits="off") as server:
        hosted, ratios = [], []
        for _ in range(ROUNDS):
            hosted.append(seconds_to_scores(server, STARTER, games=300, teams=1, judged_by=1))
            ratios.append(hosted[-1] / seconds_offline(300))
        print(f"From handing in the starter to its score on 300 games: {summary(hosted)} s")
        print(f"As a ratio to `oracle-bot bench` of the same bot: {summary(ratios)}")
        sizes = {"games": 100, "teams": BOTS_IN_THE_QUEUE}
        rounds = [
            [seconds_to_scores(server, BUSY, **sizes, judged_by=count) for count in (1, 2)]
            for _ in range(ROUNDS)
        ]
        for count, seconds in enumerate(zip(*rounds, strict=True), start=1):
            print(f"{BOTS_IN_THE_QUEUE} busy bots, judged by {count}: {summary(list(seconds))} s")
        print(
            f"Two judges against one: {summary([one / two for one, two in rounds])} times as fast"
        )


def new_jam(server: Server, **fields: object) -> str:
    jam = {"preset": "jam", "play": "hosted", "admission": "open", "organiser_token": TOKEN}
    return str(server.call("/newcontest", jam | fields)["self"])


async def rush_at(contest: str) -> tuple[list[float], list[str]]:
    """The seconds that each hand-in took, and whatever went wrong or had to be tried again."""
    seconds, troubles = [], []

    async def team(number: int) -> None:
        await asyncio.sleep(RUSH_SECONDS * number / RUSHING_TEAMS)
        began, name = time.perf_counter(), f"Team {number}"

        def hear(notice: str) -> None:
            if notice.startswith("Follow it"):
                seconds.append(time.perf_counter() - began)
            elif notice.startswith("Trying again"):
                troubles.append(notice)

        source = Source("bot.py", f"{STARTER}# {name}".encode())
        try:
            await submit_source(contest, source, team=name, team_token=name * 3, on_notice=hear)
        except ContestError as error:
            troubles.append(str(error))

    teams = [asyncio.create_task(team(number)) for number in range(RUSHING_TEAMS)]
    await asyncio.wait(teams, timeout=RUSH_SECONDS + 5)
    return seconds, troubles


def rush() -> None:
    """The last minute of a jam on a new database, with default limits and a judge at work."""
    raise_open_file_limit()
    with postgres() as database_url, oracle_server(database_url) as server:
        contest = new_jam(server)
        with judges(server, contest, 1):
            ending = "UPDATE contests SET freezes_at = NULL, ends_at = now() + $1::interval"
            sql(database_url, ending, timedelta(seconds=RUSH_SECONDS + 0.5))
            seconds, troubles = asyncio.run(rush_at(contest))
    cuts = statistics.quantiles(seconds, n=100)
    print(
        f"{len(seconds):,} of {RUSHING_TEAMS:,} hand-ins taken, {len(troubles)} refusals. "
        f"Median {cuts[49]:.3f} s, p99 {cuts[98]:.3f} s, longest {max(seconds):.3f} s",
        *set(troubles),
    )


def neighbours() -> None:
    """A bot that needs 0.7 s for a guess, alone and beside busy processes."""
    sandbox = Sandbox()
    timing = "import timeit; print(timeit.timeit(lambda: sum(range(10**7)), number=5) / 5)"
    steps = round(0.7 / float(sandbox.ask(f"python3 -c '{timing}'") or 0) * 10**7)
    thinking = f"    sum(range({steps} if len(history) == 1 else 0))\n    guess, position,"
    text = STARTER.replace("    guess, position,", thinking)
    source = languages.Source({"bot.py": text.encode()}, "bot.py")

    def measured(busy: int) -> tuple[float, float, str]:
        with ExitStack() as stack:
            bot = stack.enter_context(closing(Contestant(source, sandbox, LIMITS, Log(1_000))))
            bot.build()
            for _ in range(busy):
                loop = ["sh", "-c", "while :; do :; done"]
                stack.callback(
                    stack.enter_context(subprocess.Popen(loop, start_new_session=True)).kill
                )
            began = time.perf_counter()
            for _, run in bot.runs([Board(6, 4)]):
                play_out(run, new_game(run.board, seed=0), 100)
            [use] = bot.usage
            return use["cpu_seconds"], time.perf_counter() - began, use["outcome"]

    # A virtual machine's speed drifts, so both sides are spread over about the same time.
    alone, beside = [], []
    for _ in range(6):
        alone += [measured(0) for _ in range(12)]
        beside.append(measured(BUSY_NEIGHBOURS))
    for name, place in [("CPU time", 0), ("Time by the clock", 1)]:
        quiet, busy = ([each[place] for each in side] for side in (alone, beside))
        ratio = statistics.mean(busy) / statistics.mean(quiet)
        print(f"{name}: {summary(quiet)} s alone, {summary(busy)} s beside them; {ratio:.2f} times")
    print("Its outcomes:", *{each[2] for each in alone + beside})


def distance() -> None:
    """The starter's jam entry, judged on loopback and across a slow network."""
    took = "SELECT extract(epoch FROM judged_at - claimed_at) FROM submissions ORDER BY id DESC"
    with postgres() as database_url, oracle_server(database_url) as server:

        def seconds_with(round_trip: float) -> float:
            contest = URL(new_jam(server))
            with (
                delayed(contest.port or 0, round_trip) as port,
                judges(server, str(contest.with_port(port)), 1),
            ):
                asyncio.run(hand_in(str(contest), "Ants", STARTER))
            return float(sql(database_url, took)[0][0])

        seconds_with(0)  # the server compiles what measures luck
        rounds = [(seconds_with(0), seconds_with(ROUND_TRIP)) for _ in range(ROUNDS)]
    print(f"On loopback: {summary([near for near, _ in rounds])} s")
    ratios = [far / near for near, far in rounds]
    print(f"With round trips of {ROUND_TRIP * 1000:g} ms: {summary(ratios)} times as long")


if __name__ == "__main__":
    run_parts(__doc__, queue, rush, neighbours, distance)
