"""An organiser's acts: one at a time, each in a transaction, and logged."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, TypeAlias, cast

from asyncpg import Record
from typing_extensions import TypedDict

from oracle_server.base.errors import Fault, Refusal, in_plain_words, in_utc
from oracle_server.base.tokens import is_id
from oracle_server.contests.core.contests import closure_at, load_contest, unknown_contest
from oracle_server.contests.core.model import Actor, Contest, Organiser, Team
from oracle_server.database.pool import Connection, Database, Queryable
from oracle_server.games.model import Closure

ActKind: TypeAlias = Literal[
    "edit", "reschedule", "start", "freeze", "close", "thaw", "announce", "retract",
    "import_roster", "reissue_token", "rename", "edit_team", "extend", "remove", "void", "regrant",
    "list", "unlist", "replace_token", "rule", "mail", "final", "drop_queue", "rejudge",
    "end_final", "call_off_final",
    "move_member", "edit_member", "remove_member", "override", "staff", "erase_people",
]  # fmt: skip
_FOR_ASSISTANTS: set[ActKind] = {
    "announce", "retract", "reissue_token", "mail", "rename", "edit_team", "move_member",
    "edit_member", "extend", "regrant", "rejudge",
}  # fmt: skip
Detail: TypeAlias = str | list[str | datetime]
"""A sentence. One in parts keeps its times as times, for a page to show in its viewer's zone."""

COMMIT_TIME = timedelta(seconds=0.25)
"""What is allowed for a commit that puts off the reveal. Others see the old time until then."""

CLOCKS_DIFFER_BY = timedelta(minutes=10)
"""A program that sends a time up to so long ago may mean the present."""


_LOG_ACT = """
    INSERT INTO acts (contest_id, actor, kind, team_id, entry_ids, detail, parts, actor_name)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
"""

_READ_LOG = """
    SELECT made_at AS at, actor, actor_name, kind, team_id AS team, entry_ids AS entries, detail
    FROM acts WHERE contest_id = $1 ORDER BY id
"""


# Advisory locks are granted in turn, whereas a rush of entries could keep a row locked for good.
# The time is that at which the lock was got, since now() may lie before the wait.
_LOCK = "SELECT clock_timestamp() FROM {}(hashtextextended($1, 0))"


class LoggedAct(TypedDict):
    at: datetime
    actor: Actor
    actor_name: str | None
    """An assistant's."""
    kind: ActKind
    team: int | None
    entries: list[int]
    """Those that the act voided, removed or had played again."""
    detail: str


@dataclass(frozen=True, slots=True)
class Act:
    """An act that is under way. Its transaction holds the contest's lock."""

    connection: Connection
    contest: Contest
    """As it was before the act."""
    actor: Actor
    actor_name: str | None
    now: datetime
    follow_up: "Callable[[Act], Awaitable[None]]"

    @property
    def is_revealed(self) -> bool:
        return self.contest.is_revealed_at(self.now)

    def check_not_revealed(self) -> None:
        if self.is_revealed:
            raise _revealed()

    async def has_revealed(self) -> bool:
        """Whether what the act has done so far reveals the contest, now or as its play runs out."""
        await self.follow_up(self)
        before, after = self.contest, await self.contest_so_far()
        if before.is_due_at(self.now):
            return not self.is_revealed and after.is_revealed_at(self.now)
        return after.is_due_at(self.now)

    async def check_is_no_slip(self, field: str, ends_at: datetime | None = None) -> None:
        """A setting must not do what cannot be undone. Only an end of now is taken for a close."""
        if not await self.has_revealed():
            return
        after = await self.contest_so_far()
        is_a_close = ends_at and after.final_state is None
        is_long_ago = ends_at and ends_at < self.now - CLOCKS_DIFFER_BY
        if is_long_ago or (after.is_revealed_at(self.now) and not is_a_close):
            fault = Fault(
                field,
                "With this {field}, the contest would be revealed for good. Check it. If you mean "
                "to end the contest, close it or reveal it.",
            )
            raise Refusal(409, "would_reveal", fault)

    async def closure(self, team: Team | None = None) -> Closure | None:
        """Why the contest was shut as the act began, to this team or else to most."""
        return await closure_at(self.connection, self.now, self.contest, team)

    async def contest_so_far(self) -> Contest:
        """With what the act has changed."""
        return await load_contest(self.connection, self.contest.id)

    async def log(
        self,
        kind: ActKind,
        detail: Detail,
        team_id: int | None = None,
        entry_ids: Sequence[int] = (),
    ) -> None:
        """Whatever changes something is logged, so this is where an assistant's rights end."""
        if self.actor == "assistant" and kind not in _FOR_ASSISTANTS:
            raise _organiser_only("Only the organiser can do this, and you are an assistant.")
        await log_act(
            self.connection,
            self.contest.id,
            self.actor,
            kind,
            detail,
            team_id,
            entry_ids,
            self.actor_name,
        )


class Acts(NamedTuple):
    database: Database
    on_change: Callable[[str], None]
    """Is told the contest's id once an act is committed."""
    follow_up: Callable[[Act], Awaitable[None]]
    """Brings what depends on the contest's times into line with an act, as a part of it."""

    @asynccontextmanager
    async def begin(self, organiser: Organiser) -> AsyncIterator[Act]:
        """A `Refusal` undoes all of the act."""
        contest_id = organiser.contest.id
        async with self.database.transaction() as connection:
            now = await lock_contest(connection, contest_id)
            contest = await load_contest(connection, contest_id)
            act = Act(connection, contest, organiser.actor, organiser.name, now, self.follow_up)
            yield act
            await self.follow_up(act)
            if act.actor == "assistant" and await act.has_revealed():
                raise _organiser_only("This would reveal the contest, as only the organiser may.")
            await _check_reveal_stands(act)
        self.on_change(contest_id)


async def lock_contest(transaction: Connection, contest_id: str) -> datetime:
    """Wait for the acts and entries under way, and keep new ones out until the commit."""
    return await _lock(transaction, "pg_advisory_xact_lock", contest_id)


async def hold_off_acts(transaction: Connection, contest_id: str) -> None:
    """Wait for the acts under way, and keep new ones out until the commit."""
    await _lock(transaction, "pg_advisory_xact_lock_shared", contest_id)


async def _lock(transaction: Connection, function: str, contest_id: str) -> datetime:
    if not is_id(contest_id):
        raise unknown_contest()
    now: datetime = await transaction.fetchval(_LOCK.format(function), contest_id)
    return now


async def log_act(
    database: Queryable,
    contest_id: str,
    actor: Actor,
    kind: ActKind,
    detail: Detail,
    team_id: int | None = None,
    entry_ids: Sequence[int] = (),
    actor_name: str | None = None,
) -> None:
    parts = None
    if not isinstance(detail, str):
        parts = [
            {"text": part} if isinstance(part, str) else {"text": in_utc(part), "at": part}
            for part in detail
        ]
    text = in_plain_words(detail)
    await database.execute(
        _LOG_ACT, contest_id, actor, kind, team_id, entry_ids, text, parts, actor_name
    )


async def read_log(database: Queryable, contest_id: str) -> list[LoggedAct]:
    """Oldest first."""
    return [cast(LoggedAct, dict(row)) for row in await database.fetch(_READ_LOG, contest_id)]


async def read_details(database: Queryable, contest_id: str) -> list[Record]:
    """Newest first, each with its `parts` if it names a time."""
    query = "SELECT made_at, actor, actor_name, detail, parts FROM acts WHERE contest_id = $1"
    return await database.fetch(f"{query} ORDER BY id DESC", contest_id)


async def _check_reveal_stands(act: Act) -> None:
    """The clock ran on during the act, and others may have seen the contest revealed."""
    before = act.contest.reveals_at
    if before is None or act.contest.awaits_judges:  # no judge can finish during an act
        return
    if (await act.contest_so_far()).is_revealed_at(before):
        return
    if await act.connection.fetchval("SELECT clock_timestamp()") + COMMIT_TIME >= before:
        raise _revealed()


def _organiser_only(reason: str) -> Refusal:
    return Refusal(403, "organiser_only", f"Nothing was done. {reason}")


def _revealed() -> Refusal:
    return Refusal(
        409,
        "contest_revealed",
        "The contest is revealed, and that is final: its codes are public, so its times and "
        "teams stay as they are.",
    )
