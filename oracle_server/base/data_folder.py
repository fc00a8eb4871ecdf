"""The data folder: the lock that gives it one user at a time, and the secrets kept in it."""

import fcntl
import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from oracle_server.base.errors import OperatorError

SHORTEST_TOKEN = 16

_is_plain_line = re.compile(r"[ -~]*").fullmatch


class FolderInUse(OperatorError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"Another oracle-server is using the data folder {folder}. "
            "Stop it first, or choose another folder with --data-dir."
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Holds the folder, making it if need be. The kernel lets go if this process is killed."""
    with _explaining_failure(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (folder / "lock").open("a")
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FolderInUse(folder) from None
        yield


def kept_secret(path: Path) -> str:
    """The secret in this file. The first caller makes one, which only its owner can read."""
    with _explaining_failure(path.parent):
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
                print(secrets.token_hex(24), file=draft, flush=True)
                os.fsync(draft.fileno())
                # A link appears whole or not at all, and of two racing servers one wins.
                with suppress(FileExistsError):
                    path.hardlink_to(draft.name)
        return path.read_text(encoding="utf-8-sig", errors="replace").strip()


@contextmanager
def _explaining_failure(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = "It is a file" if isinstance(error, FileExistsError) else error.strerror
        raise OperatorError(
            f"Cannot use {folder} as the data folder: {reason}. Choose another with --data-dir."
        ) from None


def read_admin_token(file: Path) -> str:
    """Makes the file if there is none."""
    if not _is_plain_line(token := kept_secret(file)):
        raise OperatorError(
            f"{file} should hold one line of ASCII text, saved as UTF-8. Mend it, or delete it to "
            "get a new token."
        )
    if len(token) < SHORTEST_TOKEN:
        raise OperatorError(
            f"The token in {file} has fewer than {SHORTEST_TOKEN} characters. "
            "Lengthen it, or delete the file to get a new token."
        )
    return token
