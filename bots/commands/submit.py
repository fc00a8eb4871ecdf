"""`oracle-bot submit`."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from platformdirs import user_state_path

from bots.commands.options import (
    AsJson,
    ContestUrl,
    JoinCode,
    Patience,
    StateDir,
    Team,
    TeamToken,
    check_names_a_team,
)
from bots.commands.terminal import complain, err, out, printable, remark

if TYPE_CHECKING:
    from bots.protocol.hosting import SubmissionReply


def submit(
    contest_url: ContestUrl,
    path: Annotated[Path, typer.Argument(help="The bot's source: one file, a folder or a zip.")],
    team: Team = None,
    team_token: TeamToken = None,
    join_code: JoinCode = None,
    version: Annotated[
        str | None, typer.Option(help="The bot's version. Otherwise v1, v2 and so on.")
    ] = None,
    main: Annotated[
        str | None, typer.Option(help="The main file's path, if several files could be that.")
    ] = None,
    practice: Annotated[
        bool,
        typer.Option(
            "--practice", help="Only try it in a few games on each board. Nothing is spent."
        ),
    ] = False,
    state_dir: StateDir = None,
    patience: Patience = 120,
    as_json: AsJson = False,
) -> None:
    """Hand a bot's source in to a hosted contest, and wait for its result."""
    check_names_a_team(team, team_token)
    from pydantic_core import to_json

    from bots.submitting import read_source, submit_source  # only this command pays for the client

    source, said = read_source(path), set[str]()

    def tell(submission: "SubmissionReply") -> None:
        if (news := _news_of(submission)) not in said:
            said.add(news)
            remark(news)

    try:
        result = asyncio.run(
            submit_source(
                contest_url,
                source,
                team=team,
                team_token=team_token,
                join_code=join_code,
                version=version,
                main=main,
                practice=practice,
                state_dir=state_dir or user_state_path("oracle-bot"),
                patience=patience,
                on_change=tell,
                on_notice=remark,
            )
        )
    except KeyboardInterrupt:
        remark("Interrupted. What was handed in is judged all the same.")
        raise
    if as_json:
        print(to_json(result, ensure_ascii=True).decode())
    else:
        _print_result(result)
    if result["state"] == "failed":
        outcome = str(result["outcome"]).replace("_", " ")
        what = "The try has failed" if practice else "The bot was not played"
        complain(f"{what} ({outcome}). It has spent nothing.")
        raise typer.Exit(1)


def _news_of(submission: "SubmissionReply") -> str:
    if not submission["judge_running"]:
        return "No judge for this language is running. The bot keeps its place in the queue."
    if submission["state"] == "queued":
        return f"It is number {submission['place']} in the queue."
    tenths = 10 * submission["finished"] // submission["games"]
    return f"{tenths}0% of its games are over." if tenths else "A judge has taken it."


def _print_tried_games(result: "SubmissionReply") -> None:
    for number, board in enumerate(result["boards"]):
        games = [game for game in result["tried_games"] if game["board_number"] == number]
        if counts := [f"{g['attempts']:,}{'' if g['solved'] else ' (unsolved)'}" for g in games]:
            out.print(f"Its guesses on {board['base']}x{board['length']}: {', '.join(counts)}.")


def _print_result(result: "SubmissionReply") -> None:
    if result["log"]:
        err.print(printable(result["log"].expandtabs()))
    _print_tried_games(result)
    if result["state"] == "failed":
        return
    is_by_board = result["score"] or result["practice"]
    has_mean = result["mean"] and not (is_by_board and result["boards"][1:])
    mean = f", with a mean of {result['mean']:.3f} guesses" if has_mean else ""
    solved = f"{result['solved']:,} of {result['games']:,} games"
    out.print(printable(f"{result['software_version']} has solved {solved}{mean}."))
    for board in result["usage"]:
        fault = "" if board["outcome"] == "played" else f" ({board['outcome'].replace('_', ' ')})"
        name = f"{board['base']}x{board['length']} {board.get('generator', '')}".strip()
        out.print(
            f"On {name} it used {board['cpu_seconds']:.2f} s of CPU "
            f"time and {board['peak_memory_mib']:,.0f} MiB{fault}."
        )
    if result["score"]:
        margin = f" ± {result['score_margin']:.3f}" if result["score_margin"] else ""
        out.print(f"Its score is {result['score']:.3f}{margin}.")
    if result["rank"]:
        out.print(printable(f"{result['team_name']} has rank {result['rank']}."), style="bold")
    elif result["practice"]:
        out.print("This was only a try. To hand the bot in, leave out --practice.")
    elif result["voided"] or result["replaced"]:
        out.print("Its entry is voided." if result["voided"] else "A later bot counts instead.")
    elif result["lateness"]:
        out.print(printable(result["lateness"]))
    elif result["training"]:
        out.print("It is not ranked, since only a team's first bot is in this contest.")
    out.print(printable(f"Its games and replays (keep it private): {result['self']}"))
