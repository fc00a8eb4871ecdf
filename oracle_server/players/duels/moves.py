"""The two moves, the same for people, their bots and the house."""

from contextlib import suppress

from bots.protocol.duels import GuessReply
from contest.game.board import MAX_GUESSES, Code, InvalidCode
from oracle_server.base.errors import Refusal, invalid
from oracle_server.database.pool import Database, DatabaseAway
from oracle_server.games.engine import Engine
from oracle_server.games.model import Guess
from oracle_server.games.transcripts import read_transcript
from oracle_server.games.wire import guess_reply
from oracle_server.players.accounts.players import Player
from oracle_server.players.duels import steps
from oracle_server.players.duels.model import Duel
from oracle_server.players.duels.reading import read_duel
from oracle_server.players.duels.rulings import advance, up_to_date


async def make_code(
    database: Database, duel_id: str, maker: Player, text: str | None, *, is_typed: bool = False
) -> None:
    """A random code, if there is no `text`."""
    await up_to_date(database, await read_duel(database, duel_id, maker))
    async with database.transaction() as transaction:
        duel = await steps.lock_duel(transaction, duel_id)
        if duel.move_of(maker) != "code":
            raise _not_your_turn(duel, maker)
        code = None if text is None else _code_in(text, duel, is_typed)
        await steps.set_code(transaction, duel, code, "maker")


async def make_guess(
    database: Database,
    engine: Engine,
    duel_id: str,
    breaker: Player,
    text: str,
    attempt: int | None = None,
    *,
    is_typed: bool = False,
    address: str = "the house",
) -> GuessReply:
    """With its `attempt`, a stored guess gets its verdict again, even after the round."""
    duel = await read_duel(database, duel_id, breaker)
    game_id = _game_to_break(duel, breaker, may_be_over=attempt is not None)
    guess = Guess(game_id, _code_in(text, duel, is_typed), attempt)
    try:
        # The turns are the player's, since a whole class may share one address.
        played = await engine.play_one(guess, ["duel"], address, f"player {breaker.id}")
    except Refusal as refusal:
        if refusal.error in ("already_solved", "out_of_guesses"):
            raise Refusal(409, "not_your_turn", "Your round of guessing is over.") from None
        raise
    made_at = played.made_at
    if made_at is None:
        made_at = (await read_transcript(database, game_id, ["duel"])).times[played.attempt - 1]
    reply = guess_reply(game_id, played.attempt, text, played.verdict, made_at)
    if reply["solution"] or played.attempt == MAX_GUESSES:
        with suppress(DatabaseAway):  # the guess is stored, and the step will be made up for
            await advance(database, duel_id)
    return reply


def _game_to_break(duel: Duel, breaker: Player, *, may_be_over: bool) -> str:
    number = 1 - duel.seats.index(breaker)
    if number > duel.round_number or (game_id := duel.rounds[number].game_id) is None:
        raise _not_your_turn(duel, breaker)
    ending = duel.rounds[number].ending
    if ending is None or may_be_over:
        return game_id
    if ending == "out_of_time":
        raise Refusal(409, "out_of_time", "Your time for guessing has run out.")
    raise _not_your_turn(duel, breaker)


def _code_in(text: str, duel: Duel, is_typed: bool) -> Code:
    pool, length, _ = duel.terms
    try:
        return pool.code_of(pool.tidied(text) if is_typed else text, length)
    except InvalidCode as fault:
        raise invalid("text", "{field} {reason}.", reason=str(fault)) from None


def _not_your_turn(duel: Duel, player: Player) -> Refusal:
    if duel.state != "playing":
        return Refusal(409, "duel_over", "This duel is over.")
    messages = {
        "code": "Your move is to make a code.",
        "guess": "Your move is to guess.",
        None: f"It is the move of {duel.opponent_of(player).name}.",
    }
    return Refusal(409, "not_your_turn", messages[duel.move_of(player)])
