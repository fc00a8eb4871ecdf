"""Plays many games side by side, so that one request carries a guess for each."""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import chain
from time import monotonic

from bots.client.oracles import Oracles
from bots.client.remote_game import RemoteGame
from bots.offline.tally import Tally
from bots.strategies.interface import Contradiction, Resignation, Strategy, jobs_of
from bots.threads import in_thread

GAMES_AT_ONCE = 500
_THINKING_SECONDS = 0.5  # a slow strategy still saves its work this often


async def play_rounds(
    oracles: Oracles,
    games: Sequence[RemoteGame],
    strategies: Mapping[Hashable, Strategy],
    *,
    pause: float = 0.0,
    on_progress: Callable[[Tally], None] = lambda tally: None,
    at_once: int = GAMES_AT_ONCE,
) -> Tally:
    """Play every game to its end, by the strategy under its board's `key`.

    The tally includes those that were over already.
    """
    started = monotonic()
    tally = Tally(games=len(games), attempts=_attempts(games))
    waiting = deque(_still_open(games, tally))
    playing: deque[RemoteGame] = deque()
    jobs = max(map(jobs_of, strategies.values()), default=1)
    on_progress(tally)
    while playing or waiting:
        stuck = sum(game.pending is not None for game in playing)  # they must not fill the table
        while waiting and len(playing) - stuck < at_once:
            playing.append(waiting.popleft())
        thinkers = (in_thread(_think, playing, strategies) for _ in range(jobs))
        ready = list(chain(*await asyncio.gather(*thinkers)))
        before = _attempts(ready)
        await oracles.deliver([game for game in ready if not game.withdrawn])
        tally.attempts += _attempts(ready) - before
        playing.extend(_still_open(ready, tally))
        tally.seconds = monotonic() - started
        on_progress(tally)
        if playing or waiting:
            await asyncio.sleep(pause)
    return tally


def _think(playing: deque[RemoteGame], strategies: Mapping[Hashable, Strategy]) -> list[RemoteGame]:
    """Take games from the front and choose their guesses, until the time is up."""
    deadline = monotonic() + _THINKING_SECONDS
    ready: list[RemoteGame] = []
    while not ready or monotonic() < deadline:
        try:
            game = playing.popleft()
        except IndexError:  # asking first would race with the other jobs
            break
        if game.pending is None:
            game.player = game.player or strategies[game.board.key].new_player()
            try:
                game.pending = game.player(game.history)
            except (Contradiction, Resignation):
                game.withdrawn = True
        ready.append(game)
    return ready


def _still_open(games: Iterable[RemoteGame], tally: Tally) -> list[RemoteGame]:
    """Record the finished games, and return the others."""
    still_open = []
    for game in games:
        if game.skipped:
            continue
        if game.finished:
            tally.count(game.attempts, solved=game.solved)
        else:
            still_open.append(game)
    return still_open


def _attempts(games: Iterable[RemoteGame]) -> int:
    return sum(game.attempts for game in games)
