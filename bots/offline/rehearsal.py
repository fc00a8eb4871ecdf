"""Tries a bot offline in the way in which an entry will play it, before anything is at stake."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import chain
from time import perf_counter
from typing import NamedTuple

from bots.offline.bench import play_out
from bots.strategies.interface import Player, Strategy, StrategyError
from contest import Board, Code, Game, Turn, new_game
from contest.game.board import MAX_GUESSES, UNIFORM

_FIRST_GUESSES = 3
_DRAWN_GAMES = 20
_SECONDS = 2
_LONGEST_SECONDS = 10  # for a slow bot, to get two games that can be played side by side


class Rehearsed(NamedTuple):
    strategy: Strategy
    game: Game


def game_to_rehearse(board: Board, number: int) -> Game:
    """A bot may count on its generator, so it is not tried on codes that it will never meet."""
    if board.generator == UNIFORM or not board.sample:
        return new_game(board, seed=number)
    return new_game(board, code=board.sample[number % len(board.sample)])


def begin_a_game(strategy: Strategy, board: Board) -> None:
    """So that a slow start, or a `StrategyError`, comes now."""
    play_out(game_to_rehearse(board, 0), strategy.new_player(), _FIRST_GUESSES)


def play_until(
    moment: float, clock: Callable[[], float], game: Game, player: Player, max_guesses: int
) -> None:
    while not game.solved and len(game.history) < max_guesses and clock() < moment:
        game.guess(player(game.history))


def rehearse(strategy: Strategy, board: Board) -> list[Rehearsed]:
    """Whole games, one after another, and as many as are quick. The last may be cut short."""
    begin_a_game(strategy, board)
    began, played = perf_counter(), list[Rehearsed]()
    colours = (board.base - 1, 0) if board.generator == UNIFORM else ()
    extremes = (new_game(board, code=[colour] * board.length) for colour in colours)
    for game in chain(extremes, (game_to_rehearse(board, n) for n in range(_DRAWN_GAMES))):
        give_up_at = began + (_SECONDS if played[1:] else _LONGEST_SECONDS)
        play_until(give_up_at, perf_counter, game, strategy.new_player(), MAX_GUESSES)
        played.append(Rehearsed(strategy, game))
        if not game.solved:
            break
    return played


def copes_side_by_side(rehearsed: Sequence[Rehearsed]) -> bool:
    """Whether the same games go as well when they take turns, one guess each.

    A bot that remembers its game between guesses fails here, or needs more guesses.
    """
    waiting = deque(
        (each.strategy.new_player(), Game(each.game.board, each.game.oracle), each.game)
        for each in rehearsed
    )
    before = sum(len(each.game.history) for each in rehearsed)
    spare = before * 1.2 + 2 * before**0.5  # a bot may guess at random
    try:
        while waiting and spare > 0:
            player, game, earlier = waiting.popleft()
            if not game.solved and (earlier.solved or len(game.history) < len(earlier.history)):
                game.guess(player(game.history))
                waiting.append((player, game, earlier))
                spare -= 1
    except StrategyError:
        return False
    return not waiting


class FromTheStart(NamedTuple):
    """For a bot that remembers its game: one that is resumed is first told to it turn by turn."""

    strategy: Strategy

    def new_player(self) -> Player:
        player, told = self.strategy.new_player(), 0

        def next_guess(history: Sequence[Turn]) -> Code:
            nonlocal told
            for turns in range(told, len(history)):
                player(history[:turns])
            told = len(history) + 1
            return player(history)

        return next_guess
