"""Gets at a record, whether in a file, in a pipe or on a server."""

import asyncio
import gzip
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from bots.client.errors import ContestError
from bots.client.records import download_record
from oracle_server.base.errors import OperatorError

_GZIP_SIGNATURE = b"\x1f\x8b"


@contextmanager
def opened(source: str) -> Iterator[IO[bytes]]:
    """A file that can be read more than once. `-` is the standard input."""
    with ExitStack() as stack:

        def copy_of(original: IO[bytes] | gzip.GzipFile) -> IO[bytes]:
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(original, copy)
            return copy

        file: IO[bytes]
        try:
            if source.lower().startswith(("http://", "https://")):
                file = stack.enter_context(tempfile.TemporaryFile())
                asyncio.run(download_record(source, file))
            else:
                file = sys.stdin.buffer if source == "-" else Path(source).open("rb")  # noqa: SIM115
                stack.enter_context(file)
                file = file if file.seekable() else copy_of(file)
            file.seek(0)
            if file.read(2) == _GZIP_SIGNATURE:
                file.seek(0)
                file = copy_of(gzip.GzipFile(fileobj=file, mode="rb"))
        except ContestError as error:
            raise OperatorError(str(error)) from None
        except (OSError, EOFError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise OperatorError(f"Cannot read {source}: {reason}.") from None
        yield file
