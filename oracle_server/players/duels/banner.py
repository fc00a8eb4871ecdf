"""Telling a player, above each of their pages, of a duel that waits for them."""

from aiohttp import web

from oracle_server.players.accounts.players import Player
from oracle_server.players.duels.expiry import just_ended
from oracle_server.players.duels.model import Duel
from oracle_server.players.duels.reading import read_open_duels
from oracle_server.players.duels.steps import lock_duel, show_at_last
from oracle_server.web.keys import DATABASE
from oracle_server.web.links import links_for
from oracle_server.web.pages import render


async def note_shown(request: web.Request, viewer: Player, duels: list[Duel]) -> None:
    """For any reply that may be the first to show the viewer one of their duels."""
    if not request.transport:  # they have given up waiting for a slow server
        return
    for duel_id in (duel.id for duel in duels if duel.is_news_to(viewer)):
        async with request.app[DATABASE].transaction() as transaction:
            if (duel := await lock_duel(transaction, duel_id)).is_news_to(viewer):
                await show_at_last(transaction, duel, viewer)


async def render_banner(request: web.Request, me: Player) -> str:
    """For the page at the query's `at`, or else for the one that is asked for."""
    database, at = request.app[DATABASE], request.query.get("at", request.path)
    duels = [
        duel
        for duel in await read_open_duels(database, me)
        if duel.waits_for(me) and duel.route not in at
    ]
    duels.sort(key=lambda duel: (duel.is_known_to(me), duel.rounds[-1].deadline))
    await note_shown(request, me, duels)
    ended = None if duels or at.endswith("/lobby") else await just_ended(database, me)
    return render("banner.html", links_for(request), me=me, duels=duels, ended=ended)
