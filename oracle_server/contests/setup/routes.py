"""The organiser's JSON routes for a contest's clock, its announcements and its log."""

from collections.abc import Awaitable, Callable
from functools import partial
from itertools import pairwise
from typing import Annotated

from aiohttp import web
from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from oracle_server.contests.core import announcements, editing, schedule
from oracle_server.contests.core.acts import Act, Acts, LoggedAct, read_details, read_log
from oracle_server.contests.core.announcements import Announcement
from oracle_server.contests.core.field_types import check_not_blank
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame.access import ORGANISER, ORGANISER_READING
from oracle_server.contests.frame.console import console_page
from oracle_server.contests.frame.paths import ORGANISING, SAME_CONTEST, AnnouncementId, contest_in
from oracle_server.contests.frame.revealing import reveal_warning
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.setup.new_contest import ContestChange
from oracle_server.contests.setup.replies import OrganisedContestReply, organised_contest_reply
from oracle_server.database.pool import Database
from oracle_server.web.declarations import Link, Reply
from oracle_server.web.fields import Flag, NullMeansDefault, Paragraphs, RequestModel
from oracle_server.web.links import Links, links_for
from oracle_server.web.routes import Routes
from oracle_server.web.warnings import warn

_AS_IT_IS_NOW = Reply(200, "The contest as it is now.")
_AFTER_A_STEP = _AS_IT_IS_NOW._replace(links=[Link("downloadAudit showLog", SAME_CONTEST)])

routes = Routes(ORGANISING)


class Starting(NullMeansDefault):
    keep_length: Flag | None = None
    """Whether the freeze and the end move too. By default they do in an event of up to a day."""


class Closing(NullMeansDefault):
    keep_extensions: Flag = False
    """Whether teams that were given more time play on."""


class NewAnnouncement(RequestModel):
    text: Annotated[str, Field(max_length=1_000), Paragraphs, AfterValidator(check_not_blank)]


class AnnouncementsReply(TypedDict):
    announcements: list[Announcement]


class LogReply(TypedDict):
    acts: list[LoggedAct]


@routes.api("GET /contest/{contest}/console", ORGANISER_READING, _AS_IT_IS_NOW)
async def show_organised_contest(links: Links, caller: Organiser) -> OrganisedContestReply:
    """Read it with its join code."""
    return organised_contest_reply(caller.contest, links)


@routes.api(
    "PATCH /contest/{contest}",
    ORGANISER,
    _AS_IT_IS_NOW,
    example={"title": "Saturday cup"},
    refusals={403: "operator_only", 409: "contest_revealed would_reveal would_end_final"},
)
async def change_contest(
    request: web.Request, caller: Organiser, body: ContestChange, acts: Acts
) -> OrganisedContestReply:
    """Change its words, times, admission or grade bands.

    Its boards and codes cannot change: the commitment binds them.
    """
    if any(first.at_most >= second.at_most for first, second in pairwise(body.grade_bands or ())):
        warn(request, "The first band that fits counts, so grade_bands should rise in at_most.")
    step = partial(editing.change_contest, change=body.model_dump(exclude_unset=True))
    return await _after(request, acts, caller, step)


@routes.api(
    "POST /contest/{contest}/start",
    ORGANISER,
    _AFTER_A_STEP,
    is_body_optional=True,
    example={"keep_length": True},
)
async def start(
    request: web.Request, caller: Organiser, body: Starting, acts: Acts
) -> OrganisedContestReply:
    """Start it now."""
    step = partial(schedule.start, keep_length=body.keep_length)
    return await _after(request, acts, caller, step)


@routes.api(
    "POST /contest/{contest}/freeze",
    ORGANISER,
    _AFTER_A_STEP,
    refusals={409: "not_started contest_revealed"},
)
async def freeze(request: web.Request, caller: Organiser, acts: Acts) -> OrganisedContestReply:
    """Freeze the public leaderboard."""
    return await _after(request, acts, caller, schedule.freeze)


@routes.api("POST /contest/{contest}/thaw", ORGANISER, _AFTER_A_STEP)
async def thaw(request: web.Request, caller: Organiser, acts: Acts) -> OrganisedContestReply:
    """Lift the freeze.

    If it began early, by `freeze`, the one that was planned still comes. With no freeze left, the
    contest is revealed at its end.
    """
    return await _after(request, acts, caller, schedule.thaw)


@routes.api(
    "POST /contest/{contest}/close",
    ORGANISER,
    _AS_IT_IS_NOW,
    is_body_optional=True,
    example={"keep_extensions": True},
)
async def close(
    request: web.Request, caller: Organiser, body: Closing, acts: Acts
) -> OrganisedContestReply:
    """End it now.

    That begins any final or late days. Unless a freeze is set, the reveal follows.
    """
    step = partial(schedule.close, keep_extensions=body.keep_extensions)
    return await _after(request, acts, caller, step)


@routes.api("POST /contest/{contest}/reveal", ORGANISER, _AFTER_A_STEP)
async def reveal(request: web.Request, caller: Organiser, acts: Acts) -> OrganisedContestReply:
    """End it and make everything public.

    That calls off a final that has not begun, and cuts short one that has, or the late days. Read
    the final first, for the teams that have yet to finish theirs.
    """

    async def step(act: Act) -> None:
        warning = await reveal_warning(act.connection, act.contest)
        if warning.calls_off_final:
            warn(request, "The final is called off, so the teams' last entries decide.")
        if names := [team.name for team in warning.finalists]:
            warn(request, f"These teams are ranked without a final: {', '.join(names)}.")
        await schedule.reveal(act)

    return await _after(request, acts, caller, step)


@routes.api(
    "GET /contest/{contest}/announcements", ORGANISER_READING, Reply(200, "All that stand.")
)
async def list_announcements(caller: Organiser, database: Database) -> AnnouncementsReply:
    """List the announcements."""
    made = await announcements.announcements_of(database, caller.contest.id)
    return AnnouncementsReply(announcements=made)


@routes.api(
    "POST /contest/{contest}/announcements",
    ORGANISER,
    Reply(
        201,
        "It is public.",
        links=[Link("retract", {**SAME_CONTEST, "announcement": "$response.body#/id"})],
    ),
    example={"text": "Ten minutes to go."},
    refusals={409: "too_many_announcements"},
)
async def announce(caller: Organiser, body: NewAnnouncement, acts: Acts) -> Announcement:
    """Make an announcement."""
    async with acts.begin(caller) as act:
        return await announcements.announce(act, body.text)


@routes.api(
    "DELETE /contest/{contest}/announcements/{announcement}", ORGANISER, Reply(204, "It is gone.")
)
async def retract(caller: Organiser, announcement_id: AnnouncementId, acts: Acts) -> None:
    """Retract one."""
    async with acts.begin(caller) as act:
        await announcements.retract(act, announcement_id)


@routes.api("GET /contest/{contest}/log", ORGANISER_READING, Reply(200, "Oldest first."))
async def show_log(caller: Organiser, database: Database) -> LogReply:
    """Read the log of acts."""
    return LogReply(acts=await read_log(database, caller.contest.id))


@routes.page("GET /contest/{contest}/console/log", CONSOLE)
async def show_log_page(
    request: web.Request, caller: Organiser, database: Database
) -> web.Response:
    acts = await read_details(database, caller.contest.id)
    return console_page(request, "log", caller.contest, acts=acts)


async def _after(
    request: web.Request, acts: Acts, organiser: Organiser, step: Callable[[Act], Awaitable[None]]
) -> OrganisedContestReply:
    links = links_for(request)
    async with acts.begin(organiser) as act:
        await step(act)
    contest = await contest_in(request)
    if contest.state == "ended" and contest.awaits_judges:
        warn(request, "The reveal waits for the bots in the queue. To skip them, drop the queue.")
    if organiser.contest.final_has_begun and not contest.final_has_begun:
        warn(request, "The contest goes on, so the final that had begun is called off.")
    return organised_contest_reply(contest, links)
