"""The projector's page."""

from unicodedata import east_asian_width

import segno
from aiohttp import web
from markupsafe import Markup

from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame.access import PERHAPS_ORGANISER
from oracle_server.contests.frame.paths import reading_for
from oracle_server.contests.leaderboard.live import render_standings
from oracle_server.contests.standings.model import Standings, placings, shared_by_viewers
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.web.declarations import ANYBODY
from oracle_server.web.links import Links, links_within
from oracle_server.web.pages import PAGE_HEADERS
from oracle_server.web.replies import PRIVATE, Document
from oracle_server.web.routes import Routes
from oracle_server.web.streams import Streams, event

ROOM = 30
_EMS_FOR_A_NAME = 15  # in two columns

routes = Routes()


@routes.page("GET /contest/{contest}/projector", ANYBODY)
async def show_projector(request: web.Request, links: Links) -> web.Response:
    return _page((await reading_for(request)).public, links).reply_to(request)


@routes.stream("GET /contest/{contest}/projector/events", ANYBODY)
async def stream_projector(request: web.Request, streams: Streams) -> web.StreamResponse:
    async def poll() -> bytes:
        return _event((await reading_for(request)).public, links_within(request.app))

    topic = "projector", request.match_info["contest"]
    return await streams.serve(request, topic, poll, compress=True)


@routes.page("GET /contest/{contest}/projector/rows", PERHAPS_ORGANISER)
async def show_rows(
    request: web.Request, caller: Organiser | None, scoreboards: Scoreboards
) -> web.Response:
    """Every ranked team, as the projector needs them for a reveal."""
    reading = await reading_for(request)
    if caller or not reading.public.frozen:  # a reveal must not show a score that may still move
        reading = await scoreboards.settled(reading.true.contest.id)
    rows = _all_rows(reading.true if caller else reading.public, links_within(request.app))
    if caller:
        return web.Response(body=rows.body, headers={**rows.headers, **PRIVATE})
    return rows.reply_to(request)


@shared_by_viewers
def _page(standings: Standings, links: Links) -> Document:
    live = _live_part(standings, links._replace(origin=""))
    address = links.uri(standings.contest.short_route)
    qr_code = segno.make(address, micro=False).svg_inline(
        omitsize=True, border=2, light="#fff", title="A QR code of the address"
    )
    html = render_standings(
        "projector.html", standings, links, live=live, address=address, qr_code=Markup(qr_code)
    )
    return Document(html.encode(), PAGE_HEADERS)


@shared_by_viewers
def _event(standings: Standings, links: Links) -> bytes:
    return event("standings", str(_live_part(standings, links)))


@shared_by_viewers
def _live_part(standings: Standings, links: Links) -> Markup:
    teams = standings.teams.values()
    practising = sum(bool(team.standings) and not team.counting for team in teams)
    return _with_rows(
        "projector_live.html", standings, links, ROOM, practising=practising, is_live=True
    )


@shared_by_viewers
def _all_rows(standings: Standings, links: Links) -> Document:
    html = _with_rows("projector_rows.html", standings, links, len(standings.ranked), is_live=False)
    return Document(html.encode(), PAGE_HEADERS)


def _with_rows(
    template: str, standings: Standings, links: Links, most: int, **context: object
) -> Markup:
    rows = list(placings(standings, standings.ranked, range(len(standings.ranked))[:most]))
    return render_standings(template, standings, links, rows=rows, is_wide=_is_wide, **context)


def _is_wide(name: str) -> bool:
    return sum(map(_ems, name)) > _EMS_FOR_A_NAME


def _ems(character: str) -> float:
    """A guess on the wide side, since the font is the viewer's."""
    if character in "MWmw@%" or east_asian_width(character) in ("W", "F"):
        return 1.1
    return 0.85 if character.isupper() else 0.65
