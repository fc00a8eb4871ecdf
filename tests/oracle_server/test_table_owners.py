"""Each table is written by one folder. Its rules and locks can then be read in one place."""

import re
from collections import defaultdict

from tests.support.processes import CHECKOUT

SERVER = CHECKOUT / "oracle_server"
OWNERS = {
    "contests/core": "contests teams entries announcements acts staff",
    "contests/entering": "last_refusals turned_away arrivals",
    "contests/hosting": "submissions judges",
    "contests/roster": "members",
    "contests/standings": "luck_tests scorings reference_games",
    "database": "schema_migrations chores throttles",
    "factories": "factories relays",
    "games": "games guesses packs",
    "outbox": "outbox letters untold push_identity",
    "players/accounts": "players credentials newcomers",
    "players/duels": "preferences lobby challenges duels rounds records",
    "players/notices": "subscriptions",
    "web": "sent_forms",
}
TABLES = set(re.findall(r"CREATE TABLE (\w+)", (CHECKOUT / "schema.sql").read_text()))


def folders_by_table(pattern):
    found = defaultdict(set)
    for file in SERVER.rglob("*.py"):
        for table in set(re.findall(pattern, file.read_text())) & TABLES:
            found[table].add(file.parent.relative_to(SERVER).as_posix())
    return found


def test_each_table_is_written_by_its_owner_alone():
    writes = r'(?:INSERT INTO|UPDATE|DELETE FROM|(?:insert|update)_row\(\s*[\w.]+,)\s+"?(\w+)'
    owners = {table: {folder} for folder, tables in OWNERS.items() for table in tables.split()}
    assert owners.keys() == TABLES
    assert folders_by_table(writes) == owners


def test_only_the_engine_and_backups_read_games_and_guesses():
    readers = folders_by_table(r"(?:FROM|JOIN) (\w+)")
    assert readers["games"] == readers["guesses"] == {"games", "database/backup"}


def test_the_core_of_contests_reads_only_its_own_tables():
    readers = folders_by_table(r"(?:FROM|JOIN) (\w+)")
    read = {table for table, folders in readers.items() if "contests/core" in folders}
    assert read == set(OWNERS["contests/core"].split())
