"""What a huge contest's viewers cost everybody else: `python -m benchmarks.standings`.

One viewer has the leaderboard open, one the projector, and one fetches the JSON every
second. A team enters and plays every second, so the standings keep changing. An unrelated bot
plays with and without the viewers in turns. In the first round they meet a server that has yet to
read the contest.
"""

import argparse
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median

from yarl import URL

from benchmarks.harness.contests import known_games, unrelated_bot
from benchmarks.harness.history import add_entries
from benchmarks.harness.servers import Server, oracle_server, postgres
from benchmarks.harness.viewers import audience
from benchmarks.harness.wrk import Result

SECONDS = 8
GAMES = 10
PLAYING_TEAMS = 20
RULES = {
    "classic": {},
    "skill and latest": {"scoring": "skill", "ranked_entry": "latest"},
}


@contextmanager
def every_second(do: Callable[[], object]) -> Iterator[None]:
    leaving = threading.Event()

    def repeat() -> None:
        while not leaving.wait(1):
            do()

    with ThreadPoolExecutor(1) as thread:
        repeating = thread.submit(repeat)
        try:
            yield
        finally:
            leaving.set()
            repeating.result()


def enter_and_win(server: Server, path: str, is_latest: bool) -> None:
    team = f"Playing {int(time.time()) % PLAYING_TEAMS}"
    wanted = {"team_name": team, "software_version": os.urandom(4).hex()}
    entry = server.call(f"{path}/entry", wanted | {"team_token": team * 3} if is_latest else wanted)
    games = known_games(server, entry["oracle_URIs"])
    wins = [{"oracle": game.uri, "submission": list(game.code)} for game in games]
    server.call("/guesses", {"guesses": wins})


def alone(server: Server) -> Result:
    with unrelated_bot(server, SECONDS) as bot:
        bot.start()
        return bot.result()


def beside_viewers(server: Server, path: str) -> Result:
    streams = [f"{path}/leaderboard/events", f"{path}/projector/events"]
    with unrelated_bot(server, SECONDS) as bot:
        bot.start()
        with every_second(lambda: server.read(f"{path}/leaderboard")), audience(server, streams):
            return bot.result()


def measure(server: Server, path: str, is_latest: bool, rounds: int) -> None:
    with every_second(lambda: enter_and_win(server, path, is_latest)):
        cold_alone, cold = alone(server), beside_viewers(server, path)
        warm = [(alone(server), beside_viewers(server, path)) for _ in range(rounds)]
    ratios = sorted(watched.per_second / unwatched.per_second for unwatched, watched in warm)
    longest = [max(result.longest_ms for result in side) for side in zip(*warm, strict=True)]
    whole, page = (server.read(f"{path}/leaderboard{query}") for query in ("", "?page=1"))
    print(
        f"  while the contest is first read: {cold.per_second / cold_alone.per_second:.2f} of its "
        f"rate, longest wait {cold.longest_ms:.0f} ms\n"
        f"  from then on: {median(ratios):.2f} ({ratios[0]:.2f}-{ratios[-1]:.2f}), longest wait "
        f"{longest[1]:.0f} ms; {longest[0]:.0f} ms without viewers\n"
        f"  the JSON has {len(whole) / 1e6:.1f} MB, one of 100 rows {len(page) / 1e3:.0f} kB; "
        f"peak memory {server.peak_megabytes:.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=2_000)
    parser.add_argument("--entries", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--rules", nargs="+", choices=RULES, default=list(RULES))
    options = parser.parse_args()
    for name in options.rules:
        most_teams = options.teams + PLAYING_TEAMS
        with postgres() as url, oracle_server(url, max_teams=most_teams) as server:
            wanted = {"base": 6, "length": 4, "games": GAMES, **RULES[name]}
            contest = URL(server.call("/newcontest", wanted)["self"])
            add_entries(url, contest.name, options.teams, options.entries)
            print(f"{name}, {options.teams:,} teams of {options.entries} entries:")
            measure(server, contest.path, "ranked_entry" in wanted, options.rounds)
            with oracle_server(url) as idle:
                began = time.perf_counter()
                idle.read(f"{contest.path}/leaderboard?page=1")
                print(f"  an idle server's first reading: {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    main()
