"""`oracle-bot duel`."""

import asyncio
import json
import signal
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from platformdirs import user_state_path

from bots.commands.options import (
    USUAL,
    AsJson,
    Effort,
    GuessSeconds,
    Seed,
    StartSeconds,
    StrategyName,
)
from bots.commands.terminal import out, printable, remark
from bots.strategies.bot import Bot
from bots.strategies.program.process import ProgramLimits
from bots.threads import in_thread
from contest.duels.terms import MAX_ROUND_SECONDS, MIN_ROUND_SECONDS, Terms
from contest.game.pool import InvalidPool, Pool

if TYPE_CHECKING:
    from bots.protocol.duels import DuelReply

_RESULTS = {"win": "Won against", "tie": "Tied with", "loss": "Lost to", "void": "No duel with"}


def duel(
    server: Annotated[str, typer.Argument(help="The server's address, or its lobby's.")],
    name: Annotated[
        str | None, typer.Option(help="Play under this name, and register it if it is new.")
    ] = None,
    token: Annotated[
        str | None,
        typer.Option(envvar="ORACLE_BOT_TOKEN", help="A player's API token, instead of --name."),
    ] = None,
    pool: Annotated[str, typer.Option(help="The characters of a code.")] = "ABCDEF",
    length: Annotated[int, typer.Option(min=1, max=20, help="How many a code has.")] = 4,
    round_seconds: Annotated[
        int, typer.Option(min=MIN_ROUND_SECONDS, max=MAX_ROUND_SECONDS, help="The round time.")
    ] = 300,
    strategy: StrategyName = "auto",
    duels: Annotated[
        int | None, typer.Option(min=1, help="Stop after so many. Otherwise play until Ctrl-C.")
    ] = None,
    pause: Annotated[
        float, typer.Option(min=0, help="Seconds away from the lobby after each of its duels.")
    ] = 3,
    challenges: Annotated[bool, typer.Option(help="Also accept challenges.")] = True,
    state_dir: Annotated[
        Path | None,
        typer.Option(envvar="ORACLE_BOT_STATE_DIR", help="Where the password for --name is kept."),
    ] = None,
    patience: Annotated[
        float, typer.Option(min=0, help="For how many seconds a failing server is tried again.")
    ] = 600,
    seed: Seed = None,
    effort: Effort = 1,
    guess_seconds: GuessSeconds = USUAL.guess_seconds,
    start_seconds: StartSeconds = USUAL.start_seconds,
    as_json: AsJson = False,
) -> None:
    """Keep a bot playing duels in a server's lobby. It resumes any that it left unfinished."""
    from bots.duelling.breaker import Breaker  # only this command pays for importing the client
    from bots.duelling.client import server_url, sign_on, token_for
    from bots.duelling.ladder import Ladder

    if not (name or token):
        raise typer.BadParameter("give a name, or a --token", param_hint="--name")
    try:
        terms = Terms(Pool.parse(pool), length, round_seconds)
    except InvalidPool as fault:
        raise typer.BadParameter(f"the pool {fault}", param_hint="--pool") from None
    results: Counter[str] = Counter()

    def report(finished: "DuelReply") -> None:
        result = {None: "tie", finished["opponent"]: "loss"}.get(finished["winner"], "win")
        result = "void" if finished["state"] == "void" else result
        results[result] += 1
        remark(f"{_RESULTS[result]} {finished['opponent']}.")

    async def play() -> None:
        _cancel_on_sigterm()
        breaker = Breaker(bot.strategy_for)
        await in_thread(breaker.rehearse, terms.board)  # before a name is taken for it
        url, folder = server_url(server), state_dir or user_state_path("oracle-bot")
        secret = await token_for(url, name, folder, remark) if name else token or ""
        async with sign_on(url, secret, patience, remark) as client:
            remark(f"Waiting for duels on {terms.board}.")
            await Ladder(
                client,
                breaker,
                terms,
                limit=duels,
                pause=pause,
                take_challenges=challenges,
                on_result=report,
            ).run()

    bot = Bot(
        strategy,
        remark,
        seed=seed,
        effort=effort,
        limits=ProgramLimits(guess_seconds, start_seconds),
    )
    with suppress(KeyboardInterrupt, asyncio.CancelledError), bot:  # the usual ways to stop
        asyncio.run(play())
    record = {"wins": results["win"], "ties": results["tie"], "losses": results["loss"]}
    if as_json:
        print(json.dumps({"duels": results.total(), **record}))
    else:
        out.print(printable(", ".join(f"{kind}: {count:,}" for kind, count in record.items())))


def _cancel_on_sigterm() -> None:
    """As Ctrl-C does, so that a bot run as a service leaves the lobby when it is stopped."""
    task = asyncio.current_task()
    assert task
    with suppress(NotImplementedError):  # Windows
        task.get_loop().add_signal_handler(signal.SIGTERM, task.cancel)
