import os
import re
import subprocess
from asyncio import to_thread
from html import unescape
from pathlib import Path

import schemathesis

import oracle_server
from tests.support.browser import assert_accessible
from tests.support.description import describe, operations_in, registered_routes
from tests.support.programs import program

UNDESCRIBED_CODES = {
    *("internal_error", "method_not_allowed"),  # of no operation
    *("json_unwanted", "not_json", "unknown_guess"),  # solitaire's errors show no code
    *("game_in_play", "game_not_over"),  # pages and forms
    *("changed_meanwhile", "no_time_left", "outcome_unknown", "unknown_pair", "would_replace"),
    *("coach_busy", "too_many_streams", "unknown_game", "unknown_starter"),
    *("invalid_id_token", "no_provider", "provider_failed", "sign_in_declined", "stale_sign_in"),
}


def test_it_is_valid_openapi_and_describes_only_routes_that_exist():
    description = describe("http://127.0.0.1")

    schemathesis.openapi.from_dict(description).validate()
    assert operations_in(description).keys() <= registered_routes()


def test_operations_have_names_of_their_own_and_links_fill_in_their_paths():
    operations = operations_in(describe(""))
    routes = {operation["operationId"]: route for route, operation in operations.items()}
    links = [
        link
        for operation in operations.values()
        for response in operation["responses"].values()
        for link in response.get("links", {}).values()
    ]

    assert len(routes) == len(operations)
    assert links
    for link in links:
        assert set(link["parameters"]) == set(re.findall(r"\{(\w+)\}", routes[link["operationId"]]))


def test_every_error_code_in_the_source_is_described_or_known_not_to_be():
    source = "".join(path.read_text() for path in Path(oracle_server.__path__[0]).rglob("*.py"))
    raised = set(re.findall(r'Refusal\(\s*(\d+),\s*"(\w+)"', source))
    described = {
        (status, code)
        for operation in operations_in(describe("")).values()
        for status, response in operation["responses"].items()
        if status >= "400"
        for code in codes_of(response["content"]["application/json"]["schema"])
    }

    assert {code for _, code in raised - described} == UNDESCRIBED_CODES


def codes_of(schema):
    return schema["properties"]["error"]["enum"] if "properties" in schema else []


def test_limits_and_words_come_from_the_wire_models():
    schemas = describe("")["components"]["schemas"]

    assert schemas["NewOracle"]["properties"]["base"] == {
        "type": "integer",
        "minimum": 2,
        "maximum": 100,
        "description": "How many digits there are to choose from.",
    }
    assert "retry" in schemas["BatchGuess"]["properties"]["attempt"]["description"]  # inherited
    assert "text" in schemas["SolitaireNewGuess"]["required"]
    assert "base" not in schemas["ContestChange"]["properties"]
    assert "default" not in schemas["ContestChange"]["properties"]["admission"]


async def test_it_names_the_public_address_under_a_sub_path(serve):
    api = await serve(public_url="https://example.org/club")

    description = await api.get("/club/openapi.json")
    page = await api.page("/club/api")

    assert description["servers"] == [{"url": "https://example.org/club"}]
    assert "/neworacle" in description["paths"]
    assert "https://example.org/club/neworacle" in page
    assert all(
        link.startswith(("/club/", "#")) for link in re.findall(r'(?:href|src)="(.*?)"', page)
    )


async def test_the_page_has_every_operation_and_no_dead_link_and_its_commands_run(api):
    page = await api.page("/api")
    ids = set(re.findall(r' id="(.*?)"', page))
    command = re.search(r'id="createSolitaireGame".*?<code>(curl .*?)</code>', page, re.DOTALL)[1]

    names = {each["operationId"] for each in operations_in(describe("")).values()}
    assert {name.removesuffix("Alias") for name in names} <= ids
    assert "<code>Retry-After</code>" in page
    assert set(re.findall(r'href="#(.*?)"', page)) <= ids
    program("curl")
    direct = {**os.environ, "no_proxy": "*"}
    reply = await to_thread(subprocess.check_output, ["sh", "-c", unescape(command)], env=direct)
    assert b'"pool":"ABCDEF"' in reply


async def test_a_link_on_the_page_opens_its_type(api, open_window):
    window = await open_window()
    await window.goto(f"{api.url}/api")

    await window.click("#showOracle summary")
    await window.click("#showOracle >> text=PastGuess")

    await window.wait_for_selector("#type-PastGuess >> text=submission")
    # They are all alike, and so many that axe would take seconds.
    await window.locator("details:not([open])").evaluate_all("all => all.forEach(d => d.remove())")
    await assert_accessible(window)
