"""Which judges are running, and which languages they have."""

from collections.abc import Container, Sequence
from datetime import timedelta
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from bots.protocol.hosting import MAX_FAULT_LENGTH
from bots.protocol.languages import LANGUAGES
from oracle_server.base.tokens import ID_PATTERN
from oracle_server.database.pool import Queryable
from oracle_server.web.fields import Flag, NullMeansDefault, OneLine

REMEMBERED_FOR = timedelta(hours=1)

WITHOUT_NULS = AfterValidator(lambda text: text.replace("\0", ""))

_NOTE = """
    INSERT INTO judges
        (id, contest_id, languages, versions, fault, lease_id, alive_until, expires_at)
    VALUES ($1, $2, $3, $4, $5, $6, now() + $7::interval, now() + $8::interval)
    ON CONFLICT (id) DO UPDATE
    SET fault = excluded.fault, lease_id = excluded.lease_id, alive_until = excluded.alive_until,
        expires_at = excluded.expires_at,
        -- It serves those that have a version. One that it has lost is still taken from teams.
        languages = excluded.languages || ARRAY(
            SELECT unnest(judges.languages) EXCEPT SELECT unnest(excluded.languages)
        ),
        versions = excluded.versions
    WHERE judges.contest_id IS NOT DISTINCT FROM excluded.contest_id
"""
_NOTE_AT_WORK = """
    UPDATE judges SET alive_until = now() + $2::interval, expires_at = now() + $3::interval
    WHERE lease_id = $1
"""
_JUDGES = """
    SELECT languages, versions, fault, alive_until > now() AS is_running,
           contest_id IS NOT NULL OR (SELECT allowed FROM contests WHERE id = $1) AS serves_it
    FROM judges
    WHERE (contest_id = $1 OR contest_id IS NULL) AND expires_at > now()
"""


class Claim(NullMeansDefault):
    judge: Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]
    """A random id, which the judge keeps for as long as it runs."""
    languages: Annotated[
        dict[
            Annotated[str, Field(pattern=r"^[a-z0-9+#]{1,20}$")],
            Annotated[str, Field(max_length=100), OneLine],
        ],
        Field(max_length=50),
    ]
    """Those whose starters it has played, each with the version of its tools."""
    fault: Annotated[str, Field(max_length=MAX_FAULT_LENGTH), WITHOUT_NULS] = ""
    """Why it has given up others."""
    leaving: Flag = False
    """It is stopping, and takes nothing."""


class Judges(NamedTuple):
    """Those of one contest."""

    running: int
    """Those that take bots."""
    versions: dict[str, list[str]]
    """Of their tools, by language."""
    accepted: list[str]
    """Also those of a judge that has lately stopped, so that its death turns nobody away."""
    faults: list[str]
    """Why judges have stopped, or have given up a language."""
    await_permission: bool
    """The server has judges of its own, and the operator has not allowed them this contest."""

    @property
    def languages(self) -> list[str]:
        return list(self.versions)

    @property
    def offered(self) -> list[str]:
        return self.languages or self.accepted


async def judges_of(database: Queryable, contest_id: str) -> Judges:
    known = await database.fetch(_JUDGES, contest_id)
    rows = [row for row in known if row["serves_it"]]
    running = [
        dict(zip(row["languages"], row["versions"], strict=False))
        for row in rows
        if row["is_running"] and row["versions"]
    ]
    versions = {
        name: sorted({each[name] for each in running if name in each})
        for name in _languages_among(running)
    }
    accepted = _languages_among([row["languages"] for row in rows]) or list(LANGUAGES)
    # The fault of one that has left is of interest only until another has taken over.
    faults = {row["fault"] for row in rows if row["fault"] and (row["is_running"] or not running)}
    return Judges(len(running), versions, accepted, sorted(faults), len(rows) < len(known))


async def note_judge(
    database: Queryable,
    contest_id: str | None,
    claim: Claim,
    lease_id: str | None,
    lease: timedelta,
) -> None:
    """It counts as running for as long as a lease would last."""
    alive_for = timedelta() if claim.leaving else lease
    await database.execute(
        _NOTE,
        *(claim.judge, contest_id, [*claim.languages], [*claim.languages.values()]),
        *(claim.fault, lease_id, alive_for, REMEMBERED_FOR),
    )


async def note_judge_at_work(database: Queryable, lease_id: str, lease: timedelta) -> None:
    await database.execute(_NOTE_AT_WORK, lease_id, lease, REMEMBERED_FOR)


def _languages_among(lists: Sequence[Container[str]]) -> list[str]:
    return [name for name in LANGUAGES if any(name in each for each in lists)]
