"""The duel that a player usually wants."""

from typing import NamedTuple

from contest.duels.terms import Terms
from contest.game.pool import Pool
from oracle_server.database.pool import Queryable
from oracle_server.players.accounts.players import Player

_READ = """
    SELECT pool, length, round_seconds, min_rating, max_rating FROM preferences WHERE player_id = $1
"""

_SAVE = """
    INSERT INTO preferences (player_id, pool, length, round_seconds, min_rating, max_rating)
    VALUES ($1, $2, $3, $4, $5, $6)
    ON CONFLICT (player_id) DO UPDATE
    SET pool = $2, length = $3, round_seconds = $4, min_rating = $5, max_rating = $6
"""


class Wish(NamedTuple):
    """Terms, and the ratings that an opponent from the lobby may have."""

    pool: str
    length: int
    round_seconds: int
    min_rating: int | None = None
    max_rating: int | None = None

    @property
    def terms(self) -> Terms:
        return Terms(Pool(self.pool), self.length, self.round_seconds)


CLASSIC = Wish("ABCDEF", 4, 300)


async def read_preferences(database: Queryable, player: Player) -> Wish | None:
    row = await database.fetchrow(_READ, player.id)
    return Wish(*row) if row else None


async def delete_preferences(database: Queryable, player: Player) -> None:
    await database.execute("DELETE FROM preferences WHERE player_id = $1", player.id)


async def store_preferences(database: Queryable, player: Player, wish: Wish) -> None:
    await database.execute(_SAVE, player.id, *wish)
