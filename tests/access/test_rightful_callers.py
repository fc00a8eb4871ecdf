"""Each route, called as it should be: what it reveals, and with which headers."""

import json
from functools import partial

import jsonschema_rs
import pytest

from tests.access.calls import DOORS, decisions_at, rightful_call
from tests.access.decisions import Who
from tests.support.description import operations_in, strict_description

STRICT_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


@pytest.mark.parametrize("door", DOORS)
async def test_every_route_answers_its_rightful_caller_and_reveals_only_what_it_may(world, door):
    description, faults, shown = strict_description(world.api.url), [], set()
    for decision in decisions_at(door):
        call = await rightful_call(decision, door, world)
        answer = await call.answer_from(world.api)
        secrets = world.kinds_of_secret_in(answer.everything, but=call.parts.values())
        shown |= secrets
        if door == "browser" and decision.who in (Who.PLAYER, Who.OWNER):
            secrets -= {"duel"}  # the banner on each of a player's pages leads to their own
        found = [
            *(f"reveals {kind}" for kind in secrets - set(decision.shows.split())),
            *faults_in_headers(decision, call, answer),
            *(faults_against(description, call, answer) if door == "program" else ()),
        ]
        if answer.status != getattr(decision, door):
            found.append(f"answers {answer.status}: {answer.body[-600:]}")
        faults += [f"{decision.route} {fault}" for fault in found]

    assert not faults, "\n".join(faults)
    assert shown >= {"join_code", "roster", "duel", "token_id"}  # so it can see them


async def test_a_cache_never_takes_a_page_for_the_json_at_its_address(world):
    for decision in decisions_at("program"):
        if decision.browser and decision.route.startswith("GET"):
            calls = [await rightful_call(decision, door, world) for door in DOORS]
            answers = [await call.answer_from(world.api) for call in calls]
            if len({answer.content_type for answer in answers}) > 1:
                for answer in filter(partial(may_be_cached, calls[0]), answers):
                    assert "Accept" in answer.headers.get("Vary", ""), decision.route


def faults_in_headers(decision, call, answer):
    headers = answer.headers
    if answer.content_type == "text/html":
        if headers.get("Content-Security-Policy") != STRICT_POLICY:
            yield "lacks the strict content security policy"
        if headers.get("Referrer-Policy") not in ("same-origin", "no-referrer"):
            yield "lets its address out as a Referer"
    if decision.who != Who.ANYBODY and may_be_cached(call, answer):
        yield "is private, but may be cached"
    if "Set-Cookie" in headers and may_be_cached(call, answer):
        yield "sets a cookie, but may be cached"
    for cookie in headers.getall("Set-Cookie", []):
        if "Max-Age=0" not in cookie and not ("HttpOnly" in cookie and "SameSite=Lax" in cookie):
            yield "sets a cookie that scripts can read, or other sites can post with"


def may_be_cached(call, answer):
    """Unless it is told to, a cache keeps neither a 303 nor the reply to anything but a GET."""
    if "Cache-Control" in answer.headers:
        return "no-store" not in answer.headers["Cache-Control"]
    return call.method == "GET" and answer.status != 303


def faults_against(description, call, answer):
    if answer.content_type != "application/json" and answer.status != 204:
        return
    responses = operations_in(description).get(call.route, {}).get("responses", {})
    if (response := responses.get(str(answer.status))) is None:
        yield f"answers {answer.status}, which the OpenAPI description lacks"
    elif answer.body:
        schema = response["content"][answer.content_type]["schema"]
        validator = jsonschema_rs.Draft202012Validator(
            {**schema, "components": description["components"]}, validate_formats=True
        )
        for error in validator.iter_errors(json.loads(answer.body)):
            yield f"differs from the OpenAPI description: {error.message}"
