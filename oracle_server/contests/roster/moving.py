"""Moving, removing and correcting people, by an import or one at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated

from contest.competition.names import name_key
from oracle_server.base.errors import Fault, Refusal, invalid
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.field_types import AS_A_CHANGE, Email, ExternalId, Figure, Label
from oracle_server.contests.core.model import Team
from oracle_server.contests.core.removing import remove_team
from oracle_server.contests.core.teams import (
    ListedTeam,
    contest_full,
    extend,
    read_team,
    read_teams,
    save_listed_teams,
    unknown_team,
)
from oracle_server.contests.roster import tokens
from oracle_server.contests.roster.aliases import draw_alias
from oracle_server.contests.roster.grouping import more_time_from
from oracle_server.contests.roster.members import (
    Member,
    members_of,
    people_in,
    read_member,
    save_members,
)
from oracle_server.contests.roster.recognising import corrected
from oracle_server.web.fields import RequestModel, Whole

_OF_THE_PERSON = {"name", "external_id", "email"}


class MemberChange(RequestModel):
    model_config = AS_A_CHANGE

    team: Annotated[int, Whole(1, 10**15)] | None = None
    """The `id` of their new team. With null they get a team of their own."""
    name: Label | None = None
    external_id: ExternalId = None
    email: Email = None
    """A token that was e-mailed to the old address stops working."""
    points: Figure | None = None
    """Instead of those that they earn."""
    note: Label | None = None
    """Why they have those `points`."""


async def put_in_teams(
    act: Act, places: Sequence[tuple[Member, int | None]], before: Mapping[int, Team]
) -> None:
    """Each person with their new team's id, or with None to remove them.

    They take their own tokens and any more time with them. `before` has the teams that they leave.
    """
    await save_members(act, [member.moved_to(team_id, act.now) for member, team_id in places])
    moves = [(each, team_id) for each, team_id in places if each.id and each.team_id != team_id]
    await tokens.end_shared_tokens(act, {each.team_id for each, _ in moves if each.team_id})
    await tokens.revoke_tokens(act, [each for each, to in moves if not (each.team_id and to)])
    for team_id, end in more_time_from(moves, before).items():
        team, usual = await read_team(act.connection, act.contest.id, team_id), act.contest.ends_at
        if usual and end > max(usual, team.ends_at or usual) and not act.is_revealed:
            await extend(act, team, end)


async def change_member(act: Act, member_id: int, change: MemberChange, max_teams: int) -> None:
    """The log has their number and never their name."""
    member = await read_member(act.connection, act.contest.id, member_id)
    given = change.model_dump(exclude_unset=True)
    details = {name: given[name] for name in given.keys() & _OF_THE_PERSON}
    if changed := sorted(name for name in details if details[name] != getattr(member, name)):
        what = ", ".join(changed).replace("_", " ")
        await act.log("edit_member", f"Changed {what} of member {member.id}.", member.team_id)
        member = await correct_member(act, member, details)
    if given.keys() & {"points", "note"}:
        member = await _override(act, member, given.get("points", member.points), change.note)
    if given.get("team", member.team_id) != member.team_id:
        await _move(act, member, change.team, max_teams)


async def correct_member(act: Act, member: Member, details: Mapping[str, str | None]) -> Member:
    """What a gradebook listed stays as it was, since its importer knows them by that."""
    after = corrected(member, replace(member, **details))  # type: ignore[arg-type]
    if after.external_id not in (None, member.external_id):
        people = await people_in(act.connection, act.contest.id)
        if any(each.team_id and each.external_id == after.external_id for each in people):
            raise invalid("external_id", "{field} is already that of another member.")
    await save_members(act, [after] if after.id or after.label else [])
    if after.email != member.email:
        await tokens.revoke_tokens(act, [member], only_mailed=True)
    return after


async def _override(act: Act, member: Member, points: float | None, note: str | None) -> Member:
    if points is None and note:
        raise invalid("points", "{field} is required with a {@note}.")
    if points is not None and not note:
        raise invalid("note", "{field} is required, so that the {@points} can be explained.")
    if (points, note) != (member.points, member.note):
        what = "those that they earn" if points is None else f"{points:g}"
        await act.log("override", f"Set the points of member {member.id} to {what}.")
        await save_members(act, [member := replace(member, points=points, note=note)])
    return member


async def _move(act: Act, member: Member, team_id: int | None, max_teams: int) -> None:
    teams = {team.id: team for team in await read_teams(act.connection, act.contest.id)}
    old = teams[member.team_id or 0]
    if team_id is None and not (await members_of(act.connection, [old.id]))[old.id][1:]:
        return
    new = teams.get(team_id) if team_id else await _found_team(act, member, teams, max_teams)
    if new is None:
        raise unknown_team()
    if not (new.on_roster or team_id is None):
        words = "{field} is not on the roster. Issue it a token first."
        raise Refusal(409, "not_on_roster", Fault("team", words))
    await act.log("move_member", f"Moved member {member.id} from {old.name} to {new.name}.", new.id)
    await _take_out(act, member, new.id, old)
    if team_id is None and (earlier := member.former_teams):
        # It counts as going back, since the team that they had alone may be gone.
        member = replace(member, former_teams=(earlier[0]._replace(team_id=new.id), *earlier))
        await save_members(act, [member.moved_to(new.id, act.now)])


async def _found_team(act: Act, member: Member, teams: Mapping[int, Team], max_teams: int) -> Team:
    act.check_not_revealed()
    if len(teams) >= max_teams:
        raise contest_full(max_teams)
    taken = {key for team in teams.values() for key in team.name_keys}
    alias = draw_alias(act.contest, str(member.id), taken)
    await save_listed_teams(act, [ListedTeam(None, alias, name_key(alias), None, True, None)])
    [team] = [t for t in await read_teams(act.connection, act.contest.id) if t.id not in teams]
    await tokens.end_shared_tokens(act, [team.id])
    return team


async def remove_member(act: Act, member_id: int) -> None:
    member = await read_member(act.connection, act.contest.id, member_id)
    team = await read_team(act.connection, act.contest.id, member.team_id or 0)
    await act.log("remove_member", f"Removed member {member.id} from {team.name}.", team.id)
    await _take_out(act, member, None, team)


async def _take_out(act: Act, member: Member, team_id: int | None, old: Team) -> None:
    await tokens.pass_on_lone_tokens(act)
    await put_in_teams(act, [(member, team_id)], {old.id: old})
    may_remove = act.actor != "assistant" and not (old.was_seen or act.is_revealed)
    if may_remove and not await members_of(act.connection, [old.id]):
        await remove_team(act, old.id)
