"""Enters a contest and plays it to the end."""

import asyncio
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from yarl import URL

from bots.client.addresses import contest_url, find_contest
from bots.client.applying import apply
from bots.client.boards import boards_of
from bots.client.connection import Connection, connect, http_url
from bots.client.entry_keys import KeyFile
from bots.client.errors import ContestError
from bots.client.finals import Final
from bots.client.oracles import Oracles
from bots.client.remote_game import RemoteGame
from bots.offline.rehearsal import FromTheStart, begin_a_game, copes_side_by_side, rehearse
from bots.offline.tally import Tally
from bots.protocol.contests import EntryBasics
from bots.protocol.leaderboard import LeaderboardReply, RankedRow
from bots.rounds import GAMES_AT_ONCE, play_rounds
from bots.strategies.bot import Bot
from bots.strategies.interface import Strategy
from bots.strategies.program.process import ProgramLimits
from bots.threads import in_thread
from contest import Board

_WAIT_FOR_SCORE_SECONDS = 10
_SLOW_REHEARSAL_SECONDS = 5
_ONE_AT_A_TIME = (
    "The bot works only one game at a time, so it is played that way. That is slower, since each "
    "guess then waits for the server. A bot that reads its whole game from each line does not. "
    "Any errors of the bot's above came from trying it on several games at once."
)


class Outcome(NamedTuple):
    tally: Tally
    training: bool
    """Whether the entry is listed apart from the ranked ones."""
    watch_url: str
    every_code: bool
    """Whether the games were all codes of their boards, and so no sample."""
    standing: RankedRow | None = None
    """Where the latest entry counts: the team's row, if the public leaderboard has this entry."""
    next_entry_at: datetime | None = None
    """And when the team may enter again."""
    entry_url: str | None = None
    """The team's private page."""


async def play_contest(
    url: str,
    team: str | None,
    strategy_name: str = "auto",
    *,
    version: str | None = None,
    practice: bool = False,
    final: bool = False,
    join_code: str | None = None,
    team_token: str | None = None,
    entry_key: str | None = None,
    state_dir: Path | None = None,
    seed: int | None = None,
    effort: float = 1,
    pause: float = 0.0,
    patience: float = 120.0,
    limits: ProgramLimits | None = None,
    on_progress: Callable[[Tally], None] = lambda tally: None,
    on_notice: Callable[[str], None] = lambda notice: None,
) -> Outcome:
    """Enter at any address of a contest, and play every game that is still open.

    With its `team_token`, a team that exists needs no name. A second call resumes the entry if it
    has the same `entry_key`, or the same `state_dir` to keep one in. Where the latest entry counts,
    the team's token is kept there instead. With `final` it waits for the final, and plays that.

    `pause` is the seconds between rounds of guesses, and `patience` those for which a failing
    server is tried again. Strategies think in a thread, so the event loop stays free.
    Raises `ContestError` or `StrategyError`.
    """
    given_url = contest_url(url)
    async with AsyncExitStack() as stack:
        bot = stack.enter_context(
            Bot(strategy_name, on_notice, seed=seed, effort=effort, limits=limits)
        )
        connection = await stack.enter_async_context(connect(patience, on_notice, is_prompt=True))
        contest, given_url = await find_contest(connection, given_url)
        entry_url = http_url(contest["entry"], given_url)
        boards = await boards_of(connection, contest, given_url)
        built_in = bot.built_in_name(boards)
        strategies, side_by_side = await _ready_strategies(bot, boards, on_notice)

        is_latest = contest["ranked_entry"] == "latest"
        follows_the_bot = is_latest and version is None
        if version is None:
            version = bot.version(with_fingerprint=is_latest)

        async def ask(is_final: bool) -> tuple[EntryBasics, KeyFile | None]:
            return await apply(
                *(connection, contest, entry_url, state_dir, on_notice),
                team_name=team,
                software_version=version,
                practice=practice,
                final=is_final or None,
                join_code=join_code,
                team_token=team_token,
                entry_key=entry_key,
                reference_bot=built_in,
            )

        the_final = Final(connection, contest, given_url, on_notice)
        entry, key_file = await the_final.enter(ask, is_wanted=final, is_ranked=not practice)
        next_entry_at = _in_seconds(None if entry["final"] else entry["next_entry_seconds"])

        oracles = Oracles(
            connection, http_url(contest["batch"], given_url) if contest["batch"] else None
        )
        games = await oracles.open_games(entry, entry_url)
        greeting = _greeting(entry, games, practice, version if follows_the_bot else None)
        _introduce(entry, greeting, built_in, on_notice, knows_its_name=team is not None)
        unlisted = {
            game.board.key: game.board for game in games if game.board.key not in strategies
        }
        strategies |= (await _ready_strategies(bot, unlisted.values(), on_notice))[0]
        if not side_by_side:
            on_notice(_ONE_AT_A_TIME)
            games.sort(key=lambda game: (game.board.size, game.board.key))
            strategies = {key: FromTheStart(each) for key, each in strategies.items()}
        async with the_final.in_view(entry):
            tally = await play_rounds(
                *(oracles, games, strategies),
                pause=pause,
                on_progress=on_progress,
                at_once=GAMES_AT_ONCE if side_by_side else 1,
            )
        standing = None
        if is_latest and contest["leaderboard"] and not entry["training"]:
            board_url = http_url(contest["leaderboard"], given_url)
            own_row = board_url.with_query(team=entry["team_name"] or team or "")
            standing = await _standing_of(connection, own_row, version, on_notice)
    _tell_of_games_left(games, on_notice)
    if key_file and practice:
        key_file.forget()  # so that the same command practises anew
    watch_url, every_code = contest["self"] or url, contest["codes"] == "all"
    return Outcome(
        tally,
        entry["training"],
        watch_url,
        every_code,
        standing,
        next_entry_at,
        entry["self"] or None,
    )


def _introduce(
    entry: EntryBasics,
    greeting: str,
    built_in: str | None,
    notify: Callable[[str], None],
    *,
    knows_its_name: bool,
) -> None:
    if not knows_its_name:
        notify(f"Your team is called {entry['team_name']}.")
    notify(greeting)
    if built_in:
        notify(
            f"This is our built-in strategy {built_in}, under your team's name, and the "
            "leaderboard marks it as a reference bot. Name your own bot with --strategy."
        )
    if entry["self"]:  # now too, for a run that breaks off
        notify(f"Follow its games at {entry['self']}")


def _tell_of_games_left(games: Sequence[RemoteGame], notify: Callable[[str], None]) -> None:
    if withdrawn := sum(game.withdrawn for game in games):
        notify(f"Left {withdrawn:,} of the games, whose oracle lied or was dropped.")
    if skipped := sum(game.skipped for game in games):
        notify(
            f"Skipped {skipped:,} of the games, whose oracle does not answer. The same command "
            "tries them again."
        )


def _in_seconds(seconds: int | None) -> datetime | None:
    return None if seconds is None else datetime.now(UTC) + timedelta(seconds=seconds)


async def _standing_of(
    connection: Connection, board_url: URL, version: str, notify: Callable[[str], None]
) -> RankedRow | None:
    """Waits a little for the score. The games are played, so nothing here is worth an error."""
    with suppress(ContestError, TimeoutError):
        async with asyncio.timeout(_WAIT_FOR_SCORE_SECONDS):
            while not (board := await connection.request(LeaderboardReply, board_url))["frozen"]:
                for row in board["ranked"]:
                    if row["software_version"] == version and not (
                        row["score_pending"] or row.get("running")
                    ):
                        return row
                if not any(row["score_pending"] or row.get("running") for row in board["ranked"]):
                    for row in board["ranked"]:
                        notify(f"The team stands on a newer entry, {row['software_version']}.")
                    return None
                await asyncio.sleep(0.3)
            notify("The leaderboard is frozen. This entry counts, but its rank is not shown yet.")
    return None


async def _ready_strategies(
    bot: Bot, boards: Iterable[Board], notify: Callable[[str], None]
) -> tuple[dict[Hashable, Strategy], bool]:
    """With whether their games may be played side by side. One that cannot play costs no entry."""
    strategies: dict[Hashable, Strategy] = {}
    rehearsed, loop = [], asyncio.get_running_loop()
    for board in boards:
        strategy = strategies[board.key] = await in_thread(bot.guarded_strategy_for, board)
        slow = f"Still trying the bot offline on {board}, which has {board.size:.3g} codes."
        notice = loop.call_later(_SLOW_REHEARSAL_SECONDS, notify, slow)
        try:
            if bot.is_built_in:
                await in_thread(begin_a_game, strategy, board)
            else:
                rehearsed += await in_thread(rehearse, strategy, board)
        finally:
            notice.cancel()
    return strategies, not rehearsed or await in_thread(copes_side_by_side, rehearsed)


def _greeting(
    entry: EntryBasics, games: Sequence[RemoteGame], practice: bool, version: str | None
) -> str:
    """`version` is given if it follows from the bot, so that a changed bot is a new entry."""
    kind = "practice" if practice else "training" if entry["training"] else "ranked"
    kind = "late" if entry["lateness"] else kind
    finished = sum(game.finished for game in games)
    if entry["final"]:
        is_over = finished == len(games)
        return "The team has played its final already." if is_over else "Playing the team's final."
    if finished == len(games):
        anew = "A changed bot, or another --version," if version else "Another --version"
        return f"This {kind} entry was already played to its end. {anew} plays anew."
    if any(game.attempts for game in games):
        return f"Resuming the {kind} entry: {finished:,} of {len(games):,} games are over."
    playing = f"Playing a {kind} entry{f', as version {version}' if version else ''}."
    return " ".join(filter(None, (playing, entry["lateness"])))
