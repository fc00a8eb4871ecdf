"""The similarity report, as JSON and in the console. It is advice, and changes no grade."""

from itertools import count

from aiohttp import web
from typing_extensions import TypedDict

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame.access import ORGANISER_READING
from oracle_server.contests.frame.console import console_page
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.hosting.routes import HOSTING
from oracle_server.contests.hosting.submissions import Submission, source_of
from oracle_server.contests.similarity.comparing import FLAGGED_FROM, Side
from oracle_server.contests.similarity.fingerprints import code_files
from oracle_server.contests.similarity.reports import Comparer
from oracle_server.database.pool import Database
from oracle_server.web.declarations import Reply
from oracle_server.web.pages import nearest_page
from oracle_server.web.routes import Routes

PAIRS_PER_PAGE = 50

routes = Routes(HOSTING)


class SimilarPair(TypedDict):
    teams: list[str]
    submissions: list[int]
    """The `id` of each team's source that is the most like the other's."""
    similarity: float
    """From 0 to 1: how much of the smaller source's own code the other has too."""
    flagged: bool
    shares_a_member: bool
    """Somebody has been in both teams. Such a pair is not flagged."""


class SimilarityReply(TypedDict):
    pairs: list[SimilarPair]
    """Up to 1,000 pairs of teams that share anything, the most similar first."""
    unread: list[int]
    """The submissions that took too long to read."""


@routes.api(
    "GET /contest/{contest}/similarity",
    ORGANISER_READING,
    Reply(200, "It is advice, and changes no grade."),
    refusals={409: "not_hosted", 503: "similarity_busy"},
)
async def show_similarity(caller: Organiser, comparer: Comparer) -> SimilarityReply:
    """Compare the teams' sources.

    Names, comments, layout and order do not count, nor do the starters and what most teams share.
    """
    findings = await comparer.findings(caller.contest)
    pairs = [
        SimilarPair(
            teams=[bot.team_name for bot in findings.bots_of(pair)],
            submissions=[side.submission_id for side in pair.sides],
            similarity=pair.similarity,
            flagged=findings.flags(pair),
            shares_a_member=findings.shares_a_member(pair),
        )
        for pair in findings.report.pairs
    ]
    return SimilarityReply(pairs=pairs, unread=findings.report.unread)


@routes.page("GET /contest/{contest}/console/similarity", CONSOLE)
async def show(
    request: web.Request, caller: Organiser, comparer: Comparer, database: Database
) -> web.Response:
    """All pairs or, with `?teams=3-7`, that one side by side."""
    findings = await comparer.findings(caller.contest)
    pairs = {
        "-".join(str(bot.team_id) for bot in findings.bots_of(pair)): pair
        for pair in findings.report.pairs
    }
    if "teams" not in request.query:
        return console_page(
            request,
            "similarity",
            caller.contest,
            findings=findings,
            pairs=list(pairs.items()),
            paging=nearest_page(request, len(pairs), PAIRS_PER_PAGE),
            flagged_from=FLAGGED_FROM,
        )
    if (pair := pairs.get(request.query["teams"])) is None:
        raise Refusal(404, "unknown_pair", "The report has no such pair of teams.")
    sides = [
        (bot, await _marked(database, bot, side))
        for bot, side in zip(findings.bots_of(pair), pair.sides, strict=True)
    ]
    return console_page(request, "pair", caller.contest, findings=findings, pair=pair, sides=sides)


async def _marked(
    database: Database, bot: Submission, side: Side
) -> dict[str, list[tuple[str, bool]]]:
    """Each file's lines, with whether they match."""
    numbers, matching = count(), set(side.lines)
    return {
        name: [(line, next(numbers) in matching) for line in lines]
        for name, lines in code_files(await source_of(database, bot)).items()
    }
