"""E-mailing each member a token of their own, with the command to start with."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from oracle_server.base.errors import Refusal, in_utc
from oracle_server.base.words import counted
from oracle_server.contests.core.acts import Act
from oracle_server.contests.core.model import Actor, Contest, Team
from oracle_server.contests.core.teams import read_teams
from oracle_server.contests.roster.members import Member, people_in, unknown_member
from oracle_server.contests.roster.tokens import issue_tokens_to_mail
from oracle_server.contests.starters.commands import command
from oracle_server.database.pool import Queryable
from oracle_server.database.throttles import Throttle, spend_within
from oracle_server.outbox.addresses import email_address
from oracle_server.outbox.letters import Delivery, Letter, deliveries_to, queue_letters
from oracle_server.settings import Settings
from oracle_server.web.links import Links


class Recipient(NamedTuple):
    member: Member
    team: Team
    delivery: Delivery | None

    @property
    def address(self) -> str | None:
        """None unless mail can go there."""
        with suppress(Refusal):
            return email_address(self.member.email or "")
        return None

    @property
    def has_token(self) -> bool:
        """Whether any that was issued admits them."""
        member = self.member
        return member.has_handed_token or member.has_mailed_token or self.team.has_shared_token

    @property
    def is_due(self) -> bool:
        """Whether they have yet to be sent a token at their present address."""
        last = self.delivery
        is_served = last and last["state"] != "failed" and last["address"] == self.address
        return bool(self.address) and not is_served


async def recipients_in(database: Queryable, contest: Contest) -> list[Recipient]:
    """The members of the roster's teams, in the order in which they were imported."""
    teams = {team.id: team for team in await read_teams(database, contest.id) if team.on_roster}
    everybody = await people_in(database, contest.id)
    people = [(each, teams[each.team_id]) for each in everybody if each.team_id in teams]
    deliveries = await deliveries_to(database, [member.id for member, _ in people])
    return [Recipient(member, team, deliveries.get(member.id)) for member, team in people]


def obstacle_to_mail(contest: Contest, actor: Actor, settings: Settings) -> Refusal | None:
    if not (actor == "operator" or contest.may_mail):
        return Refusal(
            403,
            "operator_only",
            "Only this server's operator can send e-mail, or allow you to. Ask them to run: "
            f"oracle-server contests allow-mail {contest.id}",
        )
    if not settings.email_gateway:
        message = "This server sends no e-mail. Its operator can set ORACLE_EMAIL_GATEWAY."
        return Refusal(409, "no_gateway", message)
    return None


async def mail_tokens(
    act: Act, member_ids: Sequence[int] | None, links: Links, settings: Settings
) -> int:
    """To these members, or else to all who are due. Returns to how many."""
    if obstacle := obstacle_to_mail(act.contest, act.actor, settings):
        raise obstacle
    everybody = await recipients_in(act.connection, act.contest)
    chosen = [each for each in everybody if each.is_due]
    if member_ids is not None:
        chosen = _chosen(everybody, member_ids)
    if not chosen:
        return 0
    limit, day = settings.member_mails_per_day, timedelta(days=1)
    throttle = Throttle("e-mails a day from this contest", act.contest.id, limit, day)
    await spend_within(act.connection, throttle, len(chosen))
    tokens = await issue_tokens_to_mail(act, [each.member for each in chosen])
    await queue_letters(
        act.connection,
        [
            Letter(
                member.id, each.address or "", *wording(act.contest, team, tokens[member.id], links)
            )
            for each in chosen
            for member, team, _ in [each]
        ],
    )
    await act.log("mail", f"E-mailed tokens to members: {len(chosen):,}.")
    return len(chosen)


def _chosen(everybody: Sequence[Recipient], member_ids: Sequence[int]) -> list[Recipient]:
    by_id = {each.member.id: each for each in everybody}
    for member_id in member_ids:
        if member_id not in by_id:
            raise unknown_member(member_id)
        if not by_id[member_id].address:
            who = by_id[member_id].member.label
            raise Refusal(409, "no_address", f"{who} has no address that this server can mail.")
    return [by_id[member_id] for member_id in dict.fromkeys(member_ids)]


def wording(contest: Contest, team: Team, token: str, links: Links) -> tuple[str, str]:
    """A letter's subject and text."""
    paragraphs = [
        f"You take part in {contest.title}. On its leaderboard you are called {team.name}"
        + (", until you choose another name on the contest's page." if team.has_alias else "."),
        f"Your token is {token}\nKeep it to yourself: whoever has it can enter as your team.",
        *_how_to_start(contest, token, links),
    ]
    if contest.ends_at:
        paragraphs.append(
            f"It ends at {in_utc(max(contest.ends_at, team.ends_at or contest.ends_at))}."
        )
    if days := contest.late_days:
        paragraphs.append(
            f"For {counted(days, 'more day')} an entry is taken as late, "
            f"for points and not for a rank. Each day begun costs {contest.late_penalty:g}%."
        )
    return f"Your token for {contest.title}", "\n\n".join(paragraphs)


def _how_to_start(contest: Contest, token: str, links: Links) -> list[str]:
    uri = links.uri(contest.route)
    if contest.is_hosted:
        return [f"To start, edit a small bot on the contest's page, and hand it in there:\n{uri}"]
    return [
        "To start, paste this into a terminal. It saves a small Python bot, and plays a practice "
        "run. Add --ranked when it is to count.",
        f"{command(contest, links, 'posix')} --team-token {token}",
        "The contest's page has the rules, and commands for Windows and for other languages:\n"
        + uri,
    ]
