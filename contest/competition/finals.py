"""Which of its ranked entries a team stands on, with a final and without one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from contest.competition.results import EntryResult

CONTENDERS = 10
"""So many of the leaders may play further rounds of a hosted final."""
MAX_ROUNDS = 20
"""Equal bots would never be apart, and every round is stored."""


class Run(NamedTuple):
    """A ranked entry that is not voided."""

    entry_id: int
    in_final: bool
    result: EntryResult


def run_that_counts(runs: Sequence[Run], *, final_has_begun: bool) -> Run:
    """Of a team's runs, oldest first, and with the result that ranks the team.

    It is the latest and never the best, or entering often would pay by luck alone.
    """
    last = next((run for run in reversed(runs) if run.result.is_over), runs[-1])
    if not final_has_begun:
        return last
    if rounds := [run for run in runs if run.in_final and run.result.is_over]:
        return rounds[0]._replace(result=_pooled([run.result for run in rounds]))
    return last._replace(result=replace(last.result, played_final=False))


def still_too_close(ranked: Sequence[EntryResult]) -> set[int]:
    """The places, from 0, of the leaders that their finals have yet to tell apart."""
    leaders = [(n, result) for n, result in enumerate(ranked[:CONTENDERS]) if result.played_final]
    return {
        place
        for (place, result), (_, other) in permutations(leaders, 2)
        if result.is_too_close_to(other) and result.rounds < MAX_ROUNDS
    }


def _pooled(rounds: Sequence[EntryResult]) -> EntryResult:
    first, *others = rounds
    boards = first.boards
    for result in others:
        boards = tuple(mine.plus(more) for mine, more in zip(boards, result.boards, strict=True))
    return replace(first, boards=boards, rounds=len(rounds), played_final=True)
