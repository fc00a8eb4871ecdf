"""Two servers under a sub-path, behind nginx."""

import json
import re

import aiohttp
import pytest
from yarl import URL

from tests.support.nginx import free_port, nginx, site_on_loopback
from tests.support.processes import BOT, call, eventually, output_of, status_of
from tests.support.server import AS_BROWSER


def under_a_path(port, servers, strips_the_path):
    """Without TLS, which the test of the deployment covers."""
    site = re.sub(r"ssl_.*| ssl http2", "", site_on_loopback(free_port(), port))
    upstream = "".join(f"server 127.0.0.1:{server.port};" for server in servers)
    site = site.replace("server 127.0.0.1:9000;", upstream)
    site = site.replace("= /metrics", "= /mastermind/metrics")
    if strips_the_path:
        return site.replace("/ {", "/mastermind/ {").replace("//oracle;", "//oracle/;")
    return site.replace("/ {", "/mastermind {")


@pytest.fixture
def site(launch_server, database_url):
    """The public URL, and the servers behind it."""
    public_url = f"http://127.0.0.1:{free_port()}/mastermind"
    options = ("--database-url", database_url, "--public-url", public_url)
    variables = {"ORACLE_TRUSTED_PROXIES": "127.0.0.1", "ORACLE_ACCESS_LOG": "on"}
    servers = [launch_server(*options, **variables) for _ in range(2)]
    return public_url, [server.wait_until_serving() for server in servers]


def uris_in(reply):
    return re.findall(r'"(https?://[^"]*)"', json.dumps(reply))


async def follow_every_link(session, public_url):
    """Returns the paths of all pages and assets that can be reached from the home page."""
    origin, seen, waiting = public_url.removesuffix("/mastermind"), set(), {"/mastermind"}
    while waiting:
        seen.add(path := waiting.pop())
        assert path.startswith("/mastermind")
        async with session.get(origin + path, headers=AS_BROWSER) as response:
            assert response.status == (401 if path.endswith("/console") else 200), path
            assert str(response.url).startswith(public_url)
            if response.content_type == "text/html":
                links = re.findall(r'(?:href|src|data-events)="(/[^"#]*)', await response.text())
                waiting |= set(links) - seen
    return seen


async def read_until(stream, text):
    async for line in stream.content:
        if text in line.decode():
            return
    raise AssertionError(f"the stream ended without {text!r}")


async def test_all_works_whether_nginx_passes_the_path_on_or_strips_it(site, tmp_path):
    public_url, servers = site
    for strips_the_path in (False, True):
        with nginx(tmp_path, under_a_path(URL(public_url).port, servers, strips_the_path)):
            eventually(lambda: status_of(f"{public_url}/healthz") == 200, "nginx")
            await assert_every_uri_redirect_asset_and_stream_works(public_url, tmp_path)
    for server in servers:
        assert re.search(r"POST \S*/guesses 200", server.log)


async def assert_every_uri_redirect_asset_and_stream_works(public_url, tmp_path):
    board = {"base": 4, "length": 3, "games": 5}
    async with aiohttp.ClientSession() as session:
        for route, made in (("neworacle", "oracle"), ("newcontest", "contest")):
            url = f"{public_url}/{route}"
            async with session.post(url, json=board, allow_redirects=False) as response:
                assert response.headers["Location"].startswith(f"/mastermind/{made}/")
        contest = call(f"{public_url}/newcontest", board)
        entry = call(contest["entry"], {"team_name": "Ants", "software_version": "1"})
        replies = [contest, entry, call(entry["self"]), call(entry["oracle_URIs"][0])]
        assert {uri.startswith(f"{public_url}/") for uri in uris_in(replies)} == {True}

        async with session.get(f"{contest['leaderboard']}/events") as stream:
            await read_until(stream, "Ants")
            options = ("--team", "Bees", "--strategy", "first-consistent", "--state-dir", tmp_path)
            output_of(*BOT, "enter", contest["self"], *options)
            await read_until(stream, "Bees")

        paths = await follow_every_link(session, public_url)

    assert any(".css" in path for path in paths)
    assert any("/leaderboard/events" in path for path in paths)
    assert status_of(f"{public_url}/metrics") == 403
    eventually(lambda: call(contest["leaderboard"])["ranked"][0]["solved"] == 5)
