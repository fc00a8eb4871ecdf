"""Contests, teams and entries as the server handles them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Literal, NamedTuple, TypeAlias

from bots.protocol.contests import Admission, FinalState
from bots.protocol.hosting import LIMITS, Limits
from bots.protocol.leaderboard import ContestState
from contest.competition.dealing import Dealer, DealtGame
from contest.competition.entry_terms import DecidedBy, EntryKind, Play, RankedEntry
from contest.competition.grading import Band
from contest.competition.plan import BoardPlan, CodeSharing, FactoryPlan
from contest.competition.results import RESULTS, EntryResult, Scoring
from contest.generators.recipe import Recipe
from oracle_server.games.progress import Progress

Actor: TypeAlias = Literal["organiser", "operator", "assistant"]


_EVIL_TIES_UP_TO = 100_000  # codes


class FinalWindow(NamedTuple):
    """When a final begins and ends, as far as that is known."""

    state: FinalState | None
    starts_at: datetime | None
    ends_at: datetime | None


@dataclass(frozen=True, slots=True)
class Contest:
    """Each field is a column of `contests` or of the view `contest_states`."""

    id: str
    title: str
    description: str
    listed: bool
    boards: tuple[BoardPlan, ...]
    codes: CodeSharing
    scoring: Scoring
    score_method: str | None
    ranked_entry: RankedEntry
    entry_interval_seconds: int
    decided_by: DecidedBy
    final_seconds: int
    play: Play
    guess_seconds: float
    run_seconds: float
    secret: bytes = field(repr=False)
    organiser_token_hash: bytes = field(repr=False)
    admission: Admission
    join_code: str | None = field(repr=False)
    created_at: datetime
    starts_at: datetime | None
    freezes_at: datetime | None
    ends_at: datetime | None
    planned_freeze: datetime | None
    """The freeze that was still to come when the organiser froze early. A thaw brings it back."""
    grade_bands: tuple[Band, ...]
    late_days: int
    late_penalty: float
    """Per cent of a late entry's points, for each day begun."""
    late_ends_at: datetime | None
    """For the teams without more time. None if nobody may enter late."""
    sign_outs: int
    may_mail: bool
    """Whether the operator lets its organiser e-mail the members."""
    allowed: bool
    """Whether the operator has made or allowed it. Only then do the server's judges serve it."""
    state: ContestState
    frozen: bool
    """Whether a freeze is in force. It can outlast the end."""
    reveals_at: datetime | None
    """When it is revealed if nobody acts. None if it has no end, or awaits a thaw."""
    is_over: bool
    """Whether it has ended for teams with more time too, with any final, and no bot waits."""
    awaits_judges: bool
    """Whether a bot or a hosted final is yet to be played, or a request in time to be answered.

    That holds back the reveal too.
    """
    final_state: FinalState | None
    """For the teams without more time, like the two times below. None if no final decides."""
    final_starts_at: datetime | None
    final_ends_at: datetime | None
    """Of a hosted final, only once it is over."""
    last_final_starts_at: datetime | None
    """For the team with the most time."""
    last_final_ends_at: datetime | None

    @property
    def final_has_begun(self) -> bool:
        return self.final_state in ("open", "over")

    @property
    def final_window(self) -> FinalWindow:
        return FinalWindow(self.final_state, self.final_starts_at, self.final_ends_at)

    @property
    def final_awaits_more_time(self) -> bool:
        """Whether it is over for all but teams with more time."""
        is_later = self.last_final_ends_at != self.final_ends_at
        return self.final_state == "over" and is_later and not self.is_over

    @property
    def can_hold_final(self) -> bool:
        """A remote team needs a token for it, which only `latest` gives everybody."""
        return self.is_hosted or self.ranked_entry == "latest"

    @property
    def reveal_ends_final(self) -> bool:
        """The judges finish a final that was held by hand, as they do the rest of their queue."""
        return self.decided_by == "final" or not self.is_hosted

    def days_late(self, moment: datetime, own_end: datetime | None = None) -> int:
        """The days begun since the contest's end, or a team's own."""
        if self.ends_at is None:
            return 0
        return max(0, (moment - max(self.ends_at, own_end or self.ends_at)) // timedelta(1) + 1)

    def penalty_for(self, days_late: int) -> float:
        return min(100, days_late * self.late_penalty)

    def is_due_at(self, moment: datetime) -> bool:
        """Whether nothing but the judges or a final can then hold back the reveal."""
        return (
            self.reveals_at is not None and (self.last_final_starts_at or self.reveals_at) <= moment
        )

    def is_revealed_at(self, moment: datetime) -> bool:
        return self.reveals_at is not None and self.reveals_at <= moment and not self.awaits_judges

    def freeze_after_thaw(self, moment: datetime) -> datetime | None:
        if self.planned_freeze is None:
            return None
        planned = min(self.planned_freeze, self.ends_at or self.planned_freeze)
        return planned if planned > moment else None

    @property
    def route(self) -> str:
        return f"/contest/{self.id}"

    def deals_every_code_to(self, entry: "Entry") -> bool:
        return self.codes == "all" and not entry.fresh_codes

    def has_finished(self, game: Progress) -> bool:
        max_guesses = self.boards[game.board_number].max_guesses
        return game.solved or game.forfeited or game.attempts >= max_guesses

    @property
    def is_hosted(self) -> bool:
        return self.play == "hosted"

    @property
    def bot_limits(self) -> Limits:
        return LIMITS._replace(guess_seconds=self.guess_seconds, run_seconds=self.run_seconds)

    @property
    def short_route(self) -> str:
        """Can be read off a wall. The index `contests_by_short_code` has the same rule."""
        return f"/c/{sha256(self.id.encode()).hexdigest()[:8]}"

    @property
    def result_type(self) -> type[EntryResult]:
        return RESULTS[self.scoring]

    @property
    def has_scores(self) -> bool:
        """Whether anything but the mean can rank a team."""
        return self.scoring == "skill" or self.final_state is not None

    @property
    def shows_mean(self) -> bool:
        """A raw mean across boards is that of the largest, and can contradict the score."""
        return self.scoring != "skill" or len(self.boards) == 1

    @property
    def adjusted_boards(self) -> list[int]:
        """The numbers of those whose games have their luck taken out."""
        return [number for number, plan in enumerate(self.boards) if self.result_type.adjusts(plan)]

    @property
    def takes_claims(self) -> bool:
        """Whether a new team may make its name its own, with a token of its choice."""
        return (self.ranked_entry == "latest" or self.is_hosted) and self.admission != "roster"

    @property
    def board_names(self) -> list[str]:
        """Like `6x4`, and as much more as tells them apart."""
        names, seen = [], Counter[str]()
        for plan in self.boards:
            name = f"{plan.board.label} {plan.oracle_type}".removesuffix(" fair")
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        return names

    @property
    def games(self) -> int:
        return sum(plan.games for plan in self.boards)

    @property
    def has_generators(self) -> bool:
        return not all(plan.recipe.is_uniform for plan in self.boards)

    def public_recipe(self, board_number: int) -> Recipe | None:
        """None while it is secret."""
        recipe = self.boards[board_number].recipe
        return None if recipe.secret and self.state != "revealed" else recipe

    @property
    def factories(self) -> list[FactoryPlan]:
        """All of the boards, or none."""
        return [plan for plan in self.boards if isinstance(plan, FactoryPlan)]

    @property
    def dealer(self) -> Dealer:
        return Dealer(self.secret, self.boards, self.codes)

    def games_of(self, entry: "Entry") -> Sequence[DealtGame]:
        return self.dealer.deal(entry.id, entry.salt, fresh=entry.fresh_codes)

    @property
    def advice(self) -> str | None:
        """A warning about the design."""
        if self.factories:
            return (
                "Each oracle chooses its own codes, so teams cannot be given the same ones, and "
                "their ranks are only as trustworthy as the oracles."
            )
        if all(p.oracle_type == "evil" and p.board.size <= _EVIL_TIES_UP_TO for p in self.boards):
            return (
                "Against an evil oracle on a small board, good bots all need the same number of "
                "guesses. Expect ties; a larger board or a fair oracle tells them apart."
            )
        if self.scoring == "skill" and not self.adjusted_boards:
            return (
                "Luck is taken out only of fair games whose codes are drawn evenly, and in public, "
                "from up to 2,097,152. This contest has none, so its score is of the plain means."
            )
        return None


@dataclass(frozen=True, slots=True)
class Team:
    """With all that only its organiser may know."""

    id: int
    name: str
    name_keys: list[str]
    """Of its name, and then of its former ones."""
    category: str | None
    external_id: str | None
    """A group's own, like its `email`. See `contact_of`."""
    email: str | None
    on_roster: bool
    claimed: bool
    """It has a token that it chose itself."""
    ends_at: datetime | None
    regrant_waiting: bool
    has_entries: bool
    has_alias: bool
    """No organiser has named it, so it may choose a name itself."""
    group_key: str | None
    """The name key of its group in a class list."""
    has_submissions: bool
    has_shared_token: bool
    """Beside those of its members."""
    has_tries: bool

    @property
    def was_seen(self) -> bool:
        return self.has_entries or self.has_submissions or self.has_tries

    @property
    def has_token(self) -> bool:
        return self.on_roster or self.claimed


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    contest_id: str
    team_id: int
    team_name: str
    category: str | None
    resume_id: str = field(repr=False)
    kind: EntryKind
    software_version: str
    key_hash: bytes | None = field(repr=False)
    fresh_codes: bool
    regranted: bool
    """Ranked because the organiser granted the team another try."""
    replaces: bool
    """Ranked under `latest`, although the team had entered before."""
    created_at: datetime
    voided: bool
    reference_bot: str | None
    source_sha256: str | None
    """Set if a judge plays it. Then `created_at` is the time of handing in."""
    is_final: bool
    is_annulled: bool
    """It was made for a final that has been called off or undone, and counts like any other."""
    is_replaced: bool
    """A newer ranked entry has ended it. That may be hidden by a freeze."""
    with_token: bool
    salt: bytes | None = field(repr=False)

    @property
    def in_final(self) -> bool:
        return self.is_final and not self.is_annulled

    @property
    def route(self) -> str:
        """Private to whoever plays it."""
        return f"/entry/{self.resume_id}"


class Stay(NamedTuple):
    """A person's time in a team."""

    team_id: int
    until: datetime | None = None
    """None if they are still in it."""
    since: datetime | None = None
    """None if what the team had entered before they came is theirs too."""

    def covers(self, moment: datetime) -> bool:
        return (self.since or moment) <= moment <= (self.until or moment)


class Organiser(NamedTuple):
    contest: Contest
    actor: Actor
    name: str | None = None
    """An assistant's."""
