"""What the luck test has found so far. Asking starts the missing tests, but awaits none."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from typing_extensions import TypedDict

from contest.competition.splits import MAX_CODES, can_be_split
from oracle_server.contests.core.model import Contest, Entry
from oracle_server.contests.standings.luck_tester import LuckTester
from oracle_server.games.progress import guesses_made

LuckStatus: TypeAlias = Literal["tested", "pending", "board_too_large", "not_applicable"]

_TESTS = """
    SELECT entry_id, guesses, final, games, sigmas, suspicious
    FROM luck_tests WHERE entry_id = ANY($1) AND guesses IS NOT NULL
"""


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
    """By entry id. Entries are tested in the order given."""
    if not any(map(can_be_split, contest.boards)):
        has_fair = any(plan.is_our_fair for plan in contest.boards)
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


def scope_note(contest: Contest) -> str | None:
    """What the organiser should know of the test's reach in this contest."""
    fair = [plan for plan in contest.boards if plan.is_our_fair]
    if not fair:
        return "The luck test applies only to games against this server's fair oracles."
    if too_large := dict.fromkeys(str(plan.board) for plan in fair if not can_be_split(plan)):
        return (
            f"The board is too large for the luck test on {', '.join(too_large)}: "
            f"it takes boards of up to {MAX_CODES:,} codes."
        )
    if contest.codes == "all":
        return "With every code dealt once, a bot that rules out those it has met looks lucky too."
    return None
