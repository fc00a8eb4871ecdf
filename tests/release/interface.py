"""What programs may rely on, in whichever checkout is on the path. Run, it prints that as JSON."""

import inspect
import json
import pkgutil
from hashlib import sha256

from typer.main import get_command

import bots.cli
import contest
import oracle_server.cli
from oracle_server.app import create_app
from oracle_server.database.migrate import MIGRATIONS
from oracle_server.settings import Settings

DOCUMENTED_ELSEWHERE = [
    "bots.cli:main",
    "bots.client.errors:ContestError",
    "bots.entering:play_contest",
    "contest.oracles.evil:EvilOracle",
    "contest.oracles.evil:NoWitness",
    "contest.oracles.evil:needs_kernels",
    "contest.oracles.evil:seconds_per_game",
    "contest.oracles.evil:warm_up",
    "oracle_server.app:create_app",
    "oracle_server.cli:main",
]


def public_interface():
    exported = [f"{each.__name__}:{name}" for each in (contest, bots) for name in each.__all__]
    return {
        "commands": {
            **commands_of(get_command(oracle_server.cli.app), "oracle-server"),
            **commands_of(get_command(bots.cli.app), "oracle-bot"),
        },
        "settings": {
            name: field.validation_alias or f"ORACLE_{name.upper()}"
            for name, field in Settings.model_fields.items()
        },
        "routes": sorted(
            f"{route.method} {route.resource.canonical}"
            for route in create_app(Settings()).router.routes()
        ),
        "names": {
            name: shape_of(pkgutil.resolve_name(name)) for name in exported + DOCUMENTED_ELSEWHERE
        },
        "migrations": {str(n): sha256(sql.encode()).hexdigest() for n, sql in MIGRATIONS},
    }


def commands_of(command, name):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each.param_type_name == "option"]
    found = {
        name: {
            "arguments": {str(place): each.name for place, each in enumerate(arguments)},
            "options": sorted(flag for each in options for flag in each.opts + each.secondary_opts),
            "variables": sorted(each.envvar for each in options if each.envvar),
            "required": [each.name for each in command.params if each.required],
        }
    }
    for word, subcommand in getattr(command, "commands", {}).items():
        found |= commands_of(subcommand, f"{name} {word}")
    return found


def shape_of(thing):
    if inspect.isfunction(thing):
        return signature_of(thing)
    if not inspect.isclass(thing) or not is_ours(thing):
        return {}
    members = {
        name: shape_of(member)
        for owner in filter(is_ours, thing.__mro__)
        for name, member in vars(owner).items()
        if not name.startswith("_")
    }
    bases = [base.__name__ for base in thing.__mro__[1:]]
    made_by = {} if issubclass(thing, Exception) else signature_of(thing)
    return {"bases": bases, "members": members, **made_by}


def is_ours(kind):
    return kind.__module__.startswith(("contest.", "bots."))


def signature_of(function):
    named = [
        each
        for each in inspect.signature(function).parameters.values()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    positional = [each.name for each in named if each.kind != each.KEYWORD_ONLY]
    return {
        "arguments": {str(place): name for place, name in enumerate(positional)},
        "keywords": [each.name for each in named if each.kind != each.POSITIONAL_ONLY],
        "required": [each.name for each in named if each.default is each.empty],
    }


if __name__ == "__main__":
    print(json.dumps(public_interface()))
