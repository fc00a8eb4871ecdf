"""The rows of the leaderboard's page. However large the contest, a page has a bounded number."""

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from contest.competition.results import Scoring
from oracle_server.contests.leaderboard.scales import Bins, MeanAxis
from oracle_server.contests.standings.model import Placing, Standing, Standings, placings
from oracle_server.contests.standings.ranking import NEWEST_TRAINING
from oracle_server.contests.standings.references import Reference
from oracle_server.web.pages import Paging

RANKED_PER_PAGE = 250


class View(NamedTuple):
    """The part of the standings that a viewer has asked for."""

    category: str | None
    paging: Paging
    has_lost_category: bool = False
    """They asked for one that no team is in, perhaps because it was renamed."""


class Table(NamedTuple):
    rows: Sequence[Placing | Reference]
    axis: MeanAxis
    bins: Bins


class Tables(NamedTuple):
    """Each has its own scales: first tries lie far from the contenders."""

    ranked: Table
    training: Table
    training_left_out: int
    optimum: float | None


def tables_for(standings: Standings, view: View) -> Tables:
    scoring, in_view = standings.contest.scoring, standings.ranked_in(view.category)
    places = range(len(in_view))[view.paging.start : view.paging.stop]
    ranked = list(placings(standings, in_view, places))
    newest, unranked = _newest_training(standings, view.category)
    training = [Placing(0, row) for row in newest]
    references = standings.references.rows if view.paging.number == 1 else []
    references = sorted(references, key=lambda each: each.figure(scoring))
    return Tables(
        Table(
            list(_interleaved(ranked, references, scoring)), *_scales(ranked, references, scoring)
        ),
        Table(training, *_scales(training, references, scoring)),
        unranked - len(training),
        next((each.figure(scoring) for each in references if each.name == "optimum"), None),
    )


def _scales(
    teams: Sequence[Placing], references: Sequence[Reference], scoring: Scoring
) -> tuple[MeanAxis, Bins]:
    results = [row.standing.result for row in teams]
    axis = MeanAxis.around(
        filter(None, (result.figure for result in results)),
        filter(None, (result.figure_margin for result in results)),
        (each.figure(scoring) for each in references),
    )
    histograms = [
        *(each.total.histogram for each in results),
        *(each.shares for each in references),
    ]
    return axis, Bins.covering(histograms)


def _newest_training(standings: Standings, category: str | None) -> tuple[list[Standing], int]:
    """The rows, best first, and how many there are in all.

    Not the best ones: whoever has just entered wants to see their own row.
    """
    if category is None:
        return sorted(standings.newest_training, key=Standing.sort_key), len(standings.training)
    teams = (team.standings for team in standings.teams.values() if team.standings)
    own = chain.from_iterable(rows for rows in teams if rows[0].entry.category == category)
    rows = sorted((row for row in own if row.entry.kind != "ranked"), key=attrgetter("entry.id"))
    return sorted(rows[-NEWEST_TRAINING:], key=Standing.sort_key), len(rows)


def _interleaved(
    teams: Sequence[Placing], references: Sequence[Reference], scoring: Scoring
) -> Iterator[Placing | Reference]:
    """Each reference goes above the first team whose figure is worse."""
    waiting = list(references)
    for team in teams:
        figure = team.standing.result.figure
        while waiting and (figure is None or waiting[0].figure(scoring) < figure):
            yield waiting.pop(0)
        yield team
    yield from waiting
