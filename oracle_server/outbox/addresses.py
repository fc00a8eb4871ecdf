"""Addresses that can only mean one recipient.

Apprise splits a target at commas and spaces, takes what stands before a colon or an apostrophe for
a name, and `#word` or `@word` for a group or a contact. So only the plainest forms get through.
"""

import re
from collections.abc import Sequence

from oracle_server.base.errors import Refusal, invalid

_WORDS = r"[a-z0-9_-]+(\.[a-z0-9_-]+)*"
_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
_is_email = re.compile(
    rf"(?!-){_WORDS}(\+{_WORDS})?@({_LABEL}\.){{1,8}}[a-z]{{2,63}}", re.ASCII | re.IGNORECASE
).fullmatch
_is_phone_number = re.compile(r"\+[1-9][0-9]{9,13}").fullmatch
_PUNCTUATION = re.compile(r"[ ()./-]")


def email_address(text: str) -> str:
    if not _is_email(text):
        raise _invalid("should be one plain e-mail address, like ants@example.org")
    mailbox, _, domain = text.partition("@")
    return f"{mailbox}@{domain.lower()}"


def phone_number(text: str, prefixes: Sequence[str]) -> str:
    number = _PUNCTUATION.sub("", text)
    if not _is_phone_number(number):
        raise _invalid("should be a + and 10 to 14 digits with the country, like +1 202 555 0100")
    if not number.startswith(tuple("+" + prefix.lstrip("+") for prefix in prefixes)):
        raise _invalid(f"should begin with {' or '.join(prefixes)} on this server")
    return number


def recipient_key(address: str) -> str:
    """Equal for the spellings that commonly reach one mailbox, so that they share a throttle."""
    mailbox, at, domain = address.lower().partition("@")
    return mailbox.partition("+")[0].replace(".", "") + at + domain if at else address


def _invalid(wanted: str) -> Refusal:
    return invalid("address", "{field} {reason}.", reason=wanted)
