"""No 500, and no reply outside the description. `--fuzz-seconds 240` tries at length."""

from asyncio import to_thread

import pytest

from tests.oracle_server.web.openapi.fuzzer import fuzz
from tests.support.description import operations_in, strict_description
from tests.support.hosting import host
from tests.support.organising import Organised
from tests.support.world import JOIN_CODE, populate

pytestmark = pytest.mark.timeout(1_800)


@pytest.fixture
async def world(serve, monkeypatch, tmp_path, mail):
    monkeypatch.chdir(tmp_path)  # for whatever Schemathesis writes down
    monkeypatch.setenv("no_proxy", "*")
    api = await serve(rate_limits=False, email_gateway=mail.url, lease_seconds=3_600)
    world = await populate(api)
    # A team with an entry, which no fuzzed roster can remove before its own route's turn.
    cup = Organised(api, await api.get(f"/contest/{world.names['contest']}"))
    await cup.enter("Spare", join_code=JOIN_CODE)
    world.names["spare_team"] = (await cup.teams())["Spare"]["id"]
    world.names["spare_token"] = await world.token_of("Ants")
    world.names["spare_hosted"] = (await host(api)).id

    async def find_nothing(host, port):
        return []

    # No factory is allowed, but one with our own port and path would still be looked up.
    monkeypatch.setattr("oracle_server.factories.network._look_up", find_nothing)
    return world


@pytest.fixture
def seconds(request):
    """For each of the two tests. None for a brief run."""
    seconds = request.config.getoption("--fuzz-seconds")
    return seconds and seconds // 2


def served(statuses):
    return {route for route, seen in statuses.items() if min(seen) < 400}


async def test_every_operation_keeps_to_the_description_on_real_things(world, seconds):
    phases = ["examples", "coverage", "fuzzing"] if seconds else ["examples", "fuzzing"]

    statuses = await to_thread(fuzz, world, phases, examples=50 if seconds else 2, seconds=seconds)

    assert served(statuses) == operations_in(strict_description("")).keys()


async def test_walks_along_the_links_keep_to_the_description(world, seconds):
    examples = 100 if seconds else 20

    statuses = await to_thread(fuzz, world, ["stateful"], examples=examples, seconds=seconds)

    assert any("{" in route for route in served(statuses))
