"""The organiser's JSON routes for the people on the roster."""

from typing import Annotated

from aiohttp import web
from pydantic import Field
from typing_extensions import TypedDict

from oracle_server.contests.core.acts import Acts
from oracle_server.contests.core.model import Contest, Organiser
from oracle_server.contests.core.teams import read_teams
from oracle_server.contests.frame.access import ORGANISER, ORGANISER_READING
from oracle_server.contests.frame.paths import SAME_CONTEST, TEAMS, MemberId
from oracle_server.contests.roster import mailing, moving, tokens
from oracle_server.contests.roster.members import Person, as_person, unknown_member
from oracle_server.contests.roster.moving import MemberChange
from oracle_server.contests.roster.points import grade_of
from oracle_server.contests.roster.tokens import PersonWithToken
from oracle_server.contests.standings.points import Grader
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.outbox.letters import Delivery
from oracle_server.settings import Settings
from oracle_server.web.declarations import Link, Reply
from oracle_server.web.fields import NullMeansDefault, Whole
from oracle_server.web.links import Links
from oracle_server.web.routes import Routes
from oracle_server.web.warnings import warn

_FIRST_MEMBER = Link(
    "changeMember reissueMemberToken removeMember",
    {**SAME_CONTEST, "member": "$response.body#/members/0/id"},
)

routes = Routes(TEAMS)


class Mailing(NullMeansDefault):
    members: Annotated[list[Annotated[int, Whole(1)]], Field(max_length=10_000)] | None = None
    """Their ids. By default, all who have not been sent a token at their present address."""


class MemberReply(Person):
    id: int
    team: int
    team_name: str
    has_token: bool
    """False if they had only their group's, and that has ended."""
    mail: Delivery | None
    """The latest e-mail with a token, unless that token has ended."""
    points: float | None
    """Null until the contest has bands, or the points are set by hand."""
    reason: str | None
    note: str | None
    """Set if the points were set by hand."""


class MembersReply(TypedDict):
    members: list[MemberReply]


class MailingReply(MembersReply):
    queued: int


@routes.api(
    "GET /contest/{contest}/members",
    ORGANISER_READING,
    Reply(200, "As imported.", links=[_FIRST_MEMBER]),
)
async def list_members(caller: Organiser, scoreboards: Scoreboards) -> MembersReply:
    """List the people on the roster, with their points and what each was sent."""
    return MembersReply(members=await _members(scoreboards, caller.contest))


@routes.api(
    "PATCH /contest/{contest}/members/{member}",
    ORGANISER,
    Reply(200, "The member as they are now."),
    example={"points": 8, "note": "Showed the bot in person."},
    refusals={404: "unknown_team", 409: "not_on_roster contest_full contest_revealed"},
)
async def change_member(
    request: web.Request,
    caller: Organiser,
    member_id: MemberId,
    body: MemberChange,
    acts: Acts,
    settings: Settings,
    scoreboards: Scoreboards,
) -> MemberReply:
    """Move or correct a member, or set their points.

    They keep their own tokens and, until their new team has an entry, their result. The token that
    their old team shared ends.
    """
    async with acts.begin(caller) as act:
        await moving.change_member(act, member_id, body, settings.max_teams)
    everybody = await _members(scoreboards, caller.contest)
    if ids := [str(each["id"]) for each in everybody if not each["has_token"]]:
        warn(request, f"These members need a new token: {', '.join(ids)}.")
    for member in everybody:
        if member["id"] == member_id:
            return member
    raise unknown_member(member_id)


@routes.api(
    "POST /contest/{contest}/members/{member}/token",
    ORGANISER,
    Reply(200, "Their old ones have stopped working."),
)
async def reissue_member_token(
    caller: Organiser, member_id: MemberId, acts: Acts
) -> PersonWithToken:
    """Replace one person's token."""
    async with acts.begin(caller) as act:
        return (await tokens.reissue_member_token(act, member_id))["members"][0]


@routes.api(
    "DELETE /contest/{contest}/members/{member}",
    ORGANISER,
    Reply(204, "Their tokens, and the one that their team shared, have ended."),
)
async def remove_member(caller: Organiser, member_id: MemberId, acts: Acts) -> None:
    """Remove a member.

    A later list that has them again brings their result back.
    """
    async with acts.begin(caller) as act:
        await moving.remove_member(act, member_id)


@routes.api(
    "POST /contest/{contest}/mailings",
    ORGANISER,
    Reply(202, "The e-mails are on their way."),
    is_body_optional=True,
    example={"members": None},
    refusals={
        403: "operator_only",
        404: "unknown_member",
        409: "no_gateway no_address",
        429: "rate_limited",
    },
)
async def mail_tokens(
    links: Links,
    caller: Organiser,
    body: Mailing,
    settings: Settings,
    scoreboards: Scoreboards,
    acts: Acts,
) -> MailingReply:
    """E-mail members their tokens.

    Each gets a token of their own, which admits their team. This takes the operator's token, or a
    contest in which the operator has set `may_mail`.
    """
    async with acts.begin(caller) as act:
        queued = await mailing.mail_tokens(act, body.members, links, settings)
    return MailingReply(queued=queued, members=await _members(scoreboards, caller.contest))


async def _members(scoreboards: Scoreboards, contest: Contest) -> list[MemberReply]:
    database, standings = scoreboards.database, (await scoreboards.fresh(contest.id)).true
    grader = Grader(standings, await read_teams(database, contest.id))
    replies = []
    for each in await mailing.recipients_in(database, contest):
        member, grade = each.member, grade_of(each.member, grader)
        is_graded = bool(standings.contest.grade_bands or member.note)
        replies.append(
            MemberReply(
                id=member.id,
                **as_person(member),
                team=each.team.id,
                team_name=each.team.name,
                has_token=each.has_token,
                mail=each.delivery,
                points=grade.points if is_graded else None,
                reason=grade.reason if is_graded else None,
                note=member.note,
            )
        )
    return replies
