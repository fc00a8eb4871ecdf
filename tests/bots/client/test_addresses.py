"""Any address of a contest that a person would paste works."""

import asyncio

import pytest

from bots.client.addresses import contest_url
from bots.entering import play_contest
from oracle_server.contests.audit.reading import opened, verify_file
from tests.support.organising import organise

ENDINGS = ["/", "/entry", "/leaderboard?page=2", "/projector/", "/console/teams#x", "#enter", ". "]


async def test_every_page_of_a_contest_can_be_entered_and_verified(api):
    cup = await organise(api, base=2, length=1, games=1)
    short = cup.contest["short"]
    pasted = [
        *(cup.uri + ending for ending in ENDINGS),
        f"<{short}/>",
        short.removeprefix("http://"),
    ]
    for number, address in enumerate([*pasted, (await cup.enter())["self"]]):
        outcome = await play_contest(address, f"Team {number}", "first-consistent")
        assert (outcome.watch_url, outcome.tally.solved) == (cup.uri, 1)
    await cup.post("/reveal")

    def verify(address):
        with opened(address) as file:
            return verify_file(file)["totals"]["entries"]

    for address in (f"{cup.uri}/projector/", f"{cup.uri}/audit", short):
        assert await asyncio.to_thread(verify, address) == len(pasted) + 2


def test_an_address_from_the_projector_gets_its_scheme_back():
    assert str(contest_url("example.org/c/78f59254")) == "https://example.org/c/78f59254"


@pytest.mark.parametrize("root", ["", "/mastermind"])
async def test_a_slash_too_many_is_redirected_within_the_server(serve, root):
    api = await serve(public_url=f"https://example.org{root}")
    route = "/contest/" + (await api.new_contest())["self"][-22:]
    for method, path, tidy in [
        ("GET", f"{route}/?page=1", f"{route}?page=1"),
        ("GET", f"{root}{route}/projector/", f"{route}/projector"),
        ("GET", f"{route}).", route),
        ("POST", f"{route}//entry", f"{route}/entry"),
    ]:
        response = await api.request(method, path)
        assert (response.status, response.headers["Location"]) == (308, root + tidy)
    assert (await api.request("GET", f"{api.url}//elsewhere.example/")).status == 404
