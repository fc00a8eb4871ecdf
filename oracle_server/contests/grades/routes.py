"""The page that turns results into points, and their export."""

import asyncio
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from aiohttp import web
from pydantic import AfterValidator, Field, ValidationError, WithJsonSchema

from contest.competition.grading import Band
from oracle_server.base.errors import Fault, Refusal, refuse_if_any
from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.editing import change_contest
from oracle_server.contests.core.field_types import MAX_BANDS, GradeBand
from oracle_server.contests.core.model import Contest, Organiser, Team
from oracle_server.contests.core.teams import read_teams
from oracle_server.contests.frame.access import ORGANISER_READING
from oracle_server.contests.frame.console import console_page, done
from oracle_server.contests.frame.edits import edits_in
from oracle_server.contests.frame.paths import TEAMS
from oracle_server.contests.frame.sign_in import CONSOLE
from oracle_server.contests.grades.gradebook import (
    Export,
    for_gradebook,
    for_people,
    usual_gradebook,
)
from oracle_server.contests.roster.members import Member, people_in
from oracle_server.contests.roster.platforms import GRADEBOOKS, PLAIN
from oracle_server.contests.roster.points import Grade, grade_of
from oracle_server.contests.standings.model import Standings
from oracle_server.contests.standings.points import Grader
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.database.pool import Database
from oracle_server.web.declarations import Reply
from oracle_server.web.fields import OneLine, RequestModel
from oracle_server.web.forms import Form, read_form
from oracle_server.web.pages import nearest_page
from oracle_server.web.routes import Routes
from oracle_server.web.spreadsheet import csv_reply

PEOPLE_PER_PAGE = 250
_KEYS = [*GRADEBOOKS, PLAIN]

routes = Routes(TEAMS)


def _check_is_known(key: str) -> str:
    if key not in _KEYS:
        raise ValueError(f"should be one of {', '.join(_KEYS)}")
    return key


class ExportOptions(RequestModel):
    gradebook: Annotated[
        Annotated[str, AfterValidator(_check_is_known)] | None,
        WithJsonSchema({"type": "string", "enum": _KEYS}),
    ] = None
    """By default the one whose lists had the most people."""
    column: Annotated[str, Field(max_length=300), OneLine] = ""
    """The whole header of the points. By default it is made of the contest's title."""


class Course(NamedTuple):
    contest: Contest
    teams: dict[int, Team]
    bands: Sequence[Band]
    grades: list[Grade]
    """Of each person, and then of each team that never had any, as if it were one."""

    def export(self, key: str, header: str = "") -> Export:
        if key == PLAIN:
            return for_people(self.grades, self.teams, header or self.contest.title)
        book, most = GRADEBOOKS[key], max(band.points for band in self.bands)
        return for_gradebook(book, self.grades, header or book.title(self.contest.title, most))


async def _course(database: Database, standings: Standings) -> Course:
    contest = standings.contest
    async with database.snapshot() as snapshot:
        teams = {team.id: team for team in await read_teams(snapshot, contest.id)}
        people = await people_in(snapshot, contest.id)
    peopled = {stay.team_id for person in people for stay in person.stays}
    people += [Member(None, None, None, team_id=each) for each in teams if each not in peopled]
    grader = Grader(standings, teams.values())
    grades = (grade_of(person, grader) for person in people if person.team_id)
    return Course(contest, teams, grader.bands, await asyncio.to_thread(list, grades))


@routes.api(
    "GET /contest/{contest}/grades.csv",
    ORGANISER_READING,
    Reply(
        200,
        "A row for each person whom the gradebook's importer can tell from all others.",
        file="text/csv",
        headers={"Grades-Left-Out": "How many people have no row. The Grades page names them."},
    ),
    refusals={409: "no_grade_bands unknown_to_gradebook", 503: "scores_pending"},
)
async def export_grades(
    caller: Organiser, query: ExportOptions, scoreboards: Scoreboards, database: Database
) -> web.Response:
    """Export the grades for a learning platform."""
    standings = (await scoreboards.settled(caller.contest.id)).true
    if not standings.contest.grade_bands:
        words = "The contest has no grade_bands yet. Set them first."
        on_a_page = "Save the bands on the console's Grades page first."
        raise Refusal(409, "no_grade_bands", Fault((), words, on_a_page))
    if standings.contest.state == "ended" and standings.contest.awaits_judges:
        message = "Bots are still to be played, and their teams' grades would be wrong. Try later."
        raise Refusal(503, "scores_pending", message, retry_after=5)
    course = await _course(database, standings)
    key = query.gradebook or usual_gradebook(course.grades)
    export = await asyncio.to_thread(course.export, key, query.column)
    if export.left_out and not export.rows[1:]:
        message = f"{GRADEBOOKS[key].label} could find nobody. Import a class list from it first."
        raise Refusal(409, "unknown_to_gradebook", message)
    response = csv_reply(export.as_csv, "grades.csv")
    response.headers["Grades-Left-Out"] = str(len(export.left_out))
    return response


@routes.page("GET /contest/{contest}/console/grades", CONSOLE)
async def show(
    request: web.Request, caller: Organiser, database: Database, scoreboards: Scoreboards
) -> web.Response:
    contest = caller.contest
    standings = (await scoreboards.fresh(contest.id)).true
    course = await _course(database, standings)
    chosen = request.query.get("gradebook", "")
    chosen = chosen if chosen in _KEYS else usual_gradebook(course.grades)
    return console_page(
        request,
        "grades",
        contest,
        course=course,
        paging=nearest_page(request, len(course.grades), PEOPLE_PER_PAGE),
        gradebooks=GRADEBOOKS,
        gradebook=chosen,
        left_out=(await asyncio.to_thread(course.export, chosen)).left_out,
        stored_bands=_in_words(contest.grade_bands),
        most_bands=MAX_BANDS,
        references=standings.references,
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
