import os
import signal
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.processes import call, eventually, is_alive, status_of

CLASSIC = {"base": 6, "length": 4}


def workers_of(server):
    children = filter(is_alive, psutil.Process(server.process.pid).children())
    return set(filter(is_worker, children))


def is_worker(process):
    with suppress(psutil.NoSuchProcess):  # it has just been killed
        return "spawn_main" in " ".join(process.cmdline())
    return False


def test_workers_share_games_and_metrics_and_stop_on_ctrl_c(start_server, database_url):
    server = start_server("--workers", 2, "--database-url", database_url)
    first, second = workers = workers_of(server)
    oracle = call(f"{server.url}/neworacle", CLASSIC | {"oracle_type": "evil"})["self"]

    for resting in (first, second, first):  # so that the other one must answer
        resting.suspend()
        try:
            call(oracle, {"submission": [0, 0, 1, 1]})
        finally:
            resting.resume()

    assert call(oracle)["attempts"] == 3
    with urllib.request.urlopen(f"{server.url}/metrics") as metrics:
        assert b"oracle_guesses_per_commit_sum 3.0" in metrics.read()
    os.killpg(server.process.pid, signal.SIGINT)  # a terminal signals the whole group
    assert server.process.wait() == 0
    assert not any(map(is_alive, workers))
    assert "Traceback" not in server.log


def test_dead_workers_are_replaced_and_none_outlives_a_killed_server(start_server, database_url):
    server = start_server("--workers", 2, "--database-url", database_url)
    victims = workers_of(server)
    metrics_folder = Path(next(iter(victims)).environ()["PROMETHEUS_MULTIPROC_DIR"])

    for victim in victims:
        victim.kill()
    eventually(lambda: len(workers_of(server) - victims) == 2, "two new workers")
    eventually(lambda: status_of(f"{server.url}/healthz") == 200, "a new worker to answer")

    family = server.descendants()
    server.kill()
    eventually(lambda: not any(map(is_alive, family)), "the workers to end")
    assert status_of(f"{server.url}/healthz") is None
    assert not metrics_folder.exists()
