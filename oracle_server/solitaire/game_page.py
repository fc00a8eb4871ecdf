"""The page on which a person plays one game."""

from aiohttp import web
from aiohttp.typedefs import Handler

from oracle_server.base.errors import Refusal
from oracle_server.coaching.hints import suggest_guess
from oracle_server.coaching.replay import replay_page
from oracle_server.games.lifecycle import delete_game
from oracle_server.games.transcripts import Transcript
from oracle_server.solitaire.dialect import reworded
from oracle_server.solitaire.playing import KIND, play_guess, read_game
from oracle_server.solitaire.start_page import POOLS, RECENT
from oracle_server.solitaire.wire import pool_of
from oracle_server.web.declarations import HOLDER
from oracle_server.web.forms import Form, check_same_origin
from oracle_server.web.keys import DATABASE
from oracle_server.web.pages import page
from oracle_server.web.rejected import in_words
from oracle_server.web.replies import see_other
from oracle_server.web.routes import Routes

GUESSES_SHOWN = 200


def _in_our_words(handler: Handler) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        try:
            return await handler(request)
        except Refusal as refusal:
            raise reworded(refusal) from None

    return handle


routes = Routes(around=_in_our_words)


@routes.page("GET /play/{game}", HOLDER)
async def show_game(request: web.Request) -> web.Response:
    """The query holds the guess in the making, and the button that was pressed on it."""
    transcript = await read_game(request, request.match_info["game"])
    game, query = transcript.game, request.query
    draft, notice = pool_of(game).tidied(query.get("text", "")), None
    match query.get("do"):
        case "erase":
            draft = draft[:-1]
        case "repeat" if transcript.turns:
            draft = pool_of(game).text_of(transcript.turns[-1].guess)
        case "hint" if not game.finished:
            code = await suggest_guess(request.app, game.setup.board, transcript.turns)
            draft = pool_of(game).text_of(code)
            notice = f"The coach suggests {draft}."
        case _:
            draft = (draft + query.get("add", ""))[: game.setup.board.length]
    return _game_page(request, transcript, draft, notice)


@routes.page("POST /play/{game}", HOLDER)
async def guess(request: web.Request, form: Form) -> web.Response:
    game_id = request.match_info["game"]
    text = form.get("text", "")
    try:
        await play_guess(request, game_id, text, _attempt(form.get("attempt", "")), is_typed=True)
    except Refusal as refusal:
        refusal = reworded(refusal)
        transcript = await read_game(request, game_id)
        notice = in_words(refusal.faults, {"text": "Your guess"}, {})
        return _game_page(request, transcript, text, notice, refusal.status)
    return see_other(request, f"/play/{game_id}#guess")


@routes.page("GET /play/{game}/replay", HOLDER)
async def show_replay(request: web.Request) -> web.Response:
    transcript = await read_game(request, request.match_info["game"])
    if not transcript.game.finished:
        raise Refusal(409, "game_not_over", "The replay opens once the game is over.")
    back_route = f"/play/{transcript.game.id}"
    return await replay_page(
        request, transcript, title="Your solitaire game", back_route=back_route
    )


@routes.page("POST /play/{game}/delete", HOLDER)
async def remove_game(request: web.Request) -> web.Response:
    check_same_origin(request)
    await delete_game(request.app[DATABASE], request.match_info["game"], KIND)
    return see_other(request, "/play")


def _attempt(text: str) -> int | None:
    """With it, a form that is sent twice counts once."""
    return int(text) or None if text.isdecimal() and len(text) <= 4 else None


def _game_page(
    request: web.Request, transcript: Transcript, draft: str, notice: str | None, status: int = 200
) -> web.Response:
    game = transcript.game
    response = page(
        request,
        "solitaire_game.html",
        status=status,
        game=game,
        has_own_pool=game.setup.pool not in POOLS.values(),
        is_over=game.finished,
        turns=transcript.turns[-GUESSES_SHOWN:],
        draft=draft,
        notice=notice,
        is_refused=status != 200,
    )
    RECENT.add(request, response, game.id)
    return response
