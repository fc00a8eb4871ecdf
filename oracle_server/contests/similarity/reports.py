"""Has a contest's sources compared, and keeps the report until another is handed in."""

import pickle
import tempfile
from collections.abc import Mapping
from itertools import permutations
from typing import NamedTuple

from cachetools import LRUCache

from oracle_server.base.apart import run_apart
from oracle_server.base.limits import ConcurrencyLimit
from oracle_server.contests.core.model import Contest
from oracle_server.contests.hosting.submissions import (
    Submission,
    check_is_hosted,
    submissions_of_contest,
    upload_of,
)
from oracle_server.contests.roster.members import people_in
from oracle_server.contests.similarity import comparing
from oracle_server.contests.similarity.comparing import Pair, Report, Upload
from oracle_server.database.pool import Database

_KEPT_REPORTS = 8


class Findings(NamedTuple):
    report: Report
    submissions: Mapping[int, Submission]
    linked_teams: set[tuple[int, int]]
    """Somebody has been in both, and may have brought their own code along."""

    def shares_a_member(self, pair: Pair) -> bool:
        return tuple(bot.team_id for bot in self.bots_of(pair)) in self.linked_teams

    def flags(self, pair: Pair) -> bool:
        return pair.flagged and not self.shares_a_member(pair)

    def bots_of(self, pair: Pair) -> list[Submission]:
        return [self.submissions[side.submission_id] for side in pair.sides]


class Comparer:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._reports: LRUCache[tuple[int, ...], Report] = LRUCache(_KEPT_REPORTS)
        message = "Sources are being compared already. Try again shortly."
        self._limit = ConcurrencyLimit(
            for_each=1, in_all=1, error="similarity_busy", message=message
        )

    async def findings(self, contest: Contest) -> Findings:
        check_is_hosted(contest)
        everything = reversed(await submissions_of_contest(self._database, contest.id))
        submissions = {each.id: each for each in everything if not each.is_final}
        key = tuple(submissions)
        if key not in self._reports:
            async with self._limit.turn(contest.id):
                if key not in self._reports:
                    self._reports[key] = await self._compare(submissions)
        report, people = self._reports[key], await people_in(self._database, contest.id)
        teams = ((stay.team_id for stay in person.stays) for person in people)
        return Findings(report, submissions, {two for own in teams for two in permutations(own, 2)})

    async def _compare(self, submissions: Mapping[int, Submission]) -> Report:
        with tempfile.TemporaryFile() as file:
            for each in submissions.values():
                if content := await upload_of(self._database, each):  # or its team has just gone
                    upload = Upload(each.id, each.team_id, each.file_name, content, each.main_path)
                    pickle.dump(upload, file)
            file.seek(0)
            _, output = await run_apart(comparing.__name__, file)
        report: Report = pickle.loads(output)
        return report
