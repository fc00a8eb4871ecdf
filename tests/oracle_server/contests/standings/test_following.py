"""Standings read only what has changed, and still equal those of a server that reads everything."""

from random import Random

import pytest

from oracle_server.contests.core import entries
from oracle_server.contests.frame import paths
from oracle_server.contests.standings import follower
from oracle_server.contests.standings.scoreboard import Scoreboards
from oracle_server.database.pool import DatabaseAway
from oracle_server.web.keys import key_of
from tests.support.organising import organise, until
from tests.support.server import AS_ORGANISER, in_seconds


async def both_leaderboards(api, cup):
    api.app[key_of(Scoreboards)].expire(cup.id)
    true = await api.get(cup.contest["leaderboard"], headers=AS_ORGANISER)
    for row in true["ranked"] + true["training"]:  # the luck test goes on in the background
        del row["luck_test"], row["suspicious"], row["luck_sigmas"], row["luck_games"]
    return await api.get(cup.contest["leaderboard"]), true


@pytest.mark.parametrize("ranked_entry", ["first", "latest"])
async def test_whatever_happens_a_server_that_watched_agrees_with_one_that_did_not(
    serve, ranked_entry
):
    api, latecomer = await serve(), await serve()
    cup = await organise(api, ranked_entry=ranked_entry, games=2)
    chance, open_games, moments = Random(ranked_entry), [], [None]

    async def enter():
        team = chance.choice("ABCDE")
        token = {"team_token": team * 9} if ranked_entry == "latest" else {}
        entry = await cup.enter(team, str(len(moments)), practice=chance.random() < 0.3, **token)
        open_games.extend(entry["oracle_URIs"])

    async def play():
        for uri in chance.sample(open_games, min(3, len(open_games))):
            open_games.remove(uri)
            if code := await api.database.fetchval(
                "SELECT code FROM games WHERE id = $1", uri[-22:]
            ):
                miss = [0 if code[0] else 1, *code[1:]]
                await api.batch(*[(uri, miss)] * chance.randrange(4), (uri, list(code)))

    async def act():
        team = chance.choice(list((await cup.teams()).values()))
        await chance.choice([
            lambda: cup.post(f"/entries/{chance.choice(team['entries'])['id']}/void"),
            lambda: cup.change_team(team["team_name"], category=str(len(moments))),
            lambda: cup.send("DELETE", f"/teams/{team['id']}"),
        ])()  # fmt: skip

    async def move_the_freeze():
        await cup.change(freezes_at=chance.choice([None, *moments[-8:]]))

    for step in [enter] * 4 + chance.choices(
        [enter, play, act, move_the_freeze], [4, 5, 2, 2], k=60
    ):
        await step()
        moments.append(in_seconds(0))
        latecomer.app[key_of(Scoreboards)]._boards.clear()
        assert await both_leaderboards(api, cup) == await both_leaderboards(latecomer, cup)


@pytest.fixture
def entries_read(monkeypatch):
    read, read_finishes = [], follower.read_finishes

    def spy(snapshot, entries, *others):
        read.extend(entry_id for entry_id, *_ in entries)
        return read_finishes(snapshot, entries, *others)

    monkeypatch.setattr(follower, "read_finishes", spy)
    return read


async def test_only_the_entries_that_have_moved_are_read_again(api, entries_read):
    cup = await organise(api)
    entries = [await cup.play(f"Team {number}", [2]) for number in range(5)]
    await (await organise(api)).play("Strangers", [1])
    await api.get(cup.contest["leaderboard"])
    assert sorted(entries_read) == [1, 2, 3, 4, 5]

    entries_read.clear()
    await api.solve(entries[3]["oracle_URIs"][1])
    await cup.change_team("Team 0", category="School")
    await cup.post("/freeze")
    board = await api.get(cup.contest["leaderboard"])

    assert set(entries_read) == {4}
    assert (board["ranked"][0]["team_name"], board["ranked"][1]["category"]) == ("Team 3", "School")


@pytest.mark.parametrize("at_once", [1, 2, 3])
async def test_entries_that_are_read_in_parts_are_all_there(api, monkeypatch, at_once):
    monkeypatch.setattr(entries, "_ROWS_AT_ONCE", at_once)
    contest = await api.new_contest()
    for team, version in ["A1", "B1", "A2", "C1"]:
        await api.enter(contest, team, version)
    shown = await api.get(contest["leaderboard"])
    names = [[row["team_name"] for row in shown[table]] for table in ("ranked", "training")]
    assert names == [["A", "B", "C"], ["A"]]


async def test_a_reading_that_fails_half_way_loses_no_game_and_counts_none_twice(api, monkeypatch):
    monkeypatch.setattr(follower, "_ENTRIES_AT_ONCE", 1)
    cup = await organise(api)
    for team in ("Ants", "Bees", "Cats"):
        await cup.play(team, [2, 3])
    read_finishes, fates = follower.read_finishes, [False, True]

    def unreliable(*arguments):
        if fates and fates.pop(0):
            raise DatabaseAway
        return read_finishes(*arguments)

    monkeypatch.setattr(follower, "read_finishes", unreliable)
    await api.get(cup.contest["leaderboard"], expect=503)
    assert [row["guesses"] for row in (await api.get(cup.contest["leaderboard"]))["ranked"]] == [
        5
    ] * 3


@pytest.mark.parametrize("headers", [{}, AS_ORGANISER])
async def test_the_pages_of_the_json_add_up_to_the_whole(api, headers):
    cup = await organise(api, games=1, oracle_type="nice")
    for number in range(5):
        await cup.enter(f"Team {number}")
    for version in "234":
        await cup.enter("Team 1", version)
    whole = await api.get(cup.contest["leaderboard"], headers=headers)

    pages = [await api.get(cup.contest["leaderboard"] + "?per_page=2", headers=headers)]
    while pages[-1]["next"]:
        pages.append(await api.get(pages[-1]["next"], headers=headers))

    assert whole["next"] is None
    assert [len(page["ranked"]) for page in pages] == [2, 2, 1]
    for table, total in (("ranked", 5), ("training", 3)):
        assert [row for page in pages for row in page[table]] == whole[table]
        assert pages[0][f"{table}_total"] == total
    own = await api.get(cup.contest["leaderboard"] + "?team=team%201", headers=headers)
    assert (own["ranked"], own["training"]) == (whole["ranked"][1:2], whole["training"])
    assert (await api.get(cup.contest["leaderboard"] + "?page=9"))["ranked"] == []
    assert (
        "per_page"
        in (await api.get(cup.contest["leaderboard"] + "?per_page=0", expect=400))["message"]
    )
    teams = await cup.get("/teams?per_page=3&page=2")
    assert ([team["team_name"] for team in teams["teams"]], teams["next"]) == (
        ["Team 3", "Team 4"],
        None,
    )


async def test_a_reply_without_a_query_has_every_ranked_team_and_leads_on(api, monkeypatch):
    monkeypatch.setattr(paths, "MAX_PER_PAGE", 2)
    cup = await organise(api)
    for team in "ABC":
        for version in "123":
            await cup.enter(team, version)
    first = await api.get(cup.contest["leaderboard"])
    rest = await api.get(first["next"])
    assert [(len(each["ranked"]), len(each["training"])) for each in (first, rest)] == [
        (3, 4),
        (0, 2),
    ]
    assert (
        len(
            {
                (row["team_name"], row["software_version"])
                for row in first["training"] + rest["training"]
            }
        )
        == 6
    )
    assert (rest["next"], len(await cup.teams())) == (None, 3)


async def test_games_from_another_cluster_are_not_read_again_and_again(serve, entries_read):
    api = await serve()
    cup = await organise(api, scoring="skill")
    await cup.play("Ants", [2, 3, 4])
    await until(lambda: api.database.fetchval("SELECT count(luck) = 3 FROM games"))
    await api.database.execute(  # as pg_restore leaves them
        "UPDATE games SET finished_xid = '9000000000'; "
        "UPDATE scorings SET changed_xid = '9000000001'"
    )
    watcher = await serve()
    before = await both_leaderboards(watcher, cup)

    await serve(with_chores=True)

    async def reads_nothing():
        entries_read.clear()
        assert await both_leaderboards(watcher, cup) == before
        return not entries_read

    await until(reads_nothing)
