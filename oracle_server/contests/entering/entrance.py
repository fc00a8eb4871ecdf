"""Answers a team's request for an entry, in one transaction."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from contest.competition.entry_terms import GRADED, EntryTerms
from oracle_server.base.errors import Fault, Refusal
from oracle_server.base.tokens import new_id, token_hash
from oracle_server.contests.core.entries import entries_of_teams, wait_for_next_entry
from oracle_server.contests.core.field_types import Name, Secret
from oracle_server.contests.core.model import Contest, Entry, Team
from oracle_server.contests.core.new_entries import (
    mark_as_reference_bot,
    ranked_among,
    store_entry,
    terms_for,
)
from oracle_server.contests.core.teams import take_spelling
from oracle_server.contests.entering.admission import (
    Applicant,
    check_admission,
    lock_finalist,
    lock_team,
)
from oracle_server.contests.entering.door import (
    Door,
    check_final_is_open,
    check_in_time,
    is_in_late_days,
)
from oracle_server.database.pool import Connection
from oracle_server.games.progress import finished_entries
from oracle_server.settings import Settings
from oracle_server.web.fields import Flag


class NewEntry(Applicant):
    software_version: Name
    practice: Flag = False
    """Play fresh codes, and keep the ranked entry for later."""
    final: Flag = False
    """The team's one final entry, after its end. Sent again, it resumes that entry."""
    entry_key: Secret | None = None
    """A secret of your choice. The same request with the same key returns the same entry."""
    reference_bot: Name | None = None
    """`oracle-bot` names its built-in strategy here, and the leaderboard shows that."""

    def faults(self) -> Iterator[Fault]:
        if not (self.team_name or self.team_token):
            yield Fault("team_name", "{field} is required.")
        if self.final and self.practice:
            yield Fault("final", "{field} and {@practice} exclude each other.")


@dataclass(frozen=True)
class Entrance:
    _door: Door
    _settings: Settings

    async def enter(
        self,
        contest_id: str,
        wanted: NewEntry,
        now: datetime,
        charge_games: Callable[[int, bool], None],
    ) -> tuple[Contest, Entry]:
        """A new entry, or the one that this request made before. A refusal leaves no trace."""
        async with self._door.turn(contest_id) as (connection, contest):
            if contest.is_hosted and not wanted.practice:
                raise _hosted()
            if wanted.final:
                return contest, await _enter_final(connection, contest, wanted, now)
            team = await lock_team(connection, contest, wanted, self._settings.max_teams)
            earlier = await entries_of_teams(connection, team.id)
            may_replace = contest.ranked_entry == "latest" and bool(wanted.team_token)
            is_late = await is_in_late_days(connection, contest, team, now)
            made = _made_before(wanted, earlier, may_replace)
            if made and not (is_late and await _was_cut_off(connection, made)):
                await _note_reference_bot(connection, contest, made, wanted)
                return contest, made
            check_admission(contest, team, wanted)
            await check_in_time(connection, contest, team, now)
            terms = await terms_for(
                connection,
                contest,
                team,
                earlier,
                may_replace=may_replace,
                practice=wanted.practice,
                is_known=bool(wanted.team_token),
                is_late=is_late,
            )
            if terms.replaces or terms.kind == "late":
                await _check_interval(connection, contest, team, earlier, now)
            elif not wanted.practice:
                _check_version(wanted, earlier)
            self._check_count(contest, terms, earlier)
            charge_games(contest.games, not team.on_roster)
            if terms.kind == "ranked":
                await take_spelling(connection, contest, team, wanted.team_name)
            return contest, await _store(connection, contest, team, terms, wanted, now)

    def _check_count(self, contest: Contest, terms: EntryTerms, earlier: list[Entry]) -> None:
        limit = self._settings.max_entries
        if contest.ranked_entry == "latest":
            limit = self._settings.max_latest_entries
        is_limited = terms.kind != "ranked" or terms.replaces
        if is_limited and sum(entry.kind == terms.kind for entry in earlier) >= limit:
            raise Refusal(
                409,
                "too_many_entries",
                f"The team has its limit of {limit:,} {terms.kind} entries.",
            )


async def _enter_final(
    connection: Connection, contest: Contest, wanted: NewEntry, now: datetime
) -> Entry:
    team = await lock_finalist(connection, contest, wanted)
    earlier = await entries_of_teams(connection, team.id)
    ranked = [entry for entry in earlier if entry.kind == "ranked"]
    if ranked and not team.regrant_waiting:
        final = next((entry for entry in reversed(ranked) if entry.in_final), None)
        if final and not final.voided:
            await _note_reference_bot(connection, contest, final, wanted)
            return final
        if final or not ranked_among(ranked):
            message = "The organiser has voided the team's final, or all of its ranked entries."
            raise Refusal(409, "entry_voided", message)
    check_admission(contest, team, wanted)
    await check_final_is_open(connection, contest, team, now)
    terms = await terms_for(connection, contest, team, earlier, may_replace=True)
    return await _store(connection, contest, team, terms, wanted, now)


async def _store(
    connection: Connection,
    contest: Contest,
    team: Team,
    terms: EntryTerms,
    wanted: NewEntry,
    now: datetime,
) -> Entry:
    return await store_entry(
        connection,
        contest,
        team,
        terms,
        new_id(),
        created_at=now,
        software_version=wanted.software_version,
        key_hash=wanted.entry_key and token_hash(wanted.entry_key),
        reference_bot=wanted.reference_bot,
        is_final=wanted.final,
        with_token=bool(wanted.team_token),
    )


def _hosted() -> Refusal:
    return Refusal(
        403,
        "hosted_contest",
        "In this contest a judge plays your bot. Hand in its source on the contest's page, or with "
        "oracle-bot submit. Only practice can be played from your own machine.",
    )


def _made_before(wanted: NewEntry, earlier: list[Entry], may_replace: bool) -> Entry | None:
    """The entry that this request resumes, if any."""
    alike = [entry for entry in reversed(earlier) if _has_same_version(wanted, entry)]
    for entry in alike:
        if wanted.entry_key and token_hash(wanted.entry_key) == entry.key_hash:
            return entry
    if not (alike and wanted.team_token) or wanted.practice:
        return None
    if not may_replace:
        return alike[0]
    # A team may go back to an earlier version. That is a new entry.
    is_newest = alike[0] in _graded_among(earlier)[-1:] and not alike[0].is_replaced
    return alike[0] if is_newest else None


def _graded_among(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.kind in GRADED and not entry.voided]


async def _was_cut_off(connection: Connection, entry: Entry) -> bool:
    """By its team's end. It cannot be resumed, so the same request makes a late entry."""
    is_punctual = entry.kind in ("ranked", "training")
    return is_punctual and not await finished_entries(connection, [entry.id])


async def _note_reference_bot(
    connection: Connection, contest: Contest, entry: Entry, wanted: NewEntry
) -> None:
    """A built-in strategy may take over an entry that another bot began."""
    is_new = wanted.reference_bot and not (entry.reference_bot or contest.is_over)
    if is_new and not await finished_entries(connection, [entry.id]):
        await mark_as_reference_bot(connection, entry, wanted.reference_bot)


def _has_same_version(wanted: NewEntry, entry: Entry) -> bool:
    return (
        not entry.voided
        and entry.software_version == wanted.software_version
        and (entry.kind == "practice") == wanted.practice
    )


def _check_version(wanted: NewEntry, earlier: list[Entry]) -> None:
    if any(_has_same_version(wanted, entry) for entry in earlier):
        raise Refusal(
            409,
            "already_entered",
            "This team_name has entered with this software_version. Send that entry's entry_key "
            "to resume it, or a new software_version to train.",
        )


async def _check_interval(
    connection: Connection, contest: Contest, team: Team, earlier: list[Entry], now: datetime
) -> None:
    if not (seconds := await wait_for_next_entry(connection, contest, team.id)):
        return
    last = _graded_among(earlier)[-1]
    advice = "Practice is allowed at any time."
    is_open = last.kind == "late" or not contest.days_late(now, team.ends_at)
    if is_open and not await finished_entries(connection, [last.id]):
        advice = (
            "Its last one still has open games. To go on with those, with a mended bot too, give "
            f"that entry's version: {last.software_version}"
        )
    raise too_soon(now, seconds, advice)


def too_soon(now: datetime, seconds: int, advice: str) -> Refusal:
    words = "The team's next ranked entry is allowed in {seconds:,} seconds, at {at}. {advice}"
    fault = Fault((), words, seconds=seconds, at=now + timedelta(seconds=seconds), advice=advice)
    return Refusal(429, "too_soon", fault, retry_after=seconds)
