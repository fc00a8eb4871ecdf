"""The bot that a user has named, for as long as a command plays it."""

from asyncio import CancelledError
from collections.abc import Callable, Collection
from typing import Self

from bots.strategies import own
from bots.strategies.catalogue import STRATEGY_NAMES, make_strategy, resolve
from bots.strategies.interface import Strategy
from bots.strategies.loops import StoppingLoops
from bots.strategies.program.process import ProgramLimits
from bots.strategies.program.strategy import ProgramPool, ProgramStrategy, about_line, is_program
from contest import Board, Code

_MAX_VERSION_LENGTH = 20


class Bot:
    """Its strategies on all boards share one program, which ends with the `with` block."""

    def __init__(
        self,
        name: str,
        notify: Callable[[str], None],
        *,
        seed: int | None = None,
        effort: float = 1,
        limits: ProgramLimits | None = None,
    ) -> None:
        self.name = name
        self._notify = notify
        self._seed, self._effort = seed, effort
        self._program = ProgramPool(name, limits or ProgramLimits()) if is_program(name) else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, KeyboardInterrupt | CancelledError):
            if self._program and (line := self._program.thinking_about):
                self._notify(f"{self.name} had yet to answer. {about_line(line)}")
            elif own.is_reference(self.name) and (place := own.where_it_is(error)):
                self._notify(f"{self.name} was here:\n{place}")
        if self._program:
            self._program.close()

    @property
    def is_built_in(self) -> bool:
        return self.name in STRATEGY_NAMES

    def strategy_for(self, board: Board, opening: Code | None = None) -> Strategy:
        if self._program:
            return ProgramStrategy(self._program, board, opening)
        return make_strategy(
            self.name, board, opening=opening, seed=self._seed, effort=self._effort
        )

    def guarded_strategy_for(self, board: Board) -> Strategy:
        """For games that count: a loop is an error."""
        strategy = self.strategy_for(board)
        return strategy if self.is_built_in else StoppingLoops(strategy, board)

    def built_in_name(self, boards: Collection[Board]) -> str | None:
        """`auto` is named for what it plays, if that is the same on every board."""
        if not self.is_built_in:
            return None
        names = {resolve(self.name, board) for board in boards}
        return names.pop() if len(names) == 1 else self.name

    def version(self, *, with_fingerprint: bool) -> str:
        program, ending = self._program, ""
        name = program.short_name if program else own.short_name(self.name)
        if with_fingerprint and not self.is_built_in:
            ending = f"-{program.fingerprint if program else own.fingerprint(self.name)}"
        return name[: _MAX_VERSION_LENGTH - len(ending)] + ending
