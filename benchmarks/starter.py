"""A newcomer's first bots on a jam's boards: `python -m benchmarks.starter [PART]`."""

import asyncio
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from yarl import URL

from benchmarks.harness.guide import with_the_guides_function
from benchmarks.harness.network import Fate, delayed
from benchmarks.harness.parts import run_parts
from benchmarks.harness.servers import Server, oracle_server, postgres
from benchmarks.hosting import ROUND_TRIP, STARTER, hand_in, judges, new_jam, summary

LOSS = 0.01
ROUNDS = 5


class Run(NamedTuple):
    waited: float
    """The time by the clock, less the script's CPU time."""
    requests: int
    lost: int


def cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def ranked_run(server: Server, loss: Fate, chance: random.Random) -> Run:
    contest = URL(new_jam(server, play="remote"))
    fates: list[Fate] = []

    def fate() -> Fate:
        fates.append(loss if chance.random() < LOSS else "arrives")
        return fates[-1]

    with (
        delayed(contest.port or 0, ROUND_TRIP, fate) as port,
        tempfile.TemporaryDirectory() as folder,
    ):
        script = Path(folder, "bot.py")
        script.write_bytes(server.read(f"{contest}/starters/starter.py"))
        script.write_text(script.read_text().replace(str(contest), str(contest.with_port(port))))
        command = [sys.executable, str(script), "Ants", "--ranked"]
        began = time.perf_counter() - cpu_of_children()
        output = subprocess.check_output(command, text=True)
        waited = time.perf_counter() - cpu_of_children() - began
    assert "Solved 400 of 400" in output, output
    return Run(waited, len(fates), len(fates) - fates.count("arrives"))


def network() -> None:
    """The unchanged starter.py enters a jam across a slow network that loses replies."""
    with postgres() as database_url, oracle_server(database_url) as server:
        losses: tuple[Fate, ...] = ("dropped", "silent")
        chance = random.Random(0)
        for loss in losses:
            runs = [ranked_run(server, loss, chance) for _ in range(ROUNDS)]
            ratios = [run.waited / (run.requests * ROUND_TRIP) for run in runs]
            print(
                f"Lost replies are {loss}: it waits {summary([run.waited for run in runs])} s, "
                f"{summary(ratios)} times its requests' round trips. "
                f"Lost in each run: {[run.lost for run in runs]}",
                flush=True,
            )


def guide() -> None:
    """The guide's bot is handed in to a hosted jam."""
    with postgres() as database_url, oracle_server(database_url) as server:
        contest = new_jam(server)
        limit, bot = server.call(contest)["run_seconds"], with_the_guides_function(STARTER)
        with judges(server, contest, 1):
            results = [asyncio.run(hand_in(contest, f"Team {n}", bot)) for n in range(3)]
    for boards in zip(*(result["boards"] for result in results), strict=True):
        means = [board["mean"] or 0 for board in boards]
        print(f"{boards[0]['base']}x{boards[0]['length']}: {summary(means)} guesses")
    seconds = [sum(use["cpu_seconds"] for use in result["usage"]) for result in results]
    print(f"CPU time: {summary(seconds)} s, {summary([s / limit for s in seconds])} of the limit")


if __name__ == "__main__":
    run_parts(__doc__, network, guide)
