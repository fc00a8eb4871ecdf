"""The JSON of duels, the lobby, challenges, profiles and rankings."""

from datetime import datetime
from typing import Literal

from typing_extensions import TypedDict

from bots.protocol.duels import ChallengeReply, DuelReply, RoundReply, TermsReply
from contest.duels.terms import Terms
from oracle_server.games.wire import guess_replies
from oracle_server.players.accounts.players import Player
from oracle_server.players.duels.challenges import Challenge
from oracle_server.players.duels.lobby import Waiter
from oracle_server.players.duels.model import Duel, Scoresheet
from oracle_server.players.duels.preferences import Wish
from oracle_server.players.duels.records import DuelRecord
from oracle_server.web.links import Links


class WishReply(TermsReply):
    min_rating: int | None
    max_rating: int | None


class WaiterReply(WishReply):
    name: str
    rating: int
    expires_at: datetime


class LobbyReply(TypedDict):
    waiting: list[WaiterReply]


class ScoreReply(TypedDict):
    wins: int
    ties: int
    losses: int
    rating: int
    rated: bool
    """Whether any of the duels was. If not, the rating is that of a new player."""


class RecordReply(ScoreReply):
    pool_size: int
    length: int


class RankingReply(ScoreReply):
    rank: int
    name: str


class RankingsReply(TypedDict):
    pool_size: int
    length: int
    rankings: list[RankingReply]
    next: str | None


class PastDuelReply(TypedDict):
    """Anybody may see this much, and so it has no address, code or guess."""

    opponent: str
    pool_size: int
    length: int
    rated: bool
    result: Literal["win", "tie", "loss"]
    created_at: datetime


class PlayerReply(TypedDict):
    self: str
    name: str


class PlayersReply(TypedDict):
    players: list[PlayerReply]
    next: str | None


class ProfileReply(PlayerReply):
    records: list[RecordReply]
    duels: list[PastDuelReply]


def terms_reply(terms: Terms) -> TermsReply:
    pool, length, round_seconds = terms
    return {"pool": pool.characters, "length": length, "round_seconds": round_seconds}


def wish_reply(wish: Wish) -> WishReply:
    return {**terms_reply(wish.terms), "min_rating": wish.min_rating, "max_rating": wish.max_rating}


def waiter_reply(waiter: Waiter) -> WaiterReply:
    player, wish, rating, expires_at = waiter
    return {"name": player.name, "rating": rating, **wish_reply(wish), "expires_at": expires_at}


def challenge_reply(challenge: Challenge, links: Links) -> ChallengeReply:
    return {
        "self": links.uri(challenge.route),
        "challenger": challenge.challenger.name,
        "opponent": challenge.opponent.name,
        **terms_reply(challenge.terms),
        "expires_at": challenge.expires_at,
    }


def score_reply(score: DuelRecord) -> ScoreReply:
    wins, ties, losses, rating, rated = score
    return {"wins": wins, "ties": ties, "losses": losses, "rating": rating, "rated": rated}


def past_duel_reply(duel: Duel, player: Player) -> PastDuelReply:
    return {
        "opponent": duel.opponent_of(player).name,
        "pool_size": len(duel.terms.pool),
        "length": duel.terms.length,
        "rated": duel.rated,
        "result": "tie" if duel.winner is None else "win" if duel.winner == player else "loss",
        "created_at": duel.created_at,
    }


def duel_reply(sheet: Scoresheet, viewer: Player, links: Links) -> DuelReply:
    """As one of its players may see it. The pages and the house bots see no more than this."""
    duel = sheet.duel
    return {
        "self": links.uri(duel.route),
        "id": duel.id,
        "created_at": duel.created_at,
        "opponent": duel.opponent_of(viewer).name,
        "pool": duel.terms.pool.characters,
        "length": duel.terms.length,
        "round_seconds": duel.terms.round_seconds,
        "rated": duel.rated,
        "state": duel.state,
        "your_move": duel.move_of(viewer),
        "winner": duel.winner.name if duel.winner else None,
        "reason": duel.reason,
        "rounds": [_round_reply(sheet, number, viewer) for number in range(len(duel.rounds))],
    }


def _round_reply(sheet: Scoresheet, number: int, viewer: Player) -> RoundReply:
    duel, game = sheet.duel, sheet.games[number]
    stored, maker, pool = duel.rounds[number], duel.seats[number], duel.terms.pool
    reply = RoundReply(
        maker=maker.name,
        breaker=duel.opponent_of(maker).name,
        deadline=stored.deadline,
        code_set=game is not None,
        code_drawn=stored.code_from == "server",
        ending=stored.ending,
        guesses=guess_replies(game.game.id, pool, game.turns, game.times) if game else [],
    )
    if game and (code := game.game.setup.code) and (viewer == maker or stored.ending):
        reply["text"] = pool.text_of(code)
    if (played := sheet.rounds[number]).turns:
        reply["seconds"], reply["points"] = played.seconds, played.points
    return reply
