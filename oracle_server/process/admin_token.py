"""The admin token's file, which an operator may also write with any editor."""

import re
from pathlib import Path

from oracle_server.base.data_folder import kept_secret
from oracle_server.base.errors import OperatorError

SHORTEST_TOKEN = 16

_is_plain_line = re.compile(r"[ -~]*").fullmatch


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
