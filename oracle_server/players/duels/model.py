"""Duels as the server handles them."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from bots.protocol.duels import Move, State
from contest.duels.referee import Ending, Reason, Result, Round, Step, rule_on
from contest.duels.terms import Terms
from oracle_server.games.transcripts import Transcript
from oracle_server.players.accounts.players import Player


class StoredRound(NamedTuple):
    deadline: datetime
    game_id: str | None
    code_from: Literal["maker", "server"] | None
    ending: Ending | None


class Duel(NamedTuple):
    """A duel at one moment, without its codes and guesses."""

    id: str
    seats: tuple[Player, Player]
    """A round's maker sits at its number."""
    terms: Terms
    rated: bool
    state: State
    winner: Player | None
    reason: Reason | None
    created_at: datetime
    rounds: list[StoredRound]
    read_at: datetime
    untold_ids: list[int]
    """Of the players whom nothing has told that it has begun."""

    @property
    def route(self) -> str:
        return duel_route(self.id)

    @property
    def round_time(self) -> timedelta:
        return timedelta(seconds=self.terms.round_seconds)

    @property
    def round_number(self) -> int:
        """Of the latest round, from 0."""
        return len(self.rounds) - 1

    @property
    def maker(self) -> Player:
        return self.seats[self.round_number]

    @property
    def breaker(self) -> Player:
        return self.seats[1 - self.round_number]

    @property
    def mover(self) -> Player:
        return self.breaker if self.rounds[-1].game_id else self.maker

    def opponent_of(self, player: Player) -> Player:
        return self.seats[1 - self.seats.index(player)]

    def time_for(self, player: Player) -> timedelta:
        """Nobody is kept waiting for a move that cannot come."""
        return timedelta() if player.is_deleted else self.round_time

    def is_known_to(self, player: Player) -> bool:
        return player.id not in self.untold_ids

    def is_news_to(self, player: Player) -> bool:
        """They do not know of it, and it is not too late for them to play."""
        is_too_late = player == self.mover and self.read_at >= self.rounds[-1].deadline
        return not (self.is_known_to(player) or is_too_late)

    def waits_for(self, player: Player) -> bool:
        """It is their move, or the duel has only just begun."""
        return bool(self.move_of(player)) or self.rounds[0].game_id is None

    def move_of(self, player: Player) -> Move | None:
        if self.state != "playing" or player != self.mover:
            return None
        return "guess" if self.rounds[-1].game_id else "code"


class Scoresheet(NamedTuple):
    """A duel with its secrets. Only `duel_reply` decides who sees them."""

    duel: Duel
    games: list[Transcript | None]
    """For each round, once its code is set."""

    @property
    def rounds(self) -> list[Round]:
        return [
            Round(stored.deadline, stored.code_from, game.turns, game.times)
            if game
            else Round(stored.deadline)
            for stored, game in zip(self.duel.rounds, self.games, strict=True)
        ]

    @property
    def ruling(self) -> Step | Result:
        """What is due, and has not been carried out yet."""
        duel = self.duel
        if duel.state != "playing":
            return Step.WAIT
        return rule_on(self.rounds, duel.read_at, is_unseen=not duel.is_known_to(duel.mover))


def duel_route(duel_id: str) -> str:
    return f"/duels/{duel_id}"
