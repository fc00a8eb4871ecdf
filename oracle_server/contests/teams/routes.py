"""The organiser's JSON routes for teams and their entries."""

from aiohttp import web
from typing_extensions import TypedDict

from bots.protocol.games import BoardSize, PastGuess
from oracle_server.contests.core import entries, removing
from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.entering.refusal_log import TurnedAway
from oracle_server.contests.frame.access import ORGANISER, ORGANISER_READING
from oracle_server.contests.frame.paths import (
    FIRST_TEAM,
    SAME_CONTEST,
    TEAMS,
    EntryId,
    PageQuery,
    TeamId,
)
from oracle_server.contests.roster import tokens
from oracle_server.contests.roster.tokens import Ticket
from oracle_server.contests.teams import changes
from oracle_server.contests.teams.changes import Grant, TeamChange
from oracle_server.contests.teams.statuses import Statuses, TeamStatus
from oracle_server.database.pool import Database
from oracle_server.games.progress import read_progress
from oracle_server.games.transcripts import PlayedGame, read_played_games
from oracle_server.games.wire import past_guess
from oracle_server.web.declarations import Link, Reply
from oracle_server.web.links import Links
from oracle_server.web.routes import Routes
from oracle_server.web.warnings import warn

_FIRST_ENTRY = Link(
    "listFinishedGames voidEntry", {**SAME_CONTEST, "entry": "$response.body#/teams/0/entries/0/id"}
)
_TEAM = Reply(200, "The team as it is now.")

routes = Routes(TEAMS)


class TeamsReply(TypedDict):
    teams: list[TeamStatus]
    turned_away: list[TurnedAway]
    next: str | None
    """The URI of the next page."""


class FinishedGameReply(BoardSize):
    number: int
    """Its place in the entry's order, from 1."""
    solved: bool
    guesses: list[PastGuess]


class FinishedGamesReply(TypedDict):
    games: list[FinishedGameReply]
    next: str | None


@routes.api(
    "GET /contest/{contest}/teams",
    ORGANISER_READING,
    Reply(200, "In the leaderboard's order.", links=[FIRST_TEAM, _FIRST_ENTRY]),
)
async def list_teams(
    links: Links, caller: Organiser, query: PageQuery, statuses: Statuses
) -> TeamsReply:
    """List the teams."""
    contest = caller.contest
    standings, all_teams = await statuses.ranking(contest)
    part, route = query.part_of(f"{contest.route}/teams", len(all_teams), teams=len(all_teams))
    return TeamsReply(
        teams=await statuses.of(standings, all_teams[part]),
        turned_away=await statuses.refusal_log.turned_away(contest.id),
        next=route and links.uri(route),
    )


@routes.api(
    "PATCH /contest/{contest}/teams/{team}",
    ORGANISER,
    _TEAM,
    example={"category": "School"},
    refusals={409: "name_taken no_end contest_revealed would_reveal"},
)
async def change_team(
    caller: Organiser, team_id: TeamId, body: TeamChange, statuses: Statuses, acts: Acts
) -> TeamStatus:
    """Rename a team, or give it more time."""
    async with acts.begin(caller) as act:
        await changes.change_team(act, team_id, body)
        if "ends_at" in body.model_fields_set and body.ends_at is None:
            await act.check_is_no_slip("ends_at")
    return await statuses.of_team(caller.contest, team_id)


@routes.api(
    "DELETE /contest/{contest}/teams/{team}",
    ORGANISER,
    Reply(204, "It is gone, with its entries and games."),
    refusals={409: "contest_revealed"},
)
async def remove_team(caller: Organiser, team_id: TeamId, acts: Acts) -> None:
    """Remove a team."""
    async with acts.begin(caller) as act:
        await removing.remove_team(act, team_id)
    await removing.delete_removed_teams(acts.database, removing.WAIT_SECONDS)


@routes.api(
    "POST /contest/{contest}/teams/{team}/token",
    ORGANISER,
    Reply(200, "The old one has stopped working."),
)
async def reissue_token(caller: Organiser, team_id: TeamId, acts: Acts) -> Ticket:
    """Replace a team's token."""
    async with acts.begin(caller) as act:
        [ticket] = await tokens.reissue_token(act, team_id)
    return ticket


@routes.api(
    "POST /contest/{contest}/teams/{team}/regrant",
    ORGANISER,
    _TEAM,
    is_body_optional=True,
    example={"ends_at": None},
    refusals={409: "not_entered no_end contest_revealed would_reveal"},
)
async def regrant(
    request: web.Request,
    caller: Organiser,
    team_id: TeamId,
    body: Grant,
    statuses: Statuses,
    acts: Acts,
) -> TeamStatus:
    """Grant another ranked entry.

    Its ranked entry is voided, and its next one gets fresh codes.
    """
    async with acts.begin(caller) as act:
        has_time = await entries.regrant(act, team_id, body.ends_at)
    if not has_time:
        warn(request, "The team's time is over, so it cannot use this grant. Give it an ends_at.")
    return await statuses.of_team(caller.contest, team_id)


@routes.api("POST /contest/{contest}/entries/{entry}/void", ORGANISER, _TEAM)
async def void_entry(
    caller: Organiser, entry_id: EntryId, statuses: Statuses, acts: Acts
) -> TeamStatus:
    """Strike an entry off."""
    async with acts.begin(caller) as act:
        team_id = await entries.void_entry(act, entry_id)
    return await statuses.of_team(caller.contest, team_id)


@routes.api(
    "GET /contest/{contest}/entries/{entry}/games",
    ORGANISER_READING,
    Reply(200, "Those of the page that are finished."),
    refusals={403: "not_revealed"},
)
async def list_finished_games(
    links: Links, caller: Organiser, entry_id: EntryId, query: PageQuery, database: Database
) -> FinishedGamesReply:
    """Read an entry's finished games.

    Before the reveal, only if its codes are its own. A page has 100 unless you say otherwise.
    """
    contest = caller.contest
    entry = await entries.entry_for_organiser(database, contest, entry_id)
    games = await read_progress(database, entry.id)
    part, route = query.part_of(f"{contest.route}/entries/{entry.id}/games", len(games))
    finished = list(filter(contest.has_finished, games[part]))
    return FinishedGamesReply(
        games=[
            _finished_game_reply(game)
            async for some in read_played_games(database, finished)
            for game in some
        ],
        next=route and links.uri(route),
    )


def _finished_game_reply(played: PlayedGame) -> FinishedGameReply:
    board = played.game.setup.board
    return FinishedGameReply(
        number=played.position + 1,
        base=board.base,
        length=board.length,
        solved=played.game.solved,
        guesses=list(map(past_guess, played.turns)),
    )
