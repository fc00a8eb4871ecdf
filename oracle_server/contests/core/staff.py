"""A contest's assistants and judges, each with a token of their own."""

from datetime import datetime
from typing import Literal, TypeAlias, cast

from typing_extensions import TypedDict

from oracle_server.base.errors import Refusal
from oracle_server.base.tokens import new_token, token_hash
from oracle_server.contests.core.acts import Act
from oracle_server.database.pool import Queryable

Role: TypeAlias = Literal["assistant", "judge"]

MAX_STAFF = 100

_COLUMNS = "id, name, role, created_at"
_STAFF = f"SELECT {_COLUMNS} FROM staff WHERE contest_id = $1"
_ADD = f"""
    INSERT INTO staff (contest_id, name, role, token_hash) VALUES ($1, $2, $3, $4)
    RETURNING {_COLUMNS}
"""
_REVOKE = "DELETE FROM staff WHERE contest_id = $1 AND id = $2 RETURNING name, role"


class Staff(TypedDict):
    id: int
    name: str
    role: Role
    created_at: datetime


class StaffWithToken(Staff):
    token: str
    """It is shown only this once."""


async def staff_of(database: Queryable, contest_id: str) -> list[Staff]:
    """Oldest first."""
    rows = await database.fetch(f"{_STAFF} ORDER BY id", contest_id)
    return [cast(Staff, dict(row)) for row in rows]


async def staff_with_token(database: Queryable, contest_id: str, token: str) -> Staff | None:
    row = await database.fetchrow(f"{_STAFF} AND token_hash = $2", contest_id, token_hash(token))
    return cast(Staff, dict(row)) if row else None


async def add_staff(act: Act, name: str, role: Role) -> StaffWithToken:
    await act.log("staff", f"Gave a token to the {role} {name}.")
    if len(await staff_of(act.connection, act.contest.id)) >= MAX_STAFF:
        message = f"A contest may have {MAX_STAFF} staff tokens. Revoke one first."
        raise Refusal(409, "too_many_staff", message)
    token = new_token()
    [row] = await act.connection.fetch(_ADD, act.contest.id, name, role, token_hash(token))
    return cast(StaffWithToken, {**row, "token": token})


async def revoke_staff(act: Act, staff_id: int) -> None:
    if (row := await act.connection.fetchrow(_REVOKE, act.contest.id, staff_id)) is None:
        raise Refusal(404, "unknown_staff", "The contest has no such staff token.")
    await act.log("staff", f"Revoked the token of the {row['role']} {row['name']}.")
