import asyncio

from oracle_server.players.duels import player_routes
from tests.support.duels import matched, page_of, play_out, players, register, session_cookie


async def beat(winner, loser, **wish):
    uri = await matched(winner, loser, **wish)
    await play_out(uri, winner, loser, makers_guesses=1, others_guesses=2)


async def table(api, query=""):
    rankings = (await api.get(f"/rankings{query}"))["rankings"]
    return [(row["name"], row["wins"], row["ties"], row["losses"]) for row in rankings]


async def test_rankings_follow_the_results_at_each_difficulty(api):
    ants, bees, wasps = await players(api, "Ants", "Bees", "Wasps")

    await beat(wasps, ants)
    await beat(wasps, bees, pool="ABCDFZ")
    await beat(bees, ants)
    await beat(ants, wasps, pool="ABCDEFG")

    assert await table(api) == [("Wasps", 2, 0, 0), ("Bees", 1, 0, 1), ("Ants", 0, 0, 2)]
    assert await table(api, "?pool_size=7&length=4") == [("Ants", 1, 0, 0), ("Wasps", 0, 0, 1)]
    assert await table(api, "?pool_size=6&length=5") == []
    past = (await api.get("/players/Bees"))["duels"]
    assert [(duel["opponent"], duel["result"]) for duel in past] == [
        ("Ants", "win"),
        ("Wasps", "loss"),
    ]


async def test_duels_of_the_same_players_that_end_together_are_all_counted(api):
    ants, bees = await players(api)
    seatings = [(ants, bees), (bees, ants)] * 3
    uris = [await matched(*seats, pool=f"ABCDF{number}") for number, seats in enumerate(seatings)]

    await asyncio.gather(
        *(
            play_out(uri, *seats, makers_guesses=1, others_guesses=2)
            for uri, seats in zip(uris, seatings, strict=True)
        )
    )

    assert sorted(await table(api)) == [("Ants", 3, 0, 3), ("Bees", 3, 0, 3)]


async def test_equal_ratings_share_a_rank_across_pages(api, monkeypatch):
    monkeypatch.setattr(player_routes, "RANKINGS_PER_PAGE", 1)
    ants, bees = await players(api)
    await play_out(await matched(ants, bees), ants, bees, makers_guesses=1, others_guesses=1)

    first = await api.get("/rankings")
    second = await api.get(first["next"])

    rows = first["rankings"] + second["rankings"]
    assert [(row["rank"], row["name"]) for row in rows] == [(1, "Ants"), (1, "Bees")]
    assert second["next"] is None


async def test_bad_queries_are_refused(api):
    for query in ("pool_size=0", "pool_size=256", "length=four", "length=21", "page=0"):
        refusal = await api.get(f"/rankings?{query}", expect=400)
        assert refusal["message"].startswith(query.partition("=")[0])
    await api.get("/players?search=%00", expect=400)
    for name in ("%00", "%FF", "%ED%A0%80"):
        await api.get(f"/players/{name}", expect=404)


async def test_search_takes_its_text_literally_and_finds_house_bots_too(api):
    await players(api, "Giant Ants", "Ants", "100%")

    async def found(part):
        return [each["name"] for each in (await api.get(f"/players?search={part}"))["players"]]

    assert await found("ANTS") == ["Ants", "Giant Ants"]
    assert await found("%25") == ["100%"]
    assert await found("mini") == ["Minimax (house)"]


async def test_any_name_has_a_profile_and_stays_text(api):
    name = "<b>{{ 🐜 }}</b> 5%2F?#"
    await register(api, name)
    [listed] = (await api.get("/players?search=%3Cb"))["players"]

    assert (await api.get(listed["self"]))["name"] == name
    for uri in (listed["self"], "/players"):
        page = await api.page(uri)
        assert "&lt;b&gt;{{ 🐜 }}" in page
        assert "<b>" not in page


async def test_players_with_no_rated_duel_come_after_those_who_lost_theirs(api):
    ants, bees, wasps, moths = await players(api, "Ants", "Bees", "Wasps", "Moths")
    await beat(ants, bees)
    uri = (await wasps.post((await moths.challenge("Wasps"))["self"] + "/accept", expect=201))[
        "self"
    ]
    await play_out(uri, wasps, moths, makers_guesses=1, others_guesses=2)

    rows = (await api.get("/rankings"))["rankings"]

    assert rows[1]["rating"] < rows[2]["rating"]
    assert [(row["rank"], row["name"], row["rated"]) for row in rows] == [
        *[(1, "Ants", True), (2, "Bees", True)],
        *[(3, "Wasps", False), (3, "Moths", False)],
    ]


async def test_the_page_opens_on_the_board_of_ones_last_result_or_else_the_most_played(api):
    ants, bees, wasps = await players(api, "Ants", "Bees", "Wasps")
    for other, pool in [(bees, "ABCDEFG"), (wasps, "ABCDEFG"), (bees, "ABCDEFGH")]:
        uri = await matched(ants, other, pool=pool)
        await play_out(uri, ants, other, makers_guesses=1, others_guesses=1)
    cookie = await session_cookie(api, "Ants")

    assert 'value="8"' in await page_of(api, "/rankings", cookie)
    assert 'value="7"' in await page_of(api, "/rankings")
    assert 'value="6"' in await page_of(api, "/rankings?pool_size=6", cookie)
    assert (await api.get("/rankings"))["pool_size"] == 6


async def test_the_list_of_players_goes_on_to_the_last(api):
    await api.database.execute(
        "INSERT INTO players (name, name_key) SELECT 'A&' || n, 'a&' || n "
        "FROM generate_series(1, 100) AS n UNION SELECT 'Bees', 'bees'"
    )

    first = await api.get("/players?search=a%26")
    last = await api.get(first["next"])

    assert len({player["name"] for player in first["players"] + last["players"]}) == 100
    assert last["next"] is None
    assert "More players" in await page_of(api, "/players?page=2")
