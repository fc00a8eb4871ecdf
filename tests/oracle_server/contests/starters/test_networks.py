"""starter.py and oracle-bot on a laptop that is not ours, in a network that loses replies."""

import asyncio
import shlex
import ssl
import subprocess
from base64 import b64encode
from contextlib import suppress

import pytest
from aiohttp import web

from oracle_server.contests.entering import resuming
from tests.support.nginx import free_port
from tests.support.processes import BOT, run_command
from tests.support.programs import program
from tests.support.proxy import start_proxy
from tests.support.terminal import Terminal

REMEDY = "On a Mac, run Install Certificates.command"


@pytest.fixture
def terminal(tmp_path):
    return Terminal(tmp_path)


async def fetch_starter(api, contest, terminal):
    text = await (await api.request("GET", f"{contest['self']}/starters/starter.py")).text()
    (terminal.folder / "bot-1.py").write_text(text)


@pytest.fixture(params=["starter.py", "oracle-bot"])
def enter(request, terminal):
    """Runs either client, and returns its status and all of its output."""

    async def run(api, contest, *options, team="Ants", practice=False, **variables):
        if request.param == "starter.py":
            await fetch_starter(api, contest, terminal)
            words = ["python3", "bot-1.py", team, *options, *["--ranked"] * (not practice)]
            return await terminal.run(shlex.join(words), **variables)
        words = ["enter", contest["self"], "--team", team, *options, *["--practice"] * practice]
        words += ["--strategy", "first-consistent", "--state-dir", terminal.folder]
        done = await asyncio.to_thread(run_command, *BOT, *words, NO_PROXY="", **variables)
        return done.returncode, done.stdout + done.stderr

    return run


async def test_each_first_reply_is_lost_and_nothing_counts_twice(api, aiohttp_server, enter):
    seen = set()

    async def lose(request, reply):
        if (request.method, request.path) not in seen:
            seen.add((request.method, request.path))
            request.transport.abort()

    proxy, passed = await start_proxy(aiohttp_server, api, lose)
    contest = await api.new_contest(base=3, length=2, games=9, codes="all")
    for practice in (True, False):
        seen.clear()
        status, output = await enter(api, contest, practice=practice, HTTP_PROXY=proxy)
        assert (status, "Solved 9 of 9" in output) == (0, True), output
    assert "/guesses" in passed
    board = await api.get(contest["leaderboard"])
    assert (len(board["ranked"]), len(board["training"])) == (1, 1)
    assert await api.database.fetchval("SELECT count(*) FROM entries") == 2


async def test_a_reply_that_never_comes_and_a_gateways_error_are_outlasted(
    api, aiohttp_server, enter
):
    batches, is_over = [], asyncio.Event()

    async def meddle(request, reply):
        if request.path == "/guesses":
            batches.append(await request.read())
            if len(batches) == 1:
                await is_over.wait()
            return web.Response(status=502, text="<h1>Bad gateway") if len(batches) == 2 else None
        return None

    proxy, _ = await start_proxy(aiohttp_server, api, meddle)
    contest = await api.new_contest(base=3, length=2)
    status, output = await enter(api, contest, HTTP_PROXY=proxy)
    is_over.set()
    assert (status, "Solved 3 of 3" in output) == (0, True), output
    assert batches[0] == batches[1] == batches[2]


async def test_a_random_guess_that_was_stored_but_refused_is_sent_unchanged(
    api, aiohttp_server, terminal
):
    batches = []

    async def refuse_first(request, reply):
        if request.path == "/guesses":
            batches.append(await request.read())
            away = {"status": 503, "error": "database_away", "message": "Away.", "retry_after": 0}
            return web.json_response({"results": [away] * 20}) if len(batches) == 1 else None
        return None

    proxy, _ = await start_proxy(aiohttp_server, api, refuse_first)
    await fetch_starter(api, await api.new_contest(base=5, length=1, games=20), terminal)
    line = "    guess = [0] * length\n"
    at_random = "    return secrets.choice([[d] for d in range(base) if [d] not in "
    at_random += "[turn.guess for turn in history]])\n"
    terminal.bot.write_text(terminal.bot.read_text().replace(line, at_random))
    status, output = await terminal.run("python3 bot-1.py Ants", HTTP_PROXY=proxy)
    assert (status, "Solved 20 of 20" in output, batches[0] == batches[1]) == (0, True, True)


async def test_resuming_reads_no_game_alone_and_keeps_its_connection(
    api, aiohttp_server, enter, monkeypatch
):
    monkeypatch.setattr(resuming, "GUESSES_IN_A_REPLY", 30)
    connections = set()

    async def note(request, reply):
        connections.add(request.transport)

    proxy, passed = await start_proxy(aiohttp_server, api, note)
    contest = await api.new_contest(base=8, length=2, games=64, ranked_entry="latest")
    entry = await api.enter(contest, team_token="ours")
    await api.batch(*((uri, [0, 0], 1) for uri in entry["oracle_URIs"]))
    options = "--version", "1", "--team-token", "ours"
    status, output = await enter(api, contest, *options, HTTP_PROXY=proxy)
    assert (status, "Solved 64 of 64" in output) == (0, True), output
    assert any(path.endswith("/open-games") for path in passed)
    assert not any(path.startswith("/oracle/") for path in passed)
    assert len(connections) <= 3  # one, unless a busy machine makes a reply late


async def test_open_games_come_in_pages_and_leave_out_the_others(api, monkeypatch):
    monkeypatch.setattr(resuming, "GUESSES_IN_A_REPLY", 3)
    entry = await api.enter(await api.new_contest(games=7, oracle_type="evil", max_guesses=5))
    uris = entry["oracle_URIs"]
    for uri, count in zip(uris, (4, 0, 1, 5, 2, 1, 0), strict=True):
        for _ in range(count):
            await api.guess(uri, [0, 0, 1, 1])
    pages, page = [], entry["open_games"]
    while page:
        reply = await api.get(page)
        pages.append([uris.index(game["self"]) for game in reply["games"]])
        for game in reply["games"]:
            assert game["guesses"] == (await api.get(game["self"]))["guesses"]
        page = reply["next"]
    assert pages == [[0], [2, 4], [5]]


async def test_a_name_that_a_windows_pipe_cannot_hold_does_not_end_the_run(api, enter):
    contest = await api.new_contest(base=2, length=1, ranked_entry="latest")
    await api.enter(contest, "Łódź", practice=True, team_token="ours")
    options = "--team-token", "ours"
    status, output = await enter(api, contest, *options, team="Łódź", PYTHONIOENCODING="ascii")
    assert (status, "Solved 3 of 3" in output) == (0, True), output


@pytest.fixture
async def secure(serve, aiohttp_server, tmp_path):
    """A server behind TLS, and the file with its certificate."""
    certificate, key, port = tmp_path / "root.pem", tmp_path / "key.pem", free_port()
    command = [program("openssl"), "req", "-x509", "-nodes", "-subj", "/CN=127.0.0.1"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    await asyncio.to_thread(subprocess.run, command, check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    api = await serve(public_url=f"https://127.0.0.1:{port}")
    await start_proxy(aiohttp_server, api, port=port, ssl=context)
    return api, str(certificate)


async def test_a_missing_root_certificate_gets_its_remedy(secure, enter):
    api, _ = secure
    status, output = await enter(api, await api.new_contest())
    assert (status, REMEDY in output, "Traceback" in output) == (1, True, False), output


async def test_so_it_does_when_an_oracle_is_checked(secure):
    api, _ = secure
    origin = (await api.new_contest())["self"].partition("/contest/")[0]
    done = await asyncio.to_thread(run_command, *BOT, "check-oracle", f"{origin}/neworacle")
    assert (done.returncode, "SSL_CERT_FILE" in done.stdout + done.stderr) == (1, True)


async def test_the_pages_command_leads_to_the_remedy_where_only_curl_has_the_root(secure, terminal):
    api, certificate = secure
    (terminal.folder / "bin/curl").symlink_to(program("curl"))
    command = await terminal.command_on_page(api, await api.new_contest())
    status, output = await terminal.run(command, CURL_CA_BUNDLE=certificate)
    assert (status, REMEDY in output, "Traceback" in output) == (1, True, False), output
    terminal.bot.unlink()
    (terminal.folder / "bin/curl").unlink()
    status, output = await terminal.run(command, SSL_CERT_FILE=certificate)
    assert (status, "Solved 3 of 3" in output) == (0, True), output


async def test_the_starter_tunnels_through_a_proxy_with_a_password(secure, terminal):
    api, certificate = secure
    contest, asked = await api.new_contest(), []
    port = int(contest["self"].split("/")[2].partition(":")[2])

    async def carry(reader, writer):
        with suppress(ConnectionError):
            while chunk := await reader.read(2**16):
                writer.write(chunk)
        writer.close()

    async def tunnel(reader, writer):
        asked.append(await reader.readuntil(b"\r\n\r\n"))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    await fetch_starter(api, contest, terminal)
    async with await asyncio.start_server(tunnel, "127.0.0.1") as proxy:
        address = "http://ada:p%40ss@{}:{}/".format(*proxy.sockets[0].getsockname())
        variables = {"HTTPS_PROXY": address, "SSL_CERT_FILE": certificate}
        status, output = await terminal.run("python3 bot-1.py Ants", **variables)
    assert (status, "Solved 3 of 3" in output) == (0, True), output
    assert asked[0].startswith(f"CONNECT 127.0.0.1:{port} ".encode())
    assert b64encode(b"ada:p@ss") in asked[0]
