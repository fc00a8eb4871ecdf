"""The page where a person starts a game, or takes one up again."""

from aiohttp import web

from oracle_server.database.pool import Database
from oracle_server.games.progress import list_games
from oracle_server.games.wire import MAX_TEXT_LENGTH
from oracle_server.solitaire.playing import KEPT_IDLE, KIND, start_game
from oracle_server.solitaire.wire import NewGame
from oracle_server.web.assets import manifest_reply
from oracle_server.web.cookies import RememberedIds
from oracle_server.web.declarations import ANYBODY
from oracle_server.web.forms import Form
from oracle_server.web.links import Links
from oracle_server.web.pages import page
from oracle_server.web.rejected import rejected
from oracle_server.web.replies import see_other
from oracle_server.web.routes import Routes
from oracle_server.web.validation import validated

MAX_GAMES = 20

# For longer than a game is kept, since it may be played on elsewhere.
RECENT = RememberedIds("solitaire_games", "/play", MAX_GAMES, 2 * KEPT_IDLE)
POOLS = {
    "Classic": "ABCDEF",
    "Eight": "ABCDEFGH",
    "Digits": "0123456789",
    "Animals": "🐼🐸🐱🐷🐵🐧",
}

FIRST_CHOICES = {"pool": POOLS["Classic"], "length": "4", "oracle_type": "fair"}

routes = Routes()


@routes.page("GET /play", ANYBODY)
async def show_choices(request: web.Request, database: Database) -> web.Response:
    ids = RECENT.read(request)
    return page(
        request,
        "solitaire_start.html",
        form=rejected(request).sent or FIRST_CHOICES,
        pools=POOLS,
        max_length=MAX_TEXT_LENGTH,
        games=await list_games(database, ids, KIND) if ids else [],
        days_kept=KEPT_IDLE.days,
    )


@routes.page("POST /play", ANYBODY, refused_on=show_choices)
async def start(request: web.Request, form: Form) -> web.Response:
    return see_other(request, f"/play/{await start_game(request, _wanted_game(form))}")


@routes.page("GET /play/manifest.json", ANYBODY)
async def send_manifest(links: Links) -> web.Response:
    return manifest_reply(
        links,
        name="Codebreaker Solitaire",
        short_name="Codebreaker",
        description="Find the hidden code in as few guesses as you can.",
        start="/play",
        scope="/play",
    )


def _wanted_game(form: Form) -> NewGame:
    length = form.get("length", "").strip()
    return validated(
        NewGame,
        {
            "pool": form.get("pool") or form.get("own_pool", ""),
            "length": float(length) if length.isdecimal() else length,
            "oracle_type": form.get("oracle_type"),
        },
        context=None if form.get("pool") else form,  # only a pool of one's own is typed
    )
