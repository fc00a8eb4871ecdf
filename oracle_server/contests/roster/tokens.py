"""Teams' and members' tokens. Only their hashes are kept, so each can be shown just once.

A person's own tokens admit whichever team they are in: one for the organiser to hand out, and one
that was e-mailed. A group also shares one, until somebody leaves it.
"""

from collections.abc import Collection, Mapping, Sequence

from oracle_server.base.tokens import new_token, token_hash
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.model import Team
from oracle_server.contests.core.teams import (
    TEAMS_OF_CONTEST,
    read_team,
    read_teams,
    set_shared_tokens,
)
from oracle_server.contests.roster.members import (
    Contact,
    Member,
    Person,
    as_person,
    contact_of,
    members_of,
    read_member,
)
from oracle_server.database.pool import Queryable
from oracle_server.outbox.letters import forget_letters
from oracle_server.web.spreadsheet import write_csv

HOLDS_TOKEN = """(token_hash = $2 OR id = (
    SELECT team_id FROM members WHERE token_hash = $2 OR handed_token_hash = $2
))"""
_SET_HASHES = """
    UPDATE members SET {} = issued.hash
    FROM unnest($1::bigint[], $2::bytea[]) AS issued (id, hash)
    WHERE members.id = issued.id
"""
_PASS_ON = """
    UPDATE members SET handed_token_hash = teams.token_hash
    FROM teams
    WHERE teams.id = team_id AND teams.contest_id = $1 AND on_roster
      AND teams.token_hash IS NOT NULL AND handed_token_hash IS NULL
      AND (SELECT count(*) FROM members WHERE team_id = teams.id) = 1
    RETURNING team_id
"""
_TICKET_COLUMNS = ("team_name", "external_id", "email", "category", "team_token")


class PersonWithToken(Person):
    token: str | None
    """Their own. Null if they keep the one that they have."""


class Ticket(Contact):
    id: int
    team_name: str
    team_token: str | None
    """Of a team of one, its member's own. Null if the team keeps the token that it has."""
    category: str | None
    already_entered: bool
    members: list[PersonWithToken]


async def team_with_token(
    database: Queryable, contest_id: str, token: str, *, lock: bool = False
) -> Team | None:
    query = f"{TEAMS_OF_CONTEST} AND {HOLDS_TOKEN}" + " FOR NO KEY UPDATE" * lock
    row = await database.fetchrow(query, contest_id, token_hash(token))
    return Team(*row) if row else None


async def reissue_token(act: Act, team_id: int) -> list[Ticket]:
    """All of its old ones stop working. A team that had none needs one from now on."""
    team = await read_team(act.connection, act.contest.id, team_id)
    await act.log("reissue_token", f"Issued new tokens to {team.name}.", team.id)
    return await _reissue(act, [team], spared=())


async def reissue_unused_tokens(act: Act) -> list[Ticket]:
    """For a lost list. Whoever has entered, in any team, evidently has a token and keeps it."""
    teams = await read_teams(act.connection, act.contest.id)
    unseen = [team for team in teams if team.on_roster and not team.was_seen]
    if unseen:
        await act.log("reissue_token", f"Issued new tokens to unseen teams: {len(unseen):,}.")
    return await _reissue(act, unseen, spared={team.id for team in teams if team.was_seen})


async def reissue_member_token(act: Act, member_id: int) -> Ticket:
    """Their old ones stop working, and nobody else's do."""
    member = await read_member(act.connection, act.contest.id, member_id)
    team = await read_team(act.connection, act.contest.id, member.team_id or 0)
    await act.log("reissue_token", f"Issued a new token to member {member.id}.", team.id)
    await pass_on_lone_tokens(act)
    await revoke_tokens(act, [member])
    return _ticket(team, [member], None, await _issue(act, "handed_token_hash", [member]))


async def _reissue(act: Act, teams: Sequence[Team], spared: Collection[int]) -> list[Ticket]:
    """Former members of the `spared` teams keep their tokens."""
    members = await members_of(act.connection, (team.id for team in teams))
    everybody = (member for own in members.values() for member in own)
    losing = [m for m in everybody if not any(stay.team_id in spared for stay in m.former_teams)]
    await revoke_tokens(act, losing)
    await end_shared_tokens(act, [team.id for team in teams])
    return await issue_missing_tokens(act, [team.id for team in teams])


async def issue_missing_tokens(act: Act, team_ids: Sequence[int]) -> list[Ticket]:
    """To each member without one, and to each team without one that is not a team of one."""
    stored = {team.id: team for team in await read_teams(act.connection, act.contest.id)}
    teams = [stored[team_id] for team_id in team_ids]
    members = await members_of(act.connection, team_ids)
    shared = {
        team.id: None if len(members[team.id]) == 1 else new_token()
        for team in teams
        if not (team.on_roster and team.has_shared_token)
    }
    await set_shared_tokens(act, shared)
    lacking = [each for team in teams for each in members[team.id] if not each.has_handed_token]
    own = await _issue(act, "handed_token_hash", lacking)
    return [_ticket(team, members[team.id], shared.get(team.id), own) for team in teams]


async def issue_tokens_to_mail(act: Act, members: Sequence[Member]) -> dict[int, str]:
    """By the member's id. Each replaces only the one that was e-mailed before."""
    return await _issue(act, "token_hash", members)


async def _issue(act: Act, column: str, members: Sequence[Member]) -> dict[int, str]:
    tokens = {member.id: new_token() for member in members}
    hashes = list(map(token_hash, tokens.values()))
    await act.connection.execute(_SET_HASHES.format(column), list(tokens), hashes)
    return tokens


async def revoke_tokens(act: Act, members: Sequence[Member], *, only_mailed: bool = False) -> None:
    ids = [member.id for member in members]
    for column in ["token_hash", *([] if only_mailed else ["handed_token_hash"])]:
        await act.connection.execute(_SET_HASHES.format(column), ids, [None] * len(ids))
    await forget_letters(act.connection, ids)


async def end_shared_tokens(act: Act, team_ids: Collection[int]) -> None:
    await set_shared_tokens(act, dict.fromkeys(team_ids))


async def pass_on_lone_tokens(act: Act) -> None:
    """The token of a team that has one member, who has none, was handed to that person."""
    rows = await act.connection.fetch(_PASS_ON, act.contest.id)
    await end_shared_tokens(act, [row["team_id"] for row in rows])


def _ticket(
    team: Team, members: Sequence[Member], shared: str | None, own: Mapping[int, str]
) -> Ticket:
    return Ticket(
        id=team.id,
        team_name=team.name,
        team_token=own.get(members[0].id) if len(members) == 1 else shared,
        **contact_of(team, members),
        category=team.category,
        already_entered=team.was_seen,
        members=[PersonWithToken(**as_person(each), token=own.get(each.id)) for each in members],
    )


def holders_in(ticket: Ticket) -> list[PersonWithToken]:
    """Its people, or for a team that has none, somebody without a name."""
    nobody = PersonWithToken(name=None, external_id=None, email=None, token=ticket["team_token"])
    return ticket["members"] or [nobody]


def tokens_csv(tickets: Sequence[Ticket]) -> bytes:
    """A row for each person, with their own token. It can be imported again as a roster."""
    rows = [
        {**ticket, **person, "team_token": person["token"]}
        for ticket in tickets
        for person in holders_in(ticket)
    ]
    has_names = any(row["name"] for row in rows)
    return write_csv([*_TICKET_COLUMNS, *(["name"] if has_names else [])], rows)
