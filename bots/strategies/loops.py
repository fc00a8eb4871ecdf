"""Stops a bot that goes round in circles, before it has spent a guess on that."""

from collections import deque
from collections.abc import Callable, Sequence
from time import monotonic

from bots.strategies.interface import Player, Strategy, StrategyError, jobs_of
from bots.strategies.own import game_so_far
from contest import Board, Code, Turn, Verdict, format_code

_SURELY_A_LOOP = 1_000
_ENOUGH_FOR_A_SLOW_BOT = 20
_SLOW_SECONDS = 2


class StoppingLoops:
    """A repeated guess has a known verdict, so the bot can be asked offline what it would do next.

    If it comes to a new guess after all, every repeat is played and counted as it chose.
    """

    def __init__(self, strategy: Strategy, board: Board) -> None:
        self.jobs = jobs_of(strategy)
        self._strategy = strategy
        self._board = board

    def new_player(self) -> Player:
        return without_loops(self._strategy.new_player(), self._board)


def without_loops(player: Player, board: Board, clock: Callable[[], float] = monotonic) -> Player:
    chosen = deque[Code]()
    verdicts: dict[Code, Verdict] = {}

    def next_guess(history: Sequence[Turn]) -> Code:
        verdicts.update(history[-1:] if verdicts else history)
        if not chosen:
            chosen.extend(until_a_new_guess(history))
        return chosen.popleft()

    def until_a_new_guess(history: Sequence[Turn]) -> list[Code]:
        guesses, ahead, began = [player(history)], tuple(history), clock()
        while guesses[-1] in verdicts:
            is_slow = clock() - began > _SLOW_SECONDS
            if len(guesses) >= (_ENOUGH_FOR_A_SLOW_BOT if is_slow else _SURELY_A_LOOP):
                raise StrategyError(
                    f"the bot is in a loop: it guessed {format_code(guesses[0], board)} again, "
                    f"and nothing new in {len(guesses):,} tries. None of those was played."
                    f"\n\n{game_so_far(board, history)}"
                )
            ahead += (Turn(guesses[-1], verdicts[guesses[-1]]),)
            guesses.append(player(ahead))
        return guesses

    return next_guess
