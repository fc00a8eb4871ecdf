"""A strategy as the codebreaker of duels, where guesses are text."""

from collections.abc import Callable
from functools import lru_cache
from threading import Lock

from bots.benching import rehearse
from bots.duelling.wire import DuelState
from bots.strategies.interface import Player, Strategy
from contest.game.board import Board
from contest.game.pool import Pool
from contest.game.verdict import Turn, Verdict

_BOARDS_REMEMBERED = 8


class Guesser:
    """Plays one round, from wherever it stands."""

    def __init__(self, player: Player, duel: DuelState, thinking: Lock) -> None:
        self._player = player
        self._thinking = thinking
        self._pool = Pool(duel.pool)
        self._length = duel.length
        self._history: list[Turn] = []
        for guess in duel.rounds[-1].guesses:
            self.learn(guess.text, guess.full, guess.partial)

    @property
    def attempt(self) -> int:
        """Of the next guess."""
        return len(self._history) + 1

    def next_guess(self) -> str:
        with self._thinking:
            return self._pool.text_of(self._player(self._history))

    def learn(self, text: str, full: int, partial: int) -> None:
        self._history.append(Turn(self._pool.code_of(text, self._length), Verdict(full, partial)))


class Breaker:
    """Whatever thinks may be called from any thread: strategies are let in one at a time."""

    def __init__(self, strategy_for: Callable[[Board], Strategy]) -> None:
        self._strategy_for = lru_cache(_BOARDS_REMEMBERED)(strategy_for)
        self._thinking = Lock()

    def rehearse(self, board: Board) -> None:
        """Get the slow start over with before a clock runs. Raises `StrategyError`."""
        with self._thinking:
            rehearse(self._strategy_for(board), board)

    def begin(self, duel: DuelState) -> Guesser:
        with self._thinking:
            return Guesser(self._strategy_for(duel.board).new_player(), duel, self._thinking)
