"""The room that a jam entry takes, here and at a commit: `python -m benchmarks.storage COMMIT`.

It is the growth of the whole database for each further entry. Between entries the guesses are
packed and the tables get a plain VACUUM, as a running server and PostgreSQL would see to.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness.checkouts import checked_out
from benchmarks.harness.history import pack
from benchmarks.harness.servers import Server, oracle_server, postgres, sql, url_of

ENTRIES = 6
WARM_UP = 3  # the rows of guesses leave room behind, which later entries use again


def play(server: Server, contest_uri: str, team: str, bot: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if bot == "starter.py":
            Path(folder, bot).write_bytes(server.read(f"{contest_uri}/starters/{bot}"))
            command = [bot, team, "--ranked"]
        else:
            command = ["-m", "bots", "enter", contest_uri, "--team", team, "--strategy", bot]
        subprocess.run(
            [sys.executable, *command],
            cwd=folder,
            env={"HOME": folder},
            check=True,
            capture_output=True,
        )


def bytes_for_an_entry(server: Server, bot: str, *, has_packs: bool) -> float:
    contest = server.call("/newcontest", {"preset": "jam", "admission": "open"})
    sizes = []
    for number in range(WARM_UP + ENTRIES):
        play(server, contest["self"], f"Team {number}", bot)
        if has_packs:
            pack(server.database_url)
        sql(server.database_url, "VACUUM")
        sizes += sql(server.database_url, "SELECT pg_database_size(current_database())")[0]
    return float(sizes[-1] - sizes[WARM_UP - 1]) / ENTRIES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--bot", default="starter.py", help="or a strategy of oracle-bot")
    options = parser.parse_args()
    sizes = []
    with postgres() as cluster_url, checked_out(options.commit) as other:
        for name, checkout in [("here", None), ("there", other)]:
            sql(cluster_url, f"CREATE DATABASE {name}")
            with oracle_server(url_of(cluster_url, name), checkout, rate_limits="off") as server:
                [(has_packs,)] = sql(server.database_url, "SELECT to_regclass('packs') IS NOT NULL")
                sizes.append(bytes_for_an_entry(server, options.bot, has_packs=has_packs))
    here, there = sizes
    print(f"{here:,.0f} bytes here, {there:,.0f} there: {there / here:.1f} times smaller")


if __name__ == "__main__":
    main()
