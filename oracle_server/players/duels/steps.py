"""The steps of a duel, each inside the transaction of whoever holds the duel's lock."""

from dataclasses import replace
from datetime import timedelta
from typing import Literal

from contest.duels.referee import Ending, Result
from contest.duels.terms import Terms
from contest.game.board import MAX_GUESSES, Code
from oracle_server.base.tokens import new_id
from oracle_server.database.pool import Connection
from oracle_server.games.lifecycle import create_game, draw_setup, move_deadline
from oracle_server.outbox.messages import Message, forget_untold, note_untold, withdraw
from oracle_server.players.accounts.players import Player
from oracle_server.players.duels.model import Duel, duel_route
from oracle_server.players.duels.reading import columns_of, read_duel
from oracle_server.players.duels.records import record_result
from oracle_server.players.notices.subscriptions import Occasion, notify

_CREATE_DUEL = """
    INSERT INTO duels (id, first_id, second_id, rated, pool, length, round_seconds)
    VALUES ($1, $2, $3, $4, $5, $6, $7)
"""

_BEGIN_ROUND = """
    INSERT INTO rounds (duel_id, number, mover_id, deadline)
    VALUES ($1, $2, $3, clock_timestamp() + $4::interval)
"""

_SET_CODE = """
    UPDATE rounds SET mover_id = $2, deadline = $3, game_id = $4, code_from = $5
    WHERE duel_id = $1 AND ending IS NULL
"""

_MOVE_DEADLINE = "UPDATE rounds SET deadline = $2 WHERE duel_id = $1 AND ending IS NULL"

_END_ROUND = "UPDATE rounds SET ending = $2 WHERE duel_id = $1 AND ending IS NULL"

_END_DUEL = "UPDATE duels SET state = $2, winner_id = $3, reason = $4 WHERE id = $1"

_FORGET_ENDED_CHALLENGES = """
    DELETE FROM challenges
    WHERE (challenger_id, opponent_id) IN (($1, $2), ($2, $1)) AND expires_at <= now()
"""

_RUN_OUT_CLOCK = """
    UPDATE rounds SET deadline = least(deadline, clock_timestamp())
    WHERE duel_id = $1 AND ending IS NULL AND mover_id = $2
"""


async def lock_duel(transaction: Connection, duel_id: str) -> Duel:
    await transaction.execute("SELECT FROM duels WHERE id = $1 FOR NO KEY UPDATE", duel_id)
    return await read_duel(transaction, duel_id)  # apart, so as to see what the last holder did


async def begin_duel(
    transaction: Connection, later: Player, earlier: Player, terms: Terms, *, rated: bool
) -> str:
    """The later arrival makes the first code. Returns the duel's id."""
    duel_id, time = new_id(), timedelta(seconds=terms.round_seconds)
    await transaction.execute(
        _CREATE_DUEL, duel_id, later.id, earlier.id, rated, *columns_of(terms)
    )
    await transaction.execute(_BEGIN_ROUND, duel_id, 0, later.id, time)
    people = [each.id for each in (later, earlier) if not each.is_house]
    await note_untold(transaction, people, duel_route(duel_id))
    news: list[tuple[Player, Player, list[Occasion], str]] = [
        (later, earlier, ["match", "turn"], "and make the first code"),
        (earlier, later, ["match"], "who makes the first code"),
    ]
    for player, other, occasions, rest in news:
        body = f"You are playing {other.name}, {rest}."
        message = _about(duel_id, other, "Your Mastermind duel has begun", body)
        await notify(transaction, player, occasions, message, time)
    return duel_id


async def show_at_last(transaction: Connection, duel: Duel, player: Player) -> None:
    """From now on the duel counts for them, so a late look must leave them time to move."""
    await forget_untold(transaction, [player.id], [duel.route])
    current, deadline = duel.rounds[-1], duel.read_at + duel.round_time / 2
    if player == duel.mover and current.deadline < deadline:
        await transaction.execute(_MOVE_DEADLINE, duel.id, deadline)
        if current.game_id:
            await move_deadline(transaction, current.game_id, deadline)


async def set_code(
    transaction: Connection, duel: Duel, code: Code | None, source: Literal["maker", "server"]
) -> None:
    """A random one, if none is given. The breaker's clock starts."""
    setup = draw_setup(duel.terms.board, "fair", MAX_GUESSES)
    setup = replace(setup, code=code or setup.code, pool=duel.terms.pool.characters)
    deadline = duel.read_at + duel.time_for(duel.breaker)
    game_id = await create_game(transaction, "duel", setup, deadline)
    await transaction.execute(_SET_CODE, duel.id, duel.breaker.id, deadline, game_id, source)
    await _call_on_breaker(transaction, duel, f"Break the code of {duel.maker.name}.")
    if source == "server":
        body = f"Your time ran out, so the server drew your code for {duel.breaker.name}."
        message = _about(duel.id, duel.breaker, "Your Mastermind code was drawn", body)
        await notify(transaction, duel.maker, ["turn"], message, duel.round_time)


async def swap_roles(transaction: Connection, duel: Duel, ending: Ending) -> None:
    await transaction.execute(_END_ROUND, duel.id, ending)
    await transaction.execute(
        _BEGIN_ROUND, duel.id, 1, duel.breaker.id, duel.time_for(duel.breaker)
    )
    await _call_on_breaker(transaction, duel, f"Make a code for {duel.maker.name}.")


async def end_duel(transaction: Connection, duel: Duel, ending: Ending, result: Result) -> None:
    state = "void" if result.is_void else "finished"
    winner_id = None if result.winner is None else duel.seats[result.winner].id
    await transaction.execute(_END_ROUND, duel.id, ending)
    await transaction.execute(_END_DUEL, duel.id, state, winner_id, result.reason)
    await withdraw(transaction, duel.route)
    await forget_untold(transaction, [each.id for each in duel.seats], [duel.route])
    # Under the result, they would be taken for the answer to an offer of a rematch.
    await transaction.execute(_FORGET_ENDED_CHALLENGES, *(each.id for each in duel.seats))
    if not result.is_void:
        await record_result(transaction, duel, result.winner)


async def go_on_without(transaction: Connection, duel: Duel, leaver: Player) -> None:
    """The duel ends as it would if they stayed away, only sooner. So leaving changes no result."""
    await transaction.execute(_RUN_OUT_CLOCK, duel.id, leaver.id)
    body = "Make your own moves to finish the duel. Theirs run out of time at once."
    message = _about(duel.id, leaver, "Your Mastermind opponent has deleted their account", body)
    await notify(transaction, duel.opponent_of(leaver), ["match", "turn"], message, duel.round_time)


async def _call_on_breaker(transaction: Connection, duel: Duel, body: str) -> None:
    message = _about(duel.id, duel.maker, "Your turn at Mastermind", body)
    await notify(transaction, duel.breaker, ["turn"], message, duel.round_time)


def _about(duel_id: str, other: Player, title: str, body: str) -> Message:
    return Message(title, body, duel_route(duel_id), duel_route(duel_id), other.id)
