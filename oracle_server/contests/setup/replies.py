"""What anybody is told of a contest, and what its organiser is."""

from datetime import datetime
from typing import Any, NotRequired

from typing_extensions import TypedDict

from bots.protocol.contests import ContestBasics
from bots.protocol.leaderboard import ContestState
from contest.competition.entry_terms import DecidedBy, Play
from contest.generators.spelling import RecipeJson
from contest.oracles.interface import OracleType
from oracle_server.contests.core.field_types import GradeBand
from oracle_server.contests.core.model import Contest
from oracle_server.web.links import Links


class ContestReply(ContestBasics):
    short: str
    """An address that can be typed, and leads to `self`."""
    title: str
    description: str
    oracle_type: OracleType
    max_guesses: int
    generator: str | RecipeJson
    games: int
    """Of one entry, on all boards. `base`, `length` and the three above are the first board's."""
    score_method: str | None
    """Under `skill`, the name of the method that measures luck."""
    entry_interval_seconds: int
    decided_by: DecidedBy
    final_seconds: int
    late_days: int
    late_penalty: float
    play: Play
    state: ContestState
    starts_at: datetime | None
    freezes_at: datetime | None
    ends_at: datetime | None
    commitment: str
    """A hash of the secret that deals the codes. The audit record opens it."""
    guess_seconds: NotRequired[float]
    run_seconds: NotRequired[float]
    """The CPU time of a hosted bot."""
    oraclefactories: NotRequired[list[str]]
    games_per_orclefactory: NotRequired[int]
    advice: NotRequired[str]
    """A warning about the contest's design."""
    organiser_token: NotRequired[str]
    """Only on creation, and only if the server drew it."""
    join_code: NotRequired[str]
    """Only for the organiser."""


class ContestsReply(TypedDict):
    contests: list[ContestReply]
    next: str | None
    """The URI of older ones."""


class OrganisedContestReply(ContestReply):
    listed: bool
    frozen: bool
    grade_bands: list[GradeBand]
    may_mail: bool
    allowed: bool


def contest_reply(contest: Contest, links: Links, *, is_private: bool = False) -> ContestReply:
    first, uri = contest.boards[0], links.uri(contest.route)
    with_secrets = is_private or contest.state == "revealed"
    boards: Any = [plan.as_json(with_secrets=with_secrets) for plan in contest.boards]
    reply = ContestReply(
        self=uri,
        short=links.uri(contest.short_route),
        entry=f"{uri}/entry",
        leaderboard=f"{uri}/leaderboard",
        batch=links.uri("/guesses"),
        title=contest.title,
        description=contest.description,
        base=first.base,
        length=first.length,
        oracle_type=first.oracle_type,
        max_guesses=first.max_guesses,
        games=contest.games,
        generator=boards[0]["generator"],
        boards=boards,
        samples=[f"{uri}/boards/{number}/sample.txt" for number in range(1, len(boards) + 1)],
        codes=contest.codes,
        scoring=contest.scoring,
        score_method=contest.score_method,
        ranked_entry=contest.ranked_entry,
        entry_interval_seconds=contest.entry_interval_seconds,
        decided_by=contest.decided_by,
        final_seconds=contest.final_seconds,
        late_days=contest.late_days,
        late_penalty=contest.late_penalty,
        play=contest.play,
        admission=contest.admission,
        state=contest.state,
        starts_at=contest.starts_at,
        freezes_at=contest.freezes_at,
        ends_at=contest.ends_at,
        commitment=contest.dealer.commitment,
    )
    if contest.can_hold_final:
        reply["final"] = f"{uri}/final"
    if contest.is_hosted:
        reply["bots"] = f"{uri}/bots"
        reply["guess_seconds"], reply["run_seconds"] = contest.guess_seconds, contest.run_seconds
    if contest.factories:
        reply["oraclefactories"] = [plan.factory for plan in contest.factories]
        reply["games_per_orclefactory"] = first.games
    if advice := contest.advice:
        reply["advice"] = advice
    return reply


def organised_contest_reply(contest: Contest, links: Links) -> OrganisedContestReply:
    reply = OrganisedContestReply(
        **contest_reply(contest, links, is_private=True),
        listed=contest.listed,
        frozen=contest.frozen,
        grade_bands=[GradeBand(**band._asdict()) for band in contest.grade_bands],
        may_mail=contest.may_mail,
        allowed=contest.allowed,
    )
    if contest.join_code:
        reply["join_code"] = contest.join_code
    return reply
