"""Fills in the parts of the leaderboard's JSON."""

from datetime import UTC, datetime

from bots.protocol.leaderboard import (
    AnnouncementRow,
    LeaderboardFrame,
    OracleRow,
    PlaceOfRow,
    PreviousEntry,
    ProgressLine,
    ProgressPoint,
    RaceLine,
    RacePoint,
    RankedRow,
    ReferenceRow,
    Row,
    RunningEntry,
    ScoreOnOracle,
    TrainingRow,
)
from oracle_server.contests.standings.league import OracleStanding
from oracle_server.contests.standings.luck_test import Finding
from oracle_server.contests.standings.model import Placing, Racer, Standing, Standings, figures_of
from oracle_server.contests.standings.progress import Course, courses_of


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
            for reference in standings.references.rows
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
    rank, row, is_close_call, previous, previous_rank, running, cut_off = placing
    place = PlaceOfRow(
        rank=rank,
        too_close_to_call=is_close_call,
        regranted=row.entry.regranted,
        rounds=row.result.rounds,
        solved_handicap=row.result.solved_handicap,
        cut_off=_open_entry(cut_off) if cut_off else None,
    )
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
        place["running"] = _open_entry(running)
    return place


def _open_entry(row: Standing) -> RunningEntry:
    return RunningEntry(
        software_version=row.entry.software_version,
        games=row.result.games,
        finished=row.result.finished,
    )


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
