"""A judge offers a language only while it can build and play that language's starter."""

from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

from bots.judge.contestant import Contestant, Failed
from bots.judge.log import Log
from bots.judge.machine import SandboxError
from bots.judge.sandbox import Sandbox
from bots.protocol.hosting import LIMITS
from bots.protocol.languages import LANGUAGES, Source
from contest.competition.plan import BoardPlan

_BOARD = BoardPlan(4, 3, "fair", games=1, max_guesses=100)
_SHOWN = 600  # bytes of a broken tool's output
_NEEDS = {
    "java": " It needs JDK 17 or later, and Ubuntu 22.04 has that as openjdk-17-jdk-headless."
}


class Offer(NamedTuple):
    languages: dict[str, str]
    """Each with the version of its tools."""
    faults: list[str]
    """Why others are left out."""


def installed_in(sandbox: Sandbox) -> list[str]:
    """Raises `SandboxError` if there is none."""
    tools = {name: language.tool for name, language in LANGUAGES.items()}
    if found := [name for name, tool in tools.items() if sandbox.ask(f"command -v {tool}")]:
        return found
    raise SandboxError(
        f"The sandbox has none of {', '.join(tools.values())}. Install them in /usr/bin, or name "
        "their folder with --toolchain."
    )


def offer_of(sandbox: Sandbox, names: Iterable[str]) -> Offer:
    languages, faults = {}, []
    for name in names:
        try:
            prove(sandbox, name)
            version = sandbox.ask(LANGUAGES[name].version) or LANGUAGES[name].label
            languages[name] = version.splitlines()[0][:100]
        except (SandboxError, OSError) as error:
            faults.append(str(error))
    return Offer(languages, list(dict.fromkeys(faults)))


def prove(sandbox: Sandbox, name: str) -> None:
    """Raises `SandboxError` or `OSError` unless the language works."""
    language, log = LANGUAGES[name], Log(_SHOWN)
    source = Source({language.starter_file: language.starter.encode()}, language.starter_file)
    try:
        with closing(Contestant(source, sandbox, LIMITS, log)) as starter:
            starter.build()
            starter.rehearse([_BOARD.board], [_BOARD])
    except Failed as failure:
        advice = _NEEDS.get(name, "") if "record" in log.text else ""
        raise SandboxError(
            f"The starter in {language.label} does not work on this judge.{advice} {failure}\n"
            f"{log.text}"
        ) from None
