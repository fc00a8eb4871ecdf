"""A bot's view of one game on a server."""

from collections.abc import Callable, Sequence

from yarl import URL

from bots.client.errors import ContestError
from bots.protocol.games import GameReply, history_of
from contest import Board, Code, InvalidCode, InvalidVerdict, Turn, Verdict, verdict_index


class RemoteGame:
    """A chosen guess stays `pending` until its verdict arrives, so a retry sends the same one."""

    def __init__(self, url: URL, state: GameReply) -> None:
        self.url = url
        self.board = Board(state["base"], state["length"], state["generator"])
        self.max_guesses = state["max_guesses"]
        self.withdrawn = False  # its oracle has lied or was dropped, or its player has resigned
        self.skipped = False  # its oracle does not answer; a later run tries it again
        self.adopt(state)

    def adopt(self, state: GameReply) -> None:
        """Take the server's word for the game, and start afresh from there."""
        self.attempts = state["attempts"]
        self.solved = state["solved"]
        self.history = tuple(map(self._checked, history_of(state)))
        self.pending: Code | None = None
        self.in_doubt = False  # whether the pending guess may have been counted unseen
        self.player: Callable[[Sequence[Turn]], Code] | None = None

    @property
    def finished(self) -> bool:
        return self.solved or self.withdrawn or self.attempts >= self.max_guesses

    def as_request(self) -> dict[str, object]:
        return {"submission": self.pending, "attempt": self.attempts + 1}

    def record(self, verdict: Verdict) -> None:
        assert self.pending is not None, "a verdict answers the pending guess"
        turn = self._checked(Turn(self.pending, verdict))
        self.history += (turn,)
        self.attempts += 1
        self.solved = turn.wins
        self.pending = None
        self.in_doubt = False
        if self.finished:  # an entry has up to 10,000 games: let go of what this one held
            self.history, self.player = (), None

    def _checked(self, turn: Turn) -> Turn:
        try:
            self.board.check(turn.guess)
            verdict_index(turn.verdict, self.board.length)
        except (InvalidCode, InvalidVerdict) as fault:
            raise ContestError(f"the server reported an impossible turn: {fault}") from None
        return turn
