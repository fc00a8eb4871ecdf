"""Fills a database with finished contests, much faster than playing them would."""

import asyncio

from benchmarks.harness.servers import sql
from oracle_server.database.access import on_connection
from oracle_server.database.pool import open_database
from oracle_server.games.packs import pack_guesses
from oracle_server.settings import Settings

# 200 teams, 1,000 games each, five guesses a game; with ids spread as the server spreads them.
_ADD_A_MILLION = """
    WITH contest AS (
        INSERT INTO contests (id, title, description, boards, codes, secret, organiser_token_hash,
                              admission, listed)
        VALUES (left(md5(random()::text), 22), 'Past', '', '[]', 'private', '', '', 'open', false)
        RETURNING id
    ), team AS (
        INSERT INTO teams (contest_id, name, name_key)
        SELECT id, number, number FROM contest, generate_series(1, 200) AS number
        RETURNING id
    ), entry AS (
        INSERT INTO entries (team_id, resume_id, kind, software_version, fresh_codes)
        SELECT id, md5(random()::text), 'ranked', '1', true FROM team
        RETURNING id, translate(encode(sha256(resume_id::bytea), 'base64'), '+/', '-_') AS noise
    ), game AS (
        INSERT INTO games (id, kind, base, length, oracle_type, code, max_guesses, attempts, solved,
                           entry_id, position, board_number, last_guess_at, finished_xid)
        SELECT left(noise, 6) || lpad(number::text, 16, '0'), 'contest', 6, 4, 'fair',
               '\\x00010203', 5000, 5, true, id, number, 0, now(), pg_current_xact_id()
        FROM entry, generate_series(0, 999) AS number
        RETURNING id
    )
    INSERT INTO guesses (game_id, attempt, digits, full_count, partial_count)
    SELECT id, attempt, '\\x00010203', attempt - 1, 0 FROM game, generate_series(1, 5) AS attempt
"""

# Standings read no guesses, so there are none.
_ADD_ENTRIES = """
    WITH contest AS (
        SELECT id, (boards->0->'games')::int AS games, ranked_entry = 'latest' AS is_latest,
               scoring = 'skill' AS is_adjusted
        FROM contests WHERE id = $1
    ), team AS (
        INSERT INTO teams (contest_id, name, name_key)
        SELECT $1, 'Past ' || number, 'past ' || number FROM generate_series(1, $2) AS number
        RETURNING id
    ), entry AS (
        INSERT INTO entries (team_id, resume_id, kind, software_version, fresh_codes, replaces,
                             created_at)
        SELECT team.id, left(md5(random()::text), 22),
               CASE WHEN number = 1 OR is_latest THEN 'ranked' ELSE 'training' END,
               number, true, number > 1 AND is_latest, now() - ($3 - number + 1) * interval '1 hour'
        FROM contest, team, generate_series(1, $3) AS number
        ORDER BY number
        RETURNING id, resume_id, created_at
    )
    INSERT INTO games (id, kind, base, length, oracle_type, code, max_guesses, attempts, solved,
                       entry_id, position, board_number, last_guess_at, finished_xid, luck)
    SELECT left(resume_id, 16) || lpad(number::text, 6, '0'), 'contest', 6, 4, 'fair',
           '\\x00010203', 5000, 3 + random() * 4, true, entry.id, number, 0,
           created_at + random() * interval '1 minute', pg_current_xact_id(),
           CASE WHEN is_adjusted THEN random() * 1e6 - 5e5 END
    FROM contest, entry, generate_series(0, games - 1) AS number
"""


def add_guesses(database_url: str, millions: int) -> None:
    unchecked = f"SET session_replication_role = replica; {_ADD_A_MILLION}"  # skips foreign keys
    for _ in range(millions):
        on_connection(Settings(database_url=database_url), lambda each: each.execute(unchecked))
        pack(database_url)
        sql(database_url, "VACUUM guesses")
    sql(database_url, "VACUUM ANALYZE")


def add_entries(database_url: str, contest_id: str, teams: int, entries: int) -> None:
    """So many for each team, with all their games solved, in a contest of one board."""
    sql(database_url, _ADD_ENTRIES, contest_id, teams, entries)
    sql(database_url, "VACUUM ANALYZE")


def pack(database_url: str) -> None:
    """As a server does within a minute."""

    async def pack_all() -> None:
        settings = Settings(database_url=database_url)
        async with open_database(settings, size=1, query_seconds=60) as database:
            await pack_guesses(database)

    asyncio.run(pack_all())
