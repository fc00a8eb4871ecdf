"""One team's bot in the judge's hands: built, rehearsed, and then played within its limits."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from time import monotonic

from bots.judge.log import Log
from bots.judge.sandbox import Sandbox, Workspace
from bots.protocol.hosting import Limits
from bots.protocol.languages import Language
from bots.strategies.interface import Player, Resignation, Strategy, StrategyError
from bots.strategies.loops import StoppingLoops
from bots.strategies.program.process import Process, ProgramLimits
from bots.strategies.program.strategy import PREFIX, ProgramPool, ProgramStrategy
from contest import Board, Code, Game, Turn, new_game

REHEARSED_GAMES = 5
FAULTS_THAT_FAIL_IT = 3
_SECONDS_FOR_A_REHEARSED_GAME = 5
_NEVER_ANSWERED = (
    "The bot has failed its rehearsal. A hosted bot is a whole program that reads lines and "
    "answers them, as the starters do. It cannot import the packages contest and bots."
)


class Failed(Exception):
    """The bot is not fit to be played. The message is for its team."""


class _InSandbox(ProgramPool):
    called = "The bot"
    if_it_is_slow = ""

    def __init__(self, words: Sequence[str], workspace: Workspace) -> None:
        times = ProgramLimits(workspace.limits.guess_seconds, workspace.limits.start_seconds)
        super().__init__(PREFIX + shlex.join(words), times)
        self._workspace = workspace

    def launch(self, words: Sequence[str]) -> Process:
        return self._workspace.start(words)


class Contestant:
    def __init__(self, workspace: Workspace, build: Sequence[str], program: ProgramPool) -> None:
        self._workspace, self._build, self._program = workspace, build, program
        self._limits, self._log = workspace.limits, workspace.log
        self._faults, self._seconds = 0, 0.0

    def build(self) -> None:
        status = self._workspace.build(self._build)
        if status is None:
            raise Failed(f"The build took more than {self._limits.build_seconds:g} s.")
        if status:
            raise Failed("The source does not build.")

    def rehearse(self, boards: Mapping[Board, int]) -> None:
        """Each board comes with the guesses that a game may have.

        A rare fault does not fail it: in the run, that loses only its own game.
        """
        for board, max_guesses in boards.items():
            faults = 0
            for seed in range(REHEARSED_GAMES):
                game = new_game(board, seed=seed)
                try:
                    _play_briefly(game, self._new_player(board), max_guesses)
                except StrategyError as fault:
                    self._log.note(f"In a rehearsal on {board}: {fault}")
                    faults += 1
                    if not (seed or game.history):
                        raise Failed(_NEVER_ANSWERED) from None
                    if faults == FAULTS_THAT_FAIL_IT:
                        raise Failed("The bot has failed its rehearsal.") from None

    def strategy_for(self, board: Board) -> Strategy:
        """Its players resign at a fault, and all of them once a limit of the run is reached."""
        return _Made(lambda: partial(self._ask, self._new_player(board)))

    def note_why_it_stopped(self) -> None:
        limits, rest = self._limits, "Games that were still open are lost too."
        if self._faults >= limits.faults:
            self._log.note(f"The run was ended after {limits.faults} faults. {rest}")
        elif self._seconds >= limits.run_seconds:
            self._log.note(f"The run was ended after {limits.run_seconds:g} s of thinking. {rest}")

    def _ask(self, player: Player, history: Sequence[Turn]) -> Code:
        limits = self._limits
        if self._faults >= limits.faults or self._seconds >= limits.run_seconds:
            raise Resignation
        began = monotonic()
        try:
            return player(history)
        except StrategyError as fault:
            self._faults += 1
            self._log.note(f"A game is lost: {fault}")
            raise Resignation from None
        finally:  # if it took longer than a guess may, then the judge was paused
            self._seconds += min(monotonic() - began, limits.start_seconds + limits.guess_seconds)

    def _new_player(self, board: Board) -> Player:
        player = StoppingLoops(ProgramStrategy(self._program, board), board).new_player()
        most = self._limits.long_game + board.base * board.length

        def next_guess(history: Sequence[Turn]) -> Code:
            if len(history) >= most:  # or one that guesses blindly would hold a judge for hours
                raise StrategyError(
                    f"The bot has not found a code of {board} in {most:,} guesses. Does it use "
                    "the verdicts?"
                )
            return player(history)

        return next_guess


class _Made:
    """A strategy, from the function that makes its players."""

    def __init__(self, new_player: Callable[[], Player]) -> None:
        self._new_player = new_player

    def new_player(self) -> Player:
        return self._new_player()


@contextmanager
def contestant_from(
    files: Mapping[str, bytes], language: Language, sandbox: Sandbox, limits: Limits, log: Log
) -> Iterator[Contestant]:
    """Leaves no file and no process behind."""
    if language.needs_utf8:
        files = {**files} | {
            name: saved.decode("utf-8-sig", errors="replace").encode()
            for name, saved in files.items()
            if name.endswith(language.ending)
        }
    text = files[language.main_file]
    main = language.main_in(text.decode(errors="replace"))
    replaced = (language.main_file, main.file)
    others = {name: saved for name, saved in files.items() if name.split("/")[0] not in replaced}
    files = others | {main.file: text}
    with (
        sandbox.workspace(files, limits, log) as workspace,
        closing(_InSandbox(language.run_command(main), workspace)) as program,
    ):
        yield Contestant(workspace, language.build_command(files), program)


def _play_briefly(game: Game, player: Player, max_guesses: int) -> None:
    give_up_at = monotonic() + _SECONDS_FOR_A_REHEARSED_GAME
    while not game.solved and len(game.history) < max_guesses and monotonic() < give_up_at:
        game.guess(player(game.history))
