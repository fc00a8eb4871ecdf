"""Makes the record, a piece at a time."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from itertools import chain, repeat

from pydantic_core import to_json

from contest.competition.audit import record
from contest.competition.audit.auditor import result_record
from contest.competition.plan import BoardPlan
from contest.generators.spelling import recipe_as_json
from oracle_server.base.errors import Refusal
from oracle_server.base.pacing import Pace
from oracle_server.contests.core.acts import LoggedAct, hold_off_acts, lock_contest, read_log
from oracle_server.contests.core.contests import load_contest
from oracle_server.contests.core.model import Contest, Entry
from oracle_server.contests.standings.league import League
from oracle_server.contests.standings.model import Standings
from oracle_server.contests.standings.scoreboard import Scoreboards, scores_pending
from oracle_server.database.pool import Database
from oracle_server.factories.store import Proof, proofs_of
from oracle_server.games.progress import read_progress
from oracle_server.games.transcripts import (
    PlayedGame,
    read_played_games,
    wait_for_guesses_under_way,
)

MAX_DOWNLOADS = 50


class GamesGone(Exception):
    """The contest was deleted, or a practice entry expired, while its record was being made."""


class Recorder:
    """All downloads take turns, and rest as long as they work, so that play keeps its pace."""

    def __init__(self, database: Database, scoreboards: Scoreboards) -> None:
        self._database = database
        self._scoreboards = scoreboards
        self.downloads = asyncio.Semaphore(MAX_DOWNLOADS)
        self._head_turn = asyncio.Lock()
        self._games_turn = asyncio.Lock()

    async def head(self, contest_id: str) -> record.Head:
        """Raises a 403 `Refusal` until the contest is revealed."""
        _check_revealed(await load_contest(self._database, contest_id))
        async with self._head_turn:
            # An act that began in time may be about to put off the reveal, or an entry to appear.
            async with self._database.transaction() as connection:
                await lock_contest(connection, contest_id)
            await wait_for_guesses_under_way(self._database)
            await self._scoreboards.settled(contest_id)
            async with self._database.transaction() as connection:
                await hold_off_acts(connection, contest_id)
                standings = (await self._scoreboards.fresh(contest_id)).true
                _check_revealed(standings.contest)
                if standings.awaits_scores:
                    raise scores_pending()
                head = await _head(standings, await read_log(connection, contest_id))
                if standings.league:
                    _add_factories(head, standings.league, await proofs_of(connection, contest_id))
                return head

    async def pieces(self, head: record.Head) -> AsyncIterator[bytes]:
        """One JSON object, with each game on a line of its own. Raises `GamesGone`."""
        yield to_json(head).removesuffix(b"}") + b',"games":['
        totals = record.Totals(entries=len(head["entries"]), games=0, guesses=0)
        for entry in head["entries"]:
            expected = totals["games"] + sum(board["games"] for board in head["boards"])
            async with self._games_turn:
                progress = await read_progress(self._database, entry["entry"])
            parts = read_played_games(self._database, progress)
            while piece := await self._next_piece(entry["entry"], parts, totals):
                yield piece
            if totals["games"] != expected:
                raise GamesGone
        yield b'\n],"totals":%b}\n' % to_json(totals)

    async def _next_piece(
        self, entry_id: int, parts: AsyncIterator[list[PlayedGame]], totals: record.Totals
    ) -> bytes:
        async with self._games_turn:
            began = time.monotonic()
            piece = bytearray()
            for game in await anext(parts, []):
                piece += b",\n" if totals["games"] else b"\n"
                piece += to_json(_game(entry_id, game))
                totals["games"] += 1
                totals["guesses"] += len(game.turns)
            await asyncio.sleep(time.monotonic() - began)
        return bytes(piece)


def _check_revealed(contest: Contest) -> None:
    if contest.state != "revealed":
        raise Refusal(
            403,
            "not_revealed",
            f"The contest is {contest.state}. Its record is public once it is revealed: when "
            "every team's time is up and no freeze is in force.",
        )


async def _head(standings: Standings, acts: list[LoggedAct]) -> record.Head:
    contest = standings.contest
    replaced = (
        row
        for team in standings.teams.values()
        for row in team.standings
        if team.counting and row.entry.kind == "ranked" and row.entry is not team.counting.entry
    )
    entries: list[record.EntryRecord] = []
    rows, pace = [], Pace()
    for rank, row in chain(
        standings.ranked, zip(repeat(None), chain(replaced, standings.training))
    ):
        async with pace.step():
            rows.append(result_record(row.entry.id, row.entry.team_name, rank, row.result))
    for team in standings.teams.values():
        async with pace.step():
            entries += (_entry(entry, contest) for entry in team.entries)
    return record.Head(
        format=record.FORMAT,
        rules=record.RulesRecord(
            scoring=contest.scoring,
            score_method=contest.score_method,
            ranked_entry=contest.ranked_entry,
            play=contest.play,
            decided_by="final" if contest.final_state else "entries",
        ),
        title=contest.title,
        commitment=contest.dealer.commitment,
        secret=contest.secret.hex(),
        codes=contest.codes,
        boards=list(map(_board, contest.boards)),
        acts=list(map(_act, acts)),
        entries=sorted(entries, key=lambda entry: entry["entry"]),
        standings=rows,
    )


def _board(plan: BoardPlan) -> record.BoardRecord:
    listed = record.BoardRecord(
        base=plan.base,
        length=plan.length,
        oracle_type=plan.oracle_type,
        games=plan.games,
        max_guesses=plan.max_guesses,
    )
    if not plan.recipe.is_uniform:
        listed["generator"] = recipe_as_json(plan.recipe)
    return listed


def _add_factories(head: record.Head, league: League, proofs: Mapping[int, Proof]) -> None:
    for plan, factory, _ in league.oracles:
        lie = None
        if factory.caught_at:
            lie = [
                record.GuessRecord(
                    guess=list(past["submission"]),
                    full=past["full_match_count"],
                    partial=past["partial_match_count"],
                )
                for past in proofs[factory.board_number]["guesses"]
            ]
        head["boards"][factory.board_number]["factory"] = record.FactoryRecord(
            uri=plan.factory, relayed=plan.relayed, lie=lie, ruling=factory.ruling
        )


def _act(act: LoggedAct) -> record.ActRecord:
    """Without its detail: a team may have been renamed to keep the old name from the public."""
    return record.ActRecord(
        at=act["at"].isoformat(),
        actor=act["actor"],
        kind=act["kind"],
        team=act["team"],
        entries=act["entries"],
    )


def _entry(entry: Entry, contest: Contest) -> record.EntryRecord:
    listed = record.EntryRecord(
        entry=entry.id,
        team=entry.team_id,
        team_name=entry.team_name,
        software_version=entry.software_version,
        kind=entry.kind,
        fresh_codes=entry.fresh_codes,
        regranted=entry.regranted,
        voided=entry.voided,
    )
    if entry.salt:
        listed["salt"] = entry.salt.hex()
    if entry.replaces:
        listed["replaces"] = True
    if entry.source_sha256:
        listed["source_sha256"] = entry.source_sha256
    if entry.is_final:
        listed["final"] = True
    if entry.is_annulled and contest.final_state:
        listed["annulled"] = True
    return listed


def _game(entry_id: int, stored: PlayedGame) -> record.GameRecord:
    game, setup = stored.game, stored.game.setup
    listed = record.GameRecord(
        entry=entry_id,
        position=stored.position,
        board=stored.board_number,
        code=list(setup.code) if setup.code else None,
        seed=setup.seed.hex() if setup.seed else None,
        witness=list(game.witnesses[0]) if game.witnesses else None,
        solved=game.solved,
        guesses=[
            {"guess": list(guess), "full": full, "partial": partial}
            for guess, (full, partial) in stored.turns
        ],
    )
    if stored.forfeited:
        listed["forfeited"] = True
    return listed
