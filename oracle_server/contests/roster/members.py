"""The people on a roster."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple, TypeAlias

from asyncpg import Record
from typing_extensions import TypedDict

from oracle_server.base.errors import Refusal
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.model import Stay, Team
from oracle_server.database.pool import Queryable

# A team that was removed keeps its row for a while, but no members.
_MEMBERS = """
    SELECT members.name, members.external_id, members.email, listings, members.id,
           CASE WHEN teams.contest_id IS NOT NULL THEN team_id END AS team_id,
           former_keys, former_teams, points, note,
           handed_token_hash IS NOT NULL AS has_handed_token,
           members.token_hash IS NOT NULL AS has_mailed_token
    FROM members LEFT JOIN teams ON teams.id = team_id
"""
_SAVED = (
    "team_id", "name", "external_id", "email", "listings", "former_keys", "former_teams", "points",
    "note",
)  # fmt: skip
_COLUMNS, _GIVEN = ", ".join(_SAVED), "jsonb_populate_recordset(NULL::members, $1)"
_INSERT = f"INSERT INTO members (contest_id, {_COLUMNS}) SELECT $2, {_COLUMNS} FROM {_GIVEN}"
_UPDATE = f"""
    UPDATE members SET ({_COLUMNS}) = ({", ".join(f"given.{name}" for name in _SAVED)})
    FROM {_GIVEN} AS given WHERE members.id = given.id
"""


class Cell(NamedTuple):
    """One that identifies a person in a class list."""

    header: str
    meaning: str
    text: str


Listings: TypeAlias = Mapping[str, tuple[Cell, ...]]
"""A person's cells in the latest list from each gradebook, by its key."""


@dataclass(frozen=True, slots=True)
class Member:
    """A person. Nothing of it is ever public."""

    name: str | None
    external_id: str | None
    email: str | None
    listings: Listings = field(default_factory=dict)
    id: int = 0
    """0 until it is stored."""
    team_id: int | None = None
    """None if they were removed."""
    former_keys: Sequence[str] = ()
    """The keys of ids and addresses that they once had."""
    former_teams: Sequence[Stay] = ()
    """The last first."""
    points: float | None = None
    """The organiser's, instead of those that they earned."""
    note: str | None = None
    has_handed_token: bool = False
    has_mailed_token: bool = False

    @property
    def label(self) -> str:
        return self.name or self.external_id or self.email or ""

    @property
    def cells(self) -> list[Cell]:
        return [cell for cells in self.listings.values() for cell in cells if cell.text]

    @property
    def student_id(self) -> str | None:
        """Their `external_id`, unless a login or a platform's own number only stands in for one."""
        meanings = {cell.meaning for cell in self.cells if cell.text == self.external_id}
        return None if meanings and "external_id" not in meanings else self.external_id

    @property
    def stays(self) -> list[Stay]:
        """The last first. A move that was undone earns only what was entered meanwhile."""
        stays = [*([Stay(self.team_id)] if self.team_id else []), *self.former_teams]
        ids = [stay.team_id for stay in stays]
        for place in range(1, len(stays) - 1):
            if not set(ids[:place]).isdisjoint(ids[place + 1 :]):
                stays[place] = stays[place]._replace(since=stays[place + 1].until)
        return stays

    def was_in(self, team_id: int) -> bool:
        return any(stay.team_id == team_id for stay in self.former_teams)

    def moved_to(self, team_id: int | None, now: datetime) -> "Member":
        if team_id == self.team_id:
            return self
        left = [Stay(self.team_id, now)] if self.team_id else []
        return replace(self, team_id=team_id, former_teams=(*left, *self.former_teams))


class Contact(TypedDict):
    external_id: str | None
    email: str | None


class Person(Contact):
    name: str | None


def contact_of(team: Team | None, members: Sequence[Member]) -> Contact:
    """A team of one has its member's id and address. A group may have been given its own."""
    holder = members[0] if len(members) == 1 else team
    return Contact(
        external_id=holder.external_id if holder else None, email=holder.email if holder else None
    )


def as_person(member: Member) -> Person:
    return Person(name=member.name, external_id=member.external_id, email=member.email)


async def people_in(database: Queryable, contest_id: str) -> list[Member]:
    """In the order in which they were imported, with those who were removed."""
    query = f"{_MEMBERS} WHERE members.contest_id = $1 ORDER BY members.id"
    return list(map(_member_from, await database.fetch(query, contest_id)))


async def members_of(database: Queryable, team_ids: Iterable[int]) -> dict[int, list[Member]]:
    query = f"{_MEMBERS} WHERE team_id = ANY($1) ORDER BY members.id"
    return by_team(map(_member_from, await database.fetch(query, list(team_ids))))


def by_team(people: Iterable[Member]) -> dict[int, list[Member]]:
    """Any id can be looked up."""
    members = defaultdict(list)
    for person in people:
        if person.team_id:
            members[person.team_id].append(person)
    return members


async def read_member(database: Queryable, contest_id: str, member_id: int) -> Member:
    query = f"{_MEMBERS} WHERE teams.contest_id = $1 AND members.id = $2"
    if (row := await database.fetchrow(query, contest_id, member_id)) is None:
        raise unknown_member(member_id)
    return _member_from(row)


def unknown_member(member_id: int) -> Refusal:
    return Refusal(404, "unknown_member", f"The roster has no member {member_id}.")


async def save_members(act: Act, members: Sequence[Member]) -> None:
    rows = [{name: getattr(member, name) for name in ("id", *_SAVED)} for member in members]
    await act.connection.execute(_UPDATE, [row for row in rows if row["id"]])
    await act.connection.execute(_INSERT, [row for row in rows if not row["id"]], act.contest.id)


async def delete_people(act: Act) -> None:
    """Their tokens go too, and their letters, also from the outbox."""
    await act.connection.execute("DELETE FROM members WHERE contest_id = $1", act.contest.id)


def _member_from(row: Record) -> Member:
    columns = dict(row)
    columns["listings"] = {
        key: tuple(Cell(*cell) for cell in cells) for key, cells in row["listings"].items()
    }
    columns["former_teams"] = tuple(
        Stay(team_id, datetime.fromisoformat(until)) for team_id, until, *_ in row["former_teams"]
    )
    return Member(**columns)
