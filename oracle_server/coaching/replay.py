"""The coached replay of any game."""

from math import log2

from aiohttp import web

from contest.coaching.lessons import Lesson, coach
from contest.competition.skill import luck_of_guesses
from contest.generators.recipe import EVERY_CODE, Recipe
from contest.generators.sets import even_size
from oracle_server.base.errors import Refusal
from oracle_server.coaching.analyst import ANALYST
from oracle_server.games.transcripts import Transcript
from oracle_server.web.pages import page, paging_for

TURNS_PER_PAGE = 100


async def replay_page(
    request: web.Request,
    transcript: Transcript,
    *,
    title: str,
    back_route: str,
    shows_code: bool = False,
    shows_luck: bool = False,
    recipe: Recipe | None = EVERY_CODE,
) -> web.Response:
    """Unless it `shows_code`, the page holds nothing that does not follow from the verdicts.

    While the `recipe` is secret it is None, and the coach takes every code to be possible.
    """
    known = recipe or EVERY_CODE
    setup, turns = transcript.game.setup, transcript.turns
    paging = paging_for(request, len(turns), TURNS_PER_PAGE)
    hidden = setup.code if shows_code else None
    witness = turns[-1].guess if transcript.game.solved and not setup.factory_id else hidden

    def analyse() -> tuple[list[Lesson], list[float]]:
        luck = luck_of_guesses(setup.board, turns, known) if shows_luck else []
        return coach(setup.board, turns[: paging.stop], paging.start, witness, known), luck

    try:
        (lessons, luck), is_coached = await request.app[ANALYST].run(analyse), True
    except Refusal:
        shown = enumerate(turns[paging.start : paging.stop], paging.start + 1)
        lessons, luck, is_coached = [Lesson(number, turn) for number, turn in shown], [], False
    return page(
        request,
        "replay.html",
        title=title,
        back_route=back_route,
        board=setup.board,
        generator=transcript.generator,
        is_secret=recipe is None,
        is_uniform=known.is_uniform,
        even_size=even_size(known, setup.board),
        pool=setup.pool,
        oracle_type=setup.oracle_type,
        solved=transcript.game.solved,
        attempts=len(turns),
        hidden=hidden,
        lessons=lessons,
        luck=luck,
        is_coached=is_coached,
        paging=paging,
        log2=log2,
    )
