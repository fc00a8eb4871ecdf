"""A contest's address, from whatever a person has pasted."""

import re

from yarl import URL

from bots.client.connection import Connection, http_url
from bots.protocol.contests import ContestBasics, EntryBasics

_AROUND = " \t\r\n<>()\"'.,;"
_contest_in = re.compile(r".*/contest/[\w-]{22}(?=/)", re.ASCII).match
_is_entry = re.compile(r".*/entry/[\w-]{22}/?").fullmatch
_is_ours = re.compile(r"/(c/\w|(contest|entry)/[\w-]{22})").search
# The projector leaves out https://, and people leave out http:// before a machine in the room.
_is_nearby = re.compile(r"(localhost|[\d.]+|[^/]+:\d+)(/|$)").match


def contest_url(pasted: str) -> URL:
    """Any page of a contest will do, such as its leaderboard, its projector or its console."""
    text = pasted.strip(_AROUND)
    if "://" not in text and _is_ours(text):
        text = f"{'http' if _is_nearby(text) else 'https'}://{text}"
    url = http_url(text)
    page = _contest_in(url.path)
    return url.with_path(page[0]) if page else url.with_fragment(None)


async def find_contest(connection: Connection, url: URL) -> tuple[ContestBasics, URL]:
    """With its own address. That of an entry in it will do too."""
    if _is_entry(url.path):
        url = http_url((await connection.fetch(EntryBasics, url))["contest"], url)
    return await connection.fetch(ContestBasics, url), url
