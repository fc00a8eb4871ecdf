"""Changing what a contest says of itself, and whom it admits."""

import secrets
from collections.abc import Iterator, Mapping
from typing import Any

from bots.protocol.contests import Admission
from contest.competition.entry_terms import RankedEntry
from oracle_server.base.errors import Fault, Refusal, refuse_if_any
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.contests import COLUMNS
from oracle_server.contests.core.finals import check_final_is_not_cut, teams_before_their_final
from oracle_server.contests.core.model import Contest
from oracle_server.contests.core.schedule import TIMES, reschedule
from oracle_server.database.rows import update_row

_UNMISTAKABLE = "ACDEFHJKMNPRTUVWXY3479"  # a join code is read off a slide


async def change_contest(act: Act, change: Mapping[str, Any]) -> None:
    """`change` has the fields that were given, and checked."""
    contest, wanted = act.contest, dict(change)
    times = {name: wanted.pop(name) for name in TIMES if name in wanted}
    wanted["admission"], wanted["join_code"] = _admission(contest, change)
    if "grade_bands" in wanted:
        await _set_grade_bands(act, wanted.pop("grade_bands") or [])
    changed = {
        name: wanted[name]
        for name in COLUMNS
        if name in wanted and wanted[name] != getattr(contest, name)
    }
    for name in ("listed", "may_mail", "allowed"):  # or the operator's word would mean nothing
        if changed.get(name) and act.actor != "operator":
            fault = Fault(name, "{field} can be set to true only by the operator.")
            raise Refusal(403, "operator_only", fault)
    refuse_if_any(faults_in_interval(change.get("entry_interval_seconds"), contest.ranked_entry))
    if "late_days" in changed:
        act.check_not_revealed()
        refuse_if_any(faults_in_late_days(changed["late_days"], bool(contest.final_state)))
    ends_at = times.get("ends_at")
    shortened = None
    if ends_at and (contest.ends_at is None or ends_at < contest.ends_at):
        shortened = "ends_at"
    elif changed.get("final_seconds", contest.final_seconds) < contest.final_seconds:
        shortened = "final_seconds"
    elif changed.get("late_days", contest.late_days) < contest.late_days:
        shortened = "late_days"
    finalists = await teams_before_their_final(act.connection, contest) if shortened else []
    if changed:
        await update_row(act.connection, "contests", contest.id, **changed)
        await act.log("edit", f"Changed {', '.join(changed).replace('_', ' ')}.")
    await reschedule(act, times)
    if shortened:
        await act.check_is_no_slip(shortened, ends_at if shortened == "ends_at" else None)
        await check_final_is_not_cut(act, shortened, finalists)


async def _set_grade_bands(act: Act, bands: list[dict[str, float]]) -> None:
    if bands != [band._asdict() for band in act.contest.grade_bands]:
        await update_row(act.connection, "contests", act.contest.id, grade_bands=bands)
        listed = "; ".join(f"{band['points']:g} up to {band['at_most']:g}" for band in bands)
        await act.log("edit", f"Set the grade bands: {listed or 'none'}.")


def _admission(contest: Contest, change: Mapping[str, Any]) -> tuple[Admission, str | None]:
    """As at creation, a join code implies its admission. A missing one is drawn."""
    implied = "join_code" if change.get("join_code") else contest.admission
    admission = change.get("admission", implied)
    if admission == "join_code":
        return admission, change.get("join_code", contest.join_code) or new_join_code()
    if change.get("join_code"):
        raise Refusal(400, "invalid_field", join_code_apart())
    return admission, None


def new_join_code() -> str:
    return "".join(secrets.choice(_UNMISTAKABLE) for _ in range(8))


def faults_in_interval(seconds: int | None, ranked_entry: RankedEntry) -> Iterator[Fault]:
    if seconds and ranked_entry != "latest":
        words = (
            "{field} should be 0, or left out, unless {@ranked_entry} is {@ranked_entry=latest}."
        )
        yield Fault("entry_interval_seconds", words)


def faults_in_late_days(days: int, has_final: bool) -> Iterator[Fault]:
    if days and has_final:
        words = (
            "{field} should be 0 where a final decides, since that takes the time after the end."
        )
        yield Fault("late_days", words)


def join_code_apart() -> Fault:
    return Fault("join_code", "{field} and {@admission} {@admission=join_code} go together.")


async def set_bot_limits(act: Act, guess_seconds: float | None, run_seconds: float | None) -> None:
    """None leaves one as it is."""
    contest = act.contest
    guess, run = guess_seconds or contest.guess_seconds, run_seconds or contest.run_seconds
    if (guess, run) != (contest.guess_seconds, contest.run_seconds):
        await update_row(
            act.connection, "contests", contest.id, guess_seconds=guess, run_seconds=run
        )
        await act.log("edit", f"A bot now has {guess:g} s for a guess, and {run:g} s for a run.")
