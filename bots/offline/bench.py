"""Plays a strategy offline, to see how good it is."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from random import Random
from time import perf_counter
from typing import NamedTuple

import numpy as np

from bots.offline.lockstep import play_in_lockstep
from bots.offline.tally import Tally
from bots.strategies.interface import Player, Strategy, jobs_of
from bots.strategies.tree import DecisionTree
from contest import Board, Code, Game, new_game
from contest.competition.plan import BoardPlan
from contest.competition.results import Adjustment, BoardResult, in_units
from contest.competition.skill import luck_of_games
from contest.competition.splits import History, can_be_split
from contest.game.board import MAX_GUESSES, UNIFORM
from contest.generators.built_in import Generator
from contest.generators.sets import codes_of, even_size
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
    generator: Generator = UNIFORM,
    seed: int | None = 0,
    max_guesses: int = MAX_GUESSES,
    on_progress: Callable[[Tally], None] | None = None,
    adjust: bool = False,
    on_game: Callable[[PlayedGame], None] = lambda game: None,
) -> Tally:
    """Play so many games, drawn from the seed, or else one for every code of an even generator.

    With `adjust`, the luck of fair games is measured too.
    `on_game` is told of each game, in the order in which they were dealt.
    """
    tally = Tally(games=0)
    plan = BoardPlan(board.base, board.length, oracle_type, 0, max_guesses, generator=generator)
    play_games(
        *(strategy, plan, tally),
        games=games,
        seed=seed,
        adjust=adjust,
        on_progress=on_progress,
        on_game=on_game,
    )
    return tally


def play_games(
    strategy: Strategy,
    plan: BoardPlan,
    tally: Tally,
    *,
    games: int | None,
    seed: int | None,
    adjust: bool,
    on_progress: Callable[[Tally], None] | None,
    on_game: Callable[[PlayedGame], None],
) -> None:
    """As `bench`, but adds to a tally, with the games that the seed deals after those in it."""
    board, is_fair, first = plan.board, plan.oracle_type == "fair", tally.games
    if (count := even_size(plan.recipe, board) if games is None else games) is None:
        raise ValueError(f"some codes of {board.generator} are likelier, so give a number of games")
    tally.games += count
    tally.is_exact = is_fair and not first and is_exact(strategy, games)
    # Listed boards share the work between games. A walk does not, and is too dear for every code.
    is_listed = can_be_split(plan)
    adjust = adjust and is_fair and (is_listed or (games is not None and plan.recipe.is_uniform))
    unmeasured: list[PlayedGame] = []
    started = perf_counter() - tally.seconds
    for game in _played(strategy, plan, games, _seeds(seed, first, tally.games)):
        tally.count(len(game.history), solved=game.solved)
        tally.attempts += len(game.history)
        tally.seconds = perf_counter() - started
        if not adjust:
            on_game(game)
        elif is_listed:
            unmeasured.append(game)
            if len(unmeasured) == _MEASURED_AT_ONCE or tally.finished == tally.games:
                _take(_with_listed_luck(plan, unmeasured), tally, on_game)
                unmeasured.clear()
        else:
            _take([_with_walked_luck(board, game, f"{seed} {tally.finished}")], tally, on_game)
        started = perf_counter() - tally.seconds  # measuring is not playing
        if on_progress:
            on_progress(tally)
    if adjust:
        result = BoardResult(plan, tally, tally.adjustment)
        tally.adjusted_mean, tally.adjusted_sd = result.adjusted_mean, result.adjusted_deviation


def game_on(plan: BoardPlan, seed: int | None) -> Game:
    if plan.recipe.is_uniform:
        return new_game(plan.board, plan.oracle_type, seed=seed)
    random = Random(None if seed is None else f"oracle {seed}")  # not the bot's own numbers
    return new_game(plan.board, plan.oracle_type, code=plan.recipe.draw(plan.board, random))


def is_exact(strategy: Strategy, games: int | None) -> bool:
    """Whether the mean of so many fair games is the strategy's true one."""
    return games is None and isinstance(strategy, DecisionTree)


def play_out(game: Game, player: Player, max_guesses: int = MAX_GUESSES) -> None:
    """Let the player guess until the game is solved or has that many guesses."""
    for _ in range(len(game.history), max_guesses):
        if game.guess(player(game.history)).full == game.board.length:
            return


def _seeds(seed: int | None, first: int, stop: int) -> Iterator[int]:
    """One for each game."""
    random = Random(seed)
    return islice((random.getrandbits(64) for _ in range(stop)), first, None)


def _codes(plan: BoardPlan, count: int | None, seeds: Iterator[int]) -> Iterator[Code]:
    """The hidden codes of fair games: so many drawn ones, or else every code."""
    if count is None:
        return (tuple(code.tolist()) for code in codes_of(plan.recipe, plan.board))
    return (_code_of(game_on(plan, seed)) for seed in seeds)


def _played(
    strategy: Strategy, plan: BoardPlan, count: int | None, seeds: Iterator[int]
) -> Iterator[PlayedGame]:
    board = plan.board
    if plan.oracle_type != "fair":
        games = (game_on(plan, seed) for seed in seeds)
        return _played_singly(games, strategy, plan.max_guesses)
    codes = _codes(plan, count, seeds)
    if isinstance(strategy, DecisionTree) and strategy.is_for(board):
        return _played_in_lockstep(codes, strategy, plan.max_guesses)
    games = (Game(board, FairOracle(code)) for code in codes)
    return _played_singly(games, strategy, plan.max_guesses)


def _played_singly(
    games: Iterator[Game], strategy: Strategy, max_guesses: int
) -> Iterator[PlayedGame]:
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


def _with_listed_luck(plan: BoardPlan, games: list[PlayedGame]) -> Iterator[PlayedGame]:
    solved = [game.history for game in games if game.solved]
    lucks = iter(luck_of_games(plan.board, solved, recipe=plan.recipe) if solved else ())
    return (game._replace(luck=next(lucks)) if game.solved else game for game in games)


def _with_walked_luck(board: Board, game: PlayedGame, seed: str) -> PlayedGame:
    from contest.sampling.luck import luck_by_walking  # imports Numba

    if not game.solved:
        return game
    random = np.random.default_rng(Random(f"luck {seed}").getrandbits(128))
    return game._replace(luck=sum(luck_by_walking(board, game.code, game.history, random)))


def _take(games: Iterable[PlayedGame], tally: Tally, on_game: Callable[[PlayedGame], None]) -> None:
    for game in games:
        if game.luck is not None:
            sums = Adjustment.of_game(len(game.history), in_units(game.luck))
            tally.adjustment = tally.adjustment.plus(sums)
        on_game(game)


def _code_of(game: Game) -> Code:
    if isinstance(game.oracle, FairOracle):
        return game.oracle.code
    return game.history[-1].guess if game.solved else game.witnesses[0]
