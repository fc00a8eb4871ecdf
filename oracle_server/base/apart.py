"""Long work in a process of its own, which ends with whoever waits for it."""

import asyncio
import sys
from asyncio.subprocess import PIPE
from typing import IO


async def run_apart(module: str, given: IO[bytes]) -> tuple[int, bytes]:
    """Calls the module's `main` with that file as its input. Returns its status and its output."""
    given.seek(0)
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", f"from {module} import main; main()"),
        stdin=given,
        stdout=PIPE,
        start_new_session=True,  # Ctrl-C must not pass for the end of its work
    )
    try:
        output, _ = await process.communicate()
        return await process.wait(), output
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
