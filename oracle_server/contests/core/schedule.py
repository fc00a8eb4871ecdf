"""Moving a contest's times."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import UTC, datetime
from itertools import combinations

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.acts import Act
from oracle_server.database.rows import update_row

TIMES = {"starts_at": "start", "freezes_at": "freeze", "ends_at": "end"}

_CUT_EXTENSIONS = """
    UPDATE teams SET ends_at = $2 WHERE contest_id = $1 AND ends_at > $2 RETURNING id
"""


async def reschedule(act: Act, wanted: Mapping[str, datetime | None]) -> None:
    """`wanted` has some of the `TIMES`."""
    contest = act.contest
    changed = {name: time for name, time in wanted.items() if time != getattr(contest, name)}
    if not changed:
        return
    act.check_not_revealed()
    planned = None if "freezes_at" in changed else contest.planned_freeze
    if contest.ends_at and "ends_at" in changed:
        # A freeze at the very end is there to hold back the reveal, so it moves with the end.
        if contest.freezes_at == contest.ends_at:
            changed.setdefault("freezes_at", changed["ends_at"])
        if planned == contest.ends_at:
            planned = changed["ends_at"]
    await _set_times(act, **changed, planned_freeze=planned)
    sentences = (f"The {TIMES[name]} is now {in_utc(time)}." for name, time in changed.items())
    await act.log("reschedule", " ".join(sentences))
    await act.check_end_is_no_slip(changed.get("ends_at"))


async def start(act: Act) -> None:
    if await act.closure() == "not_started":
        await _set_times(act, starts_at=act.now)
        await act.log("start", "Started the contest.")


async def freeze(act: Act) -> None:
    act.check_not_revealed()
    contest = act.contest
    if await act.closure() == "not_started":
        raise Refusal(
            409,
            "not_started",
            "The contest has not started. Set freezes_at instead.",
            on_a_page="The contest has not started. Set a time for the freeze in the settings.",
        )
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
        planned = f" The planned one still comes at {in_utc(again)}." if again else ""
        await act.log("thaw", f"Lifted the freeze.{planned}")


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


def in_utc(time: datetime | None) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC" if time else "unset"


async def _set_times(act: Act, **changed: datetime | None) -> None:
    times = [changed.get(name, getattr(act.contest, name)) for name in TIMES]
    try:
        check_order_of_times(*times)
    except ValueError as fault:
        raise Refusal(400, "invalid_field", f"{fault}.") from None
    await update_row(act.connection, "contests", act.contest.id, **changed)


def check_order_of_times(
    starts_at: datetime | None, freezes_at: datetime | None, ends_at: datetime | None
) -> None:
    times = {"starts_at": starts_at, "freezes_at": freezes_at, "ends_at": ends_at}
    for (first, earlier), (second, later) in combinations(times.items(), 2):
        if earlier and later and later < earlier:
            raise ValueError(f"{second} should not lie before {first}")
