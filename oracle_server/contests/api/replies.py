"""What teams and organisers are told of contests and entries."""

from datetime import datetime
from typing import NotRequired

from typing_extensions import TypedDict

from contest.competition.entering import Play, RankedEntry
from contest.competition.plan import BoardPlan, CodeSharing, FactoryPlan
from contest.competition.results import Scoring
from contest.oracles.interface import OracleType
from oracle_server.contests.core.acts import LoggedAct
from oracle_server.contests.core.announcements import Announcement
from oracle_server.contests.core.entries import wait_for_next_entry
from oracle_server.contests.core.model import Admission, Contest, ContestState, Entry
from oracle_server.contests.core.refusal_log import TurnedAway
from oracle_server.contests.core.team_tokens import Ticket
from oracle_server.contests.core.teams import end_for_team
from oracle_server.contests.roster.importing import Reading
from oracle_server.contests.standings.results import Result, TeamStatus
from oracle_server.database.pool import Database
from oracle_server.games.progress import Progress, read_progress
from oracle_server.games.transcripts import PlayedGame
from oracle_server.games.wire import oracle_route
from oracle_server.web.links import Links


class ContestReply(TypedDict):
    self: str
    short: str
    """An address that can be typed, and leads to `self`."""
    entry: str
    """Where a team posts to enter."""
    leaderboard: str
    batch: str
    """Where many guesses can be posted at once."""
    title: str
    description: str
    base: int
    length: int
    oracle_type: OracleType
    max_guesses: int
    games: int
    """Of one entry, on all boards. The four fields before it are the first board's."""
    boards: tuple[BoardPlan | FactoryPlan, ...]
    codes: CodeSharing
    scoring: Scoring
    score_method: str | None
    """Under `skill`, the name of the method that measures luck."""
    ranked_entry: RankedEntry
    entry_interval_seconds: int
    play: Play
    admission: Admission
    state: ContestState
    starts_at: datetime | None
    freezes_at: datetime | None
    ends_at: datetime | None
    commitment: str
    """A hash of the secret that deals the codes. The audit record opens it."""
    bots: NotRequired[str]
    """In a hosted contest, where a team posts its source."""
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


class BandReply(TypedDict):
    at_most: float
    points: float


class OrganisedContestReply(ContestReply):
    listed: bool
    frozen: bool
    grade_bands: list[BandReply]
    may_mail: bool


class GameProgress(TypedDict):
    base: int
    length: int
    oracle_type: OracleType
    max_guesses: int
    attempts: int
    solved: bool


class EntryReply(TypedDict):
    self: str
    """Where a bot resumes."""
    contest: str
    team_name: str
    software_version: str
    training: bool
    """True unless the entry is ranked."""
    practice: bool
    fresh_codes: bool
    """Whether its codes are its own, not the shared ones."""
    regranted: bool
    """Ranked because the organiser granted the team another try."""
    voided: bool
    ends_at: datetime | None
    """The team's deadline: the contest's end, or its own if it was given more time."""
    next_entry_seconds: int | None
    """How long until the team may make another ranked entry. Null if it never may."""
    solved: int
    guesses: int
    oracle_URIs: list[str]
    """The games to play."""
    games: list[GameProgress]
    """The board and the progress of each, in the same order."""


class TurnReply(TypedDict):
    submission: list[int]
    full_match_count: int
    partial_match_count: int


class FinishedGameReply(TypedDict):
    number: int
    """Its place in the entry's order, from 1."""
    base: int
    length: int
    solved: bool
    guesses: list[TurnReply]


class FinishedGamesReply(TypedDict):
    games: list[FinishedGameReply]
    next: str | None


class TeamsReply(TypedDict):
    teams: list[TeamStatus]
    turned_away: list[TurnedAway]
    next: str | None
    """The URI of the next page."""


class TicketsReply(Reading):
    teams: list[Ticket]
    """In a dry run none has a token, and a new one has the `id` 0."""


class ResultsReply(TypedDict):
    teams: list[Result]
    luck_note: str | None


class AnnouncementReply(TypedDict):
    id: int
    text: str
    made_at: datetime


class AnnouncementsReply(TypedDict):
    announcements: list[AnnouncementReply]


class LogReply(TypedDict):
    acts: list[LoggedAct]


def contest_reply(contest: Contest, links: Links) -> ContestReply:
    first, uri = contest.boards[0], links.uri(contest.route)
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
        boards=contest.boards,
        codes=contest.codes,
        scoring=contest.scoring,
        score_method=contest.score_method,
        ranked_entry=contest.ranked_entry,
        entry_interval_seconds=contest.entry_interval_seconds,
        play=contest.play,
        admission=contest.admission,
        state=contest.state,
        starts_at=contest.starts_at,
        freezes_at=contest.freezes_at,
        ends_at=contest.ends_at,
        commitment=contest.dealer.commitment,
    )
    if contest.is_hosted:
        reply["bots"] = f"{uri}/bots"
    if contest.factories:
        reply["oraclefactories"] = [plan.factory for plan in contest.factories]
        reply["games_per_orclefactory"] = first.games
    if advice := contest.advice:
        reply["advice"] = advice
    return reply


def organised_contest_reply(contest: Contest, links: Links) -> OrganisedContestReply:
    reply = OrganisedContestReply(
        **contest_reply(contest, links),
        listed=contest.listed,
        frozen=contest.frozen,
        grade_bands=[
            BandReply(at_most=edge, points=points) for edge, points in contest.grade_bands
        ],
        may_mail=contest.may_mail,
    )
    if contest.join_code:
        reply["join_code"] = contest.join_code
    return reply


def announcement_reply(made: Announcement) -> AnnouncementReply:
    return AnnouncementReply(id=made.id, text=made.text, made_at=made.made_at)


async def entry_reply(
    database: Database, contest: Contest, entry: Entry, links: Links
) -> EntryReply:
    games = await read_progress(database, entry.id)
    oracles = links.uri(oracle_route(""))
    return EntryReply(
        self=links.uri(entry.route),
        contest=links.uri(contest.route),
        team_name=entry.team_name,
        software_version=entry.software_version,
        training=entry.kind != "ranked",
        practice=entry.kind == "practice",
        fresh_codes=entry.fresh_codes,
        regranted=entry.regranted,
        voided=entry.voided,
        ends_at=await end_for_team(database, contest, entry.team_id),
        next_entry_seconds=await wait_for_next_entry(database, contest, entry.team_id),
        solved=sum(game.solved for game in games),
        guesses=sum(game.attempts for game in games),
        oracle_URIs=[oracles + game.game_id for game in games],
        games=[_progress(contest.boards[game.board_number], game) for game in games],
    )


def finished_game_reply(played: PlayedGame) -> FinishedGameReply:
    board = played.game.setup.board
    return FinishedGameReply(
        number=played.position + 1,
        base=board.base,
        length=board.length,
        solved=played.game.solved,
        guesses=[
            TurnReply(submission=list(guess), full_match_count=full, partial_match_count=partial)
            for guess, (full, partial) in played.turns
        ],
    )


def _progress(plan: BoardPlan, game: Progress) -> GameProgress:
    return {
        "base": plan.base,
        "length": plan.length,
        "oracle_type": plan.oracle_type,
        "max_guesses": plan.max_guesses,
        "attempts": game.attempts,
        "solved": game.solved,
    }
