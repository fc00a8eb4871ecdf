"""Moving a contest's times."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from datetime import datetime
from itertools import chain

from oracle_server.base.errors import Fault, Refusal, refuse_if_any
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.model import Contest
from oracle_server.database.rows import update_row

TIMES = {"starts_at": "start", "freezes_at": "freeze", "ends_at": "end"}

_CUT_EXTENSIONS = """
    UPDATE teams SET ends_at = $2 WHERE contest_id = $1 AND ends_at > $2 RETURNING id
"""


async def reschedule(act: Act, wanted: Mapping[str, datetime | None]) -> None:
    """`wanted` has some of the `TIMES`."""
    contest = act.contest
    if not (changed := _changes(contest, wanted)):
        return
    act.check_not_revealed()
    planned = (
        None
        if wanted.get("freezes_at", contest.freezes_at) != contest.freezes_at
        else contest.planned_freeze
    )
    if planned and planned == contest.ends_at:
        planned = changed.get("ends_at", planned)
    await _set_times(act, **changed, planned_freeze=planned)
    said = [(f"The {TIMES[name]} is now ", time or "unset", ". ") for name, time in changed.items()]
    await act.log("reschedule", [*[*chain(*said)][:-1], "."])
    await act.check_end_is_no_slip(changed.get("ends_at"))


async def start(act: Act) -> None:
    if await act.closure() == "not_started":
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
    """End now. A freeze that was still to come begins too, and holds back the reveal."""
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


async def reveal(act: Act) -> None:
    await close(act)
    await thaw(act)


STEPS: dict[str, Callable[[Act], Awaitable[None]]] = {
    "start": start,
    "freeze": freeze,
    "thaw": thaw,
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
    """A freeze at the very end is there to hold back the reveal, so it moves with the end."""
    changed = {
        name: wanted[name]
        for name, time in _times_of(contest).items()
        if wanted.get(name, time) != time
    }
    if "ends_at" in changed and contest.ends_at and contest.freezes_at == contest.ends_at:
        changed.setdefault("freezes_at", changed["ends_at"])
    return changed


async def _set_times(act: Act, **changed: datetime | None) -> None:
    refuse_if_any(faults_in_order(_times_of(act.contest) | changed))
    await update_row(act.connection, "contests", act.contest.id, **changed)
