"""The routes of the oracle protocol."""

from functools import cache

from aiohttp import web
from pydantic_core import to_json

from bots.protocol.games import BatchReply, VerdictReply
from contest.game.board import MAX_GUESSES, Board
from contest.game.verdict import Verdict
from contest.generators.built_in import recipe_of
from oracle_server.base.errors import Refusal
from oracle_server.database.pool import Database
from oracle_server.factories.network import RELAY_HEADER
from oracle_server.games.engine import ENGINE
from oracle_server.games.lifecycle import create_game, draw_setup
from oracle_server.games.model import GameKind, Guess, Malformed, Outcome
from oracle_server.games.transcripts import read_transcript
from oracle_server.games.wire import oracle_route
from oracle_server.oracles import wire
from oracle_server.oracles.batches import read_batch, turn_for
from oracle_server.web.bodies import read_json
from oracle_server.web.canned import canned_json
from oracle_server.web.clients import client_network
from oracle_server.web.declarations import ANYBODY, HOLDER, Link, Parameter, Reply, Topic, id_in
from oracle_server.web.links import Links, links_for
from oracle_server.web.rates import charge
from oracle_server.web.replies import JSON_HEADERS, error_body, json_reply
from oracle_server.web.routes import Routes

KINDS: tuple[GameKind, ...] = ("oracle", "contest")


GAME_OPERATIONS = "guess showOracle"
ORACLES = Topic(
    "Oracles",
    "An oracle hides a code of `length` digits below `base`, and gives a verdict on each guess.",
    {"game": Parameter("The end of the game's URI.", "unknown_oracle")},
)

routes = Routes(ORACLES)


def _kinds_for(request: web.Request) -> tuple[GameKind, ...]:
    # A factory could otherwise pass off a contest game as its own: a rival's, or one that loops.
    return ("oracle",) if RELAY_HEADER in request.headers else KINDS


@routes.api(
    "POST /neworacle",
    ANYBODY,
    Reply(
        303,
        "The game is ready.",
        wire.NewOracleReply,
        headers={"Location": "The game's path."},
        links=[Link(GAME_OPERATIONS, {"game": id_in("self")})],
    ),
    example={"base": 6, "length": 4},
    refusals={429: "rate_limited"},
)
async def create_oracle(
    request: web.Request, links: Links, body: wire.NewOracle, database: Database
) -> web.Response:
    """Start a game."""
    charge(request, "games")
    board = Board(body.base, body.length)
    setup = draw_setup(
        board, body.oracle_type, body.max_guesses or MAX_GUESSES, recipe_of(body.generator, board)
    )
    route = oracle_route(await create_game(database, "oracle", setup))
    return json_reply(
        {"self": links.uri(route)}, status=303, headers={"Location": links.path(route)}
    )


@routes.api(
    "POST /oracle/{game}",
    HOLDER,
    Reply(200, "The guess is committed.", VerdictReply),
    body=wire.NewGuess,
    example={"submission": [0, 0, 1, 1]},
    refusals={
        400: "invalid_submission already_solved out_of_guesses",
        409: "attempt_taken attempt_skipped not_started contest_ended entry_voided entry_replaced "
        "entry_out_of_guesses",
        410: "factory_dropped game_void",
        429: "too_many_requests rate_limited",
        502: "factory_failed factory_inconsistent",
        503: "oracle_busy game_busy",
        504: "factory_timeout",
    },
)
async def guess(request: web.Request) -> web.Response:
    """Make a guess.

    A refused guess is not counted, except perhaps after `database_away`: send `attempt`, and
    retry. Only a game on another server's oracle can answer 410, 502 or 504.
    """
    engine, game_id = request.app[ENGINE], request.match_info["game"]
    kinds = _kinds_for(request)
    try:
        sent = await read_json(request, wire.NewGuess)
    except Refusal as fault:
        [refusal] = await engine.refuse([Malformed(game_id, fault)], kinds)
        raise refusal from None
    played = await engine.play_one(
        Guess(game_id, sent["submission"], sent.get("attempt")), kinds, client_network(request)
    )
    return canned_json(request, _verdict_json(played.verdict))


@routes.api("GET /oracle/{game}", HOLDER, Reply(200, "The game, with all its guesses."))
async def show_oracle(request: web.Request, database: Database) -> wire.OracleReply:
    """Read a game."""
    transcript = await read_transcript(database, request.match_info["game"], _kinds_for(request))
    uri = links_for(request).uri(oracle_route(transcript.game.id))
    return wire.oracle_reply(uri, transcript)


@routes.api(
    "POST /guesses",
    ANYBODY,
    Reply(
        200,
        "A verdict or a refusal for each guess.",
        BatchReply,
        headers={"Retry-After": "Seconds to wait, if a result has `retry_after`."},
    ),
    body=wire.Batch,
    example={"guesses": [{"oracle": "GAME_URI", "submission": [0, 0, 1, 1]}]},
    refusals={429: "too_many_requests"},
)
async def guess_in_batch(request: web.Request) -> web.Response:
    """Make many guesses at once.

    Answered as if the guesses had come one by one. A game may be named several times, and a bad
    guess spoils no other.
    """
    async with turn_for(request):
        outcomes = await _outcomes_of(request, await read_batch(request))
    results = b",".join(
        to_json(error_body(outcome))
        if isinstance(outcome, Refusal)
        else _verdict_json(outcome.verdict)
        for outcome in outcomes
    )
    response = web.Response(body=b'{"results":[%b]}' % results, headers=JSON_HEADERS)
    if wait := max((o.retry_after or 0 for o in outcomes if isinstance(o, Refusal)), default=0):
        response.headers["Retry-After"] = str(wait)
    return response


async def _outcomes_of(
    request: web.Request, items: list[Guess | Malformed | Refusal]
) -> list[Outcome]:
    engine = request.app[ENGINE]
    malformed = [item for item in items if isinstance(item, Malformed)]
    guesses = [item for item in items if isinstance(item, Guess)]
    refused = iter(await engine.refuse(malformed, KINDS))  # first: it may fail the whole request
    played = iter(await engine.play(guesses, KINDS, client_network(request)))
    return [
        item if isinstance(item, Refusal) else next(played if isinstance(item, Guess) else refused)
        for item in items
    ]


@cache
def _verdict_json(verdict: Verdict) -> bytes:
    return to_json(VerdictReply(full_match_count=verdict.full, partial_match_count=verdict.partial))
