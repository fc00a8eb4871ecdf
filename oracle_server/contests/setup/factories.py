"""What is known of a contest's factories, and the organiser's rulings on them."""

from typing import NamedTuple

from aiohttp import web
from typing_extensions import TypedDict

from bots.protocol.leaderboard import FactoryStatus
from contest.competition.league import Ruling
from contest.competition.plan import FactoryPlan
from oracle_server.base.errors import Refusal
from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.model import Contest, Organiser
from oracle_server.contests.frame.access import ORGANISER, ORGANISER_UNTIL_REVEALED
from oracle_server.contests.frame.console import console_page, done
from oracle_server.contests.frame.paths import ORGANISING, ContestInPath
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.database.pool import Database
from oracle_server.factories import store
from oracle_server.factories.store import Proof
from oracle_server.web.declarations import Reply
from oracle_server.web.fields import RequestModel, as_number
from oracle_server.web.forms import Form, parse_form
from oracle_server.web.pages import page
from oracle_server.web.routes import Routes

_FACTORIES = Reply(200, "What is known of each factory.")

routes = Routes(ORGANISING)


class Dossier(NamedTuple):
    plan: FactoryPlan
    factory: store.Factory
    proof: store.Proof | None


class NewRuling(RequestModel):
    ruling: Ruling | None
    """With null, its games count unless it has lied."""


class FactoryRow(TypedDict):
    number: int
    factory: str
    status: FactoryStatus
    ruling: Ruling | None
    counts: bool
    proof: Proof | None


class FactoriesReply(TypedDict):
    factories: list[FactoryRow]


@routes.api("GET /contest/{contest}/factories", ORGANISER_UNTIL_REVEALED, _FACTORIES)
async def list_factories(contest: ContestInPath, database: Database) -> FactoriesReply:
    """List the oracle factories.

    It needs no credentials once the contest is revealed.
    """
    return await _factories_reply(database, contest)  # not before: a proof shows a team's guesses


@routes.api(
    "PATCH /contest/{contest}/factories/{number}",
    ORGANISER,
    _FACTORIES,
    example={"ruling": "drop"},
    refusals={409: "contest_revealed"},
)
async def rule_on_factory(
    request: web.Request, caller: Organiser, body: NewRuling, database: Database, acts: Acts
) -> FactoriesReply:
    """Count or drop a factory's games."""
    await _rule(acts, caller, request.match_info["number"], body.ruling)
    return await _factories_reply(database, caller.contest)


@routes.page("GET /contest/{contest}/factories", ORGANISER_UNTIL_REVEALED)
async def show_factories(
    request: web.Request, contest: ContestInPath, database: Database
) -> web.Response:
    dossiers = await _read_dossiers(database, contest)
    return page(request, "factories.html", contest=contest, factories=dossiers)


@routes.page("GET /contest/{contest}/console/oracles", CONSOLE)
async def show(request: web.Request, caller: Organiser, database: Database) -> web.Response:
    dossiers = await _read_dossiers(database, caller.contest)
    return console_page(request, "oracles", caller.contest, factories=dossiers)


@routes.page("POST /contest/{contest}/console/oracles", CONSOLE, refused_on=show)
async def take_form(
    request: web.Request, caller: Organiser, form: Form, acts: Acts
) -> web.Response:
    wanted = parse_form({"ruling": form.get("ruling")}, NewRuling)
    await _rule(acts, caller, form.get("number", ""), wanted.ruling)
    return done(request, caller.contest, "rule", "/oracles")


async def _factories_reply(database: Database, contest: Contest) -> FactoriesReply:
    rows = [
        FactoryRow(
            number=factory.board_number + 1,
            factory=plan.factory,
            status=factory.status,
            ruling=factory.ruling,
            counts=factory.counts,
            proof=proof,
        )
        for plan, factory, proof in await _read_dossiers(database, contest)
    ]
    return FactoriesReply(factories=rows)


async def _read_dossiers(database: Database, contest: Contest) -> list[Dossier]:
    async with database.snapshot() as snapshot:
        factories = await store.factories_of(snapshot, contest.id)
        proofs = await store.proofs_of(snapshot, contest.id)
    return [
        Dossier(plan, factory, proofs.get(factory.board_number))
        for plan, factory in zip(contest.factories, factories, strict=True)
    ]


async def _rule(acts: Acts, organiser: Organiser, number_text: str, ruling: Ruling | None) -> None:
    contest, number = organiser.contest, as_number(number_text)
    if isinstance(number, str) or not 1 <= number <= len(contest.factories):
        raise Refusal(404, "unknown_factory", "The contest has no factory of this number.")
    async with acts.begin(organiser) as act:
        act.check_not_revealed()
        await store.set_ruling(act.connection, contest.id, number - 1, ruling)
        await act.log("rule", f"{contest.factories[number - 1].factory}: {ruling or 'no ruling'}")
