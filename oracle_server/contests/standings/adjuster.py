"""Measures the luck of solved games, in a thread, and stores it.

The queue is the games themselves, and a turn is one transaction. So a crash loses nothing, and any
number of servers can work side by side.
"""

import asyncio
import time

from contest.competition.luck import Luck
from contest.competition.results import in_units
from contest.competition.skill import luck_of_games
from contest.competition.splits import MAX_CODES, MAX_TURNS, codes_to_split
from contest.game.verdict import Turn
from oracle_server.base.pacing import REST_PER_WORK, give_way
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.core.entries import contest_id_of
from oracle_server.database.pool import Connection, Database, Queryable
from oracle_server.games.lifecycle import restamp_foreign_games
from oracle_server.games.luck import games_awaiting_luck, next_entry_awaiting_luck, store_luck
from oracle_server.games.transcripts import read_played_games

GAMES_PER_TURN = 500
CODES_PER_TURN = 2**24
"""Bounds a turn's work, as games times the codes of their board: 16 games on 10x6."""

LONGEST_TURN_SECONDS = 0.5  # a longer one has waited for the compiler, which earns no rest

_OF_AN_ENTRY = f"{int.from_bytes(b'luck')}, ($1::bigint % 2147483647)::int"
_TRY_LOCK = f"SELECT pg_try_advisory_xact_lock({_OF_AN_ENTRY})"
# Removing a team locks its entries and then their games. So must we, or the two could deadlock.
_ADD_EVIDENCE = """
    INSERT INTO scorings AS old (entry_id, games, evidence, changed_xid)
    SELECT id, $2, $3, pg_current_xact_id() FROM entries WHERE id = $1 FOR KEY SHARE
    ON CONFLICT (entry_id) DO UPDATE
    SET games = old.games + excluded.games,
        evidence = ARRAY(
            SELECT old.evidence[n] + excluded.evidence[n]
            FROM generate_subscripts(old.evidence, 1) AS n ORDER BY n
        ),
        changed_xid = excluded.changed_xid
"""
_CHANGED = "SELECT coalesce(array_agg(entry_id), '{}') FROM scorings WHERE changed_xid >= $1"
_RESTAMP = """
    UPDATE scorings SET changed_xid = pg_current_xact_id() WHERE entry_id = ANY(ARRAY(
        SELECT entry_id FROM scorings WHERE changed_xid > pg_current_xact_id()
        FOR NO KEY UPDATE SKIP LOCKED
    ))
"""


class Adjuster:
    """Goes round the entries that have games waiting, and gives each a turn of bounded work."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._last_entry_id = 0
        self._has_worked = False

    async def take_turn(self) -> bool:
        """Returns whether there may be more to do at once."""
        entry_id = await next_entry_awaiting_luck(self._database, self._last_entry_id)
        self._last_entry_id = entry_id or 0  # first, so that one that fails holds up no other
        if entry_id is None:
            has_worked, self._has_worked = self._has_worked, False
            return has_worked
        began = time.monotonic()
        async with self._database.transaction() as transaction:
            if await transaction.fetchval(_TRY_LOCK, entry_id):  # or another server is at it
                self._has_worked |= await _adjust_some(transaction, entry_id)
        await give_way(REST_PER_WORK * min(time.monotonic() - began, LONGEST_TURN_SECONDS))
        return True


async def hold_off_adjusters(transaction: Connection, entry_id: int) -> None:
    await transaction.execute(f"SELECT pg_advisory_xact_lock({_OF_AN_ENTRY})", entry_id)


async def evidence_so_far(database: Queryable, entry_id: int) -> Luck:
    """What the luck test has of the entry's adjusted games."""
    test = Luck()
    query = "SELECT games, evidence FROM scorings WHERE entry_id = $1"
    if row := await database.fetchrow(query, entry_id):
        test.add_sums(*row)
    return test


async def entries_adjusted_since(snapshot: Connection, horizon: int) -> list[int]:
    """Those of any contest."""
    return list(await snapshot.fetchval(_CHANGED, horizon))


async def adopt_foreign_stamps(database: Database) -> int:
    """`pg_restore` and logical replication bring along another cluster's transaction ids.

    The horizon may never reach those, and standings would read their games at every refresh.
    """
    await database.execute(_RESTAMP)
    return await restamp_foreign_games(database)


async def _adjust_some(transaction: Connection, entry_id: int) -> bool:
    """Returns whether there were any."""
    waiting = await games_awaiting_luck(transaction, entry_id, GAMES_PER_TURN)
    contest_id = await contest_id_of(transaction, entry_id)
    if not (waiting and contest_id):
        return False
    number = waiting[0].board_number
    plan = (await load_contest(transaction, contest_id)).boards[number]
    most = CODES_PER_TURN // (codes_to_split(plan) or MAX_CODES)
    games = [game for game in waiting if game.board_number == number][:most]
    histories: dict[str, list[Turn]] = {}
    async for part in read_played_games(transaction, games, MAX_TURNS):
        histories |= {played.game.id: played.turns for played in part}
    test = Luck()
    luck = await asyncio.to_thread(
        luck_of_games, plan.board, list(histories.values()), test, plan.recipe
    )
    await transaction.execute(_ADD_EVIDENCE, entry_id, test.games, test.sums)
    await store_luck(transaction, dict(zip(histories, map(in_units, luck), strict=True)))
    return True
