"""What erasing a contest's people does to its submissions."""

from collections.abc import Mapping

from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.erasing import RENAME_VERSIONS
from oracle_server.database.pool import Queryable

_OF_CONTEST = "FROM submissions WHERE team_id IN (SELECT id FROM teams WHERE contest_id = $1)"


async def submitted_versions(database: Queryable, contest_id: str) -> set[str]:
    """Of the tries too."""
    rows = await database.fetch(f"SELECT software_version {_OF_CONTEST}", contest_id)
    return {row[0] for row in rows}


async def delete_submissions(act: Act) -> None:
    """Their entries stay, each with its source's hash."""
    await act.connection.execute(f"DELETE {_OF_CONTEST}", act.contest.id)


async def rename_submissions(act: Act, new_names: Mapping[str, str]) -> None:
    await act.connection.execute(f"UPDATE submissions {RENAME_VERSIONS}", act.contest.id, new_names)
