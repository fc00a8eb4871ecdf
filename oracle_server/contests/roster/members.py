"""The people in teams."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from typing_extensions import TypedDict

from oracle_server.base.tokens import new_token, token_hash
from oracle_server.contests.core.model import Team
from oracle_server.database.pool import Connection, Queryable

_MEMBERS = """
    SELECT name, external_id, email, cells, id, team_id FROM members
    WHERE team_id = ANY($1) ORDER BY id
"""
_GIVEN = "jsonb_populate_recordset(NULL::members, $1)"
_INSERT = f"""
    INSERT INTO members (team_id, name, external_id, email, cells)
    SELECT team_id, name, external_id, email, cells FROM {_GIVEN}
"""
_UPDATE = f"""
    UPDATE members
    SET (team_id, name, external_id, email, cells)
      = (given.team_id, given.name, given.external_id, given.email, given.cells)
    FROM {_GIVEN} AS given WHERE members.id = given.id
"""
_SET_HASHES = """
    UPDATE members SET token_hash = issued.hash
    FROM unnest($1::bigint[], $2::bytea[]) AS issued (id, hash)
    WHERE members.id = issued.id
"""
_REVOKE = "UPDATE members SET token_hash = NULL WHERE team_id = ANY($1) RETURNING id"


class Cell(NamedTuple):
    """One that identifies a person in a class list."""

    header: str
    meaning: str
    text: str


@dataclass(frozen=True, slots=True)
class Member:
    """A person in a team. Nothing of it is ever public."""

    name: str | None
    external_id: str | None
    email: str | None
    cells: tuple[Cell, ...] = ()
    id: int | None = None
    """None until it is stored."""
    team_id: int | None = None

    @property
    def label(self) -> str:
        return self.name or self.external_id or self.email or ""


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


async def members_of(database: Queryable, team_ids: Iterable[int]) -> dict[int, list[Member]]:
    """By the team's id, in the order in which they were imported. Any id can be looked up."""
    members = defaultdict(list)
    for name, external_id, email, cells, member_id, team_id in await database.fetch(
        _MEMBERS, list(team_ids)
    ):
        cells = tuple(Cell(*cell) for cell in cells)
        members[team_id].append(Member(name, external_id, email, cells, member_id, team_id))
    return members


async def save_members(transaction: Connection, members: Sequence[Member]) -> None:
    await transaction.execute(_UPDATE, [asdict(member) for member in members if member.id])
    await transaction.execute(_INSERT, [asdict(member) for member in members if not member.id])


async def delete_members(transaction: Connection, members: Sequence[Member]) -> None:
    ids = [member.id for member in members]
    await transaction.execute("DELETE FROM members WHERE id = ANY($1)", ids)


async def describe_only_member(
    transaction: Connection, before: Member, external_id: str | None, email: str | None
) -> None:
    """It is stored if it is new, and goes if nothing is left of it."""
    changes = {("external_id", before.external_id): external_id, ("email", before.email): email}
    cells = tuple(
        cell._replace(text=changes.get((cell.meaning, cell.text), cell.text) or "")
        for cell in before.cells
    )
    member = replace(before, external_id=external_id, email=email, cells=cells)
    await (save_members if member.label else delete_members)(transaction, [member])


async def issue_member_tokens(transaction: Connection, members: Sequence[Member]) -> list[str]:
    """Each admits the team that its member is in, and replaces that member's earlier one alone."""
    tokens = [new_token() for _ in members]
    ids = [member.id for member in members]
    await transaction.execute(_SET_HASHES, ids, list(map(token_hash, tokens)))
    return tokens


async def revoke_member_tokens(transaction: Connection, team_ids: Sequence[int]) -> list[int]:
    """Returns the members' ids."""
    return [row["id"] for row in await transaction.fetch(_REVOKE, team_ids)]
