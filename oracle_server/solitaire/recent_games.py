"""The games that a browser has had open, remembered in a cookie."""

from aiohttp import web

from oracle_server.games.progress import ListedGame, list_games
from oracle_server.solitaire.playing import KEPT_IDLE, KIND
from oracle_server.web.cookies import RememberedIds
from oracle_server.web.keys import DATABASE

MAX_GAMES = 20

# For longer than a game is kept, since it may be played on elsewhere.
RECENT = RememberedIds("solitaire_games", "/play", MAX_GAMES, 2 * KEPT_IDLE)


async def recent_games(request: web.Request) -> list[ListedGame]:
    ids = RECENT.read(request)
    return await list_games(request.app[DATABASE], ids, KIND) if ids else []
