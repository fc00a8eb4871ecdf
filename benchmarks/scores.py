"""How soon a score is ready, and what scoring costs the players: `python -m benchmarks.scores`.

All games of an entry are won in one last batch, so none can be scored while others are played.
The baseline is the processor time that the rules alone need for the same games.
"""

import argparse
import os
import time
from statistics import median

from benchmarks.harness.contests import known_games, unrelated_bot
from benchmarks.harness.servers import Server, oracle_server, postgres, sql
from bots import make_strategy
from bots.offline.bench import play_out
from bots.strategies.interface import Strategy
from contest import Board, new_game
from contest.competition.skill import luck_of_games
from contest.competition.splits import History

SECONDS = 4
ENTRIES = 200
TIMED = {Board(6, 4): 1_000, Board(10, 6): 100}
QUEUED = {Board(6, 4): 100, Board(10, 6): 5}
BOT = "random-consistent"  # its games share the least work

# It locks the entries before their games, as the server does, or the two could deadlock.
_QUEUE_AGAIN = """
    UPDATE games SET awaits_luck = $1
    WHERE entry_id = ANY(ARRAY(SELECT id FROM entries FOR UPDATE))
      AND (awaits_luck OR luck IS NOT NULL)
"""
_WAITING = "SELECT count(*) FROM games WHERE awaits_luck AND solved"


def skill_contest(server: Server, games: dict[Board, int]) -> str:
    boards = [{"base": b.base, "length": b.length, "games": count} for b, count in games.items()]
    return str(server.call("/newcontest", {"boards": boards, "scoring": "skill"})["self"])


def play(server: Server, contest: str, strategies: dict[Board, Strategy]) -> list[History]:
    wanted = {"team_name": os.urandom(4).hex(), "software_version": "1"}
    games = known_games(server, server.call(f"{contest}/entry", wanted)["oracle_URIs"])
    board_of = {board.length: board for board in strategies}
    histories, misses, wins = [], [], []
    for known in games:
        game = new_game(board_of[len(known.code)], code=tuple(known.code))
        play_out(game, strategies[game.board].new_player())
        histories.append(game.history)
        guesses = [{"oracle": known.uri, "submission": turn.guess} for turn in game.history]
        misses += guesses[:-1]
        wins += guesses[-1:]
    for batch in misses, wins:
        server.call("/guesses", {"guesses": batch})
    return histories


def time_a_score(server: Server, board: Board, games: int) -> tuple[float, float]:
    """The seconds until it is on the leaderboard, and the baseline's."""
    contest = skill_contest(server, {board: games})
    histories = play(server, contest, {board: make_strategy(BOT, board)})
    began = time.perf_counter()
    while (row := server.call(f"{contest}/leaderboard")["ranked"][0])["score_pending"]:
        time.sleep(0.1)
    seconds = time.perf_counter() - began
    assert row["solved"] == games
    began = time.process_time()
    luck_of_games(board, histories)
    return seconds, time.process_time() - began


def guess_rate(server: Server, *, scoring: bool) -> float:
    with unrelated_bot(server, SECONDS) as bot:
        sql(server.database_url, _QUEUE_AGAIN, scoring)
        sql(server.database_url, "VACUUM games")
        [(before,)] = sql(server.database_url, _WAITING)
        bot.start()
        rate = bot.result().per_second
    [(after,)] = sql(server.database_url, _WAITING)
    assert before > after > 0 if scoring else before == 0
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = range(parser.parse_args().rounds)
    with postgres() as url, oracle_server(url) as server:
        for board, games in TIMED.items():
            times = [time_a_score(server, board, games) for _ in rounds]
            print(
                f"{games:,} games of {board}: scored in {median(each for each, _ in times):.2f} s, "
                f"at most {max(times)[0]:.2f} s; "
                f"{median(each / baseline for each, baseline in times):.1f} times the baseline",
                flush=True,
            )
    with postgres() as url, oracle_server(url) as server:
        contest = skill_contest(server, QUEUED)
        strategies = {board: make_strategy(BOT, board) for board in QUEUED}
        for _ in range(ENTRIES):
            play(server, contest, strategies)
        ratios = sorted(
            guess_rate(server, scoring=True) / guess_rate(server, scoring=False) for _ in rounds
        )
        print(
            f"while {ENTRIES} entries are being scored, guesses keep {median(ratios):.2f} "
            f"({ratios[0]:.2f}-{ratios[-1]:.2f}) of their rate"
        )


if __name__ == "__main__":
    main()
