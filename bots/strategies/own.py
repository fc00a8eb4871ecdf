"""A team's own bot: a function or a class in a Python file, named as `path/to/file.py:name`."""

import hashlib
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence, Set
from functools import cache, partial
from numbers import Integral
from pathlib import Path
from reprlib import repr as abridged
from threading import get_ident
from types import ModuleType
from typing import Any

from bots.strategies.interface import Player, StrategyError
from contest import Board, Code, InvalidCode, Turn, format_code
from contest.generators.recipe import with_sample

_BOT_FAILURES = (Exception, SystemExit)


def is_reference(name: str) -> bool:
    """Whether a strategy's name points to a file."""
    return ":" in name or name.endswith(".py")


def short_name(name: str) -> str:
    """A strategy's name without its file."""
    return name.rpartition(":")[2]


def fingerprint(reference: str) -> str:
    """A few letters that change with the bot's file, or with a neighbour that it has imported."""
    bot = Path(reference.rpartition(":")[0]).expanduser().resolve()
    files = {bot}
    for name, module in list(sys.modules.items()):
        # A neighbour is found through the bot's folder. A package installed below that is not.
        top = name.partition(".")[0]
        if top not in ("bots", "contest") and (file := getattr(module, "__file__", None)):
            path = Path(file).resolve()
            if path.is_relative_to(bot.parent / top) or path == bot.with_name(f"{top}.py"):
                files.add(path)
    digest = hashlib.sha256()
    for path in sorted(files):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:6]


class OwnStrategy:
    """Calls `name(board, history)`, or for a class `name(board).guess(history)`.

    A class gets one instance for each game. Whatever goes wrong becomes a `StrategyError`.
    """

    def __init__(self, reference: str, board: Board, opening: Code | None = None) -> None:
        self._reference = reference
        self._bot = _find_bot(reference)
        self._board = with_sample(board)
        self._opening = opening

    def new_player(self) -> Player:
        if not isinstance(self._bot, type):
            return partial(self._ask, partial(self._bot, self._board))
        try:
            return partial(self._ask, self._bot(self._board).guess)
        except _BOT_FAILURES as error:
            raise self._fault(f"failed to start.\n\n{_trace(error)}", ()) from error

    def _ask(self, bot: Callable[[Sequence[Turn]], object], history: Sequence[Turn]) -> Code:
        if self._opening and not history:
            return self._opening
        try:
            guess = bot(tuple(history))
            digits = _digits_in(guess)  # a generator runs the bot's code only here
        except _BOT_FAILURES as error:
            raise self._fault(f"failed.\n\n{_trace(error)}", history) from error
        if digits is None:
            wanted = f"a list of {self._board.length} integers"
            raise self._fault(f"returned {abridged(guess)}, not {wanted}.", history)
        try:
            return self._board.check(digits)
        except InvalidCode as fault:
            raise self._fault(f"guessed {abridged(digits)}, which {fault}.", history) from None

    def _fault(self, what: str, history: Sequence[Turn]) -> StrategyError:
        return StrategyError(f"{self._reference} {what}\n\n{game_so_far(self._board, history)}")


def game_so_far(board: Board, history: Sequence[Turn]) -> str:
    turns = "".join(
        f"\n  {number}. {format_code(guess, board)}  {verdict.full} full, {verdict.partial} partial"
        for number, (guess, verdict) in enumerate(history, start=1)
    )
    return f"The game so far, on {board.label}:{turns or ' no guess yet.'}"


def where_it_is(interruption: BaseException) -> str | None:
    """The traceback of a team's code that was running, in this thread or another."""
    others = (top for thread, top in sys._current_frames().items() if thread != get_ident())
    stacks = map(traceback.extract_stack, others)
    for stack in (traceback.extract_tb(interruption.__traceback__), *stacks):
        ours = [depth for depth, frame in enumerate(stack) if frame.filename == __file__]
        if ours and (theirs := stack[ours[-1] + 1 :]):
            return "".join(traceback.format_list(theirs)).rstrip()
    return None


def _digits_in(guess: Any) -> list[int] | None:
    """The integers in a list, a tuple, an array or the like. None for anything else."""
    if isinstance(guess, Set | Mapping):  # no positions
        return None
    try:
        iterator = iter(guess)
    except TypeError:
        return None
    items = list(iterator)
    if all(isinstance(item, Integral) and not isinstance(item, bool) for item in items):
        return [int(item) for item in items]
    return None


def _find_bot(reference: str) -> Callable[..., Any]:
    file, _, name = reference.rpartition(":")
    if not file or not name:
        example = (
            f"{reference.strip(':')}:guess" if name.endswith(".py") or file else "bot.py:guess"
        )
        raise StrategyError(f"name both the file and its function or class, as in {example}")
    path = Path(file).expanduser()
    if not path.is_file():
        raise StrategyError(f"there is no file {file}")
    module = _load(path.resolve(), path.read_bytes())
    bot: object = getattr(module, name, None)
    if not callable(bot):
        defined = [
            key
            for key, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module.__name__
        ]
        raise StrategyError(
            f"{file} has no function or class {name!r}; it defines {', '.join(defined) or 'none'}"
        )
    if isinstance(bot, type) and not hasattr(bot, "guess"):
        raise StrategyError(f"the class {name} in {file} needs a method guess(self, history)")
    return bot


@cache  # a contest of several boards runs the file once
def _load(path: Path, source: bytes) -> ModuleType:
    module = ModuleType(f"own_bot_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pickle look a class up here
    sys.path.insert(0, str(path.parent))  # as for a script, its neighbours can be imported
    try:
        exec(compile(source, path, "exec"), vars(module))
    except _BOT_FAILURES as error:
        raise StrategyError(f"{path} failed to load.\n\n{_trace(error)}") from error
    return module


def _trace(error: BaseException) -> str:
    """The traceback, from where it enters the team's code."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
