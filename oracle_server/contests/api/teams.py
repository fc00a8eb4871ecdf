"""The organiser's routes for teams, their entries and their results."""

from aiohttp import web

from oracle_server.contests.api.contests import CONTEST, SAME_CONTEST
from oracle_server.contests.api.replies import (
    FinishedGamesReply,
    ResultsReply,
    TeamsReply,
    finished_game_reply,
)
from oracle_server.contests.core import entries, removing, team_tokens, teams
from oracle_server.contests.core.access import ORGANISER, ORGANISER_READING
from oracle_server.contests.core.acts import begin_act
from oracle_server.contests.core.model import Contest, Organiser
from oracle_server.contests.core.queries import EntryId, PageQuery, TeamId
from oracle_server.contests.core.refusal_log import REFUSAL_LOG
from oracle_server.contests.core.requests import Grant, TeamChange
from oracle_server.contests.core.team_tokens import Ticket
from oracle_server.contests.standings.luck_findings import scope_note
from oracle_server.contests.standings.results import (
    TeamStatus,
    results_csv,
    results_of,
    team_status,
    team_statuses,
    teams_in_order,
)
from oracle_server.contests.standings.scoreboard import SCOREBOARDS
from oracle_server.games.progress import read_progress
from oracle_server.games.transcripts import read_played_games
from oracle_server.web.declarations import NUMBER, Link, Parameter, Reply, Topic
from oracle_server.web.keys import DATABASE
from oracle_server.web.links import Links
from oracle_server.web.routes import Routes
from oracle_server.web.spreadsheet import csv_reply
from oracle_server.web.warnings import warn

TEAMS = Topic(
    "Teams",
    "The organiser's view of who takes part.",
    {
        "contest": CONTEST,
        "team": Parameter("The team's `id`.", "unknown_team", NUMBER),
        "entry": Parameter("The `id` of one of a team's `entries`.", "unknown_entry", NUMBER),
    },
)

FIRST_TEAM = Link(
    "changeTeam reissueToken regrant removeTeam",
    {**SAME_CONTEST, "team": "$response.body#/teams/0/id"},
)
_FIRST_ENTRY = Link(
    "listFinishedGames voidEntry", {**SAME_CONTEST, "entry": "$response.body#/teams/0/entries/0/id"}
)
_TEAM = Reply(200, "The team as it is now.")

routes = Routes(TEAMS)


@routes.api(
    "GET /contest/{contest}/teams",
    ORGANISER_READING,
    Reply(200, "In the leaderboard's order.", links=[FIRST_TEAM, _FIRST_ENTRY]),
)
async def list_teams(
    request: web.Request, links: Links, caller: Organiser, query: PageQuery
) -> TeamsReply:
    """List the teams."""
    contest = caller.contest
    standings = (await request.app[SCOREBOARDS].fresh(contest.id)).true
    all_teams = await teams_in_order(request.app, standings)
    part, route = query.part_of(f"{contest.route}/teams", len(all_teams), teams=len(all_teams))
    return TeamsReply(
        teams=await team_statuses(request.app, standings, all_teams[part]),
        turned_away=await request.app[REFUSAL_LOG].turned_away(contest.id),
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
    request: web.Request, caller: Organiser, team_id: TeamId, body: TeamChange
) -> TeamStatus:
    """Rename a team, or give it more time."""
    async with begin_act(request.app, caller) as act:
        await teams.change_team(act, team_id, body)
    return await team_status(request.app, caller.contest, team_id)


@routes.api(
    "DELETE /contest/{contest}/teams/{team}",
    ORGANISER,
    Reply(204, "It is gone, with its entries and games."),
    refusals={409: "contest_revealed"},
)
async def remove_team(request: web.Request, caller: Organiser, team_id: TeamId) -> None:
    """Remove a team."""
    async with begin_act(request.app, caller) as act:
        await removing.remove_team(act, team_id)
    await removing.delete_removed_teams(request.app[DATABASE], removing.WAIT_SECONDS)


@routes.api(
    "POST /contest/{contest}/teams/{team}/token",
    ORGANISER,
    Reply(200, "The old one has stopped working."),
)
async def reissue_token(request: web.Request, caller: Organiser, team_id: TeamId) -> Ticket:
    """Replace a team's token."""
    async with begin_act(request.app, caller) as act:
        [ticket] = await team_tokens.reissue_token(act, team_id)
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
    request: web.Request, caller: Organiser, team_id: TeamId, body: Grant
) -> TeamStatus:
    """Grant another ranked entry.

    Its ranked entry is voided, and its next one gets fresh codes.
    """
    async with begin_act(request.app, caller) as act:
        has_time = await entries.regrant(act, team_id, body.ends_at)
    if not has_time:
        warn(request, "The team's time is over, so it cannot use this grant. Give it an ends_at.")
    return await team_status(request.app, caller.contest, team_id)


@routes.api("POST /contest/{contest}/entries/{entry}/void", ORGANISER, _TEAM)
async def void_entry(request: web.Request, caller: Organiser, entry_id: EntryId) -> TeamStatus:
    """Strike an entry off."""
    async with begin_act(request.app, caller) as act:
        team_id = await entries.void_entry(act, entry_id)
    return await team_status(request.app, caller.contest, team_id)


@routes.api(
    "GET /contest/{contest}/entries/{entry}/games",
    ORGANISER_READING,
    Reply(200, "Those of the page that are finished."),
    refusals={403: "not_revealed"},
)
async def list_finished_games(
    request: web.Request, links: Links, caller: Organiser, entry_id: EntryId, query: PageQuery
) -> FinishedGamesReply:
    """Read an entry's finished games.

    Before the reveal, only if its codes are its own. A page has 100 unless you say otherwise.
    """
    contest, database = caller.contest, request.app[DATABASE]
    entry = await entries.entry_for_organiser(database, contest, entry_id)
    games = await read_progress(database, entry.id)
    part, route = query.part_of(f"{contest.route}/entries/{entry.id}/games", len(games))
    finished = list(filter(contest.has_finished, games[part]))
    return FinishedGamesReply(
        games=[
            finished_game_reply(game)
            async for some in read_played_games(database, finished)
            for game in some
        ],
        next=route and links.uri(route),
    )


@routes.api(
    "GET /contest/{contest}/results.json",
    ORGANISER_READING,
    Reply(200, "A row for each team."),
    refusals={503: "scores_pending"},
)
async def export_results(request: web.Request, caller: Organiser) -> ResultsReply:
    """Export the results."""
    results = results_of(await _results(request, caller.contest))
    return ResultsReply(teams=results, luck_note=scope_note(caller.contest))


@routes.api(
    "GET /contest/{contest}/results.csv",
    ORGANISER_READING,
    Reply(200, "The same rows, as CSV.", file="text/csv"),
    refusals={503: "scores_pending"},
)
async def export_spreadsheet(request: web.Request, caller: Organiser) -> web.Response:
    """Export them as a spreadsheet."""
    return csv_reply(
        results_csv(caller.contest, await _results(request, caller.contest)), "results.csv"
    )


async def _results(request: web.Request, contest: Contest) -> list[TeamStatus]:
    return await team_statuses(
        request.app, (await request.app[SCOREBOARDS].settled(contest.id)).true
    )
