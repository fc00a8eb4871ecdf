"""Long work in a process of its own, which ends with whoever waits for it."""

import asyncio
import sys
from asyncio.subprocess import PIPE
from typing import IO


async def run_apart(module: str, given: bytes | IO[bytes]) -> tuple[int, bytes]:
    """Calls the module's `main` with that as its input. Returns its status and its output."""
    stdin, sent = (PIPE, given) if isinstance(given, bytes) else (given, None)
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", f"from {module} import main; main()"),
        stdin=stdin,
        stdout=PIPE,
        start_new_session=True,  # Ctrl-C must not pass for the end of its work
    )
    try:
        output, _ = await process.communicate(sent)
        return await process.wait(), output
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
