"""What `oracle-bot bench` adds to a program's own time: `python -m benchmarks.programs`.

The baseline is a bare Python loop that sends the same lines to the same C++ starter, and reads the
answers. The two take turns.
"""

import subprocess
import tempfile
import time
from importlib.resources import files
from pathlib import Path
from statistics import median

from bots import bench
from bots.commands.generators import plan_option
from bots.commands.scheduling import ready_to_bench
from bots.offline.bench import PlayedGame
from bots.strategies.bot import Bot
from contest import Board

BOARD = Board(6, 4)
ROUNDS = 9


def lines_of(game: PlayedGame) -> list[bytes]:
    turns = [" ".join(map(str, guess + verdict)) for guess, verdict in game.history]
    heads = (f"{BOARD.base} {BOARD.length} {count}" for count in range(len(turns)))
    return [" ".join([head, *turns[:count]]).encode() + b"\n" for count, head in enumerate(heads)]


def bare_rate(program: Path, lines: list[bytes]) -> float:
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin
        assert process.stdout
        began = time.perf_counter()
        for line in lines:
            process.stdin.write(line)
            process.stdin.flush()
            process.stdout.readline()
        return len(lines) / (time.perf_counter() - began)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "bot"), files("bots.starters") / "programs/bot.cpp"
        subprocess.run(["g++", "-O2", "-o", program, str(source)], check=True)
        rates = []
        for _ in range(ROUNDS):
            games: list[PlayedGame] = []
            with Bot(f"run:{program}", print) as bot:
                tally = bench(
                    ready_to_bench(bot, plan_option(BOARD, "uniform")),
                    BOARD,
                    adjust=True,
                    on_game=games.append,
                )
            lines = [line for game in games for line in lines_of(game)]
            rates.append((tally.attempts / tally.seconds, bare_rate(program, lines)))
    ratios = sorted(ours / bare for ours, bare in rates)
    ours, bare = map(median, zip(*rates, strict=True))
    print(
        f"bench: {ours:,.0f} guesses/s; the bare loop: {bare:,.0f}; "
        f"ratio {median(ratios):.2f} ({ratios[0]:.2f}-{ratios[-1]:.2f})"
    )


if __name__ == "__main__":
    main()
