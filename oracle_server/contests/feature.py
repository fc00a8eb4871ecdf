"""What contests add to the server."""

from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import timedelta
from functools import partial

from aiohttp import web
from asyncpg import DeadlockDetectedError

from oracle_server.contests.audit import routes as audit
from oracle_server.contests.audit.writing import Recorder
from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.entries import delete_idle_practice
from oracle_server.contests.core.removing import delete_removed_teams
from oracle_server.contests.entering import pages as entering_pages, resuming, routes as entering
from oracle_server.contests.entering.door import Door
from oracle_server.contests.entering.entrance import Entrance
from oracle_server.contests.entering.refusal_log import RefusalLog
from oracle_server.contests.erasing import routes as erasing
from oracle_server.contests.finals import routes as finals
from oracle_server.contests.frame import sign_in
from oracle_server.contests.frame.reserve import keeping_the_reserve
from oracle_server.contests.grades import routes as grades
from oracle_server.contests.hosting import (
    bot_page,
    console as hosting_console,
    hand_in_form,
    judge_routes,
    operator_page,
    rejudging,
    routes as hosting,
)
from oracle_server.contests.hosting.finals import Finals, keep_final_in_step
from oracle_server.contests.hosting.handing_in import Intake
from oracle_server.contests.hosting.queue import Queue
from oracle_server.contests.hosting.status import StatusReader
from oracle_server.contests.leaderboard import (
    live,
    projector,
    routes as leaderboard,
)
from oracle_server.contests.overview import (
    console as overview_console,
    console_stream,
    pages as overview_pages,
    team_page,
)
from oracle_server.contests.roster import (
    console as roster_console,
    member_pages,
    member_routes,
    naming,
    routes as roster,
)
from oracle_server.contests.roster.upload import ListReader
from oracle_server.contests.setup import (
    creating,
    creation_form,
    factories,
    routes as setup,
    settings,
    staff,
)
from oracle_server.contests.similarity import routes as similarity
from oracle_server.contests.similarity.reports import Comparer
from oracle_server.contests.standings.adjuster import Adjuster, adopt_foreign_stamps
from oracle_server.contests.standings.luck_test import LuckTester
from oracle_server.contests.standings.reference_player import ReferencePlayer
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.contests.starters import commands as starters, samples
from oracle_server.contests.teams import console as teams_console, results, routes as teams
from oracle_server.contests.teams.statuses import Statuses
from oracle_server.database.chores import Chore, polling, sweep
from oracle_server.database.pool import open_database
from oracle_server.games.engine import ENGINE
from oracle_server.settings import Settings
from oracle_server.web.keys import DATABASE, SETTINGS, key_of, provide
from oracle_server.web.routes import Feature

_FLUSH_SECONDS = 1

# The API's reference lists the routes in this order.
_WITH_ROUTES = (
    overview_pages, overview_console, console_stream, team_page,
    entering, resuming, entering_pages,
    leaderboard, live, projector,
    audit,
    creating, creation_form, setup, settings, factories, staff,
    finals,
    teams, results, teams_console,
    roster, member_routes, naming, roster_console, member_pages,
    grades,
    hosting, judge_routes, rejudging, hand_in_form, bot_page, hosting_console, operator_page,
    starters, samples,
    similarity, erasing,
    sign_in,
)  # fmt: skip


async def _door(app: web.Application) -> AsyncIterator[None]:
    lightly = "SET synchronous_commit = off"  # an arrival does not outlive its request anyway
    async with open_database(app[SETTINGS], size=1, query_seconds=5, set_up=lightly) as register:
        provide(app, Door(app[DATABASE], register))
        yield


async def _services(app: web.Application) -> AsyncIterator[None]:
    database, settings = app[DATABASE], app[SETTINGS]
    player = ReferencePlayer(database, settings.reference_seconds)
    scoreboards = Scoreboards(database, player)
    tester, log = LuckTester(database), RefusalLog(database)
    provide(
        app,
        *(scoreboards, tester, log, ListReader(), Comparer(database)),
        Acts(database, scoreboards.expire, keep_final_in_step),
        hosted_finals := Finals(database, scoreboards),
        Entrance(door := app[key_of(Door)], settings),
        Intake(door, settings, log),
        Queue(database, timedelta(seconds=settings.lease_seconds), scoreboards.expire),
        Recorder(database, scoreboards),
        Statuses(database, scoreboards, log, tester),
        StatusReader(scoreboards),
    )
    app[ENGINE].on_refusal.append(log.note_guess)

    async def flush() -> bool:
        with suppress(DeadlockDetectedError):  # a hint for the organiser is not worth a retry
            await log.flush()
        return False

    async with (
        polling("save refusals", _FLUSH_SECONDS, flush),
        polling("adjust games", 0.2, Adjuster(database).take_turn),
        polling("advance hosted finals", 0.5, hosted_finals.advance),
        polling("play reference games", 0.5, player.play_next),
        polling("test entries for luck", 0.2, tester.test_next),
        polling("find entries to test for luck", 60, tester.ask_for_finished),
    ):
        yield


def _chores(settings: Settings) -> list[Chore]:
    delete = partial(delete_idle_practice, idle=settings.idle_time)
    return [
        Chore("delete idle practice entries", settings.expiry_interval, delete),
        Chore("delete removed teams", timedelta(minutes=1), delete_removed_teams),
        Chore("adopt games from another cluster", timedelta(minutes=1), adopt_foreign_stamps),
        sweep("judges"),
        sweep("arrivals"),
    ]


FEATURE = Feature(
    [keeping_the_reserve(route) for each in _WITH_ROUTES for route in each.routes],
    [_door, _services],
    _chores,
)
