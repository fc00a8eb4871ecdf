"""The parts of the leaderboard's JSON."""

from datetime import UTC, datetime
from typing import NotRequired

from typing_extensions import TypedDict

from oracle_server.contests.core.model import ContestState
from oracle_server.contests.standings.league import OracleStanding
from oracle_server.contests.standings.luck_findings import Finding
from oracle_server.contests.standings.model import (
    Placing,
    Racer,
    Standing,
    Standings,
)
from oracle_server.contests.standings.progress import Course, courses_of
from oracle_server.contests.standings.references import references_for
from oracle_server.contests.standings.results import Figures, figures_of
from oracle_server.factories.store import Status


class Row(Figures):
    team_name: str
    software_version: str
    category: str | None
    reference_bot: str | None
    """The name of the built-in strategy, if `oracle-bot` played one."""
    games: int
    solved: int
    lost: int
    """Games that reached `max_guesses` unsolved."""
    guesses: int
    mean: float | None
    margin: float | None
    worst: int | None
    histogram: dict[int, int]
    """For each number of guesses, the games that were solved in so many."""


class ScoreOnOracle(TypedDict):
    solved: int
    mean: float | None


class PreviousEntry(TypedDict):
    software_version: str
    rank: int
    """The one that it would have today."""
    mean: float | None
    score: float | None


class RunningEntry(TypedDict):
    software_version: str
    games: int
    finished: int


class PlaceOfRow(TypedDict):
    rank: int
    too_close_to_call: bool
    regranted: bool
    by_oracle: NotRequired[list[ScoreOnOracle]]
    previous: NotRequired[PreviousEntry | None]
    """Under `latest`, the entry on which the team stood before."""
    running: NotRequired[RunningEntry | None]
    """Under `latest`, a newer entry that will count once its games are over."""


class RankedRow(PlaceOfRow, Row):
    pass


class OracleRow(TypedDict):
    factory: str
    rank: int | None
    teams: int
    games: int
    mean: float | None
    status: Status
    counts: bool


class TrainingRow(Row):
    practice: bool


class ReferenceRow(TypedDict):
    name: str
    mean: float
    worst: int | None


class RacePoint(TypedDict):
    at: datetime
    solved: int
    guesses: int


class RaceLine(TypedDict):
    team_name: str
    points: list[RacePoint]


class ProgressPoint(TypedDict):
    at: datetime
    software_version: str
    mean: float | None
    score: float | None


class ProgressLine(TypedDict):
    team_name: str
    points: list[ProgressPoint]


class AnnouncementRow(TypedDict):
    text: str
    made_at: datetime


class LeaderboardFrame(TypedDict):
    state: ContestState
    frozen: bool
    final: bool
    """True once the contest is revealed and no score is pending."""
    references: list[ReferenceRow]
    """What known strategies achieve on this board."""
    race: list[RaceLine]
    progress: NotRequired[list[ProgressLine]]
    """Under `latest`, instead of a race: the entries on which the leaders have stood."""
    announcements: list[AnnouncementRow]
    oracles: NotRequired[list[OracleRow]]
    ranked_total: int
    """How many rows there are on all pages."""
    training_total: int
    next: str | None
    """The URI of the next page."""


class LeaderboardReply(LeaderboardFrame):
    ranked: list[RankedRow]
    training: list[TrainingRow]


class TestedRankedRow(RankedRow, Finding):
    pass


class TestedTrainingRow(TrainingRow, Finding):
    pass


class TrueLeaderboardReply(LeaderboardFrame):
    """For the organiser: never frozen, and with the luck test's findings."""

    ranked: list[TestedRankedRow]
    training: list[TestedTrainingRow]
    luck_note: str | None
    """What the luck test leaves out."""


def frame_of(
    standings: Standings, ranked_total: int, training_total: int, next_page: str | None
) -> LeaderboardFrame:
    """All but the rows."""
    frame = LeaderboardFrame(
        state=standings.contest.state,
        frozen=standings.frozen,
        final=standings.is_final,
        references=[
            ReferenceRow(name=reference.name, mean=reference.mean, worst=reference.worst)
            for reference in references_for(standings.contest.boards)
        ],
        race=[_race_line(racer) for racer in standings.race],
        announcements=[
            AnnouncementRow(text=said.text, made_at=said.made_at)
            for said in standings.announcements
        ],
        ranked_total=ranked_total,
        training_total=training_total,
        next=next_page,
    )
    if standings.contest.ranked_entry == "latest":
        frame["progress"] = list(map(_progress_line, courses_of(standings)))
    if league := standings.league:
        frame["oracles"] = list(map(_oracle_row, league.oracles))
    return frame


def row_of(standing: Standing) -> Row:
    entry, result = standing.entry, standing.result
    total = result.total
    return Row(
        team_name=entry.team_name,
        software_version=entry.software_version,
        category=entry.category,
        reference_bot=entry.reference_bot,
        games=result.games,
        solved=total.solved,
        lost=total.lost,
        guesses=total.guesses,
        mean=total.mean,
        margin=result.margin,
        worst=total.worst,
        histogram=dict(sorted(total.histogram.items())),
        **figures_of(result),
    )


def place_of(placing: Placing, standings: Standings) -> PlaceOfRow:
    rank, row, is_close_call, previous, previous_rank, running = placing
    place = PlaceOfRow(rank=rank, too_close_to_call=is_close_call, regranted=row.entry.regranted)
    if standings.league:
        place["by_oracle"] = [
            ScoreOnOracle(solved=score.solved, mean=score.mean)
            for score in standings.league.scores[row.entry.id]
        ]
    if standings.contest.ranked_entry == "latest":
        place["previous"] = place["running"] = None
    if previous and previous_rank:
        place["previous"] = PreviousEntry(
            software_version=previous.entry.software_version,
            rank=previous_rank,
            mean=previous.result.total.mean,
            score=previous.result.score,
        )
    if running:
        place["running"] = RunningEntry(
            software_version=running.entry.software_version,
            games=running.result.games,
            finished=running.result.finished,
        )
    return place


def _progress_line(course: Course) -> ProgressLine:
    points = [
        ProgressPoint(
            at=at,
            software_version=row.entry.software_version,
            mean=row.result.total.mean,
            score=row.result.score,
        )
        for at, _, row in course.steps
    ]
    return ProgressLine(team_name=course.entry.team_name, points=points)


def _oracle_row(oracle: OracleStanding) -> OracleRow:
    plan, factory, result = oracle
    return OracleRow(
        factory=plan.factory,
        rank=result.rank,
        teams=result.teams,
        games=result.games,
        mean=result.mean,
        status=factory.status,
        counts=factory.counts,
    )


def _race_line(racer: Racer) -> RaceLine:
    points = [
        RacePoint(at=datetime.fromtimestamp(second, UTC), solved=solved, guesses=guesses)
        for second, solved, guesses in racer.milestones
    ]
    return RaceLine(team_name=racer.entry.team_name, points=points)
