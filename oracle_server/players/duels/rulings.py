"""Carries out what the referee rules.

A ruling follows from what is stored, so any server may carry it out, at any later time. The next
clock starts only then, and a delay costs no player any time.
"""

from contest.duels.referee import Result, Step
from oracle_server.database.pool import Database
from oracle_server.games.lifecycle import seal_game
from oracle_server.games.progress import finished_games
from oracle_server.players.duels import steps
from oracle_server.players.duels.model import Duel, Scoresheet
from oracle_server.players.duels.reading import read_duel, read_scoresheet

_AT_ONCE = 100

_OVERDUE = """
    SELECT duel_id FROM rounds WHERE ending IS NULL AND deadline <= now() ORDER BY deadline LIMIT $1
"""

_OPEN_GAMES = "SELECT game_id, duel_id FROM rounds WHERE ending IS NULL AND game_id IS NOT NULL"


async def advance(database: Database, duel_id: str) -> None:
    """Take the duel's next step, if one is due."""
    async with database.transaction() as transaction:
        duel = await steps.lock_duel(transaction, duel_id)
        current = duel.rounds[-1]
        if current.game_id and not current.ending and duel.read_at >= current.deadline:
            await seal_game(transaction, current.game_id)  # first, so that no guess is overlooked
        sheet = await read_scoresheet(transaction, duel)
        ending = sheet.rounds[-1].ending(duel.read_at)
        match sheet.ruling:
            case Step.DRAW_CODE:
                await steps.set_code(transaction, duel, None, "server")
            case Step.SWAP_ROLES if ending:
                await steps.swap_roles(transaction, duel, ending)
            case Result() as result:  # without an ending, it is the maker's time that ran out
                await steps.end_duel(transaction, duel, ending or "out_of_time", result)


async def up_to_date(database: Database, duel: Duel) -> Scoresheet:
    """The duel's scoresheet, after any step that has fallen due."""
    sheet = await read_scoresheet(database, duel)
    if sheet.ruling is Step.WAIT:
        return sheet
    await advance(database, duel.id)
    return await read_scoresheet(database, await read_duel(database, duel.id))


async def advance_overdue(database: Database) -> bool:
    """Returns whether there may be more."""
    overdue = await database.fetch(_OVERDUE, _AT_ONCE)
    for (duel_id,) in overdue:
        await advance(database, duel_id)
    return len(overdue) == _AT_ONCE


async def advance_stalled(database: Database) -> int:
    """Those whose server died between a round's last guess and the next step. Returns how many."""
    duel_ids = {row["game_id"]: row["duel_id"] for row in await database.fetch(_OPEN_GAMES)}
    finished = await finished_games(database, list(duel_ids))
    for game_id in finished:
        await advance(database, duel_ids[game_id])
    return len(finished)
