"""The statements that run all through a contest read only their own rows.

Each is planned on tables of one size, and then run on large ones, as on a server's first day.
"""

import zlib
from datetime import timedelta

import pytest

from contest.game.verdict import Verdict
from oracle_server.database import pool
from oracle_server.database.pool import open_database
from oracle_server.games import lifecycle, luck, packs, progress, transcripts
from oracle_server.games.run import Run
from oracle_server.games.store import CONNECTION_SET_UP, Attempts, GameStore, game_from
from oracle_server.settings import Settings

GAMES = 10  # in each entry
LARGE = 350  # entries
MOST_ROWS = 300  # reading ahead takes a hundred, and a scan of any table more than this

_ADD_ENTRIES = f"""
    INSERT INTO contests (id, title, description, boards, codes, secret, organiser_token_hash,
                          admission)
    SELECT n, '', '', '[]', 'private', '', '', 'open' FROM generate_series(FIRST, LAST) AS n;
    INSERT INTO teams (id, contest_id, name, name_key)
    SELECT n, n, n, n FROM generate_series(FIRST, LAST) AS n;
    INSERT INTO entries (id, team_id, resume_id, kind, software_version, fresh_codes)
    SELECT n, n, n, 'ranked', '', true FROM generate_series(FIRST, LAST) AS n;
    INSERT INTO games (id, kind, base, length, oracle_type, code, max_guesses, entry_id, position,
                       board_number, attempts, solved, finished_xid, awaits_luck, luck)
    SELECT n || '/' || place, 'contest', 2, 1, 'fair', '\\x01', 99, n, place, 0, done::int, done,
           CASE WHEN done THEN n::text::xid8 END, place > 2, CASE WHEN place <= 2 THEN 0 END
    FROM generate_series(FIRST, LAST) AS n, generate_series(1, {GAMES}) AS place,
         LATERAL (SELECT place <= FINISHED) AS game (done);
    INSERT INTO guesses SELECT id, 1, code, 1, 0 FROM games WHERE solved AND entry_id >= FIRST;
    INSERT INTO packs SELECT id, 9, 9, '\\x{zlib.compress(b"").hex()}' FROM games
    WHERE solved AND entry_id >= FIRST
"""
_ADD_ORACLES = """
    INSERT INTO games (id, kind, base, length, oracle_type, max_guesses)
    SELECT n, 'oracle', 2, 1, 'nice', 9 FROM generate_series(1, 60) AS n
"""
# An index can be walked from end to end without giving a row, so its pages count too.
_READ_SO_FAR = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid))
           + sum(pg_stat_get_xact_blocks_fetched(oid)) FILTER (WHERE relkind = 'i')
    FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relname ~ $1
"""


def entries(first, last, finished=GAMES // 2):
    sql = _ADD_ENTRIES.replace("FINISHED", str(finished))
    return sql.replace("FIRST", str(first)).replace("LAST", str(last))


BEGINNINGS = {
    "new": [],
    "empty and analysed": ["VACUUM ANALYZE"],
    "small": [entries(1, 1)],
    "one entry, analysed": [entries(1, 1, GAMES), "VACUUM ANALYZE"],
    "one unplayed entry, analysed": [entries(1, 1, 0), "VACUUM ANALYZE"],
    "no contest, analysed": [_ADD_ORACLES, "VACUUM ANALYZE"],
    "large and analysed": [entries(1, LARGE - 2), "VACUUM ANALYZE"],
}
ENTRY, PLAYED, OPEN = LARGE, f"{LARGE}/5", f"{LARGE}/{GAMES}"


def append(connection):
    row = (OPEN, "contest", ENTRY, 2, 1, "fair", 99, b"\1", None, None, None, None, 0, False)
    run = Run(game_from(row), [])
    run.record((0,), Verdict(0, 0))
    return GameStore(connection).append([run])


async def read_played(connection):
    game = progress.Progress(PLAYED, 0, 1, True, None)
    return [part async for part in transcripts.read_played_games(connection, [game])]


OF_THE_ENGINE = {
    "append": append,
    "load": lambda c: GameStore(c).load_games([OPEN]),
    "read ahead": lambda c: GameStore(c).read_ahead([OPEN]),
    "turns": lambda c: GameStore(c).load_turns([Attempts(PLAYED, 1, 1, 1)]),
    "allowance": lambda c: progress.guesses_made(c, [ENTRY]),
}
OF_THE_REST = {
    "progress": lambda c: progress.read_progress(c, ENTRY),
    "guesses made": lambda c: progress.guesses_made(c, [ENTRY]),
    "finished entries": lambda c: progress.finished_entries(c, [ENTRY]),
    "idle": lambda c: progress.idle_among(c, [ENTRY], timedelta(1)),
    "moved": lambda c: progress.entries_with_finishes(c, LARGE),
    "finishes": lambda c: progress.read_finishes(c, [(ENTRY, 0, True)], LARGE, None),
    "next to adjust": lambda c: luck.next_entry_awaiting_luck(c, 0),
    "to adjust": lambda c: luck.games_awaiting_luck(c, ENTRY, 500),
    "missed": lambda c: luck.queue_missed_games(c, [ENTRY], [0]),
    "played": read_played,
    "transcript": lambda c: c.fetch(transcripts._TRANSCRIPT, PLAYED, ["contest"]),
    "to pack": lambda c: c.fetch(packs._NEXT_GAMES, "", 10),
    "pack": lambda c: c.fetch(packs._TAKE_GUESSES, [PLAYED], packs.IDLE),
    "store luck": lambda c: luck.store_luck(c, {PLAYED: 1}),
    "adjusted": lambda c: luck.read_adjusted(c, [ENTRY], None),
    "restamp": lifecycle.restamp_foreign_games,
    "forfeit": lambda c: lifecycle.forfeit_open_games(c, ENTRY),
    "delete": lambda c: lifecycle.delete_some_games_of(c, [ENTRY]),
}


async def rows_read(connection, statement, tables):
    await connection.execute("BEGIN")
    before = await connection.fetchval(_READ_SO_FAR, tables)
    await statement(connection)
    after = await connection.fetchval(_READ_SO_FAR, tables)
    await connection.execute("ROLLBACK")
    return int(after - before)


async def plan(database, statements):
    async with database.connection() as connection:
        for _ in range(6):  # PostgreSQL may keep a plan from the sixth run on
            await connection.execute("BEGIN")
            for statement in statements.values():
                await statement(connection)
            await connection.execute("ROLLBACK")


async def wasteful(database, statements, tables=""):
    async with database.connection() as connection:
        read = {name: await rows_read(connection, it, tables) for name, it in statements.items()}
    return {name: rows for name, rows in read.items() if rows > MOST_ROWS}


@pytest.mark.parametrize("beginning", BEGINNINGS)
async def test_no_plan_scans_a_table_that_has_grown(new_database_url, beginning, monkeypatch):
    monkeypatch.setattr(pool, "PLAN_SECONDS", 600)
    settings = Settings(database_url=new_database_url)
    async with (
        open_database(settings, size=1, query_seconds=60, set_up=CONNECTION_SET_UP) as engine,
        open_database(settings, size=1, query_seconds=60) as rest,
    ):
        for sql in BEGINNINGS[beginning]:
            await rest.execute(sql)
        pools = (engine, OF_THE_ENGINE), (rest, OF_THE_REST)
        for each in pools:
            await plan(*each)
        first = await rest.fetchval("SELECT count(*) + 1 FROM entries")
        await rest.execute(entries(first, LARGE))

        # These tables can grow a thousandfold in the few seconds for which a plan is kept.
        assert [await wasteful(*each, "^(games|guesses|packs)") for each in pools] == [{}, {}]
        monkeypatch.setattr(pool, "PLAN_SECONDS", 0)
        for database, _ in pools:
            await database.execute("SELECT")
        assert [await wasteful(*each) for each in pools] == [{}, {}]
