"""Which team a request for an entry stands for, and whether it is let in."""

from dataclasses import replace

from asyncpg import UniqueViolationError
from pydantic import Field

from contest.competition.names import name_key
from oracle_server.base.errors import Fault, Refusal
from oracle_server.base.tokens import matches, token_hash
from oracle_server.contests.core.entries import entries_of_teams
from oracle_server.contests.core.field_types import Name, Secret
from oracle_server.contests.core.model import Contest, Team
from oracle_server.contests.core.teams import (
    add_team,
    claim_name,
    lock_team_by_name,
    take_spelling,
    unknown_token,
)
from oracle_server.contests.roster.tokens import team_with_token
from oracle_server.database.pool import Connection
from oracle_server.web.fields import NullMeansDefault


class Applicant(NullMeansDefault):
    """What says which team is asking, and lets it in."""

    team_name: Name = Field(default_factory=str)
    """It may be left out with the `team_token` of a team that exists."""
    join_code: Secret | None = None
    """If the contest's `admission` asks for one."""
    team_token: Secret | None = None
    """The one from the roster. Under `latest` or `hosted`, a new team chooses its own."""


async def lock_team(
    transaction: Connection, contest: Contest, wanted: Applicant, max_teams: int
) -> Team:
    """The team, made if it is new and admitted. Its lock makes racing entries take turns.

    If the request has a `team_token`, then that is the returned team's.
    """
    name, token = wanted.team_name, wanted.team_token
    if token and (team := await _lock_by_token(transaction, contest, name, token)):
        return team
    if not name or (token and not contest.takes_claims):
        raise unknown_token()
    # Again if need be: a team that has only practised can expire between the two statements.
    while (team := await lock_team_by_name(transaction, contest.id, name)) is None:
        _check_newcomer(contest, wanted)
        await add_team(transaction, contest.id, name, max_teams)
    if token:
        return await _claim(transaction, contest, team, wanted, token)
    return team


async def lock_finalist(transaction: Connection, contest: Contest, wanted: Applicant) -> Team:
    """No team is founded for a final."""
    name, token = wanted.team_name, wanted.team_token
    if team := token and await _lock_by_token(transaction, contest, name, token):
        return team
    raise _not_admitted(
        "team_token",
        "A final entry takes the {field} of a team that is in this contest already. If your team "
        "entered without one, or has lost it, ask the organiser for a new one.",
    )


def check_admission(contest: Contest, team: Team, wanted: Applicant) -> None:
    """For new entries only: an entry_key resumes its entry whatever the organiser has changed."""
    if wanted.team_token and (team.on_roster or contest.takes_claims):
        return
    if team.has_token and contest.admission != "roster":
        raise _taken(team)
    _check_newcomer(contest, wanted)


async def _lock_by_token(
    transaction: Connection, contest: Contest, name: str, token: str
) -> Team | None:
    team = await team_with_token(transaction, contest.id, token, lock=True)
    if team and team.claimed and name and name_key(name) not in team.name_keys:
        raise _token_in_use()  # or two teams that chose alike would be one
    return team


async def _claim(
    transaction: Connection, contest: Contest, team: Team, wanted: Applicant, token: str
) -> Team:
    if team.has_token:
        # The same request may have been sent twice, and the other has just made the claim.
        if twin := await _lock_by_token(transaction, contest, wanted.team_name, token):
            return twin
        raise _taken(team)
    _check_newcomer(contest, wanted)
    if any(entry.kind != "practice" for entry in await entries_of_teams(transaction, team.id)):
        raise _not_admitted(
            "team_name",
            "This {field} has entered without a {@team_token}, so nobody can claim it now. Choose "
            "another name, or ask the organiser for a token.",
        )
    await take_spelling(transaction, contest, team, wanted.team_name)
    try:
        await claim_name(transaction, team, token)
    except UniqueViolationError:
        raise _token_in_use() from None
    return replace(team, claimed=True)


def _check_newcomer(contest: Contest, wanted: Applicant) -> None:
    if contest.admission == "roster":
        raise _not_admitted(
            "team_token", "This contest has a roster: send the {field} that you were given."
        )
    if contest.join_code is None:
        return
    if wanted.join_code is None:
        raise _not_admitted("join_code", "This contest needs a {field}. Its organiser has it.")
    # People copy it from a slide, so case does not count.
    if not matches(wanted.join_code.casefold(), token_hash(contest.join_code.casefold())):
        raise _not_admitted("join_code", "{field} is not this contest's.")


def _taken(team: Team) -> Refusal:
    if team.on_roster:
        return _not_admitted(
            "team_token",
            "This {@team_name} is on the roster: send its {field}.",
            "This team is on the roster. Paste the {field} that your organiser gave you.",
        )
    return _not_admitted(
        "team_token",
        "This {@team_name} is claimed. If the team is yours, send its {field}: our bots print it "
        "on every run, and the organiser can issue a new one. Otherwise choose another name.",
        "A team has this name already, and the {field} is missing or is not that team's. If the "
        "team is yours, copy the token from its page in a teammate's browser, or ask the organiser "
        "for a new one. Otherwise choose another name.",
    )


def _token_in_use() -> Refusal:
    return _not_admitted(
        "team_token",
        "This {field} belongs to another {@team_name}. Send that name, or choose another token.",
        "This {field} belongs to a team with another name. Leave {@team_name} empty to go on as "
        "that team, or leave the token empty to begin a new one.",
    )


def _not_admitted(field: str, words: str, on_a_page: str = "") -> Refusal:
    return Refusal(403, "not_admitted", Fault(field, words, on_a_page))
