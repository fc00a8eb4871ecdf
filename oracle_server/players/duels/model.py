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

    def opponent_of(self, player: Player) -> Player:
        return self.seats[1 - self.seats.index(player)]

    def move_of(self, player: Player) -> Move | None:
        if self.state != "playing":
            return None
        if self.rounds[-1].game_id is None:
            return "code" if player == self.maker else None
        return "guess" if player == self.breaker else None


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
        if self.duel.state != "playing":
            return Step.WAIT
        return rule_on(self.rounds, self.duel.read_at)


def duel_route(duel_id: str) -> str:
    return f"/duels/{duel_id}"
