"""The page that turns results into points, and their export."""

from collections.abc import Sequence

from aiohttp import web
from pydantic import ValidationError

from contest.competition.grading import Band
from oracle_server.base.errors import Fault, refuse_if_any
from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.editing import change_contest
from oracle_server.contests.core.field_types import MAX_BANDS, GradeBand
from oracle_server.contests.core.model import Organiser
from oracle_server.contests.frame.access import ORGANISER_READING
from oracle_server.contests.frame.console import console_page, done
from oracle_server.contests.frame.edits import edits_in
from oracle_server.contests.frame.paths import TEAMS
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.grades.gradebook import (
    check_has_bands,
    grades_csv,
    grades_in,
    suggested_bands,
)
from oracle_server.contests.standings.references import references_for
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.database.pool import Database
from oracle_server.web.declarations import Reply
from oracle_server.web.forms import Form, read_form
from oracle_server.web.routes import Routes
from oracle_server.web.spreadsheet import csv_reply

routes = Routes(TEAMS)


@routes.api(
    "GET /contest/{contest}/grades.csv",
    ORGANISER_READING,
    Reply(200, "A row for each person, with the points in the last column.", file="text/csv"),
    refusals={409: "no_grade_bands", 503: "scores_pending"},
)
async def export_grades(
    caller: Organiser, scoreboards: Scoreboards, database: Database
) -> web.Response:
    """Export the grades for a learning platform."""
    contest = caller.contest
    check_has_bands(contest)
    standings = (await scoreboards.settled(contest.id)).true
    graded = await grades_in(database, standings, contest.grade_bands)
    return csv_reply(grades_csv(contest, graded), "grades.csv")


@routes.page("GET /contest/{contest}/console/grades", CONSOLE)
async def show(
    request: web.Request, caller: Organiser, database: Database, scoreboards: Scoreboards
) -> web.Response:
    contest = caller.contest
    standings = (await scoreboards.fresh(contest.id)).true
    bands = contest.grade_bands or suggested_bands(contest)
    return console_page(
        request,
        "grades",
        contest,
        bands=bands,
        stored_bands=_in_words(contest.grade_bands),
        most_bands=MAX_BANDS,
        grades=await grades_in(database, standings, bands),
        references=references_for(contest.boards),
        awaits_scores=standings.awaits_scores,
    )


@routes.page("POST /contest/{contest}/console/grades", CONSOLE, refused_on=show)
async def save(request: web.Request, caller: Organiser, acts: Acts) -> web.Response:
    form = await read_form(request)
    bands = _bands_in(form)
    async with acts.begin(caller) as act:
        form["bands"] = _in_words(bands)
        if edits_in(form, {"bands": _in_words(act.contest.grade_bands)}):
            await change_contest(act, {"grade_bands": [band._asdict() for band in bands]})
    return done(request, caller.contest, "save", "/grades")


def _bands_in(form: Form) -> list[Band]:
    """Lowest first, in whatever order they were typed. A decimal comma will do."""
    bands: list[Band] = []
    faults = []
    for row in range(1, MAX_BANDS + 1):
        typed = {n: form.get(f"{n}_{row}", "").strip().replace(",", ".") for n in Band._fields}
        if not any(typed.values()):
            continue
        try:
            band = Band(**dict(GradeBand.model_validate(typed, strict=False)))
        except ValidationError as error:
            words = "Band {row} needs two numbers from 0 to 10,000. Empty both to drop it."
            faults.append(Fault(f"{error.errors()[0]['loc'][0]}_{row}", words, row=row))
            continue
        if any(band.at_most == other.at_most for other in bands):
            faults.append(Fault(f"at_most_{row}", "Two bands end at {edge:g}.", edge=band.at_most))
        bands.append(band)
    refuse_if_any(faults)
    return sorted(bands)


def _in_words(bands: Sequence[Band]) -> str:
    return "; ".join(f"{points:.10g} points up to {at_most:.10g}" for at_most, points in bands)
