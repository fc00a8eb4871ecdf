"""The luck test: one entry at a time, in a thread, with rests so that play comes first."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import chain
from math import sqrt
from random import Random
from typing import Literal, TypeAlias

from typing_extensions import TypedDict

from contest.competition.luck import Luck
from contest.competition.plan import BoardPlan
from contest.competition.splits import MAX_CODES, MAX_TURNS, History, can_be_split, codes_to_split
from oracle_server.base.errors import Refusal
from oracle_server.base.pacing import REST_PER_WORK
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.core.model import Contest, Entry
from oracle_server.contests.standings.adjuster import evidence_so_far
from oracle_server.contests.standings.model import Standing, Standings
from oracle_server.database.pool import Database
from oracle_server.games.progress import Progress, finished_entries, guesses_made, read_progress
from oracle_server.games.transcripts import read_played_games

LuckStatus: TypeAlias = Literal["tested", "pending", "board_too_large", "not_applicable"]

_TESTS = """
    SELECT entry_id, guesses, final, games, sigmas, suspicious
    FROM luck_tests WHERE entry_id = ANY($1) AND guesses IS NOT NULL
"""
CODES_PER_ENTRY = 2**28
"""Bounds the work, as games times the codes of their boards: 128 games on the largest board."""

LONGEST_TEST = timedelta(minutes=5)  # then another server may take the entry over

_AWAITED = """
    SELECT id FROM entries LEFT JOIN luck_tests ON entry_id = id
    WHERE kind = 'ranked' AND voided_at IS NULL AND final IS NOT TRUE
      AND created_at > now() - interval '30 days'
"""

_CLAIM = """
    INSERT INTO luck_tests (entry_id, claimed_until)
    SELECT id, now() + $2::interval FROM entries WHERE id = $1 FOR KEY SHARE
    ON CONFLICT (entry_id) DO UPDATE SET claimed_until = excluded.claimed_until
    WHERE NOT luck_tests.final AND (luck_tests.claimed_until > now()) IS NOT TRUE
    RETURNING (SELECT contest_id FROM teams JOIN entries ON team_id = teams.id
               WHERE entries.id = $1), guesses
"""

_SAVE = """
    UPDATE luck_tests
    SET claimed_until = NULL, guesses = $2, final = $3, games = $4, sigmas = $5, suspicious = $6
    WHERE entry_id = $1
"""

_RELEASE = "UPDATE luck_tests SET claimed_until = NULL WHERE entry_id = $1"


class LuckTester:
    """Finished ranked entries are tested unasked; any other when its organiser looks."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._waiting: dict[int, None] = {}  # a queue without repeats

    def ask_for(self, entry_ids: Iterable[int]) -> None:
        self._waiting |= dict.fromkeys(entry_ids)

    async def ask_for_finished(self) -> bool:
        awaited = [row["id"] for row in await self.database.fetch(_AWAITED)]
        self.ask_for(await finished_entries(self.database, awaited))
        return False

    async def test_next(self) -> bool:
        """Returns whether there was one. Should it fail, it will be asked for again."""
        if not self._waiting:
            return False
        entry_id = next(iter(self._waiting))
        del self._waiting[entry_id]
        with suppress(Refusal):  # its contest was deleted
            await self._test(entry_id)
        return True

    async def _test(self, entry_id: int) -> None:
        database = self.database
        claim = await database.fetchrow(_CLAIM, entry_id, LONGEST_TEST)
        if claim is None or claim["contest_id"] is None:
            return
        contest = await load_contest(database, claim["contest_id"])
        async with database.snapshot() as snapshot:
            final = bool(await finished_entries(snapshot, [entry_id]))
            games = await read_progress(snapshot, entry_id)
            luck, work = await evidence_so_far(snapshot, entry_id), 0.0
        guesses = sum(game.attempts for game in games)
        if not final and guesses == claim["guesses"]:
            await database.execute(_RELEASE, entry_id)  # it was asked for during its last test
            return
        unweighed = games_to_test(contest, entry_id, games)
        if contest.adjusted_boards and any(game.solved for game in unweighed):
            await database.execute(_RELEASE, entry_id)  # the adjuster is about to weigh those
            return
        async for part in read_played_games(database, unweighed, MAX_TURNS):
            await asyncio.sleep(work * REST_PER_WORK)
            by_board: dict[BoardPlan, list[History]] = defaultdict(list)
            for record in part:
                by_board[contest.boards[record.board_number]].append(record.turns)
            work = await asyncio.to_thread(_weigh, luck, by_board)
        await database.execute(
            _SAVE, entry_id, guesses, final, luck.games, luck.sigmas, luck.suspicious
        )
        await asyncio.sleep(work * REST_PER_WORK)


def games_to_test(contest: Contest, entry_id: int, games: Sequence[Progress]) -> list[Progress]:
    """All that can be tested or, if that is too much, a sample which no team can foresee.

    Adjusted games are weighed already. A sample of the rest would then be the unlucky ones.
    """
    sizes = {n: size for n, plan in enumerate(contest.boards) if (size := codes_to_split(plan))}
    testable = [game for game in games if game.board_number in sizes and game.luck is None]
    codes = sum(sizes[game.board_number] for game in testable)
    if codes <= CODES_PER_ENTRY or contest.adjusted_boards:
        return testable
    random = Random(contest.secret + entry_id.to_bytes(8))
    return random.sample(testable, len(testable) * CODES_PER_ENTRY // codes)


def _weigh(luck: Luck, by_board: dict[BoardPlan, list[History]]) -> float:
    """Returns the seconds of work."""
    began = time.thread_time()
    for plan, histories in by_board.items():
        luck.weigh(plan.board, histories, plan.recipe)
    return time.thread_time() - began


class Finding(TypedDict):
    luck_test: LuckStatus
    """While it is pending, the other fields are those of an earlier test, or null."""
    suspicious: bool | None
    luck_sigmas: float | None
    luck_games: int | None


def no_finding(status: LuckStatus) -> Finding:
    return Finding(luck_test=status, suspicious=None, luck_sigmas=None, luck_games=None)


async def findings_on(
    tester: LuckTester, contest: Contest, entries: Sequence[Entry]
) -> dict[int, Finding]:
    """By entry id. This starts the missing tests, in the order given, but awaits none."""
    if not any(map(can_be_split, contest.boards)):
        has_fair = any(plan.is_our_fair and plan.recipe.is_uniform for plan in contest.boards)
        finding = no_finding("board_too_large" if has_fair else "not_applicable")
        return {entry.id: finding for entry in entries}
    findings = {entry.id: no_finding("not_applicable") for entry in entries}
    entry_ids = [entry.id for entry in entries if entry.kind != "practice"]
    tests = {row["entry_id"]: row for row in await tester.database.fetch(_TESTS, entry_ids)}
    open_ids = [entry_id for entry_id, test in tests.items() if not test["final"]]
    guesses = await guesses_made(tester.database, open_ids)
    for entry_id in entry_ids:
        findings[entry_id] = no_finding("pending")
        if test := tests.get(entry_id):
            is_current = test["final"] or test["guesses"] == guesses[entry_id]
            findings[entry_id] = Finding(
                luck_test="tested" if is_current else "pending",
                suspicious=test["suspicious"],
                luck_sigmas=round(test["sigmas"], 1),
                luck_games=test["games"],
            )
    tester.ask_for(n for n in entry_ids if findings[n]["luck_test"] == "pending")
    return findings


async def findings_on_rows(
    tester: LuckTester, standings: Standings, rows: Sequence[Standing]
) -> dict[int, Finding]:
    """By the id of each row's entry, over all the rounds that the row pools."""
    rounds = {row.entry.id: standings.rounds_of(row) for row in rows}
    findings = await findings_on(tester, standings.contest, [*chain(*rounds.values())])
    return {n: _pooled([findings[entry.id] for entry in own]) for n, own in rounds.items()}


def _pooled(rounds: Sequence[Finding]) -> Finding:
    """One bot's games vary alike in every round, so a round weighs by the root of their number."""
    tested = [(it["luck_sigmas"] or 0, games) for it in rounds if (games := it["luck_games"])]
    if not (tested and rounds[1:]):
        return rounds[0]
    total = sum(games for _, games in tested)
    return Finding(
        luck_test="tested" if all(it["luck_test"] == "tested" for it in rounds) else "pending",
        suspicious=any(it["suspicious"] for it in rounds),
        luck_sigmas=round(sum(sigmas * sqrt(games / total) for sigmas, games in tested), 1),
        luck_games=total,
    )


def scope_note(contest: Contest) -> str | None:
    """What the organiser should know of the test's reach in this contest."""
    fair = [plan for plan in contest.boards if plan.is_our_fair]
    if not fair:
        return "The luck test applies only to games against this server's fair oracles."
    untested = [plan for plan in fair if not can_be_split(plan)]
    if not all(plan.recipe.is_uniform for plan in untested):
        return (
            f"The luck test leaves out {', '.join(plan.board.label for plan in untested)}: it "
            f"takes a generator that is public, and draws evenly from up to {MAX_CODES:,} codes."
        )
    if too_large := dict.fromkeys(str(plan.board) for plan in untested):
        return (
            f"The board is too large for the luck test on {', '.join(too_large)}: "
            f"it takes boards of up to {MAX_CODES:,} codes."
        )
    if contest.codes == "all":
        return "With every code dealt once, a bot that rules out those it has met looks lucky too."
    return None
