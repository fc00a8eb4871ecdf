"""The life of one server, as a real process."""

import resource
import signal
import socket
import stat
import urllib.request
from contextlib import suppress

import psutil
import pytest
from yarl import URL

from oracle_server.database.private.layout import TEMPORARY_ROOT, Layout
from tests.support.processes import (
    PATIENCE_SECONDS,
    SERVER,
    call,
    complaint_of,
    eventually,
    is_alive,
    postgres_processes,
    postmaster,
    status_of,
)

CLASSIC = {"base": 6, "length": 4}


def connect_to(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=PATIENCE_SECONDS)


def read_to_the_end(connection):
    received = b""
    with suppress(ConnectionResetError):
        while chunk := connection.recv(65536):
            received += chunk
    return received


@pytest.mark.usefixtures("used_data_dir")
def test_a_signal_ends_streams_requests_and_postgresql_cleanly(start_server):
    server = start_server(fresh=True)
    contest = call(f"{server.url}/newcontest", CLASSIC | {"games": 1})
    family = server.descendants()

    with (
        urllib.request.urlopen(f"{contest['leaderboard']}/events") as stream,
        connect_to(server) as dawdler,
    ):
        dawdler.sendall(b"POST /neworacle HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{")
        assert server.stop() == 0
        assert b"event:" in stream.read()  # a stream that was cut off would raise

    assert family
    assert not any(map(is_alive, family))
    assert not list(TEMPORARY_ROOT.glob(f"{Layout(server.data_dir).tag}*"))
    assert "Traceback" not in server.log


@pytest.mark.usefixtures("used_data_dir")
def test_after_kill_9_the_next_start_replaces_the_orphan_and_keeps_data_and_token(start_server):
    server = start_server()
    oracle = call(f"{server.url}/neworacle", CLASSIC | {"oracle_type": "evil"})["self"]
    call(oracle, {"submission": [0, 0, 1, 1]})
    before, orphan = call(oracle), postmaster(server.data_dir)
    token_file = server.data_dir / "admin-token"
    token = token_file.read_text()

    server.kill()
    assert is_alive(orphan)
    server.start()

    assert not is_alive(orphan)
    assert call(oracle) == before
    assert token_file.read_text() == token
    assert stat.S_IMODE(token_file.stat().st_mode) == 0o600
    assert token.strip() not in server.log


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGKILL], ids=lambda s: s.name)
def test_a_first_start_that_is_interrupted_does_not_spoil_the_next(launch_server, stop_signal):
    server = launch_server(fresh=True)
    eventually(lambda: list(server.data_dir.glob("postgres*/PG_VERSION")), "initdb to begin")

    server.stop(stop_signal)
    assert "Traceback" not in server.log
    server.start()

    assert status_of(f"{server.url}/healthz") == 200
    assert [path.name for path in server.data_dir.iterdir() if path.is_dir()] == ["postgres"]


@pytest.mark.usefixtures("used_data_dir")
def test_a_server_keeps_its_folder_from_another_and_outlives_its_postgresql(start_server):
    server = start_server()
    complaint = complaint_of(*SERVER, "--data-dir", server.data_dir, "--port", server.port)
    assert f"Another oracle-server is using the data folder {server.data_dir}" in complaint
    oracle = call(f"{server.url}/neworacle", CLASSIC)["self"]
    victims = postgres_processes(server.data_dir)

    for victim in victims:
        with suppress(psutil.NoSuchProcess):
            victim.kill()
    server.wait_for_line("PostgreSQL has died")

    eventually(lambda: status_of(oracle) == 200)
    assert server.stop() == 0


def test_half_sent_headers_and_idle_connections_are_closed(start_server, database_url):
    server = start_server(ORACLE_DATABASE_URL=database_url, ORACLE_SLOW_REQUEST_SECONDS=1)
    whole, half = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n", b"GET /healthz HTTP/1.1\r\nHo"
    expected_replies = {b"": 0, half: 0, whole: 1, whole + half: 1}
    connections = {}
    for sent in expected_replies:
        connections[sent] = connect_to(server)
        connections[sent].sendall(sent)

    for sent, connection in connections.items():
        with connection:
            assert read_to_the_end(connection).count(b"HTTP/1.1 ") == expected_replies[sent]


def test_no_log_shows_a_private_uri_even_from_a_malformed_request(start_server, database_url):
    server = start_server(ORACLE_DATABASE_URL=database_url, ORACLE_ACCESS_LOG="on")
    oracle = URL(call(f"{server.url}/neworacle", CLASSIC)["self"])
    call(str(oracle), {"submission": [0, 0, 1, 1]})

    for request in (f"GET {oracle.path} HTTP/9\r\n\r\n", f"GET / HTTP/1.1\r\n{oracle}\0\r\n\r\n"):
        with connect_to(server) as connection:
            connection.sendall(request.encode())
            assert b" 400 " in read_to_the_end(connection)
    server.stop()

    assert "POST /oracle/{" in server.log
    assert oracle.name not in server.log
    assert "Traceback" not in server.log


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux shows another's limits")
def test_the_server_raises_a_low_limit_on_open_files(start_server, database_url):
    with_few_files = ("sh", "-c", 'ulimit -Sn 256 && exec "$@"', "sh", *SERVER)

    server = start_server("serve", "--database-url", database_url, command=with_few_files)

    soft, hard = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
    assert soft == min(hard, 65_536)


def test_the_demo_is_played_by_real_bots_that_stop_with_the_server(start_server, database_url):
    server = start_server("--demo", ORACLE_DATABASE_URL=database_url)
    contest = call(server.wait_for_line(r"Watch the demo contest at (\S+)\n")[1])

    eventually(lambda: len(call(contest["leaderboard"])["ranked"]) > 1, "the bots to enter")
    family = server.descendants()

    assert server.stop() == 0
    eventually(lambda: not any(map(is_alive, family)), "the bots to stop")
    assert "Traceback" not in server.log
