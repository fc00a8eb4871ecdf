"""Takes what people have typed about people out of the core's tables."""

from collections.abc import Mapping, Sequence

from oracle_server.contests.core.acts import Act, ActKind
from oracle_server.database.rows import update_row

# Their details are times and counts. Any other may quote a name or a note.
_IMPERSONAL_ACTS: list[ActKind] = [
    "reschedule", "start", "freeze", "close", "thaw", "final", "end_final", "call_off_final",
    "list", "unlist", "replace_token", "import_roster", "mail", "erase_people",
]  # fmt: skip

_OF_TEAMS = """
    UPDATE teams SET external_id = NULL, email = NULL, group_key = NULL, former_name_keys = '{}',
                     category = CASE WHEN category <> ALL($2) THEN category END
    WHERE contest_id = $1
"""
_OF_ACTS = """
    UPDATE acts SET detail = 'Details erased (' || replace(kind, '_', ' ') || ').', parts = NULL
    WHERE contest_id = $1 AND kind <> ALL($2)
"""
_OF_ACTORS = "UPDATE acts SET actor_name = NULL WHERE contest_id = $1 AND actor_name IS NOT NULL"
_OF_STAFF = "UPDATE staff SET name = role || ' ' || id WHERE contest_id = $1"

RENAME_VERSIONS = """
    SET software_version = $2::jsonb ->> software_version
    WHERE $2::jsonb ? software_version AND team_id IN (SELECT id FROM teams WHERE contest_id = $1)
"""


async def erase_details(act: Act, categories: Sequence[str]) -> None:
    """The log keeps all that the audit record needs."""
    await act.connection.execute(_OF_TEAMS, act.contest.id, categories)
    await act.connection.execute(_OF_ACTS, act.contest.id, _IMPERSONAL_ACTS)
    for query in (_OF_ACTORS, _OF_STAFF):
        await act.connection.execute(query, act.contest.id)


async def erase_lines(act: Act, lines: Sequence[str]) -> None:
    """From the contest's title and description."""
    contest = act.contest
    title = "Contest" if contest.title in lines else contest.title
    kept = "\n".join(line for line in contest.description.split("\n") if line not in lines)
    await update_row(act.connection, "contests", contest.id, title=title, description=kept)


async def rename_versions(act: Act, new_names: Mapping[str, str]) -> None:
    await act.connection.execute(f"UPDATE entries {RENAME_VERSIONS}", act.contest.id, new_names)
