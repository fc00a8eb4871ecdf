import asyncio

from prometheus_client import REGISTRY

from tests.support.server import ADMIN_TOKEN, AS_BROWSER, AS_ORGANISER, id_of
from tests.support.standings import play


async def test_teams_rank_by_games_then_guesses_then_worst_game(api):
    contest = await api.new_contest()
    for team, lengths in {
        "idle": [],
        "quitter": [1, 1],
        "slow": [4, 4, 4],
        "uneven": [1, 2, 6],
        "even": [3, 3, 3],
        "twin": [3, 3, 3],
    }.items():
        await play(api, contest, team, lengths)
    ranked = (await api.get(contest["leaderboard"]))["ranked"]
    columns = ("rank", "team_name", "games", "solved", "guesses", "mean", "worst")
    assert [tuple(row[column] for column in columns) for row in ranked] == [
        (1, "even", 3, 3, 9, 3.0, 3),
        (1, "twin", 3, 3, 9, 3.0, 3),
        (3, "uneven", 3, 3, 9, 3.0, 6),
        (4, "slow", 3, 3, 12, 4.0, 4),
        (5, "quitter", 3, 2, 2, 1.0, 1),
        (6, "idle", 3, 0, 0, None, None),
    ]


async def test_only_solved_games_count(api):
    contest = await api.new_contest(max_guesses=2)
    _, lost, unfinished = (await play(api, contest, "Ants", [2]))["oracle_URIs"]
    await api.batch(*[(lost, await api.miss(lost))] * 2, (unfinished, await api.miss(unfinished)))
    [row] = (await api.get(contest["leaderboard"]))["ranked"]
    assert (row["solved"], row["guesses"], row["lost"]) == (1, 2, 1)


async def test_later_entries_are_listed_apart_and_the_first_keeps_its_place(api):
    contest = await api.new_contest()
    await play(api, contest, "Ants", [5, 5, 5])
    await play(api, contest, "Ants", [1, 1, 1], version="2")
    await play(api, contest, "Bees", [2], practice=True)
    board = await api.get(contest["leaderboard"])
    assert [(row["team_name"], row["guesses"]) for row in board["ranked"]] == [("Ants", 15)]
    assert [(row["guesses"], row["practice"]) for row in board["training"]] == [
        (3, False),
        (2, True),
    ]
    assert all("rank" not in row for row in board["training"])


async def test_a_game_is_counted_once_whatever_order_transactions_commit_in(api):
    contest = await api.new_contest()
    early, late, _ = (await api.enter(contest))["oracle_URIs"]

    async def solved():
        return (await api.get(contest["leaderboard"]))["ranked"][0]["solved"]

    async with api.database.transaction() as slow:
        await slow.execute(
            """UPDATE games SET solved = true, attempts = 1, finished_xid = pg_current_xact_id()
               WHERE id = $1""",
            id_of(early),
        )
        await api.solve(late)
        assert [await solved(), await solved()] == [1, 1]
    assert [await solved(), await solved()] == [2, 2]


async def test_an_unchanged_leaderboard_is_not_sent_again_by_any_server(serve):
    one, other = await serve(), await serve()
    contest = await one.new_contest()
    uri = (await one.enter(contest))["oracle_URIs"][0]
    etag = (await one.request("GET", contest["leaderboard"])).headers["ETag"]
    ask = {"headers": {"If-None-Match": f"W/{etag}"}}  # a compressing proxy weakens it
    assert (await other.request("GET", contest["leaderboard"], **ask)).status == 304
    await one.solve(uri)
    assert (await other.request("GET", contest["leaderboard"], **ask)).status == 200


async def test_a_crowd_shares_its_readings(api):
    contest = await api.new_contest()
    before = REGISTRY.get_sample_value("oracle_standings_refreshes_total")
    await asyncio.gather(*(api.get(contest["leaderboard"]) for _ in range(400)))
    assert 1 <= REGISTRY.get_sample_value("oracle_standings_refreshes_total") - before < 50


async def test_a_freeze_hides_later_play_from_all_but_the_organiser(api):
    contest = await api.new_contest()
    entry = await play(api, contest, "Ants", [2])
    await api.get(contest["leaderboard"])
    await api.move_time(contest, "freezes_at", 0)
    frozen = await api.get(contest["leaderboard"]), await api.page(contest["self"])
    await api.solve(entry["oracle_URIs"][1])
    await play(api, contest, "Bees", [1])
    assert (await api.get(contest["leaderboard"]), await api.page(contest["self"])) == frozen
    assert [row["solved"] for row in frozen[0]["ranked"]] == [1]
    for headers in (AS_ORGANISER, {"Authorization": f"Bearer {ADMIN_TOKEN}"}):
        true = await api.get(contest["leaderboard"], headers=headers)
        assert [row["solved"] for row in true["ranked"]] == [2, 1]


async def test_the_page_shows_users_text_as_text_and_nothing_private(api):
    contest = await api.new_contest(title="<b>Cup</b>", description="<img src=x>")
    entry = await play(api, contest, "<script>", [1], version="<i>")
    html = await api.page(contest["self"]) + await api.page("/")
    assert "&lt;script&gt;" in html
    assert not any(markup in html for markup in ("<script>", "<b>Cup", "<img src=x", "<i><"))
    assert not any(id_of(uri) in html for uri in [entry["self"], *entry["oracle_URIs"]])
    assert f"oracle-bot enter {contest['self']} " in html


async def test_json_is_the_default_and_a_browser_gets_the_page(api):
    contest = await api.new_contest()
    for accept, expected in {
        "": "application/json",
        "*/*": "application/json",
        "application/*": "application/json",
        "text/html;q=0.5, application/json": "application/json",
        "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2": "application/json",
        "text/html": "text/html",
        AS_BROWSER["Accept"]: "text/html",
    }.items():
        for uri in (contest["self"], contest["leaderboard"]):
            response = await api.request("GET", uri, headers={"Accept": accept})
            assert response.content_type == expected, accept


async def test_a_stream_shows_play_on_another_server(serve):
    one, other = await serve(), await serve()
    contest = await one.new_contest()
    async with one.session.get(contest["leaderboard"] + "/events") as stream:
        assert stream.content_type == "text/event-stream"
        assert b"Ants" not in await stream.content.readuntil(b"event: standings")
        await other.enter(contest, "Ants")
        assert b"event: standings" in await stream.content.readuntil(b"\n\n") + (
            await stream.content.readuntil(b"Ants")
        )
