"""What an organiser may change of a team."""

from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.field_types import AS_A_CHANGE, Name, TeamDetails
from oracle_server.contests.core.teams import extend, read_team, rename, set_details
from oracle_server.contests.roster.members import Member, contact_of, members_of
from oracle_server.contests.roster.moving import correct_member
from oracle_server.web.fields import NullMeansDefault, Time


class Grant(NullMeansDefault):
    ends_at: Time | None = None
    """More time for the team. It needs some once the contest has ended."""


class TeamChange(TeamDetails):
    model_config = AS_A_CHANGE

    team_name: Name = ""
    ends_at: Time | None = None
    """The team's own end, after the contest's."""


async def editable_fields(act: Act, team_id: int) -> dict[str, object]:
    """Those of a `TeamChange`, as they are stored."""
    team = await read_team(act.connection, act.contest.id, team_id)
    contact = contact_of(team, (await members_of(act.connection, [team.id]))[team.id])
    return {"team_name": team.name, "category": team.category, "ends_at": team.ends_at, **contact}


async def change_team(act: Act, team_id: int, change: TeamChange) -> None:
    team = await read_team(act.connection, act.contest.id, team_id)
    members = (await members_of(act.connection, [team.id]))[team.id]
    given = change.model_dump(exclude_unset=True)
    if change.team_name and change.team_name != team.name:
        await rename(act, team, change.team_name)
    stored = {"category": team.category, **contact_of(team, members)}
    details = {name: given.get(name, value) for name, value in stored.items()}
    if changed := [name for name in stored if details[name] != stored[name]]:
        if not members[1:]:
            only = members[0] if members else Member(None, None, None, team_id=team.id)
            contact = {name: details.pop(name) for name in ("external_id", "email")}
            await correct_member(act, only, contact)
        await set_details(act, team, details)
        what = ", ".join(changed).replace("_", " ")
        await act.log("edit_team", f"Changed {what} of {team.name}.", team.id)
    if given.get("ends_at", team.ends_at) != team.ends_at:
        await extend(act, team, change.ends_at)
