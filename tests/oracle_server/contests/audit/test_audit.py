import asyncio
import copy
import gzip
import io
import json
from contextlib import suppress
from pathlib import Path

import pytest

from contest.competition.audit.record import Fault
from oracle_server.contests.audit.reading import verify_file
from oracle_server.contests.audit.writing import GamesGone, Recorder
from oracle_server.web.keys import key_of
from tests.support.organising import organise, until, verify
from tests.support.processes import CHECKOUT, SERVER, complaint_of, output_of
from tests.support.server import ORGANISER_TOKEN, id_of

BOARDS = [
    {"base": 6, "length": 4, "games": 3, "max_guesses": 12},
    {"base": 3, "length": 3, "games": 2, "oracle_type": "evil"},
    {"base": 4, "length": 2, "games": 1, "oracle_type": "nice"},
]


@pytest.fixture
async def cup(api):
    """A revealed contest with every kind of entry, oracle and ending."""
    cup = await organise(api, boards=BOARDS, title="Café cup")
    for uri in (await cup.enter("Ants"))["oracle_URIs"]:
        await api.play_out(uri)
    await cup.enter("Ants", version="2")
    await cup.enter("Bees")
    await cup.post(f"{await cup.team_path('Bees')}/regrant")
    bees = await cup.enter("Bees")
    for uri, game in zip(bees["oracle_URIs"], bees["games"], strict=True):
        if game["oracle_type"] == "fair":
            await api.batch(*[(uri, await api.miss(uri))] * 12)
        else:
            await api.guess(uri, [0] * game["length"])
    await cup.enter("Cats", practice=True)
    await cup.enter("Dogs")
    await cup.change_team("Cats", team_name="Kittens")
    await cup.post("/close")
    return cup


@pytest.fixture
def record():
    """What a server once wrote of such a cup."""
    return json.loads(Path(__file__).with_name("cup.json").read_bytes())


async def test_the_record_is_secret_until_the_reveal_even_from_the_organiser(api):
    cup = await organise(api)
    for step in ("/freeze", "/close", "/thaw"):
        assert (await cup.get("/audit", expect=403))["error"] == "not_revealed"
        await cup.post(step)
    assert verify(await api.get(f"{cup.uri}/audit"))["totals"]["games"] == 0


async def test_the_record_opens_the_commitment_and_holds_nothing_private(cup):
    record = await cup.api.get(f"{cup.uri}/audit")
    assert verify(record)["commitment"] == cup.contest["commitment"]
    ranked = (await cup.api.get(cup.contest["leaderboard"]))["ranked"]
    fields = ("rank", "team_name", "solved", "guesses", "mean", "worst")
    assert [[row[name] for name in fields] for row in record["standings"] if row["rank"]] == [
        [row[name] for name in fields] for row in ranked
    ]
    ids = await cup.api.database.fetch("SELECT id FROM games UNION SELECT resume_id FROM entries")
    private = [ORGANISER_TOKEN, "'Cats", *(row["id"] for row in ids)]
    assert not any(text in str(record) for text in private)


def places_of_values(node, path=()):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield from places_of_values(node[key], (*path, key))
    else:
        yield path


def altered(record, path):
    changed = node = copy.deepcopy(record)
    for key in path[:-1]:
        node = node[key]
    match node[path[-1]]:
        case bool(flag):
            node[path[-1]] = not flag
        case str(text):
            node[path[-1]] = text[:-1] + ("1" if text.endswith("0") else "0")
        case number:
            node[path[-1]] = (number or 0) + 1
    return changed


def test_any_one_altered_code_verdict_or_total_is_caught(record):
    # Labels prove nothing, and another guess or witness may fit the same verdicts.
    unprovable = {"title", "acts", "team", "software_version", "guess", "witness"}
    places = [path for path in places_of_values(record) if not unprovable & set(path)]
    assert len(places) > 400
    missed = []
    for path in places:
        with suppress(Fault):
            verify(altered(record, path))
            missed.append(path)
    assert missed == [("entries", 2, "team_name")]  # the voided one has no standing to differ from


def without_entry(record, number):
    for part in ("entries", "games", "standings"):
        record[part] = [item for item in record[part] if item["entry"] != number]


@pytest.mark.parametrize(
    ("tamper", "message"),
    [
        (lambda record: record["games"].pop(2), r"Entry 1 \('Ants'\), game 2: it is missing"),
        (lambda record: record["games"].pop(), "game 5: it is missing; nothing is in its place"),
        (lambda record: record["games"][0]["guesses"].pop(), "marked solved, but no guess won"),
        (lambda record: record["entries"].pop(), "A game of entry 6 is left over"),
        (lambda record: record["standings"].pop(0), "'Ants'. is missing from the standings"),
        (lambda record: record["acts"].clear(), "differ on whether it is voided"),
        (lambda record: without_entry(record, 1), "first ranked entry, which is missing"),
        (lambda record: without_entry(record, 6), "entries is given as 6, but comes to 5"),
    ],
)
def test_whatever_is_dropped_is_missed(record, tamper, message):
    tamper(record)
    with pytest.raises(Fault, match=message):
        verify(record)


def test_a_record_is_sound_however_it_was_saved(record):
    text = json.dumps(record, indent=2, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"):
        assert verify_file(io.BytesIO(text.encode(encoding)))["title"] == "Café cup"
    with pytest.raises(Fault, match="not text in UTF-8"):
        verify_file(io.BytesIO(text.encode("cp1252")))


@pytest.mark.parametrize("spaces", range(3))
def test_a_character_may_lie_across_two_blocks_of_the_file(record, spaces):
    title = "蟻" * 30_000
    text = " " * spaces + json.dumps(record | {"title": title}, ensure_ascii=False)
    assert verify_file(io.BytesIO(text.encode()))["title"] == title


def test_the_manuals_own_checker_deals_the_records_codes(record):
    manual = (CHECKOUT / "docs/audit.md").read_text()
    exec(manual.partition("```python")[2].partition("```")[0], checker := {})
    assert checker["commitment"](record) == record["commitment"]
    assert [game for entry in record["entries"] for game in checker["deal"](record, entry)] == [
        (game["board"], game["code"], game["seed"]) for game in record["games"]
    ]


def test_a_damaged_file_is_a_fault_with_a_sentence(record):
    whole = json.dumps(record).encode()
    damaged = [whole[:cut] for cut in range(0, len(whole), 499)]
    damaged += [b"[" * 100_000, b"null", b"<html>", b"\xff\xfe\x00", whole * 2, b'{"a":1,"a":2}']
    damaged += [
        whole.replace(b'"full": 0', b'"full": ' + bad, 1) for bad in (b"9" * 5000, b"1e999")
    ]
    damaged += [whole.replace(b"Ants", rb"\udc00", 1), whole.replace(b'"games": [', b'"x": [')]
    for body in damaged:
        with pytest.raises(Fault, match=r"^[A-Z].*\.$"):
            verify_file(io.BytesIO(body))


async def test_the_command_takes_an_address_or_a_file(cup, record, tmp_path):
    commitment = ("--commitment", cup.contest["commitment"].upper())
    assert "Sound" in await asyncio.to_thread(output_of, *SERVER, "verify", cup.uri, *commitment)
    file = tmp_path / "audit.json.gz"
    file.write_bytes(gzip.compress(json.dumps(record).encode()))
    assert "not the one that you gave" in complaint_of(*SERVER, "verify", file, "--commitment", "0")
    assert "No such file" in complaint_of(*SERVER, "verify", tmp_path / "absent.json")
    running = f"{(await cup.api.new_contest())['self']}/audit"
    assert "is running" in await asyncio.to_thread(complaint_of, *SERVER, "verify", running)


async def test_the_record_waits_for_a_guess_that_met_the_deadline_but_has_not_committed(api):
    cup = await organise(api, oracle_type="nice", games=1)
    [uri] = (await cup.enter())["oracle_URIs"]
    async with api.database.transaction() as blocker:
        # An uncommitted twin makes the guess's statement wait after it has checked the time.
        await blocker.execute("INSERT INTO guesses VALUES ($1, 1, '', 0, 0)", id_of(uri))
        guess = asyncio.ensure_future(api.guess(uri, [0] * 4))
        await until(
            lambda: api.database.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted")
        )
        await cup.post("/close")
        download = asyncio.ensure_future(api.get(f"{cup.uri}/audit"))
        assert not (await asyncio.wait([download], timeout=0.3))[0]
        await blocker.execute("DELETE FROM guesses")
    await guess
    assert verify(await download)["standings"][0]["solved"] == 1


async def test_a_long_record_comes_in_small_pieces_and_breaks_off_if_its_games_go(api):
    cup = await organise(api, games=30)
    for uri in (await cup.enter())["oracle_URIs"]:
        await api.solve(uri, 300)
    await cup.post("/close")
    recorder = api.app[key_of(Recorder)]
    head = await recorder.head(cup.id)
    pieces = [piece async for piece in recorder.pieces(head)]
    assert max(map(len, pieces)) < sum(map(len, pieces)) / 5
    assert verify_file(io.BytesIO(b"".join(pieces)))["totals"]["guesses"] == 9000
    await api.database.execute("DELETE FROM entries")
    with pytest.raises(GamesGone):
        [piece async for piece in recorder.pieces(head)]
