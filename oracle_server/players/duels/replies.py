"""A duel as one of its players may see it. The pages and the house bots see no more than this."""

from bots.protocol.duels import DuelReply, RoundReply
from oracle_server.games.wire import guess_replies
from oracle_server.players.accounts.players import Player
from oracle_server.players.duels.model import Scoresheet
from oracle_server.web.links import Links


def duel_reply(sheet: Scoresheet, viewer: Player, links: Links) -> DuelReply:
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
