"""Pins a release: `python -m tests.release.pin CHECKOUT` fills a folder named after its commit.

It runs that checkout's own commands, and reaches its server only over HTTP. Every secret that it
saves belongs to a server which existed for these few seconds.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from aiosmtpd.controller import Controller

from tests.release import scenes

HERE = Path(__file__).parent


class Release:
    def __init__(self, checkout):
        self.checkout = checkout
        inherited = {name: value for name, value in os.environ.items() if "ORACLE_" not in name}
        ours = {"PYTHONPATH": checkout, "NO_PROXY": "*"}
        ours |= {"ORACLE_FACTORY_ALLOW": "127.0.0.1", "ORACLE_PUSH_ALLOW": "127.0.0.1"}
        self._options = {"cwd": checkout, "env": inherited | ours, "text": True}

    def run(self, *command):
        return subprocess.check_output(list(map(str, command)), **self._options)

    @contextmanager
    def serving(self, *command, **variables):
        """Yields the address that the program announces."""
        command = [sys.executable, *map(str, command)]
        options = self._options | {"env": self._options["env"] | variables}
        with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
            try:
                yield process.stdout.readline().split()[-1]
            finally:
                process.terminate()


@contextmanager
def mail_server(mailbox):
    """Yields its gateway's URL."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(mailbox, "127.0.0.1", port)
    server.start()
    try:
        yield f"mailto://127.0.0.1:{port}?from=contests@example.org"
    finally:
        server.stop()


def save(file, content):
    """With each of its items on a line."""
    items = content if isinstance(content, list) else [{key: content[key]} for key in content]
    lines = [json.dumps(item, ensure_ascii=False, separators=(",", ":")) for item in items]
    text = "[\n{}\n]\n" if isinstance(content, list) else "{{\n{}\n}}\n"
    lines = lines if isinstance(content, list) else [line[1:-1] for line in lines]
    file.write_text(text.format(",\n".join(lines)), "utf-8")


def saved_by_a_bot(release, contest, folder):
    """The one file that it keeps for a ranked entry."""
    bot = ["enter", contest, "--team", "Wasps", "--strategy", "knuth", "--state-dir", folder]
    release.run(sys.executable, "-m", "bots.cli", *bot)
    [file] = folder.iterdir()
    return {"file": file.name, "text": file.read_text()}


def pin(release, folder, scratch):
    data, mailbox = ["--data-dir", scratch / "data"], scenes.Mailbox()
    [starter_oracle] = Path(release.checkout).glob("oracle_server/**/starter_oracle.py")
    with (
        mail_server(mailbox) as gateway,
        release.serving(
            "-m", "oracle_server", "--port", 0, *data, ORACLE_EMAIL_GATEWAY=gateway
        ) as origin,
        release.serving(starter_oracle, 0) as factory,
    ):
        scene = scenes.Scene(origin)
        scenes.add_open_contests(scene)
        scenes.add_closed_contests(scene)
        scenes.add_course(scene, mailbox, (scratch / "data/admin-token").read_text().strip())
        scenes.add_hosted_contests(scene)
        scenes.add_factory_contest(scene, factory)
        scenes.add_games(scene)
        scenes.add_players(scene)
        scene.contest("ladder", preset="ladder", **scenes.BOARD, games=3)

        kept, contests = scene.kept, scene.kept["contests"]
        kept["entry_key"] = saved_by_a_bot(release, contests["frozen"], scratch / "keys")
        kept["team_token"] = saved_by_a_bot(release, contests["ladder"], scratch / "tokens")
        save(folder / "replies.json", scene.replies())
        kept["grades"] = scene.download(contests["course"] + "/grades.csv").decode()
        save(folder / "kept.json", kept)
        for name, contest in (("audit", "revealed"), ("audit-of-a-final", "final")):
            (folder / f"{name}.json").write_bytes(scene.download(contests[contest] + "/audit"))
        release.run(sys.executable, "-m", "oracle_server", "backup", scratch / "backup.zip", *data)
    shutil.copyfile(scratch / "backup.zip", folder / "backup.zip")
    save(HERE / "interface.json", json.loads(release.run(sys.executable, HERE / "interface.py")))


if __name__ == "__main__":
    release = Release(str(Path(sys.argv[1]).resolve()))
    folder = HERE / release.run("git", "rev-parse", "--short=7", "HEAD").strip()
    folder.mkdir()  # a release is pinned once
    with tempfile.TemporaryDirectory() as scratch:
        pin(release, folder, Path(scratch))
