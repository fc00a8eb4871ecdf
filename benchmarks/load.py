"""A full contest's load on one process, beside a bare handler: `python -m benchmarks.load`.

Each round runs everything on a fresh copy of each database. The figures are medians.
"""

import argparse
from collections import defaultdict
from statistics import median

from rich import print as show
from rich.table import Table

from benchmarks.harness.contests import (
    GAMES,
    batches,
    entered_contest,
    single_guesses,
    stored_guesses,
)
from benchmarks.harness.history import add_guesses
from benchmarks.harness.servers import Server, bare_server, oracle_server, postgres, sql, url_of
from benchmarks.harness.wrk import Request, prepared, run_load
from oracle_server.database.access import on_connection
from oracle_server.database.migrate import migrate
from oracle_server.settings import Settings

SECONDS = 5
PAIRS = 5


def singles(server: Server) -> dict[str, float]:
    contest = entered_contest(server, teams=64)
    pairs = []
    with bare_server() as bare:
        for pair in range(PAIRS):  # in turns, as a machine's speed drifts
            share = slice(GAMES * pair // PAIRS, GAMES * (pair + 1) // PAIRS)
            part = list(single_guesses([games[share] for games in contest.entries]))
            pairs.append(
                [run_load(each, part, connections=64, seconds=2) for each in (server, bare)]
            )
    assert stored_guesses(server, contest) >= sum(ours.requests for ours, _ in pairs)
    return {
        "bare handler, requests/s": median(base.per_second for _, base in pairs),
        "  its p99, ms": median(base.p99_ms for _, base in pairs),
        "single guesses/s": median(ours.per_second for ours, _ in pairs),
        "  p99, ms": median(ours.p99_ms for ours, _ in pairs),
        "entering 1,000 games, median ms": median(contest.seconds_to_enter) * 1000,
    }


def in_batches(server: Server) -> dict[str, float]:
    contest = entered_contest(server, teams=100)
    ours = run_load(server, batches(contest.entries), connections=4, seconds=SECONDS)
    # A batch is 200 even if its guesses are refused or repeated.
    assert stored_guesses(server, contest) >= ours.requests * GAMES
    return {"batched guesses/s": ours.per_second * GAMES}


def with_an_audience(server: Server) -> dict[str, float]:
    contest = entered_contest(server, teams=200)
    views = [Request(f"{contest.path}/leaderboard"), Request(contest.path, accept="text/html")]
    seconds = 2 * SECONDS
    with (
        prepared(server, single_guesses(contest.entries), connections=200, seconds=seconds) as bots,
        prepared(server, views, connections=500, seconds=seconds - 1, pause_ms=1000) as viewers,
    ):
        bots.start()
        while server.process.cpu_percent(0.2) < 30:  # wrk first reads a million requests
            pass
        viewers.start()
        played, watched = bots.result(), viewers.result()
    return {
        "200 bots, 500 viewers: guesses/s": played.per_second,
        "  leaderboard p95, ms": watched.p95_ms,
        "  server's peak memory, MB": server.peak_megabytes,
    }


def measure(cluster_url: str, template: str) -> dict[str, float]:
    sql(cluster_url, f"CREATE DATABASE measured TEMPLATE {template} STRATEGY file_copy")
    with oracle_server(url_of(cluster_url, "measured"), entry_games_per_minute=10**6) as server:
        figures = singles(server)
        figures |= in_batches(server)
        figures |= with_an_audience(server)
    sql(cluster_url, "DROP DATABASE measured WITH (FORCE)")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 10], help="stored guesses")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    figures: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    with postgres() as cluster_url:
        for millions in options.millions:
            sql(cluster_url, f"CREATE DATABASE past_{millions}")
            url = url_of(cluster_url, f"past_{millions}")
            on_connection(Settings(database_url=url), migrate)
            add_guesses(url, millions)
        for _ in range(options.rounds):
            for millions in options.millions:
                for name, value in measure(cluster_url, f"past_{millions}").items():
                    figures[name][millions].append(value)
    table = Table("", *(f"{millions} million stored" for millions in options.millions), box=None)
    for name, by_size in figures.items():
        table.add_row(name, *map(_median_and_range, by_size.values()))
        if name in ("single guesses/s", "batched guesses/s"):
            bare = figures["bare handler, requests/s"]
            ratios = (median(by_size[size]) / median(bare[size]) for size in by_size)
            table.add_row("  divided by the bare handler's", *(f"{each:.2f}" for each in ratios))
    show(table)


def _median_and_range(values: list[float]) -> str:
    style = ",.0f" if median(values) >= 10 else ".2f"
    return f"{median(values):{style}} ({min(values):{style}}-{max(values):{style}})"


if __name__ == "__main__":
    main()
