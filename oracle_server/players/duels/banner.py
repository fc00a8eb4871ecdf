"""The line above each of a player's pages that tells of a duel that waits for them."""

from aiohttp import web

from oracle_server.players.accounts.players import Player
from oracle_server.players.duels.expiry import just_expired
from oracle_server.players.duels.reading import note_shown, read_open_duels
from oracle_server.web.keys import DATABASE
from oracle_server.web.links import links_for
from oracle_server.web.pages import render


async def render_banner(request: web.Request, me: Player) -> str:
    """For the page at the query's `at`, or else for the one that is asked for."""
    database, at = request.app[DATABASE], request.query.get("at", request.path)
    duels = [
        duel
        for duel in await read_open_duels(database, me)
        if duel.waits_for(me) and duel.route not in at
    ]
    duels.sort(key=lambda duel: (duel.is_known_to(me), duel.rounds[-1].deadline))
    await note_shown(database, me, duels)
    expired = None if duels or at.endswith("/lobby") else await just_expired(database, me)
    return render("banner.html", links_for(request), me=me, duels=duels, expired=expired)
