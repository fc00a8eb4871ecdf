"""A strategy as the codebreaker of duels, where guesses are text."""

from collections.abc import Callable
from functools import lru_cache
from threading import Lock

from bots.offline.rehearsal import begin_a_game
from bots.protocol.duels import DuelReply, GuessReply, board_of_terms
from bots.strategies.interface import Player, Strategy
from contest.game.board import Board
from contest.game.pool import Pool
from contest.game.verdict import Turn, Verdict

_BOARDS_REMEMBERED = 8


class Guesser:
    """Plays one round, from wherever it stands."""

    def __init__(self, player: Player, duel: DuelReply, thinking: Lock) -> None:
        self._player = player
        self._thinking = thinking
        self._pool = Pool(duel["pool"])
        self._length = duel["length"]
        self._history: list[Turn] = []
        for guess in duel["rounds"][-1]["guesses"]:
            self.learn(guess)

    @property
    def attempt(self) -> int:
        """Of the next guess."""
        return len(self._history) + 1

    def next_guess(self) -> str:
        with self._thinking:
            return self._pool.text_of(self._player(self._history))

    def learn(self, guess: GuessReply) -> None:
        code = self._pool.code_of(guess["text"], self._length)
        self._history.append(Turn(code, Verdict(guess["exactMatches"], guess["nearMatches"])))


class Breaker:
    """Whatever thinks may be called from any thread: strategies are let in one at a time."""

    def __init__(self, strategy_for: Callable[[Board], Strategy]) -> None:
        self._strategy_for = lru_cache(_BOARDS_REMEMBERED)(strategy_for)
        self._thinking = Lock()

    def rehearse(self, board: Board) -> None:
        """Get the slow start over with before a clock runs. Raises `StrategyError`."""
        with self._thinking:
            begin_a_game(self._strategy_for(board), board)

    def begin(self, duel: DuelReply) -> Guesser:
        with self._thinking:
            return Guesser(
                self._strategy_for(board_of_terms(duel)).new_player(), duel, self._thinking
            )
