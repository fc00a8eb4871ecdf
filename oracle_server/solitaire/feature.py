"""What solitaire adds to the server."""

from datetime import timedelta
from functools import partial

from oracle_server.database.chores import Chore
from oracle_server.games.lifecycle import delete_idle_games
from oracle_server.solitaire import game_page, offline_page, routes, start_page
from oracle_server.solitaire.playing import KEPT_IDLE, KIND
from oracle_server.web.routes import Feature

CLEAN_UP = Chore(
    "delete idle solitaire games",
    timedelta(days=1),
    partial(delete_idle_games, kind=KIND, idle=KEPT_IDLE),
)

FEATURE = Feature(
    [*routes.routes, *routes.aliases, *start_page.routes, *offline_page.routes, *game_page.routes],
    chores=lambda settings: [CLEAN_UP],
)
