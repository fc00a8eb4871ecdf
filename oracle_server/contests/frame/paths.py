"""What the paths and query strings of a contest's routes may hold, and the routes' topics."""

from functools import partial
from math import ceil
from typing import Annotated
from urllib.parse import urlencode

from aiohttp import web
from pydantic import BeforeValidator, ConfigDict

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.core.entries import load_entry
from oracle_server.contests.core.field_types import PageNumber
from oracle_server.contests.core.model import Contest, Entry
from oracle_server.contests.standings.scoreboard import Reading, Scoreboards
from oracle_server.web.declarations import NUMBER, FromRequest, Link, Parameter, Topic
from oracle_server.web.fields import RequestModel, Whole, as_number
from oracle_server.web.keys import DATABASE, key_of

ENTRY = Parameter("The end of the entry's URI.", "unknown_entry")
CONTEST = Parameter("The end of the contest's URI.", "unknown_contest")
SAME_CONTEST = {"contest": "$request.path.contest"}
CONTESTS = Topic(
    "Contests",
    "A team enters a contest, gets a list of games, and plays each as it would any oracle.",
    {"contest": CONTEST, "entry": ENTRY},
)

ORGANISING = Topic(
    "Organising",
    "Create a contest and run its clock. Every act is logged, and revealing is final.",
    {
        "contest": CONTEST,
        "announcement": Parameter("The announcement's `id`.", "unknown_announcement", NUMBER),
        "staff": Parameter("The `id` of an assistant or a judge.", "unknown_staff", NUMBER),
        "number": Parameter("The factory's `number`.", "unknown_factory", NUMBER),
    },
)

TEAMS = Topic(
    "Teams",
    "The organiser's view of who takes part.",
    {
        "contest": CONTEST,
        "team": Parameter("The team's `id`.", "unknown_team", NUMBER),
        "member": Parameter("The member's `id`.", "unknown_member", NUMBER),
        "entry": Parameter("The `id` of one of a team's `entries`.", "unknown_entry", NUMBER),
    },
)
FIRST_TEAM = Link(
    "changeTeam reissueToken regrant removeTeam",
    {**SAME_CONTEST, "team": "$response.body#/teams/0/id"},
)
MAX_PER_PAGE = 1_000


class PageQuery(RequestModel):
    model_config = ConfigDict(frozen=True)  # so that a rendering can be kept under it

    page: PageNumber | None = None
    """Without this or `per_page`, the reply is the first page, and has every ranked team."""
    per_page: Annotated[int, Whole(1, MAX_PER_PAGE), BeforeValidator(as_number)] | None = None
    """By default 100."""

    def part_of(
        self, route: str, rows: int, *, teams: int | None = None
    ) -> tuple[slice, str | None]:
        """This page of so many rows, and the route of the next. `teams` must fit on the first."""
        size, first, count = self.per_page or 100, (self.page or 1) - 1, 1
        if teams is not None and not (self.page or self.per_page):
            size, count = MAX_PER_PAGE, ceil(teams / MAX_PER_PAGE) or 1
        query = self.model_dump(exclude_none=True) | {"page": first + count + 1, "per_page": size}
        part = slice(first * size, (first + count) * size)
        return part, f"{route}?{urlencode(query)}" if part.stop < rows else None


async def contest_in(request: web.Request) -> Contest:
    """The one that the path names."""
    return await load_contest(request.app[DATABASE], request.match_info["contest"])


async def reading_for(request: web.Request) -> Reading:
    """Of the contest that the path names."""
    return await request.app[key_of(Scoreboards)].current(request.match_info["contest"])


def _number_in_path(thing: str, request: web.Request) -> int:
    text = request.match_info.get(thing) or request.query.get(thing, "")  # the console's stream
    if not (text.isascii() and text.isdecimal() and len(text) <= 18):
        raise Refusal(404, f"unknown_{thing}", f"The contest has no such {thing}.")
    return int(text)


ContestInPath = Annotated[Contest, FromRequest(contest_in)]
EntryInPath = Annotated[
    Entry,
    FromRequest(lambda request: load_entry(request.app[DATABASE], request.match_info["entry"])),
]
TeamId = Annotated[int, FromRequest(partial(_number_in_path, "team"))]
MemberId = Annotated[int, FromRequest(partial(_number_in_path, "member"))]
StaffId = Annotated[int, FromRequest(partial(_number_in_path, "staff"))]
EntryId = Annotated[int, FromRequest(partial(_number_in_path, "entry"))]
SubmissionId = Annotated[int, FromRequest(partial(_number_in_path, "submission"))]
AnnouncementId = Annotated[int, FromRequest(partial(_number_in_path, "announcement"))]
