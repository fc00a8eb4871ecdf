"""`oracle-bot judge`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from bots.commands.terminal import remark
from bots.protocol.languages import LANGUAGES


def judge(
    contest_url: Annotated[
        str, typer.Argument(help="A hosted contest's address, or the server's for all of them.")
    ],
    token: Annotated[
        str,
        typer.Option(envvar="ORACLE_BOT_JUDGE_TOKEN", help="A judge's token, or the admin token."),
    ],
    once: Annotated[bool, typer.Option("--once", help="Stop when the queue is empty.")] = False,
    language: Annotated[
        list[str] | None,
        typer.Option(help=f"Take only this one, of {', '.join(LANGUAGES)}. May be repeated."),
    ] = None,
    toolchain: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="A folder with more compilers in its bin. Bots can read all of it.",
        ),
    ] = None,
) -> None:
    """Build and play the bots that teams hand in to a hosted contest."""
    if not (token.isascii() and token.strip().isprintable()):
        raise typer.BadParameter("a token has only plain characters", param_hint="--token")
    if unknown := [name for name in language or () if name not in LANGUAGES]:
        message = f"{unknown[0]} is not one of {', '.join(LANGUAGES)}"
        raise typer.BadParameter(message, param_hint="--language")
    from bots.judge import worker  # only this command pays for the client
    from bots.judge.sandbox import Sandbox

    sandbox = Sandbox(toolchain or ())
    asyncio.run(
        worker.judge(
            contest_url, token.strip(), sandbox, language or (), once=once, on_notice=remark
        )
    )
