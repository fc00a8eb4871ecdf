"""`oracle-bot enter`."""

import asyncio
from datetime import UTC, datetime
from math import ceil
from typing import TYPE_CHECKING, Annotated

import typer
from platformdirs import user_state_path

from bots.commands.options import (
    USUAL,
    AsJson,
    ContestUrl,
    Effort,
    GuessSeconds,
    Jobs,
    JoinCode,
    Patience,
    Seed,
    StartSeconds,
    StateDir,
    StrategyName,
    Team,
    TeamToken,
    check_names_a_team,
)
from bots.commands.report import print_json, print_tally, showing_progress
from bots.commands.terminal import out, printable, remark
from bots.strategies.program.process import ProgramLimits

if TYPE_CHECKING:
    from bots.entering import Outcome


def enter(
    contest_url: ContestUrl,
    team: Team = None,
    version: Annotated[
        str | None, typer.Option(help="The bot's version. Otherwise it follows from the strategy.")
    ] = None,
    strategy: StrategyName = "auto",
    practice: Annotated[
        bool, typer.Option("--practice", help="Play fresh codes, and keep the ranked entry.")
    ] = False,
    final: Annotated[
        bool, typer.Option("--final", help="Wait for the contest's final to begin, and play it.")
    ] = False,
    join_code: JoinCode = None,
    team_token: TeamToken = None,
    entry_key: Annotated[
        str | None,
        typer.Option(envvar="ORACLE_BOT_ENTRY_KEY", help="Your own, instead of one that is kept."),
    ] = None,
    state_dir: StateDir = None,
    patience: Patience = 120,
    seed: Seed = None,
    effort: Effort = 1,
    guess_seconds: GuessSeconds = USUAL.guess_seconds,
    start_seconds: StartSeconds = USUAL.start_seconds,
    jobs: Jobs = USUAL.jobs,
    as_json: AsJson = False,
) -> None:
    """Enter a contest and play every game. If it is cut short, the same command resumes."""
    check_names_a_team(team, team_token)
    if final and practice:
        raise typer.BadParameter("a final is no practice", param_hint="--final")
    from bots.entering import play_contest  # only this command pays for importing the client

    try:
        with showing_progress() as show:
            outcome = asyncio.run(
                play_contest(
                    contest_url,
                    team,
                    strategy,
                    version=version,
                    practice=practice,
                    final=final,
                    join_code=join_code,
                    team_token=team_token,
                    entry_key=entry_key,
                    state_dir=state_dir or user_state_path("oracle-bot"),
                    seed=seed,
                    effort=effort,
                    patience=patience,
                    limits=ProgramLimits(guess_seconds, start_seconds, jobs),
                    on_progress=show,
                    on_notice=remark,
                )
            )
    except KeyboardInterrupt:
        remark("Interrupted. The same command resumes.")
        raise

    if as_json:
        standing, next_entry_at = outcome.standing, outcome.next_entry_at
        print_json(
            outcome.tally,
            training=outcome.training,
            contest=outcome.watch_url,
            entry=outcome.entry_url,
            rank=standing and standing["rank"],
            score=standing and standing["score"],
            next_entry_at=next_entry_at and next_entry_at.isoformat(timespec="seconds"),
        )
    else:
        print_tally(outcome.tally, sampled=not outcome.every_code)
        _print_standing(outcome)
        if outcome.entry_url:
            out.print(printable(f"Your games and replays (keep it private): {outcome.entry_url}"))
        out.print(printable(f"Standings: {outcome.watch_url}"))


def _print_standing(outcome: "Outcome") -> None:
    if row := outcome.standing:
        margin = f" ± {row['score_margin']:.3f}" if row["score_margin"] else ""
        score = f", with a score of {row['score']:.3f}{margin}" if row["score"] else ""
        by = " by its final" if row["played_final"] else ""
        out.print(f"The team has rank {row['rank']}{by}{score}.", style="bold")
    if at := outcome.next_entry_at:
        seconds = ceil((at - datetime.now(UTC)).total_seconds())
        when = f"in {seconds:,} s, at {at.astimezone():%H:%M:%S}" if seconds > 0 else "now"
        out.print(f"The next ranked entry is allowed {when}.")
