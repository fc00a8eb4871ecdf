"""Teams' and members' tokens. Only their hashes are kept, so each can be shown just once."""

from collections.abc import Sequence

from oracle_server.base.tokens import new_token, token_hash
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.model import Team
from oracle_server.contests.core.teams import TEAMS_OF_CONTEST, read_team, read_teams, set_tokens
from oracle_server.contests.roster.members import (
    Contact,
    Member,
    Person,
    as_person,
    contact_of,
    members_of,
    revoke_member_tokens,
)
from oracle_server.database.pool import Queryable
from oracle_server.outbox.letters import forget_letters
from oracle_server.web.spreadsheet import write_csv

HOLDS_TOKEN = "(token_hash = $2 OR id = (SELECT team_id FROM members WHERE token_hash = $2))"
_TICKET_COLUMNS = ("team_name", "external_id", "email", "category", "team_token")

_NOBODY = Person(name=None, external_id=None, email=None)


class Ticket(Contact):
    id: int
    team_name: str
    team_token: str | None
    """Null if the team keeps the token that it has."""
    category: str | None
    already_entered: bool
    members: list[Person]


async def team_with_token(
    database: Queryable, contest_id: str, token: str, *, lock: bool = False
) -> Team | None:
    query = f"{TEAMS_OF_CONTEST} AND {HOLDS_TOKEN}" + " FOR NO KEY UPDATE" * lock
    row = await database.fetchrow(query, contest_id, token_hash(token))
    return Team(*row) if row else None


async def reissue_token(act: Act, team_id: int) -> list[Ticket]:
    """The old token stops working. A team that had none needs this one from now on."""
    team = await read_team(act.connection, act.contest.id, team_id)
    await act.log("reissue_token", f"Issued a new token to {team.name}.", team.id)
    return await issue_tokens(act, [team])


async def reissue_unused_tokens(act: Act) -> list[Ticket]:
    """For a lost list. Teams that have entered evidently have their tokens, and keep them."""
    teams = await read_teams(act.connection, act.contest.id)
    unseen = [team for team in teams if team.on_roster and not team.was_seen]
    if unseen:
        await act.log("reissue_token", f"Issued new tokens to unseen teams: {len(unseen):,}.")
    return await issue_tokens(act, unseen)


async def issue_tokens(act: Act, teams: Sequence[Team]) -> list[Ticket]:
    """Those that were e-mailed to the members stop working too."""
    tokens = [new_token() for _ in teams]
    await set_tokens(act, teams, tokens)
    replaced = [team.id for team in teams if team.has_token]
    await forget_letters(act.connection, await revoke_member_tokens(act.connection, replaced))
    members = await members_of(act.connection, (team.id for team in teams))
    return list(map(ticket_for, teams, [members[team.id] for team in teams], tokens))


def ticket_for(team: Team, members: Sequence[Member], token: str | None) -> Ticket:
    return Ticket(
        id=team.id,
        team_name=team.name,
        team_token=token,
        **contact_of(team, members),
        category=team.category,
        already_entered=team.was_seen,
        members=list(map(as_person, members)),
    )


def tokens_csv(tickets: Sequence[Ticket]) -> bytes:
    """A row for each person, or for a team that has none. It can be imported again as a roster."""
    rows = [{**ticket, **person} for ticket in tickets for person in ticket["members"] or [_NOBODY]]
    has_names = any(row["name"] for row in rows)
    return write_csv([*_TICKET_COLUMNS, *(["name"] if has_names else [])], rows)
