"""What the query strings and paths of a contest's routes may hold."""

from functools import partial
from math import ceil
from typing import Annotated
from urllib.parse import urlencode

from aiohttp import web
from pydantic import BeforeValidator, ConfigDict, Field

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.field_types import PageNumber
from oracle_server.web.declarations import FromRequest
from oracle_server.web.fields import (
    OneLine,
    RequestModel,
    Whole,
)
from oracle_server.web.forms import as_number

MAX_PER_PAGE = 1_000


class ContestsQuery(RequestModel):
    page: PageNumber = 1
    """The newest contests are on the first."""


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


class LeaderboardQuery(PageQuery):
    team: Annotated[str, Field(max_length=40), OneLine] | None = None
    """Only the rows of the team with this name."""


def _number_in_path(thing: str, request: web.Request) -> int:
    text = request.match_info[thing]
    if not (text.isascii() and text.isdecimal() and len(text) <= 18):
        raise Refusal(404, f"unknown_{thing}", f"The contest has no such {thing}.")
    return int(text)


TeamId = Annotated[int, FromRequest(partial(_number_in_path, "team"))]
EntryId = Annotated[int, FromRequest(partial(_number_in_path, "entry"))]
SubmissionId = Annotated[int, FromRequest(partial(_number_in_path, "submission"))]
AnnouncementId = Annotated[int, FromRequest(partial(_number_in_path, "announcement"))]
