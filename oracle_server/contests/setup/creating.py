"""Creating a contest, by JSON or for the form."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import asdict
from typing import cast

from aiohttp import web
from yarl import URL

from contest.competition.dealing import SECRET_BYTES
from contest.competition.plan import BoardPlan, FactoryPlan
from contest.competition.skill import METHOD
from contest.oracles.evil import seconds_per_game
from oracle_server.base.errors import Fault, Refusal
from oracle_server.base.tokens import new_token, token_hash
from oracle_server.contests.core.contests import COLUMNS, store_contest
from oracle_server.contests.core.field_types import MAX_BOARDS
from oracle_server.contests.core.model import Contest
from oracle_server.contests.frame.access import CREATOR, check_may_create
from oracle_server.contests.frame.paths import ORGANISING
from oracle_server.contests.setup.new_contest import NewBoard, NewContest
from oracle_server.contests.setup.replies import ContestReply, contest_reply
from oracle_server.factories.network import needs_relay
from oracle_server.factories.store import add_factories
from oracle_server.web.bodies import parse_json, read_body
from oracle_server.web.declarations import Link, Reply, id_in
from oracle_server.web.keys import DATABASE, SETTINGS, STORAGE
from oracle_server.web.links import Links
from oracle_server.web.replies import PRIVATE, json_reply
from oracle_server.web.routes import Routes
from oracle_server.web.validation import validated
from oracle_server.web.warnings import warn, warn_of_every_unknown

_AFTER_CREATION = Link(
    "enter showContest showLeaderboard changeContest importRoster announce freeze close reveal",
    {"contest": id_in("self")},
)

routes = Routes(ORGANISING)


@routes.api(
    "POST /newcontest",
    CREATOR,
    Reply(
        303,
        "The contest is created.",
        ContestReply,
        headers={
            "Location": "The contest's path.",
            "Organiser-Token": "The new token, unless you chose one.",
        },
        links=[_AFTER_CREATION],
    ),
    example={"title": "Friday cup", "base": 6, "length": 4, "games": 10},
    refusals={400: "too_much_evil factory_not_allowed", 429: "rate_limited"},
    body=NewContest,
)
async def create_contest(request: web.Request, links: Links, caller: str | None) -> web.Response:
    """Create a contest.

    Give a `preset`, or `boards`, or `base`, `length` and `games`. Most clients follow a redirect
    unseen, so choose your own `organiser_token`.
    """
    given = parse_json(await read_body(request))
    _warn_of_unknown_fields(request, given)
    body = validated(NewContest, given)
    contest, token = await create_for(request, body, creation_token=caller)
    for idle in body.idle_fields():
        if cast(dict[str, object], given).get(str(idle.place)) is not None:
            warn(request, str(idle))
    if contest.is_over:
        warn(request, "ends_at has passed already, so nobody can enter. Check the date.")
    if contest.is_hosted and not contest.allowed:
        warn(
            request,
            "Start a judge of your own for this contest. The server's judges serve it only once "
            f"the operator has run `oracle-server contests allow {contest.id}`.",
        )
    reply = contest_reply(contest, links)
    headers = {**PRIVATE, "Location": links.path(contest.route)}
    if body.preset and contest.join_code:  # a preset may have drawn it
        reply["join_code"] = contest.join_code
    if body.organiser_token is None:
        reply["organiser_token"] = headers["Organiser-Token"] = token
    return json_reply(reply, status=303, headers=headers)


async def create_for(
    request: web.Request, wanted: NewContest, creation_token: str | None
) -> tuple[Contest, str]:
    """The contest, and its organiser's token."""
    settings = request.app[SETTINGS]
    allowed = check_may_create(request, creation_token)
    if not allowed:
        request.app[STORAGE].check_disk()
    plans = await _with_factories(request, wanted) if wanted.oraclefactories else wanted.plans
    _check_evil_cost(plans, settings.evil_entry_minutes, "boards" if wanted.boards else "games")
    token = wanted.organiser_token or new_token()
    async with request.app[DATABASE].transaction() as connection:
        contest = await store_contest(
            connection,
            title=wanted.title or wanted.default_title,
            boards=[plan.as_json(with_secrets=True) for plan in plans],
            score_method=METHOD if wanted.scoring == "skill" else None,
            allowed=allowed,
            secret=secrets.token_bytes(SECRET_BYTES),
            organiser_token_hash=token_hash(token),
            **wanted.model_dump(include=set(COLUMNS) - {"title", "boards"}),
        )
        await add_factories(connection, contest.id, wanted.oraclefactories or [])
    return contest, token


def _warn_of_unknown_fields(request: web.Request, given: object) -> None:
    warn_of_every_unknown(request, given, NewContest)
    boards = given.get("boards") if isinstance(given, dict) else None
    for number, board in enumerate(boards[:MAX_BOARDS] if isinstance(boards, list) else ()):
        warn_of_every_unknown(request, board, NewBoard, f"boards[{number}].")


async def _with_factories(request: web.Request, wanted: NewContest) -> list[FactoryPlan]:
    uris = wanted.oraclefactories or []
    relayed = await asyncio.gather(*(needs_relay(request, URL(uri)) for uri in uris))
    return [
        FactoryPlan(**asdict(plan), factory=uri, relayed=is_relayed)
        for plan, uri, is_relayed in zip(wanted.plans, uris, relayed, strict=True)
    ]


def _check_evil_cost(plans: Sequence[BoardPlan], limit_minutes: float, field: str) -> None:
    """Keeps out evil oracles that would think for hours, and says how many games would fit."""
    evil = [plan for plan in plans if plan.oracle_type == "evil" and not plan.is_relayed]
    minutes = sum(p.games * seconds_per_game(p.board, p.max_guesses) for p in evil) / 60
    if minutes <= limit_minutes:
        return
    fitting = [(int(plan.games * limit_minutes / minutes), plan.board) for plan in evil]
    sizes = " and ".join(f"{games:,} games on {board}" for games, board in fitting if games)
    words = (
        "These evil games would keep the oracle busy for about {minutes:,.0f} minutes for each "
        "entry, and this server allows {most:g}. "
    )
    words += "Lower {@games}: {sizes} fit." if sizes else "Choose a smaller {@base} or {@length}."
    fault = Fault(field, words, minutes=minutes, most=limit_minutes, sizes=sizes)
    raise Refusal(400, "too_much_evil", fault)
