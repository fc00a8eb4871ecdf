"""Schemathesis, set up with the credentials, ids and right answers of a populated world."""

from collections import Counter, defaultdict
from copy import deepcopy

import schemathesis
from hypothesis import strategies as st
from schemathesis.engine import events, from_schema

from tests.access.calls import bearing, call_for
from tests.access.decisions import DECISIONS, Who
from tests.support.description import operations_in, strict_description
from tests.support.server import ADMIN_TOKEN

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]
PHASES = ["examples", "coverage", "fuzzing", "stateful"]
MAY_END_THE_CONTEST = ("changeContest", "close", "reveal", "dropQueue")
DECISION_ON = {each.route: each for each in DECISIONS}


def fuzz(world, phases, *, examples, seconds):
    """Fails on any fault, and returns how often each route answered each status."""
    statuses, faults = defaultdict(Counter), []
    for event in from_schema(_schema(world, phases, examples, seconds)).execute():
        match event:
            case events.FatalError():
                faults.append(repr(event.exception))
            case events.NonFatalError():
                faults.append(f"{event.label}: {event.value!r}")
            case events.ScenarioFinished():
                faults += _take_down(event.recorder, statuses)
    for route, seen in sorted(statuses.items()):
        print(route, dict(sorted(seen.items())))
    print(f"{sum(seen.total() for seen in statuses.values()):,} requests")
    assert not faults, "\n\n".join(faults)
    return statuses


def _schema(world, phases, examples, seconds):
    description = deepcopy(strict_description(world.api.url))
    operations = operations_in(description)
    calls = {route: call_for(DECISION_ON[route], "program", world, {}) for route in operations}
    for route, operation in operations.items():
        for body in operation.get("requestBody", {}).get("content", {}).values():
            body["example"] = calls[route].fields  # with passwords that no fuzzer would hit upon
        if operation["operationId"] in MAY_END_THE_CONTEST:
            calls[route].parts["contest"] = world.names["rival"]
    # It takes every lease away, and other operations need theirs.
    calls["POST /contest/{contest}/rejudge"].parts["contest"] = world.names["spare_hosted"]

    config = _config(phases, examples) | ({"max-time": seconds} if seconds else {})
    if "stateful" not in phases:  # there, the ids come from the links
        config["operations"] = [
            {"include-name": route, "parameters": call.parts} for route, call in calls.items()
        ]
    schema = schemathesis.openapi.from_dict(
        description, config=schemathesis.Config.from_dict(config)
    )
    schema.config.update(base_url=world.api.url)

    @schema.auth()
    class Credentials:
        def get(self, case, context):
            return world.names

        def set(self, case, names, context):
            case.headers.update(_credentials(case.operation.label, names))

    if "stateful" in phases:

        @schema.hook
        def flatmap_body(context, body):
            """Few random bodies make a contest, and a walk needs one to get anywhere."""
            return st.sampled_from([calls[context.operation.label].fields, body])

    return schema


def _config(phases, examples):
    return {
        "seed": 1,
        "suppress-health-check": ["all"],
        "request-timeout": 90,
        "max-redirects": 0,
        "generation": {
            "max-examples": examples,
            "with-security-parameters": False,
            "database": "none",
            "no-shrink": True,
        },
        "checks": {"enabled": False, **{name: {"enabled": True} for name in CHECKS}},
        "phases": {phase: {"enabled": phase in phases} for phase in PHASES},
    }


def _credentials(route, names):
    who = DECISION_ON[route].who
    if route == "POST /account/tokens":
        return {"Cookie": f"player_session={names['outsiders_session']}"}
    if who in (Who.PLAYER, Who.OWNER):
        used_up = {"POST /sign-out": "spare_token", "POST /account/delete": "leavers_token"}
        return bearing(names[used_up.get(route, "players_token")])
    if who in (Who.CREATOR, Who.ORGANISER, Who.OPERATOR) or route.endswith("/leaderboard"):
        return bearing(ADMIN_TOKEN)  # it opens the contests that are made on the way, too
    return {}


def _take_down(recorder, statuses):
    """Counts a scenario's replies, and returns its failures."""
    for case_id, interaction in recorder.interactions.items():
        if interaction.response:
            route = recorder.cases[case_id].value.operation.label
            statuses[route][interaction.response.status_code] += 1
    failures = [check.failure_info for checks in recorder.checks.values() for check in checks]
    return [f"{info.failure}\n{info.code_sample[:1_000]}" for info in failures if info]
