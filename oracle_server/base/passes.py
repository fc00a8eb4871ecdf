"""Passes that stand in for a token for a while, and do not give it away. No server stores one."""

import hmac
import time
from datetime import timedelta


def issue_pass(token: str, purpose: str, lifetime: timedelta) -> str:
    return _signed(token, purpose, str(int(time.time() + lifetime.total_seconds())))


def is_valid_pass(text: str, token: str, purpose: str) -> bool:
    expiry = text.partition("-")[0]
    return (
        text.isascii()
        and hmac.compare_digest(text, _signed(token, purpose, expiry))
        and time.time() < int(expiry)
    )


def _signed(token: str, purpose: str, expiry: str) -> str:
    digest = hmac.digest(token.encode(), f"{purpose} {expiry}".encode(), "sha256")
    return f"{expiry}-{digest[:16].hex()}"
