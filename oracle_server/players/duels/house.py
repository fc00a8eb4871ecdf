"""The server's own bots. They see a duel only as it would be sent to any other player."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from bots.duelling.breaker import Breaker
from bots.strategies.catalogue import make_strategy
from bots.strategies.interface import Strategy
from contest.competition.names import name_key
from contest.game.board import Board
from oracle_server.base.errors import Refusal
from oracle_server.database.pool import Database
from oracle_server.games.engine import Engine
from oracle_server.players.accounts.players import (
    HOUSE_MARK,
    Player,
    create_player,
    find_player,
    profile_route,
)
from oracle_server.players.duels.moves import make_code, make_guess
from oracle_server.players.duels.reading import read_duel
from oracle_server.players.duels.rulings import up_to_date
from oracle_server.players.duels.wire import duel_reply
from oracle_server.web.links import Links

MAX_SEARCHED_CODES = 10_000  # on larger boards every house bot plays the `large` strategy
EFFORT = 0.1  # of `large`, since house bots think on the server's time
SLICE_SECONDS = 0.2  # then the next duel has its turn

# The duel that was served longest ago comes first.
_CLAIM = """
    UPDATE rounds SET claimed_until = now() + interval '10 seconds'
    FROM players
    WHERE players.id = mover_id AND (duel_id, number) = (
        SELECT duel_id, number FROM rounds
        WHERE ending IS NULL AND (claimed_until > now()) IS NOT TRUE
          AND mover_id = ANY(ARRAY(SELECT id FROM players WHERE name_key = ANY($1)))
        ORDER BY claimed_until NULLS FIRST
        LIMIT 1
        FOR NO KEY UPDATE SKIP LOCKED
    )
    RETURNING duel_id, number, players.id, players.name
"""

_RELEASE = "UPDATE rounds SET claimed_until = now() WHERE duel_id = $1 AND number = $2"


class HouseBot(NamedTuple):
    name: str
    strategy: str
    description: str

    @property
    def route(self) -> str:
        return profile_route(self.name)


HOUSE_BOTS = {
    name_key(bot.name): bot
    for bot in (
        HouseBot(f"Plodder {HOUSE_MARK}", "first-consistent", "Tries the first code that fits."),
        HouseBot(f"Dice {HOUSE_MARK}", "random-consistent", "Tries any code that fits."),
        HouseBot(
            f"Minimax {HOUSE_MARK}", "knuth", "Never needs more than five on the classic game."
        ),
    )
}


async def enrol(database: Database, bot: HouseBot) -> None:
    """Give the bot its row. That waits until it is asked for, so a new database stays empty."""
    if await find_player(database, bot.name) is None:
        with suppress(Refusal):  # another request was quicker
            async with database.transaction() as transaction:
                await create_player(transaction, bot.name, is_house=True)


class House:
    def __init__(self, database: Database, engine: Engine) -> None:
        self._database = database
        self._engine = engine
        self._breakers = {key: _breaker(bot.strategy) for key, bot in HOUSE_BOTS.items()}

    async def play_some(self) -> bool:
        """Returns whether a house bot had a move to make."""
        row = await self._database.fetchrow(_CLAIM, list(HOUSE_BOTS))
        if row is None:
            return False
        duel_id, number, player_id, name = row
        with suppress(Refusal):  # its time ran out, or another server took over
            await self._move(duel_id, Player(player_id, name, is_house=True))
        await self._database.execute(_RELEASE, duel_id, number)
        return True

    async def _move(self, duel_id: str, bot: Player) -> None:
        database = self._database
        sheet = await up_to_date(database, await read_duel(database, duel_id))
        seen = duel_reply(sheet, bot, Links("", ""))
        if seen["your_move"] == "code":
            await make_code(database, duel_id, bot, None)
        elif seen["your_move"] == "guess":
            guesser = await asyncio.to_thread(self._breakers[name_key(bot.name)].begin, seen)
            stop_at = time.monotonic() + SLICE_SECONDS
            while True:
                text = await asyncio.to_thread(guesser.next_guess)
                reply = await make_guess(
                    database, self._engine, duel_id, bot, text, guesser.attempt
                )
                if reply["solution"] or time.monotonic() >= stop_at:
                    return
                guesser.learn(reply)


def _breaker(strategy_name: str) -> Breaker:
    def strategy_for(board: Board) -> Strategy:
        name = strategy_name if board.size <= MAX_SEARCHED_CODES else "large"
        return make_strategy(name, board, effort=EFFORT)

    return Breaker(strategy_for)
