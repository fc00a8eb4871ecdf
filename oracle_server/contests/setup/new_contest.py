"""The requests that create and change a contest, and the rules that span several fields."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from bots.protocol.contests import Admission
from bots.protocol.hosting import LIMITS
from contest.competition.entry_terms import DecidedBy, Play, RankedEntry
from contest.competition.plan import BoardPlan, CodeSharing
from contest.competition.presets import PresetName
from contest.competition.results import Scoring
from contest.game.board import MAX_GUESSES, UNIFORM
from contest.oracles.interface import OracleType
from oracle_server.base.errors import Fault, FieldPath
from oracle_server.contests.core.editing import (
    faults_in_interval,
    faults_in_late_days,
    join_code_apart,
)
from oracle_server.contests.core.field_types import (
    AS_A_CHANGE,
    MAX_BANDS,
    MAX_BOARDS,
    MAX_GAMES,
    ByRejudging,
    Committed,
    Description,
    Factories,
    FinalSeconds,
    Games,
    GradeBand,
    GuessSeconds,
    Interval,
    LateDays,
    PerCent,
    RunSeconds,
    Secret,
    Settled,
    Title,
    Token,
    check_not_blank,
)
from oracle_server.contests.core.schedule import faults_in_order
from oracle_server.contests.setup.presets import with_preset
from oracle_server.games.wire import Base, GeneratorField, Length, MaxGuesses, faults_in_generator
from oracle_server.web.fields import Flag, NullMeansDefault, RequestModel, Time


class NewBoard(RequestModel):
    base: Base | None = None
    length: Length | None = None
    oracle_type: OracleType | None = None
    games: Games | None = None
    """How many each entry plays."""
    max_guesses: MaxGuesses | None = None
    generator: GeneratorField | None = None
    """What draws the codes: the name of a built-in generator, or a recipe."""

    def faults_as_a_board(self, codes: CodeSharing, at: FieldPath) -> Iterator[Fault]:
        needed = ("base", "length") if codes == "all" else ("base", "length", "games")
        missing = [name for name in needed if getattr(self, name) is None]
        yield from (Fault((*at, name), "{field} is required.") for name in missing)
        if missing:
            return
        plan, every_code = self.as_plan(codes), "for {@codes} {@codes=all}."
        yield from faults_in_generator(plan.generator, board := plan.board, plan.oracle_type, at)
        if codes != "all":
            return
        if not plan.recipe.is_uniform:
            yield Fault((*at, "generator"), "{field} should be {@generator=uniform} " + every_code)
        if self.oracle_type not in (None, "fair"):
            yield Fault((*at, "oracle_type"), "{field} should be fair " + every_code)
        if board.size > MAX_GAMES:
            words = "{field} cannot be {@codes=all} on {board}: that is more than {most:,} games."
            yield Fault("codes", words, board=str(board), most=MAX_GAMES)
        elif self.games not in (None, board.size):
            words = "{field} should be {size}, or left out, " + every_code
            yield Fault((*at, "games"), words, size=board.size)

    def as_plan(self, codes: CodeSharing) -> BoardPlan:
        """For one that lacks nothing."""
        base, length = self.base or 0, self.length or 0
        games = base**length if codes == "all" else self.games or 0
        oracle_type, max_guesses = self.oracle_type or "fair", self.max_guesses or MAX_GUESSES
        return BoardPlan(
            base, length, oracle_type, games, max_guesses, generator=self.generator or UNIFORM
        )


class Arrangements(RequestModel):
    """What the commitment does not bind, and the organiser can change later."""

    description: Annotated[Description | None, AfterValidator(lambda text: text or "")] = ""
    starts_at: Time | None = None
    freezes_at: Time | None = None
    """When the public leaderboard stops moving."""
    ends_at: Time | None = None
    admission: Admission = "open"
    join_code: Secret | None = None
    listed: Flag = True
    """Whether the home page shows it."""
    entry_interval_seconds: Interval = 0
    """The least time between a team's ranked entries, where the latest one counts."""
    final_seconds: FinalSeconds = 900
    """The time for a team's final entry, or for a hosted final's further rounds."""
    late_days: LateDays = 0
    """For so many days after its end a team may still enter, for points and not for a rank."""
    late_penalty: PerCent = 0
    """The per cent of a late entry's points that each day begun costs."""


class ContestChange(Arrangements):
    model_config = AS_A_CHANGE

    title: Annotated[Title, AfterValidator(check_not_blank)] = ""
    grade_bands: Annotated[list[GradeBand], Field(max_length=MAX_BANDS)] | None = None
    """An entry earns the points of the first band that it fits, times its share of solved games."""
    may_mail: Flag = False
    """Whether the organiser may e-mail the members. Only the operator can allow it."""
    allowed: Flag = False
    """Whether the server's own judges run its bots. Only the operator can allow it."""
    base: Committed = None
    length: Committed = None
    oracle_type: Committed = None
    games: Committed = None
    max_guesses: Committed = None
    generator: Committed = None
    boards: Committed = None
    codes: Committed = None
    scoring: Settled = None
    ranked_entry: Settled = None
    decided_by: Settled = None
    play: Settled = None
    guess_seconds: ByRejudging = None
    run_seconds: ByRejudging = None


class NewContest(NullMeansDefault, Arrangements, NewBoard):
    preset: PresetName | None = None
    """Fills in whatever else is left out."""
    boards: Annotated[list[NewBoard], Field(min_length=1, max_length=MAX_BOARDS)] | None = None
    """Several boards, instead of one."""
    codes: CodeSharing = "shared"
    """The same for every team, fresh for each entry, or every code of the board once."""
    scoring: Scoring = "guesses"
    """`skill` takes the luck out of each game. It needs private `codes`, and so implies them."""
    ranked_entry: RankedEntry = "first"
    """Which of a team's entries counts. `latest` needs private codes too."""
    decided_by: DecidedBy = "entries"
    """`final` ranks each team by one more run after the end. It needs `latest`."""
    play: Play = "remote"
    """`hosted` has teams hand in their source, for a judge to play. It needs private codes too."""
    guess_seconds: GuessSeconds = LIMITS.guess_seconds
    """The CPU time that a hosted bot has for one guess."""
    run_seconds: RunSeconds = LIMITS.run_seconds
    """And for all of its games."""
    title: Title | None = None
    organiser_token: Token | None = None
    """One is drawn if it is left out."""
    oraclefactories: Factories | None = None
    """URIs of other servers' `/neworacle`, whose oracles are then ranked too."""
    games_per_orclefactory: Games | None = None
    """With `oraclefactories`, instead of `games`. Either spelling will do."""
    games_per_oraclefactory: Games | None = None

    @property
    def plans(self) -> list[BoardPlan]:
        """With `oraclefactories`, one for each of them."""
        plans = [board.as_plan(self.codes) for board in self._boards().values()]
        return plans * len(self.oraclefactories or [None])

    @property
    def default_title(self) -> str:
        first, *others = self.plans
        if self.oraclefactories:
            return f"Teams and oracles on {first.board}"
        return f"Contest on {len(self.plans)} boards" if others else f"Contest on {first.board}"

    @classmethod
    def _completed(cls, given: dict[str, object]) -> dict[str, object]:
        return with_preset(given)

    @model_validator(mode="after")
    def _with_what_is_implied(self) -> Self:
        if "codes" not in self.model_fields_set and (self.oraclefactories or not self._is_classic):
            self.codes = "private"
        if self.join_code and "admission" not in self.model_fields_set:
            self.admission = "join_code"
        return self

    @property
    def _is_classic(self) -> bool:
        return (self.scoring, self.ranked_entry, self.play) == ("guesses", "first", "remote")

    def _boards(self) -> Mapping[FieldPath, NewBoard]:
        if self.oraclefactories:
            games = self.games_per_orclefactory or self.games_per_oraclefactory
            return {(): self.model_copy(update={"games": games})}
        return {("boards", n): board for n, board in enumerate(self.boards or ())} or {(): self}

    def faults(self) -> Iterator[Fault]:
        if self.oraclefactories:
            yield from self._faults_with_factories(self.oraclefactories)
        elif self.codes != "private" and not self._is_classic:
            yield Fault(
                "codes",
                "{field} should be {@codes=private} here, since a bot that knew them could gain by "
                "it. For other codes, choose {@scoring} {@scoring=guesses}, {@ranked_entry} "
                "{@ranked_entry=first} and {@play} {@play=remote}.",
            )
        if self.decided_by == "final" and self.ranked_entry != "latest":
            words = "{field} {@decided_by=final} needs {@ranked_entry} {@ranked_entry=latest}."
            yield Fault("decided_by", words)
        yield from faults_in_interval(self.entry_interval_seconds, self.ranked_entry)
        yield from faults_in_late_days(self.late_days or 0, self.decided_by == "final")
        yield from (in_boards := list(self._faults_in_boards()))
        if not in_boards:
            yield from self._faults_in_names()
        if not in_boards and (games := sum(plan.games for plan in self.plans)) > MAX_GAMES:
            words = "A contest should have at most {most:,} games, not {games:,}."
            yield Fault("boards" if self.boards else "games", words, most=MAX_GAMES, games=games)
        if (self.admission == "join_code") != bool(self.join_code):
            yield join_code_apart()
        yield from faults_in_order(dict(self))

    def idle_fields(self) -> Iterator[Fault]:
        """Those that have no effect beside the others, whether they were given or not."""

        def idle(name: str, reason: str, remedy: str) -> Fault:
            on_a_page = "{field} would have no effect. Empty it, or " + remedy
            return Fault(name, "{field} was ignored: {reason}.", on_a_page, reason=reason)

        if self.play != "hosted":
            reason = 'it limits only a bot under "play": "hosted"'
            for name in ("guess_seconds", "run_seconds"):
                yield idle(name, reason, "choose {@play} {@play=hosted}.")
        if not self.late_days:
            yield idle("late_penalty", "without late_days nobody can be late", "give {@late_days}.")
        if self.play != "hosted" and self.ranked_entry != "latest":
            remedy = "choose {@ranked_entry} {@ranked_entry=latest}."
            yield idle("final_seconds", "this contest can have no final", remedy)
        if self.games_per_orclefactory not in (None, self.games_per_oraclefactory):
            reason = "games_per_orclefactory is the same field, and counts"
            yield Fault("games_per_oraclefactory", "{field} was ignored: {reason}.", reason=reason)

    def _faults_in_boards(self) -> Iterator[Fault]:
        for_each = self.games_per_orclefactory or self.games_per_oraclefactory
        if self.oraclefactories and (self.boards or self.games):
            words = "{field} takes {@games_per_orclefactory}, not {@games} or {@boards}."
            yield Fault("oraclefactories", words)
        elif self.oraclefactories and not for_each:
            yield Fault("games_per_orclefactory", "{field} is required with {@oraclefactories}.")
        elif for_each and not self.oraclefactories:
            yield Fault("oraclefactories", "{field} is required with {@games_per_orclefactory}.")
        else:
            for name in NewBoard.model_fields if self.boards else ():
                if getattr(self, name) is not None:
                    yield Fault(name, "{field} belongs in each of the boards, not beside them.")
            for at, board in self._boards().items():
                yield from board.faults_as_a_board(self.codes, at)

    def _faults_in_names(self) -> Iterator[Fault]:
        """A bot knows a generator only by its name."""
        seen: dict[object, object] = {}
        for at, plan in zip(self._boards(), self.plans, strict=False):
            if seen.setdefault(plan.board.key, plan.generator) != plan.generator:
                words = "{field} needs another name, since a different recipe on {board} has it."
                yield Fault((*at, "generator"), words, board=str(plan.board))

    def _faults_with_factories(self, uris: list[str]) -> Iterator[Fault]:
        if self.generator not in (None, UNIFORM):
            words = "{field} cannot go with {@oraclefactories}, which draw their own codes."
            yield Fault("generator", words)
        if self.scoring == "skill":
            yield Fault(
                "scoring",
                "{field} should be {@scoring=guesses} with {@oraclefactories}: luck can be "
                "measured only against this server's fair oracles.",
            )
        if self.play == "hosted":
            yield Fault(
                "play",
                "{field} should be {@play=remote} with {@oraclefactories}: a judge cannot wait for "
                "an oracle that does not answer.",
            )
        if self.codes != "private":
            yield Fault("codes", "{field} should be private: foreign oracles cannot share theirs.")
        if len(set(uris)) < len(uris):
            yield Fault("oraclefactories", "{field} should name each factory once.")
