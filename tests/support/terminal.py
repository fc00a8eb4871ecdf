"""Where a newcomer pastes the commands from a contest's page."""

import asyncio
import html
import re
import sys
from pathlib import Path


class Terminal:
    """An empty folder, and a PATH with nothing but Python."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "bin").mkdir()
        # Linked from outside its virtual environment, Python has none of our packages.
        (folder / "bin/python3").symlink_to(Path(sys.executable).resolve())

    async def command_on_page(self, api, contest, ending="py"):
        page = await api.page(contest["self"])
        pattern = f'id="starter-{ending}".*?<code>(.*?)</code>'
        return html.unescape(re.sub("<.*?>", "", re.search(pattern, page, re.DOTALL)[1]))

    async def run(self, command, **variables):
        shell = await asyncio.create_subprocess_shell(
            command,
            cwd=self.folder,
            env={"PATH": str(self.folder / "bin"), "LC_ALL": "C.UTF-8", **variables},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        output, _ = await shell.communicate()
        return shell.returncode, output.decode()

    @property
    def bot(self):
        [file] = self.folder.glob("bot-*.py")
        return file
