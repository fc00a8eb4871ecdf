"""The SQL for factories, and for the remote side of each relayed game."""

from collections.abc import Sequence
from datetime import datetime
from string import ascii_uppercase
from typing import NamedTuple

from typing_extensions import TypedDict

from bots.protocol.games import PastGuess
from bots.protocol.leaderboard import FactoryStatus
from contest.competition.league import Ruling, games_count
from contest.game.board import Code
from oracle_server.database.pool import Queryable

REMEMBERED_GUESSES = 64


class Proof(TypedDict):
    reason: str
    guesses: list[PastGuess]


class Factory(NamedTuple):
    id: int
    board_number: int
    unreachable: bool
    caught_at: datetime | None
    ruling: Ruling | None

    @property
    def label(self) -> str:
        """For pages, where a number would be taken for a rank."""
        return f"Oracle {ascii_uppercase[self.board_number]}"

    @property
    def counts(self) -> bool:
        return games_count(self.ruling, has_lied=self.caught_at is not None)

    @property
    def status(self) -> FactoryStatus:
        return "inconsistent" if self.caught_at else "unreachable" if self.unreachable else "ok"

    def as_of(self, freeze: datetime) -> "Factory":
        """Without what later play has shown."""
        was_caught = self.caught_at is not None and self.caught_at < freeze
        return self._replace(unreachable=False, caught_at=self.caught_at if was_caught else None)


class Relayed(NamedTuple):
    """Where a relayed game stands."""

    factory_uri: str
    unreachable: bool
    dropped: bool
    void: bool
    remote_uri: str | None
    sent: list[Code]


_RELAYED = """
    SELECT uri, unreachable, ruling IS NOT DISTINCT FROM 'drop', coalesce(void, false),
           remote_uri, coalesce(sent, '{}')
    FROM factories LEFT JOIN relays ON game_id = $2
    WHERE factories.id = $1
"""

# Of two processes that each made a remote game, the first wins and both use its game.
_KEEP_REMOTE = """
    INSERT INTO relays (game_id, remote_uri) VALUES ($1, $2)
    ON CONFLICT (game_id) DO UPDATE SET game_id = $1
    RETURNING remote_uri
"""

_NOTE_SENDING = """
    UPDATE relays
    SET sent = ARRAY(
        SELECT guess FROM unnest(sent[cardinality(sent) - $4 + 2:]) AS guess WHERE guess <> ALL($3)
    ) || $2::bytea
    WHERE game_id = $1
"""

_CATCH = """
    WITH voided AS (UPDATE relays SET void = true WHERE game_id = $2 AND $4)
    UPDATE factories SET caught_at = now(), proof = $3 WHERE id = $1 AND caught_at IS NULL
"""


async def add_factories(database: Queryable, contest_id: str, uris: Sequence[str]) -> None:
    query = """
        INSERT INTO factories (contest_id, board_number, uri)
        SELECT $1, number - 1, uri FROM unnest($2::text[]) WITH ORDINALITY AS given (uri, number)
    """
    await database.execute(query, contest_id, uris)


async def factories_of(database: Queryable, contest_id: str) -> list[Factory]:
    """In the order of the contest's boards. Empty for a contest without factories."""
    query = """
        SELECT id, board_number, unreachable, caught_at, ruling FROM factories
        WHERE contest_id = $1 ORDER BY board_number
    """
    return [Factory(*row) for row in await database.fetch(query, contest_id)]


async def proofs_of(database: Queryable, contest_id: str) -> dict[int, Proof]:
    query = "SELECT board_number, proof FROM factories WHERE contest_id = $1 AND proof IS NOT NULL"
    return {row["board_number"]: row["proof"] for row in await database.fetch(query, contest_id)}


async def set_ruling(
    database: Queryable, contest_id: str, board_number: int, ruling: Ruling | None
) -> None:
    query = "UPDATE factories SET ruling = $3 WHERE contest_id = $1 AND board_number = $2"
    await database.execute(query, contest_id, board_number, ruling)


async def set_unreachable(database: Queryable, factory_id: int, unreachable: bool) -> None:
    query = "UPDATE factories SET unreachable = $2 WHERE id = $1 AND unreachable <> $2"
    await database.execute(query, factory_id, unreachable)


async def catch(
    database: Queryable, factory_id: int, game_id: str, proof: Proof, *, void: bool
) -> None:
    """Keep the factory's first proven lie, and end the game if it is to be `void`."""
    await database.execute(_CATCH, factory_id, game_id, proof, void)


async def load_relayed(database: Queryable, factory_id: int, game_id: str) -> Relayed | None:
    row = await database.fetchrow(_RELAYED, factory_id, game_id)
    if row is None:
        return None
    relayed = Relayed(*row)
    return relayed._replace(sent=[tuple(guess) for guess in relayed.sent])


async def keep_remote(database: Queryable, game_id: str, remote_uri: str) -> str:
    return str(await database.fetchval(_KEEP_REMOTE, game_id, remote_uri))


async def note_answer(database: Queryable, game_id: str, remote_uri: str) -> bool:
    """Bind the game to this remote game for good. False if that has been forgotten already."""
    query = "UPDATE relays SET answered = true WHERE game_id = $1 AND remote_uri = $2 RETURNING 1"
    return bool(await database.fetchval(query, game_id, remote_uri))


async def forget_if_silent(database: Queryable, game_id: str, remote_uri: str) -> bool:
    """Whether the game is now rid of this remote game."""
    bound = "FROM relays WHERE game_id = $1 AND remote_uri = $2"
    await database.execute(f"DELETE {bound} AND NOT answered", game_id, remote_uri)
    return not await database.fetchval(f"SELECT true {bound}", game_id, remote_uri)


async def note_sending(
    database: Queryable, game_id: str, guess: Code, stored: Sequence[Code]
) -> None:
    """Commit that a guess is about to go out, and forget those that are `stored` by now."""
    recent = [bytes(each) for each in stored[-REMEMBERED_GUESSES:]]
    await database.execute(_NOTE_SENDING, game_id, bytes(guess), recent, REMEMBERED_GUESSES)


async def read_sent(database: Queryable, game_id: str) -> list[Code]:
    sent = await database.fetchval("SELECT sent FROM relays WHERE game_id = $1", game_id)
    return [tuple(guess) for guess in sent or ()]
