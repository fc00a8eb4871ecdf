"""The parts of pages that change while one looks at them."""

from typing import NamedTuple

from oracle_server.database.pool import Database
from oracle_server.games.progress import count_attempts
from oracle_server.players.accounts.players import Player
from oracle_server.players.duels.challenges import Challenge, read_challenges
from oracle_server.players.duels.lobby import read_expired_place, read_waiting
from oracle_server.players.duels.model import Duel
from oracle_server.players.duels.reading import read_duel, read_known_duels
from oracle_server.players.duels.rulings import up_to_date
from oracle_server.players.duels.wire import duel_reply
from oracle_server.web.links import Links
from oracle_server.web.pages import render
from oracle_server.web.streams import event

WAITERS_SHOWN = 50


class Rematches(NamedTuple):
    """What is going on between the two players of a duel that is over."""

    offers: list[Challenge]
    routes: list[str]
    """Of their duels that are under way."""


class DuelWatch:
    """Reads the guesses and renders the table only when something has happened."""

    def __init__(self, database: Database, duel_id: str, viewer: Player, links: Links) -> None:
        self._database = database
        self._duel_id = duel_id
        self._viewer = viewer
        self._links = links
        self._progress: object = None
        self._event = b""

    async def poll(self) -> bytes:
        database, viewer = self._database, self._viewer
        duel = await read_duel(database, self._duel_id, viewer)
        game_id = duel.rounds[-1].game_id
        attempts = game_id and await count_attempts(database, game_id)
        progress = (duel.rounds, attempts, await _rematches(database, duel, viewer))
        if progress != self._progress:
            context = await duel_context(database, duel, viewer, self._links)
            table = render("duel_table.html", self._links, me=viewer, **context)
            self._progress, self._event = progress, event("update", table)
        return self._event


async def duel_context(
    database: Database, duel: Duel, viewer: Player, links: Links
) -> dict[str, object]:
    sheet = await up_to_date(database, duel)
    return {
        "duel": duel_reply(sheet, viewer, links),
        "route": duel.route,
        "opponent": duel.opponent_of(viewer),
        "rematches": await _rematches(database, sheet.duel, viewer),
    }


async def _rematches(database: Database, duel: Duel, viewer: Player) -> Rematches:
    if duel.state == "playing":
        return Rematches([], [])
    opponent = duel.opponent_of(viewer)
    offers = await read_challenges(database, viewer, opponent)
    playing = await read_known_duels(database, viewer)
    return Rematches(offers, [each.route for each in playing if opponent in each.seats])


async def lobby_context(database: Database, viewer: Player | None) -> dict[str, object]:
    async with database.snapshot() as snapshot:
        return {
            "waiting": await read_waiting(snapshot, viewer, WAITERS_SHOWN),
            "expired": viewer and await read_expired_place(snapshot, viewer),
            "duels": await read_known_duels(snapshot, viewer) if viewer else [],
            "challenges": await read_challenges(snapshot, viewer) if viewer else [],
        }


async def poll_lobby(database: Database, viewer: Player | None, links: Links) -> bytes:
    context = await lobby_context(database, viewer)
    return event("update", render("lobby_lists.html", links, me=viewer, **context))
