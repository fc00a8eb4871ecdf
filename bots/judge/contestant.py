"""One team's bot in the judge's hands: built, rehearsed, and then played board by board."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from math import inf

from bots.judge.board_run import BoardRun
from bots.judge.building import recipe_for
from bots.judge.log import Log
from bots.judge.metered import Metered
from bots.judge.sandbox import Sandbox, packed
from bots.offline.rehearsal import game_to_rehearse, play_until
from bots.protocol.hosting import (
    KEPT_GUESSES,
    REHEARSED_GAME_SECONDS,
    REHEARSED_GAMES,
    BoardUse,
    Finding,
    Limits,
    TriedGame,
)
from bots.protocol.languages import Source
from bots.strategies.interface import Resignation
from bots.strategies.program.strategy import variables_for
from contest import Board, Game, new_game
from contest.competition.plan import BoardPlan
from contest.generators.recipe import sample_text
from contest.oracles.fair import FairOracle

FAULTS_THAT_FAIL_IT = 3
_SAMPLE = "/tmp/oracle-sample.txt"  # inside the sandbox


class Failed(Exception):
    """The bot is not fit to be played. The message is for its team."""

    def __init__(self, finding: Finding, message: str) -> None:
        super().__init__(message)
        self.finding = finding


class Contestant:
    """Any error other than `Failed` is the judge's."""

    def __init__(self, source: Source, sandbox: Sandbox, limits: Limits, log: Log) -> None:
        self._source, self._sandbox, self._limits, self._log = source, sandbox, limits, log
        self._recipe = recipe_for(source, limits)
        self._built = b""
        self._runs: list[BoardRun] = []
        self._is_closed = False
        self.rehearsed: list[TriedGame] = []

    @property
    def usage(self) -> list[BoardUse]:
        """Of its run, or until then of its rehearsal."""
        return [run.use for run in self._runs]

    @property
    def has_crashed(self) -> bool:
        return any(run.faults["crashed"] for run in self._runs)

    def close(self) -> None:
        """Any thread may call it."""
        self._is_closed = True
        for run in self._runs:
            run.close()

    def build(self) -> None:
        limits, folder = self._limits, packed({**self._source.files, **self._recipe.files})
        script = f"{{\n{self._recipe.build}\n}} >&2\ntar -cf - ."
        status, self._built, exceeded = self._sandbox.run(folder, script, limits, self._log)
        if exceeded == "memory":
            raise Failed("build_failed", f"The build used more than {limits.memory_mib:,} MiB.")
        if exceeded:
            raise Failed("build_failed", f"The build took more than {limits.build_seconds:g} s.")
        if status:
            raise Failed("build_failed", "The source does not build.")

    def rehearse(
        self, boards: Sequence[Board], plans: Sequence[BoardPlan], *, is_practice: bool = False
    ) -> None:
        """It fails by being wrong on any board, or too slow or too large on all of them.

        Only a try, whose games are shown, meets other oracles than the fair one.
        """
        unfit: list[Finding] = []
        plans = plans if is_practice else [replace(plan, oracle_type="fair") for plan in plans]
        numbers = {(boards[n].key, plans[n].oracle_type): n for n in _in_order(boards)}.values()
        heading = "On" if is_practice else "In a rehearsal on"
        for number in numbers:
            with closing(self._begin(boards[number], heading=heading)) as run:
                if self._is_fit(run, number, plans[number]):
                    continue
            unfit.append(cause := run.use["outcome"])
            if cause in ("crashed", "bad_answer") or len(unfit) == len(numbers):
                raise Failed(cause, "The bot has failed its rehearsal.")

    def _is_fit(self, run: BoardRun, number: int, plan: BoardPlan) -> bool:
        """A rare fault does no harm: in the run, it loses only its own game."""
        for seed in range(REHEARSED_GAMES):
            game, before = game_to_rehearse(run.board, seed), run.cpu_seconds
            if plan.oracle_type != "fair":
                game = new_game(run.board, plan.oracle_type, seed=seed)
            play_out(run, game, plan.max_guesses, REHEARSED_GAME_SECONDS)
            if game.history:
                self.rehearsed.append(_record_of(game, number, run.cpu_seconds - before))
            if run.faults.total() == FAULTS_THAT_FAIL_IT or not (seed or game.history):
                return False
        return True

    def runs(self, boards: Sequence[Board]) -> Iterator[tuple[int, BoardRun]]:
        """Each with its board's number. A board has an equal share of the time that is left."""
        self._runs = []
        for place, number in enumerate(_in_order(boards)):
            left = self._limits.run_seconds - sum(run.cpu_seconds for run in self._runs)
            with closing(self._begin(boards[number], left / (len(boards) - place))) as run:
                yield number, run

    def _begin(self, board: Board, budget: float = inf, heading: str = "On") -> BoardRun:
        run = BoardRun(
            partial(self._start, board),
            board,
            self._limits,
            self._log,
            budget=budget,
            heading=heading,
        )
        self._runs.append(run)
        if self._is_closed:
            run.close()
        return run

    def _start(self, board: Board) -> Metered:
        variables = (f"{name}={text}" for name, text in variables_for(board, _SAMPLE).items())
        script = (
            f"printf %s {shlex.quote(sample_text(board.sample))} > {_SAMPLE}\n"
            f"export {shlex.join(variables)}\nexec {self._recipe.run}"
        )
        return self._sandbox.start(self._built, script, self._limits, self._log)


def play_out(run: BoardRun, game: Game, max_guesses: int, seconds: float = inf) -> None:
    with suppress(Resignation):
        play_until(run.seconds() + seconds, run.seconds, game, run.new_player(), max_guesses)


def _record_of(game: Game, board_number: int, cpu_seconds: float) -> TriedGame:
    guesses = [turn.guess for turn in game.history]
    if isinstance(game.oracle, FairOracle):
        code = game.oracle.code
    else:
        code = guesses[-1] if game.solved else game.witnesses[0]
    return TriedGame(
        board_number=board_number,
        attempts=len(guesses),
        solved=game.solved,
        cpu_seconds=round(max(0, cpu_seconds), 2),
        guesses=guesses[:KEPT_GUESSES],
        code=code,
    )


def _in_order(boards: Sequence[Board]) -> list[int]:
    return sorted(range(len(boards)), key=lambda number: boards[number].size)
