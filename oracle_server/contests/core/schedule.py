"""Moving a contest's times."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from datetime import datetime, timedelta
from itertools import chain

from oracle_server.base.errors import Fault, Refusal, refuse_if_any
from oracle_server.contests.core.acts import CLOCKS_DIFFER_BY, Act
from oracle_server.contests.core.finals import close_final, no_final, teams_before_their_final
from oracle_server.contests.core.model import Contest
from oracle_server.contests.core.teams import shift_more_time
from oracle_server.database.rows import update_row

TIMES = {"starts_at": "start", "freezes_at": "freeze", "ends_at": "end"}

_SHORT_EVENT = timedelta(days=1)

_LAST_ENTRY = """
    SELECT max(entries.created_at) FROM entries JOIN teams ON teams.id = team_id
    WHERE contest_id = $1 AND ends_at IS NULL AND NOT is_final
      AND (entries.created_at >= $2) IS NOT TRUE  -- in the late days
"""
_HAS_RANKED_ENTRY = """
    SELECT EXISTS (
        SELECT FROM entries JOIN teams ON teams.id = team_id
        WHERE contest_id = $1 AND kind = 'ranked' AND voided_at IS NULL
    )
"""
_CUT_EXTENSIONS = """
    UPDATE teams SET ends_at = $2 WHERE contest_id = $1 AND ends_at > $2 RETURNING id
"""


async def reschedule(act: Act, wanted: Mapping[str, datetime | None]) -> None:
    """`wanted` has some of the `TIMES`."""
    contest = act.contest
    if not (changed := _changes(contest, wanted)):
        return
    act.check_not_revealed()
    await _check_end_follows_play(act, changed.get("ends_at"))
    await _set_times(act, **changed, planned_freeze=_planned_freeze_after(contest, changed))
    said = [(f"The {TIMES[name]} is now ", time or "unset", ". ") for name, time in changed.items()]
    await act.log("reschedule", [*[*chain(*said)][:-1], "."])


def keeps_its_length(contest: Contest) -> bool:
    """Whether a new start moves the end too, unless the organiser says. A deadline stays."""
    starts_at, ends_at = contest.starts_at, contest.ends_at
    return bool(starts_at and ends_at and ends_at - starts_at <= _SHORT_EVENT)


def moved_to_start_at(contest: Contest, moment: datetime) -> dict[str, datetime | None]:
    """All of the `TIMES`, as far apart as they are."""
    shift = moment - (contest.starts_at or moment)
    return {name: time and time + shift for name, time in _times_of(contest).items()}


async def start(act: Act, *, keep_length: bool | None = None) -> None:
    contest = act.contest
    if await act.closure() != "not_started":
        return
    moved = moved_to_start_at(contest, act.now)
    if (keeps_its_length(contest) if keep_length is None else keep_length) and moved["ends_at"]:
        await _set_times(act, **moved, planned_freeze=None)
        await shift_more_time(act, moved["ends_at"])
        await act.log("start", ["Started the contest. It now ends at ", moved["ends_at"], "."])
    else:
        await _set_times(act, starts_at=act.now)
        await act.log("start", "Started the contest.")


async def freeze(act: Act) -> None:
    act.check_not_revealed()
    contest = act.contest
    if await act.closure() == "not_started":
        words = "The contest has not started. Set {@freezes_at} instead."
        on_a_page = "The contest has not started. Set a time for the freeze in the settings."
        raise Refusal(409, "not_started", Fault((), words, on_a_page))
    if not (contest.freezes_at and contest.freezes_at <= act.now):
        moment = min(act.now, contest.ends_at or act.now)
        await _set_times(act, freezes_at=moment, planned_freeze=contest.freezes_at)
        await act.log("freeze", "Froze the leaderboard.")


async def close(act: Act, *, keep_extensions: bool = False) -> None:
    """End now. A final or the late days begin, and so does a freeze that was still to come."""
    contest, now = act.contest, act.now
    cut = [] if keep_extensions else await act.connection.fetch(_CUT_EXTENSIONS, contest.id, now)
    if cut or await act.closure() != "contest_ended":
        await _set_times(
            act,
            starts_at=contest.starts_at and min(contest.starts_at, now),
            freezes_at=contest.freezes_at and min(contest.freezes_at, now),
            ends_at=min(contest.ends_at or now, now),
            planned_freeze=None,
        )
        extensions = f" Teams whose extension ended with it: {len(cut):,}." if cut else ""
        await act.log("close", f"Closed the contest.{extensions}")


async def thaw(act: Act) -> None:
    contest = await act.contest_so_far()
    again = contest.freeze_after_thaw(act.now)
    if contest.freezes_at and contest.freezes_at != again:
        await _set_times(act, freezes_at=again, planned_freeze=again)  # so a retry changes nothing
        planned = (" The planned one still comes at ", again, ".") if again else ()
        await act.log("thaw", ["Lifted the freeze.", *planned])


async def hold_final(act: Act) -> None:
    """It closes the contest too. A team that was given more time has its final after that."""
    contest = act.contest
    if not contest.can_hold_final:
        message = "A final needs a hosted contest, or one in which a team's latest entry counts."
        raise Refusal(409, "not_hosted", message)
    act.check_not_revealed()
    if contest.late_days:
        words = "A final and late entries would both follow the end. Set {@late_days} to 0 first."
        raise Refusal(409, "has_late_days", Fault((), words))
    if contest.final_state == "open":
        return
    if not (contest.awaits_judges or await act.connection.fetchval(_HAS_RANKED_ENTRY, contest.id)):
        raise Refusal(409, "no_bots", "No team has a bot that could play a final.")
    await update_row(act.connection, "contests", contest.id, final_called_at=act.now)
    await act.log("final", "Began a final.")
    await close(act, keep_extensions=True)


async def end_final(act: Act) -> None:
    """For one that has begun for every team."""
    contest = await act.contest_so_far()
    teams = await teams_before_their_final(act.connection, contest)
    if await close_final(act.connection, contest, act.now):
        await act.log("end_final", f"Ended the final. Teams that had not finished: {len(teams):,}.")


async def stop_play(act: Act) -> None:
    """For every team: in the final, and in any more time before it."""
    if act.contest.final_state is None:
        raise no_final()
    if not act.contest.final_has_begun:
        raise Refusal(409, "final_not_begun", "The final has not begun, so it cannot be ended.")
    await close(act)
    await end_final(act)


async def reveal(act: Act) -> None:
    contest = act.contest
    if contest.final_state == "planned":  # nobody has missed a final that never began
        await update_row(act.connection, "contests", contest.id, decided_by="entries")
        await act.log("call_off_final", "Called off the final. The teams' last entries decide.")
    await (stop_play if contest.final_has_begun and contest.reveal_ends_final else close)(act)
    await _end_late_days(act)
    await thaw(act)


async def _end_late_days(act: Act) -> None:
    if act.contest.late_days and not act.contest.is_over:
        await update_row(act.connection, "contests", act.contest.id, late_closed_at=act.now)
        await act.log("close", "Ended the days for late entries.")


STEPS: dict[str, Callable[[Act], Awaitable[None]]] = {
    "freeze": freeze,
    "thaw": thaw,
    "final": hold_final,
    "end_final": stop_play,
    "reveal": reveal,
}
"""The acts that need nothing but the contest."""


def faults_in_order(times: Mapping[str, datetime | None]) -> Iterator[Fault]:
    """`times` has all of the `TIMES`."""
    start, freeze, end = (times[name] for name in TIMES)
    if start and freeze and freeze < start:
        yield Fault("freezes_at", "{field} should not lie before {@starts_at}.")
    if start and end and end < start:
        yield Fault("ends_at", "{field} should not lie before {@starts_at}.")
    elif freeze and end and end < freeze:
        yield Fault("ends_at", "{field} should not lie before {@freezes_at}.")


def faults_in_rescheduling(
    contest: Contest, wanted: Mapping[str, datetime | None]
) -> Iterator[Fault]:
    return faults_in_order(_times_of(contest) | _changes(contest, wanted))


def _times_of(contest: Contest) -> dict[str, datetime | None]:
    return {name: getattr(contest, name) for name in TIMES}


def _changes(contest: Contest, wanted: Mapping[str, datetime | None]) -> dict[str, datetime | None]:
    """A freeze at the very end is there to hold back the reveal, so it moves with the end.

    Once it is in force it moves only back, since a later one would show what it has hidden.
    """
    changed = {
        name: wanted[name]
        for name, time in _times_of(contest).items()
        if wanted.get(name, time) != time
    }
    if "ends_at" in changed and contest.ends_at and contest.freezes_at == contest.ends_at:
        end = changed["ends_at"]
        if not contest.frozen or (end and end < contest.ends_at):
            changed.setdefault("freezes_at", end)
    return changed


def _planned_freeze_after(
    contest: Contest, changed: Mapping[str, datetime | None]
) -> datetime | None:
    """One that an early freeze has put aside is out of the organiser's reach, so it follows."""
    planned, end = contest.planned_freeze, changed.get("ends_at", contest.ends_at)
    if "freezes_at" in changed:
        return None
    if end and contest.ends_at and end > contest.ends_at == contest.freezes_at:
        return end  # the freeze in force has stayed behind, and a thaw must not lose the ceremony
    if planned is None:
        return None
    if planned == contest.freezes_at:  # a thaw has brought it back
        return planned
    if end is None:
        return None if planned == contest.ends_at else planned
    return planned + (end - (contest.ends_at or end))


async def _check_end_follows_play(act: Act, ends_at: datetime | None) -> None:
    contest = act.contest
    last_entry = ends_at and await act.connection.fetchval(_LAST_ENTRY, contest.id, contest.ends_at)
    if ends_at and last_entry and ends_at < last_entry - CLOCKS_DIFFER_BY:
        words = "{field} lies before the last entry, of {at}. To end the contest now, close it."
        refuse_if_any([Fault("ends_at", words, at=last_entry)])


async def _set_times(act: Act, **changed: datetime | None) -> None:
    refuse_if_any(faults_in_order(_times_of(act.contest) | changed))
    await update_row(act.connection, "contests", act.contest.id, **changed)
