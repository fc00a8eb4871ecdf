"""Teams: finding, adding and changing them."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from bots.protocol.contests import FinalState
from contest.competition.look_alikes import first_look_alike, look_keys
from contest.competition.names import name_key
from oracle_server.base.errors import Fault, Refusal, refuse_if_any
from oracle_server.base.tokens import token_hash
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.model import Contest, Entry, FinalWindow, Team
from oracle_server.database.pool import Connection, Queryable
from oracle_server.database.rows import update_row

TEAMS_OF_CONTEST = """
    SELECT id, name, ARRAY[name_key] || former_name_keys AS name_keys, category, external_id, email,
           on_roster, claimed, ends_at, regrant_waiting,
           EXISTS (SELECT FROM entries WHERE team_id = teams.id) AS has_entries, has_alias,
           group_key, has_submissions, token_hash IS NOT NULL AS has_shared_token, has_tries
    FROM teams
    WHERE contest_id = $1
"""

_LOCK_BY_NAME = (
    f"{TEAMS_OF_CONTEST} AND (name_key = $2 OR $2 = ANY(former_name_keys)) FOR NO KEY UPDATE"
)
_INSERT_TEAM = """
    INSERT INTO teams (contest_id, name, name_key) VALUES ($1, $2, $3)
    ON CONFLICT ON CONSTRAINT one_team_per_name DO NOTHING
    RETURNING (SELECT count(*) FROM teams WHERE contest_id = $1) AS others
"""
# Only names that look alike take turns, so a crowd of new teams does not queue.
_LOCK_LOOKS = """
    SELECT pg_advisory_xact_lock(hashtext($1), hashtext(key)) FROM unnest($2::text[]) AS key
"""
_OTHER_NAMES = "SELECT ARRAY(SELECT name FROM teams WHERE contest_id = $1 AND name_key <> $2)"
_LISTED = "name, name_key, category, has_alias, group_key"
# Ids are public, so they follow the names and not a class list, which may be by surname.
_INSERT_LISTED = f"""
    INSERT INTO teams (contest_id, {_LISTED})
    SELECT $1, {_LISTED} FROM jsonb_populate_recordset(NULL::teams, $2) ORDER BY name_key
"""
# Teams may swap names, and no name's key begins with a space.
_FREE_NAMES = """
    UPDATE teams SET name_key = ' ' || teams.id
    FROM jsonb_populate_recordset(NULL::teams, $1) AS given
    WHERE teams.id = given.id AND teams.name_key <> given.name_key
"""
_UPDATE_LISTED = f"""
    UPDATE teams SET ({_LISTED}) = ({", ".join(f"given.{each}" for each in _LISTED.split(", "))})
    FROM jsonb_populate_recordset(NULL::teams, $1) AS given WHERE teams.id = given.id
"""

_RENAME = """
    UPDATE teams
    SET name = $2, name_key = $3, has_alias = false,
        former_name_keys = array_remove(former_name_keys, name_key) || name_key
    WHERE id = $1
"""

_DEADLINE = """
    SELECT CASE WHEN $2 THEN final_end(contests, teams.ends_at)
                WHEN $3 AND late_days > 0 THEN late_end(contests, teams.ends_at)
                ELSE window_end(contests.ends_at, teams.ends_at) END
    FROM teams JOIN contests ON contests.id = contest_id WHERE teams.id = $1
"""

_FINAL_WINDOW = """
    SELECT final_start(contests, $2), final_end(contests, $2), now() FROM contests WHERE id = $1
"""

# xmin is the transaction that last wrote the row.
_REVISIONS = """
    SELECT coalesce(array_agg(id), '{}'), coalesce(array_agg(xmin), '{}')
    FROM teams WHERE contest_id = $1
"""
_SET_HASHES = """
    UPDATE teams SET token_hash = issued.hash, claimed = false, on_roster = true
    FROM unnest($1::bigint[], $2::bytea[]) AS issued (id, hash)
    WHERE teams.id = issued.id
"""
# Whoever practised under a look-alike name does not choose the spelling; an organiser does.
_RESPELL = """
    UPDATE teams SET name = $2
    WHERE id = $1 AND NOT (on_roster OR claimed) AND former_name_keys = '{}'
"""
_TOUCH = "UPDATE teams SET name = name WHERE id = $1"


class ListedTeam(NamedTuple):
    """As a roster describes it."""

    id: int | None
    name: str
    name_key: str
    category: str | None
    has_alias: bool
    group_key: str | None


async def read_teams(database: Queryable, contest_id: str) -> list[Team]:
    """By name."""
    return [
        Team(*row)
        for row in await database.fetch(f"{TEAMS_OF_CONTEST} ORDER BY name_key", contest_id)
    ]


async def read_team(database: Queryable, contest_id: str, team_id: int) -> Team:
    row = await database.fetchrow(f"{TEAMS_OF_CONTEST} AND id = $2", contest_id, team_id)
    if row is None:
        raise unknown_team()
    return Team(*row)


async def teams_yet_to_play(database: Queryable, contest_id: str) -> list[Team]:
    """Those with more time that is not over, or with a granted entry that they have not made."""
    query = f"{TEAMS_OF_CONTEST} AND (regrant_waiting OR ends_at > now()) ORDER BY name_key"
    return [Team(*row) for row in await database.fetch(query, contest_id)]


async def deadline_of(database: Queryable, entry: Entry) -> datetime | None:
    """The end of the contest, its final or its late days. It is later for a team with more time."""
    is_late = entry.kind == "late"
    end: datetime | None = await database.fetchval(
        _DEADLINE, entry.team_id, entry.in_final, is_late
    )
    return end


async def final_window(database: Queryable, contest: Contest, team: Team) -> FinalWindow:
    """The team's own, which is later than the contest's if it has more time."""
    [(starts_at, ends_at, now)] = await database.fetch(_FINAL_WINDOW, contest.id, team.ends_at)
    state: FinalState | None = contest.final_state and "planned"
    if starts_at and starts_at <= now:
        state = "over" if ends_at and ends_at <= now else "open"
    return FinalWindow(state, starts_at, ends_at)


async def final_window_of(database: Queryable, contest: Contest, team_id: int) -> FinalWindow:
    if contest.last_final_starts_at == contest.final_starts_at:
        return contest.final_window
    return await final_window(database, contest, await read_team(database, contest.id, team_id))


async def shift_more_time(act: Act, new_end: datetime) -> None:
    """Each team keeps as much more time as it had before the act."""
    shift = new_end - (act.contest.ends_at or new_end)
    query = "UPDATE teams SET ends_at = ends_at + $2 WHERE contest_id = $1 AND ends_at IS NOT NULL"
    await act.connection.execute(query, act.contest.id, shift)


async def read_revisions(database: Queryable, contest_id: str) -> dict[int, int]:
    """By the team's id, a number that changes whenever the team or the list of its entries does."""
    [(team_ids, revisions)] = await database.fetch(_REVISIONS, contest_id)
    return dict(zip(team_ids, revisions, strict=True))


async def note_new_revision(transaction: Connection, team_id: int) -> None:
    """For whatever adds, voids or deletes one of the team's entries."""
    await transaction.execute(_TOUCH, team_id)


async def lock_team_by_name(transaction: Connection, contest_id: str, name: str) -> Team | None:
    row = await transaction.fetchrow(_LOCK_BY_NAME, contest_id, name_key(name))
    return Team(*row) if row else None


async def add_team(transaction: Connection, contest_id: str, name: str, max_teams: int) -> None:
    """Does nothing if another request has just added it."""
    await transaction.execute(_LOCK_LOOKS, contest_id, sorted(look_keys(name)))
    if faults := await _look_alike_faults(transaction, contest_id, name, name):
        raise Refusal(403, "not_admitted", *faults)
    others = await transaction.fetchval(_INSERT_TEAM, contest_id, name, name_key(name))
    if others is not None and others >= max_teams:
        raise contest_full(max_teams)


async def save_listed_teams(act: Act, teams: Sequence[ListedTeam]) -> None:
    for query in (_FREE_NAMES, _UPDATE_LISTED):
        await act.connection.execute(query, [team._asdict() for team in teams if team.id])
    new = [team._asdict() for team in teams if not team.id]
    await act.connection.execute(_INSERT_LISTED, act.contest.id, new)


async def set_shared_tokens(act: Act, tokens: Mapping[int, str | None]) -> None:
    """By the team's id. Each is then on the roster, and with None only its members' admit it."""
    hashes = [token and token_hash(token) for token in tokens.values()]
    await act.connection.execute(_SET_HASHES, list(tokens), hashes)


async def claim_name(transaction: Connection, team: Team, token: str) -> None:
    await update_row(transaction, "teams", team.id, token_hash=token_hash(token), claimed=True)


async def take_spelling(transaction: Connection, contest: Contest, team: Team, name: str) -> None:
    """Not under a freeze, where a public practice row would give a new entry away."""
    if not name or contest.frozen or name == team.name:
        return
    if not await _look_alike_faults(transaction, contest.id, name, team.name):
        await transaction.execute(_RESPELL, team.id, name)


async def note_submission(transaction: Connection, team: Team) -> None:
    if not team.has_submissions:
        await update_row(transaction, "teams", team.id, has_submissions=True)


async def note_try(transaction: Connection, team: Team) -> None:
    if not team.has_tries:
        await update_row(transaction, "teams", team.id, has_tries=True)


async def set_details(act: Act, team: Team, details: Mapping[str, str | None]) -> None:
    """Its category, or a group's own id and address."""
    await update_row(act.connection, "teams", team.id, **details)


async def replace_alias(transaction: Connection, contest_id: str, team: Team, name: str) -> None:
    """Nothing leads from the old name to the team, as it enters by token."""
    key = await _key_if_free(transaction, contest_id, team, name)
    await update_row(transaction, "teams", team.id, name=name, name_key=key)


async def rename(act: Act, team: Team, name: str) -> None:
    key = await _key_if_free(act.connection, act.contest.id, team, name)
    await act.connection.execute(_RENAME, team.id, name, key)
    await act.log("rename", f"Renamed {team.name} to {name}.", team.id)


async def extend(act: Act, team: Team, ends_at: datetime | None) -> None:
    act.check_not_revealed()
    if ends_at and act.contest.ends_at is None:
        fault = Fault("ends_at", "The contest has no end, so no team needs more time.")
        raise Refusal(409, "no_end", fault)
    refuse_if_any(faults_in_extension(act.contest, ends_at))
    await update_row(act.connection, "teams", team.id, ends_at=ends_at)
    await act.log(
        "extend", [f"The own end of {team.name} is now ", ends_at or "unset", "."], team.id
    )
    if ends_at:
        await act.check_is_no_slip("ends_at", ends_at)


def faults_in_extension(contest: Contest, ends_at: datetime | None) -> Iterator[Fault]:
    if ends_at and contest.ends_at and ends_at <= contest.ends_at:
        words = "{field} should lie after the contest's own end, {end}."
        yield Fault("ends_at", words, end=contest.ends_at)


def unknown_team() -> Refusal:
    return Refusal(404, "unknown_team", "The contest has no such team.")


def unknown_token() -> Refusal:
    words = "{field} is not that of a team in this contest."
    advice = (
        " Copy and paste all of it. If it is lost or replaced, ask the organiser for a new one."
    )
    return Refusal(403, "not_admitted", Fault("team_token", words, words + advice))


def contest_full(max_teams: int) -> Refusal:
    return Refusal(409, "contest_full", f"A contest may have at most {max_teams:,} teams.")


async def name_faults(connection: Connection, contest: str, team: int, name: str) -> list[Fault]:
    other = await lock_team_by_name(connection, contest, name)
    if other and other.id != team:
        return [Fault("team_name", "{field} is, or was, that of {team}.", team=other.name)]
    own = (await read_team(connection, contest, team)).name
    return [] if name == own else await _look_alike_faults(connection, contest, name, own)


async def _look_alike_faults(
    connection: Connection, contest_id: str, name: str, own_name: str
) -> list[Fault]:
    """`own_name` is what the team that wants the `name` is called now."""
    others = await connection.fetchval(_OTHER_NAMES, contest_id, name_key(own_name))
    words = "{field} looks too much like that of the team {team}. Choose another."
    other = first_look_alike(name, others)
    return [Fault("team_name", words, team=other)] if other else []


async def _key_if_free(transaction: Connection, contest_id: str, team: Team, name: str) -> str:
    if faults := await name_faults(transaction, contest_id, team.id, name):
        raise Refusal(409, "name_taken", *faults)
    return name_key(name)
