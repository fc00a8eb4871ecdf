"""Plays a strategy offline, to see how good it is."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product
from random import Random
from time import perf_counter
from typing import NamedTuple

from bots.offline.lockstep import play_in_lockstep
from bots.offline.tally import Tally
from bots.strategies.interface import Player, Strategy, jobs_of
from bots.strategies.tree import DecisionTree
from contest import Board, Code, Game, new_game
from contest.competition.plan import BoardPlan
from contest.competition.results import Adjustment, BoardResult, SkillResult, in_units
from contest.competition.skill import luck_of_games
from contest.competition.splits import History
from contest.game.board import MAX_GUESSES
from contest.oracles.fair import FairOracle
from contest.oracles.interface import OracleType

_PLAYED_IN_LOCKSTEP = 1_024  # games
_MEASURED_AT_ONCE = 50_000  # games: they share the work, but wait in memory


class PlayedGame(NamedTuple):
    code: Code
    """Against an evil oracle, one that gives all of the game's verdicts."""
    history: History
    solved: bool
    luck: float | None
    """If it was measured."""

    @property
    def counts_as(self) -> float:
        return len(self.history) + (self.luck or 0)


def bench(
    strategy: Strategy,
    board: Board,
    *,
    games: int | None = None,
    oracle_type: OracleType = "fair",
    seed: int | None = 0,
    max_guesses: int = MAX_GUESSES,
    on_progress: Callable[[Tally], None] | None = None,
    adjust: bool = False,
    on_game: Callable[[PlayedGame], None] = lambda game: None,
) -> Tally:
    """Play so many games, drawn from the seed, or else one for every code of the board.

    With `adjust`, the games' luck is measured too, on the boards on which a contest would do so.
    `on_game` is told of each game, in the order in which they were dealt.
    """
    tally = Tally(games=board.size if games is None else games)
    plan = BoardPlan(board.base, board.length, oracle_type, tally.games, max_guesses)
    adjust = adjust and SkillResult.adjusts(plan)
    unmeasured: list[PlayedGame] = []
    adjustment = Adjustment()
    started = perf_counter()
    if isinstance(strategy, DecisionTree) and strategy.is_for(board) and oracle_type == "fair":
        finished = _played_in_lockstep(_codes(board, games, seed), strategy, max_guesses)
    else:
        finished = _played(_dealt(board, oracle_type, games, seed), strategy, max_guesses)
    for game in finished:
        tally.count(len(game.history), solved=game.solved)
        tally.attempts += len(game.history)
        tally.seconds = perf_counter() - started
        if adjust:
            unmeasured.append(game)
        else:
            on_game(game)
        if unmeasured and (len(unmeasured) == _MEASURED_AT_ONCE or tally.finished == tally.games):
            for played in _with_luck(board, unmeasured):
                if played.luck is not None:
                    luck = in_units(played.luck)
                    adjustment = adjustment.plus(Adjustment.of_game(len(played.history), luck))
                on_game(played)
            unmeasured.clear()
            started = perf_counter() - tally.seconds  # measuring is not playing
        if on_progress:
            on_progress(tally)
    if adjust:
        result = BoardResult(plan, tally, adjustment)
        tally.adjusted_mean, tally.adjusted_sd = result.adjusted_mean, result.adjusted_deviation
    return tally


def play_out(game: Game, player: Player, max_guesses: int = MAX_GUESSES) -> None:
    """Let the player guess until the game is solved or has that many guesses."""
    for _ in range(len(game.history), max_guesses):
        if game.guess(player(game.history)).full == game.board.length:
            return


def _played(games: Iterator[Game], strategy: Strategy, max_guesses: int) -> Iterator[PlayedGame]:
    """In their order, though a program may play several at once."""

    def play(game: Game) -> PlayedGame:
        play_out(game, strategy.new_player(), max_guesses)
        return PlayedGame(_code_of(game), game.history, game.solved, None)

    if (jobs := jobs_of(strategy)) == 1:
        yield from map(play, games)
        return
    threads = ThreadPoolExecutor(jobs)
    try:
        under_way = deque(threads.submit(play, game) for game in islice(games, 8 * jobs))
        while under_way:
            yield under_way.popleft().result()
            under_way.extend(threads.submit(play, game) for game in islice(games, 1))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)  # ending the program ends the rest


def _played_in_lockstep(
    codes: Iterator[Code], tree: DecisionTree, max_guesses: int
) -> Iterator[PlayedGame]:
    while some := list(islice(codes, _PLAYED_IN_LOCKSTEP)):
        for code, history in zip(some, play_in_lockstep(tree, some, max_guesses), strict=True):
            yield PlayedGame(code, history, bool(history) and history[-1].wins, None)


def _with_luck(board: Board, games: list[PlayedGame]) -> Iterator[PlayedGame]:
    solved = [game.history for game in games if game.solved]
    lucks = iter(luck_of_games(board, solved) if solved else ())
    return (game._replace(luck=next(lucks)) if game.solved else game for game in games)


def _dealt(
    board: Board, oracle_type: OracleType, count: int | None, seed: int | None
) -> Iterator[Game]:
    if count is None and oracle_type == "fair":
        return (Game(board, FairOracle(code)) for code in _every_code(board))
    random = Random(seed)
    drawn = range(board.size if count is None else count)
    return (new_game(board, oracle_type, seed=random.getrandbits(64)) for _ in drawn)


def _codes(board: Board, count: int | None, seed: int | None) -> Iterator[Code]:
    """Those of the fair games that `_dealt` gives."""
    if count is None:
        return _every_code(board)
    return map(_code_of, _dealt(board, "fair", count, seed))


def _every_code(board: Board) -> Iterator[Code]:
    return product(range(board.base), repeat=board.length)


def _code_of(game: Game) -> Code:
    if isinstance(game.oracle, FairOracle):
        return game.oracle.code
    return game.history[-1].guess if game.solved else game.witnesses[0]
