"""The files in deploy/. With no systemd, the units' commands run under their call filters."""

import os
import re
import shlex
import ssl
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

import aiohttp
import pytest

from oracle_server.database.backup.archive import open_archive
from tests.support.hosting import STARTER, token_of
from tests.support.nginx import free_port, nginx, site_on_loopback
from tests.support.processes import (
    BOT,
    CHECKOUT,
    SERVER,
    clear_leftovers,
    environment,
    eventually,
    output_of,
    status_of,
)
from tests.support.programs import program
from tests.support.server import AS_BROWSER

DEPLOY = CHECKOUT / "deploy"
SERVICES = ["oracle-server.service", "oracle-judge@.service", "oracle-backup.service"]
HSTS = "Strict-Transport-Security"

_FILTERED = """
import errno, os, sys, pyseccomp as seccomp
rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
for name in sys.argv[1].split():
    if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
        rules.add_rule(seccomp.ALLOW, name)
rules.load()
os.execv(sys.argv[2], sys.argv[2:])
"""


def analyse(*arguments):
    command = [program("systemd-analyze"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True)


def calls_in(names):
    for name in names:
        if name.startswith("@"):
            listed = analyse("syscall-filter", name).stdout
            yield from calls_in(re.findall(r"^ +([@\w-]+)$", listed, re.MULTILINE))
        else:
            yield name


class Machine:
    """The units with their paths moved into a folder, and their port to a free one."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.data_dir = folder / "mastermind-oracle"

    def moved(self, text):
        text = text.replace("/opt/oracle/bin", str(Path(sys.executable).parent))
        text = text.replace("oracle-bot judge", "oracle-bot judge --language python")  # for speed
        return re.sub(r"\b9000\b", str(self.port), text).replace("/var/lib", str(self.folder))

    def values(self, unit, key):
        return re.findall(rf"^{key}=(.*)", self.moved((DEPLOY / unit).read_text()), re.MULTILINE)

    def start(self, unit, step=0, **variables):
        command = shlex.split(self.values(unit, "ExecStart")[step].replace("$$", "$"))
        calls = " ".join(calls_in(self.values(unit, "SystemCallFilter")[0].split()))
        variables |= dict(each.split("=") for each in self.values(unit, "Environment"))
        return subprocess.Popen(
            [sys.executable, "-c", _FILTERED, calls, *command],
            cwd=next(iter(self.values(unit, "WorkingDirectory")), "/"),
            env=environment(**variables),
        )


@pytest.mark.parametrize("unit", SERVICES)
def test_each_unit_is_exposed_3_or_less(unit):
    analyse("security", "--offline=yes", "--threshold=30", DEPLOY / unit)


def test_systemd_understands_every_line(tmp_path):
    units = [tmp_path / name for name in (*SERVICES, "oracle-backup.timer")]
    for unit in units:
        unit.write_text(Machine(tmp_path).moved((DEPLOY / unit.name).read_text()))
    assert str(tmp_path) not in analyse("verify", *units).stderr


@pytest.mark.parametrize("command", [SERVER, BOT])
def test_both_commands_tell_their_version(command):
    assert output_of(*command, "--version") == f"mastermind-oracle {version('mastermind-oracle')}\n"


async def test_only_an_https_address_gets_hsts(serve):
    proxied, secure = await serve(trusted_proxies="127.0.0.1"), {"X-Forwarded-Proto": "https"}
    assert HSTS in (await proxied.request("GET", "/", headers=secure)).headers
    assert HSTS not in (await proxied.request("GET", "/")).headers
    plain = await serve(public_url="http://example.org")
    assert HSTS not in (await plain.request("GET", "/", headers=secure)).headers


def certify(folder):
    certificate, key = folder / "fullchain.pem", folder / "privkey.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ("-addext", "subjectAltName=IP:127.0.0.1")
    output_of(program("openssl"), *request.split(), *names, "-out", certificate, "-keyout", key)
    return ssl.create_default_context(cafile=certificate)


async def test_the_server_a_judge_the_proxy_and_the_backup_work_together(sandbox, tmp_path):
    machine, http_port, https_port = Machine(tmp_path), free_port(), free_port()
    public, trusted = f"https://127.0.0.1:{https_port}", certify(tmp_path)
    site = machine.moved(site_on_loopback(http_port, https_port))
    site = site.replace("/etc/letsencrypt/live/example.org", str(tmp_path))
    with ExitStack() as stack:

        def keep_running(unit, **variables):
            stack.callback(stack.enter_context(machine.start(unit, **variables)).terminate)

        stack.callback(clear_leftovers, machine.data_dir)
        stack.enter_context(nginx(tmp_path, site.replace("https://example.org", public)))
        keep_running("oracle-server.service", ORACLE_PUBLIC_URL=public)
        eventually(lambda: status_of(f"http://127.0.0.1:{machine.port}/healthz") == 200)
        [credential] = machine.values("oracle-judge@.service", "LoadCredential")
        name, source = credential.split(":")
        (tmp_path / name).write_text(token := Path(source).read_text())  # noqa: ASYNC240
        keep_running("oracle-judge@.service", CREDENTIALS_DIRECTORY=tmp_path)

        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=trusted)) as session:
            await assert_is_safe(session, f"http://127.0.0.1:{http_port}", public)
            await assert_a_bot_is_played(session, public, token.strip())
        assert_backups_rotate(machine)


async def assert_is_safe(session, plain, public):
    async with session.get(f"{plain}/newcontest", headers=AS_BROWSER) as page:
        assert (page.status, str(page.url)) == (200, f"{public}/newcontest")
        assert page.headers[HSTS] == "max-age=31536000"
    for path in ("/metrics", "/metrics/", "//metrics"):
        async with session.get(public + path) as metrics:
            assert metrics.status == 403


async def assert_a_bot_is_played(session, public, token):
    wanted = {"play": "hosted", "base": 4, "length": 2, "games": 3}
    as_operator = {"Authorization": f"Bearer {token}"}
    async with session.post(f"{public}/newcontest", json=wanted, headers=as_operator) as created:
        contest = await created.json()
    form = aiohttp.FormData({"team_name": "Ants", "team_token": token_of("Ants")})
    form.add_field("source", STARTER.encode(), filename="bot.py")
    async with session.get(f"{contest['leaderboard']}/events") as stream:
        async with session.post(f"{contest['self']}/bots", data=form) as handed_in:
            assert handed_in.status == 202
        async for line in stream.content:
            if b"Ants" in line:
                async with session.get(contest["leaderboard"]) as standings:
                    if [row["solved"] for row in (await standings.json())["ranked"]] == [3]:
                        return
    raise AssertionError("the stream ended")


def assert_backups_rotate(machine):
    (folder := machine.folder / "mastermind-oracle-backups").mkdir()
    old = [folder / f"daily-2020-01-{day}.zip" for day in range(10, 30)]
    for file in (*old, folder / "by-hand.zip"):
        file.touch()
    for schema, days in ((3, 14), (10, 13)):
        (file := machine.data_dir / f"before-upgrade-from-schema-{schema}.zip").touch()
        os.utime(file, (made_at := time.time() - days * 86_400 - 60, made_at))

    assert [machine.start("oracle-backup.service", step).wait() for step in range(3)] == [0] * 3

    assert list(machine.data_dir.glob("*.zip")) == [file]
    *kept, newest = sorted(folder.iterdir())
    assert kept == [folder / "by-hand.zip", *old[-13:]]
    with open_archive(newest) as archive:
        assert {table.name: table.rows for table in archive.manifest.tables}["games"] == 3
