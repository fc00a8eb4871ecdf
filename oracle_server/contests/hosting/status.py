"""How a submission is getting on, for its team and its organiser."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from cachetools import TTLCache

from bots.protocol.hosting import BoardUse, TriedGame
from contest.competition.results import EntryResult
from oracle_server.base.errors import Refusal
from oracle_server.contests.core.entries import entry_with_id
from oracle_server.contests.core.model import Contest, Entry
from oracle_server.contests.entering.replies import lateness_of
from oracle_server.contests.hosting.order import Line, line_of
from oracle_server.contests.hosting.submissions import (
    Submission,
    games_of_try,
    report_on,
    shown_to_their_team,
    submissions_of_team,
)
from oracle_server.contests.standings.model import Standings
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.games.progress import Progress, read_progress

SHORT_QUEUE = 20
"""Up to here each look reads the queue. A longer one is read once a second, for all who look."""


class Status(NamedTuple):
    submission: Submission
    log: str
    usage: list[BoardUse]
    place: int | None
    """In the queue, from 1."""
    wait_seconds: int | None
    """An estimate, until it is played."""
    awaits_a_judge: bool
    """It waits, and no running judge has its language."""
    standings: Standings
    """The public ones: a team sees its own games at once, but its rank only as others do."""
    entry: Entry | None
    games: list[Progress]
    result: EntryResult
    lateness: str | None
    tried_games: list[TriedGame]
    rounds: list[Submission]
    """The final's copies of this source, oldest first."""
    final: "Status | None"
    """Of the first of those."""

    @property
    def rank(self) -> int | None:
        own = self.standings.rank_of(self.entry) if self.entry else None
        return own or (self.final.rank if self.final else None)

    @property
    def ranked_by(self) -> EntryResult:
        """Its own result, until a final ranks its team by this bot."""
        row = self.standings.team(self.submission.team_id).counting
        is_by_final = row is not None and row.result.played_final is not None
        return row.result if row and is_by_final and self.rank else self.result


class StatusReader:
    def __init__(self, scoreboards: Scoreboards) -> None:
        self._scoreboards, self._database = scoreboards, scoreboards.database
        self._lines: TTLCache[str, asyncio.Task[Line]] = TTLCache(100, 1)

    async def read(self, submission: Submission) -> Status:
        database, place, seconds, awaits_a_judge = self._database, None, None, False
        if submission.state == "queued":
            line = await self._line_of(submission.contest_id)
            place = line.places.get(submission.id, len(line.places) + 1)
            seconds = None if submission.is_practice else line.seconds_for(place)
            awaits_a_judge = submission.language not in line.judges.languages
        entry, games = None, []
        if submission.entry_id:
            with suppress(Refusal):  # it may have been taken back just now
                entry = await entry_with_id(database, submission.contest_id, submission.entry_id)
            games = await read_progress(database, submission.entry_id)
        standings = (await self._scoreboards.current(submission.contest_id)).public
        result = standings.result_of(games, has_every_code=False)
        log, usage = await report_on(database, submission)
        lateness = None
        if submission.is_late:
            team_id, moment = submission.team_id, submission.handed_in_at
            lateness = await lateness_of(database, standings.contest, team_id, moment)
        rounds = await self._rounds_of(submission, standings.contest)
        tried = await games_of_try(database, submission) if submission.is_practice else []
        return Status(
            *(submission, log, usage, place, seconds, awaits_a_judge, standings, entry, games),
            *(result, lateness, tried, rounds, await self.read(rounds[0]) if rounds else None),
        )

    async def _rounds_of(self, bot: Submission, contest: Contest) -> list[Submission]:
        """Never another source's, since the address of one bot does not open the next."""
        if bot.is_final or not (bot.counts and contest.final_has_begun):
            return []
        own = shown_to_their_team(contest, await submissions_of_team(self._database, bot.team_id))
        return [each for each in reversed(own) if each.in_final and each.sha256 == bot.sha256]

    async def _line_of(self, contest_id: str) -> Line:
        if (reading := self._lines.get(contest_id)) is None:
            reading = asyncio.create_task(line_of(self._database, contest_id))
            self._lines[contest_id] = reading
        line = await asyncio.shield(reading)
        if len(line.places) <= SHORT_QUEUE:
            self._lines.pop(contest_id, None)
        return line
