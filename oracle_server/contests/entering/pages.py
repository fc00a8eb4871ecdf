"""An entry's page and its replays: for its team, its organiser, and everybody else."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from heapq import nlargest
from math import ceil
from operator import attrgetter
from typing import NamedTuple

from aiohttp import web

from oracle_server.base.errors import Refusal
from oracle_server.coaching.replay import replay_page
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.core.entries import (
    entry_for_organiser,
    shut_among,
    team_id_of,
    wait_for_next_entry,
)
from oracle_server.contests.core.model import Contest, Entry, Organiser
from oracle_server.contests.core.teams import deadline_of, final_window_of
from oracle_server.contests.entering.replies import lateness_of
from oracle_server.contests.frame.access import ORGANISER_READING
from oracle_server.contests.frame.paths import EntryId, EntryInPath, reading_for
from oracle_server.contests.leaderboard.scales import Bins
from oracle_server.contests.standings.model import Standing, Standings
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.database.pool import Database
from oracle_server.games.progress import Progress, read_progress
from oracle_server.games.transcripts import read_transcript
from oracle_server.web.declarations import ANYBODY, HOLDER
from oracle_server.web.fields import as_number
from oracle_server.web.pages import page, paging_for
from oracle_server.web.routes import Routes

GAMES_PER_PAGE = 500
_LONGEST_GAMES = 5

routes = Routes()


class GameTile(NamedTuple):
    """All that a page may know of a game. Its id is the right to play it."""

    number: int
    board_number: int
    attempts: int
    solved: bool
    finished: bool


@routes.page("GET /entry/{entry}", HOLDER)
async def show_to_the_team(
    request: web.Request, entry: EntryInPath, database: Database, scoreboards: Scoreboards
) -> web.Response:
    """A team always sees its own games, but its rank only as the public does."""
    standings, true, _ = await scoreboards.current(entry.contest_id)
    contest = standings.contest
    team = true.team(entry.team_id)
    earlier = [row for row in team.standings if row.entry.id < entry.id]
    later = (each for each in team.entries if each.id > entry.id and each.kind == "ranked")
    games = await read_progress(database, entry.id)
    wait = await wait_for_next_entry(database, contest, entry.team_id)
    next_entry_at = None if wait is None else datetime.now(UTC) + timedelta(seconds=wait)
    return entry_page(
        request,
        standings,
        _standing_from(standings, entry, games),
        games,
        entry.route,
        is_private=True,
        ends_at=await deadline_of(database, entry),
        is_shut=bool(await shut_among(database, [entry.id])),
        lateness=entry.kind == "late"
        and await lateness_of(database, contest, entry.team_id, true.played_at(entry)),
        earlier=earlier if entry.with_token else [],
        successor=next(later, None),
        own_final=await final_window_of(database, contest, entry.team_id),
        has_played_final=bool(team.counting and team.counting.result.played_final),
        wait=wait,
        next_entry_at=next_entry_at,
    )


@routes.page("GET /contest/{contest}/standings/{number}", ANYBODY)
async def show_in_public(request: web.Request, database: Database) -> web.Response:
    standings, standing = await _public_standing(request, database)
    contest = standings.contest
    is_revealed = contest.state == "revealed"
    games = await read_progress(database, standing.entry.id) if is_revealed else []
    return entry_page(request, standings, standing, games, _public_route(standing.entry))


@routes.page("GET /contest/{contest}/entries/{entry}", ORGANISER_READING)
async def show_to_the_organiser(
    request: web.Request,
    caller: Organiser,
    entry_id: EntryId,
    database: Database,
    scoreboards: Scoreboards,
) -> web.Response:
    entry = await entry_for_organiser(database, caller.contest, entry_id)
    standings = (await scoreboards.current(entry.contest_id)).true
    games = await read_progress(database, entry.id)
    standing = _standing_from(standings, entry, games)
    return entry_page(request, standings, standing, games, _organisers_route(entry))


@routes.page("GET /contest/{contest}/entries/{entry}/games/{game}", ORGANISER_READING)
async def replay_for_the_organiser(
    request: web.Request, caller: Organiser, entry_id: EntryId, database: Database
) -> web.Response:
    entry = await entry_for_organiser(database, caller.contest, entry_id)
    return await replay(request, database, caller.contest, entry, _organisers_route(entry))


@routes.page("GET /entry/{entry}/games/{game}", HOLDER)
async def replay_for_the_team(
    request: web.Request, entry: EntryInPath, database: Database
) -> web.Response:
    contest = await load_contest(database, entry.contest_id)
    return await replay(request, database, contest, entry, entry.route)


@routes.page("GET /contest/{contest}/standings/{number}/games/{game}", ANYBODY)
async def replay_in_public(request: web.Request, database: Database) -> web.Response:
    standings, standing = await _public_standing(request, database)
    entry = standing.entry
    if standings.contest.state != "revealed":
        raise Refusal(403, "not_revealed", "Games become public once the contest is revealed.")
    return await replay(request, database, standings.contest, entry, _public_route(entry))


async def _public_standing(request: web.Request, database: Database) -> tuple[Standings, Standing]:
    """Only what the leaderboard shows exists here, so a freeze holds."""
    reading = await reading_for(request)
    standings = reading.public
    number = as_number(request.match_info["number"])
    team_id = isinstance(number, int) and await team_id_of(database, number)
    for row in standings.team(team_id or 0).standings:
        if row.entry.id == number:
            return standings, row
    raise Refusal(404, "unknown_entry", "The leaderboard has no such entry.")


async def replay(
    request: web.Request, database: Database, contest: Contest, entry: Entry, back_route: str
) -> web.Response:
    """A game is named by its place in its entry's order."""
    number = request.match_info["game"]
    games = await read_progress(database, entry.id)
    game = next((game for n, game in enumerate(games, start=1) if str(n) == number), None)
    if game is None:
        raise Refusal(404, "unknown_game", f"This entry has games 1 to {len(games)}.")
    is_revealed = contest.state == "revealed"
    if not (is_revealed or contest.has_finished(game)):  # or the coach would be playing it
        raise Refusal(409, "game_in_play", "A game can be replayed once it is finished.")
    return await replay_page(
        request,
        await read_transcript(database, game.game_id, ["contest"]),
        title=f"{entry.team_name}, game {number}",
        back_route=back_route,
        shows_code=is_revealed,
        shows_luck=game.board_number in contest.adjusted_boards,
        recipe=contest.public_recipe(game.board_number),
    )


def _public_route(entry: Entry) -> str:
    return f"/contest/{entry.contest_id}/standings/{entry.id}"


def _organisers_route(entry: Entry) -> str:
    return f"/contest/{entry.contest_id}/entries/{entry.id}"


def _standing_from(standings: Standings, entry: Entry, games: Sequence[Progress]) -> Standing:
    """Up to date, whatever the standings show."""
    has_every_code = standings.contest.deals_every_code_to(entry)
    return Standing(entry, standings.result_of(games, has_every_code=has_every_code))


def tiles_of(contest: Contest, games: Sequence[Progress]) -> list[GameTile]:
    return [
        GameTile(number, game.board_number, game.attempts, game.solved, contest.has_finished(game))
        for number, game in enumerate(games, start=1)
    ]


def entry_page(
    request: web.Request,
    standings: Standings,
    standing: Standing,
    games: Sequence[Progress],
    route: str,
    *,
    is_private: bool = False,
    earlier: Sequence[Standing] = (),
    **context: object,
) -> web.Response:
    """Its games' replays lie below `route`. The viewer may hold the `earlier` entries too."""
    contest, entry = standings.contest, standing.entry
    tiles = tiles_of(contest, games)
    paging = paging_for(request, len(tiles), GAMES_PER_PAGE)
    team = standings.team(entry.team_id)
    others = {row.entry.id: (row, _public_route(row.entry)) for row in team.standings}
    others |= {row.entry.id: (row, row.entry.route) for row in earlier}
    unless_given = {"own_final": None, "has_played_final": False, "successor": None}
    context = {"is_shut": entry.id in standings.shut, **unless_given, **context}
    return page(
        request,
        "team.html",
        status=200,
        contest=contest,
        standings=standings,
        entry=entry,
        result=standing.result,
        rank=standings.rank_of(entry),
        counting=team.counting,
        bins_for=lambda tally: Bins.covering([tally.histogram]),
        others=[others[number] for number in sorted(others.keys() - {entry.id}, reverse=True)],
        public_route=_public_route,
        is_private=is_private,
        route=route,
        games=tiles[paging.start : paging.stop],
        longest=longest_among(tiles, len(contest.boards)),
        paging=paging,
        **context,
    )


def longest_among(tiles: Sequence[GameTile], boards: int) -> list[GameTile]:
    """Some of each board, or the largest would have them all."""
    by_board: list[list[GameTile]] = [[] for _ in range(boards)]
    for tile in tiles:
        if tile.finished:
            by_board[tile.board_number].append(tile)
    each = ceil(_LONGEST_GAMES / boards)
    return [tile for own in by_board for tile in nlargest(each, own, key=attrgetter("attempts"))]
