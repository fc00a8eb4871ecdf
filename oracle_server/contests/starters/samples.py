"""The sample of each board's generator, from which a bot can learn."""

from aiohttp import web

from contest.generators.recipe import sample_text
from oracle_server.base.errors import Refusal
from oracle_server.contests.frame.paths import CONTEST, ContestInPath
from oracle_server.web.declarations import ANYBODY, NUMBER, Parameter, Reply, Topic
from oracle_server.web.fields import as_number
from oracle_server.web.routes import Routes

GENERATORS = Topic(
    "Generators",
    "A board's generator may favour some codes. A secret one is known only by its sample.",
    {
        "contest": CONTEST,
        "number": Parameter("The board's place in `boards`, from 1.", "unknown_board", NUMBER),
    },
)

routes = Routes(GENERATORS)


@routes.api(
    "GET /contest/{contest}/boards/{number}/sample.txt",
    ANYBODY,
    Reply(200, "200 codes, one to a line, with spaces between the digits.", file="text/plain"),
)
async def download_sample(request: web.Request, contest: ContestInPath) -> web.Response:
    """Download a board's sample.

    It is the same for everybody, and is drawn apart from the codes that are played.
    """
    number, boards = as_number(request.match_info["number"]), len(contest.boards)
    if isinstance(number, str) or not 1 <= number <= boards:
        raise Refusal(404, "unknown_board", f"This contest's boards count from 1 to {boards}.")
    return web.Response(text=sample_text(contest.dealer.sample(number - 1)))
