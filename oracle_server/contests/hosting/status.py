"""How a submission is getting on, for its team and its organiser."""

from contextlib import suppress
from typing import NamedTuple

from contest.competition.results import EntryResult
from oracle_server.base.errors import Refusal
from oracle_server.contests.core.entries import entry_with_id
from oracle_server.contests.core.model import Entry
from oracle_server.contests.hosting.judges import judges_of
from oracle_server.contests.hosting.submissions import Submission, log_of, places_in_queue
from oracle_server.contests.standings.model import Standings
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.games.progress import Progress, read_progress


class Status(NamedTuple):
    submission: Submission
    log: str
    place: int | None
    """In the queue, from 1."""
    awaits_a_judge: bool
    """It waits, and no running judge has its language."""
    standings: Standings
    """The public ones: a team sees its own games at once, but its rank only as others do."""
    entry: Entry | None
    games: list[Progress]
    result: EntryResult

    @property
    def rank(self) -> int | None:
        return self.standings.rank_of(self.entry) if self.entry else None


async def status_of(scoreboards: Scoreboards, submission: Submission) -> Status:
    database, place, awaits_a_judge = scoreboards.database, None, False
    if submission.state == "queued":
        place = (await places_in_queue(database, submission.contest_id)).get(submission.id, 1)
        judges = await judges_of(database, submission.contest_id)
        awaits_a_judge = submission.language not in judges.languages
    entry, games = None, []
    if submission.entry_id:
        with suppress(Refusal):  # it may have been taken back just now
            entry = await entry_with_id(database, submission.contest_id, submission.entry_id)
        games = await read_progress(database, submission.entry_id)
    standings = (await scoreboards.current(submission.contest_id)).public
    result = standings.result_of(games, has_every_code=False)
    log = await log_of(database, submission)
    return Status(submission, log, place, awaits_a_judge, standings, entry, games, result)
