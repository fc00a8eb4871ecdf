"""Which judges are running, and which languages they have."""

from datetime import timedelta
from typing import Annotated, NamedTuple

from pydantic import Field

from bots.protocol.languages import LANGUAGES
from oracle_server.base.tokens import ID_PATTERN
from oracle_server.database.pool import Queryable
from oracle_server.web.fields import Flag, NullMeansDefault

REMEMBERED_FOR = timedelta(hours=1)

_NOTE = """
    INSERT INTO judges (id, contest_id, languages, lease_id, alive_until, expires_at)
    VALUES ($1, $2, $3, $4, now() + $5::interval, now() + $6::interval)
    ON CONFLICT (id) DO UPDATE
    SET (languages, lease_id, alive_until, expires_at)
        = (excluded.languages, excluded.lease_id, excluded.alive_until, excluded.expires_at)
    WHERE judges.contest_id IS NOT DISTINCT FROM excluded.contest_id
"""
_NOTE_AT_WORK = """
    UPDATE judges SET alive_until = now() + $2::interval, expires_at = now() + $3::interval
    WHERE lease_id = $1
"""
_JUDGES = """
    SELECT languages, alive_until > now() AS is_running FROM judges
    WHERE (contest_id = $1 OR contest_id IS NULL) AND expires_at > now()
"""


class Claim(NullMeansDefault):
    judge: Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]
    """A random id, which the judge keeps for as long as it runs."""
    languages: Annotated[
        list[Annotated[str, Field(pattern=r"^[a-z0-9+#]{1,20}$")]], Field(max_length=50)
    ]
    """Those that it can build."""
    leaving: Flag = False
    """It is stopping, and takes nothing."""


class Judges(NamedTuple):
    """Those of one contest."""

    running: int
    languages: list[str]
    """Of those that are running."""
    accepted: list[str]
    """Also those of a judge that has lately stopped, so that its death turns nobody away."""

    @property
    def offered(self) -> list[str]:
        return self.languages or self.accepted


async def judges_of(database: Queryable, contest_id: str) -> Judges:
    rows = await database.fetch(_JUDGES, contest_id)
    running = [row["languages"] for row in rows if row["is_running"]]
    accepted = _languages_among([row["languages"] for row in rows]) or list(LANGUAGES)
    return Judges(len(running), _languages_among(running), accepted)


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
        _NOTE, claim.judge, contest_id, claim.languages, lease_id, alive_for, REMEMBERED_FOR
    )


async def note_judge_at_work(database: Queryable, lease_id: str, lease: timedelta) -> None:
    await database.execute(_NOTE_AT_WORK, lease_id, lease, REMEMBERED_FOR)


def _languages_among(lists: list[list[str]]) -> list[str]:
    return [name for name in LANGUAGES if any(name in each for each in lists)]
