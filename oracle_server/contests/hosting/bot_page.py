"""A submission's page, which is its team's: the queue, the run, the log, and then the result."""

from datetime import UTC, datetime

from aiohttp import web
from cachetools import TTLCache
from markupsafe import Markup

from bots.protocol.hosting import REHEARSED_GAME_SECONDS, TriedGame
from contest.game.verdict import Turn, score
from oracle_server.base.errors import Refusal
from oracle_server.coaching.replay import replay_page
from oracle_server.contests.core.model import Contest, Entry
from oracle_server.contests.core.teams import final_window_of
from oracle_server.contests.entering.pages import entry_page, longest_among, replay, tiles_of
from oracle_server.contests.hosting.hand_in_form import form_context
from oracle_server.contests.hosting.handing_in import next_hand_in_at
from oracle_server.contests.hosting.queue import Queue
from oracle_server.contests.hosting.source_view import linked_log, paths_of, shown_files
from oracle_server.contests.hosting.status import SHORT_QUEUE, Status, StatusReader
from oracle_server.contests.hosting.submissions import (
    Submission,
    SubmissionInPath,
    source_of,
    submission_in,
)
from oracle_server.contests.standings.model import Standing
from oracle_server.database.pool import Database
from oracle_server.games.model import Setup, StoredGame
from oracle_server.games.transcripts import Transcript
from oracle_server.web.declarations import HOLDER
from oracle_server.web.forms import Form
from oracle_server.web.links import Links, links_within
from oracle_server.web.once import once_field
from oracle_server.web.pages import page, render
from oracle_server.web.replies import see_other
from oracle_server.web.routes import Routes
from oracle_server.web.streams import Streams, event

_QUIET_SECONDS = 10  # for a finished try, or far back in the queue, where a crowd has little news

routes = Routes()


@routes.page("GET /contest/{contest}/bots/{bot}", HOLDER)
async def show(
    request: web.Request,
    links: Links,
    bot: SubmissionInPath,
    status_reader: StatusReader,
    database: Database,
) -> web.Response:
    status = await status_reader.read(bot)
    contest, source = status.standings.contest, await source_of(database, bot)
    return page(
        request,
        "bot.html",
        status=200,
        contest=contest,
        bot=bot,
        live=await _live_part(database, status, links, paths_of(source), once=once_field()),
        files=await shown_files(source, bot.team_id) if "read" in request.query else None,
        news=request.query.keys(),
        **await form_context(request, database, contest, bot),
    )


@routes.stream("GET /contest/{contest}/bots/{bot}/events", HOLDER)
async def stream(
    request: web.Request,
    bot: SubmissionInPath,
    streams: Streams,
    status_reader: StatusReader,
    database: Database,
) -> web.StreamResponse:
    links, paths = links_within(request.app), paths_of(await source_of(database, bot))
    quiet: TTLCache[str, bytes] = TTLCache(1, _QUIET_SECONDS)

    async def poll() -> bytes:
        now = await submission_in(request)
        if (update := quiet.get(now.state)) is None:
            status = await status_reader.read(now)
            update = event("update", str(await _live_part(database, status, links, paths)))
            if (now.is_practice and not now.is_pending) or (status.place or 0) > SHORT_QUEUE:
                quiet[now.state] = update
        return update

    return await streams.serve(request, ("bot", bot.id), poll)


@routes.page("POST /contest/{contest}/bots/{bot}", HOLDER, refused_on=show)
async def withdraw(
    request: web.Request, form: Form, bot: SubmissionInPath, queue: Queue
) -> web.Response:
    await queue.withdraw(bot)
    return see_other(request, bot.route)


@routes.page("GET /contest/{contest}/bots/{bot}/games", HOLDER)
async def show_games(
    request: web.Request, bot: SubmissionInPath, status_reader: StatusReader
) -> web.Response:
    status = await status_reader.read(bot)
    standing = Standing(_entry_of(status), status.result)
    return entry_page(
        request,
        status.standings,
        standing,
        status.games,
        bot.route,
        is_private=True,
        ends_at=None,
        next_entry_at=None,
    )


@routes.page("GET /contest/{contest}/bots/{bot}/games/{game}", HOLDER)
async def replay_game(
    request: web.Request, bot: SubmissionInPath, status_reader: StatusReader, database: Database
) -> web.Response:
    status = await status_reader.read(bot)
    contest = status.standings.contest
    for number, game in enumerate(status.tried_games, start=1):
        if str(number) == request.match_info["game"]:
            return await _replay_of_try(request, contest, bot, number, game)
    return await replay(request, database, contest, _entry_of(status), bot.route)


async def _replay_of_try(
    request: web.Request, contest: Contest, bot: Submission, number: int, game: TriedGame
) -> web.Response:
    plan, code = contest.boards[game["board_number"]], tuple(game["code"])
    turns = [Turn(tuple(guess), score(code, guess)) for guess in game["guesses"]]
    setup = Setup(plan.board, plan.oracle_type, code=code if plan.oracle_type == "fair" else None)
    is_solved = any(turn.wins for turn in turns)
    played = StoredGame("", "contest", None, setup, len(turns), is_solved, (), None)
    part = f": its first {len(turns)} guesses" if len(turns) < game["attempts"] else ""
    return await replay_page(
        request,
        Transcript(played, bot.handed_in_at, turns, [], plan.board.generator),
        title=f"{bot.team_name}, {bot.software_version}, game {number}{part}",
        back_route=bot.route,
        shows_code=True,
        recipe=contest.public_recipe(game["board_number"]),
    )


def _entry_of(status: Status) -> Entry:
    if status.entry is None:
        raise Refusal(404, "unknown_game", "This bot has played no such game.")
    return status.entry


async def _live_part(
    database: Database, status: Status, links: Links, paths: list[str], **context: object
) -> Markup:
    contest = status.standings.contest
    return Markup(
        render(
            "bot_live.html",
            links,
            status=status,
            game_seconds=REHEARSED_GAME_SECONDS,
            linked=lambda log: linked_log(log, paths, "?read"),
            bot=status.submission,
            contest=contest,
            standings=status.standings,
            own_final=await final_window_of(database, contest, status.submission.team_id),
            route=status.submission.route,
            next_at=next_hand_in_at(contest, [status.submission], datetime.now(UTC)),
            longest=longest_among(tiles_of(contest, status.games), len(contest.boards)),
            **context,
        )
    )
