"""What a team is told of its entry."""

from datetime import datetime

from bots.protocol.contests import EntryBasics, EntryGame
from contest.competition.plan import BoardPlan
from oracle_server.base.words import counted
from oracle_server.contests.core.entries import wait_for_next_entry
from oracle_server.contests.core.model import Contest, Entry
from oracle_server.contests.core.teams import deadline_of, read_team
from oracle_server.database.pool import Database
from oracle_server.games.progress import Progress, read_progress
from oracle_server.games.wire import oracle_route
from oracle_server.web.links import Links


class EntryReply(EntryBasics):
    software_version: str
    practice: bool
    fresh_codes: bool
    """Whether its codes are its own, not the shared ones."""
    regranted: bool
    """Ranked because the organiser granted the team another try."""
    voided: bool
    replaced: bool
    """A newer ranked entry has ended it."""
    ends_at: datetime | None
    """The end of the contest, its final or its late days. It is later for a team with more time."""
    solved: int
    guesses: int


async def entry_reply(
    database: Database, contest: Contest, entry: Entry, links: Links
) -> EntryReply:
    games = await read_progress(database, entry.id)
    oracles = links.uri(oracle_route(""))
    lateness = None
    if entry.kind == "late":
        lateness = await lateness_of(database, contest, entry.team_id, entry.created_at)
    return EntryReply(
        self=links.uri(entry.route),
        contest=links.uri(contest.route),
        team_name=entry.team_name,
        software_version=entry.software_version,
        training=entry.kind != "ranked",
        practice=entry.kind == "practice",
        fresh_codes=entry.fresh_codes,
        regranted=entry.regranted,
        voided=entry.voided,
        replaced=entry.is_replaced,
        final=entry.in_final,
        lateness=lateness,
        ends_at=await deadline_of(database, entry),
        next_entry_seconds=await wait_for_next_entry(database, contest, entry.team_id),
        solved=sum(game.solved for game in games),
        guesses=sum(game.attempts for game in games),
        open_games=links.uri(f"{entry.route}/open-games"),
        oracle_URIs=[oracles + game.game_id for game in games],
        games=[_progress(contest.boards[game.board_number], game) for game in games],
    )


async def lateness_of(database: Database, contest: Contest, team_id: int, moment: datetime) -> str:
    """What a team is told of a late entry or bot."""
    days = contest.days_late(moment, (await read_team(database, contest.id, team_id)).ends_at)
    return (
        f"This is {counted(days, 'day')} late. It does not rank, and loses "
        f"{contest.penalty_for(days):g}% of its points. It counts only if that is more than you "
        "had in time."
    )


def _progress(plan: BoardPlan, game: Progress) -> EntryGame:
    return {
        "base": plan.base,
        "length": plan.length,
        "oracle_type": plan.oracle_type,
        "generator": plan.board.generator,
        "max_guesses": plan.max_guesses,
        "attempts": game.attempts,
        "solved": game.solved,
    }
