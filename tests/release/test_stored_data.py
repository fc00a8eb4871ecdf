"""What a release stored opens whole, and its users carry on where they were."""

import asyncio
import json
import re
from base64 import urlsafe_b64decode
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from itertools import product
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from bots import make_strategy
from bots.entering import play_contest
from contest import Board, Turn, Verdict, score
from contest.competition.audit.record import FORMAT
from oracle_server.database.backup.archive import open_archive
from oracle_server.database.backup.load import load
from oracle_server.database.backup.save import COPY_SETTINGS
from oracle_server.database.migrate import MIGRATIONS, migrate, schema_version
from oracle_server.games.packs import pack_guesses
from tests.release.comparing import changes
from tests.release.scenes import TERMS
from tests.support.duels import Duellist
from tests.support.hosting import Hosted
from tests.support.organising import Organised, rows_of, verify
from tests.support.postgres import on_connection
from tests.support.processes import SERVER, output_of
from tests.support.server import counts

_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|\+00:00)")
_TIME_COLUMNS = """
    SELECT table_name, string_agg(format('%1$I = %1$I + $1::interval', column_name), ', ')
    FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
    WHERE table_schema = 'public' AND table_type = 'BASE TABLE' AND udt_name = 'timestamptz'
    GROUP BY table_name
"""
_OF_ITS_ONLY_MEMBER = """
    coalesce({0}, (SELECT min({0}) FROM members WHERE team_id = teams.id HAVING count(*) = 1))
"""
_MOVED = {
    "members": {"cells": "coalesce((SELECT value FROM jsonb_each(listings)), '[]')"},
    "teams": {name: _OF_ITS_ONLY_MEMBER.format(name) for name in ("external_id", "email")},
    "submissions": {
        "outcome": "CASE WHEN outcome = 'played' THEN 'done' WHEN outcome > '' THEN 'failed' END"
    },
}


async def saved_rows(connection, table):
    """In the columns and the text of a backup."""
    lines = bytearray()

    async def write(chunk):
        lines.extend(chunk)

    async with connection.transaction():
        await connection.execute(f"{COPY_SETTINGS}; SET LOCAL TimeZone = 'UTC'")
        moved = _MOVED.get(table.name, {})
        columns = ", ".join(moved.get(name, f'"{name}"') for name in table.columns)
        await connection.copy_from_query(f"SELECT {columns} FROM {table.name}", output=write)
    return sorted(bytes(lines).splitlines())


def restore_with_the_command(url, backup):
    output_of(*SERVER, "restore", backup, "--database-url", url)


def load_unmigrated(url, backup):
    with open_archive(backup) as archive:
        old = MIGRATIONS[: archive.manifest.schema_version]
        on_connection(url, lambda db: load(db, archive, overwrite=False, migrations=old))


def migrate_the_releases_own_database(url, backup):
    load_unmigrated(url, backup)
    on_connection(url, migrate)


@pytest.mark.parametrize("bring_in", [restore_with_the_command, migrate_the_releases_own_database])
def test_every_saved_value_arrives_in_todays_schema(release, blank_database_url, bring_in):
    bring_in(blank_database_url, release.folder / "backup.zip")

    assert on_connection(blank_database_url, schema_version) == MIGRATIONS[-1].version
    with open_archive(release.folder / "backup.zip") as archive:
        for table in archive.manifest.tables:
            with archive.open(table) as saved:
                rows = on_connection(blank_database_url, lambda db, of=table: saved_rows(db, of))
                assert rows == sorted(saved.read().splitlines()), table.name


def test_a_failed_bots_outcome_is_told_from_its_log(blank_database_url):
    logs = {
        "The team withdrew it.": "withdrawn",
        "The organiser dropped it from the queue.": "dropped",
        "The source does not build.\n\nError output:\noops": "build_failed",
        "In a rehearsal on 6x4: The bot gave no answer within 15 s.": "too_slow",
        "The bot exited instead of answering.\nError output:\nMiB of memory": "crashed",
        "In a rehearsal on 6x4: the bot is in a loop": "bad_answer",
    }
    failing = """
        INSERT INTO submissions (team_id, private_id, software_version, language, file_name, source,
                                 sha256, likeness, outcome, log)
        SELECT (SELECT min(id) FROM teams), log, 'v', 'python', 'bot.py', '', '', '', 'failed', log
        FROM unnest($1::text[]) AS log
    """
    load_unmigrated(blank_database_url, Path(__file__).with_name("a484610") / "backup.zip")
    on_connection(blank_database_url, lambda db: db.execute(failing, list(logs)))
    on_connection(blank_database_url, migrate)
    query = "SELECT log, outcome FROM submissions WHERE private_id = log"
    assert dict(on_connection(blank_database_url, lambda db: db.fetch(query))) == logs


def test_a_persons_gradebook_is_told_from_the_headers_of_their_cells(blank_database_url):
    headers = {
        "canvas": ["Student", "ID", "SIS User ID", "Section"],
        "blackboard": ["Last Name", "First Name", "Username", "Student ID"],
        "moodle_worksheet": ["Identifier", "Full name"],
        "plain": ["Name", "ID"],
    }
    rows = [(key, json.dumps([[name, "", ""] for name in headers[key]])) for key in headers]
    adding = """
        INSERT INTO members (team_id, name, cells) SELECT min(id), $1, $2::text::jsonb FROM teams
    """
    load_unmigrated(blank_database_url, Path(__file__).with_name("a484610") / "backup.zip")
    on_connection(blank_database_url, lambda db: db.executemany(adding, rows))
    on_connection(blank_database_url, migrate)
    query = "SELECT array_agg(name ORDER BY id) FROM members WHERE listings ? name"
    assert on_connection(blank_database_url, lambda db: db.fetchval(query)) == list(headers)


def test_its_audit_records_are_sound(release):
    records = list(release.folder.glob("audit*.json"))
    assert records
    for record in records:
        commitment = release.read(record.stem)["commitment"]
        assert output_of(*SERVER, "verify", record, "--commitment", commitment).startswith("Sound")


@pytest.fixture
def age(release):
    with open_archive(release.folder / "backup.zip") as archive:
        return timedelta(seconds=(datetime.now(UTC) - archive.manifest.made_at) // timedelta(0, 1))


@pytest.fixture
def database_url(release, blank_database_url, age):
    """The backup as if it were made just now, since duels, deadlines and idle games run out."""

    async def restore(connection):
        with open_archive(release.folder / "backup.zip") as archive:
            await load(connection, archive, overwrite=False)
        await connection.execute("SET TimeZone = 'UTC'")  # where every day has 24 hours
        for table, assignments in await connection.fetch(_TIME_COLUMNS):
            await connection.execute(f"UPDATE {table} SET {assignments}", age)

    on_connection(blank_database_url, restore)
    return blank_database_url


def comparable(reply, origin, later=timedelta()):
    def moved(time):
        return (datetime.fromisoformat(time[0]) + later).isoformat()

    return json.loads(_TIME.sub(moved, json.dumps(reply).replace(origin, "")))


async def test_standings_teams_games_and_players_read_as_they_did(release, serve, mail, age):
    api, found = await serve(email_gateway=release.kept.get("member_tokens") and mail.url), []
    assert await pack_guesses(api.database)
    for pinned in release.read("replies"):
        headers = {"Authorization": f"Bearer {pinned['token']}"} if pinned["token"] else {}
        now = json.dumps(await api.get(pinned["uri"], headers=headers))
        # A factory's address is stored, and so still names the release's server.
        now = comparable(json.loads(now.replace(release.kept["origin"], "")), api.url)
        before = comparable(pinned["reply"], release.kept["origin"], age)
        found += changes(before, now, pinned["uri"])
    assert [each for each in found if not each.endswith("'playing' is now 'cut_off'")] == []

    contests = release.kept["contests"].values()
    states = {(await api.get(uri))["state"] for uri in contests}
    assert states == {"scheduled", "running", "frozen", "ended", "revealed"}


async def test_a_revealed_contest_has_the_record_that_it_had(release, api, age):
    now = await api.get(release.kept["contests"]["revealed"] + "/audit")
    before = comparable(release.read("audit"), api.url, age) | {"format": FORMAT}
    verify(now)
    assert list(changes(before, comparable(now, api.url))) == []
    assert await pack_guesses(api.database, timedelta())
    assert await api.get(release.kept["contests"]["revealed"] + "/audit") == now


async def finish(api, uri):
    """Plays on from the stored guesses, and checks that the code fits every one of them."""
    game = await api.get(uri)
    history = [Turn(tuple(past["submission"]), Verdict(*counts(past))) for past in game["guesses"]]
    board = Board(game["base"], game["length"])
    player = make_strategy(
        "first-consistent" if board.size < 2_000 else "large", board, effort=0.05
    ).new_player()
    while not (history and history[-1].wins):
        guess = await asyncio.to_thread(player, history)
        history.append(Turn(guess, Verdict(*counts(await api.guess(uri, guess)))))
    assert all(score(history[-1].guess, guess) == verdict for guess, verdict in history)


async def test_its_open_games_can_be_finished(release, serve):
    api = await serve(factory_allow="127.0.0.1")
    # The other server is long gone. One that has forgotten the games takes its place.
    await api.database.execute("UPDATE factories SET uri = $1", f"{api.url}/neworacle")
    await api.database.execute("UPDATE relays SET remote_uri = $1", f"{api.url}/oracle/forgotten")
    assert await pack_guesses(api.database, timedelta())

    for uri in release.kept["evil_games"]:
        await finish(api, uri)
    for uri in release.kept["entries"].values():
        entry = await api.get(uri)
        assert entry["solved"] < len(entry["games"])
        for game in entry["oracle_URIs"]:
            await finish(api, game)
        assert (await api.get(uri))["solved"] == len(entry["games"])

    ranked = (await api.get(release.kept["contests"]["running"] + "/leaderboard"))["ranked"]
    assert {row["team_name"]: row["solved"] for row in ranked} == {"Ants": 4, "Bees": 4}


async def test_its_solitaire_game_and_its_duel_can_be_finished(release, api):
    uri = release.kept["solitaire"]
    game = await api.get(uri)
    for code in product(game["pool"], repeat=game["length"]):
        if (await api.post(f"{uri}/guesses", {"text": "".join(code)}, expect=201))["solution"]:
            break
    assert (await api.get(uri))["solved"]

    duel, tokens = release.kept["duel"], release.kept["players"]
    maker, breaker = (
        Duellist(api, duel[role], tokens[duel[role]]) for role in ("maker", "breaker")
    )
    assert (await breaker.guess(duel["uri"], duel["code"]))["solution"]
    await breaker.code(duel["uri"])
    await maker.solve(duel["uri"], guesses=3)
    assert (await maker.get(duel["uri"]))["winner"] == breaker.name


async def test_its_passwords_tokens_and_join_codes_still_admit(release, api):
    kept = release.kept
    running, course = [await api.get(kept["contests"][name]) for name in ("running", "roster")]

    await api.post("/sign-in", {"name": "Ants", "password": kept["password"]}, expect=201)
    assert not (await api.enter(course, "Moths", team_token=kept["team_tokens"]["Moths"]))[
        "training"
    ]
    assert not (await api.enter(running, "Newts", join_code="opensesame"))["training"]
    resumed = await api.enter(running, "Bees", entry_key="the-bees-key")
    assert resumed["self"] == kept["entries"]["running"].replace(kept["origin"], api.url)
    assert (await Organised(api, running).post("/reveal"))["state"] == "revealed"


async def test_the_teams_of_its_roster_are_graded_by_their_ids(release, api):
    course = Organised(api, await api.get(release.kept["contests"]["roster"]))
    await course.change(grade_bands=[{"at_most": 100, "points": 10}])
    rows = rows_of((await course.grades()).encode())
    assert [(row["external_id"], row["email"]) for row in rows] == [
        ("007", "e@school.example"),
        ("008", ""),
    ]


def key_file(contest, *identity):
    return f"{sha256(json.dumps([f'{contest}/entry', *identity]).encode()).hexdigest()}.key"


async def test_a_bot_resumes_with_the_key_that_it_saved(release, api, tmp_path):
    saved, contest = release.kept["entry_key"], release.kept["contests"]["frozen"]
    assert key_file(contest, "wasps", "knuth", False) == saved["file"]
    contest = contest.replace(release.kept["origin"], api.url)  # the name follows the address
    (tmp_path / key_file(contest, "wasps", "knuth", False)).write_text(saved["text"])
    notices = []

    await play_contest(contest, "Wasps", "knuth", state_dir=tmp_path, on_notice=notices.append)

    assert "ranked entry was already played" in notices[0]


since_a484610 = pytest.mark.parametrize("release", ["a484610"], indirect=True)


@since_a484610
async def test_a_bot_is_let_in_with_the_team_token_that_it_saved(release, api, tmp_path):
    saved, contest = release.kept["team_token"], release.kept["contests"]["ladder"]
    assert key_file(contest, "wasps") == saved["file"]
    contest = contest.replace(release.kept["origin"], api.url)
    (tmp_path / key_file(contest, "wasps")).write_text(saved["text"])
    outcome = await play_contest(contest, "Wasps", "knuth", state_dir=tmp_path)
    assert (outcome.training, outcome.tally.solved) == (False, 3)


@since_a484610
async def test_its_mailed_tokens_admit_and_its_bands_give_the_same_grades(release, api):
    course = Organised(api, await api.get(release.kept["contests"]["course"]))
    assert await course.grades() == release.kept["grades"]
    entry = await course.enter(
        None, "3", team_token=release.kept["member_tokens"]["two@school.example"]
    )
    assert (entry["team_name"], entry["training"]) == ("Pair", False)


@since_a484610
async def test_its_waiting_bot_is_played_and_its_final_has_the_same_record(
    release, api, sandbox, age
):
    contests = release.kept["contests"]
    queued = Hosted(api, await api.get(contests["queued"]))
    await queued.judge_all(sandbox)
    outcome = await queued.outcome({"self": release.kept["waiting_bot"]})
    assert (outcome["state"], outcome["solved"]) == ("done", 3)

    now = comparable(await api.get(contests["final"] + "/audit"), api.url)
    before = comparable(release.read("audit-of-a-final"), api.url, age) | {"format": FORMAT}
    verify(await api.get(contests["final"] + "/audit"))
    assert list(changes(before, now)) == []


@since_a484610
async def test_its_browsers_are_pushed_to_with_the_keys_that_they_have(
    release, serve, push_service
):
    api, kept = await serve(push_allow=f"127.0.0.1:{push_service.port}"), release.kept
    key = ec.derive_private_key(int(kept["push"]["private_key"], 16), ec.SECP256R1())
    device = push_service.new_device(key, urlsafe_b64decode(kept["push"]["auth"] + "=="))
    moved = "UPDATE subscriptions SET address = $1 WHERE push_key IS NOT NULL"
    await api.database.execute(moved, device.fields["endpoint"])

    moths = {"Authorization": f"Bearer {kept['players']['Moths']}"}
    await api.post("/challenges", TERMS | {"opponent": "Bees"}, headers=moths, expect=202)
    [notices] = [
        each["reply"]
        for each in release.read("replies")
        if each["uri"] == "/notices" and each["token"] == kept["players"]["Bees"]
    ]
    pushed = await device.next()
    assert ("Moths" in pushed.text, pushed.sender) == (True, notices["push_key"])
