"""Asks a contest for an entry, with the secrets that let a bot come back to it."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

from yarl import URL

from bots.client.connection import Connection, json_body
from bots.client.entry_keys import KeyFile, new_key, new_team_token
from bots.client.errors import ContestError, Refused
from bots.protocol.contests import ContestBasics, EntryBasics
from contest.competition.names import name_key

_HOW_TO_RESUME = (
    "To resume, use the very same address and --state-dir as before, or pass --entry-key the "
    "text of that run's file in {}."
)


async def apply(
    connection: Connection,
    contest: ContestBasics,
    entry_url: URL,
    state_dir: Path | None,
    notify: Callable[[str], None],
    **fields: Any,
) -> tuple[EntryBasics, KeyFile | None]:
    """The entry, and the file with its key. Secrets that `fields` lack are kept in `state_dir`."""
    team = name_key(fields["team_name"] or "") or fields["team_token"] or ""
    keeper = TokenKeeper(contest, entry_url, fields["team_name"], state_dir)
    token = fields["team_token"] = fields["team_token"] or await keeper.token()

    # Where the latest entry counts, the token resumes it. A saved key would too, but it would never
    # let the team go back to an earlier version.
    needs_key = fields["practice"] or not (contest["ranked_entry"] == "latest" and token)
    key_file = None
    if state_dir and needs_key and not fields["entry_key"]:
        identity = team, fields["software_version"], fields["practice"]
        key_file = KeyFile(state_dir, str(entry_url), *identity)
        fields["entry_key"] = await asyncio.to_thread(key_file.read_or_create)
    fields["entry_key"] = fields["entry_key"] or new_key()

    try:
        entry = await connection.fetch(EntryBasics, entry_url, json_body(**fields))
    except Refused as refusal:
        if key_file and refusal.error == "already_entered":
            raise ContestError(f"{refusal}\n{_HOW_TO_RESUME.format(state_dir)}") from None
        raise keeper.explained(refusal) from None
    await keeper.keep(token, notify)
    return entry, key_file


class TokenKeeper:
    """Keeps a team's token in `state_dir`, in contests where a team comes back with it."""

    def __init__(
        self, contest: ContestBasics, entry_url: URL, team_name: str | None, state_dir: Path | None
    ) -> None:
        self._is_needed = contest["ranked_entry"] == "latest" or "bots" in contest
        self._is_issued = contest["admission"] == "roster"
        self._file = None
        if state_dir and team_name and self._is_needed:
            self._file = KeyFile(state_dir, str(entry_url), name_key(team_name))

    async def token(self) -> str | None:
        """A new one is saved before it is sent, or a crash would lose the name that it claims."""
        if self._file is None:
            return None
        if self._is_issued:
            return await asyncio.to_thread(self._file.read)
        return await asyncio.to_thread(self._file.read_or_create, new_team_token)

    async def keep(self, token: str | None, notify: Callable[[str], None]) -> None:
        """For one that the server has taken."""
        if self._file and token:
            await asyncio.to_thread(self._file.write, token)
            if not self._is_issued:
                notify(f"Teammates enter from elsewhere with --team-token {token}")

    def explained(self, refusal: Refused) -> ContestError:
        if self._is_needed and "team_token" in refusal.fields:
            return ContestError(f"{refusal}\nGive a token with --team-token.")
        return refusal
