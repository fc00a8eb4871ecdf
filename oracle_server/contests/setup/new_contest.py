"""The requests that create and change a contest, and the rules that span several fields."""

from functools import cached_property
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from bots.protocol.contests import Admission
from contest.competition.entry_terms import Play, RankedEntry
from contest.competition.plan import BoardPlan, CodeSharing
from contest.competition.results import Scoring
from contest.game.board import MAX_GUESSES, Board
from contest.oracles.interface import OracleType
from oracle_server.contests.core.editing import check_interval
from oracle_server.contests.core.field_types import (
    AS_A_CHANGE,
    MAX_BANDS,
    MAX_BOARDS,
    MAX_GAMES,
    Committed,
    Description,
    Factories,
    Games,
    GradeBand,
    Interval,
    Secret,
    Settled,
    Title,
    Token,
    check_not_blank,
)
from oracle_server.contests.core.schedule import check_order_of_times
from oracle_server.contests.setup.presets import PresetName, with_preset
from oracle_server.games.wire import Base, Length, MaxGuesses
from oracle_server.web.fields import (
    Flag,
    NullMeansDefault,
    RequestModel,
    Time,
)


class NewBoard(RequestModel):
    base: Base | None = None
    length: Length | None = None
    oracle_type: OracleType | None = None
    games: Games | None = None
    """How many each entry plays."""
    max_guesses: MaxGuesses | None = None

    def as_plan(self, codes: CodeSharing, path: str) -> BoardPlan:
        """`path` leads to this board's fields, for messages."""
        if self.base is None or self.length is None:
            raise ValueError(f"{path}{'base' if self.base is None else 'length'} is required")
        games = self.games
        if codes == "all":
            games = self._every_code_once(Board(self.base, self.length), path)
        if games is None:
            raise ValueError(f"{path}games is required")
        oracle_type, max_guesses = self.oracle_type or "fair", self.max_guesses or MAX_GUESSES
        return BoardPlan(self.base, self.length, oracle_type, games, max_guesses)

    def _every_code_once(self, board: Board, path: str) -> int:
        if self.oracle_type not in (None, "fair"):
            raise ValueError(f'{path}oracle_type should be fair for "codes": "all"')
        if board.size > MAX_GAMES:
            raise ValueError(
                f'codes cannot be "all" on {board}: that is more than {MAX_GAMES:,} games'
            )
        if self.games not in (None, board.size):
            raise ValueError(f'{path}games should be {board.size}, or left out, for "codes": "all"')
        return board.size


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


class ContestChange(Arrangements):
    model_config = AS_A_CHANGE

    title: Annotated[Title, AfterValidator(check_not_blank)] = ""
    grade_bands: Annotated[list[GradeBand], Field(max_length=MAX_BANDS)] | None = None
    """A team that has solved every game gets the points of the first band that it fits."""
    may_mail: Flag = False
    """Whether the organiser may e-mail the members. Only the operator can allow it."""
    base: Committed = None
    length: Committed = None
    oracle_type: Committed = None
    games: Committed = None
    max_guesses: Committed = None
    boards: Committed = None
    codes: Committed = None
    scoring: Settled = None
    ranked_entry: Settled = None
    play: Settled = None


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
    play: Play = "remote"
    """`hosted` has teams hand in their source, for a judge to play. It needs private codes too."""
    title: Title | None = None
    organiser_token: Token | None = None
    """One is drawn if it is left out."""
    oraclefactories: Factories | None = None
    """URIs of other servers' `/neworacle`, whose oracles are then ranked too."""
    games_per_orclefactory: Games | None = None
    """With `oraclefactories`, instead of `games`. Either spelling will do."""
    games_per_oraclefactory: Games | None = None

    @cached_property
    def plans(self) -> tuple[BoardPlan, ...]:
        """With `oraclefactories`, one for each of them."""
        if self.oraclefactories:
            return (self._plan_for_a_factory(),) * len(self.oraclefactories)
        if self.games_per_orclefactory or self.games_per_oraclefactory:
            raise ValueError("oraclefactories is required with games_per_orclefactory")
        if self.boards is None:
            return (self.as_plan(self.codes, ""),)
        for field in NewBoard.model_fields:
            if getattr(self, field) is not None:
                raise ValueError(f"{field} belongs in each of the boards, not beside them")
        return tuple(
            board.as_plan(self.codes, f"boards[{number}].")
            for number, board in enumerate(self.boards)
        )

    def _plan_for_a_factory(self) -> BoardPlan:
        if self.boards or self.games:
            raise ValueError("oraclefactories takes games_per_orclefactory, not games or boards")
        games = self.games_per_orclefactory or self.games_per_oraclefactory
        if games is None:
            raise ValueError("games_per_orclefactory is required with oraclefactories")
        board = NewBoard(**{**dict(self), "games": games})
        return board.as_plan("private", "")

    @property
    def default_title(self) -> str:
        first, *others = self.plans
        if self.oraclefactories:
            return f"Teams and oracles on {first.board}"
        return f"Contest on {len(self.plans)} boards" if others else f"Contest on {first.board}"

    @classmethod
    def _completed(cls, given: dict[str, object]) -> dict[str, object]:
        return with_preset(given)

    def _check_rules(self) -> None:
        if self.scoring == "skill" and self.oraclefactories:
            raise ValueError(
                'scoring should be "guesses" with oraclefactories: luck can be measured only '
                "against this server's fair oracles"
            )
        if self.play == "hosted" and self.oraclefactories:
            raise ValueError(
                'play should be "remote" with oraclefactories: a judge cannot wait for an oracle '
                "that does not answer"
            )
        check_interval(self.entry_interval_seconds, self.ranked_entry)
        if (self.scoring, self.ranked_entry, self.play) == ("guesses", "first", "remote"):
            return
        if self.codes != "private" and "codes" in self.model_fields_set:
            raise ValueError(
                'codes should be "private" here, since a bot that knew them could gain by it. '
                'For other codes, choose scoring "guesses", ranked_entry "first" and play "remote"'
            )
        self.codes = "private"

    @model_validator(mode="after")
    def _check_as_a_whole(self) -> Self:
        self._check_rules()
        games = sum(plan.games for plan in self.plans)
        if games > MAX_GAMES:
            raise ValueError(f"A contest should have at most {MAX_GAMES:,} games, not {games:,}")
        if self.oraclefactories:
            if len(set(self.oraclefactories)) < len(self.oraclefactories):
                raise ValueError("oraclefactories should name each factory once")
            if self.codes != "private" and "codes" in self.model_fields_set:
                raise ValueError("codes should be private: foreign oracles cannot share theirs")
            self.codes = "private"
        if self.join_code and "admission" not in self.model_fields_set:
            self.admission = "join_code"
        if (self.admission == "join_code") != bool(self.join_code):
            raise ValueError('join_code and "admission": "join_code" go together')
        check_order_of_times(self.starts_at, self.freezes_at, self.ends_at)
        return self
