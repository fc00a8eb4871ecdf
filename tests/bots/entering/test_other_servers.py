"""The client against a stand-in server, which can misbehave as ours will not."""

import asyncio
import json
from email.utils import formatdate
from time import monotonic, time

import pytest

from bots import OutOfReach, StrategyError, make_strategy
from bots.client.errors import ContestError
from bots.entering import play_contest
from bots.offline.bench import play_out
from contest import Board, new_game
from tests.bots.stand_in import counts, error, lose_the_reply, reply

both_ways = pytest.mark.parametrize(
    ("batches", "route"), [(True, "batch"), (False, "guess")], ids=["batches", "single guesses"]
)


async def assert_flawless_run(server, **options):
    """The server must end up with just the guesses that knuth makes offline."""
    tally = (await play_contest(server.url, "team", "knuth", **options)).tally
    knuth = make_strategy("knuth", server.board)
    assert len(server.games) == tally.solved == server.games_per_entry
    assert tally.guesses == tally.attempts == server.guesses
    for game in server.games:
        offline = new_game(server.board, code=game.oracle.code)
        play_out(offline, knuth.new_player())
        assert game.history == offline.history


async def test_a_server_without_batches_gets_single_guesses(stand_in):
    server = await stand_in(batches=False)
    await assert_flawless_run(server)
    assert server.requests["guess"] == server.guesses


async def test_a_batch_route_beside_the_oracles_is_found(stand_in):
    server = await stand_in(batches=True)
    await assert_flawless_run(server)
    assert server.requests["guess"] == 0


async def test_a_batch_too_large_for_one_request_is_split(stand_in):
    await assert_flawless_run(
        await stand_in(batches=True, games_per_entry=200, uri_padding="x" * 6000)
    )


@both_ways
async def test_a_guess_whose_reply_is_lost_counts_once(stand_in, batches, route):
    faults = {(route, number): lose_the_reply for number in (1, 2, 4, 17, 18, 19)}
    await assert_flawless_run(await stand_in(batches=batches, faults=faults))


async def test_an_entry_whose_reply_is_lost_is_made_once(stand_in):
    await assert_flawless_run(await stand_in(faults={("entry", 1): lose_the_reply}))


@both_ways
@pytest.mark.parametrize("status", [429, 502, 503, 504])
async def test_a_passing_failure_is_outlasted(stand_in, batches, route, status):
    faults = {(route, 2): reply("busy", status)}
    await assert_flawless_run(await stand_in(batches=batches, faults=faults))


@pytest.mark.parametrize("form", ["seconds", "date", "batch item"])
async def test_nothing_is_sent_until_retry_after_has_passed(stand_in, form):
    moments = []

    async def ask_to_wait(request, handler):
        moments.append(monotonic())
        if form == "batch item":
            server.item_faults[3] = error(503, "busy", retry_after=1)
            return await handler(request)
        header = "1" if form == "seconds" else formatdate(time() + 2, usegmt=True)
        return await reply(error(429, "slow down"), 429, **{"Retry-After": header})(
            request, handler
        )

    async def note_the_time(request, handler):
        moments.append(monotonic())
        return await handler(request)

    faults = {("batch", 1): ask_to_wait, ("batch", 2): note_the_time}
    server = await stand_in(batches=True, faults=faults)
    await assert_flawless_run(server)
    assert moments[1] - moments[0] >= 0.99


async def test_a_guess_that_landed_from_elsewhere_is_taken_on(stand_in):
    async def slip_a_guess_in(request, handler):
        server.games[0].guess((3, 3, 3))
        return await handler(request)

    server = await stand_in(batches=True, faults={("batch", 1): slip_a_guess_in})
    tally = (await play_contest(server.url, "team", "knuth")).tally
    assert (tally.solved, tally.guesses) == (6, server.guesses)


async def test_a_game_is_given_up_at_its_limit(stand_in):
    server = await stand_in(max_guesses=2)
    tally = (await play_contest(server.url, "team", "first-consistent")).tally
    assert max(len(game.history) for game in server.games) == 2
    assert tally.lost == sum(not game.solved for game in server.games) > 0
    assert tally.attempts == server.guesses


@pytest.mark.parametrize(
    ("route", "fault", "cause"),
    [
        ("contest", reply("<html>"), "not what a contest server sends"),
        ("contest", reply({"base": 0, "length": 1, "entry": "e"}), "base: Input should be"),
        ("entry", reply(error(403, "wrong join code"), 403), "403: wrong join code"),
        ("entry", reply({"oracle_URIs": ["ftp://x"]}), "not an address"),
        ("batch", reply({"results": []}), "0 results for 6 guesses"),
        ("batch", reply({"results": [counts((3, 3))] * 6}), "impossible turn"),
        ("batch", reply({"results": [error(409, "time is up")] * 6}), "409: time is up"),
        ("batch", reply(error(503, "away"), 503, **{"Retry-After": "9000"}), "wait 9000 s"),
    ],
)
async def test_a_lasting_failure_is_reported_with_its_cause(stand_in, route, fault, cause):
    server = await stand_in(batches=True, faults={(route, 1): fault})
    with pytest.raises(ContestError, match=cause):
        await play_contest(server.url, "team", "knuth")


async def test_patience_with_a_busy_server_ends(stand_in):
    faults = {("batch", number): reply(error(503, "busy"), 503) for number in range(100)}
    server = await stand_in(batches=True, faults=faults)
    with pytest.raises(ContestError, match="503: busy"):
        await play_contest(server.url, "team", "knuth", patience=0.2)


async def test_a_strategy_out_of_reach_does_not_spend_the_entry(stand_in):
    server = await stand_in(board=Board(20, 10))
    with pytest.raises(OutOfReach):
        await play_contest(server.url, "team", "knuth")
    assert not server.entries


async def test_a_bot_that_fails_on_its_second_guess_does_not_spend_the_entry(stand_in, bot_file):
    server = await stand_in()
    name = bot_file("def guess(board, history): return history[0].verdikt if history else [0] * 3")
    with pytest.raises(StrategyError, match="verdikt"):
        await play_contest(server.url, "team", name)
    assert not server.entries


async def test_the_key_is_on_disk_and_private_before_the_entry_is_made(stand_in, tmp_path):
    saved = {}

    async def look_at_the_disk(request, handler):
        saved.update({file.read_text(): file.stat().st_mode & 0o777 for file in tmp_path.iterdir()})
        return await handler(request)

    server = await stand_in(faults={("entry", 1): look_at_the_disk})
    await play_contest(server.url, "team", "knuth", state_dir=tmp_path)
    assert saved == dict.fromkeys(server.entries, 0o600)


async def test_a_key_that_cannot_be_saved_does_not_spend_the_entry(stand_in, tmp_path):
    (tmp_path / "file").touch()
    server = await stand_in()
    with pytest.raises(ContestError, match="cannot keep the entry key"):
        await play_contest(server.url, "team", "knuth", state_dir=tmp_path / "file/folder")
    assert not server.entries


@both_ways
@pytest.mark.parametrize("practice", [False, True])
async def test_a_second_run_resumes_the_first(stand_in, tmp_path, batches, route, practice):
    server = await stand_in(batches=batches, faults={(route, 3): reply("broken", 500)})
    with pytest.raises(ContestError, match="500"):
        await play_contest(server.url, "team", "knuth", state_dir=tmp_path, practice=practice)
    await assert_flawless_run(server, state_dir=tmp_path, practice=practice)


@pytest.mark.parametrize(("practice", "entries"), [(False, 1), (True, 2)])
async def test_only_practice_starts_anew_once_finished(stand_in, tmp_path, practice, entries):
    server = await stand_in()
    for _ in range(2):
        run = await play_contest(server.url, "team", "knuth", state_dir=tmp_path, practice=practice)
        assert run.tally.solved == 6
    assert len(server.entries) == entries


async def test_the_command_sends_its_options_and_prints_json(stand_in, oracle_bot, monkeypatch):
    sent = {}

    async def note_the_fields(request, handler):
        sent.update(await request.json())
        return await handler(request)

    server = await stand_in(faults={("entry", 1): note_the_fields})
    monkeypatch.setenv("ORACLE_BOT_TEAM_TOKEN", "token")
    command = ["enter", server.url, "--team", "Zoë", "--join-code", "sesame", "--json"]
    run = await asyncio.to_thread(oracle_bot, *command)
    assert json.loads(run.out)["guesses"] == server.guesses
    assert sent == {
        "team_name": "Zoë",
        "software_version": "auto",
        "practice": False,
        "entry_key": next(iter(server.entries)),
        "join_code": "sesame",
        "team_token": "token",
        "reference_bot": "optimal",
    }


async def test_a_refusal_is_shown_as_plain_text(stand_in, oracle_bot):
    refusal = reply(error(403, "[/bold] :smile: \x1b[2J"), 403)
    server = await stand_in(faults={("entry", 1): refusal})
    run = await asyncio.to_thread(oracle_bot, "enter", server.url, "--team", "team")
    assert run == (1, "", "Error: the server answered 403: [/bold] :smile: \\x1b[2J\n")
