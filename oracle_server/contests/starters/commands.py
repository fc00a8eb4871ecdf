"""Serves the starter bots, and writes the commands that fetch one and play it with starter.py."""

import json
import shlex
from importlib.resources import files
from typing import Literal, NamedTuple, TypeAlias

from aiohttp import web

from bots.protocol.languages import LANGUAGES, Language
from oracle_server.base.errors import Refusal
from oracle_server.contests.core.model import Contest
from oracle_server.contests.frame.paths import ContestInPath
from oracle_server.web.declarations import ANYBODY
from oracle_server.web.links import Links
from oracle_server.web.routes import Routes

Shell: TypeAlias = Literal["posix", "powershell"]

RUNNER = "starter.py"
"""It talks to the server, and plays a function of its own or another starter."""
_FETCH = "python3 -c 'import sys, urllib.request as r; r.urlretrieve(*sys.argv[1:])'"

routes = Routes()


class Starter(NamedTuple):
    """A small bot that only reads and writes lines."""

    language: Language
    function: str
    """The one to improve."""
    run: str = "./bot"
    compiled_as: str | None = None
    """What follows the judge's own command for the compiler."""

    @property
    def name(self) -> str:
        return self.language.starter_file


STARTERS = {
    starter.name: starter
    for starter in (
        Starter(LANGUAGES["python"], "next_guess", "python3 bot.py"),
        Starter(LANGUAGES["javascript"], "nextGuess", "node bot.mjs"),
        Starter(LANGUAGES["java"], "nextGuess", "java Bot.java"),
        Starter(LANGUAGES["cpp"], "next_guess", compiled_as="-o bot bot.cpp"),
        Starter(LANGUAGES["c"], "next_guess", compiled_as="-o bot bot.c -lm"),
        Starter(LANGUAGES["rust"], "next_guess", compiled_as="bot.rs"),
        Starter(LANGUAGES["go"], "nextGuess", compiled_as="bot.go"),
    )
}


def runner_text(contest: Contest, links: Links) -> str:
    text = files("bots.starters").joinpath(RUNNER).read_text("utf-8")
    return text.replace('"CONTEST_URL"', json.dumps(links.uri(contest.route)))


def runner_file(contest: Contest) -> str:
    """Differs between contests, or an earlier contest's bot would be taken for this one's."""
    return f"bot-{contest.id[:4]}.py"


def command(contest: Contest, links: Links, shell: Shell, starter: Starter | None = None) -> str:
    """Lacks only the team's arguments. Run again, it keeps the file that is being improved."""
    wanted = {RUNNER: runner_file(contest)} | ({starter.name: starter.name} if starter else {})
    steps = [
        _fetch(shell, links.uri(f"{contest.route}/starters/{name}"), file)
        for name, file in wanted.items()
    ]
    run = f"{'python3' if shell == 'posix' else 'python'} {runner_file(contest)}"
    if starter:
        if starter.compiled_as:
            steps.append(f"{starter.language.compiler} {starter.compiled_as}")
        run += f' --strategy "run:{starter.run}"'
    return (" &&\n" if shell == "posix" else "\n").join([*steps, run])


def _fetch(shell: Shell, uri: str, file: str) -> str:
    if shell == "posix":
        # On a Mac, curl has the root certificates that Python may lack. The script says the rest.
        curl = f"curl -fsSo {file} {shlex.quote(uri)} || " if uri.startswith("https:") else ""
        return f"{{ test -e {file} || {curl}{_FETCH} {shlex.quote(uri)} {file}; }}"
    quoted = uri.replace("'", "''")  # Windows PowerShell has neither && nor test
    download = f"Invoke-WebRequest -UseBasicParsing '{quoted}' -OutFile {file}"
    return f"if (!(Test-Path {file})) {{ {download} }}"


@routes.page("GET /contest/{contest}/starters/{name}", ANYBODY)
async def send_starter(request: web.Request, links: Links, contest: ContestInPath) -> web.Response:
    name, names = request.match_info["name"], [RUNNER, *STARTERS]
    if name not in names:
        raise Refusal(404, "unknown_starter", f"The starters are {', '.join(names)}.")
    return web.Response(
        text=runner_text(contest, links) if name == RUNNER else STARTERS[name].language.starter,
        # It is a program with the Host header in it: no cache may hand it to somebody else.
        headers={"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"},
    )
