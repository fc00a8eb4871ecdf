"""The real server's verdicts, as clients of every kind see them on the wire."""

import json
import socket
import time
from email.utils import parsedate_to_datetime
from http.client import parse_headers

from aiohttp import web
from yarl import URL

from oracle_server.app import create_app
from oracle_server.web.keys import SETTINGS
from tests.support.processes import call


def exchange(server, *requests):
    """Sends them all at once, and reads replies until the server closes the connection."""
    replies = []
    with socket.create_connection(("127.0.0.1", server.port), 30) as connection:
        connection.sendall(b"".join(requests))
        with connection.makefile("rb") as stream:
            while status_line := stream.readline():
                headers = parse_headers(stream)
                body = json.loads(stream.read(int(headers["Content-Length"])))
                replies.append((status_line.decode().strip(), headers, body))
    return replies


def test_a_canned_verdict_is_the_ordinary_one_and_unusual_requests_get_that(start_server):
    server = start_server()
    game = URL(
        call(f"{server.url}/neworacle", {"base": 6, "length": 4, "oracle_type": "evil"})["self"]
    )

    def guess(version="1.1", header="X: y", **fields):
        body = json.dumps({"submission": [0, 0, 0, 0], **fields})
        head = f"POST {game.path} HTTP/{version}\r\nHost: here\r\n{header}\r\n"
        return f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()

    canned, warned, again, last = exchange(
        server, guess(), guess(attemp=2), guess(), guess(header="Connection: close")
    )
    [old] = exchange(server, guess("1.0"))

    verdict = {"full_match_count": 0, "partial_match_count": 0}
    assert "attempt" in warned[2].pop("warnings")[0]
    for status_line, headers, body in (canned, warned, again, last, old):
        assert (status_line[-6:], body) == ("200 OK", verdict)
        assert headers["Content-Type"] == "application/json"
        assert abs(parsedate_to_datetime(headers["Date"]).timestamp() - time.time()) < 60
    assert ["Server" in reply[1] for reply in (canned, warned, again)] == [False, True, False]
    assert (last[1]["Connection"], old[0][:8]) == ("close", "HTTP/1.0")


async def test_a_servers_own_middleware_can_change_a_verdict(api, aiohttp_server):
    @web.middleware
    async def marking(request, handler):
        (response := await handler(request)).headers["Mark"] = "ours"
        return response

    (app := create_app(api.app[SETTINGS])).middlewares.append(marking)
    server, path = await aiohttp_server(app), URL(await api.new_oracle(oracle_type="evil")).path
    for origin, headers in ((api.url, set()), (server.make_url(""), {"Mark", "Server"})):
        async with api.session.post(f"{origin}{path}", json={"submission": [0] * 4}) as reply:
            assert (reply.status, reply.headers.keys() & {"Mark", "Server"}) == (200, headers)
