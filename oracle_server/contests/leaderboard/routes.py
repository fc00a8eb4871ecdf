"""The leaderboard in JSON. A row is rendered once, however many standings it outlasts."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Annotated

from aiohttp import web
from pydantic import Field
from pydantic_core import to_json

from bots.protocol.leaderboard import LeaderboardReply
from contest.competition.names import name_key
from oracle_server.base.pacing import Pace
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame.access import PERHAPS_ORGANISER
from oracle_server.contests.frame.paths import CONTESTS, PageQuery, reading_for
from oracle_server.contests.leaderboard.rows import TrueLeaderboardReply, frame_of, place_of, row_of
from oracle_server.contests.standings.luck_test import LuckTester, findings_on_rows, scope_note
from oracle_server.contests.standings.model import (
    Standing,
    Standings,
    TeamRecord,
    placings,
    shared_by_viewers,
)
from oracle_server.web.declarations import Reply
from oracle_server.web.fields import OneLine
from oracle_server.web.links import Links
from oracle_server.web.replies import JSON_HEADERS, PRIVATE, Document
from oracle_server.web.routes import Routes

routes = Routes(CONTESTS)


class LeaderboardQuery(PageQuery):
    team: Annotated[str, Field(max_length=40), OneLine] | None = None
    """Only the rows of the team with this name."""


@routes.api(
    "GET /contest/{contest}/leaderboard",
    PERHAPS_ORGANISER,
    Reply(
        200,
        "The public standings, or the true ones for the organiser.",
        LeaderboardReply | TrueLeaderboardReply,
        headers={"ETag": "Send it as `If-None-Match` when you poll."},
    ),
    Reply(304, "The public standings have not changed."),
)
async def show_leaderboard(
    request: web.Request,
    links: Links,
    caller: Organiser | None,
    query: LeaderboardQuery,
    tester: LuckTester,
) -> web.Response:
    """Read the standings.

    A page has that part of `ranked`, and the same part of `training`.
    """
    reading = await reading_for(request)
    if not caller:
        return (await asyncio.shield(_in_public(reading.public, query, links))).reply_to(request)
    body = await _rendered(reading.true, query, links, tester)
    return web.Response(body=body, headers=JSON_HEADERS | PRIVATE)


@shared_by_viewers
def _in_public(
    standings: Standings, query: LeaderboardQuery, links: Links
) -> asyncio.Task[Document]:
    async def make() -> Document:
        return Document(await _rendered(standings, query, links), JSON_HEADERS)

    return asyncio.create_task(make())


async def _rendered(
    standings: Standings, query: LeaderboardQuery, links: Links, tester: LuckTester | None = None
) -> bytes:
    """With the `tester`'s findings, if there is one."""
    contest, pace = standings.contest, Pace()
    places, training = _wanted(standings, query.team)
    rows = max(len(places), len(training))
    part, route = query.part_of(f"{contest.route}/leaderboard", rows, teams=len(places))
    frame = to_json(frame_of(standings, len(places), len(training), route and links.uri(route)))
    if tester:
        frame = _merged(frame, to_json({"luck_note": scope_note(contest)}))

    async def table(rows: Sequence[Standing], more: Iterator[object]) -> bytes:
        """`more` has each row's fields that are not kept in its JSON."""
        texts = []
        for row in rows:
            async with pace.step():
                texts.append(_merged(_as_json(row), to_json(next(more))))
        if tester:
            findings = await findings_on_rows(tester, standings, rows)
            texts = list(map(_merged, texts, map(to_json, findings.values())))
        return b",".join(texts)

    ranked = [standings.ranked[place][1] for place in places[part]]
    ranks = (
        place_of(each, standings) for each in placings(standings, standings.ranked, places[part])
    )
    kinds = ({"practice": row.entry.kind == "practice"} for row in training[part])
    tables = await table(ranked, ranks), await table(training[part], kinds)
    return _merged(frame, b'{"ranked":[%b],"training":[%b]}' % tables)


def _wanted(
    standings: Standings, team_name: str | None
) -> tuple[Sequence[int], Sequence[Standing]]:
    """The places among the ranked, and the rows in training."""
    if team_name is None:
        return range(len(standings.ranked)), standings.training
    team = _teams_by_name(standings).get(name_key(team_name), TeamRecord())
    places = [place for place, (_, row) in enumerate(standings.ranked) if row is team.counting]
    training = [row for row in team.standings if row.entry.kind != "ranked"]
    return places, sorted(training, key=Standing.sort_key)


@shared_by_viewers
def _teams_by_name(standings: Standings) -> dict[str, TeamRecord]:
    teams = (team for team in standings.teams.values() if team.entries)
    return {name_key(team.entries[0].team_name): team for team in teams}


def _as_json(row: Standing) -> bytes:
    """All that does not depend on its rank."""
    if row.as_json is None:
        row.as_json = to_json(row_of(row))
    return row.as_json


def _merged(one: bytes, other: bytes) -> bytes:
    """Two JSON objects as one."""
    return b"%b,%b" % (one[:-1], other[1:])
