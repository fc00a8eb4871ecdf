"""Gets one verdict out of a remote game, even if the last reply from it was lost."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from yarl import URL

from bots.client.factory import FactoryClient, FactoryFailure, FactoryRefusal
from bots.protocol.games import history_of
from contest.game.board import Code
from contest.game.verdict import Turn, score
from contest.oracles.interface import Answer
from contest.oracles.scrutiny import find_code
from oracle_server.base.errors import Refusal
from oracle_server.database.pool import Database
from oracle_server.factories import store
from oracle_server.games.run import Run

_FORGOTTEN = (404, 410)


@dataclass
class Asking:
    """The count of guesses is ours, so asking a remote oracle twice costs a team nothing.

    Only a winning guess cannot be asked again. Each guess is therefore noted before it goes out:
    if the remote game turns out solved, one of the unanswered guesses is its code, and that code
    answers from then on. None of this needs the other server to know `attempt`.
    """

    client: FactoryClient
    database: Database
    run: Run
    guess: Code

    @cached_property
    def _history(self) -> list[Turn]:
        return self.run.history

    async def ask(self, relayed: store.Relayed) -> Answer:
        game, setup = self.run.game, self.run.game.setup
        uri = relayed.remote_uri
        if uri is None:
            made = await self.client.create(
                URL(relayed.factory_uri), setup.board, setup.oracle_type
            )
            uri = await store.keep_remote(self.database, game.id, str(made))
        try:
            answer = await self._ask_at(URL(uri, encoded=True), relayed.sent)
        except FactoryRefusal as refusal:
            # A remote game can be swapped for a new one only until it has given a verdict.
            if refusal.status not in _FORGOTTEN or await store.forget_if_silent(
                self.database, game.id, uri
            ):
                raise
            return await self._carry_on_alone()
        if not self.run.attempts and not await store.note_answer(self.database, game.id, uri):
            raise FactoryFailure("it has just lost this game")
        return answer

    async def _carry_on_alone(self) -> Answer:
        """The factory has lost the game, so any code that fits its verdicts takes over."""
        board, history = self.run.game.setup.board, self._history
        code = await asyncio.to_thread(find_code, board, history, secrets.token_bytes())
        if code is None:
            raise Refusal(410, "game_void", "This game's oracle has lost it, so it cannot go on.")
        return Answer(score(code, self.guess), witnesses=(code,))

    async def _ask_at(self, remote: URL, sent: Sequence[Code]) -> Answer:
        if self._unanswered(sent) and (recovered := await self._recover(remote)):
            return recovered
        stored = [turn.guess for turn in self._history[: self.run.game.attempts]]
        await store.note_sending(self.database, self.run.game.id, self.guess, stored)
        try:
            return Answer(await self.client.guess(remote, self.guess))
        except FactoryRefusal:
            # A delayed guess, or one from another process, may have won in the meantime.
            if recovered := await self._recover(remote, refused=self.guess):
                return recovered
            raise

    async def _recover(self, remote: URL, refused: Code | None = None) -> Answer | None:
        """An answer from the remote game's state, if that holds one.

        It is the factory's own word or fits all its verdicts, so it can never frame the factory.
        """
        state = await self.client.read(remote)
        if not state["solved"]:
            told = (turn.verdict for turn in history_of(state) if turn.guess == self.guess)
            return next(map(Answer, told), None)
        # Read only now: whichever guess won was noted before it did.
        sent = await store.read_sent(self.database, self.run.game.id)
        latest_first = self._unanswered(sent)[::-1]
        if refused in latest_first:
            latest_first.remove(refused)
        for code in [turn.guess for turn in history_of(state) if turn.wins] or latest_first:
            if code in sent and _fits(code, self._history):
                return Answer(score(code, self.guess), witnesses=(code,))
        if not self._history:
            raise FactoryFailure("it says that the game is solved, but no guess has won")
        return await self._carry_on_alone()

    def _unanswered(self, sent: Sequence[Code]) -> list[Code]:
        answered = {turn.guess for turn in self._history}
        return [guess for guess in sent if guess not in answered]


def _fits(code: Code, history: Sequence[Turn]) -> bool:
    return all(score(code, turn.guess) == turn.verdict for turn in history)
