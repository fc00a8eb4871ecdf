"""The terms of a new entry, and storing it with its games."""

import asyncio
import secrets

from contest.competition.dealing import SALT_BYTES
from contest.competition.entry_terms import GRADED, EntryTerms, terms_of_entry
from oracle_server.contests.core.entries import load_entry
from oracle_server.contests.core.model import Contest, Entry, Team
from oracle_server.contests.core.teams import note_new_revision
from oracle_server.database.pool import Connection
from oracle_server.database.rows import insert_row, update_row
from oracle_server.factories.store import factories_of
from oracle_server.games.lifecycle import create_entry_games
from oracle_server.games.progress import finished_entries

# A team that could keep several open would finish only the luckiest. A judge plays its own out.
_END_EARLIER = """
    UPDATE entries SET is_replaced = true
    WHERE team_id = $1 AND kind = $2 AND source_sha256 IS NULL AND NOT is_replaced
"""


def ranked_among(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.kind == "ranked" and not entry.voided]


async def terms_for(
    connection: Connection,
    contest: Contest,
    team: Team,
    earlier: list[Entry],
    *,
    may_replace: bool,
    practice: bool = False,
    is_known: bool = False,
    is_late: bool = False,
) -> EntryTerms:
    """`is_known` if the request has the team's token."""
    if is_late and not practice:
        return EntryTerms("late", fresh_codes=True)
    if team.regrant_waiting and not practice:
        # The team may know the contest's own codes.
        return EntryTerms("ranked", fresh_codes=True, replaces=may_replace)
    ranked = next(iter(ranked_among(earlier)), None)
    # Anybody may enter under a name without a token, and must not learn if its team has finished.
    is_secret = contest.frozen and not is_known
    return terms_of_entry(
        contest.codes,
        practice=practice,
        has_entered=any(entry.kind in ("ranked", "training") for entry in earlier),
        ranked_games_open=ranked is not None
        and (is_secret or not await finished_entries(connection, [ranked.id])),
        may_replace=may_replace,
    )


async def store_entry(
    connection: Connection,
    contest: Contest,
    team: Team,
    terms: EntryTerms,
    resume_id: str,
    **columns: object,
) -> Entry:
    if terms.kind == "ranked":
        await update_row(connection, "teams", team.id, regrant_waiting=False)
    if terms.kind in GRADED:
        await connection.execute(_END_EARLIER, team.id, terms.kind)
    await note_new_revision(connection, team.id)
    await insert_row(
        connection,
        "entries",
        team_id=team.id,
        resume_id=resume_id,
        salt=secrets.token_bytes(SALT_BYTES),
        kind=terms.kind,
        fresh_codes=terms.fresh_codes,
        replaces=terms.replaces,
        regranted=team.regrant_waiting and terms.kind == "ranked",
        **columns,
    )
    return await _deal(connection, contest, resume_id)


async def deal_again(
    transaction: Connection, contest: Contest, entry: Entry, resume_id: str
) -> Entry:
    """The same entry with the same codes, as if nothing had been played."""
    await note_new_revision(transaction, entry.team_id)
    row = await transaction.fetchrow("DELETE FROM entries WHERE id = $1 RETURNING *", entry.id)
    assert row is not None
    anew = {"resume_id": resume_id, "out_of_guesses": False}
    await insert_row(transaction, "entries", **dict(row) | anew)
    return await _deal(transaction, contest, resume_id)


async def _deal(connection: Connection, contest: Contest, resume_id: str) -> Entry:
    entry = await load_entry(connection, resume_id)
    games = await asyncio.to_thread(contest.games_of, entry)
    factories = await factories_of(connection, contest.id) if contest.factories else []
    relayed_to = [
        each.id if contest.boards[each.board_number].is_relayed else None for each in factories
    ]
    await create_entry_games(
        connection, entry.id, contest.boards, games, relayed_to, contest.adjusted_boards
    )
    return entry


async def mark_as_reference_bot(transaction: Connection, entry: Entry, name: str | None) -> None:
    await update_row(transaction, "entries", entry.id, reference_bot=name)
    await note_new_revision(transaction, entry.team_id)
