"""Challenging a player, and answering a challenge."""

from datetime import timedelta

from aiohttp import web

from bots.protocol.duels import ChallengeReply, ChallengesReply
from oracle_server.base.errors import Refusal
from oracle_server.database.pool import Database
from oracle_server.database.throttles import Throttle, spend
from oracle_server.players.accounts.access import PLAYER, PLAYER_READING, holder_of
from oracle_server.players.accounts.players import Player
from oracle_server.players.duels import challenges
from oracle_server.players.duels.duel_routes import NEW_DUEL, answer_with_duel
from oracle_server.players.duels.lobby_routes import EXAMPLE_TERMS, LOBBY, show_lobby_page
from oracle_server.players.duels.player_routes import named_opponent, named_player, profile_page
from oracle_server.players.duels.preferences import read_preferences
from oracle_server.players.duels.requests import NewChallenge
from oracle_server.players.duels.wire import challenge_reply
from oracle_server.settings import Settings
from oracle_server.web.declarations import Link, Reply, id_in
from oracle_server.web.forms import form_field, read_input
from oracle_server.web.links import Links
from oracle_server.web.replies import reply_or_see
from oracle_server.web.routes import Routes

_ANSWERS = Link("acceptChallenge declineChallenge", {"challenge": id_in("received/0/self")})
_WITHDRAWAL = Link("declineChallenge", {"challenge": id_in("self")})

routes = Routes(LOBBY, read_body=read_input)


@routes.api(
    "GET /challenges",
    PLAYER_READING,
    Reply(
        200,
        "Those that await an answer, and yours that were declined.",
        ChallengesReply,
        links=[_ANSWERS],
    ),
)
async def list_challenges(
    request: web.Request, links: Links, caller: Player, database: Database
) -> web.Response:
    """List your challenges."""
    found = await challenges.read_challenges(database, caller)
    own = [each for each in found if each.challenger == caller]
    reply = ChallengesReply(
        received=[challenge_reply(each, links) for each in found if each.opponent == caller],
        sent=[challenge_reply(each, links) for each in own if each.is_open],
        declined=[challenge_reply(each, links) for each in own if each.declined],
    )
    return reply_or_see(request, "/lobby", reply)


async def _opponents_page(request: web.Request) -> web.StreamResponse:
    if (name := form_field(request, "opponent")) and not form_field(request, "in_lobby"):
        return await profile_page(request, await named_player(request, name))
    return await show_lobby_page(request)


@routes.api(
    "POST /challenges",
    PLAYER,
    NEW_DUEL,
    Reply(202, "It awaits an answer.", ChallengeReply, links=[_WITHDRAWAL]),
    example={"opponent": "Bees", **EXAMPLE_TERMS},
    refusals={
        404: "unknown_player",
        409: "already_challenged too_many_duels house_closed",
        429: "rate_limited",
    },
    refused_on=_opponents_page,
)
async def challenge(
    request: web.Request,
    links: Links,
    caller: Player,
    body: NewChallenge,
    database: Database,
    settings: Settings,
) -> web.Response:
    """Challenge a player.

    A house bot accepts at once.
    """
    terms = body.completed_from(await read_preferences(database, caller)).terms
    opponent = await named_opponent(request, caller, body.opponent)
    if opponent.is_house and not settings.house_bots:
        raise Refusal(409, "house_closed", "This server's own bots take no challenges.")
    if settings.rate_limits:
        limit, hour = settings.challenges_per_hour, timedelta(hours=1)
        await spend(database, [Throttle("challenges an hour", str(caller.id), limit, hour)])
    outcome = await challenges.challenge(
        database, holder_of(request), opponent, terms, settings.max_open_duels
    )
    if isinstance(outcome, str):
        return await answer_with_duel(request, outcome, caller, 201)
    return reply_or_see(request, "/lobby", challenge_reply(outcome, links), status=202)


@routes.api(
    "POST /challenges/{challenge}/accept",
    PLAYER,
    NEW_DUEL,
    refusals={403: "own_challenge", 409: "too_many_duels"},
    refused_on=show_lobby_page,
)
async def accept_challenge(
    request: web.Request, caller: Player, database: Database, settings: Settings
) -> web.Response:
    """Accept a challenge."""
    challenge_id = request.match_info["challenge"]
    max_open = settings.max_open_duels
    duel_id = await challenges.accept(database, challenge_id, caller, max_open)
    return await answer_with_duel(request, duel_id, caller, 201)


@routes.api(
    "DELETE /challenges/{challenge}",
    PLAYER,
    Reply(204, "It is gone."),
    alias="POST /challenges/{challenge}/decline",
    refused_on=show_lobby_page,
)
async def decline_challenge(
    request: web.Request, caller: Player, database: Database
) -> web.Response:
    """Decline or withdraw one."""
    await challenges.take_down(database, request.match_info["challenge"], caller)
    return reply_or_see(request, "/lobby")
