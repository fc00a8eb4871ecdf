"""Remembers each team's last refused request, so that its organiser can help.

Noting one only changes a dictionary. What has gathered is written once a second.
"""

import asyncio
import time
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple, cast

from pydantic import BaseModel
from typing_extensions import TypedDict

from contest.competition.names import name_key
from oracle_server.base.errors import Refusal
from oracle_server.base.tokens import is_id, token_hash
from oracle_server.contests.roster.tokens import HOLDS_TOKEN
from oracle_server.database.pool import Connection, Database
from oracle_server.web.validation import validated

KEPT_STRANGERS = 30  # for each contest
_MAX_WAITING_ENTRIES = 500
_MAX_NAME_LENGTH = 40  # more than a team's, since a long name is one reason for a refusal

# A team that an act has locked is skipped: waiting for several could end in a deadlock.
_SAVE_FOR_TEAMS = """
    WITH refused AS (
        SELECT teams.id, age, error, message FROM {} FOR KEY SHARE OF teams SKIP LOCKED
    )
    INSERT INTO last_refusals (team_id, refused_at, error, message)
    SELECT DISTINCT ON (id) id, now() - age, error, message FROM refused ORDER BY id, age
    ON CONFLICT (team_id) DO UPDATE
    SET refused_at = excluded.refused_at, error = excluded.error, message = excluded.message
    WHERE excluded.refused_at > last_refusals.refused_at
"""

_SAVE_GUESSES = _SAVE_FOR_TEAMS.format("""
    unnest($1::bigint[], $2::interval[], $3::text[], $4::text[])
        AS noted (entry_id, age, error, message)
    JOIN entries ON entries.id = entry_id JOIN teams ON teams.id = team_id
""")

_SAVE_ENTRY = _SAVE_FOR_TEAMS.format("""
    teams, (VALUES ($2::interval, $3::text, $4::text)) AS noted (age, error, message)
    WHERE teams.id = $1
""")

_FIND_TEAM = f"""
    SELECT id FROM teams
    WHERE contest_id = $1 AND ({HOLDS_TOKEN} OR name_key = $3 OR $3 = ANY(former_name_keys))
    ORDER BY {HOLDS_TOKEN} IS NOT TRUE
    LIMIT 1
"""

_SAVE_STRANGER = """
    INSERT INTO turned_away (contest_id, name_key, name, refused_at, error, message)
    SELECT id, $2, $3, now() - $4::interval, $5, $6 FROM contests WHERE id = $1 FOR KEY SHARE
    ON CONFLICT (contest_id, name_key) DO UPDATE
    SET refused_at = excluded.refused_at, error = excluded.error, message = excluded.message
"""

_FORGET_OLD_STRANGERS = """
    DELETE FROM turned_away WHERE contest_id = $1 AND name_key IN (
        SELECT name_key FROM turned_away WHERE contest_id = $1 ORDER BY refused_at DESC OFFSET $2
    )
"""

_LAST_REFUSALS = """
    SELECT team_id, refused_at, error, message
    FROM last_refusals JOIN teams ON id = team_id WHERE contest_id = $1
"""

_TURNED_AWAY = """
    SELECT name AS team_name, refused_at AS at, error, message FROM turned_away
    WHERE contest_id = $1 AND name_key NOT IN (SELECT name_key FROM teams WHERE contest_id = $1)
    ORDER BY refused_at DESC
"""

_FORGET_ALL = """
    WITH strangers AS (DELETE FROM turned_away WHERE contest_id = $1)
    DELETE FROM last_refusals WHERE team_id IN (SELECT id FROM teams WHERE contest_id = $1)
"""


class LastRefusal(TypedDict):
    at: datetime
    error: str
    message: str


class TurnedAway(LastRefusal):
    team_name: str


class _Caller(BaseModel):
    """As much as a request for an entry says of its team, however wrong the rest is."""

    team_name: str | None = None
    team_token: str | None = None


class _Noted(NamedTuple):
    at: float
    error: str
    message: str

    @classmethod
    def of(cls, refusal: Refusal) -> "_Noted":
        return cls(time.monotonic(), refusal.error, refusal.message)

    @property
    def columns(self) -> tuple[timedelta, str, str]:
        return timedelta(seconds=time.monotonic() - self.at), self.error, self.message


class RefusalLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._guesses: dict[int, _Noted] = {}
        self._entries: dict[tuple[str, str, bytes], _Noted] = {}
        self._flushing = asyncio.Lock()

    def note_guess(self, entry_id: int, refusal: Refusal) -> None:
        self._guesses[entry_id] = _Noted.of(refusal)

    def note_entry(self, contest_id: str, fields: object, refusal: Refusal) -> None:
        if not is_id(contest_id) or len(self._entries) >= _MAX_WAITING_ENTRIES:
            return
        caller = _Caller()
        with suppress(Refusal):
            caller = validated(_Caller, fields)
        name = "".join(filter(str.isprintable, (caller.team_name or "")[:_MAX_NAME_LENGTH])).strip()
        token = (caller.team_token or "").strip()
        self._entries[contest_id, name, token_hash(token)] = _Noted.of(refusal)

    async def flush(self) -> None:
        async with self._flushing:
            guesses, self._guesses = self._guesses, {}
            entries, self._entries = self._entries, {}
            if guesses:
                columns = zip(*(noted.columns for noted in guesses.values()), strict=True)
                await self._database.execute(_SAVE_GUESSES, list(guesses), *columns)
            for caller, noted in entries.items():
                await self._save_entry(*caller, noted)

    async def last_refusals(self, contest_id: str) -> dict[int, LastRefusal]:
        """By the team's id."""
        await self.flush()
        rows = await self._database.fetch(_LAST_REFUSALS, contest_id)
        return {
            team: LastRefusal(at=at, error=error, message=text) for team, at, error, text in rows
        }

    async def turned_away(self, contest_id: str) -> list[TurnedAway]:
        """Refused entries under names that are no team's, newest first."""
        rows = await self._database.fetch(_TURNED_AWAY, contest_id)
        return [cast(TurnedAway, dict(row)) for row in rows]

    async def _save_entry(self, contest_id: str, name: str, token: bytes, noted: _Noted) -> None:
        database, key = self._database, name_key(name)
        if team_id := await database.fetchval(_FIND_TEAM, contest_id, token, key):
            await database.execute(_SAVE_ENTRY, team_id, *noted.columns)
        else:
            await database.execute(_SAVE_STRANGER, contest_id, key, name, *noted.columns)
            await database.execute(_FORGET_OLD_STRANGERS, contest_id, KEPT_STRANGERS)


async def forget_refusals(transaction: Connection, contest_id: str) -> None:
    await transaction.execute(_FORGET_ALL, contest_id)
