"""Each person's points, in a file that their learning platform takes back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from contest.competition.grading import Band, band_of, edge_within_luck, suggest_bands
from oracle_server.base.errors import Fault, Refusal
from oracle_server.contests.core.model import Contest, Team
from oracle_server.contests.core.teams import read_teams
from oracle_server.contests.roster.members import Cell, Member, members_of
from oracle_server.contests.standings.model import Standing, Standings
from oracle_server.contests.standings.references import references_for
from oracle_server.database.pool import Queryable
from oracle_server.web.spreadsheet import csv_text

Layout = tuple[tuple[str, str], ...]
"""Each column's header and meaning."""

_OWN_LAYOUT = tuple((name, name) for name in ("team_name", "external_id", "email"))


class Grade(NamedTuple):
    team: Team
    members: Sequence[Member]
    row: Standing | None
    """The ranked entry on which the team stands."""
    band: Band | None
    near_edge: float | None
    """The edge of a band that only luck may have kept it on this side of."""

    @property
    def points(self) -> float:
        return self.band.points if self.band else 0


def suggested_bands(contest: Contest) -> list[Band]:
    bots = [each for each in references_for(contest.boards) if each.name != "optimum"]
    most_guesses = max(plan.max_guesses for plan in contest.boards)
    return suggest_bands((bot.figure(contest.scoring) for bot in bots), most_guesses)


async def grades_in(
    database: Queryable, standings: Standings, bands: Sequence[Band]
) -> list[Grade]:
    """The `standings` are the true ones."""
    teams = await read_teams(database, standings.contest.id)
    members = await members_of(database, (team.id for team in teams))
    grades = []
    for team in teams:
        grade = Grade(team, members[team.id], None, None, None)
        if row := standings.team(team.id).counting:
            band, edge = band_of(row.result, bands), edge_within_luck(row.result, bands)
            grade = grade._replace(row=row, band=band, near_edge=edge)
        grades.append(grade)
    return grades


def check_has_bands(contest: Contest) -> None:
    if not contest.grade_bands:
        words = "The contest has no grade_bands yet. Set them first."
        on_a_page = "Save the bands on the console's Grades page first."
        raise Refusal(409, "no_grade_bands", Fault((), words, on_a_page))


def grades_csv(contest: Contest, grades: Sequence[Grade]) -> bytes:
    """In the columns that most people came with. The last is named after the contest."""
    people = [(member, grade) for grade in grades for member in grade.members]
    people.sort(key=lambda pair: pair[0].id or 0)
    layouts = Counter(tuple(cell[:2] for cell in member.cells) for member, _ in people)
    layout: Layout = max(layouts, key=layouts.__getitem__, default=()) or _OWN_LAYOUT
    if any(meaning == "team_name" for _, meaning in layout):
        people += [(Member(None, None, None), grade) for grade in grades if not grade.members]
    rows = (
        [*_cells_of(member, grade.team, layout), f"{grade.points:.10g}"] for member, grade in people
    )
    # With no byte-order mark: Canvas would take it for a part of the first header.
    return csv_text([[*(header for header, _ in layout), contest.title], *rows]).encode()


def _cells_of(member: Member, team: Team, layout: Layout) -> list[str]:
    if tuple(cell[:2] for cell in member.cells) == layout:
        return [cell.text for cell in member.cells]
    known: Mapping[str, str | None] = {
        "last_name": member.name,
        **{cell.meaning: cell.text for cell in member.cells if _is_same_anywhere(cell)},
        "team_name": team.name,
        "name": member.name,
        "external_id": member.external_id,
        "email": member.email,
    }
    by_header = {cell.header: cell.text for cell in member.cells}
    return [known.get(meaning) or by_header.get(header, "") for header, meaning in layout]


def _is_same_anywhere(cell: Cell) -> bool:
    return cell.meaning in ("first_name", "last_name")
