"""A contest over a second instance of our server, the starter oracle, a liar and one that hangs."""

import asyncio
import copy
import io
import json
from statistics import fmean

import pytest

from bots.entering import play_contest
from contest import score
from contest.competition.audit.record import Fault
from oracle_server.contests.audit.reading import verify_file
from tests.oracle_server.factories.stand_ins import starter_oracle
from tests.support.browser import assert_accessible
from tests.support.server import ORGANISER_TOKEN

GAMES = 6
TEAMS = {"Ants": "knuth", "Bees": "first-consistent"}

_LENGTHS = """
    SELECT attempts
    FROM games JOIN entries ON entries.id = entry_id JOIN teams ON teams.id = team_id
    WHERE name = $1 AND board_number = $2 AND solved
"""


def never_give_in(game, guess):
    full, partial = score(game.code, guess)
    return (0, 0) if full == len(guess) else (full, partial)


async def play(contest, team, patience):
    return await play_contest(contest["self"], team, TEAMS[team], entry_key=team, patience=patience)


def verify(record):
    verify_file(io.BytesIO(json.dumps(record).encode()))


@pytest.mark.usefixtures("used_data_dir")
async def test_both_tables_come_out_right(serve, start_server, start_factory, open_window):
    api = await serve(factory_allow="127.0.0.1", factory_seconds=3)
    second = await asyncio.to_thread(start_server)
    liar, hanging = await start_factory(), await start_factory()
    liar.verdict = never_give_in
    hanging.awake.clear()
    console = await open_window()
    with starter_oracle() as starter:
        uris = [starter, second.url + "/neworacle", liar.uri, hanging.uri]
        contest = await api.new_contest(
            oracle_type="evil", oraclefactories=uris, games_per_orclefactory=GAMES, games=None
        )
        playing = [asyncio.create_task(play(contest, team, patience=100)) for team in TEAMS]
        while [row["solved"] for row in (await api.get(contest["leaderboard"]))["ranked"]] != [
            2 * GAMES
        ] * 2:
            assert not any(task.done() for task in playing), [task.result() for task in playing]
            await asyncio.sleep(0.2)

        await console.goto(contest["self"] + "/console")
        await console.get_by_label("token").fill(ORGANISER_TOKEN)
        await console.get_by_role("button", name="Sign in").click()
        await console.get_by_role("link", name="Oracles").click()
        await console.locator("#factory-4").get_by_role("button", name="Drop it").click()
        await console.get_by_text("The ruling is in force").wait_for()
        outcomes = await asyncio.gather(*playing)
    assert [outcome.tally.solved for outcome in outcomes] == [2 * GAMES] * 2
    assert "It has lied" in await console.locator("#factory-3").inner_text()
    await assert_accessible(console)

    lengths = {
        (team, number): [row[0] for row in await api.database.fetch(_LENGTHS, team, number)]
        for team in TEAMS
        for number in (0, 1)
    }
    await api.move_time(contest, "ends_at", 0)
    record = await api.get(contest["self"] + "/audit")
    board = await api.get(contest["leaderboard"])
    means = [fmean(fmean(lengths[team, number]) for team in TEAMS) for number in (0, 1)]
    assert [
        (o["factory"], o["rank"], o["games"], o["mean"], o["status"]) for o in board["oracles"]
    ] == [
        (uris[1], 1, 2 * GAMES, pytest.approx(means[1]), "ok"),
        (uris[0], 2, 2 * GAMES, pytest.approx(means[0]), "ok"),
        (uris[2], None, 0, None, "inconsistent"),
        (uris[3], None, 0, None, "unreachable"),
    ]
    assert [row["team_name"] for row in board["ranked"]] == ["Ants", "Bees"]
    for row in board["ranked"]:
        own = [lengths[row["team_name"], number] for number in (0, 1)]
        assert (row["games"], row["guesses"]) == (2 * GAMES, sum(map(sum, own)))
        assert [each["mean"] for each in row["by_oracle"]] == [*map(fmean, own), None, None]

    await console.goto(contest["self"])
    assert f"{means[1]:.3f}" in await console.locator("#oracles tbody tr").first.inner_text()
    assert await console.locator("#team-by-oracle tbody tr").count() == 2
    await assert_accessible(console)
    await console.get_by_role("link", name="See the proof").click()
    assert "no code fits" in await console.locator("#factory-3").inner_text()

    verify(record)
    framed, altered = copy.deepcopy(record), copy.deepcopy(record)
    framed["boards"][2]["factory"]["lie"].pop()
    with pytest.raises(Fault, match="no valid proof"):
        verify(framed)
    relayed = next(game for game in altered["games"] if game["solved"] and game["guesses"][1:])
    relayed["guesses"][0]["partial"] ^= 1
    with pytest.raises(Fault, match="gives guess 1 the verdict"):
        verify(altered)


async def test_the_form_creates_a_contest_on_factories(serve, factory, open_window):
    api = await serve(factory_allow="127.0.0.1")
    page = await open_window()
    await page.goto(api.url + "/newcontest?preset=classic")
    await page.get_by_label("Title").fill("League")
    await page.get_by_text("Play on other servers").click()
    await page.get_by_label("Factories").fill(f"{factory.uri}\n{api.url}/neworacle\n")
    await page.get_by_role("button", name="Create the contest").click()
    await page.get_by_role("link", name="Oracles").wait_for()
    [contest] = (await api.get("/"))["contests"]
    assert contest["oraclefactories"] == [factory.uri, api.url + "/neworacle"]
    assert contest["games"] == 2 * contest["games_per_orclefactory"]
