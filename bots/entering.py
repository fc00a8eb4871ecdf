"""Enters a contest and plays it to the end."""

import asyncio
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from bots.benching import rehearse
from bots.client.connection import connect, http_url
from bots.client.entry_keys import KeyFile, new_key
from bots.client.errors import ContestError, Refused
from bots.client.oracles import Oracles
from bots.client.remote_game import RemoteGame
from bots.client.rounds import play_rounds
from bots.client.wire import ContestReply, EntryReply
from bots.strategies.catalogue import make_strategy
from bots.strategies.interface import Strategy
from bots.strategies.own import short_name
from bots.tally import Tally
from contest import Board
from contest.competition.names import name_key

_MAX_VERSION_LENGTH = 20
_HOW_TO_RESUME = (
    "To resume, use the very same address and --state-dir as before, or pass --entry-key the "
    "text of that run's file in {}."
)


class Outcome(NamedTuple):
    tally: Tally
    training: bool
    """Whether the entry is listed apart from the ranked ones."""
    watch_url: str
    every_code: bool
    """Whether the games were all codes of their boards, and so no sample."""


async def play_contest(
    url: str,
    team: str,
    strategy_name: str = "auto",
    *,
    version: str | None = None,
    practice: bool = False,
    join_code: str | None = None,
    team_token: str | None = None,
    entry_key: str | None = None,
    state_dir: Path | None = None,
    seed: int | None = None,
    pause: float = 0.0,
    patience: float = 120.0,
    on_progress: Callable[[Tally], None] = lambda tally: None,
    on_notice: Callable[[str], None] = lambda notice: None,
) -> Outcome:
    """Enter at a contest's watch or entry URI, and play every game that is still open.

    A second call resumes the entry if it has the same `entry_key`, or the same `state_dir` to
    keep one in. `pause` is the seconds between rounds of guesses, and `patience` those for which
    a failing server is tried again. Strategies think in a thread, so the event loop stays free.
    Raises `ContestError` or `StrategyError`.
    """
    if version is None:
        version = short_name(strategy_name)[:_MAX_VERSION_LENGTH]
    given_url = http_url(url)
    async with connect(patience, on_notice) as connection:
        contest = await connection.fetch(ContestReply, given_url)
        entry_url = http_url(contest.entry, given_url)
        boards = {listed.board for listed in contest.boards or [contest]}
        strategies = await asyncio.to_thread(_ready_strategies, strategy_name, boards, seed)

        key_file = None
        if state_dir and not entry_key:
            key_file = KeyFile(state_dir, str(entry_url), name_key(team), version, practice)
            entry_key = await asyncio.to_thread(key_file.read_or_create)
        fields = {
            "team_name": team,
            "software_version": version,
            "practice": practice,
            "entry_key": entry_key or new_key(),
            "join_code": join_code,
            "team_token": team_token,
        }
        body = json.dumps({name: value for name, value in fields.items() if value is not None})
        try:
            entry = await connection.fetch(EntryReply, entry_url, body.encode())
        except Refused as refusal:
            if key_file and "entry_key" in str(refusal):
                raise ContestError(f"{refusal}\n{_HOW_TO_RESUME.format(state_dir)}") from None
            raise

        oracles = Oracles(connection, http_url(contest.batch, given_url) if contest.batch else None)
        games = await oracles.open_games(entry, entry_url)
        on_notice(_greeting(entry, games, practice))
        unlisted = {game.board for game in games} - boards
        strategies |= await asyncio.to_thread(_ready_strategies, strategy_name, unlisted, seed)
        tally = await play_rounds(oracles, games, strategies, pause=pause, on_progress=on_progress)
    if withdrawn := sum(game.withdrawn for game in games):
        on_notice(f"Left {withdrawn:,} of the games, whose oracle lied or was dropped.")
    if key_file and practice:
        key_file.forget()  # so that the same command practises anew
    return Outcome(tally, entry.training, contest.uri or url, contest.codes == "all")


def _ready_strategies(
    name: str, boards: Iterable[Board], seed: int | None
) -> dict[Board, Strategy]:
    """Each is rehearsed: a strategy that cannot play must not cost an entry."""
    strategies = {board: make_strategy(name, board, seed=seed) for board in boards}
    for board, strategy in strategies.items():
        rehearse(strategy, board)
    return strategies


def _greeting(entry: EntryReply, games: Sequence[RemoteGame], practice: bool) -> str:
    kind = "practice" if practice else "training" if entry.training else "ranked"
    finished = sum(game.finished for game in games)
    if finished == len(games):
        return f"This {kind} entry was already played to its end. Another --version plays anew."
    if any(game.attempts for game in games):
        return f"Resuming the {kind} entry: {finished:,} of {len(games):,} games are over."
    return f"Playing a {kind} entry."
